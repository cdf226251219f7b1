//! Turns the coordinates of points into a geometry.

use super::spacing::{distinct, ranks};
use crate::source::{Axis, Geometry, Grid};

/// Where each row of a table lies.
pub struct Places {
    pub geometry: Geometry,
    /// The point of each row. Rows with the same coordinates share one.
    pub points: Vec<usize>,
    pub warning: Option<String>,
}

/// One coordinate of every row.
pub struct Coordinate {
    pub name: String,
    pub values: Vec<f64>,
}

struct Ranked<'a> {
    coordinate: &'a Coordinate,
    levels: Vec<f64>,
    ranks: Vec<usize>,
}

/// The coordinates that vary, or the first if none does.
fn ranked(coordinates: &[Coordinate]) -> Vec<Ranked<'_>> {
    let varies =
        |coordinate: &&Coordinate| coordinate.values.iter().any(|value| *value != coordinate.values[0]);
    let mut varying: Vec<&Coordinate> = coordinates.iter().filter(varies).collect();
    if varying.is_empty() {
        varying.extend(coordinates.first());
    }
    let ranked = varying.into_iter().map(|coordinate| {
        let levels = distinct(&coordinate.values);
        Ranked { coordinate, ranks: ranks(&coordinate.values, &levels), levels }
    });
    ranked.collect()
}

/// Whether the rows hold each node of a grid exactly once, with every coordinate varying.
pub fn fill_a_grid(coordinates: &[Coordinate]) -> bool {
    let finite = coordinates.iter().all(|coordinate| coordinate.values.iter().all(|value| value.is_finite()));
    let Some(first) = coordinates.first().filter(|_| finite) else { return false };
    let axes = ranked(coordinates);
    let full =
        axes.len() == coordinates.len() && axes[0].levels.len() > 1 && nodes(&axes) == first.values.len();
    full && repeated(&grid(&axes).1, first.values.len()).is_none()
}

/// The first two rows that have the same place, out of `count` places.
pub fn repeated(places: &[usize], count: usize) -> Option<(usize, usize)> {
    let mut seen = vec![false; count];
    let second = places.iter().position(|place| std::mem::replace(&mut seen[*place], true))?;
    Some((places.iter().position(|place| *place == places[second])?, second))
}

fn nodes(axes: &[Ranked]) -> usize {
    axes.iter().fold(1, |nodes: usize, axis| nodes.saturating_mul(axis.levels.len()))
}

impl Places {
    /// A grid if the points fill at least half of one, or else scattered points. `coordinates` run from x.
    pub fn new(coordinates: &[Coordinate]) -> Self {
        let axes = ranked(coordinates);
        if nodes(&axes) <= 2 * coordinates[0].values.len() {
            let (grid, points) = grid(&axes);
            let mut used = vec![false; nodes(&axes)];
            points.iter().for_each(|point| used[*point] = true);
            if 2 * used.iter().filter(|used| **used).count() >= used.len() {
                return Self { geometry: Geometry::Grid(grid), points, warning: None };
            }
        }
        let (mut numbers, mut firsts) = (std::collections::HashMap::new(), Vec::new());
        let number = |row: usize| {
            let key: [usize; 3] =
                std::array::from_fn(|axis| axes.get(axis).map_or(0, |axis| axis.ranks[row]));
            *numbers.entry(key).or_insert_with(|| {
                firsts.push(row);
                firsts.len() - 1
            })
        };
        let points = (0..coordinates[0].values.len()).map(number).collect();
        Self { points, ..Self::scattered(coordinates, &firsts) }
    }

    /// A point for each row, in their order: on a grid if they run through one, or else scattered.
    pub fn of_rows(coordinates: &[Coordinate]) -> Self {
        let (places, rows) = (Self::new(coordinates), Vec::from_iter(0..coordinates[0].values.len()));
        let in_order = places.points == rows && places.geometry.points() == rows.len();
        if in_order { places } else { Self::scattered(coordinates, &rows) }
    }

    /// A point for each of `rows`, seen along the axis in which they extend least.
    pub fn scattered(coordinates: &[Coordinate], rows: &[usize]) -> Self {
        let extent = |coordinate: &Coordinate| {
            let values = || coordinate.values.iter().copied();
            values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
        };
        let (mut shown, mut warning): (Vec<&Coordinate>, _) = (coordinates.iter().collect(), None);
        if let Some(flat) = (0..3)
            .rev()
            .filter(|_| shown.len() == 3)
            .min_by(|a, b| extent(shown[*a]).total_cmp(&extent(shown[*b])))
        {
            let hidden = shown.remove(flat);
            warning = (extent(hidden) > 1e-6 * extent(shown[0])).then(|| {
                format!(
                    "the points are scattered in three dimensions, and are drawn as seen along {}",
                    hidden.name
                )
            });
        }
        let pick =
            |axis: usize| rows.iter().map(|row| shown.get(axis).map_or(0.0, |c| c.values[*row])).collect();
        Self { geometry: Geometry::scattered(pick(0), pick(1)), points: (0..rows.len()).collect(), warning }
    }
}

/// The grid, laid out so that rows listed in any regular order keep that order, and each row's node.
fn grid(axes: &[Ranked]) -> (Grid, Vec<usize>) {
    let first_change = |axis: &Ranked| axis.ranks.iter().position(|rank| *rank != axis.ranks[0]);
    let mut points = vec![0; axes[0].ranks.len()];
    let mut result = Vec::new();
    for (index, axis) in axes.iter().enumerate().rev() {
        let faster = axes
            .iter()
            .enumerate()
            .filter(|(i, other)| (first_change(other), *i) < (first_change(axis), index));
        let stride = faster.map(|(_, other)| other.levels.len()).product();
        let (length, mut levels) = (axis.levels.len(), axis.levels.clone());
        let falling = axis.ranks[0] + 1 == length;
        if falling {
            levels.reverse();
        }
        for (point, rank) in points.iter_mut().zip(&axis.ranks) {
            *point += stride * if falling { length - 1 - rank } else { *rank };
        }
        result.push(Axis {
            name: axis.coordinate.name.clone(),
            length,
            stride,
            coordinates: Some(levels),
            unit: None,
        });
    }
    (Grid { axes: result }, points)
}
