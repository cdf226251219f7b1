//! The selected mode's Koopman eigenfunction, over the plane of the first two state variables.

use ratatui::prelude::*;

use super::heatmap::Panel;
use super::plot::Plot;
use super::{layout, placeholder, table};
use crate::linalg::C64;
use crate::model::Eigenfunctions;
use crate::render::{Image, Part, Raster, Scale, Shading};
use crate::settings::Limits;
use crate::spread::spread;
use crate::text::printable;
use crate::tui::job::{Job, Outcome, Same};
use crate::tui::scene::Scene;
use crate::tui::theme::MUTED;

/// The points along each side of the plane.
const SIDE: usize = 160;
/// The end of the colour scale.
const LIMIT: f64 = 1.5;
/// How far from the data, as a share of a side, a wild eigenfunction is still shown.
const NEAR: f64 = 0.06;

/// An eigenfunction on a grid, scaled so that its largest value on the data is 1.
pub struct Sampled {
    scales: [Scale; 2],
    raster: Raster,
}

pub fn sample(functions: &Eigenfunctions, eigenvalue: C64) -> Sampled {
    let scales = [0, 1].map(|i| Scale::covering(functions.visited.iter().map(|point| point[i])).padded(0.05));
    let along = |cell: usize| (cell as f64 + 0.5) / SIDE as f64;
    let point =
        |cell: usize| [scales[0].value(along(cell % SIDE)), scales[1].value(1.0 - along(cell / SIDE))];
    let values = functions.of(eigenvalue, &(0..SIDE * SIDE).map(point).collect::<Vec<_>>());
    // Away from the data it can grow without bound, so the data sets the scale.
    let peak =
        functions.of(eigenvalue, &functions.visited).into_iter().max_by(|a, b| a.norm().total_cmp(&b.norm()));
    let peak = peak.filter(|peak| peak.norm().is_normal()).unwrap_or(C64::ONE);
    let raster = Raster::new(SIDE, SIDE, |y, x| values[y * SIDE + x].fdiv(peak));
    // One orbit says nothing about the rest of the plane, and a function that runs wild there shows it.
    if raster.values.iter().filter(|value| value.norm() > LIMIT).count() < SIDE * SIDE / 8 {
        return Sampled { scales, raster };
    }
    let places: Vec<_> = functions
        .visited
        .iter()
        .map(|p| (scales[0].fraction(p[0]), 1.0 - scales[1].fraction(p[1])))
        .collect();
    let is_near = |cell: usize| {
        let (across, down) = (along(cell % SIDE), along(cell / SIDE));
        places.iter().any(|(x, y)| (x - across).powi(2) + (y - down).powi(2) < NEAR * NEAR)
    };
    Sampled {
        scales,
        raster: raster.map(|cell, value| if is_near(cell) { value } else { C64::from(f64::NAN) }),
    }
}

pub fn job(scene: &Scene) -> Option<Job> {
    let model = scene.fit.model();
    let eigenvalue = model.components[scene.selected()?].eigenvalue?;
    Some(Job::Eigenfunction(Same(model.eigenfunctions.clone()?), eigenvalue.value))
}

pub fn draw(scene: &Scene, title: Line, area: Rect, screen: &mut Buffer) {
    let latest = scene.state.outcomes().find_map(|done| match done {
        (Job::Eigenfunction(Same(functions), eigenvalue), Outcome::Eigenfunction(sampled)) => {
            Some((functions, eigenvalue, sampled))
        }
        _ => None,
    });
    if scene.fit.model().eigenfunctions.is_none() {
        return placeholder(
            "eigenfunctions need a nonlinear method, such as extended, and rank 2",
            area,
            screen,
        );
    }
    let Some((functions, eigenvalue, sampled)) = latest else {
        return placeholder("evaluating…", area, screen);
    };
    let (pictures, listing) = layout::bottom(area, table::size(scene).1.min(area.height / 4));
    table::draw(scene, listing, screen);

    let (heading, pictures) = layout::top(pictures, 1);
    let [across, up] = functions.names.each_ref().map(|name| printable(name));
    let mut title = title;
    title.push_span(format!(" · eigenfunction, {up} against {across}"));
    title.push_span(if functions.sliced { " · others at their mean" } else { "" }.fg(MUTED));
    super::plot::heading(title, "· data".fg(MUTED).into(), heading, screen);

    let parts: &[_] = match eigenvalue.im == 0.0 {
        true => &[(Part::Real, "Value")],
        false => &[(Part::Magnitude, "Magnitude"), (Part::Phase, "Phase")],
    };
    let [x, y] = sampled.scales;
    for ((part, name), cell) in parts.iter().zip(layout::columns(pictures, parts.len())) {
        let shading = Shading::about_zero(*part, [C64::from(LIMIT)].into_iter(), Limits::Full);
        let image = Some(Image::Scalar(sampled.raster.clone(), shading));
        let panel = Panel {
            title: name.bold().into(),
            image,
            axes: Some([(x, across.clone()), (y, up.clone())]),
            ..Panel::default()
        };
        let plot = Plot { area: panel.draw(scene.state.theme, f64::NAN, cell, screen), x, y };
        // Enough to show where the picture rests on data, and too few to hide it.
        let marks = (plot.area.area() as usize / 14).max(1);
        for point in spread(functions.visited.len(), marks).map(|i| functions.visited[i]) {
            plot.mark(
                point.into(),
                '·',
                if *part == Part::Magnitude { Color::White } else { Color::Black },
                screen,
            );
        }
    }
}
