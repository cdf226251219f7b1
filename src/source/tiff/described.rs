//! What the programs that write TIFF stacks say about their pages.

/// What a description states.
#[derive(Default)]
pub struct Stated {
    pub program: &'static str,
    /// Of channels, slices and frames.
    pub lengths: [usize; 3],
    /// `C`, `Z` and `T`, fastest first.
    pub order: String,
    pub step: Option<f64>,
    pub unit: Option<String>,
    /// Frames a second, which may be only the speed of playback.
    pub rate: Option<f64>,
    /// The time of each frame, or none.
    pub times: Vec<f64>,
}

impl Stated {
    pub fn pictures(&self) -> usize {
        self.lengths.iter().fold(1, |total: usize, length| total.saturating_mul(*length))
    }
}

/// Each image that the first page describes. Only OME can have several.
pub fn images(description: &str, software: &str) -> Vec<Stated> {
    let single = || imagej(description).or_else(|| tifffile(description));
    match single().or_else(|| scanimage(software)).or_else(|| scanimage(description)) {
        Some(stated) => vec![stated],
        None => description.split("Pixels ").skip(1).map_while(ome).collect(),
    }
}

/// Lines such as `SI.hChannels.channelSave = [1;2]`. They leave the number of frames open.
fn scanimage(text: &str) -> Option<Stated> {
    let value = |key: &str| Some(text.split_once(key)?.1.lines().next()?.trim_start_matches([' ', '=']));
    let saved = value("SI.hChannels.channelSave")?.split(|c: char| !c.is_ascii_digit());
    let channels = saved.filter(|number| !number.is_empty()).count().max(1);
    Some(Stated { program: "ScanImage", lengths: [channels, 1, 2], order: "CZT".into(), ..Stated::default() })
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
        times: Vec::new(),
    })
}

fn attribute<'a>(element: &'a str, key: &str) -> Option<&'a str> {
    Some(element.split_once(&format!("{key}=\""))?.1.split_once('"')?.0)
}

/// A `<Pixels>` element, from its attributes on.
fn ome(pixels: &str) -> Option<Stated> {
    let value = |key: &str| attribute(pixels, key);
    let count = |key: &str| value(key)?.parse::<usize>().ok();
    // The three samples of an RGB pixel count as channels, but share a page.
    let channels = count("SizeC")?.checked_div(count("SamplesPerPixel").unwrap_or(1))?;
    let order = value("DimensionOrder")?
        .strip_prefix("XY")
        .filter(|order| order.len() == 3 && "CZT".chars().all(|axis| order.contains(axis)))?;
    let planes = pixels.split("Plane ").skip(1).filter_map(|plane| plane.split('>').next());
    let firsts = planes.filter(|plane| ["TheC", "TheZ"].iter().all(|key| attribute(plane, key) == Some("0")));
    let times: Option<Vec<f64>> = firsts.map(|plane| attribute(plane, "DeltaT")?.parse().ok()).collect();
    let step = value("TimeIncrement").and_then(|text| text.parse().ok());
    Some(Stated {
        program: "OME",
        lengths: [channels, count("SizeZ")?, count("SizeT")?],
        order: order.into(),
        step,
        unit: value(if step.is_some() { "TimeIncrementUnit" } else { "DeltaTUnit" }).map(Into::into),
        rate: None,
        times: times.filter(|_| step.is_none()).unwrap_or_default(),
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
        ..Stated::default()
    })
}
