//! Prints the strongest modes of a file, or of the simulated wake, at two ranks.
//!
//!     cargo run --example modes [INPUT]

use std::error::Error;
use std::io::{Write, stdout};
use std::process::ExitCode;

use dmdx::{Progress, Settings, Study};

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut settings = Settings::new([std::env::args_os().nth(1).unwrap_or("sample:cylinder".into())]);
    // The study reads the data once, for both fits.
    let mut study = Study::default();
    for rank in ["auto", "5"] {
        let analysis = study.analyse(settings.set("rank", rank)?, &Progress::default())?;
        let fit = &analysis.fits()[0];
        writeln!(stdout(), "rank {}, error {:.2e}", fit.rank(), fit.errors().relative)?;
        for mode in analysis.modes(fit).iter().filter(|mode| mode.frequency >= 0.0).take(3) {
            writeln!(stdout(), "  frequency {:.4}, growth rate {:+.1e}", mode.frequency, mode.growth_rate)?;
        }
    }
    Ok(())
}
