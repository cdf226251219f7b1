//! The encoder, the decoder and the step between them. States are standardised, a row for each.

use candle_core::{Device, Result, Tensor, Var};
use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::StandardNormal;
use rand_xoshiro::SplitMix64;

use crate::linalg::C64;

pub fn tensor(matrix: &DMatrix<f64>) -> Result<Tensor> {
    Tensor::from_vec(matrix.transpose().iter().map(|x| *x as f32).collect(), matrix.shape(), &Device::Cpu)
}

pub fn matrix(tensor: &Tensor) -> Result<DMatrix<f64>> {
    let (rows, columns) = tensor.dims2()?;
    Ok(DMatrix::from_row_iterator(
        rows,
        columns,
        tensor.flatten_all()?.to_vec1::<f32>()?.into_iter().map(f64::from),
    ))
}

/// Makes weights, and keeps them for the optimizer.
pub struct Weights {
    pub random: SplitMix64,
    pub all: Vec<Var>,
}

impl Weights {
    fn given(&mut self, values: &DMatrix<f64>) -> Result<Tensor> {
        let variable = Var::from_tensor(&tensor(values)?)?;
        self.all.push(variable.clone());
        Ok(variable.into_inner())
    }

    fn drawn(&mut self, rows: usize, columns: usize, deviation: f64) -> Result<Tensor> {
        let values =
            DMatrix::from_fn(rows, columns, |_, _| deviation * self.random.sample::<f64, _>(StandardNormal));
        self.given(&values)
    }

    /// Layers of these widths. The last starts at zero, so that training starts from a linear model.
    fn layers(&mut self, widths: &[usize]) -> Result<Layers> {
        let layer = |(i, pair): (usize, &[usize])| {
            let size = if i + 2 == widths.len() { 0.0 } else { 0.7 };
            Ok((
                self.drawn(pair[0], pair[1], size / (pair[0] as f64).sqrt())?,
                self.drawn(1, pair[1], size / 2.0)?,
            ))
        };
        widths.windows(2).enumerate().map(layer).collect::<Result<_>>().map(Layers)
    }
}

/// Weights and biases, with tanh between the layers.
struct Layers(Vec<(Tensor, Tensor)>);

impl Layers {
    fn apply(&self, input: &Tensor) -> Result<Tensor> {
        self.0.iter().enumerate().try_fold(input.clone(), |x, (i, (weights, biases))| {
            (if i == 0 { x } else { x.tanh()? }).matmul(weights)?.broadcast_add(biases)
        })
    }
}

/// One real eigenvalue, or a conjugate pair, which takes two latent coordinates.
#[derive(Clone, Copy)]
pub struct Block {
    pub first: usize,
    pub pair: bool,
    /// Per time scale, before training.
    pub rate: C64,
}

/// The linear model that training starts from: z = x `encoder`, and x = z `decoder`.
pub struct Start {
    pub blocks: Vec<Block>,
    pub encoder: DMatrix<f64>,
    pub decoder: DMatrix<f64>,
}

pub struct Network {
    pub blocks: Vec<Block>,
    /// Each a linear map, and layers that add to it.
    encoder: (Tensor, Layers),
    decoder: (Tensor, Layers),
    /// The growth rate of each block, then its angular frequency.
    rates: Tensor,
    /// What the squared radii of the blocks add to the rates.
    varying: Option<Layers>,
    /// These sum squares to radii, spread rates over coordinates, and turn each pair by a quarter.
    to_radii: Tensor,
    to_growth: Tensor,
    to_frequency: Tensor,
    quarter_turn: Tensor,
}

impl Network {
    pub fn new(start: Start, hidden: usize, varying: bool, weights: &mut Weights) -> Result<Self> {
        let ((variables, latent), blocks, count) = (start.encoder.shape(), &start.blocks, start.blocks.len());
        let (mut to_radii, mut turn) = (DMatrix::zeros(latent, count), DMatrix::zeros(latent, latent));
        let (mut to_growth, mut to_frequency) =
            (DMatrix::zeros(2 * count, latent), DMatrix::zeros(2 * count, latent));
        for (b, &Block { first, pair, .. }) in blocks.iter().enumerate() {
            for j in first..=first + usize::from(pair) {
                (to_radii[(j, b)], to_growth[(b, j)], to_frequency[(count + b, j)]) =
                    (0.5, 1.0, f64::from(pair));
            }
            if pair {
                (turn[(first, first + 1)], turn[(first + 1, first)]) = (1.0, -1.0);
            }
        }
        let rates = blocks.iter().map(|block| block.rate.re).chain(blocks.iter().map(|block| block.rate.im));
        Ok(Self {
            encoder: (weights.given(&start.encoder)?, weights.layers(&[variables, hidden, hidden, latent])?),
            decoder: (weights.given(&start.decoder)?, weights.layers(&[latent, hidden, hidden, variables])?),
            rates: weights.given(&DMatrix::from_iterator(1, 2 * count, rates))?,
            varying: varying.then(|| weights.layers(&[count, hidden.div_ceil(2), 2 * count])).transpose()?,
            to_radii: tensor(&to_radii)?,
            to_growth: tensor(&to_growth)?,
            to_frequency: tensor(&to_frequency)?,
            quarter_turn: tensor(&turn)?,
            blocks: start.blocks,
        })
    }

    pub fn encode(&self, x: &Tensor) -> Result<Tensor> {
        x.matmul(&self.encoder.0)? + self.encoder.1.apply(x)?
    }

    pub fn decode(&self, z: &Tensor) -> Result<Tensor> {
        z.matmul(&self.decoder.0)? + self.decoder.1.apply(z)?
    }

    /// For each row of `z`, or in one row for all: the blocks' growth rates, then their frequencies.
    pub fn rates(&self, z: &Tensor) -> Result<Tensor> {
        match &self.varying {
            // Damped, since a small change of a rate adds up over a whole trajectory.
            Some(layers) => {
                (layers.apply(&z.sqr()?.matmul(&self.to_radii)?)? * 0.2)?.broadcast_add(&self.rates)
            }
            None => Ok(self.rates.clone()),
        }
    }

    /// `z` after `time`, a column in time scales, at the rates that it has now. Either may have one row.
    pub fn advance(&self, z: &Tensor, time: &Tensor) -> Result<Tensor> {
        let exponents = self.rates(z)?.broadcast_mul(time)?;
        let angle = exponents.matmul(&self.to_frequency)?;
        let turned = (z.broadcast_mul(&angle.cos()?)?
            + z.matmul(&self.quarter_turn)?.broadcast_mul(&angle.sin()?)?)?;
        turned.broadcast_mul(&exponents.matmul(&self.to_growth)?.exp()?)
    }
}
