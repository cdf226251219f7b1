//! Playback, which keeps to the clock however slowly the screen is drawn.

use std::time::{Duration, Instant};

use crate::tui::state::State;

/// The time between pictures of a playback.
const BEAT: Duration = Duration::from_millis(50);
/// A longer record plays faster than a frame a beat, so that it takes this many.
const MOST_BEATS: usize = 600;

impl State {
    pub fn next_tick(&self) -> Option<Instant> {
        self.playing.map(|last| last + BEAT)
    }

    /// Moves the playback on to where it should be by now. Returns whether it moved.
    pub fn tick(&mut self, now: Instant) -> bool {
        let (Some(last), Some(analysis)) = (self.playing, &self.analysis) else { return false };
        let beats = now.saturating_duration_since(last).div_duration_f64(BEAT) as u32;
        self.playing = Some(last + BEAT * beats);
        if self.tab().plays_frames {
            let length = analysis.timeline.length();
            let frame = self.settings.view.frame.min(length - 1);
            self.settings.view.frame = (frame + beats as usize * length.div_ceil(MOST_BEATS)) % length;
        } else {
            self.beats += beats as usize;
        }
        beats > 0
    }
}
