//! OpenCL C's numeric types, and the values at which builtins go wrong.

use fastrand::Rng;
use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub bytes: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug)]
pub struct Numeric {
    pub scalar: Scalar,
    pub lanes: usize,
}

/// The arguments for which a builtin is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    All,
    /// From -127 to 127.
    Small,
    /// From 0 to 127.
    SmallPositive,
    /// 0 and 1.
    Flag,
}

/// Ties, the limits of each integer type, and those of `half` and `float`.
#[rustfmt::skip]
const MAGNITUDES: [f64; 36] = [
    0.0, 0.1, 0.25, 0.5, 0.75, 1.0, 1.00048828125, 1.00146484375, 1.0000000596046448, 1.5, 2.0,
    2.5, 3.0, 7.3, 100.5, 126.99, 127.5, 128.0, 255.5, 32767.5, 65504.0, 65520.0, 65535.5,
    16777217.0, 2147483647.5, 4294967296.0, 9223372036854775808.0, 18446744073709551616.0,
    3e-8, 1e-5, 1e-40, 1e-310, 3.4e38, 1e300, f64::INFINITY, f64::NAN,
];

impl Numeric {
    /// The type of that name, or the one that an atomic of that name holds.
    pub fn named(name: &str) -> Option<Numeric> {
        let name = name.trim_start_matches("atomic_");
        let scalar = name.trim_end_matches(|it: char| it.is_ascii_digit());
        let (bytes, kind) = match scalar {
            "char" => (1, Kind::Signed),
            "uchar" => (1, Kind::Unsigned),
            "short" => (2, Kind::Signed),
            "ushort" => (2, Kind::Unsigned),
            "int" | "flag" => (4, Kind::Signed),
            "uint" => (4, Kind::Unsigned),
            "long" | "intptr_t" | "ptrdiff_t" => (8, Kind::Signed),
            "ulong" | "uintptr_t" | "size_t" => (8, Kind::Unsigned),
            "half" => (2, Kind::Float),
            "float" => (4, Kind::Float),
            "double" => (8, Kind::Float),
            _ => return None,
        };
        let lanes = name[scalar.len()..].parse().unwrap_or(1);
        Some(Numeric { scalar: Scalar { bytes, kind }, lanes })
    }

    /// With the padding of a vector of three.
    pub fn size(self) -> usize {
        self.scalar.bytes * self.lanes.next_power_of_two()
    }
}

impl Scalar {
    /// The bytes of `count` values.
    pub fn edge_values(self, domain: Domain, count: usize, rng: &mut Rng) -> Vec<u8> {
        let mut bytes = Vec::new();
        for _ in 0..count {
            let bits = match self.kind {
                Kind::Float => self.encode(edge_float(domain, rng)),
                _ => self.edge_integer(domain, rng),
            };
            bytes.extend(&bits.to_le_bytes()[..self.bytes]);
        }
        bytes
    }

    fn edge_integer(self, domain: Domain, rng: &mut Rng) -> u64 {
        let near = rng.i64(-2..=3);
        match domain {
            Domain::Flag => rng.u64(..2),
            Domain::Small if self.kind == Kind::Signed => rng.i64(-127..=127) as u64,
            Domain::Small | Domain::SmallPositive => rng.u64(..=127),
            Domain::All => match rng.u8(..6) {
                0 | 1 => near as u64,
                // The limits of this type and of each narrower one, of either sign.
                2 | 3 => {
                    let width = 8u32 << rng.u32(..=self.bytes.ilog2());
                    let limit = 1i128 << (width - rng.u32(..2));
                    (if rng.bool() { limit } else { -limit } + i128::from(near)) as u64
                }
                4 => rng.u64(..) >> rng.u32(..64),
                _ => rng.u64(..),
            },
        }
    }

    fn encode(self, number: f64) -> u64 {
        match self.bytes {
            2 => {
                let half: Half =
                    Double::from_bits(number.to_bits().into()).convert(&mut false).value;
                half.to_bits() as u64
            }
            4 => (number as f32).to_bits().into(),
            _ => number.to_bits(),
        }
    }

    /// Whether two values are equal, or both NaN.
    pub fn agree(self, first: &[u8], second: &[u8]) -> bool {
        first == second || self.is_nan(first) && self.is_nan(second)
    }

    fn is_nan(self, bytes: &[u8]) -> bool {
        let magnitude = bits(bytes) & u64::MAX >> (65 - 8 * self.bytes);
        self.kind == Kind::Float && magnitude > self.encode(f64::INFINITY)
    }
}

fn edge_float(domain: Domain, rng: &mut Rng) -> f64 {
    let mut magnitudes = std::iter::repeat_with(|| MAGNITUDES[rng.usize(..MAGNITUDES.len())]);
    let magnitude = magnitudes.find(|&it| domain == Domain::All || it <= 127.0).unwrap();
    if domain == Domain::SmallPositive || rng.bool() { magnitude } else { -magnitude }
}

pub fn bits(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}
