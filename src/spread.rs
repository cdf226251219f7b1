//! A few indices that stand for many.

/// At most `most` of the indices below `len`, rising, evenly spaced from the first to the last.
pub fn spread(len: usize, most: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    let count = len.min(most);
    (0..count).map(move |i| i * (len - 1) / (count - 1).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_are_kept_and_none_comes_twice() {
        assert!(spread(101, 5).eq([0, 25, 50, 75, 100]));
        assert!(spread(3, 10).eq([0, 1, 2]));
        assert!(spread(7, 1).eq([0]));
        assert_eq!(spread(0, 4).len(), 0);
    }
}
