//! What an export must leave as it is.

use std::fs;
use std::os::unix::fs::symlink;

use super::*;

fn two_channels() -> InMemory {
    data(Geometry::Channels(vec!["a".into(), "b".into()]), &["u"], |_, j, k| wave(16 * j, k))
}

#[test]
fn only_a_finished_forced_export_replaces_an_earlier_one_and_only_its_files() {
    let folder = exported(two_channels(), "channels=separate");
    let path = folder.path();
    ["notes.txt", "a/mine.npy", "a/offset.npy"]
        .iter()
        .for_each(|name| fs::write(path.join(name), "mine").unwrap());
    let (before, (mut study, analysis)) = (contents(path), analyse(two_channels(), ""));
    let mut run = |existing, progress: &Progress| {
        export(&mut study, &analysis, &Request { reconstruction: false, ..request(path, existing) }, progress)
    };
    assert!(would_replace(path));
    assert!(run(Existing::Keep, &Progress::default()).unwrap_err().to_string().contains("--force"));
    let cancelled = Progress::default();
    cancelled.cancel();
    assert!(run(Existing::Replace, &cancelled).is_err());
    assert!(contents(path) == before);

    run(Existing::Replace, &Progress::default()).unwrap();
    assert_eq!(contents(&path.join("a")).into_values().collect::<Vec<_>>(), [b"mine"; 2]);
    assert!(path.join("notes.txt").exists() && path.join("modes.npy").exists() && !path.join("b").exists());
}

#[test]
fn inputs_are_neither_replaced_nor_joined_by_new_files() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    ["frames", "out"].iter().for_each(|name| fs::create_dir(at(name)).unwrap());
    ["frames/0.png", "frames/1.png", "out/times.npy"]
        .iter()
        .for_each(|name| fs::write(at(name), "x").unwrap());
    symlink(at("frames"), at("link")).unwrap();
    symlink(at("out/times.npy"), at("data.npy")).unwrap();
    let before = contents(folder.path());
    let passes = |inputs: &[&str], out: &str| {
        check(&Settings::new(inputs.iter().map(|name| at(name))), &request(&at(out), Existing::Replace))
            .is_ok()
    };
    assert!(["frames", "link", "frames/new/.."].iter().all(|out| !passes(&["frames"], out)));
    assert!(!passes(&["frames/0.png", "frames/1.png"], "frames") && !passes(&["data.npy"], "out"));
    assert!(passes(&["frames"], "frames/results/first") && passes(&["data.npy"], "."));
    assert!(contents(folder.path()) == before);
}

#[test]
fn links_and_an_edited_list_do_not_lead_out_of_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (out, other) = (folder.path().join("out"), folder.path().join("other"));
    [&out, &other].iter().for_each(|path| fs::create_dir(path).unwrap());
    fs::write(other.join("kept"), "x").unwrap();
    let stamp = manifest::Stamp::of(&other.join("kept"), &Progress::default()).unwrap();
    let list = serde_json::json!({ "../other/kept": stamp, "a/kept": stamp });
    fs::write(out.join(manifest::MANIFEST), list.to_string()).unwrap();
    symlink(&other, out.join("a")).unwrap();
    symlink(other.join("kept"), out.join("modes.npy")).unwrap();
    let before = contents(&other);
    for (options, succeeds) in [("", false), ("channels=separate", false), ("", true)] {
        let (mut study, analysis) = analyse(two_channels(), options);
        let outcome = export(&mut study, &analysis, &request(&out, Existing::Replace), &Progress::default());
        assert_eq!(outcome.is_ok(), succeeds);
        assert!(contents(&other) == before);
        fs::remove_file(out.join("modes.npy")).ok();
    }
}

#[test]
fn files_that_no_export_lists_are_refused_by_name_even_with_force() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    ["modes.csv", "comparison.gif"].iter().for_each(|name| fs::write(path.join(name), "mine").unwrap());
    assert!(!would_replace(path));
    for existing in [Existing::Keep, Existing::Replace] {
        let refusal = check(&Settings::default(), &request(path, existing)).unwrap_err().to_string();
        assert!(refusal.contains("modes.csv, comparison.gif") && !refusal.contains("--force"), "{refusal}");
    }
}

#[test]
fn an_edited_file_and_one_that_only_this_fit_would_hit_are_refused_before_any_work() {
    let folder = exported(two_channels(), "");
    let (mut study, analysis) = analyse(two_channels(), "channels=separate");
    fs::create_dir(folder.path().join("b")).unwrap();
    for name in ["b/modes.png", "modes.csv"] {
        fs::write(folder.path().join(name), "mine").unwrap();
        let (before, progress) = (contents(folder.path()), Progress::default());
        // Any work would end in a cancel instead.
        progress.cancel();
        let outcome = export(&mut study, &analysis, &request(folder.path(), Existing::Replace), &progress);
        assert!(outcome.unwrap_err().to_string().contains(name));
        assert!(contents(folder.path()) == before);
    }
}

#[test]
fn an_edit_that_keeps_the_size_is_not_replaced() {
    let folder = exported(two_channels(), "");
    let table = folder.path().join("modes.csv");
    fs::write(&table, fs::read_to_string(&table).unwrap().replacen("mode", "Mode", 1)).unwrap();
    let (before, (mut study, analysis)) = (contents(folder.path()), analyse(two_channels(), ""));
    let outcome =
        export(&mut study, &analysis, &request(folder.path(), Existing::Replace), &Progress::default());
    assert!(outcome.unwrap_err().to_string().contains("modes.csv would be lost"));
    assert!(contents(folder.path()) == before);
}
