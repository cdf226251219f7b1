//! The time–frequency map of a fit whose modes live in windows: slow levels below, fast ones above.

use std::collections::BTreeMap;

use ratatui::prelude::*;

use super::plot::{Plot, heading};
use super::{heatmap, history, layout, scrolled};
use crate::colormap::Colormap;
use crate::model::Window;
use crate::render::{Pixel, Scale};
use crate::text::{number, percent};
use crate::tui::scene::Scene;
use crate::tui::theme::MUTED;

/// Columns left of the map, for a level and its highest frequency.
const LABELS: u16 = 13;

/// What the modes of one window add up to.
#[derive(Default)]
struct Tile {
    /// Their mean square in the window, over that of the data.
    power: f64,
    included: bool,
    selected: bool,
}

/// The number of levels; 0 if the modes have no windows.
pub fn count(scene: &Scene) -> usize {
    let windows = scene.fit.model().components.iter().filter_map(|component| component.window.as_ref());
    windows.map(|window| window.level + 1).max().unwrap_or(0)
}

/// By level, and by the first and the last position on the time line.
fn tiles(scene: &Scene) -> BTreeMap<(usize, usize, usize), Tile> {
    let (timeline, selected) = (&scene.analysis.timeline, scene.selected());
    let mut tiles: BTreeMap<_, Tile> = BTreeMap::new();
    for (index, component) in scene.fit.model().components.iter().enumerate() {
        let Some(Window { level, run, frames }) = &component.window else { continue };
        let start: usize = timeline.runs[..*run].iter().map(|run| run.steps.count()).sum();
        let tile = tiles.entry((*level, start + frames.start, start + frames.end - 1)).or_default();
        tile.power += component.contribution.powi(2) * timeline.length() as f64 / frames.len() as f64;
        tile.included |= component.included;
        tile.selected |= selected == Some(index);
    }
    tiles
}

pub fn draw(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let (theme, levels, tiles) = (scene.state.theme, count(scene), tiles(scene));
    let room = usize::from(area.height.saturating_sub(2));
    if room == 0 || levels == 0 || area.width < LABELS + 4 {
        return;
    }
    let strength = Scale::logarithmic(tiles.values().map(|tile| tile.power.sqrt()), 3.0);
    let pixel = |t: f64| Pixel::Mapped(Colormap::Viridis, t.clamp(0.0, 1.0));
    let title = Line::from(vec![
        "Levels".bold(),
        format!(" · highest frequency ({})", scene.clock.frequency_unit()).into(),
    ]);
    let mut ramp = heatmap::labelled_ramp(&percent(strength.from), &percent(strength.to), theme, 28, pixel);
    ramp.spans.insert(0, "size ".fg(MUTED));
    heading(title, ramp, area, screen);

    let chosen = tiles.iter().find(|(_, tile)| tile.selected).map_or(0, |((level, ..), _)| *level);
    let (shown, (x, x_label)) = (scrolled(chosen, levels, room), history::time_scale(scene));
    let thickness = (room / shown.len()) as u16;
    let map = Rect::new(area.x + LABELS, area.y + 1, area.width - LABELS, thickness * shown.len() as u16);
    // The labels of the levels will cover those of the vertical scale.
    let plot = Plot { area: map, x, y: Scale::linear(0.0, 1.0) };
    plot.axes(&x_label, layout::top(area, map.height + 2).0, screen);

    let (modes, window) = (scene.analysis.modes(scene.fit), scene.window());
    for (level, row) in shown.rev().zip(layout::rows(map, usize::from(map.height / thickness))) {
        let on_level = modes.iter().filter(|mode| mode.window.is_some_and(|window| window.level == level));
        let highest = on_level.map(|mode| scene.clock.rate(mode.frequency.abs())).fold(f64::NAN, f64::max);
        for y in row.top()..row.bottom() {
            let label = if y == row.y + (thickness - 1) / 2 {
                format!("{level:>2} {:>8}", number(highest, 2))
            } else {
                String::new()
            };
            screen.set_string(area.x, y, format!("{label:12}│"), MUTED);
        }
        for ((_, first, last), tile) in tiles.range((level, 0, 0)..(level + 1, 0, 0)) {
            let column = |position: usize| {
                plot.column(history::time_of(scene, position.clamp(window.start, window.end - 1)))
            };
            let Some((from, to)) = column(*first).zip(column(last + 1)) else { continue };
            if *last < window.start || *first >= window.end {
                continue;
            }
            let to = if last + 1 >= window.end { to + 1 } else { to.max(from + 1) };
            let (cells, shade) =
                (Rect { x: from, width: to - from, ..row }, pixel(strength.fraction(tile.power.sqrt())));
            for cell in cells.positions() {
                match tile.included {
                    true if theme.has_color() => screen[cell].set_bg(theme.color(shade)),
                    true => screen[cell].set_char(theme.shade(shade)),
                    false => screen[cell].set_char('×').set_fg(MUTED),
                };
            }
            if tile.selected {
                let cell = &mut screen[(from + cells.width / 2, row.y + (thickness - 1) / 2)];
                cell.reset();
                cell.set_char('◉').set_style(Style::new().bold().reversed());
            }
        }
    }
}
