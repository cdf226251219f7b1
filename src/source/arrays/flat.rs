//! Flat frames in a file that also gives the sides of the picture, as `nx` and `ny` do.

use super::contents::Habit;
use super::roles::{self, Direction, leaf};
use super::scope::Scope;
use super::space;
use crate::error::Result;
use crate::source::{Geometry, Layout, Source, shape_text};

/// One way of folding wins if its rows differ by less than this share of the other's.
const CLEARLY_SMOOTHER: f64 = 0.7;

/// Two numbers, or the lengths of two vectors, that multiply to the size of a flat frame.
pub fn sides(scope: &Scope, layout: &Layout) -> Result<Option<[usize; 2]>> {
    let is_flat = matches!(&layout.geometry, Geometry::Grid(grid) if grid.axes.len() == 1 && grid.axes[0].coordinates.is_none());
    if !is_flat || scope.request.read.shape.is_some() {
        return Ok(None);
    }
    Ok(stated_sides(scope)?.filter(|[a, b]| a * b == layout.geometry.points()))
}

/// The sides of a picture that the file gives, whether or not they fit the data.
pub fn stated_sides(scope: &Scope) -> Result<Option<[usize; 2]>> {
    let mut sides = [0; 2];
    for (side, (count, direction)) in sides.iter_mut().zip([("ny", Direction::Y), ("nx", Direction::X)]) {
        let number =
            scope.siblings(|array| array.count() == 1 && leaf(&array.name).eq_ignore_ascii_case(count));
        let vector = scope.siblings(|array| array.rank() == 1 && roles::direction(array) == Some(direction));
        *side = match (number.first(), vector.first()) {
            (Some((index, _)), _) => scope.values(*index)?[0] as usize,
            (_, Some((_, array))) => array.count(),
            _ => return Ok(None),
        };
    }
    Ok(Some(sides).filter(|[a, b]| *a > 1 && *b > 1 && a.checked_mul(*b).is_some()))
}

/// Makes pictures of the frames. Programs disagree on which side varies fastest, but only the right
/// one puts like values next to each other. Where neither does, the user is given both.
pub fn fold(scope: &Scope, [a, b]: [usize; 2], source: &dyn Source, layout: &mut Layout) -> Result<()> {
    let (points, middle) = (a * b, layout.frames / 2);
    let mut frame = vec![0.0; points * layout.variables[0].parts()];
    source.read(0, 0..points, middle..middle + 1, &mut frame)?;
    let roughness = |lag: usize| {
        let steps =
            frame.iter().zip(&frame[lag..]).map(|(p, q)| (p - q).abs()).filter(|step| step.is_finite());
        steps.clone().sum::<f64>() / steps.count() as f64
    };
    let wins = |[fast, slow]: &[usize; 2]| a == b || roughness(*fast) < CLEARLY_SMOOTHER * roughness(*slow);
    let Some([fast, slow]) = [[a, b], [b, a]].into_iter().find(wins) else {
        let hint =
            format!("frames are flat; to see them as pictures, pass --shape {a}x{b} or --shape {b}x{a}");
        layout.choices.push(hint);
        return Ok(());
    };
    let shape = if scope.contents.habit == Habit::Matlab { [fast, slow] } else { [slow, fast] };
    layout.geometry = Geometry::Grid(space::reshape(scope, &[points], &shape)?);
    let mut choice = format!("frames are folded to {}, the sides that the file gives", shape_text(&shape));
    if a != b {
        choice += &format!(", in the order that is smoother (or else --shape {}x{})", shape[1], shape[0]);
    }
    layout.choices.push(choice);
    Ok(())
}
