//! Boxes that take the keys until they close.

mod form;
mod list;
mod methods;
mod open;
mod page;
mod prompt;

use crossterm::event::KeyEvent;
use ratatui::prelude::*;
use ratatui::widgets::{Block, BorderType, Clear, Padding};

pub use form::{keywords, settings};
pub use list::variables;
pub use methods::methods;
pub use open::open;
pub use page::{details, help, message};
pub use prompt::{ask, export};

use super::job::Job;
use super::state::State;
use super::theme::ACCENT;
use crate::settings::Opt;

pub trait Popup {
    /// Returns whether it stays open.
    fn press(&mut self, key: KeyEvent, state: &mut State) -> bool;

    fn draw(&self, state: &State, area: Rect, screen: &mut Buffer);

    /// Keys, each with what it does, for the footer.
    fn hints(&self) -> &'static [(&'static str, &'static str)];

    /// What it wants from the worker.
    fn needs(&self) -> Option<Job> {
        None
    }
}

/// Draws a box in the middle of `area`, with room inside for `size` if that fits. Returns the inside.
fn frame(title: &str, size: (usize, usize), area: Rect, screen: &mut Buffer) -> Rect {
    let length = |inside: usize, border: usize| Constraint::Length((inside + border).min(1000) as u16);
    let outer = area.centered(length(size.0, 4), length(size.1, 2)).intersection(area);
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(ACCENT)
        .padding(Padding::horizontal(1));
    let (block, inside) =
        (block.clone().title(format!(" {title} ").bold().fg(Color::Reset)), block.inner(outer));
    Clear.render(outer, screen);
    block.render(outer, screen);
    inside
}

/// The columns inside a box that likes to have `wanted`.
fn inner_width(area: Rect, wanted: usize) -> usize {
    wanted.min(usize::from(area.width).saturating_sub(4)).max(1)
}

/// What an option is for. That of `param` lists the parameters of the current method.
fn explain(option: &Opt, state: &State) -> String {
    let Some(method) =
        state.scene().filter(|_| option.name == "param").map(|scene| scene.fit.resolved.method)
    else {
        return option.help.into();
    };
    let params: Vec<_> = method
        .params
        .iter()
        .map(|param| format!("{}={}: {}", param.name, param.default, param.help))
        .collect();
    if params.is_empty() {
        format!("The method {} has no parameters", method.name)
    } else {
        params.join("\n")
    }
}

/// How far a key moves in a list.
fn movement(key: &str) -> Option<isize> {
    let moves = [
        ("Up", -1),
        ("Down", 1),
        ("PageUp", -10),
        ("PageDown", 10),
        ("Home", -100_000),
        ("End", 100_000),
        ("k", -1),
        ("j", 1),
    ];
    moves.into_iter().find(|(name, _)| *name == key).map(|(_, step)| step)
}
