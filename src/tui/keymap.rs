//! The one table of keys. The footer, the help and docs/keys.md are made from it.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::Action::{self, *};

/// Some keys that are explained together.
pub struct Binding {
    /// The name of each key, as [`name`] gives it, and what it does.
    pub keys: &'static [(&'static str, Action)],
    /// How the keys are shown.
    pub label: &'static str,
    /// A word or two for the footer.
    pub hint: &'static str,
    pub help: &'static str,
}

macro_rules! bindings {
    ($($title:literal { $($label:literal $hint:literal [$($key:literal $action:expr),*] $help:literal;)* })*) => {
        pub const SECTIONS: &[(&str, &[Binding])] = &[$(($title, &[
            $(Binding { keys: &[$(($key, $action)),*], label: $label, hint: $hint, help: $help }),*
        ])),*];
    };
}

bindings! {
    "Fit" {
        "+ -" "rank" ["+" Rank(1), "=" Rank(1), "-" Rank(-1), "_" Rank(-1)] "Rank up, down";
        "r" "type rank" ["r" Ask("rank")] "Type a rank: 12, 99%, full";
        "a" "auto" ["a" AutomaticRank] "Automatic rank and delays";
        "b" "best" ["b" BestRank] "Best rank on held-out frames";
        "d D" "delays" ["d" Delays(1), "D" Delays(-1)] "More, fewer delays";
        "H F" "hold-out, forecast" ["H" Ask("holdout"), "F" Ask("forecast")] "Hold frames out; forecast";
        "m" "method" ["m" Method] "Method";
        "s" "settings" ["s" Settings] "Settings: window, crop, palette…";
        "p" "pin" ["p" Pin] "Pin this fit, to compare";
        "u" "undo" ["u" Undo] "Undo a change of settings";
    }
    "Modes" {
        "↑ ↓" "mode" ["Up" Down(-1), "k" Down(-1), "Down" Down(1), "j" Down(1)] "Select a mode (also k j)";
        "x" "leave out" ["x" ToggleMode] "Leave it out, or put it back";
        "X" "alone" ["X" SoloMode] "Keep it alone, or keep all";
        "w" "level" ["w" ToggleLevel] "Leave out its whole level";
        "S" "sort" ["S" Cycle("sort")] "Sort by another column";
        "f" "filter" ["f" Ask("filter")] "Filter: frequency<2";
    }
    "Time" {
        "← →" "frame" ["Left" Across(-1), "h" Across(-1), "Right" Across(1), "l" Across(1)] "Step a frame (also h l)";
        "Home End" "ends" ["Home" Leap(-11), "End" Leap(11), "PageUp" Leap(-1), "PageDown" Leap(1)] "Ends; PgUp, PgDn: a tenth";
        "Space" "play" ["Space" Play] "Play or pause";
    }
    "View" {
        "1…6" "tabs" [
            "1" Tab(0), "2" Tab(1), "3" Tab(2), "4" Tab(3), "5" Tab(4), "6" Tab(5), "Tab" NextTab(1), "BackTab" NextTab(-1)
        ] "Tabs (also Tab, Shift-Tab)";
        "v" "view" ["v" NextView] "Next view: phase, background…";
        "z Z" "zoom" ["z" Zoom(1), "Z" Zoom(-1)] "Zoom in, out";
        "Enter" "probe" ["Enter" Steer] "Arrows move the probe, or pan";
        "c" "channel" ["c" Channel] "Next channel";
        "[ ]" "slice" ["[" Slice(-1), "]" Slice(1)] "Slice of a 3-D grid";
        "C R" "colours" ["C" Cycle("colormap"), "R" Cycle("limits")] "Colour map; robust limits";
    }
    "Program" {
        "o" "open" ["o" Open] "Open a file or a sample";
        "e" "export" ["e" Export] "Export arrays and figures";
        "i" "details" ["i" Details] "Reasons, and replay command";
        "? L" "help" ["?" Help, "L" Log] "This help; the log pane";
        "Esc" "back" ["Esc" Back] "Close, or cancel the work";
        "Ctrl-Z" "suspend" ["Ctrl-z" Suspend, "Ctrl-l" Repaint] "Suspend (Ctrl-L repaints)";
        "q" "quit" ["q" Quit, "Ctrl-c" Quit] "Quit (also Ctrl-C)";
    }
}

pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    SECTIONS.iter().flat_map(|(_, bindings)| *bindings)
}

/// `a`, `Space`, `Left`, `Ctrl-c`.
pub fn name(key: KeyEvent) -> String {
    let control = if key.modifiers.contains(KeyModifiers::CONTROL) { "Ctrl-" } else { "" };
    match key.code {
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(c) => format!("{control}{c}"),
        code => format!("{code:?}"),
    }
}

pub fn action(key: KeyEvent) -> Option<Action> {
    let name = name(key);
    bindings().flat_map(|binding| binding.keys).find(|(key, _)| *key == name).map(|(_, action)| *action)
}
