//! What every array format says about its file, and how it hands over values.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::source::bytes::Bytes;
use crate::source::dtype::{Dtype, Kind};
use crate::source::{Request, shape_text};

/// The most arrays that one file may list.
pub const MOST_ARRAYS: usize = 1_000_000;

/// Levels of structs and cells.
const DEEPEST: usize = 32;

/// Fails if a file nests too deep, or has listed too many arrays.
pub fn check_limits(depth: usize, listed: usize) -> Result<()> {
    match depth > DEEPEST || listed > MOST_ARRAYS {
        true => {
            Err(Error::invalid("the file nests more than 32 levels deep or holds more than a million arrays"))
        }
        false => Ok(()),
    }
}

/// The numeric arrays of a file.
pub struct Contents {
    /// For people: `NumPy array`.
    pub format: &'static str,
    pub habit: Habit,
    pub arrays: Vec<Array>,
    /// Those of the file as a whole.
    pub attributes: Attributes,
    /// Names of what is not a numeric array, and why.
    pub skipped: Vec<(String, String)>,
    pub archive: Box<dyn Archive>,
}

/// The conventions that a file's own tools follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Habit {
    Plain,
    /// Time comes last, and flat frames are reshaped column by column.
    Matlab,
    /// Values that were never written hold a default fill value.
    NetCdf,
}

/// Gives the values of a file's arrays.
pub trait Archive {
    /// For each of `arrays`, by its place in the list, the real part and then any imaginary part.
    fn load(&self, arrays: &[usize], request: &Request) -> Result<Vec<Vec<Part>>>;

    /// The axis along which an array is being added to, or was meant to be, if the file shows one.
    fn growing_axis(&self, _array: usize) -> Option<usize> {
        None
    }

    /// How far along an axis an array was written, if the rest may never have been.
    fn written(&self, _array: usize, _axis: usize, _request: &Request) -> Result<Option<Written>> {
        Ok(None)
    }

    /// Whether an array is loaded without decoding it.
    fn is_in_place(&self, _array: usize) -> bool {
        false
    }
}

/// What an array that ends in blank frames shows of a run that stopped early.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    /// The frames that have room in the file. Any others were never written.
    pub stored: usize,
    /// The frames before the blank ones.
    pub filled: usize,
    pub blanks: Blanks,
}

/// What the blank frames among the stored ones are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blanks {
    /// Zeros that fit the data before them.
    Data,
    /// Zeros that start abruptly, as they do where a run stopped or a source was switched off.
    Doubtful,
    Unwritten,
}

/// Arrays whose values are ready to be read.
impl Archive for Vec<Vec<Part>> {
    fn load(&self, arrays: &[usize], _: &Request) -> Result<Vec<Vec<Part>>> {
        Ok(arrays.iter().map(|index| self[*index].clone()).collect())
    }

    fn is_in_place(&self, _array: usize) -> bool {
        true
    }
}

/// An array, without its values.
#[derive(Clone, Debug)]
pub struct Array {
    /// With the groups or structs that hold it: `flow/u`, `data.u`.
    pub name: String,
    /// As the file's own tools print it.
    pub shape: Vec<usize>,
    pub kind: Kind,
    pub complex: bool,
    pub column_major: bool,
    /// A name for each axis, which may be empty; or no names at all.
    pub dimensions: Vec<String>,
    pub attributes: Attributes,
}

impl Array {
    /// A real array in C order. Fails if its size cannot even be counted.
    pub fn new(name: impl Into<String>, shape: impl IntoIterator<Item = u64>, kind: Kind) -> Result<Self> {
        let (name, shape): (String, Vec<usize>) =
            (name.into(), shape.into_iter().map(|n| n as usize).collect());
        // Leaves room for 16 bytes a value and for offsets, so that no later product overflows.
        let count = shape.iter().try_fold(1usize, |count, length| count.checked_mul(*length.max(&1)));
        if shape.len() > 32 || count.is_none_or(|count| count > usize::MAX >> 8) {
            return Err(Error::invalid(format!("the header gives {name} an impossible shape")));
        }
        let (dimensions, attributes) = Default::default();
        Ok(Self { name, shape, kind, complex: false, column_major: false, dimensions, attributes })
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The number of axes longer than 1.
    pub fn rank(&self) -> usize {
        self.shape.iter().filter(|length| **length > 1).count()
    }

    /// Bytes per value.
    pub fn item_size(&self) -> usize {
        self.kind.size() * if self.complex { 2 } else { 1 }
    }

    /// NumPy's name for the type of its values.
    pub fn type_name(&self) -> String {
        if self.complex { format!("complex{}", 8 * self.item_size()) } else { self.kind.name() }
    }

    pub fn dimension(&self, axis: usize) -> Option<&str> {
        self.dimensions.get(axis).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// Whether it holds the positions along the dimension of its own name.
    pub fn is_scale(&self) -> bool {
        self.shape.len() == 1 && self.dimension(0) == Some(&self.name)
    }

    /// Its numbers, if they lie `spacing` bytes apart from `start` on without gaps between rows.
    pub fn part(&self, bytes: &Bytes, dtype: Dtype, start: usize, spacing: usize) -> Part {
        let faster =
            |axis: usize| if self.column_major { &self.shape[..axis] } else { &self.shape[axis + 1..] };
        let strides = (0..self.shape.len()).map(|axis| spacing * faster(axis).iter().product::<usize>());
        Part { bytes: bytes.clone(), dtype, start, strides: strides.collect() }
    }

    /// Its parts, if each imaginary part directly follows its real part.
    pub fn interleaved(&self, bytes: &Bytes, big_endian: bool, start: usize) -> Vec<Part> {
        let dtype = Dtype { kind: self.kind, big_endian };
        let offsets = (0..self.item_size()).step_by(self.kind.size());
        offsets.map(|offset| self.part(bytes, dtype, start + offset, self.item_size())).collect()
    }

    /// Fails unless `available` bytes hold `needed`.
    pub fn check_fits(&self, needed: usize, available: u64) -> Result<()> {
        if needed as u64 <= available {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the file is cut short: {} ({} {}) needs {} bytes, and only {} are there",
            self.name,
            shape_text(&self.shape),
            self.type_name(),
            crate::text::grouped(needed),
            crate::text::grouped(available as usize),
        )))
    }
}

/// Where the real or the imaginary parts of an array lie.
#[derive(Clone, Debug)]
pub struct Part {
    pub bytes: Bytes,
    pub dtype: Dtype,
    pub start: usize,
    /// Bytes between neighbours along each axis.
    pub strides: Vec<usize>,
}

impl Part {
    /// The bytes from its first number to the end of its last.
    pub fn extent(&self, shape: &[usize]) -> usize {
        let last: usize =
            shape.iter().zip(&self.strides).map(|(n, stride)| n.saturating_sub(1) * stride).sum();
        last + self.dtype.kind.size()
    }
}

/// Metadata by name.
#[derive(Clone, Debug, Default)]
pub struct Attributes(pub BTreeMap<String, Attribute>);

#[derive(Clone, Debug)]
pub enum Attribute {
    Text(String),
    Integers(Vec<f64>),
    Reals(Vec<f64>),
}

impl Attributes {
    pub fn text(&self, name: &str) -> Option<&str> {
        match self.0.get(name)? {
            Attribute::Text(text) => Some(text.trim_matches(['\0', ' '])).filter(|text| !text.is_empty()),
            _ => None,
        }
    }

    /// Empty if there is no such attribute.
    pub fn numbers(&self, name: &str) -> &[f64] {
        match self.0.get(name) {
            Some(Attribute::Integers(numbers) | Attribute::Reals(numbers)) => numbers,
            _ => &[],
        }
    }

    /// The name and value of the first single number whose name passes `test`.
    pub fn find(&self, test: impl Fn(&str) -> bool) -> Option<(&str, f64)> {
        self.0.keys().filter(|name| test(name)).find_map(|name| match self.numbers(name) {
            [value] => Some((name.as_str(), *value)),
            _ => None,
        })
    }

    pub fn unit(&self) -> Option<&str> {
        self.text("units").or_else(|| self.text("unit"))
    }
}
