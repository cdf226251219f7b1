//! NetCDF 3 files, whose values are read in place. NetCDF 4 is HDF5.

use std::path::Path;
use std::sync::Arc;

use hdf5_reader::storage::FileStorage;
use netcdf_reader::classic::data::compute_record_stride;
use netcdf_reader::{NcAttrValue, NcAttribute, NcFile, NcType};

use super::contents::{Array, Attribute, Attributes, Contents, Habit};
use super::guard::{damaged, guarded};
use super::hdf5;
use crate::error::{Error, Result};
use crate::source::Request;
use crate::source::bytes::Bytes;
use crate::source::dtype::Kind;

pub fn list(path: &Path, request: &Request) -> Result<Contents> {
    let (bytes, length) = Bytes::open(path)?;
    if hdf5::starts_in(&bytes, length) {
        return hdf5::list(path, request).map(|contents| Contents {
            format: "NetCDF 4",
            habit: Habit::NetCdf,
            ..contents
        });
    }
    if bytes.copy(0, length.min(3))? != b"CDF" {
        return Err(Error::invalid("not a NetCDF file: it does not start as one"));
    }
    guarded(|| {
        // Opening by path would map the file into memory.
        let file =
            NcFile::from_storage(Arc::new(FileStorage::open(path).map_err(damaged)?)).map_err(damaged)?;
        let variables = file.variables().map_err(damaged)?;
        let record = compute_record_stride(variables).map_err(damaged)? as usize;
        let (mut arrays, mut values, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for variable in variables {
            let Some(kind) = kind(variable.dtype()) else {
                skipped.push((variable.name.clone(), "text".into()));
                continue;
            };
            let mut array = Array::new(&variable.name, variable.shape(), kind)?;
            array.dimensions = variable.dimensions.iter().map(|dimension| dimension.name.clone()).collect();
            array.attributes = attributes(&variable.attributes);
            let start = (variable.data_offset as usize).min(length);
            let mut parts = array.interleaved(&bytes, true, start);
            // Each record holds one frame of every variable that grows.
            if variable.is_record_var {
                array.check_fits(array.shape[0].saturating_sub(1).saturating_mul(record), length as u64)?;
                parts[0].strides[0] = record.min(length);
            }
            if array.count() > 0 {
                array.check_fits(parts[0].extent(&array.shape), (length - start) as u64)?;
            }
            arrays.push(array);
            values.push(parts);
        }
        let attributes = attributes(file.global_attributes().map_err(damaged)?);
        Ok(Contents {
            format: "NetCDF 3",
            habit: Habit::NetCdf,
            arrays,
            attributes,
            skipped,
            archive: Box::new(values),
        })
    })
}

fn kind(dtype: &NcType) -> Option<Kind> {
    Some(match dtype {
        NcType::Byte => Kind::I8,
        NcType::UByte => Kind::U8,
        NcType::Short => Kind::I16,
        NcType::UShort => Kind::U16,
        NcType::Int => Kind::I32,
        NcType::UInt => Kind::U32,
        NcType::Int64 => Kind::I64,
        NcType::UInt64 => Kind::U64,
        NcType::Float => Kind::F32,
        NcType::Double => Kind::F64,
        _ => return None,
    })
}

fn attributes(list: &[NcAttribute]) -> Attributes {
    let value = |value: &NcAttrValue| match value {
        NcAttrValue::Chars(text) => Some(Attribute::Text(text.clone())),
        NcAttrValue::Floats(_) | NcAttrValue::Doubles(_) => value.as_f64_vec().map(Attribute::Reals),
        _ => value.as_f64_vec().map(Attribute::Integers),
    };
    Attributes(
        list.iter()
            .filter_map(|attribute| Some((attribute.name.clone(), value(&attribute.value)?)))
            .collect(),
    )
}
