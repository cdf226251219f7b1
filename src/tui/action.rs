//! All that a key can ask for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// From 0.
    Tab(usize),
    NextTab(isize),
    NextView,
    Rank(isize),
    AutomaticRank,
    BestRank,
    Delays(isize),
    /// Opens a line on which to type the value of an option.
    Ask(&'static str),
    /// Gives an option its next value.
    Cycle(&'static str),
    /// Frames, or the probe, or the view.
    Across(isize),
    /// Modes, or the probe, or the view.
    Down(isize),
    /// Tenths of the time line.
    Leap(isize),
    Play,
    Steer,
    Zoom(isize),
    Slice(isize),
    ToggleMode,
    SoloMode,
    ToggleLevel,
    Pin,
    Channel,
    Method,
    Settings,
    Open,
    Export,
    Undo,
    Details,
    Log,
    Help,
    Back,
    Suspend,
    Repaint,
    Quit,
}
