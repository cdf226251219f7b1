//! Columns whose cells repeat, kept as the different cells and a small number for each row.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::ControlFlow::{Break, Continue};

use super::ordered;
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
    blocks: Vec<Block>,
    rows: usize,
}

/// The codes of one block of the table, as u32.
#[derive(Clone)]
struct Block {
    bytes: Bytes,
    words: usize,
    /// They are kept as runs: a first code, a step of 0 or 1, and a length. Tables in any regular
    /// order then take next to no room.
    in_runs: bool,
}

/// The different keys of a block in order of first appearance, and the place of each row's among them.
pub type Local<K> = (Vec<K>, Vec<u32>);

/// Codes one block on its own, as threads can at once.
pub fn local<K: Clone + Hash + Ord>(keys: impl Iterator<Item = K>) -> Local<K> {
    let mut dictionary = Dictionary::default();
    let codes = keys.map(|key| dictionary.code(key) as u32).collect();
    (dictionary.keys, codes)
}

/// The runs of [`Block::in_runs`], if they are shorter than the codes.
fn runs(mut codes: &[u32]) -> Option<Vec<u32>> {
    let (mut runs, most) = (Vec::new(), codes.len());
    while let [first, rest @ ..] = codes {
        let step = u32::from(rest.first() == Some(&first.wrapping_add(1)));
        let length =
            codes.iter().zip(0..).take_while(|(code, k)| **code == first.wrapping_add(k * step)).count();
        runs.extend([*first, step, length as u32]);
        codes = codes.get(length..).filter(|_| runs.len() < most)?;
    }
    Some(runs)
}

impl Codes {
    /// Adds the table's next block. `dictionary` has the keys of those before it.
    pub fn push<K: Clone + Hash + Ord>(
        &mut self,
        (keys, mut codes): Local<K>,
        dictionary: &mut Dictionary<K>,
        room: &Room,
    ) -> Result<()> {
        let shared = keys.into_iter().map(|key| u32::try_from(dictionary.code(key)));
        let shared: Vec<u32> = shared
            .collect::<std::result::Result<_, _>>()
            .map_err(|_| Error::invalid("a column has too many different cells"))?;
        for (row, code) in (self.rows..).zip(&mut codes) {
            *code = shared[*code as usize];
            if *code as usize == self.firsts.len() {
                self.firsts.push(row);
            }
        }
        self.rows += codes.len();
        let runs = runs(&codes);
        let words = runs.as_ref().unwrap_or(&codes);
        let bytes = room.keep(bytemuck::cast_slice(words).to_vec())?;
        self.blocks.push(Block { bytes, words: words.len(), in_runs: runs.is_some() });
        Ok(())
    }

    /// Those of one block, with any rows of totals that were dropped from its end.
    pub fn block(&self, index: usize) -> Result<Vec<u32>> {
        let block = &self.blocks[index];
        let mut words = vec![0u32; block.words];
        block.bytes.read(0, bytemuck::cast_slice_mut(&mut words))?;
        if !block.in_runs {
            return Ok(words);
        }
        let mut codes = Vec::with_capacity(words.iter().skip(2).step_by(3).sum::<u32>() as usize);
        for [first, step, length] in words.as_chunks().0 {
            codes.extend((0..*length).map(|k| first + k * step));
        }
        Ok(codes)
    }

    /// Codes for the `keys` of each of some blocks, unless more than `most` of them differ.
    pub fn of<K: Clone + Hash + Ord + Send, I: Iterator<Item = K>>(
        blocks: usize,
        keys: impl Fn(usize) -> Result<I> + Sync,
        most: usize,
        room: &Room,
    ) -> Result<Option<Self>> {
        let (mut codes, mut dictionary) = (Self::default(), Dictionary::default());
        let take = |block| {
            codes.push(block, &mut dictionary, room)?;
            Ok(if codes.firsts.len() > most { Break(()) } else { Continue(()) })
        };
        let ended = ordered::until(0..blocks, |block| keys(block).map(local), take)?;
        Ok(ended.is_continue().then_some(codes))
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

        #[test]
        fn blocks_give_back_their_codes(runs in proptest::collection::vec((0..9u32, 0..3u32, 1..20u32), 2..9)) {
            let keys = Vec::from_iter(runs.iter().flat_map(|&(first, step, length)| (0..length).map(move |k| first + k * step)));
            let blocks = Vec::from_iter(keys.chunks(25));
            let codes = Codes::of(blocks.len(), |block| Ok(blocks[block].iter()), 99, &Room::new(0)).unwrap().unwrap();
            let all = (0..blocks.len()).flat_map(|block| codes.block(block).unwrap());
            assert_eq!(Vec::from_iter(all.map(|code| keys[codes.firsts[code as usize]])), keys);
        }
    }
}
