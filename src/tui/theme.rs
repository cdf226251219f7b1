//! What the terminal can show, and the few colours of the interface.
//!
//! Text keeps the terminal's own foreground, and the colours here are of middle brightness, so the
//! same screen reads well on light and on dark themes without asking which it is.

use ratatui::buffer::Buffer;
use ratatui::style::Color;

use crate::colormap::{nearest_ansi, nearest_indexed};
use crate::render::Pixel;
use crate::settings::{ColorDepth, View};

pub const MUTED: Color = Color::Indexed(244);
pub const ACCENT: Color = Color::Indexed(32);
/// Recorded data, and what a model makes of it.
pub const DATA: Color = ACCENT;
pub const MODEL: Color = Color::Indexed(166);
pub const PINNED: Color = Color::Indexed(170);
pub const HELD_OUT: Color = Color::Indexed(35);
pub const FORECAST: Color = Color::Indexed(134);
pub const WARNING: Color = Color::Indexed(167);
/// One for each separate channel, red, green and blue first.
pub const CHANNELS: [Color; 6] = [WARNING, HELD_OUT, ACCENT, MODEL, FORECAST, Color::Indexed(37)];

/// The same colours among the 16. Grey and blue vanish on the background of many dark themes, so
/// muted text is plain and the accent is cyan.
const BASIC: [(u8, u8); 7] = [(32, 6), (166, 3), (170, 13), (35, 2), (134, 5), (167, 1), (37, 12)];
/// Steps of a colour map in truecolor. The eye sees no more, and fewer changes mean fewer bytes.
const LEVELS: f64 = 96.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    /// Never `Auto`.
    pub depth: ColorDepth,
    pub ascii: bool,
}

impl Theme {
    /// From the settings and the environment. The terminal is never asked.
    pub fn detect(view: &View, variable: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name: &str| variable(name).filter(|value| !value.is_empty());
        let term = variable("TERM").unwrap_or_default();
        // GNU screen passes COLORTERM on, but drops the colours. tmux converts them itself.
        let in_screen =
            variable("STY").is_some() || (term.starts_with("screen") && variable("TMUX").is_none());
        let claims_rgb = variable("COLORTERM").is_some_and(|value| value == "truecolor" || value == "24bit")
            || ["direct", "kitty", "alacritty", "ghostty", "wezterm", "foot"]
                .iter()
                .any(|name| term.contains(name));
        let depth = match view.color {
            ColorDepth::Auto if variable("NO_COLOR").is_some() || term.starts_with("vt") => ColorDepth::None,
            ColorDepth::Auto if claims_rgb && !in_screen => ColorDepth::Truecolor,
            ColorDepth::Auto
                if ["linux", "ansi", "screen", "rxvt"].contains(&&*term)
                    || term.ends_with("-16color")
                    || term.ends_with("-color") =>
            {
                if variable("TMUX").is_some() {
                    ColorDepth::Ansi256
                } else {
                    ColorDepth::Ansi16
                }
            }
            ColorDepth::Auto => ColorDepth::Ansi256,
            chosen => chosen,
        };
        // SSH often leaves the locale unset, and the terminal then most likely speaks UTF-8.
        let locale =
            ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable).map(|name| name.to_lowercase());
        Self { depth, ascii: view.ascii || locale.is_some_and(|name| !name.contains("utf")) }
    }

    pub fn has_color(self) -> bool {
        self.depth != ColorDepth::None
    }

    /// The colour of a pixel, or the terminal's own where it is empty.
    pub fn color(self, pixel: Pixel) -> Color {
        let rgb = |[r, g, b]: [u8; 3]| Color::Rgb(r, g, b);
        match (pixel, self.depth) {
            (Pixel::Empty, _) | (_, ColorDepth::None) => Color::Reset,
            (Pixel::Mapped(map, t), ColorDepth::Truecolor) => rgb(map.rgb((t * LEVELS).round() / LEVELS)),
            (Pixel::Mapped(map, t), ColorDepth::Ansi16) => Color::Indexed(map.ansi(t)),
            (Pixel::Mapped(map, t), _) => Color::Indexed(map.indexed(t)),
            (Pixel::Rgb(color), ColorDepth::Truecolor) => rgb(color.map(|level| level & !3 | 2)),
            (Pixel::Rgb(color), ColorDepth::Ansi16) => Color::Indexed(nearest_ansi(color)),
            (Pixel::Rgb(color), _) => Color::Indexed(nearest_indexed(color)),
        }
    }

    /// A pixel as a character, where there are no colours.
    pub fn shade(self, pixel: Pixel) -> char {
        // An odd number of shades, so that zero lies within one and does not flicker between two.
        let ramp: &[char] = if self.ascii {
            &['.', ',', ':', '-', '=', '+', '*', '#', '@']
        } else {
            &['·', '░', '▒', '▓', '█']
        };
        let level = match pixel {
            Pixel::Empty => return ' ',
            Pixel::Mapped(_, t) => t,
            Pixel::Rgb(color) => color.iter().map(|level| f64::from(*level)).sum::<f64>() / 765.0,
        };
        ramp[((level * ramp.len() as f64) as usize).min(ramp.len() - 1)]
    }

    /// Brings a finished screen down to what the terminal has.
    pub fn adapt(self, screen: &mut Buffer) {
        for cell in &mut screen.content {
            for color in [&mut cell.fg, &mut cell.bg] {
                *color = match (self.depth, *color) {
                    (ColorDepth::None, _) => Color::Reset,
                    (ColorDepth::Ansi16, Color::Indexed(index @ 16..)) => BASIC
                        .iter()
                        .find(|(own, _)| *own == index)
                        .map_or(Color::Reset, |(_, basic)| Color::Indexed(*basic)),
                    (_, color) => color,
                };
            }
            if self.ascii && !cell.symbol().is_ascii() {
                cell.set_char(cell.symbol().chars().next().map_or(' ', plain));
            }
        }
    }
}

fn plain(symbol: char) -> char {
    #[rustfmt::skip]
    const LIKENESSES: &[(&str, char)] = &[
        ("─━╌−–—", '-'), ("│┃╎", '|'), ("┌┐└┘╭╮╰╯├┤┬┴┼✛±", '+'), ("▁▂▃", '_'), ("▄▅▆▇█▀▓▒░■", '#'), ("●•◆", 'o'),
        ("◉", '@'), ("○×✕", 'x'), ("·", '.'), ("…", '~'), ("←◀", '<'), ("→▶▸›", '>'), ("↑▲", '^'), ("↓▼", 'v'),
        ("λ", 'L'), ("σ", 's'), ("ω", 'w'), ("π", 'p'), ("Σ", 'S'), ("²", '2'), ("θ", 't'), ("°", 'o'),
        ("³", '3'), ("µμ", 'u'), ("’", '\''),
    ];
    match symbol {
        // Braille dots in the upper half of the cell, in the lower half, or in both.
        '\u{2801}'..='\u{28ff}' => match (symbol as u32 & 0x1b != 0, symbol as u32 & 0xe4 != 0) {
            (true, true) => ':',
            (true, false) => '\'',
            _ => '.',
        },
        _ => LIKENESSES.iter().find(|(symbols, _)| symbols.contains(symbol)).map_or('?', |(_, plain)| *plain),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_environment_sets_the_depth() {
        let detect = |environment: &str| {
            let lookup = |name: &str| {
                environment
                    .split(' ')
                    .find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.into()))
            };
            Theme::detect(&View::default(), lookup)
        };
        assert_eq!(detect("TERM=xterm-256color COLORTERM=truecolor").depth, ColorDepth::Truecolor);
        assert_eq!(detect("TERM=xterm-256color").depth, ColorDepth::Ansi256);
        assert_eq!(detect("TERM=screen-256color COLORTERM=truecolor STY=1").depth, ColorDepth::Ansi256);
        assert_eq!(detect("TERM=linux").depth, ColorDepth::Ansi16);
        assert_eq!(detect("TERM=xterm COLORTERM=truecolor NO_COLOR=1").depth, ColorDepth::None);
        assert!(
            detect("LANG=de_DE.ISO-8859-1").ascii && !detect("LANG=en_GB.UTF-8").ascii && !detect("").ascii
        );
    }
}
