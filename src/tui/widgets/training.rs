//! The loss of a training that is under way.

use ratatui::prelude::*;
use ratatui::widgets::Clear;

use super::plot::Chart;
use crate::progress::Progress;
use crate::render::Scale;
use crate::text::{grouped, number};
use crate::tui::theme::{MODEL, MUTED};

/// Draws over the whole area, if the work is a training.
pub fn draw(progress: &Progress, area: Rect, screen: &mut Buffer) {
    let (losses, (_, Some(done))) = (progress.losses(), progress.status()) else { return };
    if losses.len() < 2 {
        return;
    }
    Clear.render(area, screen);
    // Each batch has a loss of its own, so the curve is a mean over those that share a column.
    let steps = (losses.len() as f64 / done.max(1e-9)).max(losses.len() as f64);
    let together = (steps / f64::from(area.width.max(1))).ceil() as usize;
    let mean = |(i, losses): (usize, &[f64])| {
        ((i * together + losses.len()) as f64, losses.iter().sum::<f64>() / losses.len() as f64)
    };
    let curve: Vec<(f64, f64)> = losses.chunks(together).enumerate().map(mean).collect();
    let now = format!(" · loss {} at step {}", number(curve[curve.len() - 1].1, 2), grouped(losses.len()));
    let chart = Chart {
        title: Line::from(vec!["Training".bold(), now.into()]),
        legend: "reconstruction + prediction + linearity".fg(MUTED).into(),
        x: Scale::counting(0.0, steps),
        y: Scale::logarithmic(curve.iter().map(|(_, loss)| *loss), 12.0).padded(0.05),
        x_label: "step".into(),
    };
    if let Some(plot) = chart.draw(area.inner(Margin::new(1, 0)), screen) {
        plot.line(curve, MODEL, screen);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curve_is_drawn_only_while_training() {
        let (progress, area) = (Progress::default(), Rect::new(0, 0, 80, 20));
        let text = || {
            let mut screen = Buffer::empty(area);
            draw(&progress, area, &mut screen);
            screen.content.iter().map(ratatui::buffer::Cell::symbol).collect::<String>()
        };
        progress.begin("Training", 60);
        for step in 1..=40 {
            progress.record(1.0 / f64::from(step));
            progress.advance(1).unwrap();
        }
        assert!(text().contains("loss 0.025 at step 40"));
        progress.begin("Simulating", 1);
        assert_eq!(text().trim(), "");
    }
}
