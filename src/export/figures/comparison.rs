//! A field beside its reconstruction and their difference, the first two on one scale.

use std::ops::Range;

use super::Comparison;
use super::animation::{self, FRAMES};
use super::axis::{Axis, BELOW};
use super::plot::{self, BAR, Key, Panels, Plot};
use super::sheet::{Align, GRAY, Heatmap, INK, LABEL, ORANGE, PAGE, PALE, Rect, Rgb, Sheet, WHITE};
use super::variable::{Pair, Variable};
use crate::analysis::Role;
use crate::error::Result;
use crate::linalg::C64;
use crate::reduce::Picture;
use crate::render::{Image, Part, Raster, Scale, Shading, Survey};
use crate::spread::spread;

const NAMES: [&str; 3] = ["Original", "Reconstruction", "Difference"];
/// The room for the colour bars.
const BARS: f64 = BAR + BELOW + 4.0;

/// The colours of the field and of the difference.
struct Shadings([Shading; 2]);

fn difference(pair: &Pair) -> Option<Picture> {
    let mut picture = pair.original.clone()?;
    picture.values.iter_mut().zip(&pair.predicted.values).for_each(|(value, predicted)| *value -= predicted);
    Some(picture)
}

impl Shadings {
    /// From some of the pairs, spread over all.
    fn new(variable: &Variable, pairs: &[Pair]) -> Self {
        let view = &variable.job.analysis.settings.view;
        let most = (500_000 / pairs[0].predicted.values.len()).max(4);
        let some = || spread(pairs.len(), most).map(|index| &pairs[index]);
        let originals: Vec<Picture> = some().filter_map(|pair| pair.original.clone()).collect();
        let part = if variable.part() == Part::Real { Part::Real } else { Part::Magnitude };
        let differences = some().filter_map(difference).flat_map(|picture| picture.values);
        Self([
            Survey::of(&originals, variable.part()).shading(view),
            Shading::about_zero(part, differences, view.limits),
        ])
    }

    fn of_kind(&self, kind: usize) -> Shading {
        self.0[kind / 2]
    }

    /// For an animation, which has room for 256 in all. The field gets more than the difference.
    fn colors(&self) -> Vec<Rgb> {
        self.0.into_iter().zip([129, 65]).flat_map(|(shading, steps)| ramp(shading, steps)).collect()
    }

    fn draw(&self, sheet: &mut Sheet, variable: &Variable, panels: &Panels) {
        let error = if variable.part() == Part::Real {
            "Original − reconstruction"
        } else {
            "|Original − reconstruction|"
        };
        let field = variable.quantity(&variable.name()) + &variable.slice();
        bar(sheet, panels, 0..2, self.0[0], &field);
        bar(sheet, panels, 2..3, self.0[1], error);
    }
}

/// Evenly spaced colours of a shading.
pub fn ramp(shading: Shading, steps: u8) -> impl Iterator<Item = Rgb> {
    (0..steps).map(move |step| shading.map.rgb((f64::from(step) + 0.5) / f64::from(steps)))
}

/// Draws a colour bar along some `thirds` of the bottom, which are the columns if there are three.
pub fn bar(sheet: &mut Sheet, panels: &Panels, thirds: Range<u8>, shading: Shading, title: &str) {
    let (left, right) = (panels.rect(0).left, panels.rect(panels.columns - 1).right());
    let pitch = (right - left + panels.gap) / 3.0;
    let rect = Rect {
        left: left + f64::from(thirds.start) * pitch + 6.0,
        top: sheet.height - BELOW - BAR,
        width: thirds.len() as f64 * pitch - panels.gap - 12.0,
        height: BAR,
    };
    let axis = Axis::new(Scale::linear(shading.low, shading.high), title, rect.width);
    plot::color_bar(sheet, rect, shading.map, &axis);
}

fn panels(count: usize, columns: usize, left: f64) -> Panels {
    Panels { count, columns, top: 0.0, left, gap: 18.0, right: 10.0, size: (0.0, 0.0) }
}

/// A few frames from across the record, and the end of any forecast.
pub fn moments(variable: &Variable) -> Vec<usize> {
    let timeline = &variable.job.analysis.timeline;
    let recorded: Vec<usize> = (0..timeline.length()).filter(|at| timeline.at(*at).frame.is_some()).collect();
    let mut chosen = [1, 5, 10].map(|tenths| recorded[(recorded.len() - 1) * tenths / 10]).to_vec();
    chosen.extend((timeline.count(Role::Forecast) > 0).then_some(timeline.length() - 1));
    chosen.dedup();
    chosen
}

/// For frames that are pictures.
pub fn pictures(variable: &Variable) -> Result<Comparison> {
    let stills = variable.pairs(&moments(variable), super::side(variable, 640))?;
    let still = triples(variable, &stills, &Shadings::new(variable, &stills));
    drop(stills);
    let pairs = variable.pairs(&variable.time.spread(FRAMES), super::side(variable, 240))?;
    let shadings = Shadings::new(variable, &pairs);
    let frame = |index: usize| triples(variable, &pairs[index..=index], &shadings);
    Ok((still, animation::encode(pairs.len(), frame, &shadings.colors(), variable.job.progress)?))
}

/// Lays out, for each position, the heatmaps of what [`NAMES`] lists, with room below for colour bars.
pub fn rows(variable: &Variable, rows: Vec<(usize, Vec<Option<Heatmap>>)>) -> (Sheet, Panels) {
    let (aspect, kinds) = (variable.canvas.aspect(&variable.region), rows[0].1.len());
    let columns = if aspect > 6.0 { 1 } else { kinds };
    let (mut panels, axes) = variable.framed(panels(kinds * rows.len(), columns, 0.0), 160.0);
    let size = panels.size;
    // A narrow picture still needs room for its title.
    panels.size.0 = size.0.max(120.0);

    let mut sheet = panels.sheet(BARS);
    for (row, (position, heatmaps)) in rows.into_iter().enumerate() {
        let is_forecast = heatmaps[0].is_none();
        for (kind, heatmap) in heatmaps.into_iter().enumerate() {
            let index = kinds * row + kind;
            let rect = Rect { width: size.0, ..panels.rect(index) };
            match heatmap {
                Some(heatmap) => sheet.heatmaps.push((rect, heatmap)),
                None => sheet.text(rect.center(), "no data", LABEL, Align::Center, rect.width),
            }
            panels.frame(&mut sheet, index, rect, &axes);
            let title = match kind {
                0 => format!("{}, {}", NAMES[0], variable.time.caption(position)),
                1 if is_forecast => "Forecast".into(),
                _ => NAMES[kind].into(),
            };
            plot::title(&mut sheet, panels.rect(index), &title, 8.0);
        }
    }
    (sheet, panels)
}

fn triples(variable: &Variable, pairs: &[Pair], shadings: &Shadings) -> Sheet {
    let row = |pair: &Pair| {
        let error = difference(pair);
        let pictures =
            [pair.original.as_ref(), Some(&pair.predicted), error.as_ref()].into_iter().enumerate();
        let heatmaps =
            pictures.map(|(kind, picture)| Some(variable.heatmap(picture?, shadings.of_kind(kind))));
        (pair.position, heatmaps.collect())
    };
    let (mut sheet, panels) = rows(variable, pairs.iter().map(row).collect());
    shadings.draw(&mut sheet, variable, &panels);
    sheet
}

/// For frames that are lines: the whole record against space and time, and the line as it moves.
pub fn lines(variable: &Variable) -> Result<Comparison> {
    let pairs = variable.pairs(&variable.time.spread(800), 512)?;
    let (shadings, cells) = (Shadings::new(variable, &pairs), pairs[0].predicted.width);
    let (title, positions) = variable.line(cells);
    let times: Vec<f64> = pairs.iter().map(|pair| variable.time.values[pair.position]).collect();
    let rising = positions[0] <= positions[cells - 1];
    let upward: Vec<f64> = (0..cells).map(|i| positions[if rising { i } else { cells - 1 - i }]).collect();
    let y = Axis::of_cells(&upward, &title, 90.0);
    let mut panels = panels(3, 1, y.margin());
    panels.size = (panels.room(PAGE), 90.0);
    let time = variable.time.scale(0..variable.time.values.len());
    let axes = [Axis::of_cells_on(time, &times, &variable.time.title, panels.size.0), y];

    let mut sheet = panels.sheet(BARS);
    for (index, name) in NAMES.into_iter().enumerate() {
        let value = |row: usize, column: usize| {
            let (pair, cell) = (&pairs[column], if rising { cells - 1 - row } else { row });
            let original = pair.original.as_ref().map_or(C64::from(f64::NAN), |picture| picture.values[cell]);
            [original, pair.predicted.values[cell], original - pair.predicted.values[cell]][index]
        };
        let image = Image::Scalar(Raster::new(pairs.len(), cells, value), shadings.of_kind(index));
        let rect = panels.rect(index);
        sheet.heatmaps.push((rect, Heatmap { image, width: pairs.len(), height: cells }));
        panels.frame(&mut sheet, index, rect, &axes);
        plot::title(&mut sheet, rect, name, 0.0);
        for [last_fitted, _] in variable.time.spans(Role::HeldOut) {
            let before = pairs.partition_point(|pair| pair.position <= last_fitted);
            let x = rect.left + rect.width * before as f64 / pairs.len() as f64;
            sheet.line(&[(x, rect.top), (x, rect.bottom())], 0.8, WHITE);
            sheet.dashes((x, rect.top), (x, rect.bottom()), 0.8, INK);
            sheet.text((x, rect.top - 7.0), "held out", LABEL, Align::Left, rect.right() + 9.0 - x);
        }
    }
    shadings.draw(&mut sheet, variable, &panels);

    let part = variable.part();
    let recorded = pairs.iter().flat_map(|pair| &pair.original).flat_map(|picture| &picture.values);
    let (x, y) = (
        Scale::covering(positions.iter().copied()),
        Scale::covering(recorded.map(|v| part.of(*v))).padded(0.12),
    );
    let moving: Vec<&Pair> = pairs.iter().step_by(pairs.len().div_ceil(FRAMES)).collect();
    let frame = |index: usize| {
        let Pair { position, original, predicted } = moving[index];
        let (mut sheet, plot) =
            Plot::alone((PAGE, 220.0), (x, &title), (y, &variable.quantity(&variable.name())));
        plot.level(&mut sheet, 0.0, PALE);
        for (picture, width, color) in [(original.as_ref(), 2.2, GRAY), (Some(predicted), 1.1, ORANGE)] {
            let values = picture.into_iter().flat_map(|picture| &picture.values).map(|value| part.of(*value));
            plot.curve(&mut sheet, positions.iter().copied().zip(values), width, color);
        }
        let model = if original.is_some() { "reconstruction" } else { "forecast" };
        plot::legend(
            &mut sheet,
            (plot.rect.left, 8.0),
            &[(Key::Line, GRAY, "original"), (Key::Line, ORANGE, model)],
        );
        sheet.text((PAGE - 170.0, 8.0), &variable.time.caption(*position), LABEL, Align::Left, 168.0);
        sheet
    };
    Ok((sheet, animation::encode(moving.len(), frame, &[], variable.job.progress)?))
}
