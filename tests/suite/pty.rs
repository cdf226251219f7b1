//! Runs the real program in a pseudo-terminal. Tests wait for a condition, never for a time.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use memchr::memmem;
use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};
use rustix::fs::OFlags;
use rustix::process::{Pid, Signal, kill_process};

/// Only a test that fails waits this long.
const GIVE_UP: Duration = Duration::from_secs(60);
/// What the explorer sends after the last cell of a frame.
const END_OF_FRAME: &[u8] = b"\x1b[m\x1b[?2026l";

/// The terminal's own end.
struct Line {
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    /// It has no buffer, so the terminal reads only while a test waits.
    chunks: Receiver<Vec<u8>>,
}

pub struct Session {
    child: Box<dyn Child + Send + Sync>,
    line: Option<Line>,
    parser: vt100::Parser,
    first_modes: String,
    /// Every byte that the terminal has read.
    pub output: Vec<u8>,
}

impl Session {
    /// `dmdx ARGUMENTS` at 120 × 36, as a shell in `folder` would run it.
    pub fn dmdx(folder: impl AsRef<Path>, arguments: &str) -> Self {
        Self::shell(folder, &format!("exec dmdx {arguments}"), (120, 36))
    }

    /// A script for `sh`, with `dmdx` on its path, and `folder` as its home and for temporary files.
    pub fn shell(folder: impl AsRef<Path>, script: &str, (cols, rows): (u16, u16)) -> Self {
        let pair = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).expect("a pty");
        let first_modes = modes(&*pair.master);
        let programs = Path::new(env!("CARGO_BIN_EXE_dmdx")).with_file_name("");
        let mut command = CommandBuilder::new("/bin/sh");
        command.args(["-c", script]);
        command.cwd(folder.as_ref());
        command.env_clear();
        command.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap_or_default()));
        command.env("TERM", "xterm-256color");
        command.env("HOME", folder.as_ref());
        command.env("TMPDIR", folder.as_ref());
        let child = pair.slave.spawn_command(command).expect("a shell");

        let (sender, chunks) = mpsc::sync_channel(0);
        let mut reader = pair.master.try_clone_reader().expect("a reader");
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 14];
            while let Ok(count @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        let line =
            Line { keyboard: pair.master.take_writer().expect("a writer"), master: pair.master, chunks };
        let parser = vt100::Parser::new(cells(rows, 24), cells(cols, 80), 0);
        Self { child, line: Some(line), parser, first_modes, output: Vec::new() }
    }

    fn line(&mut self) -> &mut Line {
        self.line.as_mut().expect("the terminal has hung up")
    }

    /// Types the bytes that a terminal sends for some keys: `"5+"`, `"\r"`, `"\x1b[C"`.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.line().keyboard.write_all(keys.as_bytes()).expect("typing");
        self
    }

    pub fn resize(&mut self, cols: u16, rows: u16) {
        self.parser.set_size(cells(rows, 24), cells(cols, 80));
        self.line().master.resize(PtySize { rows, cols, ..PtySize::default() }).expect("resizing");
    }

    pub fn pid(&self) -> Pid {
        self.child.process_id().and_then(|id| Pid::from_raw(id as i32)).expect("a process")
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).expect("a signal");
    }

    /// Closes the terminal's end, as a lost connection does.
    pub fn hang_up(&mut self) {
        let Some(name) = self.line.take().and_then(|line| line.master.tty_name()) else { return };
        // The reading thread holds that end open until a byte wakes it.
        let flags = (OFlags::NOCTTY | OFlags::NONBLOCK).bits() as i32;
        let program_end = std::fs::File::options().write(true).custom_flags(flags).open(name);
        let _ = program_end.and_then(|mut end| end.write_all(b"\0"));
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        self.screen().contents()
    }

    /// Whether the explorer has sent all of a frame, and nothing since.
    pub fn frame_is_whole(&self) -> bool {
        self.output.ends_with(END_OF_FRAME)
    }

    /// Reads what the program has written, if anything. Returns whether more can come.
    pub fn read(&mut self) -> bool {
        const TURN: Duration = Duration::from_millis(5);
        let Some(line) = &self.line else {
            std::thread::sleep(TURN);
            return false;
        };
        let chunk = line.chunks.recv_timeout(TURN);
        if let Ok(bytes) = &chunk {
            self.parser.process(bytes);
            self.output.extend(bytes);
        }
        chunk != Err(RecvTimeoutError::Disconnected)
    }

    /// Reads until `holds` does. If it never does, fails and shows the screen.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) -> &mut Self {
        let start = Instant::now();
        while !holds(self) {
            let ended = !self.read() && self.line.is_some();
            assert!(!ended || holds(self), "it ended before {what}:\n{}", self.text());
            assert!(start.elapsed() < GIVE_UP, "gave up waiting for {what}:\n{}", self.text());
        }
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(&format!("{text:?}"), |session| session.text().contains(text))
    }

    /// Waits for a whole frame with this text in it.
    #[track_caller]
    pub fn wait_for_frame(&mut self, text: &str) -> &mut Self {
        self.wait_until(&format!("{text:?}"), |session| {
            session.frame_is_whole() && session.text().contains(text)
        })
    }

    /// Waits for a whole frame, drawn on a screen that was cleared after `since` bytes of output.
    #[track_caller]
    pub fn wait_for_repaint(&mut self, since: usize) -> &mut Self {
        self.wait_until("a repaint", |session| {
            let cleared = memmem::find(&session.output[since..], b"\x1b[2J");
            cleared.is_some_and(|at| memmem::find(&session.output[since + at..], END_OF_FRAME).is_some())
        })
    }

    /// Types keys and Ctrl-L, whose repaint shows that they have been taken.
    #[track_caller]
    pub fn press_and_repaint(&mut self, keys: &str) -> &mut Self {
        let before = self.output.len();
        self.press(&format!("{keys}\x0c")).wait_for_repaint(before)
    }

    /// Waits for the program to end, while the terminal reads nothing.
    #[track_caller]
    pub fn finish_unread(&mut self) -> ExitStatus {
        let line = self.line.take();
        let status = self.finish();
        self.line = line;
        status
    }

    /// Waits for the program to end, and reads the rest of its output.
    #[track_caller]
    pub fn finish(&mut self) -> ExitStatus {
        let start = Instant::now();
        loop {
            if let (false, Ok(Some(status))) = (self.read(), self.child.try_wait()) {
                return status;
            }
            assert!(start.elapsed() < GIVE_UP, "it does not end:\n{}", self.text());
        }
    }

    /// The terminal is as the program found it: screen, cursor, colours, line wrap and line discipline.
    #[track_caller]
    pub fn assert_restored(&mut self) {
        assert_eq!(modes(&*self.line().master), self.first_modes);
        let screen = self.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor(), "{}", self.text());
        assert_eq!(screen.attributes_formatted(), "\x1b[m");
        let output = String::from_utf8_lossy(&self.output);
        for (changed, restored) in [("\x1b[?7l", "\x1b[?7h"), ("\x1b[?2026h", "\x1b[?2026l")] {
            assert!(output.rfind(changed) <= output.rfind(restored), "{changed:?} is still in force");
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.hang_up();
        if let Ok(None) = self.child.try_wait() {
            let _ = kill_process(self.pid(), Signal::KILL);
            let _ = self.child.wait();
        }
    }
}

fn modes(master: &dyn MasterPty) -> String {
    format!("{:?}", master.get_termios())
}

/// A terminal that reports no size still has one.
fn cells(count: u16, otherwise: u16) -> NonZeroU16 {
    NonZeroU16::new(count).or(NonZeroU16::new(otherwise)).unwrap_or(NonZeroU16::MIN)
}
