//! Ranges of rows, points or frames, cut into parts.

use std::ops::Range;

use crate::error::Result;

/// `0..count` in ranges of `size`, or of one if that is zero.
pub fn pieces(count: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    let size = size.max(1);
    (0..count).step_by(size).map(move |start| start..count.min(start + size))
}

/// Gives parts of some lengths their spans, one after another.
pub fn in_turn<T>(parts: impl IntoIterator<Item = (T, usize)>) -> Vec<(T, Range<usize>)> {
    let place = |end: &mut usize, (part, length)| Some((part, std::mem::replace(end, *end + length)..*end));
    parts.into_iter().scan(0, place).collect()
}

/// Each of such parts that holds some of `wanted`: the part, what is wanted of it as counted from
/// its own start, and how much of `wanted` comes before that.
pub fn overlaps<T>(
    parts: &[(T, Range<usize>)],
    wanted: Range<usize>,
) -> impl Iterator<Item = (&T, Range<usize>, usize)> {
    let first = parts.partition_point(|(_, span)| span.end <= wanted.start);
    parts[first..].iter().take_while(move |(_, span)| span.start < wanted.end).map(move |(part, span)| {
        let (start, end) = (span.start.max(wanted.start), span.end.min(wanted.end));
        (part, start - span.start..end - span.start, start - wanted.start)
    })
}

/// The same for frames of `per_frame` values each: `read` fills each part's share of `out`.
pub fn read_parts<T>(
    parts: &[(T, Range<usize>)],
    frames: Range<usize>,
    per_frame: usize,
    out: &mut [f64],
    read: impl Fn(&T, Range<usize>, &mut [f64]) -> Result<()>,
) -> Result<()> {
    overlaps(parts, frames).try_for_each(|(part, own, done)| {
        let target = &mut out[done * per_frame..][..own.len() * per_frame];
        read(part, own, target)
    })
}
