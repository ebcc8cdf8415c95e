//! A reference evaluator for straight-line code, written from LLVM's LangRef. It shares no code with
//! the constant folder.
//!
//! Where LLVM allows several results, a run makes a choice, and [`outcomes`] tries every choice.

pub mod floats;
mod integers;
mod run;

use respin::internal::ir::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Val {
    Poison,
    /// Only as an input: each use chooses.
    Undef,
    /// An integer, a float or an address.
    Bits(u64),
    /// A NaN from arithmetic, whose sign and payload are open.
    SomeNan,
    /// The members of a vector, an array or a struct.
    List(Vec<Val>),
}

/// Why a run has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    UndefinedBehaviour,
    /// There are too many possibilities to try.
    TooOpen,
}

/// The addresses of the one object in memory.
pub const OBJECT: std::ops::RangeInclusive<u64> = 0x1000..=0x1400;

const MAX_RUNS: usize = 600;

#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub layout: &'a DataLayout,
    /// What an `undef` in a shuffle's mask gives: poison since LLVM 17, and `undef` before.
    pub mask_gives_poison: bool,
}

/// An odometer over the choices of a run.
#[derive(Default)]
pub struct Choices {
    made: Vec<(u64, u64)>,
    next: usize,
}

impl Choices {
    fn choose(&mut self, count: u64) -> u64 {
        if self.next == self.made.len() {
            self.made.push((0, count));
        }
        self.next += 1;
        self.made[self.next - 1].0
    }

    fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((choice, count)) = self.made.pop() {
            if choice + 1 < count {
                self.made.push((choice + 1, count));
                return true;
            }
        }
        false
    }
}

/// Every list of values that a function of one block may store and return.
pub fn outcomes(machine: Machine, function: &Function, inputs: &[Val]) -> Result<Vec<Val>, Stop> {
    let (mut choices, mut results) = (Choices::default(), Vec::new());
    for _ in 0..MAX_RUNS {
        let result = run::run(machine, function, inputs, &mut choices)?;
        if !results.contains(&result) {
            results.push(result);
        }
        if !choices.advance() {
            return Ok(results);
        }
    }
    Err(Stop::TooOpen)
}

/// Whether all that `after` may do, `before` may do too. `None` if that cannot be told.
pub fn refines(
    machine: Machine,
    before: &Function,
    after: &Function,
    inputs: &[Val],
) -> Option<bool> {
    let allowed = match outcomes(machine, before, inputs) {
        Ok(allowed) => allowed,
        Err(stop) => return (stop == Stop::UndefinedBehaviour).then_some(true),
    };
    let types: Vec<Type> = run::observed(before).map(|value| before.type_of(value)).collect();
    let ty = Type::new(TypeKind::Struct { fields: &types, packed: false });
    match outcomes(machine, after, inputs) {
        Ok(results) => {
            Some(results.iter().all(|new| allowed.iter().any(|old| allows(ty, old, new))))
        }
        Err(stop) => (stop == Stop::UndefinedBehaviour).then_some(false),
    }
}

fn allows(ty: Type, old: &Val, new: &Val) -> bool {
    match (old, new) {
        (Val::Poison, _) => true,
        (Val::SomeNan, &Val::Bits(bits)) => floats::decode(ty, bits).is_nan(),
        (Val::List(old), Val::List(new)) => {
            (0..).zip(old.iter().zip(new)).all(|(i, (a, b))| allows(ty.member(i).unwrap(), a, b))
        }
        _ => old == new,
    }
}

/// The width of a scalar. Addresses have 64 bits.
pub fn width(ty: Type) -> u32 {
    ty.primitive_bits().unwrap_or(64) as u32
}

/// A value of a type, built from its scalars.
pub fn fill(ty: Type, scalar: &mut impl FnMut(Type) -> Val) -> Val {
    match ty.member_count() {
        Some(count) => Val::List((0..count).map(|i| fill(ty.member(i).unwrap(), scalar)).collect()),
        None => scalar(ty),
    }
}

/// A scalar that is often at an edge of its type.
pub fn interesting(ty: Type, rng: &mut fastrand::Rng) -> u64 {
    if ty.is_float() {
        return floats::interesting(ty, rng);
    }
    if ty.is_pointer() {
        return OBJECT.start() + [0, 8, 512, 1024][rng.usize(..4)];
    }
    let (width, sign) = (width(ty), 1u64 << (width(ty) - 1));
    let bits = match rng.u8(..8) {
        0 => rng.i64(-2..=2) as u64,
        1 => sign.wrapping_add_signed(rng.i64(-2..=2)),
        2 => 1 << rng.u32(..width),
        3 => u64::MAX << rng.u32(..width),
        4 => !(u64::MAX << rng.u32(..width)),
        5 => rng.u64(..=u64::from(width)),
        _ => rng.u64(..),
    };
    bits & (u64::MAX >> (64 - width))
}
