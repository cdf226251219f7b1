//! Two facts that `rust-hdf5` does not give: where contiguous values start, and which dimension
//! scales a dataset has. They come from `hdf5-reader`, which knows fewer compression filters.

use std::path::Path;

use hdf5_reader::Hdf5File;
use hdf5_reader::messages::HdfMessage;
use hdf5_reader::messages::layout::DataLayout;
use hdf5_reader::reference::resolve_object_reference;

/// The object headers of a file.
pub struct Headers(Option<Hdf5File>);

impl Headers {
    pub fn open(path: &Path) -> Self {
        Self(Hdf5File::open(path).ok())
    }

    /// The address by which other objects refer to a dataset.
    pub fn address(&self, dataset: &str) -> Option<u64> {
        Some(self.0.as_ref()?.dataset(dataset).ok()?.address())
    }

    /// The address of the first scale of each axis.
    pub fn scales(&self, dataset: &str) -> Vec<Option<u64>> {
        let scales = || {
            let file = self.0.as_ref()?;
            let (dataset, width) = (file.dataset(dataset).ok()?, file.superblock().offset_size);
            let first = |list: &[u8]| {
                resolve_object_reference(
                    &dataset.resolve_vlen_reference_bytes(list, width.into()).ok()?,
                    width,
                )
                .ok()
            };
            Some(
                dataset
                    .attribute("DIMENSION_LIST")
                    .ok()?
                    .raw_data
                    .chunks_exact(dataset.vlen_reference_size())
                    .map(first)
                    .collect(),
            )
        };
        scales().unwrap_or_default()
    }

    /// Where in this file a dataset's `length` bytes start, if they were written in one piece.
    pub fn offset(&self, dataset: &str, length: usize) -> Option<usize> {
        let file = self.0.as_ref()?;
        let header = file.get_or_parse_header(self.address(dataset)?).ok()?;
        let unwritten = u64::MAX >> (64 - 8 * u32::from(file.superblock().offset_size.clamp(1, 8)));
        header.messages.iter().find_map(|message| match message {
            HdfMessage::DataLayout(message) => match message.layout {
                DataLayout::Contiguous { address, size } if address != unwritten && size == length as u64 => {
                    Some(address.saturating_add(file.superblock().base_address) as usize)
                }
                _ => None,
            },
            _ => None,
        })
    }
}
