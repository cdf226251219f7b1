//! The text and JSON of `info`: what the inputs hold, how they would be read, and what to type next.

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::{dates, describe_geometry};
use crate::analysis::Timeline;
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::settings::{List, Settings};
use crate::source::{self, Geometry, Layout, Listed, list_text};
use crate::text::{counted, grouped, number, printable};

/// Longer lists are cut in the text, though not in the JSON.
const MOST_ROWS: usize = 40;

/// What is known about the inputs without reading their values.
pub struct Info {
    settings: Settings,
    contents: Vec<Listed>,
    /// Nothing if the user has to choose a variable first.
    layout: Option<Layout>,
}

/// The time between frames.
struct Step {
    mean: f64,
    least: f64,
    most: f64,
}

impl Step {
    fn of(layout: &Layout) -> Option<Self> {
        let Some(times) = &layout.timing.times else {
            return layout.timing.step.map(|step| Self { mean: step, least: step, most: step });
        };
        let steps =
            layout.runs().into_iter().flat_map(|run| times[run].windows(2).map(|pair| pair[1] - pair[0]));
        let steps: Vec<f64> = steps.collect();
        Some(Self {
            mean: steps.iter().sum::<f64>() / steps.len() as f64,
            least: steps.iter().copied().reduce(f64::min)?,
            most: steps.iter().copied().reduce(f64::max)?,
        })
    }
}

impl Info {
    pub fn new(settings: &Settings, progress: &Progress) -> Result<Self> {
        let mut contents = source::contents(&settings.read, progress)?;
        let layout = match source::describe(&settings.read, progress) {
            Err(Error::AmbiguousVariable { candidates, .. }) => {
                if contents.is_empty() {
                    contents.extend(candidates.into_iter().map(|name| Listed {
                        name,
                        candidate: true,
                        ..Listed::default()
                    }));
                }
                None
            }
            other => Some(other?),
        };
        Ok(Self { settings: settings.clone(), contents, layout })
    }

    pub fn warnings(&self) -> Vec<String> {
        self.layout
            .iter()
            .flat_map(|layout| layout.warnings.iter().chain(&layout.bad_times))
            .cloned()
            .collect()
    }

    pub fn json(&self) -> Value {
        let array = |listed: &Listed| {
            json!({
                "name": listed.name,
                "shape": listed.shape,
                "type": listed.kind,
                "dimensions": listed.dimensions,
                "unit": listed.unit,
                "candidate": listed.candidate,
            })
        };
        let input = |layout: &Layout| {
            let (step, times) = (Step::of(layout), layout.timing.times.as_deref().unwrap_or_default());
            let timeline = whole(layout);
            json!({
                "format": layout.format,
                "points": layout.geometry.points(),
                "frames": layout.frames,
                "shape": layout.geometry.shape(),
                "dt": step.as_ref().map(|step| step.mean),
                "dt_range": step.map(|step| [step.least, step.most]),
                "time_range": times.first().zip(times.last()),
                "time_unit": layout.timing.unit,
                "time_origin": timeline.as_ref().and_then(|timeline| dates::time_origin(layout, timeline)),
                "date_range": timeline.as_ref().and_then(dates::date_range),
                "variables": layout.names(),
                "complex": layout.variables.iter().any(|variable| variable.complex),
                "runs": layout.runs().len(),
            })
        };
        json!({
            "contents": self.contents.iter().map(array).collect::<Vec<_>>(),
            "input": self.layout.as_ref().map(input),
            "commands": self.commands(),
            "hints": self.hints(),
            "choices": self.layout.as_ref().map_or(&[][..], |layout| &layout.choices),
            "warnings": self.warnings(),
        })
    }

    pub fn text(&self) -> String {
        let mut sections = Vec::new();
        if self.contents.len() > 1 || self.contents.iter().any(|only| only.shape.len() > 1) {
            let title =
                if self.settings.read.inputs.len() > 1 { "Contents of the first file" } else { "Contents" };
            sections.push((title, self.listing()));
        }
        if let Some(layout) = &self.layout {
            sections.extend([
                ("Read as", aligned(reading(layout))),
                ("Chosen automatically", layout.choices.clone()),
            ]);
        }
        let next = if self.layout.is_some() {
            "To fit it"
        } else {
            "Several variables could be the data; choose with --var"
        };
        sections.extend([(next, shortened(self.commands())), ("Notes", self.hints())]);
        let section = |(title, lines): &(&str, Vec<String>)| {
            lines.iter().fold(format!("{title}\n"), |text, line| text + "  " + &printable(line) + "\n")
        };
        sections.iter().filter(|(_, lines)| !lines.is_empty()).map(section).collect::<Vec<_>>().join("\n")
    }

    fn listing(&self) -> Vec<String> {
        let row = |listed: &Listed| {
            let lengths: Vec<String> = listed.shape.iter().copied().map(grouped).collect();
            let named = listed.dimensions.iter().any(|name| !name.is_empty() && *name != listed.name);
            let dimensions = named.then(|| format!("({})", listed.dimensions.join(", ")));
            let remarks: Vec<String> =
                [Some(listed.kind.clone()), dimensions, listed.unit.clone()].into_iter().flatten().collect();
            vec![listed.name.clone(), lengths.join(" × "), remarks.join("  ")]
        };
        let mut contents: Vec<&Listed> = self.contents.iter().collect();
        contents.sort_by_key(|listed| !listed.candidate);
        shortened(aligned(contents.into_iter().map(row).collect()))
    }

    /// The command that fits the inputs, or one for each choice of variables.
    fn commands(&self) -> Vec<String> {
        if let Some(layout) = &self.layout {
            return (layout.frames > 1)
                .then(|| self.settings.command_line(Some("fit")))
                .into_iter()
                .collect();
        }
        let candidates: Vec<&Listed> = self.contents.iter().filter(|listed| listed.candidate).collect();
        let mut choices: Vec<Vec<String>> = Vec::new();
        for (i, first) in candidates.iter().enumerate().take(MOST_ROWS) {
            // Variables of one shape can be one state.
            let alike =
                candidates.iter().filter(|other| other.shape == first.shape && !first.shape.is_empty());
            let alike: Vec<String> = alike.map(|listed| listed.name.clone()).collect();
            choices.insert(i, vec![first.name.clone()]);
            choices.extend(((2..=4).contains(&alike.len()) && alike[0] == first.name).then_some(alike));
        }
        for vector in candidates.iter().take(MOST_ROWS).filter_map(|first| components(first, &candidates)) {
            if !choices.contains(&vector) {
                choices.insert(0, vector);
            }
        }
        let command = |names| {
            let mut settings = self.settings.clone();
            settings.read.variables = List(names);
            settings.command_line(Some("fit"))
        };
        choices.into_iter().map(command).collect()
    }

    /// Options that the inputs may need.
    fn hints(&self) -> Vec<String> {
        let Some(layout) = &self.layout else { return Vec::new() };
        if layout.frames < 2 {
            return vec![
                "this is a single frame, and a fit needs at least 2: name their folder, or several files"
                    .into(),
            ];
        }
        let mut hints = Vec::new();
        if layout.bad_times.is_some() {
            hints.push("the file's times cannot be used; add --dt SECONDS or --times FILE".into());
        } else if Step::of(layout).is_none() || layout.timing.unit.as_deref() == Some("frame") {
            hints.push(
                "no time step is stated, so rates are per frame; add --dt SECONDS or --times FILE".into(),
            );
        } else if layout.timing.unit.is_none() {
            hints.push("the times have no unit; name it with --time-unit, such as --time-unit s".into());
        }
        if let Geometry::Grid(grid) = &layout.geometry
            && let [axis] = &grid.axes[..]
            && axis.coordinates.is_none()
        {
            let side = axis.length.isqrt();
            let shape = if side * side == axis.length { format!("{side}x{side}") } else { "HxW".into() };
            hints.push(format!("if a frame is a flattened picture, add --shape {shape}"));
        }
        if layout.color.is_some() {
            hints.push("each colour is fitted on its own; for one fit add --color-space gray, or --palette NAME for false colours".into());
        }
        hints
    }
}

/// The names of a velocity's components, if `first` is its u and the others differ from it only in that letter.
fn components(first: &Listed, all: &[&Listed]) -> Option<Vec<String>> {
    first.name.match_indices(['u', 'U']).find_map(|(at, u)| {
        let letters = if u == "u" { ["u", "v", "w"] } else { ["U", "V", "W"] };
        let names = letters.map(|letter| [&first.name[..at], letter, &first.name[at + 1..]].concat());
        let exists =
            |name: &String| all.iter().any(|other| other.name == *name && other.shape == first.shape);
        Some(Vec::from_iter(names.into_iter().take_while(exists))).filter(|names| names.len() > 1)
    })
}

/// The time line of all the frames, if they have one.
fn whole(layout: &Layout) -> Option<Timeline> {
    Timeline::new(layout, &Default::default()).ok()
}

/// The rows that describe a layout.
fn reading(layout: &Layout) -> Vec<Vec<String>> {
    let variable = |variable: &source::Variable| match &variable.unit {
        Some(unit) => format!("{} ({unit})", variable.name),
        None => variable.name.clone(),
    };
    let data = match layout.geometry {
        Geometry::Channels(_) => list_text(layout.names()),
        _ => list_text(layout.variables.iter().map(variable)),
    };
    let mut rows = vec![
        ("format", layout.format.clone()),
        ("data", data),
        ("frame", describe_geometry(&layout.geometry)),
    ];
    let span = |first: f64, last: f64| format!("{} to {}", number(first, 5), number(last, 5));
    let extent = |values: &[f64]| {
        span(values.iter().copied().fold(f64::NAN, f64::min), values.iter().copied().fold(f64::NAN, f64::max))
    };
    match &layout.geometry {
        Geometry::Grid(grid) => rows.extend(
            grid.axes
                .iter()
                .filter_map(|axis| Some((axis.name.as_str(), extent(axis.coordinates.as_ref()?)))),
        ),
        Geometry::Scattered { x, y, .. } => rows.extend([("x", extent(x)), ("y", extent(y))]),
        Geometry::Channels(_) => {}
    }
    let mut time = counted(layout.frames, "frame");
    if !layout.breaks.is_empty() {
        time += &format!(" in {}", counted(layout.runs().len(), "run"));
    }
    if let Some(step) = Step::of(layout) {
        let clock = Clock::new(layout.timing.unit.as_deref().unwrap_or("time unit"), step.mean);
        time += &format!(", {} apart", clock.show_time(step.mean));
        if step.most - step.least > 1e-3 * step.mean {
            time += &format!(
                " on average ({} to {})",
                number(clock.time(step.least), 4),
                clock.show_time(step.most)
            );
        }
    }
    rows.push(("time", time));
    rows.extend(
        whole(layout).as_ref().and_then(dates::date_range).map(|range| ("dates", range.join(" to "))),
    );
    rows.extend(layout.controls.as_ref().map(|controls| ("control", list_text(controls.names.clone()))));
    rows.extend(layout.weights.as_ref().map(|weights| ("weights", extent(weights))));
    rows.into_iter().map(|(name, value)| vec![name.into(), value]).collect()
}

/// Rows of equal length as lines whose cells start below each other.
fn aligned(rows: Vec<Vec<String>>) -> Vec<String> {
    let mut lines = vec![String::new(); rows.len()];
    for column in 0..rows.first().map_or(0, Vec::len) {
        let cells: Vec<String> = rows.iter().map(|row| printable(&row[column])).collect();
        let width = cells.iter().take(MOST_ROWS).map(|cell| cell.width()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells) {
            line.extend([&*cell, &" ".repeat(2 + width.saturating_sub(cell.width()))]);
        }
    }
    lines.iter().map(|line| line.trim_end().into()).collect()
}

fn shortened(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_ROWS {
        let more = lines.split_off(MOST_ROWS).len();
        lines.push(format!("and {} more, which --json lists", grouped(more)));
    }
    lines
}
