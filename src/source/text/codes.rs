//! Columns whose cells repeat, kept as the different cells and a small number for each row.

use std::collections::HashMap;
use std::hash::Hash;

use crate::error::{Error, Result};
use crate::source::bytes::{Bytes, Room};

/// Numbers different keys in order of first appearance.
#[derive(Clone)]
pub struct Dictionary<K> {
    pub keys: Vec<K>,
    /// Empty for as long as the keys rise, as times mostly do.
    index: HashMap<K, usize>,
    last: usize,
}

impl<K> Default for Dictionary<K> {
    fn default() -> Self {
        Self { keys: Vec::new(), index: HashMap::new(), last: 0 }
    }
}

impl<K: Clone + Hash + Ord> Dictionary<K> {
    #[inline]
    pub fn code(&mut self, key: K) -> usize {
        // Keys mostly cycle or repeat, which spares the look-up.
        if self.keys.get(self.last + 1) == Some(&key) {
            self.last += 1;
        } else if self.keys.get(self.last) != Some(&key) {
            self.last = self.look_up(key);
        }
        self.last
    }

    fn look_up(&mut self, key: K) -> usize {
        if !self.index.is_empty() || self.keys.last().is_some_and(|last| *last >= key) {
            if self.index.is_empty() {
                self.index.extend(self.keys.iter().cloned().zip(0..));
            }
            if let Some(code) = self.index.get(&key) {
                return *code;
            }
            self.index.insert(key.clone(), self.keys.len());
        }
        self.keys.push(key);
        self.keys.len() - 1
    }
}

/// Which of some different cells each row has. Codes count up in order of first appearance.
#[derive(Clone, Default)]
pub struct Codes {
    /// The first row with each code.
    pub firsts: Vec<usize>,
    /// For each block of the table, its codes as u32 and their count.
    blocks: Vec<(Bytes, usize)>,
    rows: usize,
}

impl Codes {
    /// Adds the codes of the table's next block.
    pub fn push(&mut self, codes: impl ExactSizeIterator<Item = usize>, room: &Room) -> Result<()> {
        let count = codes.len();
        let mut bytes = vec![[0; 4]; count];
        for ((row, code), bytes) in (self.rows..).zip(codes).zip(&mut bytes) {
            if code == self.firsts.len() {
                self.firsts.push(row);
            }
            *bytes = (code as u32).to_ne_bytes();
        }
        u32::try_from(self.firsts.len())
            .map_err(|_| Error::invalid("a column has too many different cells"))?;
        self.blocks.push((room.keep(bytes.into_flattened())?, count));
        self.rows += count;
        Ok(())
    }

    /// Those of one block, with any rows of totals that were dropped from its end.
    pub fn block(&self, index: usize) -> Result<Vec<u32>> {
        let (bytes, count) = &self.blocks[index];
        let mut codes = vec![0; *count];
        bytes.read(0, bytemuck::cast_slice_mut(&mut codes))?;
        Ok(codes)
    }

    /// Codes for the keys of each block in turn, unless more than `most` of them differ.
    pub fn of<K: Clone + Hash + Ord>(
        blocks: impl Iterator<Item = Result<Vec<K>>>,
        most: usize,
        room: &Room,
    ) -> Result<Option<Self>> {
        let (mut codes, mut dictionary) = (Self::default(), Dictionary::default());
        for keys in blocks {
            codes.push(keys?.into_iter().map(|key| dictionary.code(key)), room)?;
            if codes.firsts.len() > most {
                return Ok(None);
            }
        }
        Ok(Some(codes))
    }
}

/// A column of text or of dates.
#[derive(Clone, Default)]
pub struct Coded<T> {
    /// The cell of each code.
    pub distinct: Vec<T>,
    pub codes: Codes,
}

impl<T> Coded<T> {
    /// Forgets the cells that only rows from this one on have.
    pub fn truncate(&mut self, rows: usize) {
        let kept = self.codes.firsts.partition_point(|first| *first < rows);
        self.codes.firsts.truncate(kept);
        self.distinct.truncate(kept);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn a_code_is_the_place_of_first_appearance(keys in proptest::collection::vec(0..12u8, 0..40)) {
            let (mut dictionary, mut seen) = (Dictionary::default(), Vec::new());
            for key in keys {
                if !seen.contains(&key) {
                    seen.push(key);
                }
                assert_eq!(seen[dictionary.code(key)], key);
            }
            assert_eq!(dictionary.keys, seen);
        }
    }
}
