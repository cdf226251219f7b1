//! The threads that wait for keys, signals and a lost connection. None is ever joined.

use std::sync::OnceLock;
use std::sync::mpsc::Sender;
use std::thread;
use std::time::Duration;

use crossterm::event::{self, KeyCode, KeyEvent, KeyModifiers};
use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
use signal_hook::iterator::Signals;

use crate::tui::Event;

/// How long the explorer has to end by itself, before it is ended.
const GRACE: Duration = Duration::from_millis(600);

static FAULT: OnceLock<String> = OnceLock::new();

pub fn keys(events: Sender<Event>) {
    thread::spawn(move || {
        while let Ok(event) = event::read() {
            if let Some(key) = event.as_key_event().filter(|key| !key.is_release()) {
                meaning(key).into_iter().for_each(|key| drop(events.send(Event::Key(key))));
            }
        }
        let _ = signal_hook::low_level::raise(SIGHUP);
    });
    // crossterm spins on a dead terminal, and SIGHUP does not always come. A poll for nothing
    // returns only when the other end has gone.
    thread::spawn(|| {
        let (input, output) = (std::io::stdin(), std::io::stdout());
        let mut ends = [PollFd::new(&input, PollFlags::empty()), PollFd::new(&output, PollFlags::empty())];
        while poll(&mut ends, None) == Err(rustix::io::Errno::INTR) {}
        if ends.iter().any(|end| end.revents().intersects(PollFlags::HUP | PollFlags::ERR)) {
            let _ = signal_hook::low_level::raise(SIGHUP);
        }
    });
}

/// A slow link delivers Esc together with the next key, which then reads as Alt and that key.
fn meaning(key: KeyEvent) -> Vec<KeyEvent> {
    match key.code {
        // With Alt, these edit a line by words.
        KeyCode::Char('b' | 'f') => vec![key],
        KeyCode::Char(_) | KeyCode::Enter | KeyCode::Tab if key.modifiers.contains(KeyModifiers::ALT) => {
            vec![KeyCode::Esc.into(), KeyEvent::new(key.code, key.modifiers - KeyModifiers::ALT)]
        }
        _ => vec![key],
    }
}

pub fn signals(events: Sender<Event>, cancel: impl Fn() + Send + 'static) -> std::io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH])?;
    thread::spawn(move || {
        for signal in signals.forever() {
            let _ = events.send(if signal == SIGWINCH { Event::Resize } else { Event::Signal(signal) });
            if ![SIGTSTP, SIGCONT, SIGWINCH].contains(&signal) {
                // The interface may be stuck in a write to a link that no longer drains.
                cancel();
                thread::sleep(GRACE);
                // This write may block as well.
                thread::spawn(super::restore);
                thread::sleep(GRACE / 6);
                let _ = crossterm::terminal::disable_raw_mode();
                crate::export::abandon(|| signal_hook::low_level::exit(128 + signal));
            }
        }
    });
    Ok(())
}

/// A panic of the interface is printed on a restored terminal. One on another thread is caught by
/// the worker and shown as a message, so it must not print over the screen.
pub fn panics() {
    let (interface, print) = (thread::current().id(), std::panic::take_hook());
    std::panic::set_hook(Box::new(move |panic| {
        if thread::current().id() == interface {
            super::restore();
            print(panic);
        } else {
            log::error!("{panic}");
            FAULT.get_or_init(|| panic.to_string().replace('\n', " "));
        }
    }));
}

/// The first panic that the explorer outlived.
pub fn fault() -> Option<String> {
    FAULT.get().cloned()
}
