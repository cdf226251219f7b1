//! Reads one file of arrays as frames.

use std::path::Path;

use super::clock::{self, Clock};
use super::contents::{Contents, Part};
use super::field::{Arrays, Axes, Field, Segment};
use super::scope::Scope;
use super::{extras, flat, select, space, stopped, time};
use crate::error::{Error, Result};
use crate::settings::TimeAxis;
use crate::source::agreement;
use crate::source::frame::COLORS;
use crate::source::{Geometry, Layout, Request, Variable, names};
use crate::text::counted;

/// Arrays of one frame that are no larger than this are copied, which saves a system call on every read.
const SMALL_FRAME: usize = 64 << 10;
/// Bytes that take no noticeable time to decompress.
const QUICKLY_DECODED: usize = 8 << 20;

/// What one file adds to a source.
#[derive(Clone)]
pub struct Frames {
    pub count: usize,
    pub clock: Clock,
    pub warnings: Vec<String>,
    /// May be empty if only the layout was asked for.
    pub segments: Vec<Segment>,
}

/// How the first file was read, which any others must follow.
#[derive(Clone)]
pub struct Plan {
    pub layout: Layout,
    pub axes: Axes,
    /// The names of the arrays that hold the data.
    names: Vec<String>,
    /// Their shape without the time axis, and which of them are complex.
    frame: (Vec<usize>, Vec<bool>),
}

/// Reads the only file, or the first of several.
pub fn first(
    path: &Path,
    contents: &Contents,
    request: &Request,
    one_of_many: bool,
) -> Result<(Plan, Frames)> {
    let entries = select::entries(contents);
    let chosen = select::choose(path, contents, &entries, &request.read.variables.0)?;
    let scope = Scope { contents, entries: &entries, chosen: &chosen, request };
    let (data, names): (_, Vec<String>) =
        (scope.data(), chosen.iter().map(|entry| entry.name.clone()).collect());

    let mut choices = Vec::new();
    if request.read.variables.0.is_empty() && entries.len() > chosen.len() {
        choices.push(format!(
            "the data is {}, because the other arrays are smaller or describe it",
            names.join(", ")
        ));
    }
    if chosen[0].is_series() {
        choices.push(format!(
            "each of the {} {} is a frame",
            counted(chosen[0].members.len(), "array"),
            names[0]
        ));
    }
    let (time_axis, reason) = time::axis(&scope, one_of_many)?;
    choices.extend(reason);
    let axes = space::axes(&scope, time_axis)?;
    let (variables, geometry) = variables(&scope, &axes, space::geometry(&scope, &axes, &mut choices)?);
    let frames = frames(&scope, &axes, !request.layout_only || (!one_of_many && is_quickly_loaded(&scope)))?;

    let mut layout =
        Layout::new(format!("{}, {}", contents.format, data.type_name()), variables, geometry, frames.count);
    layout.color = (chosen.len() == 1 && space::is_color(data, &axes)).then_some(255.0);
    (layout.timing, layout.bad_times) = (frames.clock.timing.clone(), frames.clock.fault.clone());
    let growing = contents.archive.growing_axis(chosen[0].members[0]).filter(|_| request.follow.is_some());
    layout.growing = match growing.filter(|axis| time_axis == Some(*axis)) {
        Some(0) => Some(TimeAxis::First),
        axis => axis.filter(|axis| axis + 1 == data.shape.len()).map(|_| TimeAxis::Last),
    };
    layout.controls = if one_of_many { None } else { extras::controls(&scope, frames.count)? };
    (layout.weights, layout.choices) = (extras::weights(&scope, &axes)?, choices);
    if chosen[0].is_series() && layout.timing.times.is_none() {
        let members = chosen[0].members.iter().map(|index| contents.arrays[*index].name.clone());
        names::report_holes(&members.collect::<Vec<_>>(), &mut layout);
    }
    if let Some(sides) = flat::sides(&scope, &layout)? {
        // The values show which side comes first, so they are needed even for the layout.
        let segments = match frames.segments.is_empty() {
            true => self::frames(&scope, &axes, true)?.segments,
            false => frames.segments.clone(),
        };
        flat::fold(&scope, sides, &Arrays::new(layout.clone(), segments), &mut layout)?;
    }
    Ok((Plan { frame: frame(&scope, time_axis), layout, axes, names }, frames))
}

/// Reads a further file as the first was read.
pub fn further(path: &Path, contents: &Contents, request: &Request, plan: &Plan) -> Result<Frames> {
    let entries = select::entries(contents);
    // Some programs put the number of the frame into the name of its array.
    let pattern = |name: &str| names::Numbered::new(name, true).pattern;
    let renumbered = |name: &String| {
        let mut alike = entries.iter().filter(|entry| pattern(&entry.name) == pattern(name));
        alike.next().filter(|_| alike.next().is_none()).map_or(name, |only| &only.name).clone()
    };
    let chosen =
        select::choose(path, contents, &entries, &plan.names.iter().map(renumbered).collect::<Vec<_>>())?;
    let scope = Scope { contents, entries: &entries, chosen: &chosen, request };
    let (shape, complex) = frame(&scope, plan.axes.time);
    if shape != plan.frame.0
        || scope.data().shape.len() != shape.len() + usize::from(plan.axes.time.is_some())
    {
        return Err(agreement::sizes_differ(&shape, &plan.frame.0, plan.axes.time.is_none()));
    }
    if complex != plan.frame.1 {
        return Err(Error::invalid("some frames are complex and others are real"));
    }
    let own = space::geometry(&scope, &plan.axes, &mut Vec::new())?;
    let (variables, geometry) = variables(&scope, &plan.axes, own);
    agreement::check_units(&plan.layout.variables, &variables)?;
    if request.read.shape.is_none() && geometry.shape() == plan.layout.geometry.shape() {
        agreement::check_positions(&plan.layout.geometry, &geometry)?;
    }
    frames(&scope, &plan.axes, !request.layout_only)
}

/// Whether the values are worth having for the layout alone, since they show which frames are missing.
fn is_quickly_loaded(scope: &Scope) -> bool {
    let members = || scope.chosen.iter().flat_map(|entry| &entry.members);
    let size = scope.data().count() * scope.data().item_size();
    size.saturating_mul(members().count()) <= QUICKLY_DECODED
        || (!scope.chosen[0].is_series() && members().all(|index| scope.contents.archive.is_in_place(*index)))
}

fn frame(scope: &Scope, time: Option<usize>) -> (Vec<usize>, Vec<bool>) {
    let shape = scope.data().shape.iter().enumerate().filter(|(axis, _)| Some(*axis) != time);
    let complex = scope.chosen.iter().map(|entry| entry.first(scope.contents).complex);
    (shape.map(|(_, length)| *length).collect(), complex.collect())
}

/// The variables of the data. Several of one point each become the channels of one.
fn variables(scope: &Scope, axes: &Axes, geometry: Geometry) -> (Vec<Variable>, Geometry) {
    let mut variables = Vec::new();
    for entry in scope.chosen {
        let array = entry.first(scope.contents);
        let unit = array.attributes.unit().map(Into::into);
        let name = |component: usize| match axes.components {
            None => entry.name.clone(),
            Some(_) if scope.chosen.len() == 1 && space::is_color(array, axes) => COLORS[component].into(),
            Some(_) => format!("{}[{component}]", entry.name),
        };
        let variable =
            Variable { name: String::new(), unit, complex: array.complex, precision: array.kind.precision() };
        let components = 0..axes.components.map_or(1, |(_, count)| count);
        variables.extend(components.map(|component| Variable { name: name(component), ..variable.clone() }));
    }
    let complex = variables[0].complex;
    if geometry.points() > 1
        || variables.len() == 1
        || variables.iter().any(|variable| variable.complex != complex)
    {
        return (variables, geometry);
    }
    let precision = variables.iter().map(|variable| variable.precision).fold(0.0, f64::max);
    let names = variables.into_iter().map(|variable| variable.name).collect();
    (vec![Variable { complex, precision, ..Variable::real("data") }], Geometry::Channels(names))
}

fn frames(scope: &Scope, axes: &Axes, with_values: bool) -> Result<Frames> {
    let (contents, arrays) = (scope.contents, scope.chosen[0].members.len());
    let mut warnings = Vec::new();
    let each = axes.time.map_or(Ok(1), |axis| stopped::frames(scope, axis, &mut warnings))?;
    let clock = clock::find(scope, axes.time, arrays * each, &mut warnings)?;
    let mut frames = Frames { count: arrays * each, clock, warnings, segments: Vec::new() };
    if !with_values {
        return Ok(frames);
    }
    let indices: Vec<usize> =
        (0..arrays).flat_map(|i| scope.chosen.iter().map(move |entry| entry.members[i])).collect();
    let mut loaded = contents.archive.load(&indices, scope.request)?.into_iter();
    for indices in indices.chunks(scope.chosen.len()) {
        let mut fields = Vec::new();
        for ((index, mut parts), entry) in indices.iter().zip(&mut loaded).zip(scope.chosen) {
            let array = &contents.arrays[*index];
            if array.complex != entry.first(contents).complex {
                return Err(Error::invalid(format!(
                    "some frames of {} are complex and others are real",
                    entry.name
                )));
            }
            if each == 1 {
                parts.iter_mut().try_for_each(|part| copy_if_small(part, &array.shape, scope.request))?;
            }
            let components = 0..axes.components.map_or(1, |(_, count)| count);
            fields.extend(
                components.map(|component| Field::new(array, &parts, axes, component, contents.habit)),
            );
        }
        frames.segments.push(Segment { frames: each, fields });
    }
    Ok(frames)
}

fn copy_if_small(part: &mut Part, shape: &[usize], request: &Request) -> Result<()> {
    let length = part.extent(shape);
    if part.bytes.is_on_disk() && length <= SMALL_FRAME && request.room.take_memory(length as u64) {
        (part.bytes, part.start) = (part.bytes.copy(part.start, length)?.into(), 0);
    }
    Ok(())
}
