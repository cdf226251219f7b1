//! The screen while data is being read.

use ratatui::prelude::*;
use ratatui::widgets::{Paragraph, Wrap};

use super::scene::Glimpse;
use super::state::State;
use super::theme::{DATA, MUTED};
use super::widgets::heatmap::Panel;
use super::widgets::plot::Chart;
use super::widgets::progress_line;
use crate::reduce::Canvas;
use crate::render::{Image, Part, Raster, Scale, Survey};

/// The progress of the pass, under the first frame once that is known.
pub fn draw(state: &State, area: Rect, screen: &mut Buffer) {
    let Some(progress) = state.activity.as_ref() else {
        if let Some(cause) = state.awaited() {
            // The cause may lie in the frames so far, or in the settings.
            let hint = "Waiting for frames, or for other settings (s)";
            let lines =
                vec![Line::from("No fit yet".bold()), Line::default(), cause.into(), hint.fg(MUTED).into()];
            let area = area.inner(Margin::new(2, (area.height / 2).saturating_sub(3)));
            Paragraph::new(lines).centered().wrap(Wrap { trim: true }).render(area, screen);
        }
        return;
    };
    let height = if state.glimpse.is_some() { area.height.saturating_sub(3) } else { area.height / 2 };
    let [above, _, bar] = Layout::vertical([height, 1, 1].map(Constraint::Length)).areas(area);
    if let Some(glimpse) = &state.glimpse {
        first_frame(state, glimpse, above, screen);
    }
    progress_line(progress, 40.min(area.width / 3).into()).centered().render(bar, screen);
}

fn first_frame(state: &State, Glimpse { source, picture }: &Glimpse, area: Rect, screen: &mut Buffer) {
    let (canvas, title) = (Canvas::new(&source.layout().geometry), "First frame".bold().into());
    let part = if source.layout().variables[0].complex { Part::Magnitude } else { Part::Real };
    if canvas.is_picture() {
        let shading = Survey::of(std::slice::from_ref(picture), part).shading(&state.settings.view);
        let image = Some(Image::Scalar(Raster::of(picture, &canvas, &picture.region), shading));
        Panel { title, image, ..Panel::default() }.draw(
            state.theme,
            canvas.aspect(&picture.region),
            area,
            screen,
        );
        return;
    }
    let values = || picture.values.iter().map(|value| part.of(*value));
    let (x, y) = (Scale::counting(0.0, canvas.width as f64), Scale::covering(values()));
    if let Some(plot) =
        (Chart { title, legend: Line::default(), x, y, x_label: "point".into() }).draw(area, screen)
    {
        plot.line(
            values()
                .enumerate()
                .map(|(cell, value)| (x.value((cell as f64 + 0.5) / picture.width as f64), value)),
            DATA,
            screen,
        );
    }
}
