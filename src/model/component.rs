//! One term of a model: a shape and its time course.

use std::f64::consts::{FRAC_PI_2, PI};
use std::iter::Sum;
use std::ops::Range;

use super::{Interval, Steps, Window};
use crate::linalg::{C64, CVector};

/// Powers are held within e^±this, so that their squares neither overflow nor become subnormal.
const EXPONENT_LIMIT: f64 = 230.0;
/// A product is far cheaper than an exponential, but its rounding adds up past this many steps.
const SPAN: usize = 256;

/// λ, and the rate ln λ per step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eigenvalue {
    pub value: C64,
    /// Its real part is −∞ where λ is 0.
    pub rate: C64,
}

impl Eigenvalue {
    pub fn new(value: C64) -> Self {
        // Adding zero turns −0 into 0, so that a negative λ always has a positive frequency.
        Self { value, rate: (value + C64::ZERO).ln() }
    }

    /// From the rate itself, whose angle may exceed π where times are uneven.
    pub fn from_rate(rate: C64) -> Self {
        Self { value: rate.exp(), rate }
    }

    /// λ to the power `steps`.
    pub fn power(&self, steps: f64) -> C64 {
        match self.rate.re * steps {
            _ if steps == 0.0 => C64::ONE,
            exponent if exponent < -EXPONENT_LIMIT => C64::ZERO,
            exponent => C64::from_polar(exponent.min(EXPONENT_LIMIT).exp(), self.rate.im * steps),
        }
    }

    /// λ to the powers `first`, `first` + 1, …, for at most [`SPAN`] of them.
    fn powers(&self, first: f64, out: &mut [C64]) {
        let is_moderate = |steps: f64| (self.rate.re * steps).abs() < EXPONENT_LIMIT;
        if !(is_moderate(first) && is_moderate(first + out.len() as f64)) {
            return out.iter_mut().zip(0..).for_each(|(value, i)| *value = self.power(first + f64::from(i)));
        }
        out[0] = self.power(first);
        let (mut done, mut factor) = (1, self.value);
        while done < out.len() {
            let (known, next) = out.split_at_mut(done);
            next.iter_mut().zip(known).for_each(|(value, known)| *value = *known * factor);
            (done, factor) = (2 * done, factor * factor);
        }
    }

    /// The same frequency, without growth.
    pub fn stabilized(self) -> Self {
        if self.rate.re > 0.0 {
            Self { value: self.value / self.value.norm(), rate: C64::new(0.0, self.rate.im) }
        } else {
            self
        }
    }

    pub fn conjugate(self) -> Self {
        Self { value: self.value.conj(), rate: self.rate.conj() }
    }
}

/// The constants of a time course in one run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Term {
    pub amplitude: C64,
    /// The step at which an exponential has this amplitude.
    pub anchor: f64,
    /// Subtracted from the course, in a centred fit.
    pub level: C64,
}

/// How a component varies in time, with an entry for each run.
#[derive(Clone, Debug)]
pub enum Course {
    /// amplitude λ^(step − anchor) − level.
    Exponential(Vec<Term>),
    /// amplitude (step − anchor) − level: the limit of a centred exponential at λ = 1.
    Drift(Vec<Term>),
    /// A value for every step of the run, held-out and forecast ones included.
    Table(Vec<Vec<C64>>),
}

/// A component's place in a conjugate pair of a real model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    Single,
    First,
    Second,
}

#[derive(Clone, Debug)]
pub struct Component {
    pub shape: CVector,
    pub course: Course,
    pub eigenvalue: Option<Eigenvalue>,
    /// ‖A φ − λ φ‖, where it can tell dynamics from noise.
    pub residual: Option<f64>,
    pub window: Option<Window>,
    pub interval: Option<Interval>,
    /// The norm of this term over the fitted frames, divided by that of the data.
    pub contribution: f64,
    pub included: bool,
    pub pairing: Pairing,
}

impl Component {
    pub fn new(shape: CVector, course: Course, eigenvalue: Option<Eigenvalue>) -> Self {
        Self {
            shape,
            course,
            eigenvalue,
            residual: None,
            window: None,
            interval: None,
            contribution: 0.0,
            included: true,
            pairing: Pairing::Single,
        }
    }

    /// The constants of its course in one run, if it has any.
    pub fn term(&self, run: usize) -> Option<Term> {
        match &self.course {
            Course::Exponential(terms) | Course::Drift(terms) => terms.get(run).copied(),
            Course::Table(_) => None,
        }
    }

    pub fn term_mut(&mut self, run: usize) -> Option<&mut Term> {
        match &mut self.course {
            Course::Exponential(terms) | Course::Drift(terms) => terms.get_mut(run),
            Course::Table(_) => None,
        }
    }

    /// Writes the time course at `frames` of a run to `out`.
    pub fn evaluate(&self, run: usize, steps: &Steps, frames: impl Iterator<Item = usize>, out: &mut [C64]) {
        let (mut frames, mut rest) = (frames.take(out.len()).peekable(), out);
        while let Some(first) = frames.next() {
            let mut count = 1;
            while count < SPAN && frames.next_if_eq(&(first + count)).is_some() {
                count += 1;
            }
            let span;
            (span, rest) = rest.split_at_mut(count);
            let shown = match &self.window {
                None => 0..count,
                Some(window) if window.run != run => 0..0,
                Some(Window { frames, .. }) => {
                    let [start, end] =
                        [frames.start, frames.end].map(|edge| edge.saturating_sub(first).min(count));
                    start..end
                }
            };
            span[..shown.start].fill(C64::ZERO);
            span[shown.end..].fill(C64::ZERO);
            if !shown.is_empty() {
                self.evaluate_span(run, steps, first + shown.start, &mut span[shown]);
            }
        }
    }

    /// The same for consecutive frames within its window.
    fn evaluate_span(&self, run: usize, steps: &Steps, first: usize, out: &mut [C64]) {
        let Term { amplitude, anchor, level } = match &self.course {
            Course::Table(tables) => return out.copy_from_slice(&tables[run][first..][..out.len()]),
            Course::Exponential(terms) | Course::Drift(terms) => terms[run],
        };
        let since = (first..).map(|frame| steps.at(frame) - anchor);
        match self.eigenvalue.filter(|_| matches!(self.course, Course::Exponential(_))) {
            Some(eigenvalue) if steps.is_even() => eigenvalue.powers(first as f64 - anchor, out),
            Some(eigenvalue) => out.iter_mut().zip(since).for_each(|(value, t)| *value = eigenvalue.power(t)),
            None => out.iter_mut().zip(since).for_each(|(value, t)| *value = t.into()),
        }
        out.iter_mut().for_each(|value| *value = amplitude * *value - level);
    }

    /// Σ f(course) over some frames of a run, where f takes the course piece by piece.
    pub fn total<A: Sum>(
        &self,
        run: usize,
        steps: &Steps,
        frames: Range<usize>,
        f: impl Fn(&[C64]) -> A,
    ) -> A {
        let mut buffer = [C64::ZERO; SPAN];
        let piece = |first: usize| {
            let course = &mut buffer[..SPAN.min(frames.end - first)];
            self.evaluate(run, steps, first.., course);
            f(course)
        };
        frames.clone().step_by(SPAN).map(piece).sum()
    }

    /// Applies a linear or conjugate-linear map to the time course.
    pub fn map_course(&mut self, map: impl Fn(C64) -> C64) {
        match &mut self.course {
            Course::Exponential(terms) | Course::Drift(terms) => {
                for term in terms {
                    (term.amplitude, term.level) = (map(term.amplitude), map(term.level));
                }
            }
            Course::Table(tables) => tables.iter_mut().flatten().for_each(|value| *value = map(*value)),
        }
    }

    /// Gives the shape unit norm, and the phase that it has in the first frame. That depends neither
    /// on the basis nor much on the rank, so pictures do not flicker. A standing wave could then
    /// have no real part, so it is turned on to its nearest crest.
    pub(super) fn normalise(&mut self, real: bool) {
        let norm = self.shape.norm();
        if norm == 0.0 {
            return;
        }
        let start = match &self.course {
            // A course that starts from rest has no phase there, so its peak stands in.
            Course::Table(tables) => {
                tables[0].iter().max_by(|a, b| a.norm_sqr().total_cmp(&b.norm_sqr())).map(|peak| peak.arg())
            }
            _ => self
                .term(0)
                .zip(self.eigenvalue)
                .map(|(term, l)| term.amplitude.arg() - l.rate.im * term.anchor),
        };
        let mut phase = start.unwrap_or(0.0);
        let alignment = self.shape.dot(&self.shape) / (norm * norm);
        if alignment.norm() > 0.5 {
            // Waves often start exactly midway between two crests, so the tie is put elsewhere.
            let (turn, lowest) = (-phase - alignment.arg() / 2.0, 0.3 - FRAC_PI_2);
            phase += (turn - lowest).rem_euclid(PI) + lowest;
        }
        let is_real = self.shape.iter().all(|value| value.im == 0.0)
            && real
            && self.eigenvalue.is_none_or(|l| l.value.im == 0.0);
        let turn = if is_real { C64::from(phase.cos().signum()) } else { C64::cis(phase) };
        self.shape *= turn / norm;
        self.map_course(|value| value * turn.conj() * norm);
    }

    pub fn is_conjugate_of(&self, other: &Self) -> bool {
        self.eigenvalue
            .is_some_and(|l| l.value.im != 0.0 && l.rate.im > 0.0 && other.eigenvalue == Some(l.conjugate()))
    }

    pub fn with_conjugate(self) -> [Self; 2] {
        let mut second = Self {
            shape: self.shape.conjugate(),
            eigenvalue: self.eigenvalue.map(Eigenvalue::conjugate),
            interval: self.interval.map(|Interval { low, high }| Interval {
                low: C64::new(low.re, -high.im),
                high: C64::new(high.re, -low.im),
            }),
            pairing: Pairing::Second,
            ..self.clone()
        };
        second.map_course(|value| value.conj());
        [Self { pairing: Pairing::First, ..self }, second]
    }
}
