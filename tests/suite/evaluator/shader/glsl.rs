//! The functions of GLSL.std.450 that a pass may fold. The others are uninterpreted.

use respin::internal::ir::Type;

use super::calculator::Calculator;
use super::datum::{Datum, Number, lane_by_lane};
use crate::evaluator::Halt;

type OfFloats = fn(&[f64]) -> Option<f64>;
type OfIntegers = fn(&[i128]) -> Option<i128>;

impl Calculator {
    /// `None` if the function is none of these. `ty` is that of the result's scalars.
    pub fn glsl(
        &mut self,
        name: &str,
        ty: Type,
        operands: &[&Datum],
    ) -> Result<Option<Datum>, Halt> {
        self.keeps_zero_signs = false;
        let result = if let Some(function) = of_integers(name) {
            let are_signed = name.starts_with('S') || name == "FindSMsb";
            lane_by_lane(operands, &mut |inputs| Ok(self.whole(ty, inputs, are_signed, function)))
        } else if let Some(function) = exact(name) {
            lane_by_lane(operands, &mut |inputs| Ok(self.float(ty, inputs, function)))
        } else if let Some(function) = approximate(name) {
            self.has_approximated = true;
            // Devices differ on what is not finite.
            let finite = |x: &[f64]| {
                function(x).filter(|result| x.iter().chain([result]).all(|it| it.is_finite()))
            };
            lane_by_lane(operands, &mut |inputs| Ok(self.float(ty, inputs, finite)))
        } else {
            return self.geometric(name, operands);
        };
        result.map(Some)
    }

    fn geometric(&mut self, name: &str, operands: &[&Datum]) -> Result<Option<Datum>, Halt> {
        Ok(Some(match (name, operands) {
            ("Length", [vector]) => self.length(vector).into(),
            ("Distance", _) => {
                let difference = lane_by_lane(operands, &mut |x| Ok(self.subtract(x[0], x[1])))?;
                self.length(&difference).into()
            }
            ("Normalize", [vector]) => {
                let length = self.length(vector);
                let quotient = |x: &[f64]| x[1].is_normal().then(|| x[0] / x[1]);
                vector.map_numbers(&mut |lane| self.float(lane.ty, &[lane, &length], quotient))
            }
            ("Cross", [a, b]) => {
                let (a, b) = (a.numbers(), b.numbers());
                let lane = |(i, j): (usize, usize)| {
                    let (plus, minus) = (self.multiply(&a[i], &b[j]), self.multiply(&b[i], &a[j]));
                    self.subtract(&plus, &minus).into()
                };
                let lanes = [(1, 2), (2, 0), (0, 1)].map(lane);
                self.has_approximated = true;
                Datum::List(lanes.into())
            }
            ("Reflect", [incident, normal]) => {
                let cosine = self.dot(&normal.numbers(), &incident.numbers());
                let twice = self.add(&cosine, &cosine);
                lane_by_lane(operands, &mut |x| {
                    let along = self.multiply(&twice, x[1]);
                    Ok(self.subtract(x[0], &along))
                })?
            }
            _ => return Ok(None),
        }))
    }

    fn length(&mut self, vector: &Datum) -> Number {
        let lanes = vector.numbers();
        let square = self.dot(&lanes, &lanes);
        self.float(square.ty, &[&square], |x| x[0].is_finite().then(|| x[0].sqrt()))
    }
}

fn of_integers(name: &str) -> Option<OfIntegers> {
    fn highest_bit(number: i128) -> Option<i128> {
        Some(number.checked_ilog2().map_or(-1, i128::from))
    }
    Some(match name {
        "SAbs" => |x| Some(x[0].abs()),
        "SSign" => |x| Some(x[0].signum()),
        "SMin" | "UMin" => |x| Some(x[0].min(x[1])),
        "SMax" | "UMax" => |x| Some(x[0].max(x[1])),
        "SClamp" | "UClamp" => |x| (x[1] <= x[2]).then(|| x[0].clamp(x[1], x[2])),
        "FindILsb" => |x| highest_bit(x[0] & -x[0]),
        "FindUMsb" | "FindSMsb" => |x| highest_bit(if x[0] < 0 { !x[0] } else { x[0] }),
        _ => return None,
    })
}

fn exact(name: &str) -> Option<OfFloats> {
    fn has_no_nan(x: &[f64]) -> bool {
        !x.iter().any(|it| it.is_nan())
    }
    Some(match name {
        "FAbs" => |x| Some(x[0].abs()),
        "FSign" => |x| has_no_nan(x).then(|| if x[0] == 0.0 { 0.0 } else { x[0].signum() }),
        "Floor" => |x| Some(x[0].floor()),
        "Ceil" => |x| Some(x[0].ceil()),
        "Trunc" => |x| Some(x[0].trunc()),
        "RoundEven" => |x| Some(x[0].round_ties_even()),
        "Round" => |x| (x[0].fract().abs() != 0.5).then(|| x[0].round()),
        "Fract" => |x| Some(x[0] - x[0].floor()),
        "FMin" => |x| has_no_nan(x).then(|| x[0].min(x[1])),
        "FMax" => |x| has_no_nan(x).then(|| x[0].max(x[1])),
        "FClamp" => |x| (has_no_nan(x) && x[1] <= x[2]).then(|| x[0].clamp(x[1], x[2])),
        "NMin" => |x| Some(x[0].min(x[1])),
        "NMax" => |x| Some(x[0].max(x[1])),
        "NClamp" => |x| (x[1] <= x[2]).then(|| x[0].max(x[1]).min(x[2])),
        "Step" => |x| has_no_nan(x).then(|| f64::from(x[1] >= x[0])),
        _ => return None,
    })
}

fn approximate(name: &str) -> Option<OfFloats> {
    Some(match name {
        "Radians" => |x| Some(x[0].to_radians()),
        "Degrees" => |x| Some(x[0].to_degrees()),
        "Sin" => |x| Some(x[0].sin()),
        "Cos" => |x| Some(x[0].cos()),
        "Tan" => |x| Some(x[0].tan()),
        "Asin" => |x| Some(x[0].asin()),
        "Acos" => |x| Some(x[0].acos()),
        "Atan" => |x| Some(x[0].atan()),
        "Atan2" => |x| (x != [0.0, 0.0]).then(|| x[0].atan2(x[1])),
        "Sinh" => |x| Some(x[0].sinh()),
        "Cosh" => |x| Some(x[0].cosh()),
        "Tanh" => |x| Some(x[0].tanh()),
        "Asinh" => |x| Some(x[0].asinh()),
        "Acosh" => |x| Some(x[0].acosh()),
        "Atanh" => |x| Some(x[0].atanh()),
        "Pow" => |x| (x[0] > 0.0 || x[0] == 0.0 && x[1] > 0.0).then(|| x[0].powf(x[1])),
        "Exp" => |x| Some(x[0].exp()),
        "Exp2" => |x| Some(x[0].exp2()),
        "Log" => |x| Some(x[0].ln()),
        "Log2" => |x| Some(x[0].log2()),
        "Sqrt" => |x| Some(x[0].sqrt()),
        "InverseSqrt" => |x| Some(1.0 / x[0].sqrt()),
        "Fma" => |x| Some(x[0].mul_add(x[1], x[2])),
        "FMix" => |x| Some(x[0] * (1.0 - x[2]) + x[1] * x[2]),
        "SmoothStep" => |x| {
            let t = ((x[2] - x[0]) / (x[1] - x[0])).clamp(0.0, 1.0);
            (x[0] < x[1]).then_some(t * t * (3.0 - 2.0 * t))
        },
        _ => return None,
    })
}
