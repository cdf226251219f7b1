//! NumPy's `.npy` format, version 1.0, written piece by piece.

use std::marker::PhantomData;

use super::file::Draft;
use crate::error::Result;
use crate::linalg::Scalar;

const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// The values start at a multiple of this.
const ALIGNMENT: usize = 64;

/// Writes a float64 or complex128 array. `pieces` follow one another in C order, the last axis fastest.
pub fn write<T: Scalar, P: AsRef<[T]>>(
    file: &mut Draft,
    shape: &[usize],
    pieces: impl IntoIterator<Item = Result<P>>,
) -> Result<()> {
    begin::<T>(file, shape)?;
    let mut written = 0;
    for piece in pieces {
        let piece = piece?;
        file.write(bytemuck::cast_slice(piece.as_ref()))?;
        written += piece.as_ref().len();
    }
    match written == shape.iter().product::<usize>() {
        true => Ok(()),
        false => Err(file.error(format!("{written} values do not fill the shape {shape:?}"))),
    }
}

/// An array whose values are written in any order, from any thread, by their index in C order.
pub struct Slots<'a, T> {
    file: &'a Draft,
    start: usize,
    kind: PhantomData<T>,
}

impl<'a, T: Scalar> Slots<'a, T> {
    pub fn new(file: &'a mut Draft, shape: &[usize]) -> Result<Self> {
        begin::<T>(file, shape).map(|start| Self { file, start, kind: PhantomData })
    }

    fn position(&self, index: usize) -> u64 {
        (self.start + index * size_of::<T>()) as u64
    }

    pub fn put(&self, index: usize, values: &[T]) -> Result<()> {
        self.file.write_at(self.position(index), bytemuck::cast_slice(values))
    }

    pub fn get(&self, index: usize, values: &mut [T]) -> Result<()> {
        self.file.read_at(self.position(index), bytemuck::cast_slice_mut(values))
    }
}

/// Writes the header, and gives its length.
fn begin<T: Scalar>(file: &mut Draft, shape: &[usize]) -> Result<usize> {
    file.needs(shape.iter().fold(size_of::<T>() as u64, |size, length| size.saturating_mul(*length as u64)))?;
    let header = header(if T::COMPLEX { "c16" } else { "f8" }, shape);
    file.write(&header).map(|()| header.len())
}

fn header(kind: &str, shape: &[usize]) -> Vec<u8> {
    let order = if cfg!(target_endian = "little") { '<' } else { '>' };
    let lengths: String = shape.iter().map(|length| format!("{length},")).collect();
    let fields = format!("{{'descr': '{order}{kind}', 'fortran_order': False, 'shape': ({lengths})}}");
    let before = MAGIC.len() + size_of::<u16>();
    let length = (before + fields.len() + 1).next_multiple_of(ALIGNMENT) - before;
    [MAGIC, &(length as u16).to_le_bytes(), format!("{fields:0$}\n", length - 1).as_bytes()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::export::file::Existing;
    use crate::linalg::C64;

    #[test]
    fn another_reader_finds_the_shape_and_the_values() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.npy");
        let mut file = Draft::new(&path, Existing::Keep).unwrap();
        write(&mut file, &[2, 3], [Ok(vec![1.0, 2.0]), Ok(vec![3.0, 4.0, 5.0, 6.0])]).unwrap();
        file.finish().unwrap();
        let bytes = std::fs::read(&path).unwrap();
        assert_eq!((bytes.len() - 48) % ALIGNMENT, 0);
        let array = npyz::NpyFile::new(&bytes[..]).unwrap();
        assert_eq!(array.shape(), [2, 3]);
        assert_eq!(array.into_vec::<f64>().unwrap(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);

        let mut file = Draft::new(&path, Existing::Replace).unwrap();
        write(&mut file, &[1], [Ok([C64::new(1.0, -2.0)])]).unwrap();
        file.finish().unwrap();
        let bytes = std::fs::read(&path).unwrap();
        assert_eq!(npyz::NpyFile::new(&bytes[..]).unwrap().dtype().descr(), "'<c16'");
        assert!(bytes.ends_with(&[1f64.to_le_bytes(), (-2f64).to_le_bytes()].concat()));

        assert!(write(&mut Draft::new(&path, Existing::Replace).unwrap(), &[2], [Ok([1.0])]).is_err());
    }
}
