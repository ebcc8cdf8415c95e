//! The types of generated shaders. Each prints as the id that the assembler knows it by.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Short,
    Ulong,
    Float,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// A scalar has one lane.
    Lanes(Scalar, u32),
    Matrix {
        columns: u32,
        rows: u32,
    },
    Array(Box<Ty>, u32),
    Struct {
        number: usize,
        members: Vec<Ty>,
    },
}

pub const BOOL: Ty = Ty::Lanes(Scalar::Bool, 1);
pub const INT: Ty = Ty::Lanes(Scalar::Int, 1);
pub const UINT: Ty = Ty::Lanes(Scalar::Uint, 1);
pub const FLOAT: Ty = Ty::Lanes(Scalar::Float, 1);

impl Scalar {
    pub fn is_signed(self) -> bool {
        matches!(self, Scalar::Int | Scalar::Short)
    }

    pub fn width(self) -> u32 {
        match self {
            Scalar::Short => 16,
            Scalar::Ulong => 64,
            _ => 32,
        }
    }

    /// The id of a constant. A float is a quarter of `value`.
    pub fn constant(self, value: i64) -> String {
        let text = match self {
            Scalar::Bool => return format!("%{}", value % 2 != 0),
            Scalar::Int => (value as i32).to_string(),
            Scalar::Uint => (value as u32).to_string(),
            Scalar::Short => (value as i16).to_string(),
            Scalar::Ulong => (value as u64).to_string(),
            Scalar::Float => (value as f32 / 4.0).to_string(),
        };
        format!("{}_{}", Ty::Lanes(self, 1), text.replace('-', "n").replace('.', "_"))
    }
}

impl Ty {
    pub fn members(&self) -> Vec<Ty> {
        match *self {
            Ty::Lanes(_, 1) => Vec::new(),
            Ty::Lanes(scalar, count) => vec![Ty::Lanes(scalar, 1); count as usize],
            Ty::Matrix { columns, rows } => vec![Ty::Lanes(Scalar::Float, rows); columns as usize],
            Ty::Array(ref element, count) => vec![(**element).clone(); count as usize],
            Ty::Struct { ref members, .. } => members.clone(),
        }
    }

    /// Whether it is `part`, or has one at any depth.
    pub fn holds(&self, part: &Ty) -> bool {
        self == part || self.members().iter().any(|member| member.holds(part))
    }

    pub fn pointer(&self, class: &str) -> String {
        format!("%_ptr_{class}_{}", self.name())
    }

    fn name(&self) -> String {
        match self {
            Ty::Lanes(scalar, 1) => format!("{scalar:?}").to_lowercase(),
            Ty::Lanes(scalar, count) => format!("v{count}{}", Ty::Lanes(*scalar, 1).name()),
            Ty::Matrix { columns, rows } => format!("mat{columns}v{rows}float"),
            Ty::Array(element, count) => format!("_arr_{}_uint_{count}", element.name()),
            Ty::Struct { number, .. } => format!("S{number}"),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%{}", self.name())
    }
}
