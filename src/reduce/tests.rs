//! Each route of the pass against a matrix whose singular values are known by construction.

use nalgebra::DMatrix;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::linalg::{C64, CMatrix, Svd, data_svd};
use crate::progress::lock;
use crate::source::{Geometry, Grid};
use crate::testing::{Counted, Data, assert_near, field, noisy};

/// U Σ Vᵀ with σ falling evenly, on a log scale, from 1 to `smallest`.
fn with_spectrum(
    rows: usize,
    columns: usize,
    rank: usize,
    smallest: f64,
    seed: u64,
) -> (DMatrix<f64>, Vec<f64>) {
    let orthonormal = |size: usize, seed| noisy(DMatrix::zeros(size, rank), 1.0, seed).qr().q();
    let sigma: Vec<f64> = (0..rank).map(|j| smallest.powf(j as f64 / (rank - 1) as f64)).collect();
    (
        orthonormal(rows, seed)
            * DMatrix::from_diagonal(&sigma.clone().into())
            * orthonormal(columns, seed + 1).transpose(),
        sigma,
    )
}

fn reduce(data: &Data, frames: impl Fn(usize) -> bool) -> Reduced {
    let sketch = Sketch { directions: 100, frames: (0..data.layout.frames).map(frames).collect() };
    let plan = Plan { preview: true, memory: 1 << 30, subset: Vec::new(), sketch };
    Dataset::reduce(data.source(), plan, &Progress::default()).unwrap().channels.remove(0)
}

fn coordinates(reduced: &Reduced, frames: usize) -> CMatrix {
    reduced.frames.coordinates.select(&(0..frames).collect::<Vec<_>>())
}

/// Q y at full resolution.
fn lifted(reduced: &Reduced, points: usize, y: &DMatrix<f64>) -> DMatrix<f64> {
    let fields = std::sync::Mutex::new(DMatrix::zeros(points, y.ncols()));
    let collect = |rows, block| {
        lock(&fields).rows_range_mut(rows).copy_from(&block);
        Ok(())
    };
    reduced.fields(y, &Progress::default(), collect).unwrap();
    fields.into_inner().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_coordinates_keep_the_spectrum_and_give_the_frames_back(
        (points, frames) in prop_oneof![(50..400usize, 2..40usize), (30_000..90_000usize, 10..22usize), (2..30usize, 30..300usize)],
        smallest in prop_oneof![Just(0.1), Just(1e-4), Just(1e-6), Just(1e-9), Just(1e-12)],
        complex: bool,
        seed in 0..1000u64,
    ) {
        let columns = frames * if complex { 2 } else { 1 };
        let (x, sigma) = with_spectrum(points, columns, points.min(columns), smallest, seed);
        let mut data = Data::new(x.clone());
        (data.layout.frames, data.layout.variables[0].complex) = (frames, complex);
        let reduced = reduce(&data, |_| true);
        let y = coordinates(&reduced, frames);
        let part = |i, j: usize| if !complex { y[(i, j)].re } else if j.is_multiple_of(2) { y[(i, j / 2)].re } else { y[(i, j / 2)].im };
        let y = DMatrix::from_fn(y.nrows(), columns, part);

        // QR is accurate to ε σ₁, and a Gram matrix, where it is allowed, to ε σ₁²/σ.
        let found = y.clone().svd(false, false).singular_values;
        prop_assert_eq!(found.len(), sigma.len());
        for (found, sigma) in found.iter().zip(&sigma) {
            prop_assert!((found - sigma).abs() < 2e-14 / if smallest > 1e-5 { *sigma } else { 1.0 }, "{found} for {sigma}");
        }
        prop_assert!((lifted(&reduced, points, &y) - &x).norm() < 1e-13);
        prop_assert!((reduced.sums.transpose() * &y - x.row_sum()).norm() < 1e-11);
        prop_assert_eq!(reduced.range, [x.min(), x.max()]);
    }
}

#[test]
fn the_quick_svd_of_frames_holds_on_either_side_of_its_limit() {
    for (smallest, (rows, columns)) in
        [1e-2, 3e-5, 3e-6, 1e-11].into_iter().zip([(90, 70), (70, 200)].into_iter().cycle())
    {
        let (x, sigma) = with_spectrum(rows, columns, 70, smallest, 7);
        let Svd { u, sigma: found, v } = data_svd(&x).unwrap();
        let tolerance = if smallest > 1e-5 { 1e-14 / smallest } else { 1e-14 };
        assert_near(&found, &sigma, tolerance);
        assert!((&u * DMatrix::from_diagonal(&found.into()) * v.transpose() - x).norm() < 1e-13);
        for q in [u, v] {
            assert!(
                (q.transpose() * q - DMatrix::identity(70, 70)).amax()
                    < (tolerance / smallest.max(1e-5)).min(1e-6)
            );
        }
    }
}

#[test]
fn repeated_and_empty_frames_do_not_upset_the_factorization() {
    let mut x = noisy(DMatrix::zeros(9000, 120), 1.0, 1);
    (1..120).filter(|j| j % 40 > 1).for_each(|j| x.set_column(j, &x.column(j - 1).into_owned()));
    x.column_mut(7).fill(0.0);
    let y = coordinates(&reduce(&Data::new(x.clone()), |_| true), 120).map(|z| z.re);
    assert!((y.transpose() * &y - x.transpose() * &x).amax() < 1e-9);
}

#[test]
fn a_cut_basis_finds_the_leading_directions_and_accounts_for_the_rest() {
    let (clean, sigma) = with_spectrum(2100, 2050, 20, 1e-3, 3);
    let mut x = noisy(clean, 1e-7, 4);
    let stranger = noisy(DMatrix::zeros(2100, 1), 1.0, 5);
    x.set_column(2049, &stranger.column(0));
    let reduced = reduce(&Data::new(x.clone()), |frame| frame < 2049);
    let y = coordinates(&reduced, 2050).map(|z| z.re);
    assert_eq!(reduced.cut, Some(100));
    let found = y.columns(0, 2049).svd(false, false).singular_values;
    assert_near(
        &found.iter().zip(&sigma).map(|(found, sigma)| found / sigma).collect::<Vec<_>>(),
        &[1.0; 20],
        2e-3,
    );

    // A frame that took no part in the basis lies almost wholly outside it.
    let (outside, frames) = (reduced.frames.outside.as_ref().unwrap(), [0, 1000, 2049]);
    let missed = lifted(&reduced, 2100, &y.select_columns(&frames)) - x.select_columns(&frames);
    assert_near(&[0, 1, 2].map(|j| outside[frames[j]] / missed.column(j).norm_squared()), &[1.0; 3], 1e-3);
    assert!(outside[2049] > 0.9 * stranger.norm_squared());
}

#[test]
fn pictures_are_box_averages_of_the_points_that_are_there() {
    for grid in [Grid::row_major(&[200, 400]), Grid::column_major(&[200, 400])] {
        let point = |y: usize, x: usize| y * grid.axes[0].stride + x * grid.axes[1].stride;
        let mut data = Data::new(noisy(DMatrix::zeros(200 * 400, 4), 1.0, 6));
        data.layout.geometry = Geometry::Grid(grid.clone());
        for (y, x) in [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0)] {
            data.values.row_mut(point(y, x)).fill(f64::NAN);
        }
        let (reduced, progress) = (reduce(&data, |_| true), Progress::default());
        let frame = coordinates(&reduced, 4).columns(2, 1).into_owned();
        let at = |y, x| data.values[(point(y, x), 2)];

        let picture = reduced.preview.as_ref().unwrap().pictures(&frame).remove(0);
        assert_eq!((picture.height, picture.width, picture.values[0].is_nan()), (100, 200, true));
        let expected = [
            (at(2, 1) + at(3, 0) + at(3, 1)) / 3.0,
            (at(10, 14) + at(10, 15) + at(11, 14) + at(11, 15)) / 4.0,
        ];
        assert_near(&[picture.values[200].re, picture.values[5 * 200 + 7].re], &expected, 1e-12);
        let direct = frame_picture(&data.source(), 0, &picture.region, 2, &progress).unwrap();
        assert_near(&[direct.values[200].re], &expected[..1], 1e-12);

        let region = Region { slice: 0, rows: 100..103, columns: 7..12 };
        assert_near(
            &[reduced.patch(&region, &progress).unwrap().pictures(&frame)[0].values[5 + 3].re],
            &[at(101, 10)],
            1e-12,
        );
        let rms = reduced.difference(&picture.region, 2, &frame.scale(0.0), &progress).unwrap().unwrap();
        assert_near(
            &[rms.values[200].re],
            &[((at(2, 1).powi(2) + at(3, 0).powi(2) + at(3, 1).powi(2)) / 3.0).sqrt()],
            1e-12,
        );
        assert_eq!(reduced.history(point(9, 9)).unwrap().0[2], C64::from(at(9, 9)));
    }
}

#[test]
fn scattered_points_fill_their_mesh_and_keep_its_hole() {
    let spiral = (0..1500).map(|i| C64::from_polar((f64::from(i) / 1500.0).sqrt(), 2.399963 * f64::from(i)));
    let (x, y): (Vec<f64>, Vec<f64>) = spiral.filter(|z| z.norm() > 0.3).map(|z| (z.re, z.im)).unzip();
    let mut data = Data::new(field(x.len(), 3, |_, k| k + 1.0));
    data.layout.geometry = Geometry::scattered(x, y);
    let reduced = reduce(&data, |_| true);
    let picture = reduced.preview.as_ref().unwrap().pictures(&coordinates(&reduced, 1)).remove(0);
    for (cell, value) in picture.values.iter().enumerate() {
        let radius = (2.0 * (cell / picture.width) as f64 / picture.height as f64 - 1.0)
            .hypot(2.0 * (cell % picture.width) as f64 / picture.width as f64 - 1.0);
        assert!(
            if (0.35..0.93).contains(&radius) {
                (value.re - 1.0).abs() < 1e-12
            } else {
                radius > 0.2 || value.is_nan()
            },
            "{radius}"
        );
    }
}

#[test]
fn a_first_look_reads_little_and_fills_every_cell() {
    let grids = [&[900, 700][..], &[600_000], &[3, 500, 400], &[600_000, 1]];
    for grid in grids.into_iter().flat_map(|shape| [Grid::row_major(shape), Grid::column_major(shape)]) {
        let geometry = Geometry::Grid(grid);
        let canvas = Canvas::new(&geometry);
        let ramp = |point: usize, _| {
            let [z, y, x] = canvas.locate(point).map(|index| index as f64);
            z + y / canvas.height as f64 + 2.0 * x / canvas.width as f64
        };
        let mut data = Data::new(DMatrix::from_fn(geometry.points(), 2, ramp));
        data.layout.geometry = geometry.clone();
        let counted = Arc::new(Counted(data.source(), Default::default()));
        let look = first_look(&(counted.clone() as Arc<dyn Source>), &Progress::default()).unwrap();
        let whole = frame_picture(&data.source(), 0, &canvas.whole(), 0, &Progress::default()).unwrap();
        let real = |picture: &Picture| picture.values.iter().map(|value| value.re).collect::<Vec<_>>();
        assert_near(&real(&look), &real(&whole), 0.02);
        assert!(3 * counted.1.load(std::sync::atomic::Ordering::Relaxed) < geometry.points());
    }
}

#[test]
fn a_record_beyond_the_machine_is_refused() {
    let mut data = Data::new(DMatrix::zeros(3, 2));
    data.layout.frames = 1 << 45;
    let plan = Plan {
        preview: false,
        memory: 1 << 30,
        subset: Vec::new(),
        sketch: Sketch { directions: 100, frames: Vec::new() },
    };
    let refusal = Dataset::reduce(data.source(), plan, &Progress::default()).err().unwrap();
    assert!(refusal.to_string().contains("is fitted in memory"), "{refusal}");
}
