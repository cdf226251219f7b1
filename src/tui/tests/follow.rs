//! The footer while an input is followed.

use super::Explorer;
use crate::testing::{Data, field, settings, wave};
use crate::tui::follow::News;
use crate::tui::job::Outcome;
use crate::tui::state::State;

const HOLE: &str = "the frame numbers have a hole";

fn explorer(warnings: &[&str]) -> Explorer {
    let mut data = Data::new(field(16, 40, |x, k| wave(x, 0.01 * k)));
    data.layout.warnings = warnings.iter().map(|warning| (*warning).into()).collect();
    Explorer::of(&data, "")
}

#[test]
fn a_warning_leaves_with_its_cause() {
    let mut holed = explorer(&[HOLE]);
    holed.press("").shows(&[HOLE]);
    let job = State::new(settings(""), holed.state.theme).unwrap().next_job().unwrap();
    holed.state.receive(job, Ok(Outcome::Analysis(explorer(&[]).state.analysis.unwrap(), None)));
    assert!(!holed.press("").has(HOLE));
}

#[test]
fn what_is_awaited_comes_before_a_warning_but_not_before_an_answer() {
    let mut holed = explorer(&[HOLE]);
    let state = &mut holed.state;
    (state.settings.read.follow, state.settings.read.inputs) = (true, vec!["frames".into()]);
    state.hear(News::Stuck(Some("f32.npy has another shape".into())));
    assert!(state.awaited().is_some() && state.foremost_notice().is_none());
    state.notice = Some(HOLE.into());
    assert_eq!(state.foremost_notice(), None);
    state.tell("Saved".into());
    assert_eq!(state.foremost_notice().unwrap(), "Saved");
}
