//! Work on blocks that is shared between threads, and still taken in order.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use crate::error::Result;
use crate::progress::lock;

/// Prepares items in parallel, and hands each to `take` as soon as all before it have been, so
/// that few are in memory at once. Stops at the first item that fails.
pub fn for_each<I: Send, T: Send>(
    items: impl Iterator<Item = I> + Send,
    prepare: impl Fn(I) -> Result<T> + Sync,
    take: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let (state, failed) = (Mutex::new((take, 0, BTreeMap::new())), AtomicBool::new(false));
    items.take_while(|_| !failed.load(Relaxed)).enumerate().par_bridge().try_for_each(|(index, item)| {
        let prepared = prepare(item);
        let (take, next, waiting) = &mut *lock(&state);
        waiting.insert(index, prepared);
        while let Some(prepared) = waiting.remove(next) {
            prepared.and_then(&mut *take).inspect_err(|_| failed.store(true, Relaxed))?;
            *next += 1;
        }
        Ok(())
    })
}
