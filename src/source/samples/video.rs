//! A bright ball thrown across a still brick wall, for telling foreground from background.

use std::ops::Range;
use std::sync::Arc;

use super::Request;
use super::field::{Field, simulated, spaced, ticks};
use crate::error::Result;
use crate::source::{Geometry, Grid, Source, Variable};

// Lengths are fractions of the picture's width.
const HEIGHT: f64 = 9.0 / 16.0;
const RADIUS: f64 = 0.03;
const BRICK: [f64; 2] = [1.0 / 8.0, 1.0 / 16.0];
const FRAMES_PER_SECOND: f64 = 25.0;
const WHITE: f64 = 255.0;

pub fn open(request: &Request) -> Result<Arc<dyn Source>> {
    let (width, frames) = request.size(160, 100)?;
    let geometry = Geometry::Grid(Grid::row_major(&[(width as f64 * HEIGHT).round() as usize, width]));
    let layout =
        simulated("video", Variable::real("gray"), geometry, &ticks(frames, FRAMES_PER_SECOND), Some("s"));
    let path: Vec<[f64; 2]> =
        spaced(0.05, 0.95, frames).into_iter().map(|x| [x, 0.1 + 1.8 * (x - 0.5).powi(2)]).collect();
    let pixel = 1.0 / width as f64;
    let fill = move |frame: usize, row: usize, columns: Range<usize>, out: &mut [f64]| {
        let ([ball_x, ball_y], y) = (path[frame], (row as f64 + 0.5) * pixel);
        for (value, column) in out.iter_mut().zip(columns) {
            let x = (column as f64 + 0.5) * pixel;
            let depth = RADIUS - ((x - ball_x).powi(2) + (y - ball_y).powi(2)).sqrt();
            let covered = (depth / pixel + 0.5).clamp(0.0, 1.0);
            *value = covered * WHITE + (1.0 - covered) * wall(x, y);
        }
    };
    request.finish(Field { layout, fill })
}

/// Courses of bricks in several shades, with dark joints, lit from the upper right.
fn wall(x: f64, y: f64) -> f64 {
    let down = y / BRICK[1];
    let course = down as u32;
    let along = x / BRICK[0] + f64::from(course % 2) / 2.0;
    let brick = along as u32;
    let joint = down - f64::from(course) < 0.2 || along - f64::from(brick) < 0.1;
    let shade = if joint {
        35.0
    } else {
        75.0 + 6.0 * f64::from((3 * brick * brick + 5 * course + brick * course) % 7)
    };
    shade + 30.0 * (x - y)
}

#[cfg(test)]
mod tests {
    use super::super::tests::{sample, values};
    use super::*;

    #[test]
    fn a_small_ball_moves_right_over_a_background_that_stays() {
        let video = values(&sample("video", "length=10").unwrap(), 0);
        let background: Vec<f64> = video.row_iter().map(|pixel| pixel.min()).collect();
        let mut last = 0.0;
        for frame in video.column_iter() {
            let ball: Vec<usize> =
                (0..frame.len()).filter(|point| frame[*point] != background[*point]).collect();
            let column = ball.iter().map(|point| point % 160).sum::<usize>() as f64 / ball.len() as f64;
            assert!((70..100).contains(&ball.len()) && column > last && frame.max() == WHITE);
            last = column;
        }
        assert!(last > 150.0 && background.iter().all(|value| (0.0..0.6 * WHITE).contains(value)));
    }
}
