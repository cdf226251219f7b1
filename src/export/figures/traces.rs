//! A few channels against time, each with its reconstruction.

use std::ops::Range;

use super::Comparison;
use super::animation::{self, FRAMES};
use super::axis::Axis;
use super::plot::{self, Key, Panels, Plot};
use super::sheet::{GRAY, ORANGE, PAGE, Sheet};
use super::variable::Variable;
use crate::error::Result;
use crate::linalg::mul_mixed;
use crate::render::Scale;

/// More channels than this are drawn as a field.
pub const MOST: usize = 8;
/// The frames that the animation shows at once.
const WINDOW: usize = 400;

struct Trace {
    title: String,
    scale: Scale,
    /// One of each for every position of the time line.
    original: Vec<f64>,
    predicted: Vec<f64>,
}

pub fn traces(variable: &Variable, names: &[String]) -> Result<Comparison> {
    let (traces, length) = (read(variable, names)?, variable.time.values.len());
    let cursors = variable.time.spread(FRAMES);
    let frame = |index: usize| {
        let end = cursors.get(index + 1).copied().unwrap_or(length);
        draw(variable, &traces, end.saturating_sub(WINDOW)..end.max(WINDOW).min(length), end)
    };
    let moving = animation::encode(cursors.len(), frame, &[], variable.job.progress)?;
    Ok((draw(variable, &traces, 0..length, length), moving))
}

fn read(variable: &Variable, names: &[String]) -> Result<Vec<Trace>> {
    let (job, part) = (variable.job, variable.part());
    let histories = variable.fields.points.clone().map(|point| variable.reduced().history(point));
    let histories = histories.collect::<Result<Vec<_>>>()?;
    let positions = Vec::from_iter(0..job.analysis.timeline.length());
    let mut predicted = vec![Vec::new(); names.len()];
    for some in positions.chunks(4096) {
        let coordinates = job.fit.group.unstacked(&job.predicted(some), variable.channel);
        for (values, (_, row)) in predicted.iter_mut().zip(&histories) {
            values.extend(mul_mixed(row, &coordinates).iter().map(|value| part.of(*value)));
        }
        job.progress.check()?;
    }
    let trace = |((name, (history, _)), predicted): ((&String, (Vec<_>, _)), Vec<f64>)| {
        let recorded = |at: &usize| {
            job.analysis.timeline.at(*at).frame.map_or(f64::NAN, |frame| part.of(history[frame]))
        };
        let original: Vec<f64> = positions.iter().map(recorded).collect();
        // A forecast that diverges must not flatten the data.
        let wide = Scale::covering(original.iter().copied()).padded(1.0);
        let near = predicted.iter().map(|value| value.max(wide.from).min(wide.to));
        let scale = Scale::covering(original.iter().copied().chain(near)).padded(0.08);
        Trace { title: variable.quantity(name), scale, original, predicted }
    };
    Ok(names.iter().zip(histories).zip(predicted).map(trace).collect())
}

/// The positions in `window`, with the reconstruction drawn up to `end`.
fn draw(variable: &Variable, traces: &[Trace], window: Range<usize>, end: usize) -> Sheet {
    let (time, height) = (variable.time, (240.0 / traces.len() as f64).clamp(50.0, 130.0));
    let sides: Vec<Axis> = traces.iter().map(|trace| Axis::new(trace.scale, "", height + 20.0)).collect();
    let left = sides.iter().map(Axis::margin).fold(0.0, f64::max);
    let mut panels =
        Panels { count: traces.len(), columns: 1, top: 0.0, left, gap: 0.0, right: 8.0, size: (0.0, 0.0) };
    panels.size = (panels.room(PAGE), height);
    let (mut sheet, x) = (panels.sheet(0.0), time.scale(window.clone()));
    let below = Axis::new(x, &time.title, panels.size.0);
    for (index, trace) in traces.iter().enumerate() {
        let plot = Plot { rect: panels.rect(index), x, y: trace.scale };
        time.shade(&mut sheet, &plot);
        plot.curve(&mut sheet, window.clone().map(|at| (time.values[at], trace.original[at])), 1.9, GRAY);
        plot.curve(
            &mut sheet,
            (window.start..end).map(|at| (time.values[at], trace.predicted[at])),
            0.9,
            ORANGE,
        );
        plot::frame(&mut sheet, plot.rect, &below.bare_unless(panels.is_lowest(index)), &sides[index]);
        plot::title(&mut sheet, plot.rect, &trace.title, if index == 0 { -255.0 } else { 0.0 });
    }
    let keys =
        [vec![(Key::Line, GRAY, "original"), (Key::Line, ORANGE, "reconstruction")], time.keys()].concat();
    plot::legend(&mut sheet, (PAGE - 28.0 - 56.0 * keys.len() as f64, 9.0), &keys);
    sheet
}
