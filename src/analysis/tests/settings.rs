//! What each setting does to an analysis.

use std::f64::consts::TAU;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use nalgebra::DMatrix;

use crate::analysis::Study;
use crate::colormap::hsv_to_rgb;
use crate::error::Error;
use crate::progress::Progress;
use crate::source::{Geometry, Grid, InMemory, Layout, Variable};
use crate::testing::*;

fn two_waves(points: usize, frames: usize) -> DMatrix<f64> {
    field(points, frames, |x, k| wave(x, 0.01 * k) + 0.3 * (2.0 * x + 0.13 * TAU * k).sin())
}

#[test]
fn a_window_and_a_stride_equal_a_file_of_those_frames() {
    let values = noisy(two_waves(200, 100), 0.05, 1);
    let windowed = Data::new(values.clone()).fit("dt=0.01 frames=10:81:2");
    let cut = Data::new(values.select_columns(&(10..81).step_by(2).collect::<Vec<_>>())).fit("dt=0.02");
    assert_near(&frequencies(&windowed), &frequencies(&cut), 1e-9);
    assert_near(&[error(&windowed), windowed.timeline.at(0).time], &[error(&cut), 0.1], 1e-10);
    assert!(Data::new(values).refusal("frames=99:").contains("leaves 1 of the 100 frames"));
}

#[test]
fn held_out_frames_reach_neither_the_fit_nor_its_choices() {
    for (points, options) in [(30, ""), (300, ""), (300, "center")] {
        let mut values = noisy(two_waves(points, 100), 0.05, 2);
        let known = Data::new(values.columns(0, 80).into()).fit(options);
        let honest = Data::new(values.clone()).fit(&format!("holdout=20% {options}")).fits()[0].errors();
        assert!(honest.holdout.unwrap() < 0.3 * honest.holdout_mean_baseline.unwrap());

        values.columns_mut(80, 20).copy_from(&noisy(DMatrix::zeros(points, 20), 50.0, 3));
        let analysis = Data::new(values.clone()).fit(&format!("holdout=20 {options}"));
        assert_eq!(analysis.choices(), known.choices());
        assert_near(&frequencies(&analysis), &frequencies(&known), 1e-8);
        let (errors, held) = (analysis.fits()[0].errors(), values.columns(80, 20));
        let against = |frame: nalgebra::DVector<f64>| {
            (held - frame * nalgebra::RowDVector::repeat(20, 1.0)).norm() / held.norm()
        };
        let expected =
            [error(&known), against(values.columns(0, 80).column_mean()), against(values.column(79).into())];
        assert_near(
            &[errors.relative, errors.holdout_mean_baseline.unwrap(), errors.holdout_last_baseline.unwrap()],
            &expected,
            1e-8,
        );
    }
}

#[test]
fn a_forecast_continues_the_data_and_can_be_kept_from_growing() {
    let values = two_waves(40, 150);
    let analysis = Data::new(values.columns(0, 100).into()).fit("forecast=50");
    assert!((analysis.predicted(0, &[149]).map(|z| z.re) - values.column(149)).amax() < 1e-9);
    let growing = Data::new(field(40, 60, |x, k| (0.02 * k).exp() * (x - 0.5 * k).cos()));
    assert_eq!(growing.fit("forecast=100").warnings(), ["the forecast diverges"]);
    let held = growing.fit("forecast=100 stabilize");
    assert_near(&[modes(&held)[0].growth_rate, modes(&held)[0].frequency], &[0.0, 0.5 / TAU], 1e-12);
    assert!(held.warnings().is_empty());
}

#[test]
fn a_mode_that_is_left_out_takes_its_conjugate_and_its_share() {
    let data = Data::new(two_waves(64, 100));
    let analysis = data.fit("drop-modes=3");
    assert_eq!(
        modes(&analysis).iter().map(|mode| mode.included).collect::<Vec<_>>(),
        [true, true, false, false]
    );
    assert_near(&[error(&analysis)], &[2f64.sqrt() * modes(&analysis)[2].contribution], 1e-10);
    assert!(data.refusal("drop-modes=4").contains("the fit has 4 modes"));
    let listed = |options| {
        analysis
            .listed(&analysis.fits()[0], &settings(options).view)
            .iter()
            .map(|row| row.0)
            .collect::<Vec<_>>()
    };
    assert_eq!([listed("sort=growth"), listed("filter=frequency>0.1")], [vec![2, 0], vec![2]]);
}

#[test]
fn the_sweep_equals_single_fits_and_finds_the_true_rank() {
    let data = Data::new(noisy(two_waves(200, 60), 0.05, 4));
    let (mut study, settings) = data.study("holdout=25%");
    let sweep = study.sweep(&settings, 1..=500, &Progress::default()).unwrap().remove(0);
    assert_eq!((sweep.ranks.len(), sweep.best_rank()), (44, Some(4)));
    assert_near(&[sweep.ranks[8].error.relative], &[error(&data.fit("holdout=25% rank=9"))], 1e-12);
}

#[test]
fn weights_equal_repeated_points_and_a_crop_equals_a_smaller_frame() {
    for frames in [20, 100] {
        let values = noisy(two_waves(48, frames), 0.1, 5);
        let mut weighted = Data::new(values.clone());
        weighted.layout.weights = Some((0..48).map(|point| f64::from(point % 3)).collect());
        let repeated: Vec<usize> = (0..48).flat_map(|point| vec![point; point % 3]).collect();
        let figures = |data: &Data, options: &str| {
            let analysis = data.fit(&format!("rank=4 delays=1 {options}"));
            let errors = analysis.fits()[0].errors();
            [frequencies(&analysis), vec![errors.relative, errors.mean, errors.variance]].concat()
        };
        assert_near(&figures(&weighted, ""), &figures(&Data::new(values.select_rows(&repeated)), ""), 1e-9);

        for (grid, strides) in [(Grid::row_major(&[6, 8]), [8, 1]), (Grid::column_major(&[6, 8]), [1, 6])] {
            let mut picture = Data::new(values.clone());
            picture.layout.geometry = Geometry::Grid(grid);
            let inside: Vec<usize> =
                (1..5).flat_map(|y| (3..8).map(move |x| y * strides[0] + x * strides[1])).collect();
            assert_near(
                &figures(&picture, "crop=1:5,3:"),
                &figures(&Data::new(values.select_rows(&inside)), ""),
                1e-9,
            );
            assert!(picture.refusal("crop=6:9,:").contains("outside the frame"));
        }
    }
}

fn fit_variables(layout: Layout, values: Vec<DMatrix<f64>>, options: &str) -> crate::analysis::Analysis {
    let settings = settings(options);
    Study::of(Arc::new(InMemory { layout, values }), &settings.read)
        .analyse(&settings, &Progress::default())
        .unwrap()
}

#[test]
fn equal_weight_lets_a_small_variable_be_heard() {
    let layout = Layout::new(
        "simulated",
        vec![Variable::real("p"), Variable::real("u")],
        Geometry::Grid(Grid::row_major(&[200])),
        80,
    );
    let large = noisy(field(200, 80, |x, k| 1e5 * (x - 0.3 * k).cos()), 1e3, 6);
    let values = vec![large, noisy(field(200, 80, |x, k| (x - 0.8 * k).cos()), 0.01, 7)];
    assert_near(&frequencies(&fit_variables(layout.clone(), values.clone(), "")), &[0.3 / TAU], 1e-4);
    assert_near(&frequencies(&fit_variables(layout, values, "equal-weight")), &[0.3 / TAU, 0.8 / TAU], 1e-4);
}

#[test]
fn a_hue_that_turns_through_red_is_one_mode() {
    let mut layout = Layout::new(
        "simulated",
        ["red", "green", "blue"].map(Variable::real).into(),
        Geometry::Grid(Grid::row_major(&[8, 8])),
        40,
    );
    layout.color = Some(1.0);
    let planes =
        (0..3).map(|plane| field(64, 40, |x, k| hsv_to_rgb([x + 0.4 * k, 0.8, 0.9])[plane])).collect();
    let analysis = fit_variables(layout, planes, "color-space=hsv");
    assert_near(
        &[modes(&analysis).len() as f64, modes(&analysis)[0].frequency, error(&analysis)],
        &[1.0, 0.4 / TAU, 0.0],
        1e-10,
    );
}

#[test]
fn only_the_read_settings_take_a_new_pass_and_a_pass_can_be_cancelled() {
    let source =
        Arc::new(Counted(Data::new(noisy(two_waves(500, 50), 0.1, 8)).source(), AtomicUsize::new(0)));
    let mut study = Study::of(source.clone(), &Default::default());
    for options in [
        "",
        "rank=7",
        "delays=3",
        "center",
        "frames=5:40:2",
        "holdout=9",
        "forecast=9",
        "dt=2",
        "drop-modes=0",
        "amplitudes=first",
    ] {
        study.analyse(&settings(options), &Progress::default()).unwrap();
        assert_eq!(source.1.load(Relaxed), 500 * 50, "{options}");
    }
    let cancelled = Progress::default();
    cancelled.cancel();
    assert!(matches!(study.analyse(&settings("crop=0:400"), &cancelled), Err(Error::Cancelled)));
    study.analyse(&settings("crop=0:400"), &Progress::default()).unwrap();
    assert_eq!(source.1.load(Relaxed), 900 * 50);
}

#[test]
fn a_stated_step_is_in_the_unit_that_is_shown() {
    let mut data = Data::new(field(64, 100, |x, k| wave(x, 0.01 * k)));
    for (unit, step, stated, shown) in
        [("hours", 730.0, 30.0, "30 days"), ("ms", 50.0, 0.05, "0.05 s"), ("D/U", 2.0, 3.0, "3 D/U")]
    {
        data.layout.timing = crate::source::Timing::every(step, Some(unit.into()));
        let analysis = data.fit(&format!("dt={stated}"));
        assert_eq!(analysis.clock().show_time(analysis.timeline.dt), shown);
    }
}

#[test]
fn a_cut_basis_grows_for_a_sweep_and_owns_up_to_a_share_that_it_misses() {
    let factors = [(300, 110, 1), (110, 2100, 2)]
        .map(|(rows, columns, seed)| noisy(DMatrix::zeros(rows, columns), 1.0, seed));
    let data = Data::new(&factors[0] * &factors[1]);
    let short = data.fit("memory=1MB delays=1 rank=99%");
    assert!(
        short.warnings()[0].starts_with("rank 80 holds only")
            && short.choices().concat().contains("--memory")
    );
    let (mut study, settings) = data.study("memory=1MB delays=1");
    let sweep = study.sweep(&settings, 109..=112, &crate::Progress::default()).unwrap().remove(0);
    assert_eq!(sweep.ranks.iter().map(|point| point.rank).collect::<Vec<_>>(), [109, 110]);
}
