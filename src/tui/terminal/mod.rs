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
use rustix::process::{Signal, getpgrp, getsid, kill_current_process_group};
use rustix::termios::tcgetpgrp;

use self::link::Link;
pub use self::painter::Painter;
pub use self::watch::fault;
use super::Event;
use crate::error::{Error, Result};

/// The alternate screen, no cursor and no line wrap; and the way back, out of any unfinished update.
/// GNU screen and the Linux console may have no alternate screen, so the way back clears it.
const ENTER: &[u8] = b"\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE: &[u8] = b"\x1b[?2026l\x1b[0m\x1b[2J\x1b[H\x1b[?7h\x1b[?25h\x1b[?1049l";
/// Keys are heard after each piece of a frame of this many bytes.
const PIECE: usize = 6000;
/// A frame that takes longer than this to send is shown as it arrives.
const SLOW: Duration = Duration::from_millis(30);
/// How long a job runs in the background before it stops. `kill %1` continues it only to end it.
const BACKGROUND: Duration = Duration::from_millis(100);
/// Larger windows are used only this far.
const LARGEST: (u16, u16) = (1000, 400);

pub struct Terminal {
    /// Standard output without its line buffer.
    out: File,
    painter: Painter,
    link: Link,
    /// When to go on with a frame that is not all sent.
    resume_at: Option<Instant>,
    /// When the terminal last had all of a frame, and was given another.
    behind_since: Instant,
    /// Whether the screen and the keys are ours.
    held: bool,
    continued_at: Instant,
}

impl Terminal {
    /// Keys, resizes and signals go to `events`. `cancel` stops the work if the program must end.
    pub fn open(events: Sender<Event>, cancel: impl Fn() + Send + 'static) -> Result<Self> {
        let failed = |error| Error::file("the terminal", error);
        let out = File::from(io::stdout().as_fd().try_clone_to_owned().map_err(failed)?);
        watch::signals(events.clone(), cancel).map_err(failed)?;
        watch::panics();
        let (painter, link, now) = (Painter::default(), Link::find(), Instant::now());
        let mut terminal =
            Self { out, painter, link, resume_at: None, behind_since: now, held: false, continued_at: now };
        terminal.hold().map_err(failed)?;
        watch::keys(events);
        Ok(terminal)
    }

    /// Takes the terminal, unless the shell has it. Returns whether it is ours.
    fn hold(&mut self) -> io::Result<bool> {
        if !self.held && tcgetpgrp(&self.out).ok().is_none_or(|group| group == getpgrp()) {
            // After a stop from outside, the shell has undone what crossterm believes to be in force.
            disable_raw_mode()?;
            enable_raw_mode()?;
            self.out.write_all(ENTER)?;
            self.forget();
            self.held = true;
        }
        Ok(self.held)
    }

    /// Notes that the process was stopped, so that the terminal may be in any state.
    pub fn continued(&mut self) {
        (self.held, self.continued_at) = (false, Instant::now());
    }

    pub fn key_arrived(&mut self) {
        self.link.key_arrived(Instant::now());
    }

    /// A terminal that reports no size at all, as a serial line does, is taken as 80 × 24.
    pub fn area(&self) -> Rect {
        let size = rustix::termios::tcgetwinsize(&self.out).map(|size| (size.ws_col, size.ws_row));
        let (width, height) = size.ok().filter(|size| *size != (0, 0)).unwrap_or((80, 24));
        Rect::new(0, 0, width.min(LARGEST.0), height.min(LARGEST.1))
    }

    /// Makes the next frame draw every cell.
    pub fn forget(&mut self) {
        self.painter.forget();
    }

    /// Replaces the frame to show. What is left of the last one is dropped.
    pub fn show(&mut self, screen: Buffer) {
        self.painter.aim(screen);
        let now = Instant::now();
        if self.resume_at.replace(now).is_none() {
            self.behind_since = now;
        }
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
        if !self.hold()? {
            if now >= self.continued_at + BACKGROUND {
                let _ = kill_current_process_group(Signal::TTOU);
                self.continued_at = Instant::now();
            }
            self.resume_at = Some(now + BACKGROUND);
            return Ok(());
        }
        if !self.link.has_room(now) {
            self.resume_at = Some(now + Duration::from_millis(20));
            return Ok(());
        }
        let (bytes, finished) = self.painter.next_piece(PIECE, now > self.behind_since + SLOW);
        self.resume_at = (!finished).then_some(now);
        self.link.sent(bytes.len());
        self.out.write_all(&bytes)
    }

    /// Stops the job as Ctrl-Z would. Returns false where no shell could resume it, as under
    /// `ssh -t HOST dmdx`.
    pub fn suspend(&mut self) -> bool {
        if getsid(None) == Ok(getpgrp()) {
            return false;
        }
        restore();
        // The shell waits for the whole job, which may be a script that started this program.
        let _ = kill_current_process_group(Signal::STOP);
        self.continued();
        true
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
