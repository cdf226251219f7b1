//! Turns frames into the fewest bytes, a piece at a time.
//!
//! ratatui's own backend sends a frame whole, and both colours for every cell. On a slow link a key
//! would wait a second behind that. Here a new frame can overtake the rest of the last.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

/// Asks the terminal to show a frame at once, when it has all of it.
const BEGIN: &str = "\x1b[?2026h";
const END: &str = "\x1b[?2026l";
const MODIFIERS: [(Modifier, &str); 4] = [
    (Modifier::BOLD, "1"),
    (Modifier::UNDERLINED, "4"),
    (Modifier::REVERSED, "7"),
    (Modifier::CROSSED_OUT, "9"),
];

#[derive(Default)]
pub struct Painter {
    /// What the terminal has, and what it should have.
    shown: Buffer,
    wanted: Buffer,
    /// The row after the last that was sent, so that under a stream of frames every row has its turn.
    next_row: u16,
    updating: bool,
    pen: Cell,
}

impl Painter {
    pub fn aim(&mut self, screen: Buffer) {
        self.wanted = screen;
    }

    /// About `budget` bytes that bring the terminal closer to the frame, and whether they finish it.
    pub fn next_piece(&mut self, budget: usize) -> (Vec<u8>, bool) {
        let (mut out, area) = (String::new(), self.wanted.area);
        if self.shown.area != area {
            (self.shown, self.pen, self.next_row) = (Buffer::empty(area), Cell::EMPTY, 0);
            out += "\x1b[0m\x1b[2J";
        }
        // Rows of plain text are cheap and say what a key did, so they go before the pictures.
        let cells =
            |buffer: &Buffer, y: u16| buffer.index_of(0, y)..buffer.index_of(0, y) + usize::from(area.width);
        let rows = (0..area.height).filter(|_| area.width > 0).map(|i| (self.next_row + i) % area.height);
        let mut rows: Vec<u16> = rows
            .filter(|y| {
                self.wanted.content[cells(&self.wanted, *y)] != self.shown.content[cells(&self.shown, *y)]
            })
            .collect();
        rows.sort_by_key(|y| *y != 0 && y + 2 < area.height);
        let mut rows = rows.into_iter().peekable();
        while let Some(y) = rows.next_if(|_| out.len() < budget) {
            self.paint_row(y, &mut out);
            self.next_row = y + 1;
        }
        let finished = rows.peek().is_none();
        if finished {
            self.next_row = 0;
        }
        if !out.is_empty() && !std::mem::replace(&mut self.updating, true) {
            out.insert_str(0, BEGIN);
        }
        if finished && std::mem::take(&mut self.updating) {
            out += END;
        }
        (out.into_bytes(), finished)
    }

    fn paint_row(&mut self, y: u16, out: &mut String) {
        let (mut cursor, mut x, mut damaged) = (None, 0, 0);
        while x < self.wanted.area.width {
            let (cell, old) = (self.wanted[(x, y)].clone(), &self.shown[(x, y)]);
            let width = (cell.symbol().width() as u16).max(1);
            if cell != *old || x < damaged {
                // Writing over half of a wide character erases the other half.
                damaged = damaged.max(x + old.symbol().width() as u16);
                let _ = match cursor {
                    Some(at) if at == x => Ok(()),
                    Some(at) => write!(out, "\x1b[{}C", x - at),
                    None => write!(out, "\x1b[{};{}H", y + 1, x + 1),
                };
                self.paint_cell(&cell, out);
                // Terminals disagree about the width of rare characters.
                cursor = (width == 1).then_some(x + 1);
            }
            for x in x..(x + width).min(self.wanted.area.width) {
                self.shown[(x, y)] = self.wanted[(x, y)].clone();
            }
            x += width;
        }
    }

    fn paint_cell(&mut self, cell: &Cell, out: &mut String) {
        let mut codes = String::new();
        if cell.modifier != self.pen.modifier {
            self.pen = Cell::EMPTY;
            self.pen.modifier = cell.modifier;
            codes += ";0";
            MODIFIERS
                .iter()
                .filter(|(flag, _)| cell.modifier.contains(*flag))
                .for_each(|(_, code)| codes.extend([";", code]));
        }
        // A blank shows no foreground.
        if cell.fg != self.pen.fg && (cell.symbol() != " " || !cell.modifier.is_empty()) {
            self.pen.fg = cell.fg;
            color(cell.fg, 30, &mut codes);
        }
        if cell.bg != self.pen.bg {
            self.pen.bg = cell.bg;
            color(cell.bg, 40, &mut codes);
        }
        if let Some(codes) = codes.strip_prefix(';') {
            out.extend(["\x1b[", codes, "m"]);
        }
        // Whatever a widget let through, no control character reaches the terminal.
        out.push_str(if cell.symbol().chars().any(crate::text::is_obeyed) { "?" } else { cell.symbol() });
    }
}

/// `base` is 30 for the foreground and 40 for the background.
fn color(color: Color, base: u8, codes: &mut String) {
    let _ = match color {
        Color::Rgb(r, g, b) => write!(codes, ";{};2;{r};{g};{b}", base + 8),
        Color::Indexed(index @ 0..8) => write!(codes, ";{}", base + index),
        Color::Indexed(index @ 8..16) => write!(codes, ";{}", base + 52 + index),
        Color::Indexed(index) => write!(codes, ";{};5;{index}", base + 8),
        _ => write!(codes, ";{}", base + 9),
    };
}
