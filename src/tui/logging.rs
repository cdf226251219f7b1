//! The log pane. tui-logger's own set-up wakes a thread every 10 ms, so its drain is fed directly.

use log::{LevelFilter, Log, Metadata, Record};
use ratatui::prelude::*;
use ratatui::widgets::{Block, Borders};
use tui_logger::{Drain, TuiLoggerWidget};

use super::theme::{MUTED, WARNING};

struct Logger;

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("dmdx")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let text = crate::text::printable(&record.args().to_string());
            Drain::new().log(
                &Record::builder().level(record.level()).target("dmdx").args(format_args!("{text}")).build(),
            );
            tui_logger::move_events();
        }
    }

    fn flush(&self) {}
}

pub fn install() {
    if log::set_logger(&Logger).is_ok() {
        tui_logger::set_hot_buffer_depth(16);
        tui_logger::set_default_level(LevelFilter::Info);
        log::set_max_level(LevelFilter::Info);
    }
}

pub fn draw(area: Rect, screen: &mut Buffer) {
    let block = Block::new().borders(Borders::TOP).border_style(MUTED).title(" Log ".bold().fg(Color::Reset));
    let inner = block.inner(area);
    block.render(area, screen);
    // The widget needs room for its time stamps.
    if inner.width > 16 && inner.height > 0 {
        TuiLoggerWidget::default()
            .output_separator(' ')
            .output_level(None)
            .output_target(false)
            .output_file(false)
            .output_line(false)
            .style_error(WARNING.into())
            .style_warn(WARNING.into())
            .render(inner, screen);
    }
}
