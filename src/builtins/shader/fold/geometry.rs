//! Products of vectors and matrices, and lengths.

use rspirv::spirv::{GlslStd450Op as Glsl, Op as Opcode};

use super::float::Precision;
use super::{Few, members};
use crate::builtins::shader::Instruction::{self, Core, Extended};
use crate::ir::{Const, Type};

type Vector = Few<f64>;
/// Its columns.
type Matrix = Few<Vector>;

pub fn fold(
    instruction: Instruction,
    p: Precision,
    ty: Type,
    operands: &[&Const],
) -> Option<Const> {
    use Opcode::*;
    match (instruction, operands) {
        (Core(Dot), [x, y]) => p.write(p.dot(&p.vector(x)?, &p.vector(y)?)?),
        (Core(VectorTimesScalar), [x, y]) => {
            p.write_vector(ty, &p.scale(&p.vector(x)?, p.read(y)?)?)
        }
        (Core(MatrixTimesScalar), [x, y]) => {
            p.write_matrix(ty, &p.matrix(x)?, |column| p.scale(column, p.read(y)?))
        }
        (Core(VectorTimesMatrix), [x, y]) => {
            p.write_vector(ty, &p.dots(&p.matrix(y)?, &p.vector(x)?)?)
        }
        (Core(MatrixTimesVector), [x, y]) => {
            p.write_vector(ty, &p.dots(&rows(&p.matrix(x)?)?, &p.vector(y)?)?)
        }
        (Core(MatrixTimesMatrix), [x, y]) => {
            let left_rows = rows(&p.matrix(x)?)?;
            p.write_matrix(ty, &p.matrix(y)?, |column| p.dots(&left_rows, column))
        }
        (Core(OuterProduct), [x, y]) => {
            let left = p.vector(x)?;
            p.write_matrix(ty, &p.vector(y)?, |&factor| p.scale(&left, factor))
        }
        (Core(Transpose), [x]) => {
            p.write_matrix(ty, &rows(&p.matrix(x)?)?, |row| Some(row.clone()))
        }
        (Extended(Glsl::Length), [x]) => p.write(p.length(&p.vector(x)?)?),
        (Extended(Glsl::Distance), [x, y]) => {
            let pairs = p.vector(x)?.into_iter().zip(p.vector(y)?);
            let difference: Vector = pairs.map(|(x, y)| p.round(x - y)).collect::<Option<_>>()?;
            p.write(p.length(&difference)?)
        }
        (Extended(Glsl::Normalize), [x]) => {
            let vector = p.vector(x)?;
            let length = p.length(&vector)?;
            p.write_vector(ty, &vector.iter().map(|lane| lane / length).collect::<Vector>())
        }
        (Extended(Glsl::Cross), [x, y]) => {
            let (&[a, b, c], &[d, e, f]) = (&p.vector(x)?[..], &p.vector(y)?[..]) else {
                return None;
            };
            let lanes =
                [p.dot(&[b, -c], &[f, e])?, p.dot(&[c, -a], &[d, f])?, p.dot(&[a, -b], &[e, d])?];
            p.write_vector(ty, &lanes)
        }
        _ => None,
    }
}

fn rows(matrix: &Matrix) -> Option<Matrix> {
    let row = |index| matrix.iter().map(|column| column.get(index).copied()).collect();
    (0..matrix.first()?.len()).map(row).collect()
}

impl Precision {
    fn vector(self, constant: &Const) -> Option<Vector> {
        members(constant)?.iter().map(|lane| self.read(lane)).collect()
    }

    fn matrix(self, constant: &Const) -> Option<Matrix> {
        members(constant)?.iter().map(|column| self.vector(column)).collect()
    }

    /// `ty` may be a scalar too. `None` if it does not fit, as in a module that is not valid.
    fn write_vector(self, ty: Type, lanes: &[f64]) -> Option<Const> {
        let lanes: Vec<Const> =
            lanes.iter().map(|&lane| self.write(lane)).collect::<Option<_>>()?;
        if lanes.len() != ty.lanes().unwrap_or(1) as usize || lanes[0].ty != ty.scalar() {
            return None;
        }
        Some(if ty.is_vector() { Const::aggregate(ty, lanes) } else { lanes[0].clone() })
    }

    /// The matrix with one column for each of `sources`.
    fn write_matrix<T>(
        self,
        ty: Type,
        sources: &[T],
        column: impl Fn(&T) -> Option<Vector>,
    ) -> Option<Const> {
        let column_type =
            ty.member(0).filter(|_| ty.member_count() == Some(sources.len() as u64))?;
        let columns = sources.iter().map(|source| self.write_vector(column_type, &column(source)?));
        Some(Const::aggregate(ty, columns.collect::<Option<_>>()?))
    }

    fn scale(self, vector: &[f64], factor: f64) -> Option<Vector> {
        vector.iter().map(|&lane| self.multiply(lane, factor)).collect()
    }

    fn dot(self, x: &[f64], y: &[f64]) -> Option<f64> {
        // Unlike 0, -0 changes nothing that it is added to.
        x.iter().zip(y).try_fold(-0.0, |sum, (&x, &y)| self.multiply_add(x, y, sum))
    }

    /// The product of each of `vectors` with `other`.
    fn dots(self, vectors: &Matrix, other: &[f64]) -> Option<Vector> {
        vectors.iter().map(|vector| self.dot(vector, other)).collect()
    }

    fn length(self, vector: &[f64]) -> Option<f64> {
        self.round(self.dot(vector, vector)?.sqrt())
    }
}
