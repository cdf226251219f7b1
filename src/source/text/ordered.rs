//! Work on blocks that is shared between threads, and still taken in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use crate::error::Result;
use crate::progress::lock;

/// Prepares items in parallel, and hands each to `take` as soon as all before it have been, so
/// that few are in memory at once. Stops at the first item that fails, or at which `take` breaks.
pub fn until<I: Send, T: Send, B: Send>(
    items: impl Iterator<Item = I> + Send,
    prepare: impl Fn(I) -> Result<T> + Sync,
    take: impl FnMut(T) -> Result<ControlFlow<B>> + Send,
) -> Result<ControlFlow<B>> {
    let (state, stopped) = (Mutex::new((take, 0, BTreeMap::new())), AtomicBool::new(false));
    let items = items.take_while(|_| !stopped.load(Relaxed)).enumerate();
    let stop = items.par_bridge().find_map_any(|(index, item)| {
        let prepared = prepare(item);
        let (take, next, waiting) = &mut *lock(&state);
        waiting.insert(index, prepared);
        while let Some(prepared) = waiting.remove(next) {
            match prepared.and_then(&mut *take) {
                Ok(Continue(())) => *next += 1,
                stop @ (Ok(Break(_)) | Err(_)) => {
                    stopped.store(true, Relaxed);
                    return Some(stop);
                }
            }
        }
        None
    });
    stop.unwrap_or(Ok(Continue(())))
}
