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
    /// Some of a frame has been sent; and the terminal has been asked to hold that back.
    unfinished: bool,
    updating: bool,
    pen: Cell,
}

impl Painter {
    pub fn aim(&mut self, screen: Buffer) {
        self.wanted = screen;
    }

    /// Makes the next piece start from an empty screen.
    pub fn forget(&mut self) {
        (self.shown, self.updating) = (Buffer::default(), false);
    }

    /// About `budget` bytes that bring the terminal closer to the frame, and whether they finish it.
    /// The terminal shows them `at_once`, or else with the rest of the frame.
    pub fn next_piece(&mut self, budget: usize, at_once: bool) -> (Vec<u8>, bool) {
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
        let is_text = |y: u16| y == 0 || y + 2 >= area.height;
        rows.sort_by_key(|y| !is_text(*y));
        let mut rows = rows.into_iter().peekable();
        while let Some(y) = rows.next_if(|_| out.len() < budget) {
            self.paint_row(y, &mut out);
            self.next_row = if is_text(y) { self.next_row } else { y + 1 };
        }
        let finished = rows.peek().is_none();
        if finished {
            self.next_row = 0;
        }
        self.unfinished |= !out.is_empty();
        if !out.is_empty() && !std::mem::replace(&mut self.updating, true) {
            out.insert_str(0, BEGIN);
        }
        if finished && std::mem::take(&mut self.unfinished) {
            // What others write to the terminal, as `wall` does, must not take the last colours.
            self.pen = Cell::EMPTY;
            out += "\x1b[m";
        }
        if (finished || at_once) && (std::mem::take(&mut self.updating) || !out.is_empty()) {
            out += END;
        }
        (out.into_bytes(), finished)
    }

    fn paint_row(&mut self, y: u16, out: &mut String) {
        let (mut cursor, mut x, mut damaged) = (None, 0, 0);
        while x < self.wanted.area.width {
            let cell = self.wanted[(x, y)].clone();
            let width = (cell.symbol().width() as u16).max(1);
            let covered = x..(x + width).min(self.wanted.area.width);
            if cell != self.shown[(x, y)] || x < damaged {
                // Writing over half of a wide character erases the other half.
                let ends = covered.clone().map(|x| x + self.shown[(x, y)].symbol().width() as u16);
                damaged = ends.fold(damaged, u16::max);
                let _ = match cursor {
                    Some(at) if at == x => Ok(()),
                    Some(at) => write!(out, "\x1b[{}C", x - at),
                    None => write!(out, "\x1b[{};{}H", y + 1, x + 1),
                };
                self.paint_cell(&cell, out);
                // Terminals disagree about the width of rare characters.
                cursor = (width == 1).then_some(x + 1);
            }
            for x in covered {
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

#[cfg(test)]
mod tests {
    use std::num::NonZeroU16;

    use proptest::prelude::*;
    use ratatui::layout::Rect;
    use ratatui::style::Style;

    use super::*;

    const AREA: Rect = Rect::new(0, 0, 9, 6);

    fn terminal() -> vt100::Parser {
        vt100::Parser::new(NonZeroU16::new(AREA.height).unwrap(), NonZeroU16::new(AREA.width).unwrap(), 0)
    }

    /// Words written over each other, as a pop-up is over a tab.
    fn words() -> impl Strategy<Value = Vec<(u16, u16, String, Style)>> {
        let colors =
            [Color::Reset, Color::Indexed(3), Color::Indexed(12), Color::Indexed(99), Color::Rgb(1, 2, 3)];
        let color = || prop::sample::select(colors.to_vec());
        let modifiers = vec![Modifier::empty(), Modifier::BOLD, Modifier::REVERSED | Modifier::UNDERLINED];
        let style = (color(), color(), prop::sample::select(modifiers))
            .prop_map(|(fg, bg, modifier)| Style::new().fg(fg).bg(bg).add_modifier(modifier));
        prop::collection::vec((0..AREA.width, 0..AREA.height, "[ab ▀漢字]{1,5}", style), 0..12)
    }

    fn assert_shows(screen: &vt100::Screen, frame: &Buffer) {
        let color = |color| match color {
            vt100::Color::Default => Color::Reset,
            vt100::Color::Idx(index) => Color::Indexed(index),
            vt100::Color::Rgb(r, g, b) => Color::Rgb(r, g, b),
        };
        for y in 0..AREA.height {
            let mut x = 0;
            while x < AREA.width {
                let (wanted, shown) = (&frame[(x, y)], screen.cell(y, x).unwrap());
                assert_eq!(shown.contents().trim(), wanted.symbol().trim(), "at {x}, {y}");
                assert_eq!(color(shown.bgcolor()), wanted.bg, "at {x}, {y}");
                let flags = [Modifier::BOLD, Modifier::REVERSED, Modifier::UNDERLINED];
                let has = [shown.bold(), shown.inverse(), shown.underline()];
                assert_eq!(has, flags.map(|flag| wanted.modifier.contains(flag)));
                if wanted.symbol() != " " || shown.inverse() {
                    assert_eq!(color(shown.fgcolor()), wanted.fg, "at {x}, {y}");
                }
                x += wanted.symbol().width() as u16;
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_terminal_ends_with_the_frame_however_many_were_overtaken(
            frames in prop::collection::vec((words(), any::<bool>(), 0..8), 1..8),
            budget in 20..200usize,
        ) {
            let (mut painter, mut terminal, mut frame) = (Painter::default(), terminal(), Buffer::empty(AREA));
            for (words, afresh, pieces) in frames {
                if afresh {
                    frame.reset();
                }
                words.iter().for_each(|(x, y, word, style)| frame.set_string(*x, *y, word, *style));
                painter.aim(frame.clone());
                for _ in 0..pieces {
                    let (bytes, finished) = painter.next_piece(budget, afresh);
                    terminal.process(&bytes);
                    if finished {
                        assert_shows(terminal.screen(), &frame);
                    }
                }
            }
            terminal.process(&painter.next_piece(usize::MAX, false).0);
            assert_shows(terminal.screen(), &frame);
            painter.aim(frame);
            prop_assert_eq!(painter.next_piece(budget, true), (Vec::new(), true));
        }
    }

    #[test]
    fn under_a_stream_of_frames_the_status_comes_first_and_every_row_has_its_turn() {
        let (mut painter, mut terminal) = (Painter::default(), terminal());
        for digit in 0..10 {
            let line = digit.to_string().repeat(AREA.width.into());
            painter.aim(Buffer::with_lines([line.as_str(); AREA.height as usize]));
            let (bytes, finished) = painter.next_piece(55, true);
            assert!(!finished && bytes.ends_with(END.as_bytes()));
            terminal.process(&bytes);
            assert!(terminal.screen().contents().ends_with(&line));
        }
        assert!(terminal.screen().rows(0, AREA.width).all(|row| row.as_str() >= "7"));
    }

    #[test]
    fn a_control_character_is_not_sent() {
        let (mut painter, mut frame) = (Painter::default(), Buffer::empty(AREA));
        frame[(0, 0)].set_symbol("\x07");
        painter.aim(frame);
        let (bytes, _) = painter.next_piece(usize::MAX, false);
        assert!(!bytes.contains(&7) && bytes.ends_with(b"?\x1b[m\x1b[?2026l"));
    }
}
