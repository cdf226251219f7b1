use std::f64::consts::TAU;

use super::*;

/// Three modes of three Fourier components each.
pub fn waves(grid: &Grid, seed: u64) -> Vec<(C64, CVector)> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut mode = |value: C64| {
        let mut shape = CVector::zeros(grid.axes.iter().map(|axis| axis.length).product());
        for _ in 0..3 {
            let cycles: Vec<f64> = grid.axes.iter().map(|_| f64::from(random.random_range(-7..=7))).collect();
            let weight = C64::from_polar(random.random_range(0.5..1.5), random.random_range(0.0..TAU));
            for (point, z) in shape.iter_mut().enumerate() {
                let turns =
                    grid.axes.iter().zip(&cycles).map(|(a, k)| k * a.index(point) as f64 / a.length as f64);
                *z += weight * C64::cis(TAU * turns.sum::<f64>());
            }
        }
        (value, shape)
    };
    [(0.99, 0.3), (1.0, 0.75), (0.97, 1.4)].map(|(size, angle)| mode(C64::from_polar(size, angle))).into()
}

#[test]
fn a_twentieth_of_the_pixels_gives_the_eigenvalues_and_the_modes() {
    let grids =
        [Grid::row_major(&[128, 128]), Grid::column_major(&[75, 101]), Grid::row_major(&[18, 20, 22])];
    for (seed, grid) in grids.iter().chain([&Grid::row_major(&[6000])]).enumerate() {
        let modes = waves(grid, seed as u64);
        let mut bench = Bench::new(grid, &frames(&modes, 16, 0.0, 0));
        for lift in ["data", "fourier"] {
            let analysis = bench.fit(&format!("method=compressed param=points=5%;lift={lift};seed={seed}"));
            let (eigenvalues, shapes) = misses(&analysis, &modes);
            assert!(eigenvalues < 1e-9 && shapes < 1e-8, "{lift} {seed}: {eigenvalues} {shapes}");
            assert_eq!(analysis.fits[0].model().extras["sampled_points"], modes[0].1.len().div_ceil(20));
        }
    }
}

#[test]
fn modes_are_rebuilt_where_nothing_was_measured() {
    // The last is a long record of a small grid, whose points are its own coordinates.
    for (side, one_in, count, noise) in [(128, 20, 20, 0.0), (96, 20, 60, 0.02), (20, 2, 220, 0.0)] {
        let grid = Grid::row_major(&[side, side]);
        let modes = waves(&grid, side as u64);
        let (mut values, mut random) =
            (frames(&modes, count, noise, 5), Xoshiro256PlusPlus::seed_from_u64(9));
        let hidden = rand::seq::index::sample(&mut random, side * side, side * side / one_in * (one_in - 1));
        hidden.into_iter().for_each(|point| values.row_mut(point).fill(f64::NAN));
        let analysis = Bench::new(&grid, &values).fit("method=compressed");
        let (eigenvalues, shapes) = misses(&analysis, &modes);
        assert!(
            eigenvalues < 1e-9 + noise / 50.0 && shapes < 1e-8 + noise / 2.0,
            "{side}: {eigenvalues} {shapes}"
        );
        assert_consistent(&analysis, &values);
    }
}

#[test]
fn points_on_a_lattice_give_the_smoothest_of_the_aliases() {
    let grid = Grid::row_major(&[80, 80]);
    let modes = waves(&grid, 6);
    let mut values = frames(&modes, 16, 0.0, 0);
    (0..6400).filter(|p| p % 4 != 0 || p / 80 % 4 != 0).for_each(|p| values.row_mut(p).fill(f64::NAN));
    assert!(misses(&Bench::new(&grid, &values).fit("method=compressed"), &modes).1 < 1e-8);
}

#[test]
fn errors_count_the_points_outside_the_subset() {
    let grid = Grid::row_major(&[50, 60]);
    let mut values = frames(&waves(&grid, 7), 30, 0.3, 7);
    // Most of the frame is land, which is no reason to leave the data for a Fourier basis.
    values.rows_mut(300, 1900).fill(f64::NAN);
    let mut bench = Bench::new(&grid, &values);
    for options in ["", "param=lift=fourier"] {
        let analysis = bench.fit(&format!("method=compressed rank=6 {options}"));
        assert_eq!(analysis.fits[0].model().extras.contains_key("recovery_error"), !options.is_empty());
        assert_consistent(&analysis, &values);
    }
}

#[test]
fn all_the_points_give_exact_dmd() {
    for (points, count) in [(300, 30), (16, 400)] {
        let grid = Grid::row_major(&[points]);
        let mut bench = Bench::new(&grid, &frames(&waves(&grid, 8), count, 0.1, 8));
        for options in ["", "delays=3", "center=on", "delays=2 center=on amplitudes=first", "modes=projected"]
        {
            let [a, b] =
                ["exact", "compressed"].map(|method| bench.fit(&format!("method={method} rank=6 {options}")));
            assert!(distance(&a, &b) < 1e-8, "{points} {options}");
        }
    }
}

#[test]
fn the_seed_decides_the_subset_and_few_points_limit_the_rank() {
    let grid = Grid::row_major(&[40, 40]);
    let values = frames(&waves(&grid, 9), 30, 0.3, 9);
    let fit =
        |params: &str| Bench::new(&grid, &values).fit(&format!("method=compressed rank=6 param={params}"));
    assert_eq!(distance(&fit("seed=1"), &fit("seed=1")), 0.0);
    assert!(distance(&fit("seed=1"), &fit("seed=2")) > 1e-4);
    let few = fit("points=4");
    assert!(few.fits[0].rank() == 4 && few.warnings()[0].starts_with("rank 4 is used instead of 6"));
}

#[test]
fn a_field_that_is_not_sparse_is_reported_and_senseless_requests_are_refused() {
    let grid = Grid::row_major(&[40, 40]);
    let values = frames(&waves(&grid, 10), 12, 30.0, 10);
    let mut bench = Bench::new(&grid, &values);
    let warnings = bench.fit("method=compressed param=lift=fourier").warnings();
    assert!(warnings.iter().any(|warning| warning.contains("not sparse enough")));
    assert!(bench.refusal("method=compressed param=points=120%").contains("up to 100%"));
    assert!(bench.refusal("method=compressed param=points=9;lift=fourier").contains("at least 20 points"));

    let of = |geometry| {
        let layout = Layout::new("", vec![Variable::real("u")], geometry, 12);
        Bench::of(InMemory { layout, values: vec![values.rows(0, 2).into()] })
    };
    let mut table = of(Geometry::Channels(vec!["a".into(), "b".into()]));
    assert!(table.refusal("method=compressed").contains("not samples of one field"));
    let mut mesh = of(Geometry::scattered(vec![0.0, 1.0], vec![0.0, 1.0]));
    assert!(mesh.refusal("method=compressed param=lift=fourier").contains("needs a grid"));
    assert!(mesh.refusal("method=tensor").contains("do not lie on a grid"));
}

#[test]
fn a_subset_from_the_first_pass_needs_no_read_and_gives_the_same_fit() {
    use std::sync::atomic::Ordering::Relaxed;

    use crate::testing::{Counted, Data, field, frequencies, noisy, settings, wave};

    for deviation in [0.0, 0.1] {
        let mut data = Data::new(noisy(field(40_000, 30, |x, k| wave(x, 0.01 * k)), deviation, 1));
        data.layout.weights = Some((0..40_000).map(|point| 1.0 + f64::from(point % 7)).collect());
        let fit_after = |first: &str| {
            let source = std::sync::Arc::new(Counted(data.source(), Default::default()));
            let mut study = crate::Study::of(source.clone(), &settings("").read);
            let mut fit = |options| study.analyse(&settings(options), &Default::default()).unwrap();
            fit(first);
            (frequencies(&fit("method=compressed rank=2")), source.1.load(Relaxed) / data.values.len())
        };
        let (at_once, later) = (fit_after("method=compressed rank=2"), fit_after("rank=2"));
        crate::testing::assert_near(&at_once.0, &later.0, 1e-12);
        assert!(at_once.1 == 1 && later.1 >= 2, "{} and {} reads", at_once.1, later.1);
    }
}
