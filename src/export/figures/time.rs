//! The time line as an axis, with its held-out and forecast spans.

use std::ops::Range;

use super::axis::{titled, typeset};
use super::plot::{Key, Plot};
use super::sheet::{Mark, Rect, Rgb, Sheet};
use crate::analysis::{Analysis, Role};
use crate::render::Scale;
use crate::spread::spread;
use crate::text::number;

const SHADES: [(Role, Rgb, &str); 2] =
    [(Role::HeldOut, [253, 238, 214], "held out"), (Role::Forecast, [226, 234, 244], "forecast")];

pub struct TimeAxis<'a> {
    analysis: &'a Analysis,
    pub title: String,
    /// Rising, one for each position. Several runs each have their own clock, so their frames are counted.
    pub values: Vec<f64>,
}

impl<'a> TimeAxis<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let (timeline, clock) = (&analysis.timeline, analysis.clock());
        let positions = 0..timeline.length();
        let (title, values) = match timeline.runs.len() {
            1 => (
                // The ticks may leave out the year or the day.
                clock
                    .date(timeline.at(0).time)
                    .map_or(titled("Time", clock.time_unit()), |first| format!("Time, from {first}")),
                positions.map(|at| clock.time(timeline.at(at).time)).collect(),
            ),
            _ => ("Frame, run after run".into(), positions.map(|at| at as f64).collect()),
        };
        Self { analysis, title, values }
    }

    pub fn scale(&self, positions: Range<usize>) -> Scale {
        let (from, to) = (self.values[positions.start], self.values[positions.end - 1]);
        match self.analysis.timeline.runs.len() {
            1 => Scale::of_time(from, to, &self.analysis.clock()),
            _ => Scale::counting(from, to),
        }
    }

    /// At most `most` positions from the first to the last: so many that nearly all steps are equal,
    /// and an animation runs evenly.
    pub fn spread(&self, most: usize) -> Vec<usize> {
        let all = self.values.len();
        spread(all, all.div_ceil(all.div_ceil(most))).collect()
    }

    /// `t = 2.4 s, held out`.
    pub fn caption(&self, position: usize) -> String {
        let (timeline, clock) = (&self.analysis.timeline, self.analysis.clock());
        let moment = timeline.at(position);
        // Enough digits to tell a frame from the next.
        let digits = (moment.time.abs() / timeline.dt).log10().clamp(2.0, 13.0) as usize + 2;
        let time = typeset(&number(clock.time(moment.time), digits));
        let when = match clock.date(moment.time) {
            Some(date) => date,
            None if timeline.unit == "frame" => format!("frame {time}"),
            None => format!("t = {time} {}", clock.time_unit()),
        };
        let run = (timeline.runs.len() > 1).then(|| format!("run {}", moment.run));
        let role = (moment.role == Role::HeldOut).then(|| "held out".into());
        [run, Some(when.trim_end().into()), role].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// The positions in a role, each span with the frame before it.
    pub fn spans(&self, role: Role) -> impl Iterator<Item = [usize; 2]> {
        let mut start = 0;
        self.analysis.timeline.runs.iter().filter_map(move |run| {
            let own = if role == Role::HeldOut {
                run.fitted..run.recorded
            } else {
                run.recorded..run.steps.count()
            };
            let first = start;
            start += run.steps.count();
            (!own.is_empty()).then(|| [first + own.start - 1, first + own.end - 1])
        })
    }

    /// Tints the spans that were not fitted, under all that has been drawn.
    pub fn shade(&self, sheet: &mut Sheet, plot: &Plot) {
        for (role, color, _) in SHADES {
            for span in self.spans(role) {
                let [left, right] = span.map(|position| plot.at((self.values[position], plot.y.from)).0);
                sheet
                    .marks
                    .insert(0, Mark::Fill { rect: Rect { left, width: right - left, ..plot.rect }, color });
            }
        }
    }

    pub fn keys(&self) -> Vec<(Key, Rgb, &'static str)> {
        let used = SHADES.into_iter().filter(|(role, ..)| self.analysis.timeline.count(*role) > 0);
        used.map(|(_, color, name)| (Key::Patch, color, name)).collect()
    }

    /// The colours that [`Self::shade`] uses.
    pub fn tints() -> [Rgb; 2] {
        SHADES.map(|(_, color, _)| color)
    }
}
