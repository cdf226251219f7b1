//! A damaged file gives frames or one line that names it, and never a panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

const FILES: &[(&str, &str)] = &[
    ("plain.npy", ""),
    ("stored.npz", ""),
    ("deflated.npz", "weights=area"),
    ("v5.mat", ""),
    ("v7.mat", ""),
    ("struct.mat", ""),
    ("cells.mat", ""),
    ("big-endian.mat", ""),
    ("v73-cells.mat", ""),
    ("contiguous.h5", ""),
    ("chunked.h5", "var=gzip"),
    ("frames.h5", ""),
    ("classic.nc", ""),
    ("cdf5.nc", "weights=gw"),
    ("packed.nc", ""),
    ("color/f0.png", ""),
    ("bmp/f0.bmp", ""),
    ("frame.jpg", ""),
    ("../frames/float.tif", ""),
    ("../frames/big.tif", ""),
    ("../frames/imagej.tif", ""),
    ("../frames/palette.tif", ""),
    ("../frames/planar.tif", ""),
    ("../frames/hyperstack.tif", ""),
    ("../frames/volume.ome.tif", ""),
    ("../frames/tiff/f0.tif", ""),
    ("../frames/color.gif", ""),
];

/// The values in a changed copy of a fixture, up to a few of them.
fn read_changed(name: &str, options: &str, change: impl FnOnce(&mut Vec<u8>)) -> Result<Vec<f64>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name.replace('/', "-"));
    let mut bytes = std::fs::read(fixture(name)).unwrap();
    change(&mut bytes);
    std::fs::write(&path, bytes).unwrap();
    let source = open_paths([path.clone()], options).map_err(|error| {
        let message = error.to_string();
        assert!(
            message.starts_with(path.to_str().unwrap()) || message.contains("area") || message.contains("gw"),
            "{message}"
        );
        message
    })?;
    let layout = source.layout();
    let (points, frames) = (layout.geometry.points(), layout.frames);
    let (points, frames) = (points.saturating_sub(100)..points, frames.saturating_sub(100)..frames);
    let mut out = vec![0.0; points.len() * frames.len() * layout.variables[0].parts()];
    source.read(0, points, frames, &mut out).unwrap();
    Ok(out)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn changed_bytes_never_panic(
        (name, options) in select(FILES),
        changes in prop::collection::vec((any::<Index>(), any::<bool>(), prop_oneof![any::<u8>(), Just(0), Just(255)]), 1..5),
    ) {
        let outcome = read_changed(name, options, |bytes| {
            for (place, in_header, value) in changes {
                let place = place.index(if in_header { bytes.len().min(400) } else { bytes.len() });
                bytes[place] = value;
            }
        });
        prop_assert!(outcome.map_or_else(|message| !message.is_empty(), |values| !values.is_empty()));
    }

    #[test]
    fn a_cut_file_never_gives_made_up_numbers((name, options) in select(FILES), length in any::<Index>()) {
        // MATLAB files have no table of contents, so one that is cut between variables is whole.
        if let Ok(values) = read_changed(name, options, |bytes| bytes.truncate(length.index(bytes.len()))) {
            let whole = read_changed(name, options, |_| ()).unwrap();
            prop_assert!(values.iter().zip(&whole).all(|(a, b)| a.to_bits() == b.to_bits()));
        }
    }
}

#[test]
fn a_header_that_promises_too_much_is_refused() {
    let promise = |bytes: &mut Vec<u8>| {
        let place = bytes.windows(9).position(|text| text == b"(8, 5, 7)").unwrap();
        bytes[place..place + 25].copy_from_slice(b"(8000, 5000000, 70000), }");
    };
    assert!(read_changed("plain.npy", "", promise).unwrap_err().contains("cut short"));
}

#[test]
fn a_changed_value_in_compressed_data_is_noticed() {
    for name in ["deflated.npz", "v7.mat"] {
        assert!(read_changed(name, "", |bytes| bytes[500] ^= 1).is_err(), "{name}");
    }
}
