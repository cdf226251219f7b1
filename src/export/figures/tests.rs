//! What figures show, and that their text can be read.

use super::axis::Axis;
use super::sheet::{Align, INK, Mark, Rect, SMALL};
use super::*;
use crate::analysis::Study;
use crate::export::tests::{analyse, data, field, wave};
use crate::export::{Existing, folder::Folder, inputs::Inputs};
use crate::progress::Progress;
use crate::settings::Settings;
use crate::source::{Geometry, Grid};

/// Each text, with the rectangle that it covers.
fn texts(sheet: &Sheet) -> Vec<(&str, Rect)> {
    let mut all = Vec::new();
    for mark in &sheet.marks {
        let Mark::Text { at: (x, y), text, size, align } = mark else { continue };
        let (long, thick) = (font::width(text, *size), 0.8 * size);
        let (left, width, height) = match align {
            Align::Left => (*x, long, thick),
            Align::Center => (x - long / 2.0, long, thick),
            Align::Right => (x - long, long, thick),
            Align::Upward => (x - thick / 2.0, thick, long),
        };
        all.push((&text[..], Rect { left, top: y - height / 2.0, width, height }));
    }
    all
}

fn assert_legible(sheet: &Sheet) {
    let texts = texts(sheet);
    for (index, (text, a)) in texts.iter().enumerate() {
        assert!(a.left >= 0.0 && a.top >= 0.0, "{text} is cut off");
        assert!(a.right() <= sheet.width && a.bottom() <= sheet.height, "{text} is cut off");
        for (other, b) in &texts[..index] {
            let apart =
                a.right() <= b.left || b.right() <= a.left || a.bottom() <= b.top || b.bottom() <= a.top;
            assert!(apart, "{text} overprints {other}");
        }
    }
}

#[test]
fn axes_are_legible_and_have_units_whatever_the_shape() {
    for shape in [[18, 36], [180, 5], [5, 180], [12, 12], [10, 44]] {
        let mut grid = Grid::row_major(&shape);
        for axis in &mut grid.axes {
            axis.coordinates = Some((0..axis.length).map(|i| i as f64 / 8.5 - 1.0).collect());
            axis.unit = Some("mm".into());
        }
        let source = data(Geometry::Grid(grid), &["u"], |_, j, k| 1.0 + wave(j, k) + wave(3 * j, 2 * k));
        let ((_, analysis), scratch) = (analyse(source, ""), tempfile::tempdir().unwrap());
        let folder = &Folder::open(scratch.path(), Existing::Keep, Inputs::of(&analysis.settings)).unwrap();
        let (fit, progress) = (&analysis.fits()[0], &Progress::default());
        let job = Job { analysis: &analysis, fit, folder, subfolder: "", progress };
        let sheet = modes::modes(&Variable::new(&job, &TimeAxis::new(&analysis), 0)).unwrap().unwrap();
        assert_legible(&sheet);
        assert!(["x (mm)", "y (mm)"].iter().all(|title| texts(&sheet).iter().any(|(text, _)| text == title)));
    }
}

#[test]
fn a_narrow_axis_keeps_its_ends_and_its_title() {
    let (mut sheet, width) = (Sheet::new(150.0, 50.0), SMALL / 2.0);
    let axis = Axis::of_cells(&[4.0, 3.0, 2.0, 1.0, 0.0], "x (index)", width);
    axis.below(&mut sheet, Rect { left: 12.0, top: 0.0, width, height: 10.0 });
    assert_legible(&sheet);
    assert_eq!(texts(&sheet).into_iter().map(|(text, _)| text).collect::<Vec<_>>(), ["0", "4", "x (index)"]);
}

#[test]
fn the_dot_of_a_fit_lies_on_its_curve() {
    for method in ["sindy", "extended", "sparse", "exact"] {
        let (mut settings, mut study) = (Settings::new(["sample:polynomial"]), Study::default());
        settings.set("method", method).unwrap();
        let analysis = study.analyse(&settings, &Progress::default()).unwrap();
        let (fit, points) =
            (&analysis.fits()[0], sweep(&mut study, &analysis, &Progress::default()).unwrap());
        let swept = points[0].iter().find(|point| point.rank == fit.size()).unwrap().error.relative;
        assert!((swept - fit.errors().relative).abs() <= 1e-12 + 1e-6 * swept, "{method}");

        let sheet = errors::against_rank(fit, &points[0]);
        let dots = |wanted| {
            sheet.marks.iter().filter_map(move |mark| match mark {
                Mark::Dot { center, color, .. } if *color == wanted => Some(*center),
                _ => None,
            })
        };
        let own = dots(INK).next().unwrap();
        assert!(dots(sheet::BLUE).any(|(x, y)| (x - own.0).hypot(y - own.1) < 1.0), "{method}");
    }
}

#[test]
fn modes_that_are_left_out_are_explained() {
    for (options, noted) in [("", false), ("drop-modes=0", true)] {
        let sheet = errors::against_rank(&analyse(field(wave), options).1.fits()[0], &[]);
        assert_eq!(texts(&sheet).iter().any(|(text, _)| text.contains("leaves out 2 modes")), noted);
    }
}

#[test]
fn variables_without_figures_are_named() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let source = data(Geometry::Grid(Grid::row_major(&[4, 16])), &names, |v, j, k| wave(j + v, k));
    assert_eq!(undrawn(&analyse(source, "channels=joint").1), ["g", "h"]);
}
