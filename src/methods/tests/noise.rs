//! The methods that answer noise.

use rayon::prelude::*;

use super::*;

fn noisy_wave(points: usize, frames: usize, seed: u64) -> Data {
    Data::new(noisy(field(points, frames, |x, k| wave(x, 0.01 * k)), 0.5, seed))
}

#[test]
fn clean_waves_come_back_exactly_on_both_sides_of_a_quarter_of_the_sampling_rate() {
    for (points, frames, cycles) in
        [(64, 100, [0.1, 0.2, 0.3, 0.4]), (20, 31, [0.05, 0.25, 0.33, 0.45]), (12, 900, [0.1, 0.2, 0.3, 0.4])]
    {
        let sum = |x: f64, k: f64| (0..4).map(|j| ((j + 1) as f64 * x - TAU * cycles[j] * k).cos()).sum();
        for method in ["forward-backward", "total-least-squares", "optimized", "bagged", "sparse"] {
            let analysis = Data::new(field(points, frames, sum)).fit(&format!("method={method}"));
            assert_near(&frequencies(&analysis), &cycles, 1e-10);
            assert!(error(&analysis) < 1e-8, "{method}");
        }
    }
}

#[test]
fn the_growth_rate_loses_the_bias_of_exact_dmd() {
    for (points, frames, seeds) in [(64, 100, 0..200), (40, 70, 500..600)] {
        let misses = |seed| {
            let (mut study, mut settings) = noisy_wave(points, frames, seed).study("dt=0.01 rank=2 delays=1");
            let fits = ["exact", "forward-backward", "total-least-squares", "optimized"].map(|method| {
                study.analyse(settings.set("method", method).unwrap(), &Progress::default()).unwrap()
            });
            assert!(error(&fits[3]) <= error(&fits[0]));
            fits.map(|fit| modes(&fit)[0].growth_rate + 0.5)
        };
        let misses: Vec<[f64; 4]> = seeds.into_par_iter().map(misses).collect();
        let bias = |j: usize| misses.iter().map(|miss| miss[j]).sum::<f64>().abs();
        let scatter = |j: usize| misses.iter().map(|miss| miss[j] * miss[j]).sum::<f64>().sqrt();
        assert!(bias(1) < bias(0) / 5.0 && bias(2) < bias(0) / 5.0, "{:?}", [0, 1, 2].map(bias));
        assert!(scatter(3) < scatter(0) / 5.0, "{:?}", [0, 3].map(scatter));
    }
}

#[test]
fn bagged_intervals_hold_the_truth_about_as_often_as_they_claim() {
    for (points, frames, fraction) in [(64, 100, 0.8), (16, 60, 0.5)] {
        let holds = |seed: &u64| {
            let options = format!("dt=0.01 rank=2 delays=1 method=bagged Trials=30 Fraction={fraction}");
            let [low, high] =
                modes(&noisy_wave(points, frames, *seed).fit(&options))[0].frequency_interval.unwrap();
            assert!(high - low < 0.2);
            (low..high).contains(&5.0)
        };
        let held = (0..100).into_par_iter().filter(holds).count();
        assert!((85..100).contains(&held), "{held}");
    }
}

#[test]
fn bagged_trials_follow_the_seed_and_match_the_modes() {
    let two = field(24, 80, |x, k| wave(x, 0.01 * k) + 1.01 * wave(2.0 * x, 0.013 * k));
    let data = Data::new(noisy(two, 0.2, 1));
    let fit = |seed: u64| data.fit(&format!("rank=4 method=bagged Trials=20 Seed={seed}"));
    assert_eq!(frequencies(&fit(1)), frequencies(&fit(1)));
    assert_ne!(frequencies(&fit(1)), frequencies(&fit(2)));
    let analysis = fit(1);
    let angles = |model: &crate::model::Model| {
        model.components.iter().map(|c| c.eigenvalue.unwrap().rate.im).collect::<Vec<_>>()
    };
    let model = analysis.fits()[0].model();
    for trial in &model.ensemble.as_ref().unwrap().trials {
        assert_near(&angles(trial), &angles(model), 0.01);
    }
}

#[test]
fn optimized_never_ends_above_exact_dmd() {
    let chirp =
        Data::new(noisy(field(30, 60, |x, k| (x * (1.0 + 0.03 * k) - 0.004 * k * k).sin() + 2.0), 0.05, 3));
    for options in ["rank=1", "rank=4", "rank=9 center", "rank=20", "rank=6 delays=3", "rank=7 stabilize"] {
        let [exact, optimized] =
            ["exact", "optimized"].map(|method| error(&chirp.fit(&format!("{options} method={method}"))));
        assert!(optimized < exact, "{options}: {optimized} against {exact}");
    }
}

#[test]
fn optimized_keeps_to_its_constraint_and_says_when_it_stops_early() {
    let data = Data::new(noisy(field(32, 100, |x, k| wave(x, 0.01 * k) + wave(2.0 * x, -0.02 * k)), 0.1, 0));
    let growth = |options: &str| {
        let analysis = data.fit(&format!("dt=0.01 rank=4 method=optimized {options}"));
        assert_near(&frequencies(&analysis), &[5.0, 10.0], 0.01);
        assert_eq!(analysis.warnings(), [""; 0]);
        [0, 2].map(|j| modes(&analysis)[j].growth_rate)
    };
    assert_near(&growth(""), &[1.0, -0.5], 0.05);
    assert_near(&growth("Eigenvalues=stable"), &[0.0, -0.5], 0.05);
    assert_eq!(growth("Eigenvalues=oscillating"), [0.0; 2]);

    let early = data.fit("rank=4 method=optimized Iterations=1");
    assert!(early.warnings()[0].contains("did not converge in 1 iteration"));
    assert!(error(&early) < error(&data.fit("rank=4")));
}

#[test]
fn modes_that_cancel_are_pointed_out() {
    // Only two large exponentials of nearly one rate can make t exp(−t).
    let data = Data::new(field(16, 60, |x, k| (x.cos() + 0.1 * k * x.sin()) * (-0.05 * k).exp()));
    let plain = Data::new(noisy(field(16, 60, |x, k| wave(x, 0.01 * k)), 0.05, 1));
    for method in ["method=optimized", "method=bagged Trials=4"] {
        assert!(data.fit(method).warnings().concat().contains("nearly cancel"), "{method}");
        assert_eq!(plain.fit(method).warnings(), [""; 0]);
    }
}

#[test]
fn an_automatic_rank_leaves_the_trials_frames_to_spare() {
    // Four clean waves in 10 frames have rank 8, and a trial has 8 frames.
    let waves = |x: f64, k: f64| (1..=4).map(f64::from).map(|n| (n * (x - 0.6 * k)).cos() / (n * n)).sum();
    let data = Data::new(field(32, 10, waves));
    assert_eq!(data.fit("method=optimized").fits()[0].rank(), 8);
    assert_eq!(data.fit("method=bagged").fits()[0].rank(), 4);
    assert!(data.refusal("method=bagged rank=8").contains("too few for rank 8"));
}
