//! What a run does where LLVM allows several results: for `undef`, `freeze` and loose floats.

use fastrand::Rng;
use respin::internal::ir::Type;

use super::value::{mask, width};
use super::{Halt, Val, too_open};

/// The widest `undef` whose values are all tried.
const MAX_TRIED_WIDTH: u32 = 4;

pub enum Choices {
    /// Each run makes other choices, until all have been made.
    Every(Odometer),
    /// Nothing is chosen. A result is open in each bit that a choice could change, and poison if a
    /// choice could make it so. This run stands for all runs, and perhaps for more.
    Cover,
    /// Random choices. This run is one of those possible.
    Sample(Rng),
}

impl Choices {
    pub fn covers(&self) -> bool {
        matches!(self, Choices::Cover)
    }

    /// One of two ways.
    pub fn either(&mut self) -> bool {
        match self {
            Choices::Every(odometer) => odometer.choose(2) == 1,
            Choices::Sample(rng) => rng.bool(),
            Choices::Cover => unreachable!("a covering run takes both ways"),
        }
    }

    /// An arbitrary scalar, which is the same for all its uses.
    pub fn any(&mut self, ty: Type) -> Result<Val, Halt> {
        match self {
            Choices::Every(_) if width(ty) > MAX_TRIED_WIDTH => too_open("a wide choice"),
            Choices::Every(odometer) => Ok(Val::Bits(odometer.choose(1 << width(ty)))),
            Choices::Sample(rng) => Ok(Val::Bits(rng.u64(..) & mask(width(ty)))),
            Choices::Cover => Ok(Val::Undef),
        }
    }

    /// Chooses the open bits of a scalar, for one use of it.
    pub fn settle(&mut self, ty: Type, scalar: &Val) -> Result<Val, Halt> {
        match (scalar, self.covers()) {
            (Val::Undef, false) => self.any(ty),
            (Val::Partly(known), false) => match self.any(ty)? {
                Val::Bits(chosen) => Ok(Val::Bits(known.bits | chosen & known.open)),
                _ => unreachable!(),
            },
            _ => Ok(scalar.clone()),
        }
    }
}

/// Counts through all the lists of choices that a run can make.
#[derive(Default)]
pub struct Odometer {
    wheels: Vec<Wheel>,
    next: usize,
}

struct Wheel {
    choice: u64,
    count: u64,
}

impl Odometer {
    fn choose(&mut self, count: u64) -> u64 {
        if self.next == self.wheels.len() {
            self.wheels.push(Wheel { choice: 0, count });
        }
        self.next += 1;
        self.wheels[self.next - 1].choice
    }

    /// Moves to the next list, if there is one.
    fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some(Wheel { choice, count }) = self.wheels.pop() {
            if choice + 1 < count {
                self.wheels.push(Wheel { choice: choice + 1, count });
                return true;
            }
        }
        false
    }
}

/// The distinct results of `run` under every list of choices.
pub fn every_result(
    mut run: impl FnMut(&mut Choices) -> Result<Val, Halt>,
) -> Result<Vec<Val>, Halt> {
    const MAX_RUNS: usize = 600;
    let mut choices = Choices::Every(Odometer::default());
    let mut results = Vec::new();
    for _ in 0..MAX_RUNS {
        let result = run(&mut choices)?;
        if !results.contains(&result) {
            results.push(result);
        }
        let Choices::Every(odometer) = &mut choices else { unreachable!() };
        if !odometer.advance() {
            return Ok(results);
        }
    }
    too_open("too many choices")
}
