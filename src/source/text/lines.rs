//! Which line of its file each row of a table came from.

/// Rows mostly follow one another, or have a blank line each, so only the breaks are kept.
#[derive(Clone, Default)]
pub struct Lines {
    stretches: Vec<Stretch>,
    pub rows: usize,
}

/// Rows on evenly spaced lines, from the first of them.
#[derive(Clone, Copy)]
struct Stretch {
    row: usize,
    line: usize,
    step: usize,
}

impl Lines {
    /// Adds `count` rows from `line` on, `step` lines apart.
    pub fn push(&mut self, line: usize, count: usize, step: usize) {
        let continues = |last: &mut Stretch| {
            if self.rows == last.row + 1 {
                last.step = line - last.line;
            }
            line == last.line + (self.rows - last.row) * last.step && (count == 1 || step == last.step)
        };
        if count > 0 && !self.stretches.last_mut().is_some_and(continues) {
            self.stretches.push(Stretch { row: self.rows, line, step });
        }
        self.rows += count;
    }

    /// Adds the rows of a block whose lines count from `first`.
    pub fn append(&mut self, block: &Self, first: usize) {
        let ends = block.stretches.iter().skip(1).map(|next| next.row).chain([block.rows]);
        for (stretch, end) in block.stretches.iter().zip(ends) {
            self.push(first + stretch.line, end - stretch.row, stretch.step);
        }
    }

    /// Removes the last row, and gives its line.
    pub fn pop(&mut self) -> Option<usize> {
        self.rows = self.rows.checked_sub(1)?;
        let line = self.of(self.rows);
        self.stretches.pop_if(|last| last.row == self.rows);
        Some(line)
    }

    /// The line of a row, from 1.
    pub fn of(&self, row: usize) -> usize {
        let earlier = &self.stretches[..self.stretches.partition_point(|stretch| stretch.row <= row)];
        earlier.last().map_or(0, |last| last.line + (row - last.row) * last.step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn each_row_keeps_its_line(runs in proptest::collection::vec((0..3usize, 0..4usize, 1..3usize), 0..20)) {
            let (mut block, mut expected) = (Lines::default(), Vec::new());
            for (gap, count, step) in runs {
                let line = expected.last().map_or(0, |last| last + 1) + gap;
                block.push(line, count, step);
                expected.extend((0..count).map(|row| line + row * step));
            }
            let mut lines = Lines::default();
            lines.append(&block, 0);
            assert_eq!(Vec::from_iter((0..lines.rows).map(|row| lines.of(row))), expected);
        }
    }
}
