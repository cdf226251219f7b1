//! Uneven times, with no options.

use super::*;

fn sampled(points: usize, times: Vec<f64>, value: impl Fn(f64, f64) -> f64) -> Data {
    let mut data = Data::new(field(points, times.len(), |x, k| value(x, times[k as usize])));
    data.layout.timing.times = Some(times);
    data
}

fn jittered(frames: usize) -> Vec<f64> {
    (0..frames).map(|k| 0.01 * (k as f64 + 0.4 * (1.7 * k as f64).sin())).collect()
}

#[test]
fn a_wave_is_found_by_the_optimized_method() {
    let gap = (0..140).filter(|k| !(40..80).contains(k)).map(|k| 0.01 * f64::from(k)).collect();
    for (points, times) in [(64, jittered(100)), (5, jittered(1500)), (200, jittered(23)), (64, gap)] {
        let analysis = sampled(points, times, wave).fit("holdout=10%");
        let (fit, mode) = (&analysis.fits()[0], modes(&analysis)[0]);
        assert_eq!((fit.resolved.method.name, fit.rank()), ("optimized", 2));
        assert_near(
            &[mode.frequency, mode.growth_rate, fit.errors().holdout.unwrap()],
            &[5.0, -0.5, 0.0],
            1e-6,
        );
    }
}

#[test]
fn a_standing_wave_and_one_sensor_need_no_delays() {
    let standing = sampled(64, jittered(100), |x, t| x.sin() * (5.0 * TAU * t).cos());
    assert_near(&frequencies(&standing.fit("")), &[5.0], 1e-8);
    let mut sensor = sampled(1, jittered(100), |_, t| (5.0 * TAU * t).sin() + 0.5 * (13.0 * TAU * t).sin());
    for options in ["", "rank=4", "center", "method=bagged"] {
        assert_near(&frequencies(&sensor.fit(options)), &[5.0, 13.0], 1e-8);
    }
    assert_near(&frequencies(&sensor.fit("rank=2")), &[5.0], 0.1);
    sensor.values = noisy(sensor.values, 0.05, 4);
    assert_near(&frequencies(&sensor.fit("")), &[5.0, 13.0], 0.1);
}

#[test]
fn what_needs_even_steps_is_refused() {
    let data = sampled(16, jittered(50), wave);
    assert!(data.refusal("method=sparse").contains("needs even steps"));
    assert!(error(&data.fit("method=pod")) < 1e-10);
    assert!(data.refusal("delays=2").contains("needs even time steps"));
}

#[test]
fn a_pause_leads_to_no_alias() {
    let three = |x: f64, t: f64| {
        let wave =
            |growth: f64, frequency: f64, k: f64| (growth * t).exp() * (TAU * frequency * t - k * x).cos();
        2.0 + wave(-0.05, 0.7, 2.0) + 0.5 * wave(0.02, 1.9, 3.0) + 0.3 * wave(-0.1, 4.1, 5.0)
    };
    let cases: [(usize, &[f64]); 5] = [
        (100, &[0.0, 20.0]),
        (100, &[0.0, 8.0]),
        (40, &[0.0, 30.03]),
        (40, &[0.0, 11.0, 27.0]),
        (1, &[0.0, 12.0]),
    ];
    for (points, starts) in cases {
        for seed in 0..4 {
            let times = starts.iter().flat_map(|start| (0..40).map(move |k| start + 0.1 * f64::from(k)));
            let mut data = sampled(points, times.collect(), three);
            data.values = noisy(data.values, 0.05, seed);
            // The nearest alias is 0.033 away or more.
            assert_near(&frequencies(&data.fit("")), &[0.7, 1.9, 4.1], 0.012);
        }
    }
}
