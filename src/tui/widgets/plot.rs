//! Axes, and lines, bars and marks within them. Every plot and heatmap gets its axes here.

use ratatui::prelude::*;
use ratatui::widgets::{Sparkline, SparklineBar};
use unicode_width::UnicodeWidthStr;

use crate::render::Scale;
use crate::tui::theme::MUTED;

/// Columns left of a plot, for the labels and the axis.
pub const GUTTER: u16 = 7;
/// The bit of each Braille dot, by row and column.
const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

/// A title that names the vertical axis, a legend, and two scales.
pub struct Chart<'a> {
    pub title: Line<'a>,
    pub legend: Line<'a>,
    pub x: Scale,
    pub y: Scale,
    pub x_label: String,
}

/// The inside of some axes.
#[derive(Clone, Copy)]
pub struct Plot {
    pub area: Rect,
    pub x: Scale,
    pub y: Scale,
}

/// A legend, from the name and colour of each line.
pub fn legend<'a>(entries: impl IntoIterator<Item = (&'a str, Color)>) -> Line<'a> {
    entries.into_iter().flat_map(|(name, color)| ["  ━ ".fg(color), name.into()]).collect()
}

/// A title, and at the right a legend if there is room for it.
pub fn heading(title: Line, legend: Line, area: Rect, screen: &mut Buffer) {
    let area = Rect { height: area.height.min(1), ..area };
    if title.width() + legend.width() <= area.width.into() {
        legend.right_aligned().render(area, screen);
    }
    super::fit_spans(
        title.spans.iter().map(|span| vec![span.clone().patch_style(title.style)]),
        "",
        area.width.into(),
    )
    .render(area, screen);
    if title.spans.first().is_some_and(|first| first.width() > area.width.into()) {
        Span::styled(super::shorten(&title.spans[0].content, area.width.into()), title.spans[0].style)
            .render(area, screen);
    }
}

impl Chart<'_> {
    /// The rows that the title and the horizontal axis take of an area this high.
    pub fn frame(height: u16) -> u16 {
        if height >= 9 { 3 } else { 2 }
    }

    /// Draws the axes. There is no plot if the area is too small for one.
    pub fn draw(self, area: Rect, screen: &mut Buffer) -> Option<Plot> {
        let height = area.height.checked_sub(Self::frame(area.height)).filter(|height| *height > 0)?;
        let labels = self
            .y
            .ticks(usize::from(height).div_ceil(2))
            .into_iter()
            .map(|(_, label)| label.width() as u16 + 1);
        let gutter = labels.max().unwrap_or(0).max(GUTTER);
        let width = area.width.checked_sub(gutter).filter(|width| *width > 1)?;
        heading(self.title, self.legend, area, screen);
        let plot = Plot { area: Rect::new(area.x + gutter, area.y + 1, width, height), x: self.x, y: self.y };
        plot.axes(&self.x_label, area, screen);
        Some(plot)
    }
}

impl Plot {
    /// Draws the axes left of and below the plot, within `bounds`.
    pub fn axes(&self, x_label: &str, bounds: Rect, screen: &mut Buffer) {
        let (area, edge) = (self.area, self.area.x.saturating_sub(1));
        let mut put = |x: u16, y: u16, text: &str| {
            if bounds.contains(Position::new(x, y)) {
                screen.set_stringn(x, y, text, (bounds.right() - x).into(), MUTED);
            }
        };
        (area.top()..area.bottom()).for_each(|y| put(edge, y, "│"));
        for (value, label) in self.y.ticks(usize::from(area.height).div_ceil(2).min(8)) {
            if let Some(y) = self.row(value) {
                let room = usize::from(edge.saturating_sub(bounds.x));
                put(bounds.x, y, &format!("{:>room$}┤", if label.width() <= room { &label } else { "" }));
            }
        }

        let ruled = area.bottom() + 2 <= bounds.bottom();
        let label_row = area.bottom() + u16::from(ruled);
        if ruled {
            put(edge, area.bottom(), &format!("└{}", "─".repeat(area.width.into())));
        }
        // The name goes in the gutter if it fits there, and at the right end otherwise: on the
        // axis itself, where it would crowd out the labels.
        let name = x_label.width() as u16;
        let (mut free, mut end, mut long_name) = (edge, bounds.right(), None);
        if name <= edge.saturating_sub(bounds.x + 1) {
            put(bounds.x, label_row, x_label);
        } else if ruled && 3 * name > area.width && name + 2 < area.width {
            long_name = Some(format!(" {x_label}"));
        } else if name < area.width {
            end = area.right() - name - 1;
            put(end + 1, label_row, x_label);
        }
        let widest = self.x.ticks(6).iter().map(|(_, label)| label.width()).max().unwrap_or(0);
        for (value, label) in self.x.ticks((usize::from(area.width) / (widest + 5)).min(12)) {
            let (Some(x), width) = (self.column(value), label.width() as u16) else { continue };
            if ruled {
                put(x, area.bottom(), "┬");
            }
            let start = x.saturating_sub(width / 2).min(bounds.right().saturating_sub(width)).max(edge);
            if start >= free && start + width <= end {
                put(start, label_row, &label);
                free = start + width + 1;
            }
        }
        long_name.into_iter().for_each(|text| put(area.right() - name - 1, area.bottom(), &text));
    }

    fn cell(fraction: f64, cells: u16) -> Option<u16> {
        (cells > 0 && (-1e-9..=1.0 + 1e-9).contains(&fraction))
            .then(|| ((fraction * f64::from(cells)) as u16).min(cells - 1))
    }

    pub fn column(&self, x: f64) -> Option<u16> {
        Some(self.area.x + Self::cell(self.x.fraction(x), self.area.width)?)
    }

    pub fn row(&self, y: f64) -> Option<u16> {
        Some(self.area.y + Self::cell(1.0 - self.y.fraction(y), self.area.height)?)
    }

    /// One character at a point, if that is within the plot.
    pub fn mark(&self, (x, y): (f64, f64), symbol: char, style: impl Into<Style>, screen: &mut Buffer) {
        if let (Some(x), Some(y)) = (self.column(x), self.row(y)) {
            screen[(x, y)].set_char(symbol).set_style(style);
        }
    }

    /// A dashed rule at a value of x, behind what is drawn already.
    pub fn vertical(&self, x: f64, color: Color, screen: &mut Buffer) {
        let cells = self
            .column(x)
            .into_iter()
            .flat_map(|x| (self.area.top()..self.area.bottom()).map(move |y| (x, y)));
        Self::rule(cells, '╎', color, screen);
    }

    pub fn horizontal(&self, y: f64, color: Color, screen: &mut Buffer) {
        let cells =
            self.row(y).into_iter().flat_map(|y| (self.area.left()..self.area.right()).map(move |x| (x, y)));
        Self::rule(cells, '╌', color, screen);
    }

    fn rule(cells: impl Iterator<Item = (u16, u16)>, symbol: char, color: Color, screen: &mut Buffer) {
        for cell in cells {
            if screen[cell].symbol() == " " {
                screen[cell].set_char(symbol).set_fg(color);
            }
        }
    }

    /// A point in Braille dots from the top left.
    fn dot(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (
            self.x.fraction(x) * 2.0 * f64::from(self.area.width),
            (1.0 - self.y.fraction(y)) * 4.0 * f64::from(self.area.height),
        )
    }

    fn set_dot(&self, (x, y): (f64, f64), color: Color, screen: &mut Buffer) {
        let (width, height) = (2 * self.area.width, 4 * self.area.height);
        let (Some(x), Some(y)) =
            (Self::cell(x / f64::from(width), width), Self::cell(y / f64::from(height), height))
        else {
            return;
        };
        let cell = &mut screen[(self.area.x + x / 2, self.area.y + y / 4)];
        let old =
            cell.symbol().chars().next().map(u32::from).filter(|code| code >> 8 == 0x28).unwrap_or(0x2800);
        cell.set_char(char::from_u32(old | DOTS[usize::from(y % 4)][usize::from(x % 2)]).unwrap_or(' '))
            .set_fg(color);
    }

    /// Single dots.
    pub fn dots(&self, points: impl IntoIterator<Item = (f64, f64)>, color: Color, screen: &mut Buffer) {
        points.into_iter().for_each(|point| self.set_dot(self.dot(point), color, screen));
    }

    /// A line through the points, broken where one is not finite.
    pub fn line(&self, points: impl IntoIterator<Item = (f64, f64)>, color: Color, screen: &mut Buffer) {
        // A segment that leaves the plot is followed only this far, in dots.
        const FAR: f64 = 4000.0;
        let mut last: Option<(f64, f64)> = None;
        for point in points {
            let (x, y) = self.dot(point);
            let to = (x.is_finite() && y.is_finite()).then(|| (x.clamp(-FAR, FAR), y.clamp(-FAR, FAR)));
            if let Some((to, from)) = to.zip(last.or(to)) {
                let outside = |a: f64, b: f64, end: u16| a.max(b) < -0.5 || a.min(b) > f64::from(end) + 0.5;
                if !outside(from.0, to.0, 2 * self.area.width) && !outside(from.1, to.1, 4 * self.area.height)
                {
                    let steps = (to.0 - from.0).abs().max((to.1 - from.1).abs()).ceil().max(1.0);
                    let along = |t: f64| (from.0 + t * (to.0 - from.0), from.1 + t * (to.1 - from.1));
                    (1..=steps as usize)
                        .for_each(|step| self.set_dot(along(step as f64 / steps), color, screen));
                }
            }
            last = to;
        }
    }

    /// A sparkline: for each column, from 0, a value and its colour, or nothing.
    pub fn bars(&self, bar: impl Fn(usize) -> Option<(f64, Color)>, screen: &mut Buffer) {
        let eighths = 8 * u64::from(self.area.height);
        let bar = |column| {
            let (value, color) = bar(column).filter(|(value, _)| !value.is_nan()).unzip();
            let height = value.map_or(0, |value| {
                ((self.y.fraction(value) * eighths as f64).round() as u64).clamp(1, eighths)
            });
            SparklineBar::from(height).style(color.map(Style::from))
        };
        Sparkline::default()
            .data((0..self.area.width.into()).map(bar))
            .max(eighths)
            .render(self.area, screen);
    }
}
