//! Where the points of an array's frames lie, and which way up they are shown.

use super::contents::{Array, Habit};
use super::field::Axes;
use super::roles::{self, Direction, leaf};
use super::scope::{Scope, Sibling};
use crate::error::{Error, Result};
use crate::source::dtype::Kind;
use crate::source::{Axis, Geometry, Grid, shape_text};

/// Up to this many points without positions are drawn as lines, not as a field.
const MOST_CHANNELS: usize = 8;

/// Sorts the axes other than `time` into components and space.
pub fn axes(scope: &Scope, time: Option<usize>) -> Result<Axes> {
    let data = scope.data();
    let mut space: Vec<usize> =
        (0..data.shape.len()).filter(|a| Some(*a) != time && data.shape[*a] > 1).collect();
    let lengths: Vec<usize> = space.iter().map(|axis| data.shape[*axis]).collect();
    let bytes = data.kind == Kind::U8 && !data.complex;
    let free = |place: usize| data.dimension(space[place]).and_then(roles::direction_of_name).is_none();
    let components = match lengths[..] {
        _ if scope.request.read.shape.is_some() && lengths.len() < 3 => None,
        [_, _, 3] if bytes && free(2) => Some((2, 3)),
        // The fourth number of a pixel is alpha.
        [(8..), (8..), 4] if bytes && free(2) => Some((2, 3)),
        [(8..), (8..), n @ ..=3] if free(2) => Some((2, n)),
        [_, _, _, n @ ..=4] => Some((3, n)),
        [n @ ..=4, _, _, _] => Some((0, n)),
        [points, n @ ..=3] if points > n && free(1) && !point_arrays(scope, points).is_empty() => {
            Some((1, n))
        }
        _ => None,
    };
    let components = components.map(|(place, count)| (space.remove(place), count));
    if space.len() > 3 {
        let (name, frame) = (&data.name, shape_text(&lengths));
        return Err(Error::invalid(format!(
            "a frame of {name} is {frame}, and frames can have at most three axes"
        )));
    }
    if !data.column_major {
        space.reverse();
    }
    Ok(Axes { time, components, space })
}

/// Whether the components are red, green and blue.
pub fn is_color(data: &Array, axes: &Axes) -> bool {
    data.kind == Kind::U8 && !data.complex && axes.space.len() == 2 && matches!(axes.components, Some((_, 3)))
}

/// The geometry of a frame. What was inferred is added to `choices`.
pub fn geometry(scope: &Scope, axes: &Axes, choices: &mut Vec<String>) -> Result<Geometry> {
    let data = scope.data();
    let mut order = axes.space.clone();
    order.sort_unstable();
    let shape: Vec<usize> = order.iter().map(|axis| data.shape[*axis]).collect();
    let points: usize = shape.iter().product();
    if let Some(given) = scope.request.read.shape.as_ref().filter(|given| given.0 != shape) {
        return reshape(scope, &shape, &given.0).map(Geometry::Grid);
    }
    if order.is_empty() {
        return Ok(Geometry::Channels(scope.chosen.iter().map(|entry| entry.name.clone()).take(1).collect()));
    }
    if order.len() == 1
        && scope.scale(order[0]).is_none_or(|(_, scale)| roles::direction(scale).is_none())
        && let Some((geometry, names)) = scattered(scope, points)?
    {
        choices.push(format!("the points are scattered, at the positions in {names}"));
        return Ok(geometry);
    }

    let mut grid = if data.column_major { Grid::column_major(&shape) } else { Grid::row_major(&shape) };
    for (axis, place) in grid.axes.iter_mut().zip(&order) {
        axis.name = data.dimension(*place).map_or(&*axis.name, leaf).into();
    }
    let found = positions(scope, &order)?;
    let names: Vec<&str> = found.iter().flatten().map(|along| along.array.name.as_str()).collect();
    if !names.is_empty() {
        choices.push(format!("the coordinates are read from {}", names.join(" and ")));
        let strides = |grid: &Grid| grid.axes.iter().map(|axis| axis.stride).collect::<Vec<_>>();
        let stored = strides(&grid);
        grid.axes = orient(grid.axes, found);
        if strides(&grid) != stored {
            let names: Vec<&str> = grid.axes.iter().map(|axis| axis.name.as_str()).collect();
            choices.push(format!("the axes of a frame are put in the order {}", names.join(", ")));
        }
    } else if order.len() == 1 && points <= MOST_CHANNELS {
        return Ok(Geometry::Channels((0..points).map(|point| point.to_string()).collect()));
    } else if let Some(name) = rows_run_north(scope, &shape)? {
        choices.push(format!("the first row is at the bottom, because {name} rises from row to row"));
        for axis in &mut grid.axes[order.len() - 2..] {
            axis.coordinates = Some((0..axis.length).map(|index| index as f64).collect());
        }
    }
    Ok(Geometry::Grid(grid))
}

/// The name of a curved mesh of latitudes, if those rise along the rows of a frame.
fn rows_run_north<'a>(scope: &Scope<'a>, shape: &[usize]) -> Result<Option<&'a str>> {
    let [.., rows, columns] = *shape else { return Ok(None) };
    let meshes = scope.siblings(|array| roles::is_latitude(array) && array.shape.ends_with(&[rows, columns]));
    let Some((index, array)) = meshes.first() else { return Ok(None) };
    let latitudes = scope.values(*index)?;
    Ok((latitudes[columns / 2] < latitudes[(rows - 1) * columns + columns / 2]).then_some(&array.name))
}

/// The grid that `--shape` asks for, as the file's own tools would reshape a frame.
pub fn reshape(scope: &Scope, shape: &[usize], given: &[usize]) -> Result<Grid> {
    let points: usize = shape.iter().product();
    if given.iter().try_fold(1usize, |count, length| count.checked_mul(*length)) != Some(points) {
        let (given, whole) = (shape_text(given), shape_text(&scope.data().shape));
        return Err(Error::invalid(format!(
            "--shape {given} does not fit: a frame of this {whole} array has {points} points"
        )));
    }
    let by_column = scope.contents.habit == Habit::Matlab || (shape.len() > 1 && scope.data().column_major);
    Ok(if by_column { Grid::column_major(given) } else { Grid::row_major(given) })
}

/// A list of `points` positions, or else a vector for each of x and y; or nothing.
fn point_arrays<'a>(scope: &Scope<'a>, points: usize) -> Vec<Sibling<'a>> {
    if let Some(list) =
        scope.siblings(|array| roles::is_point_list(array) && array.count() == 2 * points).first()
    {
        return vec![*list];
    }
    let vector = |direction| {
        let fits = |array: &Array| array.rank() == 1 && array.count() == points && !array.is_scale();
        scope.siblings(|array| fits(array) && roles::direction(array) == Some(direction)).first().copied()
    };
    [Direction::X, Direction::Y].into_iter().map(vector).collect::<Option<_>>().unwrap_or_default()
}

fn scattered(scope: &Scope, points: usize) -> Result<Option<(Geometry, String)>> {
    let arrays = point_arrays(scope, points);
    let Some((_, first)) = arrays.first() else { return Ok(None) };
    let mut x = scope.values_of(&arrays.iter().map(|(index, _)| *index).collect::<Vec<_>>())?.concat();
    let y: Vec<f64>;
    if arrays.len() == 1 && first.shape[1] == 2 {
        (x, y) = x.chunks_exact(2).map(|pair| (pair[0], pair[1])).unzip();
    } else {
        y = x.split_off(points);
    }
    let spreads =
        |values: &[f64]| values.iter().all(|v| v.is_finite()) && values.iter().any(|v| *v != values[0]);
    let names: Vec<&str> = arrays.iter().map(|(_, array)| array.name.as_str()).collect();
    Ok((spreads(&x) && spreads(&y)).then(|| (Geometry::scattered(x, y), names.join(" and "))))
}

/// The positions along one axis, and the array that they came from.
struct Along<'a> {
    array: &'a Array,
    values: Vec<f64>,
}

/// Positions for the data's axes in `order`: for all of them, or else for those with a named scale.
fn positions<'a>(scope: &Scope<'a>, order: &[usize]) -> Result<Vec<Option<Along<'a>>>> {
    let data = scope.data();
    let shape: Vec<usize> = order.iter().map(|axis| data.shape[*axis]).collect();
    let squeezed = |array: &Array| array.shape.iter().copied().filter(|n| *n > 1).collect::<Vec<_>>();
    let mut others = scope.siblings(|array| roles::direction(array).is_some());
    // Where lengths cannot tell them apart, axes are z, y, x, or as MATLAB's meshgrid has them: y, x, z.
    let z_last = order.len() < 3 || scope.contents.habit == Habit::Matlab;
    let place = |direction| (z_last && direction == Some(Direction::Z), direction);
    others.sort_by_key(|(_, array)| place(roles::direction(array)));

    let mut found: Vec<Option<Along>> = Vec::new();
    for (place, axis) in order.iter().enumerate() {
        let unused = |array: &Array| {
            found.iter().flatten().all(|along| roles::direction(along.array) != roles::direction(array))
        };
        let fits = |array: &Array| squeezed(array) == [shape[place]] || squeezed(array) == shape;
        let options: Vec<Sibling> = match scope.scale(*axis) {
            Some(scale) => vec![scale],
            None => others
                .iter()
                .copied()
                .filter(|(_, array)| unused(array) && fits(array) && !array.is_scale())
                .collect(),
        };
        for (index, array) in options {
            let stride = if array.rank() == 1 { 1 } else { shape[place + 1..].iter().product() };
            if let Some(values) = line(&scope.values(index)?, stride, shape[place], array) {
                found.push(Some(Along { array, values }));
                break;
            }
        }
        found.resize_with(place + 1, || None);
    }
    // Lengths alone are too weak a sign, unless they account for every axis.
    if found.iter().any(Option::is_none) {
        found.iter_mut().for_each(|along| drop(along.take_if(|along| !along.array.is_scale())));
    }
    Ok(found)
}

/// The values of a vector or mesh along one axis, if they depend on it alone and move one way.
fn line(mesh: &[f64], stride: usize, length: usize, array: &Array) -> Option<Vec<f64>> {
    let mut values: Vec<f64> = mesh.iter().step_by(stride).take(length).copied().collect();
    let tolerance = 1e-4 * (values[length - 1] - values[0]).abs();
    if !mesh.iter().enumerate().all(|(i, value)| (value - values[i / stride % length]).abs() <= tolerance) {
        return None;
    }
    if roles::is_longitude(array) {
        // A region may cross the meridian at which longitudes start again.
        for i in 1..length {
            values[i] -= 360.0 * ((values[i] - values[i - 1]) / 360.0).round();
        }
    }
    (values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b)).then_some(values)
}

/// Gives axes their positions, and puts them in the order z, y, x, after any without a direction.
fn orient(axes: Vec<Axis>, found: Vec<Option<Along>>) -> Vec<Axis> {
    let place = |(axis, along): (Axis, Option<Along>)| {
        let Some(along) = along else { return (None, axis) };
        let (name, unit) = (leaf(&along.array.name).into(), along.array.attributes.unit().map(String::from));
        (roles::direction(along.array), Axis { name, unit, coordinates: Some(along.values), ..axis })
    };
    let mut axes: Vec<_> = axes.into_iter().zip(found).map(place).collect();
    let has = |direction| axes.iter().any(|(own, _)| *own == Some(direction));
    if axes.iter().all(|(direction, _)| direction.is_some()) || (has(Direction::X) && has(Direction::Y)) {
        axes.sort_by_key(|(direction, _)| *direction);
    }
    axes.into_iter().map(|(_, axis)| axis).collect()
}
