//! Operations on scalars that may have open bits.

use respin::internal::ir::{Flags, Op, Type};

use super::datum::Number;
use crate::evaluator::choices::Choices;
use crate::evaluator::compute::Operation;
use crate::evaluator::value::Partial;
use crate::evaluator::{Halt, Val, floats, integers, partial, width};

pub struct Calculator {
    pub choices: Choices,
    /// Whether the instruction at hand must keep the signs of zeros.
    pub keeps_zero_signs: bool,
    /// Whether it has computed a float that another right implementation could round otherwise.
    pub has_approximated: bool,
}

impl Calculator {
    /// An undefined value.
    pub fn any(&mut self, ty: Type) -> Number {
        Number { ty, val: self.choices.any(ty).unwrap() }
    }

    /// The operation that LLVM calls `name`. Where that gives poison, this gives any value.
    pub fn integer(
        &mut self,
        name: &str,
        result: Type,
        inputs: &[&Number],
    ) -> Result<Number, Halt> {
        let (a, b) = (inputs[0], inputs[inputs.len() - 1]);
        let operands = &[a.ty, b.ty];
        let operation = Operation { name, op: Op::Nop, flags: Flags::empty(), operands, result };
        let val = match (a.bits(), b.bits()) {
            (Some(a), Some(_)) if inputs.len() == 1 => integers::evaluate(operation, [a, 0, 0])?,
            (Some(a), Some(b)) => integers::evaluate(operation, [a, b, 0])?,
            _ => partial::evaluate(operation, &[a.val.clone(), b.val.clone()])?,
        };
        Ok(if matches!(val, Val::Poison) { self.any(result) } else { Number { ty: result, val } })
    }

    /// A function of integers, which gives `None` where its result is undefined.
    pub fn whole(
        &mut self,
        result: Type,
        inputs: &[&Number],
        are_signed: bool,
        function: impl Fn(&[i128]) -> Option<i128>,
    ) -> Number {
        let read = |input: &&Number| {
            let bits = input.bits()?;
            Some(if are_signed { integers::signed(bits, width(input.ty)) } else { bits.into() })
        };
        let numbers: Option<Vec<i128>> = inputs.iter().map(read).collect();
        match numbers.and_then(|numbers| function(&numbers)) {
            Some(number) => Number::new(result, number as u64),
            None => self.any(result),
        }
    }

    /// A function from floats to a float, which gives `None` where its result is undefined.
    pub fn float(
        &mut self,
        result: Type,
        inputs: &[&Number],
        function: impl Fn(&[f64]) -> Option<f64>,
    ) -> Number {
        let covers = self.choices.covers();
        let sign = 1 << (width(result) - 1);
        let is_loose = covers && !self.keeps_zero_signs;
        self.of_floats(result, inputs, |numbers| {
            let number = function(numbers)?;
            Some(match floats::encode(result, number) {
                _ if covers && number.is_nan() => Val::SomeNan,
                bits if is_loose && bits & !sign == 0 => Val::partly(result, 0, sign),
                bits => Val::Bits(bits),
            })
        })
    }

    /// Any function of floats. It is tried with both signs of each input whose sign is open.
    pub fn of_floats(
        &mut self,
        result: Type,
        inputs: &[&Number],
        function: impl Fn(&[f64]) -> Option<Val>,
    ) -> Number {
        let is_loose = self.choices.covers() && !self.keeps_zero_signs;
        let mut cases = vec![Vec::new()];
        for Number { ty, val } in inputs {
            let (number, has_open_sign) = match *val {
                Val::Bits(bits) => {
                    let number = floats::decode(*ty, bits);
                    (number, is_loose && number == 0.0)
                }
                Val::Partly(Partial { bits, open }) if open == 1 << (width(*ty) - 1) => {
                    (floats::decode(*ty, bits), true)
                }
                Val::SomeNan => (f64::NAN, false),
                _ => return self.any(result),
            };
            for case in 0..cases.len() {
                if has_open_sign {
                    cases.push([&cases[case][..], &[-number]].concat());
                }
                cases[case].push(number);
            }
        }
        let results: Option<Vec<Val>> = cases.iter().map(|case| function(case)).collect();
        match results.and_then(|all| all.into_iter().reduce(|a, b| a.join(&b, result))) {
            Some(val) => Number { ty: result, val },
            None => self.any(result),
        }
    }

    pub fn add(&mut self, a: &Number, b: &Number) -> Number {
        self.float(a.ty, &[a, b], |x| Some(x[0] + x[1]))
    }

    pub fn subtract(&mut self, a: &Number, b: &Number) -> Number {
        self.float(a.ty, &[a, b], |x| Some(x[0] - x[1]))
    }

    pub fn multiply(&mut self, a: &Number, b: &Number) -> Number {
        self.float(a.ty, &[a, b], |x| Some(x[0] * x[1]))
    }

    pub fn dot(&mut self, a: &[Number], b: &[Number]) -> Number {
        self.has_approximated = true;
        let mut sum = self.multiply(&a[0], &b[0]);
        for (a, b) in a.iter().zip(b).skip(1) {
            let product = self.multiply(a, b);
            sum = self.add(&sum, &product);
        }
        sum
    }
}
