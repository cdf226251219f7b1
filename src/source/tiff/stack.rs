//! How the pictures of a TIFF file divide into frames, slices and channels.

use crate::error::{Error, Result};
use crate::source::Timing;
use crate::text::counted;

/// One direction of a stack.
#[derive(Clone, Copy)]
pub struct Extent {
    pub length: usize,
    /// The difference in picture number between neighbours along it.
    pub stride: usize,
}

pub struct Stack {
    pub channels: Extent,
    pub slices: Extent,
    pub frames: Extent,
    pub timing: Timing,
    pub choices: Vec<String>,
}

/// What a description states.
struct Stated {
    program: &'static str,
    /// Of channels, slices and frames.
    lengths: [usize; 3],
    /// `C`, `Z` and `T`, fastest first.
    order: String,
    step: Option<f64>,
    unit: Option<String>,
    /// Frames a second, which may be only the speed of playback.
    rate: Option<f64>,
}

impl Stack {
    /// From the description on the first page, and the number of pages.
    pub fn new(description: &str, directories: usize) -> Result<Self> {
        let line = |length| [1, 1, length];
        let plain = Stated {
            program: "",
            lengths: line(directories),
            order: "CZT".into(),
            step: None,
            unit: None,
            rate: None,
        };
        let mut stated = imagej(description)
            .or_else(|| ome(description))
            .or_else(|| tifffile(description))
            .unwrap_or(plain);
        let total = stated.lengths.iter().fold(1, |total: usize, length| total.saturating_mul(*length));
        // ImageJ and tifffile may write one directory for all pictures.
        let implicit = directories == 1 && stated.program != "OME";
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
        let unit = step.map(|_| match stated.unit.as_deref() {
            None | Some("sec") => "s".into(),
            Some("min") => "minutes".into(),
            Some("h" | "hr" | "hour") => "hours".into(),
            Some(unit) => crate::text::printable(unit),
        });
        let timing = Timing { step, unit, ..Timing::default() };
        Ok(Self { channels: extent('C'), slices: extent('Z'), frames: extent('T'), timing, choices })
    }
}

/// Lines such as `frames=20` and `finterval=0.1`.
fn imagej(description: &str) -> Option<Stated> {
    let value = |key: &str| description.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
    let count = |key: &str| value(key).and_then(|text| text.trim().parse().ok()).unwrap_or(1);
    value("ImageJ")?;
    let lengths = match ["channels", "slices", "frames"].map(count) {
        [1, 1, 1] => [1, 1, count("images")],
        lengths => lengths,
    };
    let step = value("finterval").and_then(|text| text.trim().parse().ok());
    Some(Stated {
        program: "ImageJ",
        lengths,
        order: "CZT".into(),
        step,
        unit: value("tunit").map(Into::into),
        rate: value("fps").and_then(|text| text.trim().parse().ok()),
    })
}

/// The attributes of the first `<Pixels>` element.
fn ome(description: &str) -> Option<Stated> {
    let pixels = description.split_once("Pixels ")?.1;
    let value = |key: &str| Some(pixels.split_once(&format!("{key}=\""))?.1.split_once('"')?.0);
    let count = |key: &str| value(key)?.parse::<usize>().ok();
    // The three samples of an RGB pixel count as channels, but share a page.
    let channels = count("SizeC")?.checked_div(count("SamplesPerPixel").unwrap_or(1))?;
    let order = value("DimensionOrder")?
        .strip_prefix("XY")
        .filter(|order| order.len() == 3 && "CZT".chars().all(|axis| order.contains(axis)))?;
    Some(Stated {
        program: "OME",
        lengths: [channels, count("SizeZ")?, count("SizeT")?],
        order: order.into(),
        step: value("TimeIncrement").and_then(|text| text.parse().ok()),
        unit: value("TimeIncrementUnit").map(Into::into),
        rate: None,
    })
}

/// `{"shape": [20, 4, 90, 160], "axes": "TZYX"}`, where the axes are often left out.
fn tifffile(description: &str) -> Option<Stated> {
    let json: serde_json::Value = serde_json::from_str(description).ok()?;
    let mut shape: Vec<usize> = serde_json::from_value(json.get("shape")?.clone()).ok()?;
    let axes = json.get("axes").and_then(|axes| axes.as_str());
    // As tifffile does, take a short axis next to the picture for the samples of its pixels.
    let samples = axes
        .map_or(matches!(shape[..], [_, .., _, 1 | 3 | 4] | [.., 3 | 4, _, _]), |axes| axes.contains('S'));
    shape.truncate(shape.len().checked_sub(2 + usize::from(samples))?);
    let axes =
        axes.filter(|axes| axes.chars().take(shape.len()).all(|axis| "CZT".contains(axis))).unwrap_or("TZC");
    let length = |axis| axes.find(axis).and_then(|index| shape.get(index)).copied().unwrap_or(1);
    let mut order: Vec<char> = "CZT".chars().collect();
    order.sort_by_key(|axis| std::cmp::Reverse(axes.find(*axis)));
    Some(Stated {
        program: "tifffile",
        lengths: ['C', 'Z', 'T'].map(length),
        order: String::from_iter(order),
        step: None,
        unit: None,
        rate: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_rate_stands_in_for_an_interval() {
        let step = |more: &str| {
            Stack::new(&format!("ImageJ=1.54\nframes=4\nfps=20\n{more}"), 4).unwrap().timing.step
        };
        assert_eq!((step(""), step("finterval=3")), (Some(0.05), Some(3.0)));
    }
}
