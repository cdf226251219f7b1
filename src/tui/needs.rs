//! The jobs that a scene can ask of the worker, from which each tab picks its own.

use super::job::{Job, Outcome, Same};
use super::scene::Scene;
use crate::analysis::{Analysis, Fit, Sweep};
use crate::reduce::{Dataset, Sketch};
use crate::settings::{self, Delays, PerChannel, Rank, Settings};

fn dataset(analysis: &Analysis) -> Same<Dataset> {
    Same(analysis.dataset.clone())
}

impl<'a> Scene<'a> {
    /// The sweep for these settings. One that ends at another rank will do until it comes.
    pub fn sweeps(&self) -> Option<&'a [Sweep]> {
        let Job::Sweep(wanted, _) = self.sweep_job() else { return None };
        self.state.outcomes().find_map(|done| match done {
            (Job::Sweep(settings, _), Outcome::Sweeps(sweeps)) if *settings == wanted => Some(&sweeps[..]),
            _ => None,
        })
    }

    /// The same job for every rank that it covers, so that the rank keys do not start it again.
    pub fn sweep_job(&self) -> Job {
        let (fits, settings) = (self.analysis.fits(), &self.analysis.settings);
        // The sweep must not ask for another cut basis than the fit has.
        let reach = fits[0].group.cut().map(Sketch::trusted);
        let rank = PerChannel::each([Rank::Fixed(reach.unwrap_or(1))]);
        let delays = PerChannel::each(fits.iter().map(|fit| Delays(Some(fit.delays()))));
        let mut fit = settings::Fit { rank, delays, drop_modes: Default::default(), ..settings.fit.clone() };
        if let Some(stepped) = self.fit.resolved.method.stepped {
            fit.rank = settings.fit.rank.clone();
            fit.params.0.remove(stepped);
        }
        let highest = fits.iter().map(Fit::size).max().unwrap_or(0);
        let most =
            reach.filter(|_| self.fit.resolved.method.stepped.is_none()).map_or(200, |reach| reach.min(200));
        Job::Sweep(
            Box::new(Settings { fit, ..settings.clone() }),
            (highest + 5).next_multiple_of(25).min(most),
        )
    }

    /// A sharper view of the region than the preview of this analysis gives, if there can be one.
    pub fn patch_job(&self, of: &Analysis) -> Option<Job> {
        let preview = of.dataset.channels[0].preview.as_ref()?;
        let serves = preview.region == self.region
            || (preview.is_sharp() && preview.region.slice == self.region.slice);
        (!serves).then(|| Job::Patches(dataset(of), self.region.clone()))
    }

    pub fn probe_job(&self, of: &Analysis) -> Option<Job> {
        let pixel = [self.region.slice, self.probe[0], self.probe[1]];
        self.table().is_none().then(|| Job::Histories(dataset(of), pixel))
    }

    pub fn frame_job(&self) -> Option<Job> {
        let frame =
            self.analysis.timeline.at(self.position).frame.filter(|_| self.fit.group.cut().is_some())?;
        Some(Job::Frame(dataset(self.analysis), self.patch(self.analysis, 0)?.region.clone(), frame))
    }

    /// While frames are playing, the quick average must do.
    pub fn difference_job(&self) -> Option<Job> {
        let patch = self.patch(self.analysis, self.channel)?;
        let coarse = self.canvas.is_picture() && (!patch.is_sharp() || self.fit.group.cut().is_some());
        (coarse && self.state.playing.is_none() && !self.in_color).then(|| {
            Job::Difference(Same(self.analysis.clone()), self.channel, patch.region.clone(), self.position)
        })
    }
}
