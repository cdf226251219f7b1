//! The rows of a long table in groups: those of one time, or those of one location.

use super::super::codes::{Codes, Dictionary, local};
use super::super::table::Table;
use crate::error::Result;
use crate::source::Request;

/// Rows that agree in some columns.
#[derive(Clone)]
pub struct Groups {
    pub codes: Codes,
    /// The first row of each group, which is all that times and places are read from.
    pub firsts: Table,
}

impl Groups {
    /// `None` if there would be more than `most`.
    pub fn new(table: &Table, columns: &[usize], most: usize, request: &Request) -> Result<Option<Self>> {
        let mut so_far: Option<Codes> = None;
        for &column in columns {
            let keys = |block: usize| {
                request.progress.check()?;
                // Adding zero turns -0 into 0.
                Ok(table.block(column, block)?.into_iter().map(|value| (value + 0.0).to_bits()))
            };
            let blocks = table.numbers.blocks.len();
            let codes = match (&so_far, table.codes(column)) {
                (None, Some(codes)) => Some(codes.clone()).filter(|codes| codes.firsts.len() <= most),
                (None, None) => Codes::of(blocks, keys, most, request.room)?,
                (Some(before), _) => {
                    let pairs = |block| Ok(before.block(block)?.into_iter().zip(keys(block)?));
                    Codes::of(blocks, pairs, most, request.room)?
                }
            };
            if codes.is_none() {
                return Ok(None);
            }
            so_far = codes;
        }
        so_far.map(|codes| Ok(Self { firsts: table.select(&codes.firsts)?, codes })).transpose()
    }

    /// The groups cut into runs of neighbouring rows.
    pub fn in_runs(&self, table: &Table, request: &Request) -> Result<Self> {
        let (mut codes, mut dictionary, mut run, mut last) =
            (Codes::default(), Dictionary::default(), 0usize, 0);
        for (block, span) in table.spans().enumerate() {
            let run_of = |code: &u32| {
                run += usize::from(std::mem::replace(&mut last, *code) != *code);
                run
            };
            let runs = local(self.codes.block(block)?[..span.len()].iter().map(run_of));
            codes.push(runs, &mut dictionary, request.room)?;
        }
        Ok(Self { firsts: table.select(&codes.firsts)?, codes })
    }

    pub fn count(&self) -> usize {
        self.firsts.rows()
    }
}
