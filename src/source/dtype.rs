//! The types that numbers are stored in, and their conversion to f64.

use half::f16;

/// A kind of stored number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
}

impl Kind {
    pub fn integer(bytes: usize, signed: bool) -> Option<Self> {
        let pair = match bytes {
            1 => [Self::U8, Self::I8],
            2 => [Self::U16, Self::I16],
            4 => [Self::U32, Self::I32],
            8 => [Self::U64, Self::I64],
            _ => return None,
        };
        Some(pair[usize::from(signed)])
    }

    pub fn float(bytes: usize) -> Option<Self> {
        [Self::F16, Self::F32, Self::F64].into_iter().find(|kind| kind.size() == bytes)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Bytes per number.
    pub fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The value for [`Variable::precision`](super::Variable::precision).
    pub fn precision(self) -> f64 {
        match self {
            Self::F16 => f16::EPSILON.into(),
            Self::F32 => f32::EPSILON.into(),
            _ => 0.0,
        }
    }

    /// NumPy's name for it.
    pub fn name(self) -> String {
        let family = match self {
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => "uint",
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => "int",
            Self::F16 | Self::F32 | Self::F64 => "float",
        };
        format!("{family}{}", 8 * self.size())
    }
}

/// A kind of number and its byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dtype {
    pub kind: Kind,
    pub big_endian: bool,
}

impl Dtype {
    pub fn native(kind: Kind) -> Self {
        Self { kind, big_endian: cfg!(target_endian = "big") }
    }

    /// Fills `out` with the numbers that start every `stride` bytes.
    pub fn decode(self, bytes: &[u8], stride: usize, out: &mut [f64]) {
        macro_rules! decode {
            ($type:ty, $widen:expr) => {
                match self.big_endian {
                    true => convert(bytes, stride, out, |raw| $widen(<$type>::from_be_bytes(raw))),
                    false => convert(bytes, stride, out, |raw| $widen(<$type>::from_le_bytes(raw))),
                }
            };
        }
        match self.kind {
            Kind::U8 => decode!(u8, f64::from),
            Kind::I8 => decode!(i8, f64::from),
            Kind::U16 => decode!(u16, f64::from),
            Kind::I16 => decode!(i16, f64::from),
            Kind::U32 => decode!(u32, f64::from),
            Kind::I32 => decode!(i32, f64::from),
            Kind::U64 => decode!(u64, |value| value as f64),
            Kind::I64 => decode!(i64, |value| value as f64),
            Kind::F16 => decode!(f16, f64::from),
            Kind::F32 => decode!(f32, f64::from),
            Kind::F64 => decode!(f64, f64::from),
        }
    }
}

fn convert<const N: usize>(bytes: &[u8], stride: usize, out: &mut [f64], value: impl Fn([u8; N]) -> f64) {
    if stride == N {
        // On its own so that it is vectorised.
        for (target, raw) in out.iter_mut().zip(bytes.as_chunks().0) {
            *target = value(*raw);
        }
    } else {
        for (i, target) in out.iter_mut().enumerate() {
            let mut raw = [0; N];
            raw.copy_from_slice(&bytes[i * stride..i * stride + N]);
            *target = value(raw);
        }
    }
}

/// A Rust type that frames can be kept in.
pub trait Number: bytemuck::Pod + PartialEq {
    const KIND: Kind;
}

macro_rules! numbers {
    ($($type:ty: $kind:ident),*) => { $(impl Number for $type { const KIND: Kind = Kind::$kind; })* };
}
numbers!(u8: U8, i8: I8, u16: U16, i16: I16, u32: U32, i32: I32, u64: U64, i64: I64, f32: F32, f64: F64);
