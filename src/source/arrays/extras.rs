//! Weights and control inputs that lie in the same file as the data.

use nalgebra::DMatrix;

use super::field::Axes;
use super::scope::Scope;
use super::select;
use crate::error::{Error, Result};
use crate::source::{Controls, shape_text};

/// The place of the real array called `name`.
fn named(scope: &Scope, name: &str) -> Option<usize> {
    let entry = select::find(scope.contents, scope.entries, name).ok()?;
    (!entry.first(scope.contents).complex).then(|| entry.members[0])
}

/// The weight of each point, if `--weights` names an array: one like a frame, or along one of its axes.
pub fn weights(scope: &Scope, axes: &Axes) -> Result<Option<Vec<f64>>> {
    let Some(index) = scope.request.read.weights.as_deref().and_then(|name| named(scope, name)) else {
        return Ok(None);
    };
    let (data, array) = (scope.data(), &scope.contents.arrays[index]);
    let mut order = axes.space.clone();
    order.sort_unstable();
    let frame: Vec<usize> = order.iter().map(|axis| data.shape[*axis]).collect();
    let own: Vec<usize> = (0..array.shape.len()).filter(|axis| array.shape[*axis] > 1).collect();

    // For each axis of the weights, the axis of the data that it runs along.
    let along = |(place, axis): (usize, &usize)| {
        let fitting: Vec<usize> =
            order.iter().copied().filter(|a| data.shape[*a] == array.shape[*axis]).collect();
        let by_name = fitting
            .iter()
            .find(|a| data.dimension(**a).is_some_and(|name| array.dimension(*axis) == Some(name)));
        let by_place = order.get(place).filter(|a| own.len() == order.len() && fitting.contains(a));
        by_name.or(by_place).or(fitting.first().filter(|_| fitting.len() == 1)).copied()
    };
    let along: Option<Vec<usize>> = own.iter().enumerate().map(along).collect();
    let distinct = |along: &Vec<usize>| along.iter().enumerate().all(|(i, axis)| !along[..i].contains(axis));
    let Some(along) = along.filter(|along| distinct(along) && array.count() > 0) else {
        let (name, own, frame) = (&array.name, shape_text(&array.shape), shape_text(&frame));
        return Err(Error::invalid(format!("the weights {name} ({own}) do not match a frame ({frame})")));
    };

    let values = crate::source::weights::checked(scope.values(index)?)?;
    let stride =
        |axis: usize| axes.space.iter().take_while(|a| **a != axis).map(|a| data.shape[*a]).product();
    let steps: Vec<(usize, usize)> = along.iter().map(|axis| (stride(*axis), data.shape[*axis])).collect();
    let weight = |point: usize| {
        values[steps.iter().fold(0, |i, (stride, length)| i * length + point / stride % length)]
    };
    Ok(Some((0..frame.iter().product()).map(weight).collect()))
}

/// The control inputs, if `--control` names arrays: vectors, or matrices with a row or a column per frame.
pub fn controls(scope: &Scope, frames: usize) -> Result<Option<Controls>> {
    let names = scope.request.read.control.iter().flat_map(|names| names.split(','));
    let indices: Option<Vec<usize>> = names.map(|name| named(scope, name.trim())).collect();
    let Some(indices) = indices.filter(|indices| !indices.is_empty()) else { return Ok(None) };
    let (mut names, mut rows) = (Vec::new(), Vec::new());
    for index in indices {
        let array = &scope.contents.arrays[index];
        let (inputs, input_step, frame_step) = match array.shape[..] {
            _ if array.rank() <= 1 && array.count() == frames => (1, 0, 1),
            [inputs, length] if length == frames => (inputs, frames, 1),
            [length, inputs] if length == frames => (inputs, 1, inputs),
            _ => {
                let (name, shape) = (&array.name, shape_text(&array.shape));
                return Err(Error::invalid(format!(
                    "the control {name} ({shape}) needs a value for each of {frames} frames"
                )));
            }
        };
        let values = scope.values(index)?;
        if !values.iter().all(|value| value.is_finite()) {
            return Err(Error::invalid(format!("the control {} has missing values", array.name)));
        }
        for input in 0..inputs {
            names.push(if inputs == 1 { array.name.clone() } else { format!("{}[{input}]", array.name) });
            rows.extend((0..frames).map(|frame| values[input * input_step + frame * frame_step]));
        }
    }
    Ok(Some(Controls { values: DMatrix::from_row_slice(names.len(), frames, &rows), names }))
}
