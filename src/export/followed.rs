//! The command that repeats the fit of a followed array.

use crate::analysis::Analysis;
use crate::progress::Progress;
use crate::settings::{Settings, TimeAxis};
use crate::source;

/// While an array is followed, time is the axis that grows, which `fit` cannot see. These settings
/// name that axis, if `fit` could otherwise choose another.
pub fn at_rest(analysis: &Analysis, progress: &Progress) -> Option<Settings> {
    let (read, layout) = (&analysis.settings.read, analysis.layout());
    if !read.follow || read.time_axis != TimeAxis::Auto || !read.inputs.first()?.is_file() {
        return None;
    }
    let agreeing = |axis: TimeAxis| {
        let mut settings = analysis.settings.clone();
        (settings.read.follow, settings.read.time_axis) = (false, axis);
        let found = source::describe(&settings.read, progress).ok()?;
        (found.geometry == layout.geometry).then_some(settings)
    };
    // A square array has the same frame either way, and most grow along their first axis.
    let is_square = layout.geometry.shape() == [layout.frames];
    [TimeAxis::Auto, TimeAxis::First, TimeAxis::Last].into_iter().skip(is_square.into()).find_map(agreeing)
}
