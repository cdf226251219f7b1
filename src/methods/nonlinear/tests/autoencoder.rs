use super::*;

fn swing(amplitude: f64, frames: usize) -> Data {
    Data::solve(pendulum, &[amplitude, 0.0], 0.1, frames)
}

#[test]
#[cfg(not(feature = "neural"))]
fn a_build_without_it_says_how_to_get_it() {
    assert!(refusal(swing(1.0, 50).fit("method=autoencoder")).contains("--features neural"));
}

#[test]
#[cfg(feature = "neural")]
fn unseen_swings_are_forecast_and_wider_ones_are_slower() {
    // Of the last two runs only two frames are fitted, which is too few to train on.
    let (amplitudes, unseen) = ([0.2, 0.5, 0.8, 1.1, 1.4, 1.7, 2.0, 2.3, 2.5], [0.95, 2.15]);
    let data =
        Data::joined(amplitudes.map(|a| swing(a, 300)).into_iter().chain(unseen.map(|a| swing(a, 90))));
    let neural = data.fit("method=autoencoder holdout=88 :steps=600").unwrap();
    let exact = data.fit("delays=1 holdout=88").unwrap();
    for (run, period) in [(9, 67), (10, 88)] {
        let frames: Vec<usize> = (0..period).collect();
        let error = |analysis: &Analysis| {
            (analysis.fits()[0].model().predict::<f64>(run, &frames) - data.runs[run].columns(0, period))
                .norm()
        };
        assert!(error(&neural) < 0.5 * error(&exact), "{} against {}", error(&neural), error(&exact));
    }
    let frequency =
        |run: usize| neural.fits()[0].model().extras["runs"][run]["frequency"][0].as_f64().unwrap();
    assert!((0..7).all(|run| frequency(run + 2) < frequency(run)));
    assert!((frequency(6) / 0.11976 - 1.0).abs() < 0.03);
}

#[test]
#[cfg(feature = "neural")]
fn training_is_seeded_shows_its_loss_and_can_be_cancelled() {
    let data = swing(2.0, 100);
    let error = |options: &str| {
        data.fit(&format!("method=autoencoder :steps=5 {options}")).unwrap().fits()[0].errors().relative
    };
    assert_eq!(error(""), error(":seed=0"));
    assert_ne!(error(""), error(":seed=1"));
    assert!(error(":eigenvalues=fixed :latent=3") < 1.0);

    let ((mut study, settings), progress) =
        (data.study("method=autoencoder :steps=1000000").unwrap(), Progress::default());
    std::thread::scope(|scope| {
        let training = scope.spawn(|| study.analyse(&settings, &progress));
        while progress.losses().len() < 3 && !training.is_finished() {
            std::thread::yield_now();
        }
        progress.cancel();
        assert_eq!(refusal(training.join().unwrap()), "cancelled");
    });
}
