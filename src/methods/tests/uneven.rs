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
    assert!(data.refusal("delays=2").contains("needs even time steps"));
}
