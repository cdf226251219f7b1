//! NumPy's `.npy` files.

use std::io::Seek;
use std::path::Path;
use std::sync::Arc;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::Contents;
use crate::error::{Error, Result};
use crate::source::bytes::{Bytes, Disk};
use crate::source::dtype::{Dtype, Kind};
use crate::source::strided::Strided;

pub fn list(path: &Path) -> Result<Contents> {
    let failed = |cause| Error::file(path, cause);
    let mut file = std::fs::File::open(path).map_err(failed)?;
    let header = NpyHeader::from_reader(&mut file).map_err(failed)?;
    let bytes = Bytes::Disk(Arc::new(Disk::open(path)?), file.stream_position().map_err(failed)?);
    let DType::Plain(text) = header.dtype() else { return Err(Error::file(path, "not an array of numbers")) };
    let size = text.size_field() as usize;
    let kind = match text.type_char() {
        TypeChar::Bool | TypeChar::Uint => Kind::integer(size, false),
        TypeChar::Int => Kind::integer(size, true),
        TypeChar::Float => Kind::float(size),
        TypeChar::Complex => Kind::float(size / 2),
        _ => None,
    };
    let kind = kind.ok_or_else(|| Error::file(path, "not an array of numbers"))?;
    let dtype = Dtype { kind, big_endian: text.endianness() == Endianness::Big };
    let part = |start| Strided { bytes: bytes.clone(), dtype, start, point_stride: size, frame_stride: size };
    Ok(Contents {
        shape: header.shape().iter().map(|length| *length as usize).collect(),
        column_major: header.order() == Order::Fortran,
        parts: (0..size).step_by(kind.size()).map(part).collect(),
    })
}
