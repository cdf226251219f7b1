//! Owns the terminal: takes it over, and gives it back whatever happens.

mod link;
mod painter;
mod watch;

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use self::link::Link;
pub use self::painter::Painter;
use super::Event;
use crate::error::{Error, Result};

/// The alternate screen, no cursor and no line wrap; and the way back, out of any unfinished update.
const ENTER: &[u8] = b"\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE: &[u8] = b"\x1b[?2026l\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";
/// Keys are heard after each piece of a frame of this many bytes.
const PIECE: usize = 6000;
/// Larger windows are used only this far.
const LARGEST: (u16, u16) = (1000, 400);

pub struct Terminal {
    /// Standard output without its line buffer.
    out: File,
    painter: Painter,
    link: Link,
    /// When to go on with a frame that is not all sent.
    resume_at: Option<Instant>,
}

impl Terminal {
    /// Keys, resizes and signals go to `events`. `cancel` stops the work if the program must end.
    pub fn open(events: Sender<Event>, cancel: impl Fn() + Send + 'static) -> Result<Self> {
        let failed = |error| Error::file("the terminal", error);
        let out = File::from(io::stdout().as_fd().try_clone_to_owned().map_err(failed)?);
        watch::signals(events.clone(), cancel).map_err(failed)?;
        watch::panics();
        let mut terminal = Self { out, painter: Painter::default(), link: Link::find(), resume_at: None };
        terminal.enter().map_err(failed)?;
        watch::keys(events);
        Ok(terminal)
    }

    fn enter(&mut self) -> io::Result<()> {
        enable_raw_mode()?;
        self.forget();
        self.out.write_all(ENTER)
    }

    /// A terminal that reports no size at all, as a serial line does, is taken as 80 × 24.
    pub fn area(&self) -> Rect {
        let size = rustix::termios::tcgetwinsize(&self.out).map(|size| (size.ws_col, size.ws_row));
        let (width, height) = size.ok().filter(|size| *size != (0, 0)).unwrap_or((80, 24));
        Rect::new(0, 0, width.min(LARGEST.0), height.min(LARGEST.1))
    }

    /// Makes the next frame draw every cell.
    pub fn forget(&mut self) {
        self.painter = Painter::default();
    }

    /// Replaces the frame to show. What is left of the last one is dropped.
    pub fn show(&mut self, screen: Buffer) {
        self.painter.aim(screen);
        self.resume_at = Some(Instant::now());
    }

    pub fn resume_at(&self) -> Option<Instant> {
        self.resume_at
    }

    /// Sends the next piece of the frame, if the link has room for it.
    pub fn send(&mut self) -> io::Result<()> {
        let now = Instant::now();
        if self.resume_at.is_none_or(|at| at > now) {
            return Ok(());
        }
        if !self.link.has_room() {
            self.resume_at = Some(now + Duration::from_millis(20));
            return Ok(());
        }
        let (bytes, finished) = self.painter.next_piece(PIECE);
        self.resume_at = (!finished).then_some(now);
        self.link.sent(bytes.len());
        self.out.write_all(&bytes)
    }

    /// Stops the process as Ctrl-Z would, and takes the terminal again when it continues.
    pub fn suspend(&mut self) {
        restore();
        let _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP);
        // A terminal that has gone meanwhile is noticed by the next write.
        let _ = self.enter();
    }
}

/// Gives the terminal back. It may be dead by now, so errors are ignored.
fn restore() {
    if crossterm::terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ = rustix::io::write(io::stdout(), LEAVE);
        let _ = disable_raw_mode();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}
