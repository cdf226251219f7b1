//! The dates of a record, where it has a calendar.

use crate::analysis::Timeline;
use crate::clock::Dates;
use crate::source::Layout;

/// The dates of the first and the last recorded frame.
pub fn date_range(timeline: &Timeline) -> Option<[String; 2]> {
    let (clock, run) = (timeline.clock(), timeline.runs.last()?);
    let last = timeline.length() - 1 - (run.steps.count() - run.recorded);
    Some([clock.date(timeline.at(0).time)?, clock.date(timeline.at(last).time)?])
}

/// The date of time zero, to the second or to the microsecond, however far apart the frames are.
pub fn time_origin(layout: &Layout, timeline: &Timeline) -> Option<String> {
    let epoch = timeline.clock().dates.and(layout.timing.epoch)?;
    Some(Dates::new(epoch, "us", 1.0, &[0.0])?.full(0.0)?.replace(".000000", ""))
}

/// The date of a time, without the day if the whole record lies within one.
pub fn brief_date(timeline: &Timeline, time: f64) -> Option<String> {
    let (date, [first, last]) = (timeline.clock().date(time)?, date_range(timeline)?);
    let shared = date.split_once(' ').filter(|(day, _)| first.starts_with(day) && last.starts_with(day));
    Some(shared.map_or(&*date, |(_, time_of_day)| time_of_day).into())
}
