//! A model's components in the data's own units, and the order in which they are listed.

use std::f64::consts::TAU;

use serde::Serialize;

use super::{Analysis, Fit};
use crate::linalg::C64;
use crate::model::{Course, Model, Pairing};
use crate::settings::{Sort, View};

/// One term of x(t) = offset + Σ φ b exp(ω (t − anchor)). What does not apply is NaN.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Mode {
    /// λ = exp(ω dt).
    #[serde(serialize_with = "parts")]
    pub eigenvalue: Option<C64>,
    /// Im ω / 2π.
    pub frequency: f64,
    /// Re ω.
    pub growth_rate: f64,
    /// |b|.
    pub amplitude: f64,
    /// arg b.
    pub phase: f64,
    /// The time at which the mode has this amplitude.
    pub anchor: f64,
    /// The norm of its term over the fitted frames, divided by the norm of the data.
    pub contribution: f64,
    /// ‖A φ − λ φ‖: small for dynamics, large for noise.
    pub residual: Option<f64>,
    /// Whether it is part of the reconstruction.
    pub included: bool,
    /// Frequency × length / speed, if those were given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strouhal: Option<f64>,
    /// The term is φ b (t − anchor): a steady drift, which a centred fit can hold.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub drift: bool,
    /// The 95% interval of the frequency, from a method that gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frequency_interval: Option<[f64; 2]>,
    /// That of the growth rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growth_rate_interval: Option<[f64; 2]>,
    /// Where the term lives, if not in the whole record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Span>,
    #[serde(skip)]
    pub(crate) pairing: Pairing,
}

/// The window of a multiresolution mode.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Span {
    /// How often the run was halved.
    pub level: usize,
    /// The run, from 0.
    pub run: usize,
    /// The time of the first frame.
    pub start: f64,
    /// The time of the frame after the last.
    pub end: f64,
}

fn parts<S: serde::Serializer>(value: &Option<C64>, serializer: S) -> Result<S::Ok, S::Error> {
    value.map(|z| [z.re, z.im]).serialize(serializer)
}

impl Analysis {
    /// Every mode of a fit, both of a pair, by falling contribution. Amplitudes are those of the first run.
    pub fn modes(&self, fit: &Fit) -> Vec<Mode> {
        self.modes_of(fit, fit.model())
    }

    /// The same for one trial of a fit's ensemble, or for its model.
    pub(crate) fn modes_of(&self, fit: &Fit, model: &Model) -> Vec<Mode> {
        let dt = self.timeline.dt;
        let mode = |component: &crate::model::Component| {
            let start = self.timeline.runs[component.window.as_ref().map_or(0, |window| window.run)].start;
            let rate =
                component.eigenvalue.map_or(C64::new(f64::NAN, f64::NAN), |eigenvalue| eigenvalue.rate);
            let (frequency, term) = (rate.im / dt / TAU, component.term(0));
            let drift = matches!(component.course, Course::Drift(_));
            Mode {
                eigenvalue: component.eigenvalue.map(|eigenvalue| eigenvalue.value),
                frequency,
                growth_rate: rate.re / dt,
                amplitude: term.map_or(f64::NAN, |term| {
                    term.amplitude.norm() * fit.group.unit / if drift { dt } else { 1.0 }
                }),
                phase: term.map_or(f64::NAN, |term| term.amplitude.arg()),
                anchor: term.map_or(f64::NAN, |term| start + term.anchor * dt),
                contribution: component.contribution,
                residual: component.residual,
                included: component.included,
                strouhal: self.settings.fit.strouhal.map(|scales| frequency * scales.length / scales.speed),
                drift,
                frequency_interval: component.interval.map(|i| [i.low.im / dt / TAU, i.high.im / dt / TAU]),
                growth_rate_interval: component.interval.map(|i| [i.low.re / dt, i.high.re / dt]),
                window: component.window.as_ref().map(|window| Span {
                    level: window.level,
                    run: window.run,
                    start: start + window.frames.start as f64 * dt,
                    end: start + window.frames.end as f64 * dt,
                }),
                pairing: component.pairing,
            }
        };
        model.components.iter().map(mode).collect()
    }

    /// The modes to list, with their numbers: one of each pair, filtered and sorted. Bounds are in
    /// the units that the table shows.
    pub(crate) fn listed(&self, fit: &Fit, view: &View) -> Vec<(usize, Mode)> {
        let clock = self.clock();
        let value = |mode: &Mode, key| match key {
            Sort::Contribution => mode.contribution,
            Sort::Frequency => clock.rate(mode.frequency),
            Sort::Growth => clock.rate(mode.growth_rate),
            Sort::Residual => mode.residual.unwrap_or(0.0),
        };
        let passes = |mode: &Mode| {
            let mut bounds = view.filter.0.iter().map(|filter| (filter, value(mode, filter.key)));
            bounds
                .all(|(filter, value)| if filter.above { value > filter.bound } else { value < filter.bound })
        };
        let rows = self.modes(fit).into_iter().enumerate();
        let mut rows: Vec<_> =
            rows.filter(|(_, mode)| mode.pairing != Pairing::Second && passes(mode)).collect();
        let direction = if matches!(view.sort, Sort::Contribution | Sort::Growth) { -1.0 } else { 1.0 };
        rows.sort_by(|a, b| {
            (direction * value(&a.1, view.sort)).total_cmp(&(direction * value(&b.1, view.sort)))
        });
        rows
    }
}
