//! Which line of its file each row of a table came from.

/// Rows mostly follow one another, so only the breaks are kept.
#[derive(Clone, Default)]
pub struct Lines {
    /// The first row of each unbroken stretch, and its line.
    stretches: Vec<(usize, usize)>,
    pub rows: usize,
}

impl Lines {
    pub fn push(&mut self, line: usize) {
        if self.stretches.last().is_none_or(|(row, first)| first + (self.rows - row) != line) {
            self.stretches.push((self.rows, line));
        }
        self.rows += 1;
    }

    /// Removes the last row, and gives its line.
    pub fn pop(&mut self) -> Option<usize> {
        self.rows = self.rows.checked_sub(1)?;
        let line = self.of(self.rows);
        self.stretches.pop_if(|(row, _)| *row == self.rows);
        Some(line)
    }

    /// The line of a row, from 1.
    pub fn of(&self, row: usize) -> usize {
        let earlier = &self.stretches[..self.stretches.partition_point(|(first, _)| *first <= row)];
        earlier.last().map_or(0, |(first, line)| line + (row - first))
    }
}
