//! The ticks and the title along one side of a plot, in the type of a printed page.

use super::font;
use super::sheet::{Align, INK, LABEL, Rect, SMALL, Sheet};
use crate::render::Scale;

pub const RULE: f64 = 0.6;
const TICK: f64 = 2.5;
/// The room below a plot for the numbers and the title of its axis.
pub const BELOW: f64 = 28.0;
/// The room for a title below even the narrowest picture, whose panel is wider than it.
const SHORTEST_TITLE: f64 = 115.0;

#[derive(Clone, Default)]
pub struct Axis {
    pub title: String,
    /// From 0 at the left or the bottom to 1.
    ticks: Vec<(f64, String)>,
}

/// A name with its unit, if it has one.
pub fn titled(name: &str, unit: &str) -> String {
    if unit.is_empty() { name.into() } else { format!("{name} ({unit})") }
}

/// `-2e-6` as `−2×10⁻⁶`.
pub fn typeset(number: &str) -> String {
    let Some((mantissa, exponent)) = number.split_once('e') else { return number.replace('-', "−") };
    let raised =
        |c: char| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻');
    let factor = if mantissa == "1" { String::new() } else { typeset(mantissa) + "×" };
    format!("{factor}10{}", exponent.chars().map(raised).collect::<String>())
}

impl Axis {
    /// With as many ticks as read well along `length` points.
    pub fn new(scale: Scale, title: &str, length: f64) -> Self {
        Self::placed(scale, title, length, |value| Some(scale.fraction(value)))
    }

    /// Along a row of equal cells, whose positions need not be evenly spaced.
    pub fn of_cells(positions: &[f64], title: &str, length: f64) -> Self {
        let whole = positions.iter().all(|position| position.fract() == 0.0);
        let scale = if whole { Scale::counting } else { Scale::linear };
        Self::of_cells_on(scale(positions[0], positions[positions.len() - 1]), positions, title, length)
    }

    /// The same, with the ticks of a scale.
    pub fn of_cells_on(scale: Scale, positions: &[f64], title: &str, length: f64) -> Self {
        let count = positions.len() as f64;
        let place = |value: f64| {
            let between = |(index, pair): (usize, &[f64])| {
                let along = (value - pair[0]) / (pair[1] - pair[0]);
                (-0.01..=1.01).contains(&along).then_some((index as f64 + along + 0.5) / count)
            };
            positions.windows(2).enumerate().find_map(between)
        };
        Self::placed(scale, title, length, place)
    }

    /// With a name at the middle of each of equal cells.
    pub fn of_names(names: &[String], length: f64) -> Self {
        let count = names.len() as f64;
        let tick = |(i, name): (usize, &String)| {
            ((i as f64 + 0.5) / count, font::fitted(name, SMALL, length / count - 2.0))
        };
        Self { title: String::new(), ticks: names.iter().enumerate().map(tick).collect() }
    }

    fn placed(scale: Scale, title: &str, length: f64, place: impl Fn(f64) -> Option<f64>) -> Self {
        let with = |most: usize| {
            let mut ticks = scale.ticks(most);
            // Decades are written all as powers, or none.
            let is_decade = |value: f64| (value.log10() - value.log10().round()).abs() < 1e-9;
            if !scale.is_dated()
                && ticks.iter().all(|(value, _)| is_decade(*value))
                && ticks.iter().any(|(value, _)| value.log10().abs() > 3.5)
            {
                ticks
                    .iter_mut()
                    .for_each(|(value, label)| *label = format!("1e{}", value.log10().round() + 0.0));
            }
            let set = |label: String| if scale.is_dated() { label } else { typeset(&label) };
            let ticks = ticks.into_iter().filter_map(|(value, label)| Some((place(value)?, set(label))));
            Self { title: title.into(), ticks: ticks.collect() }
        };
        let fits = |axis: &Self| (axis.widest() + 5.0) * axis.ticks.len() as f64 <= length + axis.widest();
        (3..=(length / 17.0).clamp(3.0, 9.0) as usize).rev().map(with).find(fits).unwrap_or_else(|| with(2))
    }

    /// The same ticks without text, for a plot that shares the axis of its neighbour.
    pub fn bare_unless(&self, labelled: bool) -> Self {
        let bare = || Self {
            title: String::new(),
            ticks: self.ticks.iter().map(|(at, _)| (*at, String::new())).collect(),
        };
        if labelled { self.clone() } else { bare() }
    }

    fn widest(&self) -> f64 {
        self.ticks.iter().map(|(_, label)| font::width(label, SMALL)).fold(0.0, f64::max)
    }

    /// The room that it needs beside a plot.
    pub fn margin(&self) -> f64 {
        self.widest() + if self.title.is_empty() { 8.0 } else { 21.0 }
    }

    /// Whether the title is longer than `room`.
    pub fn title_exceeds(&self, room: f64) -> bool {
        font::width(&self.title, LABEL) > room
    }

    /// How far along `length` points each tick and its label lie; `extent` gives a label's own length.
    /// A thin strip has room only for the first number and the last, and even these may have to move apart.
    fn spaced(&self, length: f64, extent: impl Fn(&str) -> f64) -> Vec<(f64, f64, &str)> {
        type Tick<'a> = (f64, f64, &'a str);
        let ticks: Vec<Tick> =
            self.ticks.iter().map(|(along, label)| (along * length, along * length, &label[..])).collect();
        let overlap = |a: &Tick, b: &Tick| (extent(a.2) + extent(b.2)) / 2.0 - (b.0 - a.0).abs();
        match ticks[..] {
            [mut first, .., mut last] if ticks.windows(2).any(|pair| overlap(&pair[0], &pair[1]) > 0.0) => {
                let shift = ((overlap(&first, &last) + 2.0).max(0.0) / 2.0).copysign(last.0 - first.0);
                (first.1, last.1) = (first.1 - shift, last.1 + shift);
                vec![first, last]
            }
            _ => ticks,
        }
    }

    pub fn below(&self, sheet: &mut Sheet, rect: Rect) {
        for (tick, along, label) in self.spaced(rect.width, |label| font::width(label, SMALL) + 1.5) {
            let (x, y) = (rect.left + tick, rect.bottom());
            sheet.line(&[(x, y), (x, y + TICK)], RULE, INK);
            let x = within(rect.left + along, font::width(label, SMALL), sheet.width);
            sheet.text((x, y + 8.0), label, SMALL, Align::Center, f64::INFINITY);
        }
        let room = (rect.width + 30.0).max(SHORTEST_TITLE);
        let x = within(rect.center().0, font::width(&self.title, LABEL).min(room), sheet.width);
        sheet.text((x, rect.bottom() + 19.5), &self.title, LABEL, Align::Center, room);
    }

    pub fn left_of(&self, sheet: &mut Sheet, rect: Rect) {
        self.beside(sheet, rect, rect.left, -1.0, Align::Right);
    }

    pub fn right_of(&self, sheet: &mut Sheet, rect: Rect) {
        self.beside(sheet, rect, rect.right(), 1.0, Align::Left);
    }

    fn beside(&self, sheet: &mut Sheet, rect: Rect, x: f64, outward: f64, align: Align) {
        for (tick, along, label) in self.spaced(rect.height, |_| SMALL) {
            let y = rect.bottom() - tick;
            sheet.line(&[(x, y), (x + outward * TICK, y)], RULE, INK);
            sheet.text((x + outward * 4.5, rect.bottom() - along), label, SMALL, align, f64::INFINITY);
        }
        let room = sheet.height - 2.0;
        let y = within(rect.center().1, font::width(&self.title, LABEL).min(room), sheet.height);
        sheet.text((x + outward * (self.widest() + 13.0), y), &self.title, LABEL, Align::Upward, room);
    }
}

/// The place nearest to `middle` at which a text of this length lies on a sheet of this extent.
fn within(middle: f64, length: f64, extent: f64) -> f64 {
    middle.min(extent - 1.0 - length / 2.0).max(1.0 + length / 2.0)
}
