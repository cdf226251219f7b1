//! What the tabs draw: their text, shapes and colours.

use std::collections::HashSet;

use ratatui::prelude::*;

use super::{Explorer, Screen};
use crate::colormap::Colormap;
use crate::render::Pixel;
use crate::source::{Geometry, Grid};
use crate::testing::{Data, field, noisy, wave};
use crate::tui::tabs::TABS;

const SIZES: [(u16, u16); 3] = [(80, 24), (120, 36), (200, 50)];

fn is_painted(cell: &ratatui::buffer::Cell) -> bool {
    matches!(cell.bg, Color::Rgb(..))
}

/// The first picture under the title row.
fn picture(screen: &Screen) -> Rect {
    screen.bounds(|at, cell| at.y > 1 && is_painted(cell))
}

fn travelling(geometry: Geometry) -> Data {
    let mut data = Data::new(noisy(field(geometry.points(), 40, |x, k| wave(x, 0.01 * k)), 0.01, 1));
    data.layout.geometry = geometry;
    data
}

#[test]
fn every_tab_shows_its_content_and_fills_the_screen() {
    let mut explorer = Explorer::sample("cylinder", "rank=9");
    let expected: [&[&str]; 5] = [
        &["vorticity", "96 × 224 points", "151 frames, 0.2 D/U apart", "Probe"],
        &["Singular values", "noise", "compression", "rank", "Cosine", "Reconstruction"],
        &["Im λ", "Re λ", "±0.1691", "frequency", "contrib"],
        &["#0 steady", "#1 0.169 U/D", "#3 0.338 U/D"],
        &["Original", "Reconstruction", "Difference", "Error (%)"],
    ];
    for (tab, texts) in expected.iter().enumerate() {
        explorer.press(&(tab + 1).to_string());
        for (width, height) in SIZES {
            let screen = explorer.screen(width, height);
            screen.shows(texts).shows(&["exact · rank 9 · error 3.65%", "? help", "q quit"]);
            let rows = screen.0.content.chunks(width.into());
            let blank =
                rows.filter(|row| row.iter().all(|cell| cell.symbol() == " " && !is_painted(cell))).count();
            assert!(
                blank <= usize::from(height) / 8,
                "tab {} at {width} × {height} has {blank} blank rows",
                tab + 1
            );
        }
    }
}

#[test]
fn pictures_keep_their_aspect_ratio_orientation_and_colours() {
    // The value rises with the row, so the bottom of a picture is its brightest part.
    let mut data = Data::new(nalgebra::DMatrix::from_fn(30 * 90, 5, |point, k| {
        (point / 90 + 10) as f64 * 0.9f64.powi(k as i32)
    }));
    let mut grid = Grid::row_major(&[30, 90]);
    for (coordinates, aspect) in [(false, 3.0), (true, 1.5)] {
        for (axis, step) in grid.axes.iter_mut().zip([2.0, 1.0]) {
            axis.coordinates = coordinates.then(|| (0..axis.length).map(|i| step * i as f64).collect());
        }
        data.layout.geometry = Geometry::Grid(grid.clone());
        let explorer = Explorer::of(&data, "limits=full");
        for (width, height) in SIZES {
            let screen = explorer.screen(width, height);
            let area = picture(&screen);
            assert!((f64::from(area.width) / aspect - 2.0 * f64::from(area.height)).abs() <= 2.0, "{area}");
            let green =
                |y: u16| if let Color::Rgb(_, green, _) = screen.0[(area.x + 2, y)].bg { green } else { 0 };
            // With coordinates, y rises upwards.
            assert_eq!(green(area.y) > green(area.bottom() - 1), coordinates);
            let brightest = explorer.state.theme.color(Pixel::Mapped(Colormap::Viridis, 1.0));
            assert!(
                screen.0.content[usize::from(width)..][..width.into()]
                    .iter()
                    .any(|cell| cell.fg == brightest),
                "no colour bar"
            );
        }
    }
}

#[test]
fn large_pictures_have_axes_and_a_long_one_is_not_left_alone() {
    let mut explorer = Explorer::of(&travelling(Geometry::Grid(Grid::row_major(&[10, 70]))), "");
    for tab in ["4", "5"] {
        explorer.press(tab);
        assert!(
            explorer
                .screen(200, 50)
                .lines()
                .iter()
                .any(|line| line.trim_start().starts_with("x ") && line.contains(" 60"))
        );
    }
    explorer.press("2");
    explorer.screen(200, 50).shows(&["Original", "Reconstruction", "Difference"]);
}

#[test]
fn a_difference_that_averages_would_cancel_is_shown_as_its_root_mean_square() {
    let mut data = Data::new(noisy(field(150 * 150, 30, |x, k| wave(x, 0.01 * k)), 0.1, 1));
    data.layout.geometry = Geometry::Grid(Grid::row_major(&[150, 150]));
    let mut explorer = Explorer::of(&data, "rank=2 tab=5");
    explorer.press("").shows(&["(rms)"]);
    assert!(!explorer.press("x").has("(rms)"), "a smooth difference keeps its sign");
}

#[test]
fn the_unit_circle_is_round() {
    let mut explorer = Explorer::of(&Data::new(field(64, 50, |x, k| x.sin() * 0.5f64.powf(k))), "");
    explorer.press("3");
    for (width, height) in SIZES.into_iter().chain([(240, 60), (100, 50)]) {
        let screen = explorer.screen(width, height);
        let corner = screen.bounds(|at, cell| {
            cell.symbol() == "└" && at.x < 10 && screen.lines()[usize::from(at.y) + 1].contains("Re λ")
        });
        let braille = |cell: &ratatui::buffer::Cell| {
            cell.symbol().chars().all(|c| ('\u{2801}'..='\u{28ff}').contains(&c))
        };
        let circle =
            screen.bounds(|at, cell| at.y < corner.y && braille(cell) && cell.fg == crate::tui::theme::MUTED);
        // The circle may reach just into a row at the top and another at the bottom.
        assert!(
            circle.width.abs_diff(2 * circle.height) <= 3 && circle.height > height / 3,
            "{circle} at {width} × {height}"
        );
    }
}

#[test]
fn an_exact_fit_is_drawn_in_the_colours_of_the_original() {
    let mut data = Data::new(field(24 * 24, 40, |x, k| wave(3.0 * x, 0.01 * k)));
    data.layout.geometry = Geometry::Grid(Grid::row_major(&[24, 24]));
    let mut explorer = Explorer::of(&data, "");
    let agreement = |screen: Screen| {
        let cells = Rect::new(1, 2, 25, 10).positions();
        cells.filter(|at| is_painted(&screen.0[*at]) && screen.0[*at] == screen.0[(at.x + 26, at.y)]).count()
    };
    assert!(agreement(explorer.press("5 Right Right")) > 240);
    assert!(agreement(explorer.press("x")) < 25);
}

#[test]
fn each_colour_depth_uses_only_what_it_has() {
    for (options, most) in [("color=256", 255), ("color=16", 15), ("color=none", 0), ("color=16 ascii", 15)] {
        let mut explorer = Explorer::sample("plate-rgb", &format!("grid=24 rank=4 holdout=5 {options}"));
        for keys in ["1", "2", "3", "4", "5", "c", "?"] {
            let screen = explorer.press(keys);
            let colors: HashSet<Color> =
                screen.0.content.iter().flat_map(|cell| [cell.fg, cell.bg]).collect();
            assert!(
                colors
                    .iter()
                    .all(|color| matches!(color, Color::Indexed(index) if *index <= most && most > 0)
                        || *color == Color::Reset)
            );
            assert!(most == 0 || colors.len() > 2);
            let plain = screen.lines().iter().all(|line| line.is_ascii() && line.matches('?').count() <= 2);
            assert!(plain || !options.contains("ascii"), "{}", screen.lines().join("\n"));
        }
    }
    let shaded = Explorer::sample("cylinder", "rank=3 color=none").press("1");
    assert!(["·", "░", "▒", "▓", "█"].iter().all(|shade| shaded.has(shade)));
}

#[test]
fn every_view_of_every_kind_of_data_fits_any_size() {
    let (x, y) = (0..150).map(|i| (f64::from(i % 15) + 0.3 * f64::from(i).sin(), f64::from(i / 15))).unzip();
    let names = (0..9).map(|i| format!("温度 {i}")).collect();
    let grid = |shape: &[usize]| Geometry::Grid(Grid::row_major(shape));
    let kinds = [
        grid(&[12, 20]),
        grid(&[1, 50]),
        grid(&[90, 2]),
        grid(&[3, 5, 6]),
        grid(&[70]),
        Geometry::Channels(names),
        Geometry::scattered(x, y),
    ];
    let complex = Data::complex(30, 40, |x, k| crate::linalg::C64::cis(x - 0.3 * k));
    for data in kinds.map(travelling).into_iter().chain([complex, Data::new(field(5, 2, |_, _| 1.0))]) {
        let mut explorer =
            Explorer::of(&data, if data.layout.frames > 2 { "holdout=5 forecast=5" } else { "center" });
        explorer.press("p");
        for (index, tab) in TABS.iter().enumerate().take(5) {
            explorer.press(&(index + 1).to_string());
            for keys in tab.views.iter().map(|_| "v").chain([
                "End z Enter",
                "Esc Home Z L",
                "L ?",
                "Esc s",
                "Enter",
                "Esc Esc o",
                "Esc i",
                "Esc",
            ]) {
                explorer.press(keys).shows(&["rank"]);
                for (width, height) in
                    [(0, 0), (1, 1), (3, 40), (9, 5), (20, 8), (33, 13), (150, 4), (131, 41)]
                {
                    explorer.screen(width, height);
                }
            }
        }
    }
}

#[test]
fn the_help_fits_the_smallest_screen_and_the_docs_list_the_same_keys() {
    use crate::tui::keymap::{SECTIONS, bindings};
    let help = Explorer::sample("heat", "grid=8").press("?");
    help.shows(&bindings().map(|binding| binding.help).collect::<Vec<_>>());

    let mut page = String::from(
        "# Keys\n\n`?` shows this list in the explorer. It is generated from the key map, by `UPDATE_DOCS=1 cargo test`.\n",
    );
    for (title, bindings) in SECTIONS {
        page += &format!("\n| {title} | |\n| --- | --- |\n");
        page.extend(
            bindings
                .iter()
                .map(|binding| format!("| `{}` | {} |\n", binding.label.replace(' ', "` `"), binding.help)),
        );
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/keys.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), page);
}
