//! NumPy's `.npy` files, and the `.npz` archives that hold several.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, TimeUnits, TypeChar};
use rayon::prelude::*;
use zip::{CompressionMethod, ZipArchive};

use super::contents::{Archive, Array, Attribute, Contents, Habit, MOST_ARRAYS, Part};
use super::guard::{damaged, guarded};
use super::inflate::Deflated;
use crate::error::{Error, Result};
use crate::source::Request;
use crate::source::bytes::Bytes;
use crate::source::dtype::Kind;

/// NumPy's own limit on the text of a header.
const LONGEST_HEADER: usize = 10_000;
/// The most bytes before that text.
const PREFIX: usize = 12;

/// A parsed header.
struct Header {
    array: Array,
    big_endian: bool,
    /// Where the values start.
    start: usize,
}

impl Header {
    /// Reads the header of `length` bytes of `.npy`, whose first bytes `head` gives. The inner
    /// error says what the array is, if not numbers. A file that is `growing` has as many slices as
    /// it holds whole, whether its header counts them already, or not yet.
    fn parse(
        name: &str,
        length: usize,
        growing: bool,
        head: impl Fn(usize) -> Result<Vec<u8>>,
    ) -> Result<Result<Self, &'static str>> {
        let start = match *head(PREFIX)? {
            [0x93, b'N', b'U', b'M', b'P', b'Y', 1, _, a, b, ..] => {
                10 + usize::from(u16::from_le_bytes([a, b]))
            }
            [0x93, b'N', b'U', b'M', b'P', b'Y', _, _, a, b, c, d] => {
                12 + u32::from_le_bytes([a, b, c, d]) as usize
            }
            _ => return Err(Error::invalid("not a NumPy array: it does not start as one")),
        };
        if start > length.min(LONGEST_HEADER + PREFIX) {
            return Err(Error::invalid("the header is cut short or too long"));
        }
        let text = head(start)?;
        // The parser takes time that doubles with each level of brackets, and only records nest them.
        if text[8..].iter().skip(2).filter(|byte| b"[({".contains(byte)).count() > 4 {
            return Ok(Err("an array of records"));
        }
        let header = guarded(|| {
            NpyHeader::from_reader(&text[..]).map_err(|_| Error::invalid("the header is damaged"))
        })?;
        let DType::Plain(dtype) = header.dtype() else { return Ok(Err("an array of records")) };
        let size = dtype.size_field() as usize;
        let kind = match dtype.type_char() {
            TypeChar::Bool | TypeChar::Uint => Kind::integer(size, false),
            TypeChar::Int | TypeChar::DateTime | TypeChar::TimeDelta => Kind::integer(size, true),
            TypeChar::Float => Kind::float(size),
            TypeChar::Complex => Kind::float(size / 2),
            TypeChar::Object => return Ok(Err("pickled Python objects, which are never loaded")),
            _ => return Ok(Err("text")),
        };
        let Some(kind) = kind else { return Ok(Err("in extended precision")) };
        let mut array = Array::new(name, header.shape().iter().copied(), kind)?;
        array.complex = dtype.type_char() == TypeChar::Complex;
        array.column_major = header.order() == Order::Fortran;
        if let Some(unit) = dtype.time_units() {
            let unit = match unit {
                TimeUnits::Year => "years",
                TimeUnits::Month => "months",
                TimeUnits::Week => "weeks",
                TimeUnits::Minute => "minutes",
                other => other.to_str(),
            };
            let since = if dtype.type_char() == TypeChar::DateTime { " since 1970-01-01" } else { "" };
            for (name, text) in
                [("units", format!("{unit}{since}")), ("calendar", "proleptic_gregorian".into())]
            {
                array.attributes.0.insert(name.into(), Attribute::Text(text));
            }
        }
        if let Some(slowest) = slowest_axis(&array).filter(|_| growing) {
            array.shape[slowest] = 1;
            array.shape[slowest] = (length - start) / (array.count() * array.item_size()).max(1);
            if array.count() == 0 {
                return Err(Error::invalid("it holds no whole frame yet"));
            }
        }
        array.check_fits(array.count() * array.item_size(), (length - start) as u64)?;
        Ok(Ok(Self { array, big_endian: dtype.endianness() == Endianness::Big, start }))
    }

    fn parts(&self, bytes: &Bytes, offset: usize) -> Vec<Part> {
        self.array.interleaved(bytes, self.big_endian, offset + self.start)
    }
}

fn contents(format: &'static str, arrays: Vec<Array>, archive: Box<dyn Archive>) -> Contents {
    Contents {
        format,
        habit: Habit::Plain,
        arrays,
        attributes: Default::default(),
        skipped: Vec::new(),
        archive,
    }
}

pub fn list_npy(path: &Path, request: &Request) -> Result<Contents> {
    let (bytes, length) = Bytes::open(path)?;
    let header =
        Header::parse("data", length, request.follow.is_some(), |count| bytes.copy(0, count.min(length)))?;
    let header = header.map_err(|what| Error::invalid(format!("not an array of numbers: it is {what}")))?;
    // Repeated calls of np.save on one file put arrays end to end, and the first would pass for all.
    let end = header.start + header.array.count() * header.array.item_size();
    if request.follow.is_none() && length >= end + 6 && bytes.copy(end, 6)? == b"\x93NUMPY" {
        return Err(Error::invalid(
            "it holds several arrays, one after another; stack them into one, or save a file for each",
        ));
    }
    let slowest = slowest_axis(&header.array);
    let growing = request.follow.zip(slowest).and_then(|(memo, axis)| {
        // An array that is saved anew is forgotten, so one that was shorter before has been added to.
        let now = header.array.shape[axis];
        let Shortest(least) = memo.take(path).unwrap_or(Shortest(now));
        memo.put(path, Shortest(least));
        (now == 1 || least < now).then_some(axis)
    });
    let archive = Single { parts: header.parts(&bytes, 0), growing };
    Ok(contents("NumPy array", vec![header.array], Box::new(archive)))
}

/// The axis along which more values can be added to the end of a file.
fn slowest_axis(array: &Array) -> Option<usize> {
    array.shape.len().checked_sub(1).map(|last| if array.column_major { last } else { 0 })
}

/// The length of that axis when a followed file was first read.
struct Shortest(usize);

/// The one array of a `.npy` file.
struct Single {
    parts: Vec<Part>,
    growing: Option<usize>,
}

impl Archive for Single {
    fn load(&self, arrays: &[usize], _: &Request) -> Result<Vec<Vec<Part>>> {
        Ok(vec![self.parts.clone(); arrays.len()])
    }

    fn growing_axis(&self, _: usize) -> Option<usize> {
        self.growing
    }

    fn is_in_place(&self, _: usize) -> bool {
        true
    }
}

/// One array of an archive.
struct Member {
    header: Header,
    stream: Deflated,
    /// Its length and checksum once inflated; nothing if it is stored as it is.
    inflated: Option<(usize, u32)>,
}

pub fn list_npz(path: &Path, request: &Request) -> Result<Contents> {
    let (bytes, file_length) = Bytes::open(path)?;
    let file = BufReader::new(File::open(path).map_err(|cause| Error::file(path, cause))?);
    let mut zip =
        ZipArchive::new(file).map_err(|_| Error::invalid("not a zip archive, or one that is cut short"))?;
    if zip.len() > MOST_ARRAYS {
        return Err(Error::invalid("the archive holds more than a million files"));
    }
    let (mut members, mut skipped) = (Vec::new(), Vec::new());
    for index in 0..zip.len() {
        request.progress.check()?;
        let file = zip.by_index_raw(index).map_err(damaged)?;
        let name = file.name().map_err(damaged)?;
        let Some(name) = name.strip_suffix(".npy") else { continue };
        let start = file.data_start().unwrap_or(u64::MAX) as usize;
        let end = start.checked_add(file.compressed_size() as usize).filter(|end| *end <= file_length);
        let span = start..end.ok_or_else(|| Error::invalid(format!("the file ends before {name} does")))?;
        let stream = Deflated { bytes: bytes.clone(), span, format: sirocco::Format::Deflate };
        let (length, stored) = (file.size() as usize, stream.span.len());
        let (header, inflated) = match file.compression() {
            _ if file.encrypted() => (Err("encrypted"), None),
            CompressionMethod::Stored => {
                (Header::parse(name, stored, false, |n| bytes.copy(start, n.min(stored)))?, None)
            }
            CompressionMethod::Deflated => {
                stream.check_holds(length)?;
                (Header::parse(name, length, false, |n| stream.head(n))?, Some((length, file.crc32())))
            }
            _ => (Err("compressed in a way that NumPy does not use"), None),
        };
        match header {
            Ok(header) => members.push(Member { header, stream, inflated }),
            Err(what) => skipped.push((name.into(), what.into())),
        }
    }
    let arrays = members.iter().map(|member| member.header.array.clone()).collect();
    Ok(Contents { skipped, ..contents("NumPy archive", arrays, Box::new(members)) })
}

impl Archive for Vec<Member> {
    fn load(&self, arrays: &[usize], request: &Request) -> Result<Vec<Vec<Part>>> {
        let total = arrays.iter().filter_map(|index| self[*index].inflated).map(|(length, _)| length).sum();
        request.progress.begin("Decompressing", total);
        let load = |index: &usize| {
            let Member { header, stream, inflated } = &self[*index];
            let Some((length, checksum)) = *inflated else {
                return Ok(header.parts(&stream.bytes, stream.span.start));
            };
            let mut crc = flate2::Crc::new();
            let bytes = stream.inflate(length, request, |piece| crc.update(piece))?;
            if crc.sum() != checksum {
                return Err(Error::invalid(format!(
                    "{} is damaged: its checksum is wrong",
                    header.array.name
                )));
            }
            Ok(header.parts(&bytes, 0))
        };
        arrays.par_iter().map(load).collect()
    }

    fn is_in_place(&self, index: usize) -> bool {
        self[index].inflated.is_none()
    }
}
