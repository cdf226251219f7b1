//! The work that is too slow for the interface thread.

use std::mem::discriminant;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use nalgebra::DMatrix;

use super::scene::Glimpse;
use super::widgets::eigenfunction;
use crate::analysis::{Analysis, Comparison, Discovery, Portrait, Study, Sweep};
use crate::error::{Error, Result};
use crate::export::{self, Request};
use crate::linalg::C64;
use crate::model::Eigenfunctions;
use crate::progress::{Progress, lock};
use crate::reduce::{Canvas, Dataset, Patch, Picture, Region, frame_picture};
use crate::settings::{Read, Settings};

/// Equal only to another handle on the same value.
pub struct Same<T>(pub Arc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// A job holds all that its outcome depends on, so an equal job need not run again.
#[derive(Clone, PartialEq)]
pub enum Job {
    /// `reads` says that the data is new. `pinned` is fitted again if the input has gained frames.
    Analyse {
        settings: Box<Settings>,
        reads: bool,
        pinned: Option<Same<Analysis>>,
    },
    /// Up to a rank.
    Sweep(Box<Settings>, usize),
    /// Every method. The rows are shared, so that each shows as soon as it is known.
    Compare(Box<Settings>, Same<Mutex<Vec<Comparison>>>),
    /// A sharper view of a region.
    Patches(Same<Dataset>, Region),
    /// The values at a pixel, given by slice, row and column, in every frame.
    Histories(Same<Dataset>, [usize; 3]),
    /// A frame that a cut basis does not hold whole.
    Frame(Same<Dataset>, Region, usize),
    /// The difference, as a root mean square, for a variable at a position.
    Difference(Same<Analysis>, usize, Region, usize),
    Export(Same<Analysis>, Request),
    /// For one of the separate fits.
    Equations(Box<Settings>, usize),
    /// For a variable, a column of it and some positions.
    Portrait(Same<Analysis>, usize, usize, std::ops::Range<usize>),
    Eigenfunction(Same<Eigenfunctions>, C64),
}

/// Where there is a list, it has an entry for each variable.
pub enum Outcome {
    /// With the pinned fit, if that was made again.
    Analysis(Arc<Analysis>, Option<Arc<Analysis>>),
    Sweeps(Vec<Sweep>),
    Compared,
    Patches(Vec<Patch>),
    Histories(Vec<(Vec<C64>, DMatrix<f64>)>),
    Pictures(Vec<Picture>),
    /// What was written.
    Exported(String),
    /// Or why the data has none, which the tab says in their place.
    Equations(Result<Box<Discovery>, String>),
    Portrait(Portrait),
    Eigenfunction(Box<eigenfunction::Sampled>),
}

impl Job {
    /// Whether this job should finish even though `next` is wanted. A pass serves any fit.
    pub fn outlasts(&self, next: &Self) -> bool {
        matches!((self, next), (Self::Analyse { settings, reads: true, .. }, Self::Analyse { settings: next, .. }) if settings.read == next.read)
    }

    /// The dataset that it reads.
    pub fn dataset(&self) -> Option<&Same<Dataset>> {
        match self {
            Self::Patches(dataset, _) | Self::Histories(dataset, _) | Self::Frame(dataset, ..) => {
                Some(dataset)
            }
            _ => None,
        }
    }

    /// Whether the outcome of this job takes the place of that of `other`.
    pub fn replaces(&self, other: &Self) -> bool {
        discriminant(self) == discriminant(other) && self.dataset() == other.dataset()
    }

    pub fn run(
        &self,
        study: &mut Study,
        progress: &Progress,
        show: impl Fn(Glimpse) + Sync,
    ) -> Result<Outcome> {
        Ok(match self {
            Self::Analyse { settings, reads, pinned } => {
                let start = Instant::now();
                if *reads {
                    progress.begin("Opening", 0);
                    glimpse(study, &settings.read, progress, &show)?;
                }
                let pinned = pinned.as_ref().and_then(|Same(pinned)| caught_up(study, pinned, progress));
                progress.check()?;
                let analysis = study.analyse(settings, progress)?;
                let summary = crate::report::headline(&analysis, 0).join(", ");
                log::info!(
                    "{} in {:.1} ms: {summary}",
                    if *reads { "read and fitted" } else { "fitted" },
                    1e3 * start.elapsed().as_secs_f64()
                );
                Outcome::Analysis(Arc::new(analysis), pinned.map(Arc::new))
            }
            Self::Sweep(settings, highest) => {
                Outcome::Sweeps(study.sweep(settings, 1..=*highest, progress)?)
            }
            Self::Compare(settings, Same(rows)) => {
                study.compare(settings, progress, |known| known.clone_into(&mut lock(rows)))?;
                Outcome::Compared
            }
            Self::Patches(dataset, region) => Outcome::Patches(
                dataset
                    .0
                    .channels
                    .iter()
                    .map(|channel| channel.patch(region, progress))
                    .collect::<Result<_>>()?,
            ),
            Self::Histories(Same(dataset), pixel) => {
                let point = Canvas::new(&dataset.layout().geometry).point_at(*pixel);
                Outcome::Histories(
                    dataset.channels.iter().map(|channel| channel.history(point)).collect::<Result<_>>()?,
                )
            }
            Self::Frame(dataset, region, frame) => {
                let picture = |channel| frame_picture(&dataset.0.source, channel, region, *frame, progress);
                Outcome::Pictures((0..dataset.0.channels.len()).map(picture).collect::<Result<_>>()?)
            }
            Self::Difference(Same(analysis), channel, region, position) => {
                let (frame, predicted) =
                    (analysis.timeline.at(*position).frame, analysis.predicted(*channel, &[*position]));
                let picture = frame.map(|frame| {
                    analysis.dataset.channels[*channel].difference(region, frame, &predicted, progress)
                });
                Outcome::Pictures(picture.transpose()?.flatten().into_iter().collect())
            }
            Self::Equations(settings, index) => match study.equations(settings, *index, progress) {
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                found => Outcome::Equations(found.map(Box::new).map_err(|error| error.to_string())),
            },
            Self::Portrait(Same(analysis), channel, column, window) => {
                Outcome::Portrait(analysis.portrait(*channel, *column, window.clone(), progress)?)
            }
            Self::Eigenfunction(Same(functions), eigenvalue) => {
                Outcome::Eigenfunction(Box::new(eigenfunction::sample(functions, *eigenvalue)))
            }
            Self::Export(analysis, request) => {
                Outcome::Exported(export::export(study, &analysis.0, request, progress)?)
            }
        })
    }
}

/// The same fit of the frames that there are now, if they are others and can be fitted so.
fn caught_up(study: &mut Study, fit: &Analysis, progress: &Progress) -> Option<Analysis> {
    let source = study.source(&fit.settings.read, progress).ok()?;
    (!Arc::ptr_eq(&source, &fit.dataset.source)).then(|| study.analyse(&fit.settings, progress).ok())?
}

/// Shows the first frame of data whose pass will take a while.
fn glimpse(study: &mut Study, read: &Read, progress: &Progress, show: &impl Fn(Glimpse)) -> Result<()> {
    const WORTH_IT: usize = 10_000_000;
    let source = study.source(read, progress)?;
    let layout = source.layout();
    if layout.geometry.points() > layout.frames && layout.geometry.points() * layout.frames > WORTH_IT {
        let picture = crate::reduce::first_look(&source, progress)?;
        show(Glimpse { source: source.clone(), picture });
    }
    Ok(())
}
