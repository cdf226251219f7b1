//! Computed fields, kept in memory up to a budget and in the temporary file beyond it.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::bytes::{Disk, Room};
use crate::error::Result;
use crate::progress::lock;

/// A matrix with a column for each field. Clones share their columns, and their budget.
#[derive(Clone)]
pub struct Sheet {
    pool: Arc<Pool>,
    columns: Vec<Arc<Column>>,
}

struct Pool {
    points: usize,
    room: Room,
    /// The places of columns that no sheet holds any more.
    free: Mutex<Vec<Place>>,
}

#[derive(Clone)]
enum Place {
    Memory(Arc<Mutex<Vec<f64>>>),
    Disk(Arc<Disk>, u64),
}

struct Column {
    place: Place,
    pool: Arc<Pool>,
}

impl Drop for Column {
    fn drop(&mut self) {
        lock(&self.pool.free).push(self.place.clone());
    }
}

impl Sheet {
    /// No columns yet, and `memory` bytes for those to come.
    pub fn new(points: usize, memory: u64) -> Self {
        let pool = Pool { points, room: Room::new(memory), free: Mutex::default() };
        Self { pool: Arc::new(pool), columns: Vec::new() }
    }

    pub fn points(&self) -> usize {
        self.pool.points
    }

    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    /// Some of the columns, without a copy.
    pub fn select(&self, columns: Range<usize>) -> Self {
        Self { pool: self.pool.clone(), columns: self.columns[columns].to_vec() }
    }

    /// Adds columns, which must be written before they are read.
    pub fn grow(&mut self, count: usize) -> Result<()> {
        let Pool { points, room, free } = &*self.pool;
        let bytes = 8 * *points as u64;
        for _ in 0..count {
            let place = match lock(free).pop() {
                Some(place) => place,
                None if room.take_memory(bytes) => Place::Memory(Arc::new(Mutex::new(vec![0.0; *points]))),
                None => room.take_disk(bytes).map(|(disk, offset)| Place::Disk(disk, offset))?,
            };
            self.columns.push(Arc::new(Column { place, pool: self.pool.clone() }));
        }
        Ok(())
    }

    /// Writes a block, stored column after column, whose first column is number `first`.
    pub fn write(&self, points: Range<usize>, first: usize, values: &[f64]) -> Result<()> {
        for (column, values) in self.columns[first..].iter().zip(values.chunks_exact(points.len())) {
            match &column.place {
                Place::Memory(all) => lock(all)[points.clone()].copy_from_slice(values),
                Place::Disk(disk, offset) => {
                    disk.write(offset + 8 * points.start as u64, bytemuck::cast_slice(values))?;
                }
            }
        }
        Ok(())
    }

    /// Fills `out` with as many columns as it holds, from number `first` on.
    pub fn read(&self, points: Range<usize>, first: usize, out: &mut [f64]) -> Result<()> {
        for (column, out) in self.columns[first..].iter().zip(out.chunks_exact_mut(points.len())) {
            match &column.place {
                Place::Memory(all) => out.copy_from_slice(&lock(all)[points.clone()]),
                Place::Disk(disk, offset) => {
                    disk.read(offset + 8 * points.start as u64, bytemuck::cast_slice_mut(out))?;
                }
            }
        }
        Ok(())
    }

    /// One whole column.
    pub fn field(&self, column: usize) -> Result<Vec<f64>> {
        let mut field = vec![0.0; self.points()];
        self.read(0..self.points(), column, &mut field)?;
        Ok(field)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_past_the_budget_go_to_disk_and_freed_ones_are_used_again() {
        let in_memory =
            |sheet: &Sheet| sheet.columns.iter().filter(|c| matches!(c.place, Place::Memory(_))).count();
        let mut sheet = Sheet::new(10, 2 * 80);
        sheet.grow(5).unwrap();
        let values: Vec<f64> = (0..50).map(f64::from).collect();
        sheet.write(0..10, 0, &values).unwrap();
        assert_eq!(in_memory(&sheet), 2);
        let mut block = [0.0; 4];
        sheet.read(3..5, 1, &mut block).unwrap();
        assert_eq!(block, [13.0, 14.0, 23.0, 24.0]);

        sheet = sheet.select(2..5);
        sheet.grow(3).unwrap();
        assert_eq!(in_memory(&sheet), 2);
        assert_eq!(sheet.field(0).unwrap(), values[20..30]);
    }
}
