use super::*;

/// Two modes, each a product of one complex profile along every axis. Each axis has rank 4.
fn separable(grid: &Grid) -> Vec<(C64, CVector)> {
    let mode = |(value, cycles): (C64, f64)| {
        let profile = |x: f64| C64::from_polar(1.0 + x * (1.0 - x), cycles * x);
        let at = |point| grid.axes.iter().map(|a| profile(a.index(point) as f64 / a.length as f64)).product();
        (value, CVector::from_fn(grid.axes.iter().map(|axis| axis.length).product(), |point, _| at(point)))
    };
    [(C64::from_polar(0.995, 0.4), 7.0), (C64::from_polar(1.0, 1.1), 16.0)].map(mode).into()
}

#[test]
fn with_nothing_truncated_it_is_exact_dmd() {
    for (grid, count) in [(Grid::row_major(&[20, 31]), 25), (Grid::column_major(&[3, 4, 5]), 90)] {
        let mut bench = Bench::new(&grid, &frames(&separable(&grid), count, 0.2, 1));
        for options in ["rank=4", "rank=7 center=on", "rank=5 delays=3 amplitudes=first"] {
            let tensor = bench.fit(&format!("method=tensor param=ranks=full {options}"));
            assert!(distance(&bench.fit(options), &tensor) < 1e-8, "{options}");
        }
    }
}

#[test]
fn truncating_each_axis_cleans_noisy_modes() {
    let grids = [Grid::row_major(&[48, 64]), Grid::column_major(&[70, 33]), Grid::row_major(&[14, 16, 18])];
    for (seed, grid) in grids.iter().enumerate() {
        let (modes, axes) = (separable(grid), grid.axes.len());
        let values = frames(&modes, 40, 0.5, seed as u64);
        let mut bench = Bench::new(grid, &values);
        let mut miss = |options: &str| misses(&bench.fit(&format!("rank=4 {options}")), &modes).1;
        let one = format!("method=tensor param=ranks=4{}", ",full".repeat(axes - 1));
        let [none, one, all] = ["", &one, "method=tensor param=ranks=4"].map(&mut miss);
        assert!(one < 0.6 * none && all < 0.9 * one, "{seed}: {none} {one} {all}");

        let automatic = bench.fit("method=tensor");
        assert_eq!(automatic.fits[0].model().extras["axis_ranks"], serde_json::json!(vec![4; axes]));
        assert_consistent(&automatic, &values);
    }
}

#[test]
fn clean_modes_that_are_rough_in_space_are_left_whole() {
    let grid = Grid::row_major(&[30, 40]);
    let rough = frames(&separable(&grid), 2, 5.0, 2);
    let modes = [(C64::cis(0.5), rough.column(0).zip_map(&rough.column(1), C64::new))];
    let analysis = Bench::new(&grid, &frames(&modes, 30, 0.0, 0)).fit("method=tensor");
    assert!(misses(&analysis, &modes).1 < 1e-9);
}

#[test]
fn masked_points_stay_masked_whatever_the_memory() {
    let grid = Grid::row_major(&[24, 30]);
    let mut values = frames(&separable(&grid), 30, 0.3, 3);
    values.rows_mut(92, 2).fill(f64::NAN);
    let mut bench = Bench::new(&grid, &values);
    let analysis = bench.fit("method=tensor");
    assert_consistent(&analysis, &values);
    assert!(fields(&analysis, &analysis.predicted(0, &[0]))[92].is_nan());

    let settings = Bench::settings("method=tensor memory=20kB");
    let spilled = Study::of(bench.source, &settings.read).analyse(&settings, &Progress::default()).unwrap();
    assert_eq!(spilled.fits[0].errors().relative, analysis.fits[0].errors().relative);
}

#[test]
fn a_line_and_the_wrong_number_of_ranks_are_refused() {
    let grid = Grid::row_major(&[8, 9]);
    let values = frames(&separable(&grid), 10, 0.0, 0);
    assert!(Bench::new(&Grid::row_major(&[72]), &values).refusal("method=tensor").contains("only one axis"));
    for ranks in ["2,2,2", "0", "two"] {
        let refusal = Bench::new(&grid, &values).refusal(&format!("method=tensor param=ranks={ranks}"));
        assert!(refusal.contains("one for each of the 2 axes"), "{refusal}");
    }
}
