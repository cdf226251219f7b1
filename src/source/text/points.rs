//! A table for each frame with a row for each point, as PIV programs and ParaView export.

use std::collections::HashMap;
use std::path::Path;

use super::dialect::Content;
use super::fields::Flags;
use super::names::{Flag, Role};
use super::places::{self, Coordinate, Places};
use super::table::Table;
use super::{clock, fields, inputs, programs, spacing};
use crate::error::{Error, Result};
use crate::settings::Read;
use crate::source::Layout;
use crate::source::agreement::sizes_differ;
use crate::source::frame::{Frame, Plane};

/// Without a header, a table with more columns than this is a matrix.
const WIDEST: usize = 12;

/// What the first table says about all of them.
pub struct Points {
    layout: Layout,
    /// The names and roles of the columns, which a table without a header takes from here.
    titles: Vec<(String, Role)>,
    keys: Vec<usize>,
    columns: Vec<usize>,
    coordinates: Vec<Coordinate>,
    /// The point of each row.
    places: Vec<usize>,
}

/// The columns that give the position of each row, if this is a point table. `next` is another frame.
pub fn position_columns(table: &Table, next: Option<&Table>) -> Vec<usize> {
    let width = table.columns.len();
    let gridded =
        |columns: &[usize]| fields::coordinates(table, columns).is_ok_and(|axes| places::fill_a_grid(&axes));
    let fixed = |columns: &[usize]| {
        let same = |column: &usize| {
            let other =
                next.filter(|next| next.columns.len() == width).and_then(|next| next.values(*column).ok());
            let alike = |(a, b): (&f64, f64)| a.to_bits() == b.to_bits();
            other
                .zip(table.values(*column).ok())
                .is_some_and(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(alike))
        };
        columns.iter().all(same)
    };
    let named = table.coordinates();
    if !named.is_empty() {
        // In a single file, x and y are as often the state of a system.
        let certain = next.is_some() || table.columns[named[0]].name.len() > 1;
        let plane = named.len() > 1 && (gridded(&named[..2]) || gridded(&named));
        return if plane || certain && (named.len() > 1 || next.is_some()) { named } else { Vec::new() };
    }
    let labelled = Content::of(&table.columns[width - 1].name).is_value();
    if labelled || width > WIDEST || table.numbers.width != width || (table.is_named() && next.is_none()) {
        return Vec::new();
    }
    let ends = |count: usize| [Vec::from_iter(0..count), Vec::from_iter(width - count..width)];
    let candidates = || [3, 2].into_iter().filter(|count| *count < width).flat_map(ends);
    let varies =
        |column: &usize| table.values(*column).is_ok_and(|values| spacing::distinct(&values).len() > 1);
    // A small matrix with a still edge has fixed columns too, but is not long.
    let listed = |columns: &[usize]| table.rows() > 2 * width && fields::coordinates(table, columns).is_ok();
    let scattered = |columns: &Vec<usize>| {
        listed(columns)
            && fixed(columns)
            && columns[..2].iter().all(varies)
            && !fixed(&Vec::from_iter(0..width))
    };
    let profile =
        || fixed(&[0]) && (2..=4).contains(&width) && table.values(0).is_ok_and(|x| spacing::is_monotone(&x));
    let found = candidates().find(|columns| gridded(columns)).or_else(|| candidates().find(scattered));
    found.or_else(|| profile().then(|| vec![0])).unwrap_or_default()
}

impl Points {
    pub fn new(table: &mut Table, keys: Vec<usize>, path: &Path, read: &Read) -> Result<Self> {
        let mut choices = table.choices.clone();
        if !table.is_named() {
            name_columns(table, &keys);
            choices.push(format!(
                "there is no header, so the columns are taken as {}",
                table.list(&table.those(|_| true))
            ));
        }
        let coordinates = fields::coordinates(table, &keys)?;
        let mut places = Places::new(&coordinates);
        if places::repeated(&places.points, places.geometry.points()).is_some() {
            // Meshes repeat the points where their blocks meet.
            places = Places::scattered(&coordinates, &Vec::from_iter(0..table.rows()));
        }
        let mut others =
            table.those(|column| matches!(column.role, Role::Time | Role::Location | Role::Coordinate(_)));
        for column in table.those(|column| column.role == Role::Index && column.content == Content::Number) {
            others.extend(table.values(column)?.iter().all(|value| value.fract() == 0.0).then_some(column));
        }
        let columns = fields::choose(table, &[&keys[..], &others].concat(), path, read)?;
        let variables = columns.iter().map(|column| fields::variable(table, *column)).collect();
        let mut layout = Layout::new("text point table", variables, places.geometry, 1);
        choices.push(format!("each row is a point, at {}", table.list(&keys)));
        choices.extend(Flags::new(table)?.sign);
        (layout.choices, layout.warnings) = (choices, Vec::from_iter(places.warning));
        layout.weights = inputs::weights(table, read, &places.points, layout.geometry.points())?;
        let titles = table.columns.iter().map(|column| (column.name.clone(), column.role)).collect();
        Ok(Self { layout, titles, keys, columns, coordinates, places: places.points })
    }

    /// The layout that all frames share. Each frame carries only its shape, since positions can be large.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn frame(&self, table: &mut Table, read: &Read) -> Result<Frame> {
        if !table.is_named() && table.columns.len() == self.titles.len() {
            for (column, (name, role)) in table.columns.iter_mut().zip(&self.titles) {
                (column.name, column.role) = (name.clone(), *role);
            }
        }
        if table.rows() != self.places.len() {
            return Err(sizes_differ(&[table.rows()], &[self.places.len()], true));
        }
        let own = |columns: &[usize]| -> Result<Vec<usize>> {
            let find = |column: &usize| match table.columns.get(*column) {
                Some(own) if own.name == self.titles[*column].0 && own.content == Content::Number => {
                    Ok(*column)
                }
                _ => Ok(table.find_all(&[&self.titles[*column].0])?[0]),
            };
            columns.iter().map(find).collect()
        };
        let coordinates = fields::coordinates(table, &own(&self.keys)?)?;
        let in_order = coordinates.iter().zip(&self.coordinates).all(|(a, b)| a.values == b.values);
        let reordered = if in_order { None } else { self.reordered(&coordinates) };
        let (invalid, count) =
            (Flags::new(table)?.invalid(table, &(0..table.rows()))?, self.layout.geometry.points());
        if !in_order && reordered.is_none() && !self.is_near(&coordinates) {
            return Err(Error::invalid(
                "its points are not those of the first frame; a mesh that moves cannot be fitted",
            ));
        }
        let places = reordered.as_ref().unwrap_or(&self.places);
        let plane = |column: usize| Ok(Plane::new(&fields::spread(table, column, places, &invalid, count)?));
        let planes = own(&self.columns)?.into_iter().map(plane).collect::<Result<_>>()?;

        let line = crate::source::Geometry::Grid(crate::source::Grid::row_major(&[count]));
        let mut layout = Layout::new("", self.layout.variables.clone(), line, 1);
        layout.timing.times = programs::solution_time(&table.preamble).map(|time| vec![time]);
        // A column of times that differ within the frame says nothing about the frame.
        let clock = clock::by_name(table, read.date_order).ok().flatten();
        let stated = clock.filter(|clock| table.columns[clock.columns[0]].content == Content::Number);
        if let Some(mut timing) = stated.map(|clock| clock.timing) {
            timing.times.iter_mut().for_each(Vec::dedup);
            if timing.times.as_ref().is_some_and(|times| times.len() == 1) {
                layout.timing = timing;
            }
        }
        Ok(Frame { layout, planes })
    }

    /// The point of each row, if the rows are those of the first frame in another order.
    fn reordered(&self, coordinates: &[Coordinate]) -> Option<Vec<usize>> {
        let key = |coordinates: &[Coordinate], row: usize| -> [u64; 3] {
            std::array::from_fn(|axis| coordinates.get(axis).map_or(0, |c| (c.values[row] + 0.0).to_bits()))
        };
        let rows = 0..self.places.len();
        let mut known: HashMap<_, _> =
            rows.clone().map(|row| (key(&self.coordinates, row), self.places[row])).collect();
        rows.map(|row| known.remove(&key(coordinates, row))).collect()
    }

    /// Whether the positions differ from those of the first frame only by rounding.
    fn is_near(&self, coordinates: &[Coordinate]) -> bool {
        let size = self
            .coordinates
            .iter()
            .flat_map(|c| &c.values)
            .fold(0.0, |size: f64, value| size.max(value.abs()));
        let pairs =
            coordinates.iter().zip(&self.coordinates).flat_map(|(a, b)| a.values.iter().zip(&b.values));
        pairs.into_iter().all(|(a, b)| (a - b).abs() <= 1e-5 * size)
    }
}

/// Names bare columns as PIV programs order them: positions, a velocity for each, then remarks on quality.
fn name_columns(table: &mut Table, keys: &[usize]) {
    for (axis, (column, name)) in keys.iter().zip(["x", "y", "z"]).enumerate() {
        (table.columns[*column].name, table.columns[*column].role) = (name.into(), Role::Coordinate(axis));
    }
    let others = table.those(|column| column.name.is_empty());
    let names: &[&str] = if others.len() == 1 { &["value"] } else { &["u", "v", "w"][..keys.len()] };
    for (place, column) in others.into_iter().enumerate() {
        (table.columns[column].name, table.columns[column].role) = match names.get(place) {
            Some(name) => ((*name).into(), Role::Data),
            None if keys.len() == 1 => ((column + 1).to_string(), Role::Data),
            None => ((column + 1).to_string(), Role::Flag(Flag::Remark)),
        };
    }
}
