//! A and B as they are shown and exported.

use nalgebra::DMatrix;
use serde_json::{Value, json};

use super::system::System;
use crate::linalg::{Scalar, View, mul};
use crate::methods::Problem;
use crate::model::{Channel, Fields, Model, Principal};
use crate::text::{counted, number};

/// Adds A and B in the forms that are shown and exported, and the warnings.
pub fn describe<T: Scalar>(
    system: &System<T>,
    problem: &Problem<T>,
    principal: &Principal<T>,
    model: &mut Model,
) {
    let (snapshots, delays) = (problem.snapshots, problem.recipe.delays);
    let (k, names) = (snapshots.coordinates.nrows(), &snapshots.inputs);
    // What the newest inputs do to the newest frame.
    let u = View::of(&principal.u).rows((delays - 1) * k..delays * k).columns(0..system.a.nrows());
    let b = mul(u, View::of(&system.b).columns((delays - 1) * names.len()..delays * names.len()));
    let reduced = system.b.scale(snapshots.unit);
    model.extras.insert("inputs".into(), json!(names));
    model.extras.insert("reduced_A".into(), rows(&system.a));
    model.extras.insert("reduced_B".into(), rows(&reduced));
    if let Some(channels) = &snapshots.channels {
        let b = DMatrix::from_fn(k, names.len(), |i, j| b[(i, j)].scale(channels[i].scale));
        if delays == 1 {
            let a = mul(&mul(u, &system.a), u.adjoint());
            let entry = |i: usize, j: usize| a[(i, j)].scale(channels[i].scale / channels[j].scale);
            model.extras.insert("A".into(), rows(&DMatrix::from_fn(k, k, entry)));
        }
        model.extras.insert("B".into(), rows(&b));
        for (name, effects) in names.iter().zip(b.column_iter()) {
            let largest = effects.iter().map(|effect| effect.modulus()).fold(0.0, f64::max);
            let effect = |(channel, effect): (&Channel, &T)| {
                let size = if T::COMPLEX { effect.modulus() } else { effect.real() };
                format!(
                    "{} {}",
                    channel.name,
                    number(if size.abs() < 1e-10 * largest { 0.0 } else { size }, 4)
                )
            };
            let effects: Vec<String> = channels.iter().zip(&effects).map(effect).collect();
            model
                .notes
                .push(("B", format!("one unit of {name} adds to the next frame: {}", effects.join(", "))));
        }
    } else {
        for (name, effect) in names.iter().zip(b.column_iter()) {
            let size = number(effect.norm() * snapshots.unit / (snapshots.points as f64).sqrt(), 4);
            model
                .notes
                .push(("B", format!("one unit of {name} adds {size} to the next frame (root mean square)")));
        }
    }
    model.operator = Some(system.a.map(T::to_c64));
    model.matrices.push(("reduced_B", reduced.map(T::to_c64)));
    model.fields.push(Fields { name: "B", labels: names.clone(), shapes: b.map(T::to_c64) });

    if !system.identifiable {
        model.warnings.push(
                "the inputs do not vary independently of each other and of the state, so A and B are one choice of many".into(),
            );
    }
    let held =
        snapshots.runs.iter().map(|run| (run.steps.count() - 1).saturating_sub(run.given_inputs)).max();
    if let Some(held) = held.filter(|held| *held > 0) {
        let steps = counted(held, "step");
        model.warnings.push(format!("the inputs keep their last values for {steps}; further rows in --control would drive the forecast"));
    }
}

/// A matrix in JSON, with a complex number as its two parts.
fn rows<T: Scalar>(matrix: &DMatrix<T>) -> Value {
    let entry =
        |value: &T| if T::COMPLEX { json!([value.real(), value.imaginary()]) } else { json!(value.real()) };
    matrix.row_iter().map(|row| row.iter().map(entry).collect::<Value>()).collect()
}
