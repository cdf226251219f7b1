//! How the pictures of a TIFF file divide into frames, slices and channels.

use std::path::Path;

use super::described::Stated;
use crate::error::{Error, Result};
use crate::source::Timing;
use crate::text::counted;

/// What `--var` calls the images of a file that has several, with their number from 1.
pub const IMAGE: &str = "image";

/// One direction of a stack.
#[derive(Clone, Copy)]
pub struct Extent {
    pub length: usize,
    /// The difference in picture number between neighbours along it.
    pub stride: usize,
}

pub struct Stack {
    /// The number of its first picture.
    pub first: usize,
    pub channels: Extent,
    pub slices: Extent,
    pub frames: Extent,
    pub timing: Timing,
    /// One for each frame, or none.
    pub times: Vec<f64>,
    pub choices: Vec<String>,
}

impl Stack {
    /// The one stack among the described `images`, or the one that is `wanted`.
    pub fn choose(mut images: Vec<Stated>, pages: usize, path: &Path, wanted: &[String]) -> Result<Self> {
        let total = |images: &[Stated]| images.iter().map(Stated::pictures).fold(0, usize::saturating_add);
        // Images of one frame each were written one at a time, and follow each other.
        if images.len() < 2 || total(&images) != pages || images.iter().all(|image| image.lengths[2] == 1) {
            return Self::new(images.into_iter().next(), pages);
        }
        let candidates: Vec<String> = (1..=images.len()).map(|number| format!("{IMAGE}{number}")).collect();
        match Vec::from_iter((0..images.len()).filter(|index| wanted.contains(&candidates[*index])))[..] {
            [] => Err(Error::AmbiguousVariable { path: path.into(), candidates }),
            [index] => {
                let (first, pictures) = (total(&images[..index]), images[index].pictures());
                Ok(Self { first, ..Self::new(Some(images.swap_remove(index)), pictures)? })
            }
            _ => Err(Error::invalid("its images are separate recordings, so --var can name only one")),
        }
    }

    fn new(stated: Option<Stated>, directories: usize) -> Result<Self> {
        let line = |length| [1, 1, length];
        let plain = Stated { lengths: line(directories), order: "CZT".into(), ..Stated::default() };
        let mut stated = stated.unwrap_or(plain);
        let total = stated.pictures();
        // ImageJ and tifffile may write one directory for all pictures.
        let implicit = directories == 1 && ["ImageJ", "tifffile"].contains(&stated.program);
        if total > directories && stated.program == "ImageJ" && !implicit {
            let (total, found) = (counted(total, "picture"), counted(directories, "page"));
            return Err(Error::invalid(format!("the header promises {total}, but the file has {found}")));
        }
        let [channels, slices, frames] = stated.lengths;
        let each = channels.saturating_mul(slices).max(1);
        if total == 0 || (total != directories && !(implicit && total > 1)) {
            // The description covers a series of files, or only the first pages of this one.
            let whole =
                total > 0 && frames > 1 && stated.order.ends_with('T') && directories.is_multiple_of(each);
            stated.lengths = if whole { [channels, slices, directories / each] } else { line(directories) };
        } else if frames == 1 && slices > 1 {
            // Plain stacks are saved with their pictures called slices, or by some programs channels.
            stated.lengths = [channels, 1, slices];
            stated.order = stated
                .order
                .chars()
                .map(|axis| match axis {
                    'Z' => 'T',
                    'T' => 'Z',
                    other => other,
                })
                .collect();
        } else if frames == 1 {
            stated.lengths = line(channels);
        }
        let length = |axis: char| "CZT".find(axis).map_or(1, |index| stated.lengths[index]);
        let extent = |axis: char| Extent {
            length: length(axis),
            stride: stated.order.chars().take_while(|faster| *faster != axis).map(length).product(),
        };
        let choice = (length('C') * length('Z') > 1).then(|| {
            let (channels, slices) = (counted(length('C'), "channel"), counted(length('Z'), "slice"));
            format!("each frame has {channels} and {slices}, as the description by {} says", stated.program)
        });
        let mut choices = Vec::from_iter(choice);
        if let Some(rate) =
            stated.rate.filter(|rate| stated.step.is_none() && rate.is_normal() && *rate > 0.0)
        {
            (stated.step, stated.unit) = (Some(rate.recip()), None);
            choices.push(format!(
                "the time step comes from fps={rate}; if that is only the speed of playback, pass --dt"
            ));
        }
        let step = stated.step.filter(|step| step.is_finite() && *step > 0.0);
        let is_whole = stated.times.len() == length('T') && stated.times.is_sorted_by(|a, b| a < b);
        let times = if is_whole { stated.times.clone() } else { Vec::new() };
        let unit = (step.is_some() || is_whole).then(|| match stated.unit.as_deref() {
            None | Some("sec") => "s".into(),
            Some("min") => "minutes".into(),
            Some("h" | "hr" | "hour") => "hours".into(),
            Some(unit) => crate::text::printable(unit),
        });
        let timing = Timing { step, unit, ..Timing::default() };
        Ok(Self {
            first: 0,
            times,
            channels: extent('C'),
            slices: extent('Z'),
            frames: extent('T'),
            timing,
            choices,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stack(description: &str, pages: usize, wanted: &[String]) -> Result<Stack> {
        Stack::choose(super::super::described::images(description, ""), pages, Path::new(""), wanted)
    }

    #[test]
    fn the_images_of_an_ome_file_are_not_joined() {
        let plane = |time| format!(r#"<Plane TheC="0" TheZ="0" DeltaT="{time}" DeltaTUnit="ms"/>"#);
        let pixels = r#"<Pixels DimensionOrder="XYCZT" SizeC="1" SizeZ="1" SizeT="2">"#;
        let both = format!("{pixels}</Pixels>{pixels}{}{}</Pixels>", plane(3), plane(8));
        assert!(matches!(stack(&both, 4, &[]), Err(Error::AmbiguousVariable { .. })));
        let second = stack(&both, 4, &["image2".into()]).unwrap();
        assert_eq!((second.first, second.times, second.timing.unit), (2, vec![3.0, 8.0], Some("ms".into())));
    }

    #[test]
    fn scanimage_interleaves_its_channels() {
        let stack = stack("SI.hChannels.channelSave = [1;3]", 10, &[]).unwrap();
        assert_eq!((stack.channels.length, stack.frames.length, stack.frames.stride), (2, 5, 2));
    }

    #[test]
    fn a_frame_rate_stands_in_for_an_interval() {
        let step = |more: &str| {
            stack(&format!("ImageJ=1.54\nframes=4\nfps=20\n{more}"), 4, &[]).unwrap().timing.step
        };
        assert_eq!((step(""), step("finterval=3")), (Some(0.05), Some(3.0)));
    }
}
