//! Whether the frames of one file can follow those of another.

use super::{Geometry, Layout, Variable, shape_text};
use crate::error::{Error, Result};

/// For frames of two shapes. `could_be_runs` says that each file may rather be a record in time.
pub fn sizes_differ(this: &[usize], first: &[usize], could_be_runs: bool) -> Error {
    // Records of one system differ only in their length.
    let differing = this.iter().zip(first).filter(|(a, b)| a != b).count();
    let hint = match could_be_runs && this.len() == first.len() && differing == 1 {
        true => "; if each file is a whole record, pass --runs",
        false => "",
    };
    let (this, first) = (shape_text(this), shape_text(first));
    Error::invalid(format!(
        "frames differ in size: this one has {this}, but the first frame has {first}{hint}"
    ))
}

/// Fails unless frames of both layouts can follow each other. Grey pictures may mix with colour.
pub fn check_alike(first: &Layout, next: &Layout) -> Result<()> {
    let differ = |what: &str, this: String, others: String| {
        Err(Error::invalid(format!(
            "frames differ in {what}: this one has {this}, but the first frame has {others}"
        )))
    };
    let (shape, expected) = (next.geometry.shape(), first.geometry.shape());
    if shape != expected {
        return Err(sizes_differ(&shape, &expected, false));
    }
    let picture = |layout: &Layout| layout.color.is_some() || layout.variables[0].name == "gray";
    if picture(first) && picture(next) {
        // 8 and 16 bits put the same brightness on different scales.
        let depth = |layout: &Layout| layout.format.rsplit(' ').next().unwrap_or_default().to_owned();
        return if depth(first) == depth(next) { Ok(()) } else { differ("depth", depth(next), depth(first)) };
    }
    let parts = |layout: &Layout| layout.variables.iter().map(|v| v.complex).collect::<Vec<_>>();
    if parts(first) != parts(next) {
        let list = |layout: &Layout| {
            let name = |v: &Variable| format!("{}{}", if v.complex { "complex " } else { "" }, v.name);
            layout.variables.iter().map(name).collect::<Vec<_>>().join(", ")
        };
        return differ("their variables", list(next), list(first));
    }
    check_units(&first.variables, &next.variables)
}

/// Fails if both state a unit for a variable, and those differ by more than their spelling.
pub fn check_units(first: &[Variable], next: &[Variable]) -> Result<()> {
    let plain = |unit: &str| {
        let spellings =
            [("degrees", ""), ("degree", ""), ("deg", ""), ("kelvin", "k"), ("celsius", "c"), ("/s", "s-1")];
        let unit = unit.to_lowercase().replace([' ', '_', '*', '^', '.', '°'], "");
        spellings.into_iter().fold(unit, |unit, (long, short)| unit.replace(long, short))
    };
    for (first, next) in first.iter().zip(next) {
        if let Some((theirs, own)) = first.unit.as_ref().zip(next.unit.as_ref())
            && theirs != own
            && plain(theirs) != plain(own)
        {
            return Err(Error::invalid(format!(
                "{} is in {own} here, but in {theirs} in the first file",
                next.name
            )));
        }
    }
    Ok(())
}

/// Fails if the points of frames of one shape are in other places, or stored in another order.
pub fn check_positions(first: &Geometry, next: &Geometry) -> Result<()> {
    let axes = match (first, next) {
        (Geometry::Grid(a), Geometry::Grid(b)) => {
            let placed = a.axes.iter().zip(&b.axes).filter_map(|(a, b)| {
                Some((&*a.name, a.coordinates.as_ref()?, b.coordinates.as_ref()?, a.stride == b.stride))
            });
            placed.collect()
        }
        (Geometry::Scattered { x, y, .. }, Geometry::Scattered { x: p, y: q, .. }) => {
            vec![("x", x, p, true), ("y", y, q, true)]
        }
        _ => Vec::new(),
    };
    for (name, theirs, own, in_order) in axes {
        let extent = theirs.iter().fold(0.0, |most: f64, at| most.max((at - theirs[0]).abs()));
        // One file may round its positions to single precision.
        let near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-4 * extent + 1e-7 * a.abs();
        let cause = match theirs.iter().zip(own).all(near) {
            true if in_order => continue,
            true => "its axes are stored in another order than those of the first file".into(),
            false if theirs.iter().rev().zip(own).all(near) => {
                format!("its {name} runs the other way from that of the first file")
            }
            false => format!(
                "its {name} is not that of the first file; to fit the points by their numbers, pass --shape"
            ),
        };
        return Err(Error::invalid(cause));
    }
    Ok(())
}
