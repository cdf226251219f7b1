//! The methods that choose among modes, windows or directions.

use super::*;

fn three_waves(points: usize, frames: usize, seed: u64) -> Data {
    let sum = |x: f64, k: f64| {
        (x - 0.3 * k).cos() + 0.5 * (2.0 * x - 0.8 * k).cos() + 0.3 * (3.0 * x - 1.9 * k).cos()
    };
    Data::new(noisy(field(points, frames, sum), 0.1, seed))
}

#[test]
fn sparse_keeps_the_six_true_modes_of_twenty() {
    for (points, frames, seed) in [(64, 100, 0), (200, 60, 1), (40, 300, 2)] {
        for options in ["", "Modes=6", "Modes=6 center"] {
            let analysis =
                three_waves(points, frames, seed).fit(&format!("method=sparse rank=20 delays=1 {options}"));
            assert_eq!(modes(&analysis).len(), 6);
            assert_near(&frequencies(&analysis), &[0.3, 0.8, 1.9].map(|angle| angle / TAU), 1e-3);
        }
    }
}

#[test]
fn the_sweep_of_sparse_steps_the_modes_down_to_the_error_of_exact_dmd() {
    let data = three_waves(64, 100, 3);
    let (mut study, settings) = data.study("method=sparse rank=20 delays=1");
    let points = study.sweep(&settings, 1..=25, &Progress::default()).unwrap().remove(0).ranks;
    assert_eq!(points[..3].iter().map(|point| point.rank).collect::<Vec<_>>(), [2, 4, 6]);
    assert!(points.windows(2).all(|pair| pair[1].error.relative <= pair[0].error.relative));
    assert_near(&[points.last().unwrap().error.relative], &[error(&data.fit("rank=20 delays=1"))], 1e-12);
}

/// A slow wave, and four cycles of a fast one in the third quarter.
fn burst(points: usize, frames: usize) -> DMatrix<f64> {
    field(points, frames, |x, k| {
        let t = k / frames as f64;
        (x - TAU * t).cos() + f64::from((0.5..0.75).contains(&t)) * (3.0 * x - 16.0 * TAU * t).cos()
    })
}

#[test]
fn multiresolution_finds_a_burst_only_where_it_is() {
    for (points, frames, noise) in [(64, 256, 0.0), (20, 1600, 0.0), (100, 128, 0.0), (64, 256, 0.01)] {
        let data = Data::new(noisy(burst(points, frames), noise, 7));
        let analysis =
            data.fit(&format!("method=multiresolution Levels=4 Cycles=2 dt={}", 1.0 / frames as f64));
        let fast: Vec<Mode> = modes(&analysis).into_iter().filter(|mode| mode.frequency > 8.0).collect();
        assert_near(&[fast[0].frequency], &[16.0], 0.1);
        assert!(
            fast.iter().map(|mode| mode.window.unwrap()).all(|w| w.start > 0.499 && w.end < 0.751),
            "{fast:?}"
        );
        assert!(error(&analysis) < error(&data.fit("delays=1")) / 10.0, "{}", error(&analysis));
    }
}

#[test]
fn leaving_out_the_deeper_levels_leaves_out_the_burst() {
    let data = Data::new(burst(32, 256));
    let analysis = data.fit("method=multiresolution Levels=4 Without=1,2,3,4");
    // The burst holds a fifth of the energy.
    assert_near(&[error(&analysis)], &[0.2f64.sqrt()], 0.01);
    assert!(data.refusal("method=multiresolution Levels=7").contains("at most 6"));
}

#[test]
fn pod_has_the_error_of_the_truncated_svd() {
    let data = three_waves(30, 50, 4);
    for center in [false, true] {
        let mean = data.values.column_mean() * f64::from(center);
        let sigma = DMatrix::from_fn(30, 50, |i, j| data.values[(i, j)] - mean[i]).singular_values()
            / data.values.norm();
        let analysis = data.fit(if center { "method=pod rank=5 center" } else { "method=pod rank=5" });
        let contributions: Vec<f64> = modes(&analysis).iter().map(|mode| mode.contribution).collect();
        assert_near(&contributions, &sigma.as_slice()[..5], 1e-9);
        assert_near(&[error(&analysis)], &[sigma.rows_range(5..).norm()], 1e-9);
    }
}

#[test]
fn pod_with_delays_is_the_sum_of_its_modes_to_the_last_frame() {
    for points in [1, 16] {
        let data = Data::new(field(points, 60, |x, k| 2.0 + (0.4 * k - x).sin()));
        for options in ["rank=3", "rank=2 center"] {
            let analysis = data.fit(&format!("method=pod delays=8 {options}"));
            assert!(analysis.fits()[0].model().prediction.is_none());
            assert!(error(&analysis) < 1e-10, "{points} {options}");
        }
    }
}

#[test]
fn automatic_levels_say_how_far_they_reach() {
    // Two cycles in 16 frames of 0.1 s.
    let choices = Data::new(burst(16, 1024)).fit("method=multiresolution dt=0.1").choices().concat();
    assert!(choices.contains("up to 1.25 Hz") && choices.contains("--param levels"), "{choices}");
}
