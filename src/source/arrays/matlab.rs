//! MATLAB files of versions 5 to 7, after MathWorks' "MAT-File Format". Version 7.3 is HDF5.
//!
//! A file is a 128-byte header and a row of elements. An element is a tag (type and length) and its
//! data, padded to 8 bytes. A matrix element holds further elements: flags, shape, name and values.

use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::contents::{Archive, Array, Contents, Habit, Part, check_limits};
use super::hdf5;
use super::inflate::Deflated;
use crate::error::{Error, Result};
use crate::source::Request;
use crate::source::bytes::Bytes;
use crate::source::dtype::{Dtype, Kind};

const HEADER: usize = 128;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const CELL: u32 = 1;
const STRUCT: u32 = 2;
const OPAQUE: u32 = 17;
const COMPLEX_FLAG: u32 = 0x800;
/// Bytes of a name, a shape or a struct's field names.
const LONGEST_LABEL: usize = 1 << 20;
/// Enough for the flags, shape and name of a matrix.
const PREAMBLE: usize = 1024;

pub fn list(path: &Path, request: &Request) -> Result<Contents> {
    let (bytes, length) = Bytes::open(path)?;
    if hdf5::starts_in(&bytes, length) {
        return hdf5::list(path, request);
    }
    let big_endian = match &bytes.copy(0, HEADER.min(length))?.get(124..) {
        Some([0, 1, b'I', b'M']) => false,
        Some([1, 0, b'M', b'I']) => true,
        Some([0, 2, b'I', b'M']) => return Err(Error::invalid("the file is cut short or damaged")),
        _ => return Err(Error::invalid("not a MATLAB file of version 5 or later; save it again with -v7")),
    };
    let mut found = Found::default();
    let mut file = Elements { bytes, span: HEADER..length, big_endian };
    // MATLAB may pad the end of a file.
    while file.span.len() >= 8 {
        request.progress.check()?;
        match file.next()? {
            (MATRIX, matrix) => found.matrix(matrix, None, 0)?,
            (COMPRESSED, element) => found.compressed(element, request)?,
            _ => return Err(damaged("a variable is not where one should be")),
        }
    }
    let Found { arrays, values, skipped } = found;
    let attributes = Default::default();
    Ok(Contents {
        format: "MATLAB file",
        habit: Habit::Matlab,
        arrays,
        attributes,
        skipped,
        archive: Box::new(values),
    })
}

fn damaged(cause: &str) -> Error {
    Error::invalid(format!("the file is damaged: {cause}"))
}

/// A stretch of bytes that holds elements, or the data of one.
#[derive(Clone)]
struct Elements {
    bytes: Bytes,
    span: Range<usize>,
    big_endian: bool,
}

impl Elements {
    fn word(&self, raw: [u8; 4]) -> u32 {
        if self.big_endian { u32::from_be_bytes(raw) } else { u32::from_le_bytes(raw) }
    }

    /// The type, data and end of the next element, whether or not those bytes are there.
    fn tag(&self) -> Result<(u32, Range<usize>, usize)> {
        if self.span.len() < 8 {
            return Err(damaged("a variable ends early"));
        }
        let (mut tag, start) = ([[0; 4]; 2], self.span.start);
        self.bytes.read(start, tag.as_flattened_mut())?;
        let (kind, length) = (self.word(tag[0]), self.word(tag[1]) as usize);
        Ok(match kind >> 16 {
            0 if kind == COMPRESSED => (kind, start + 8..start + 8 + length, start + 8 + length),
            0 => (kind, start + 8..start + 8 + length, start + 8 + length.next_multiple_of(8)),
            // Up to four bytes of data share the tag.
            short => (kind & 0xffff, start + 4..start + 4 + (short as usize).min(4), start + 8),
        })
    }

    /// Takes the next element, and gives its type and data.
    fn next(&mut self) -> Result<(u32, Self)> {
        let (kind, span, end) = self.tag()?;
        if span.end > self.span.end {
            return Err(Error::invalid(
                "the file is cut short: a variable promises more bytes than there are",
            ));
        }
        self.span.start = end.min(self.span.end);
        Ok((kind, Self { span, ..self.clone() }))
    }

    /// The data of the next element, which is short.
    fn label(&mut self) -> Result<Vec<u8>> {
        match self.next()?.1.span {
            span if span.len() > LONGEST_LABEL => Err(damaged("a name or shape is too long")),
            span => self.bytes.copy(span.start, span.len()),
        }
    }

    fn words(&mut self) -> Result<Vec<u32>> {
        Ok(self.label()?.as_chunks().0.iter().map(|raw| self.word(*raw)).collect())
    }

    /// Takes what a matrix starts with.
    fn preamble(&mut self) -> Result<Preamble> {
        let flags = self.words()?.first().copied().ok_or_else(|| damaged("a variable has no class"))?;
        let class = flags & 0xff;
        let shape = if class == OPAQUE { Vec::new() } else { self.words()? };
        Ok(Preamble { class, complex: flags & COMPLEX_FLAG != 0, shape, name: text(&self.label()?) })
    }

    /// Takes the values of a numeric matrix. MATLAB stores them in the smallest type that holds them.
    fn parts(&mut self, array: &Array) -> Result<Vec<Part>> {
        let mut part = || {
            let (stored, data) = self.next()?;
            let kind = stored_kind(stored).ok_or_else(|| damaged("values are of no known type"))?;
            if data.span.len() != array.count() * kind.size() {
                return Err(damaged(&format!("{} has more or fewer values than its shape says", array.name)));
            }
            Ok(array.part(
                &data.bytes,
                Dtype { kind, big_endian: data.big_endian },
                data.span.start,
                kind.size(),
            ))
        };
        (0..=usize::from(array.complex)).map(|_| part()).collect()
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|byte| *byte == 0).next().unwrap_or_default()).into()
}

fn stored_kind(element_type: u32) -> Option<Kind> {
    use Kind::*;
    let kinds =
        [(1, I8), (2, U8), (3, I16), (4, U16), (5, I32), (6, U32), (7, F32), (9, F64), (12, I64), (13, U64)];
    kinds.into_iter().find(|(code, _)| *code == element_type).map(|(_, kind)| kind)
}

struct Preamble {
    class: u32,
    complex: bool,
    shape: Vec<u32>,
    name: String,
}

impl Preamble {
    /// The array, if the class is numeric.
    fn array(&self, name: &str) -> Result<Option<Array>> {
        use Kind::*;
        let kinds = [F64, F32, I8, U8, I16, U16, I32, U32, I64, U64];
        let Some(kind) = self.class.checked_sub(6).and_then(|class| kinds.get(class as usize)) else {
            return Ok(None);
        };
        let array = Array::new(name, self.shape.iter().map(|length| u64::from(*length)), *kind)?;
        Ok(Some(Array { complex: self.complex, column_major: true, ..array }))
    }

    fn description(&self) -> &'static str {
        match self.class {
            4 => "text",
            5 => "a sparse matrix; save full() of it",
            _ => "a MATLAB object",
        }
    }
}

enum Values {
    Ready(Vec<Part>),
    /// A matrix element of `length` bytes that is inflated only if it is wanted.
    Deflated {
        stream: Deflated,
        length: usize,
        big_endian: bool,
        array: Box<Array>,
    },
}

#[derive(Default)]
struct Found {
    arrays: Vec<Array>,
    values: Vec<Values>,
    skipped: Vec<(String, String)>,
}

impl Found {
    fn compressed(&mut self, element: Elements, request: &Request) -> Result<()> {
        let Elements { bytes, span, big_endian } = element;
        let stream = Deflated { bytes, span, format: sirocco::Format::Zlib };
        let head = stream.head(PREAMBLE)?;
        let mut head = Elements { span: 0..head.len(), bytes: head.into(), big_endian };
        let (MATRIX, Range { start, end: length }, _) = head.tag()? else {
            return Err(damaged("a variable is not a matrix"));
        };
        stream.check_holds(length)?;
        head.span.start = start;
        let preamble = head.preamble()?;
        match preamble.array(&preamble.name)? {
            // The nameless variable at the end holds the innards of objects.
            _ if preamble.name.is_empty() => {}
            Some(array) => {
                array.check_fits(array.count(), length as u64)?;
                self.arrays.push(array.clone());
                self.values.push(Values::Deflated { stream, length, big_endian, array: array.into() });
            }
            // A field can only be found by inflating all those before it.
            None if [CELL, STRUCT].contains(&preamble.class) => {
                request.progress.begin("Decompressing", length);
                let bytes = stream.inflate(length, request, |_| ())?;
                self.matrix(Elements { bytes, span: start..length, big_endian }, None, 0)?;
            }
            None => self.skipped.push((preamble.name.clone(), preamble.description().into())),
        }
        Ok(())
    }

    /// Lists a matrix, under the name that its struct or cell gives it, or else its own.
    fn matrix(&mut self, mut matrix: Elements, name: Option<String>, depth: usize) -> Result<()> {
        check_limits(depth, self.arrays.len() + self.skipped.len())?;
        if matrix.span.is_empty() {
            return Ok(());
        }
        let preamble = matrix.preamble()?;
        let name = name.unwrap_or_else(|| preamble.name.clone());
        let count =
            preamble.shape.iter().fold(1usize, |count, length| count.saturating_mul(*length as usize));
        match (preamble.array(&name)?, preamble.class) {
            _ if name.is_empty() => {}
            (Some(array), _) => {
                self.values.push(Values::Ready(matrix.parts(&array)?));
                self.arrays.push(array);
            }
            (_, CELL) => {
                for i in 1..=count {
                    self.matrix(matrix.next()?.1, Some(format!("{name}{{{i}}}")), depth + 1)?;
                }
            }
            (_, STRUCT) => {
                let width = matrix.words()?.first().map_or(1, |width| (*width as usize).max(1));
                let fields: Vec<String> = matrix.label()?.chunks(width).map(text).collect();
                for (i, field) in fields.iter().cycle().take(count.saturating_mul(fields.len())).enumerate() {
                    let place =
                        if count == 1 { String::new() } else { format!("({})", i / fields.len() + 1) };
                    self.matrix(matrix.next()?.1, Some(format!("{name}{place}.{field}")), depth + 1)?;
                }
            }
            _ => self.skipped.push((name, preamble.description().into())),
        }
        Ok(())
    }
}

impl Archive for Vec<Values> {
    fn load(&self, arrays: &[usize], request: &Request) -> Result<Vec<Vec<Part>>> {
        let length =
            |index: &usize| if let Values::Deflated { length, .. } = self[*index] { length } else { 0 };
        request.progress.begin("Decompressing", arrays.iter().map(length).sum());
        let load = |index: &usize| match &self[*index] {
            Values::Ready(parts) => Ok(parts.clone()),
            Values::Deflated { stream, length, big_endian, array } => {
                let bytes = stream.inflate(*length, request, |_| ())?;
                let mut matrix = Elements { bytes, span: 0..*length, big_endian: *big_endian }.next()?.1;
                matrix.preamble()?;
                matrix.parts(array)
            }
        };
        arrays.par_iter().map(load).collect()
    }

    fn is_in_place(&self, index: usize) -> bool {
        matches!(self[index], Values::Ready(_))
    }
}
