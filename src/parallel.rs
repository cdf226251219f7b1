//! Parallel work whose result does not depend on the number of threads.

use std::ops::Range;

use crate::error::Result;

/// Runs pieces of `range`, each at most `leaf` long, in parallel, and merges them in order.
pub fn split<A: Send>(
    range: Range<usize>,
    leaf: usize,
    run: &(impl Fn(Range<usize>) -> Result<A> + Sync),
    merge: &(impl Fn(A, A) -> A + Sync),
) -> Result<A> {
    if range.len() <= leaf {
        return run(range);
    }
    let middle = range.start + range.len().div_ceil(leaf) / 2 * leaf;
    let (first, second) = rayon::join(
        || split(range.start..middle, leaf, run, merge),
        || split(middle..range.end, leaf, run, merge),
    );
    Ok(merge(first?, second?))
}
