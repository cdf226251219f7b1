//! Which variables make the state: the channels themselves, or leading POD coordinates.

use nalgebra::{DMatrix, DVector};

use super::{Span, States};
use crate::error::{Error, Result};
use crate::linalg::{Spectrum, View, energy, mul};
use crate::methods::Recipe;
use crate::model::{OwnRank, Snapshots};
use crate::progress::Progress;
use crate::settings::Rank;
use crate::text::counted;

/// More channels than this are treated as a field, unless the rank asks for all of them.
const MOST_NAMED: usize = 24;
/// The highest automatic rank, since dictionaries grow as a power of it.
const MOST_AUTOMATIC: usize = 10;
/// The most variables of any state.
const MOST_VARIABLES: usize = 200;

/// Whether the automatic state is the channels themselves.
pub fn keeps_channels(snapshots: &Snapshots<f64>, delays: usize) -> bool {
    snapshots.channels.as_ref().is_some_and(|channels| channels.len().saturating_mul(delays) <= MOST_NAMED)
}

impl States {
    pub fn new(snapshots: &Snapshots<f64>, recipe: &Recipe, progress: &Progress) -> Result<Self> {
        let (delays, directions) = (recipe.delays, snapshots.coordinates.nrows());
        if delays >= snapshots.shortest() {
            let frames = counted(snapshots.shortest(), "fitted frame");
            return Err(Error::invalid(format!("--delays {delays} needs more than the {frames}")));
        }
        let all = directions * delays;
        let whole = match recipe.asked {
            Rank::Auto => keeps_channels(snapshots, delays),
            Rank::Fixed(rank) => rank >= all,
            Rank::Energy(_) => recipe.rank >= all,
            Rank::Full => true,
        };
        let mut states = match snapshots.channels.as_ref().filter(|_| whole && all <= MOST_VARIABLES) {
            Some(channels) => {
                let (values, runs) = stack(snapshots, &snapshots.coordinates, delays);
                let name = |j: usize| name_of(&channels[j % directions].name, j / directions);
                let why = "the variables are the channels themselves".into();
                Self {
                    values,
                    scales: (0..all).map(|j| channels[j % directions].scale).collect(),
                    names: (0..all).map(name).collect(),
                    named: true,
                    runs,
                    rank: OwnRank { used: all, most: all, why },
                    left_out: 0.0,
                    basis: DMatrix::identity(directions, all),
                    offset: DVector::zeros(directions),
                }
            }
            None => Self::leading(snapshots, recipe, progress)?,
        };
        let frames = states.values.nrows();
        for (j, values) in states.values.as_mut_slice().chunks_exact_mut(frames).enumerate() {
            let size = Some((energy(values) / frames as f64).sqrt()).filter(|size| size.is_normal());
            let (size, inverse) = size.map_or((1.0, 1.0), |size| (size, size.recip()));
            values.iter_mut().for_each(|value| *value *= inverse);
            states.basis.column_mut(j).scale_mut(size);
            states.scales[j] = Some(states.scales[j] * size).filter(|scale| *scale > 0.0).unwrap_or(1.0);
        }
        Ok(states)
    }

    /// The leading POD coordinates of the frames without their mean.
    fn leading(snapshots: &Snapshots<f64>, recipe: &Recipe, progress: &Progress) -> Result<Self> {
        let (pairs, frames) = (snapshots.pairs(1, progress)?, snapshots.coordinates.ncols());
        let quadratic_fits = |rank: &usize| (rank + 1) * (rank + 2) / 2 <= frames / 4;
        let automatic = (2..=MOST_AUTOMATIC).take_while(quadratic_fits).last().unwrap_or(2);
        let limit = if recipe.asked == Rank::Auto { automatic } else { MOST_VARIABLES };
        let wanted = recipe.rank.clamp(1, limit);

        // One more direction holds the mean, and another shows the next singular value.
        let u = View::of(&pairs.svd.u).columns(0..pairs.numerical_rank().min(wanted + 2));
        let (mut stacked, runs) =
            stack(snapshots, &mul(u.transpose(), &*snapshots.coordinates), recipe.delays);
        stacked.column_iter_mut().for_each(|mut values| values.add_scalar_mut(-values.mean()));
        let Spectrum { sigma, v } = Spectrum::of_tall(View::of(&stacked))?;
        let mut used = sigma.iter().take(wanted).take_while(|sigma| **sigma > pairs.floor).count();
        if used == 0 {
            return Err(Error::invalid("the frames do not change, so there are no dynamics to fit"));
        }
        let capped = recipe.asked == Rank::Auto && recipe.rank > used && used == limit;
        // The two coordinates of a travelling wave are equally strong, and make sense only together.
        if capped
            && used > 2
            && sigma.get(used).is_some_and(|next| sigma[used - 1].powi(2) < sigma[used - 2] * next)
        {
            used -= 1;
        }
        let why = match capped {
            true => "more POD coordinates would need too many nonlinear terms",
            false => "the other POD coordinates hold only the mean, noise or rounding",
        };
        let most = if used < wanted && !capped { used } else { pairs.numerical_rank() * recipe.delays };
        let beyond = energy(&pairs.svd.sigma[u.ncols()..]) + snapshots.outside;
        let rest = energy(&sigma[used..]) + beyond * recipe.delays as f64;
        let v = View::of(&v).columns(0..used);
        let firsts = runs
            .iter()
            .zip(&snapshots.runs)
            .flat_map(|(span, run)| run.columns.clone().take(span.rows.len()));
        Ok(Self {
            values: mul(&stacked, v),
            scales: vec![snapshots.unit; used],
            names: (1..=used).map(|j| format!("a{j}")).collect(),
            named: false,
            offset: snapshots.mean(firsts),
            runs,
            rank: OwnRank { used, most: most.min(MOST_VARIABLES), why: why.into() },
            left_out: rest / (rest + energy(&sigma[..used])),
            basis: mul(u, v.rows(0..u.ncols())),
        })
    }
}

/// A channel's name as it can stand in a formula.
fn name_of(channel: &str, ahead: usize) -> String {
    let name = match channel {
        _ if channel.bytes().all(|byte| byte.is_ascii_digit()) => format!("x{channel}"),
        _ if channel.contains(['*', '^', '+', '-', '/']) || channel.parse::<f64>().is_ok() => {
            format!("[{channel}]")
        }
        _ => channel.into(),
    };
    if ahead == 0 { name } else { format!("{name}[+{ahead}]") }
}

/// A row for each frame: its column of `y`, then those of the next `delays` − 1 frames.
fn stack(snapshots: &Snapshots<f64>, y: &DMatrix<f64>, delays: usize) -> (DMatrix<f64>, Vec<Span>) {
    let (k, mut end) = (y.nrows(), 0);
    let mut values = Vec::with_capacity(y.len() * delays);
    for j in 0..k * delays {
        for run in &snapshots.runs {
            let frames = y.as_slice()[run.columns.start * k + j..].iter().step_by(k);
            values.extend(frames.take(run.columns.len() + 1 - delays));
        }
    }
    let span = |run: &crate::model::Run| {
        let start = end;
        end += run.columns.len() + 1 - delays;
        Span { rows: start..end, steps: run.steps.clone() }
    };
    let runs = snapshots.runs.iter().map(span).collect();
    (DMatrix::from_vec(end, k * delays, values), runs)
}
