//! How many frames a run wrote into arrays that were made for more.

use super::clock;
use super::contents::{Blanks, Written};
use super::scope::Scope;
use crate::error::Result;
use crate::text::counted;

/// The frames along the time `axis` that were written. Where in doubt, a frame is kept.
pub fn frames(scope: &Scope, axis: usize, warnings: &mut Vec<String>) -> Result<usize> {
    let length = scope.data().shape[axis];
    let frames = if length > 1 { written(scope, axis, length)? } else { length };
    let planned = clock::longer_scale(scope, axis).map_or(length, |(_, scale)| scale.count());
    let unwritten = counted(planned - frames, "frame");
    warnings.extend((frames < planned).then(|| format!("left out, as never written: the last {unwritten}")));
    Ok(frames)
}

fn written(scope: &Scope, axis: usize, length: usize) -> Result<usize> {
    let (mut stored, mut latest) = (length, (0, Blanks::Data));
    for entry in scope.chosen {
        let whole = Written { stored: length, filled: length, blanks: Blanks::Data };
        let own = scope.contents.archive.written(entry.members[0], axis, scope.request)?.unwrap_or(whole);
        // A frame is blank only if it is so in every variable, so the one that goes on longest decides.
        (stored, latest) = (stored.min(own.stored), latest.max((own.filled, own.blanks)));
    }
    let (filled, blanks) = latest;
    if filled == 0 || filled >= stored {
        return Ok(stored);
    }
    let end = match (clock::timed_frames(scope, axis)?, blanks) {
        (Some(timed), _) if (filled..length).contains(&timed) => timed,
        (_, Blanks::Data) => length,
        // A run that is still going may have written its times in advance.
        (Some(timed), Blanks::Doubtful) if timed >= length && scope.request.follow.is_none() => length,
        _ => filled,
    };
    Ok(end.min(stored))
}
