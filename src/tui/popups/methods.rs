//! Choosing a method, with a comparison of them all on request.

use std::sync::{Arc, Mutex};

use crossterm::event::KeyEvent;
use ratatui::prelude::*;

use super::list::{Row, rows};
use super::{Popup, frame, inner_width, movement};
use crate::analysis::Comparison;
use crate::methods::{METHODS, Method};
use crate::progress::lock;
use crate::report::comparison_columns;
use crate::settings::{Settings, View};
use crate::tui::job::{Job, Same};
use crate::tui::keymap;
use crate::tui::state::State;
use crate::tui::theme::{HELD_OUT, MUTED};
use crate::tui::update::bounded;
use crate::tui::widgets::{layout, progress_line, scrolled, shorten, wrapped};

/// Columns for a method's name, and for each of its figures.
const NAME: usize = 21;
const FIGURE: usize = 10;

struct Methods {
    entries: Vec<Row>,
    selected: usize,
    /// It lasts only as long as this box, so closing the box cancels it.
    comparison: Option<Job>,
}

pub fn methods(state: &State) -> Box<dyn Popup> {
    let row = |method: &&Method| {
        let obstacle =
            state.analysis.as_ref().filter(|_| !state.is_loading()).and_then(|it| it.obstacle(method));
        let remark = obstacle.as_ref().map_or(method.summary.into(), |words| format!("({words})"));
        Row { name: method.name.into(), remark, dimmed: obstacle.is_some() }
    };
    let automatic =
        Row { name: "auto".into(), remark: "The method that suits the data".into(), dimmed: false };
    let entries: Vec<Row> = [automatic].into_iter().chain(METHODS.iter().map(row)).collect();
    let selected = entries.iter().position(|row| Some(&row.name) == state.settings.fit.method.0.as_ref());
    Box::new(Methods { entries, selected: selected.unwrap_or(0), comparison: None })
}

impl Popup for Methods {
    fn press(&mut self, key: KeyEvent, state: &mut State) -> bool {
        match keymap::name(key).as_str() {
            "Esc" | "q" | "m" => return false,
            "Enter" => {
                state
                    .set("method", &self.entries[self.selected].name)
                    .unwrap_or_else(|error| state.complain(&error));
                return false;
            }
            "c" if self.comparison.is_none() && state.analysis.is_some() => {
                let settings = Box::new(Settings { view: View::default(), ..state.replay() });
                self.comparison = Some(Job::Compare(settings, Same(Arc::new(Mutex::default()))));
            }
            name => self.selected = bounded(self.selected, movement(name).unwrap_or(0), self.entries.len()),
        }
        true
    }

    fn draw(&self, state: &State, area: Rect, screen: &mut Buffer) {
        let Some(job @ Job::Compare(_, Same(found))) = &self.comparison else {
            let inside = frame("Method", (inner_width(area, 100), self.entries.len()), area, screen);
            return rows(&self.entries, self.selected, inside, screen);
        };
        let size = (inner_width(area, NAME + 4 * FIGURE + 7), self.entries.len() + 3);
        let (head, rest) = layout::top(frame("Methods on this data", size, area, screen), 1);
        let ((body, foot), found) = (layout::bottom(rest, 2), lock(found).clone());
        self.figures(&found, head, body, screen);

        let Row { name, remark: summary, .. } = &self.entries[self.selected];
        let remark = found.iter().find(|row| row.method == name).and_then(|row| row.refusal.as_ref());
        match state.activity.as_ref().filter(|_| state.outcome(job).is_none()) {
            Some(progress) => progress_line(progress, 12).render(layout::bottom(foot, 1).1, screen),
            None => {
                let lines = wrapped(remark.unwrap_or(summary), foot.width.into());
                let area = layout::bottom(foot, lines.len() as u16).1;
                Text::from_iter(lines).fg(MUTED).render(area, screen);
            }
        }
    }

    fn hints(&self) -> &'static [(&'static str, &'static str)] {
        match self.comparison {
            None => {
                &[("↑↓", "select"), ("Enter", "fit"), ("c", "compare them on this data"), ("Esc", "close")]
            }
            Some(_) => &[("↑↓", "select"), ("Enter", "fit"), ("Esc", "close")],
        }
    }

    fn needs(&self) -> Option<Job> {
        self.comparison.clone()
    }
}

fn least(mut rows: Vec<&Comparison>, error: fn(&Comparison) -> Option<f64>) -> Vec<&Comparison> {
    let least = rows.iter().filter_map(|row| error(row)).fold(f64::INFINITY, f64::min);
    rows.retain(|row| error(row).is_some_and(|error| error <= 1.01 * least + 1e-12));
    rows
}

impl Methods {
    /// A row for each entry. The methods that predict best, to within 1% or rounding, are marked;
    /// of several, those that also fit best.
    fn figures(&self, found: &[Comparison], head: Rect, body: Rect, screen: &mut Buffer) {
        let columns = comparison_columns(found);
        let titles: String = columns.iter().map(|column| format!("{:>FIGURE$}", column.title)).collect();
        format!("{:NAME$}{titles}", "").bold().render(head, screen);
        let best = least(least(found.iter().collect(), |row| row.holdout), |row| row.error);
        for (index, area) in scrolled(self.selected, self.entries.len(), body.height.into()).zip(body.rows())
        {
            let name = &self.entries[index].name;
            let mut line = Line::from(format!("{:NAME$}", shorten(name, NAME)));
            match found.iter().position(|row| row.method == name) {
                Some(row) if found[row].refusal.is_some() => {
                    line.push_span(format!("{:>1$}", "does not apply", 2 * FIGURE).fg(MUTED));
                }
                Some(row) => {
                    line.extend(
                        columns.iter().map(|column| format!("{:>FIGURE$}", column.cells[row]).into()),
                    );
                    let mark = ["  ".into(), "best".fg(HELD_OUT).bold()];
                    let is_best = best.iter().any(|best| best.method == name);
                    line.extend(mark.into_iter().filter(|_| is_best));
                }
                None => {}
            }
            if index == self.selected { line.reversed() } else { line }.render(area, screen);
        }
    }
}
