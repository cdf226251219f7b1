//! Questions about a sequence of numbers: its order, its steps and its distinct values.

/// Whether each value is above the one before, or each below.
pub fn is_monotone(values: &[f64]) -> bool {
    values.len() > 1 && (values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b))
}

/// Whether the values lie on a sloping line, to a twentieth of a step, which allows for rounding.
pub fn is_even(values: &[f64]) -> bool {
    let [first, _, .., last] = values else { return false };
    let step = (last - first) / (values.len() - 1) as f64;
    let on_line = |(i, value): (usize, &f64)| (value - first - step * i as f64).abs() < 0.05 * step.abs();
    values.iter().enumerate().all(on_line)
}

/// Whether the values go up or down by one each time.
pub fn is_counting(values: &[f64]) -> bool {
    is_monotone(values)
        && values.windows(2).all(|pair| (pair[1] - pair[0]).abs() == 1.0 && pair[0].fract() == 0.0)
}

/// The different values in rising order.
pub fn distinct(values: &[f64]) -> Vec<f64> {
    // Coordinates and locations mostly cycle, and one cycle is much less to sort.
    let period = values.iter().skip(1).position(|value| *value == values[0]).map(|before| before + 1);
    let cycle = period.filter(|period| values[*period..] == values[..values.len() - period]);
    let values = &values[..cycle.unwrap_or(values.len())];
    // Adding zero turns -0 into 0, so that both sort together.
    let mut levels: Vec<f64> = values.chunk_by(|a, b| a == b).map(|run| run[0] + 0.0).collect();
    levels.sort_unstable_by(f64::total_cmp);
    levels.dedup();
    levels
}

/// The place of each value among `levels`, which are [`distinct`].
pub fn ranks(values: &[f64], levels: &[f64]) -> Vec<usize> {
    let mut rank = 0;
    let find = |value: &f64| {
        // Rows are usually in order, which spares the search.
        let near = (rank..rank + 2).find(|rank| levels.get(*rank) == Some(value));
        rank = near.unwrap_or_else(|| levels.partition_point(|level| level < value));
        rank
    };
    values.iter().map(find).collect()
}
