//! Each method on simulated data whose answer is known.

mod control;
mod noise;
mod rules;
mod selection;
mod uneven;

use std::f64::consts::TAU;

use nalgebra::DMatrix;

use crate::analysis::{Analysis, Mode, Study};
use crate::progress::Progress;
use crate::settings::Settings;
use crate::testing::*;
