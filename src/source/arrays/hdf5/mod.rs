//! HDF5 files, which MATLAB 7.3 and NetCDF 4 files also are.

mod headers;
mod pieces;
mod values;
mod written;

use std::collections::HashMap;
use std::path::Path;

use rust_hdf5::{ByteOrder, DatatypeMessage, H5Attribute, H5Dataset, H5File};

use self::headers::Headers;
use self::values::{Datasets, Stored};
use super::contents::{Array, Attribute, Attributes, Contents, Habit, MOST_ARRAYS, check_limits};
use super::guard::{damaged, guarded};
use super::roles;
use crate::error::{Error, Result};
use crate::source::Request;
use crate::source::bytes::Bytes;
use crate::source::dtype::{Dtype, Kind};

/// Whether HDF5's signature stands at one of the places where it may: 0, 512, 1024, 2048, …
pub fn starts_in(bytes: &Bytes, length: usize) -> bool {
    let places =
        [0].into_iter().chain((9..40).map(|power| 1 << power)).take_while(|place| place + 8 <= length);
    places.into_iter().any(|place| bytes.copy(place, 8).is_ok_and(|found| found == b"\x89HDF\r\n\x1a\n"))
}

fn open(path: &Path) -> Result<H5File> {
    // Locks fail on many network file systems, and would disturb a program that is still writing.
    H5File::options().no_locking().open(path).map_err(damaged)
}

pub fn list(path: &Path, request: &Request) -> Result<Contents> {
    let (bytes, length) = Bytes::open(path)?;
    if !starts_in(&bytes, length) {
        return Err(Error::invalid("not an HDF5 file: it lacks the signature"));
    }
    let matlab = bytes.copy(0, 6)? == b"MATLAB";
    guarded(|| {
        let file = open(path)?;
        let mut found =
            Found { file: &file, matlab, arrays: Vec::new(), stored: Vec::new(), skipped: Vec::new() };
        let inside_matlab = |name: &&String| matlab && name.trim_start_matches('/').starts_with('#');
        let mut names = file.dataset_names().map_err(damaged)?;
        // Links are followed only if asked for by name: a dataset would be listed twice, or lie in another file.
        for link in request.read.variables.0.iter().map(|name| name.trim_start_matches('/')) {
            if !names.iter().any(|name| name.trim_start_matches('/') == link) && file.dataset(link).is_ok() {
                names.push(link.into());
            }
        }
        for name in names.iter().filter(|name| !inside_matlab(name)) {
            request.progress.check()?;
            let shown = name.trim_start_matches('/');
            found.dataset(name, if matlab { shown.replace('/', ".") } else { shown.into() }, 0)?;
        }
        let Found { mut arrays, stored, mut skipped, .. } = found;
        let headers = Headers::open(path);
        name_dimensions(&mut arrays, &stored, &headers);
        // NetCDF keeps an empty dataset for each dimension that has no coordinates.
        let is_dimension = |array: &Array| {
            array.attributes.text("NAME").is_some_and(|name| name.starts_with("This is a netCDF dim"))
        };
        let (arrays, stored): (Vec<_>, Vec<_>) =
            arrays.into_iter().zip(stored).filter(|(array, _)| !is_dimension(array)).unzip();
        skipped.sort();

        let attributes = attributes(file.attr_names(), |name| file.attr(name));
        let (format, habit) = match attributes.0.contains_key("_NCProperties") {
            _ if matlab => ("MATLAB 7.3 file", Habit::Matlab),
            true => ("NetCDF 4", Habit::NetCdf),
            false => ("HDF5", Habit::Plain),
        };
        let list = arrays.iter().cloned().zip(stored).collect();
        let archive = Box::new(Datasets { path: path.into(), file, bytes, length, headers, list });
        Ok(Contents { format, habit, arrays, attributes, skipped, archive })
    })
}

struct Found<'a> {
    file: &'a H5File,
    matlab: bool,
    arrays: Vec<Array>,
    stored: Vec<Stored>,
    skipped: Vec<(String, String)>,
}

impl Found<'_> {
    /// Lists the dataset at `path` under `name`.
    fn dataset(&mut self, path: &str, name: String, depth: usize) -> Result<()> {
        check_limits(depth, self.arrays.len() + self.skipped.len())?;
        let opened =
            self.file.dataset(path).and_then(|dataset| Ok((dataset.datatype()?, dataset.shape()?, dataset)));
        let (datatype, mut shape, dataset) = match opened {
            Ok(opened) => opened,
            Err(cause) => return self.skip(name, &format!("unreadable ({cause})")),
        };
        let mut own = attributes(dataset.attr_names(), |name| dataset.attr(name));
        if self.matlab && matches!(datatype, DatatypeMessage::Reference { .. }) {
            return self.cells(&dataset, &name, own.text("MATLAB_class").is_some(), depth);
        }
        let is_text = own.text("MATLAB_class") == Some("char");
        let is_other = own.0.contains_key("MATLAB_empty") || own.0.contains_key("MATLAB_object_decode");
        let Some((dtype, complex)) =
            number_type(&datatype).filter(|_| !is_text && !is_other && !dataset.is_null())
        else {
            let text = matches!(
                datatype,
                DatatypeMessage::FixedString { .. } | DatatypeMessage::VarLenString { .. }
            );
            return self.skip(name, if text || is_text { "text" } else { "not an array of plain numbers" });
        };
        if let Some(group) =
            path.rsplit_once('/').and_then(|(group, _)| self.file.root_group().group(group).ok())
        {
            let inherited = attributes(group.attr_names(), |name| group.attr(name));
            if inherited.0.contains_key("MATLAB_sparse") {
                return self.skip(name, "part of a sparse matrix; save full() of it");
            }
            // A group that holds one frame often carries its time.
            for (name, value) in inherited
                .0
                .into_iter()
                .filter(|(name, _)| roles::is_time_name(name) || roles::is_step_name(name))
            {
                own.0.entry(name).or_insert(value);
            }
        }
        if self.matlab {
            shape.reverse();
        }
        let labels = dataset.attr("DIMENSION_LABELS").and_then(|labels| labels.read_strings_lossy());
        let dimensions = labels.ok().filter(|labels| labels.len() == shape.len()).unwrap_or_default();
        let array = Array::new(name, shape, dtype.kind)?;
        self.arrays.push(Array { complex, column_major: self.matlab, dimensions, attributes: own, ..array });
        let has_scales =
            dataset.attr_names().is_ok_and(|names| names.iter().any(|name| name == "DIMENSION_LIST"));
        self.stored.push(Stored { path: path.into(), big_endian: dtype.big_endian, has_scales });
        Ok(())
    }

    /// Lists what a MATLAB cell array, or one field of a struct array, points to.
    fn cells(&mut self, dataset: &H5Dataset, name: &str, is_cell: bool, depth: usize) -> Result<()> {
        if !dataset.total_elements().is_ok_and(|count| count <= MOST_ARRAYS as u64) {
            return self.skip(name.into(), "a cell array of more than a million arrays");
        }
        for (i, reference) in (1..).zip(dataset.read_references().map_err(damaged)?) {
            let name = match name.rsplit_once('.').filter(|_| !is_cell) {
                Some((structure, field)) => format!("{structure}({i}).{field}"),
                None => format!("{name}{{{i}}}"),
            };
            match reference.path() {
                Some(path) => self.dataset(path, name, depth + 1)?,
                None => self.skip(name, "empty")?,
            }
        }
        Ok(())
    }

    fn skip(&mut self, name: String, why: &str) -> Result<()> {
        self.skipped.push((name, why.into()));
        Ok(())
    }
}

/// Names each axis after the dimension scale that is attached to it.
fn name_dimensions(arrays: &mut [Array], stored: &[Stored], headers: &Headers) {
    let mut scales = HashMap::new();
    for (array, stored) in arrays.iter_mut().zip(stored) {
        if array.attributes.text("CLASS") == Some("DIMENSION_SCALE") && array.shape.len() == 1 {
            array.dimensions = vec![array.name.clone()];
            scales.extend(headers.address(&stored.path).map(|address| (address, array.name.clone())));
        }
    }
    for (array, stored) in arrays.iter_mut().zip(stored).filter(|(_, stored)| stored.has_scales) {
        array.dimensions.resize(array.shape.len(), String::new());
        for (name, address) in array.dimensions.iter_mut().zip(headers.scales(&stored.path)) {
            if let Some(scale) = address.and_then(|address| scales.get(&address)) {
                name.clone_from(scale);
            }
        }
    }
}

/// The type of a dataset's numbers, and whether they come in complex pairs.
fn number_type(datatype: &DatatypeMessage) -> Option<(Dtype, bool)> {
    let real = |kind: Option<Kind>, order: &ByteOrder| {
        Some((Dtype { kind: kind?, big_endian: *order == ByteOrder::BigEndian }, false))
    };
    match datatype {
        DatatypeMessage::FixedPoint { size, byte_order, signed, bit_offset: 0, bit_precision, .. }
            if !signed || u32::from(*bit_precision) == 8 * size =>
        {
            real(Kind::integer(*size as usize, *signed), byte_order)
        }
        DatatypeMessage::FloatingPoint { size, byte_order, .. } if datatype.ieee_format().is_some() => {
            real(Kind::float(*size as usize), byte_order)
        }
        DatatypeMessage::Enum { base, .. } => number_type(base),
        DatatypeMessage::Compound { size, members } => {
            let [re, im] = &members[..] else { return None };
            let named = [("r", "i"), ("re", "im"), ("real", "imag")].contains(&(&re.name, &im.name));
            let (dtype, false) = number_type(&re.datatype)? else { return None };
            let half = dtype.kind.size() as u32;
            (named && re.datatype == im.datatype && (re.offset, im.offset, *size) == (0, half, 2 * half))
                .then_some((dtype, true))
        }
        _ => None,
    }
}

/// The text and numbers among an object's attributes.
fn attributes(
    names: rust_hdf5::Result<Vec<String>>,
    open: impl Fn(&str) -> rust_hdf5::Result<H5Attribute>,
) -> Attributes {
    let value = |name: &str| {
        let attribute = open(name).ok()?;
        let Some((dtype, false)) = number_type(&attribute.datatype().ok()?) else {
            return Some(Attribute::Text(attribute.read_strings_lossy().ok()?.join(" ")));
        };
        let (raw, size) = (attribute.read_raw().ok()?, dtype.kind.size());
        let mut numbers = vec![0.0; raw.len() / size];
        dtype.decode(&raw, size, &mut numbers);
        Some(if dtype.kind.is_float() { Attribute::Reals(numbers) } else { Attribute::Integers(numbers) })
    };
    Attributes(names.into_iter().flatten().filter_map(|name| Some((name.clone(), value(&name)?))).collect())
}
