//! A seeded stream of random keys on each kind of data.
//!
//! `DMDX_SEED=7 DMDX_BURST=2 cargo test random` tries other keys, and draws more of the states.

use std::fs;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{FIXTURES, scratch};
use crate::pty::Session;

const KEYS: usize = 10_000;
/// Esc in the form that cannot merge with the next key.
const ESC: &str = "\x1b[27u";
/// Without `q`, and without `o`, `/` and `~`, which could lead out of the scratch folder.
const TYPED: &str = "112233445560789++--=rabdDHFmsspuxXSfhjkl vvvzzZcc[]CReiL?.,:%<é漢";
const NAMED: [&str; 20] = [
    "\x1b[A", "\x1b[B", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[H", "\x1b[F", "\x1b[5~", "\x1b[6~", "\x1b[3~",
    "\x1b[Z", "\t", "\x7f", "\r", "\r", "\r", ESC, ESC, ESC, ESC,
];

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).ok().and_then(|text| text.parse().ok()).unwrap_or(default)
}

fn survives(seed: usize, name: &str, fixture: Option<&str>) {
    // Two dots, typed as the place for an export, still name a scratch folder.
    let outer = scratch();
    let folder = outer.path().join("inner");
    fs::create_dir(&folder).expect("a folder");
    let row = |k: i32| [0.3, 0.7, 1.1].map(|rate| (rate * f64::from(k)).sin().to_string()).join(",") + "\n";
    fs::write(folder.join("channels.csv"), format!("a,b,c\n{}", String::from_iter((0..40).map(row))))
        .expect("a table");
    fixture.map(|fixture| fs::copy(format!("{FIXTURES}/{fixture}"), folder.join(name)).expect("a copy"));

    let mut random = Xoshiro256PlusPlus::seed_from_u64((seed + 100 * setting("DMDX_SEED", 0)) as u64);
    let typed: Vec<String> = TYPED.chars().map(String::from).collect();
    let keys: Vec<&str> = typed.iter().map(String::as_str).chain(NAMED).collect();
    let closed = |keys: &str| format!("{0}{keys}{0}", ESC.repeat(4));
    let mut session = Session::shell(&folder, &format!("exec dmdx {name} --threads 1"), (80, 24));
    session.wait_for("(auto)");
    let burst = setting("DMDX_BURST", 40);
    for _ in 0..KEYS.div_ceil(burst) {
        let mut stream: String = keys.choose_iter(&mut random).expect("keys").take(burst).copied().collect();
        match random.random_range(0..2000 / burst) {
            0 => stream += &closed("ochannels.csv\r"),
            1..=4 => stream += &closed(&format!("o{name}\r")),
            5..=8 => session.resize(random.random_range(10..130), random.random_range(3..40)),
            _ => {}
        }
        session.press_and_repaint(&stream);
    }
    let status = session.press("\x03").finish();
    let last = String::from_utf8_lossy(&session.output);
    assert!(status.success() && !last.contains("panicked"), "{}", session.text());
    assert!(!last.contains("has a fault"));
    session.assert_restored();
}

macro_rules! kinds {
    ($($seed:literal $kind:ident $name:literal $fixture:expr;)*) => {$(
        #[test]
        fn $kind() {
            survives($seed, $name, $fixture);
        }
    )*};
}

kinds! {
    1 picture "picture.npy" Some("arrays/plain.npy");
    2 color "color.npy" Some("arrays/color.npy");
    3 line "line.npy" Some("arrays/matrix.npy");
    4 channels "channels.csv" None;
    5 scattered "scattered.npz" Some("arrays/scattered.npz");
    6 volume "volume.ome.tif" Some("frames/volume.ome.tif");
    7 complex "complex.npy" Some("arrays/complex.npy");
}
