//! What ffmpeg's log says: the time and size of each frame, and the first error.

use std::io::{BufRead, BufReader, Read};

use crate::source::Timing;
use crate::source::timing::is_on_beat;

#[derive(Default)]
pub struct Log {
    /// Seconds in one unit of the time stamps.
    tick: Option<f64>,
    rate: Option<f64>,
    stamps: Vec<Option<i64>>,
    size: Option<String>,
    pub error: Option<String>,
}

impl Log {
    pub fn read(pipe: impl Read) -> Self {
        let mut log = Self::default();
        for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
            log.note(&String::from_utf8_lossy(&line));
        }
        log
    }

    /// Lines are `[origin @ address] [level] text`, with any number of origins.
    fn note(&mut self, line: &str) {
        let mut text = line;
        while let Some((tag, rest)) = text.strip_prefix('[').and_then(|text| text.split_once("] ")) {
            text = rest;
            match tag {
                "error" | "fatal" | "panic" => return self.fail(text.trim().into()),
                "info" if line.starts_with("[Parsed_showinfo") => return self.note_frame(text),
                _ if !tag.contains('@') => return,
                _ => {}
            }
        }
    }

    fn fail(&mut self, cause: String) {
        self.error.get_or_insert(crate::text::printable(&cause));
    }

    fn note_frame(&mut self, text: &str) {
        let field = |key: &str| text.split_once(key)?.1.trim_start().split([' ', ',']).next();
        let ratio = |key: &str| {
            let (top, bottom) = field(key)?.split_once('/')?;
            Some(top.parse::<f64>().ok()? / bottom.parse::<f64>().ok()?).filter(|ratio| ratio.is_normal())
        };
        if text.starts_with("config in") {
            (self.tick, self.rate) = (ratio("time_base:"), ratio("frame_rate:"));
        } else if text.starts_with("n:") {
            let size = field(" s:").unwrap_or_default();
            // ffmpeg would scale such frames without a word.
            if *self.size.get_or_insert_with(|| size.into()) != size {
                self.fail(format!("frames differ in size from frame {} on", self.stamps.len()));
            }
            self.stamps.push(field(" pts:").and_then(|stamp| stamp.parse().ok()));
        }
    }

    /// The stated rate where the time stamps agree with it or are absent, and else what they say.
    pub fn timing(&self, frames: usize) -> Timing {
        let tick = self.tick.unwrap_or_default();
        let times: Option<Vec<f64>> = self.stamps.iter().map(|stamp| Some((*stamp)? as f64 * tick)).collect();
        let times = times.filter(|times| times.len() == frames && times.is_sorted_by(|a, b| a < b));
        let step = self.rate.map(f64::recip);
        match times {
            Some(times) if !step.is_some_and(|step| is_on_beat(&times, step, tick)) => {
                Timing::from_ticks(times, tick)
            }
            _ => step.map(|step| Timing::every(step, Some("s".into()))).unwrap_or_default(),
        }
    }
}
