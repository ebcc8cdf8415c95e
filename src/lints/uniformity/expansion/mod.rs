//! Expands an integer or an address into a [`Polynomial`], in the manner of scalar evolution.
//!
//! In `for (i = lid; i < n * size; i += size)` the test depends on `lid`, yet all work-items agree
//! on it. That shows once it is written as the sign of `lid + size * iteration - n * size`.
//!
//! The expansion follows a value's operands as long as they are [arithmetic], [loop counters and
//! choices](control) or [calls] that it understands. Anything else becomes a numbered [`Unknown`],
//! which the search asks about separately. Arithmetic is taken not to wrap.

mod arithmetic;
mod calls;
mod control;
mod simplify;

use super::observation::{Aspect, GRANULE, Observation};
use super::polynomial::{Atom, Polynomial, Term};
use crate::analysis::LoopId;
use crate::builtins::Scope;
use crate::diagnostic::Place;
use crate::ir::*;
use crate::lints::model::{FunctionModel, KnownValue, SsaValue};

/// How many values one expansion may look at.
const FUEL: usize = 64;

/// What is expanded.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    /// What decides the result of an instruction.
    Result(InstId),
    /// What decides an [`Unknown::Quotient`].
    Quotient(InstId),
}

pub struct IdExpansion {
    pub formula: IdFormula,
    /// What each number of an [`Atom::Unknown`] or an [`Atom::Iteration`] stands for.
    unknowns: Vec<Unknown>,
}

/// An expression that can leave its function, and where its ids come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IdFormula {
    pub observation: Observation,
    pub ids: Vec<IdCall>,
}

/// A call of a builtin that gives an id.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IdCall {
    pub dimension: usize,
    pub place: Place,
    pub name: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    Value(SsaValue),
    /// The quotient within a division, a remainder, a shift or a mask.
    Quotient(InstId),
    /// What a shift by this value multiplies by, or what this phi has been multiplied by so far.
    Factor(SsaValue),
    /// An unknown in the formula of a call's result.
    InResult(InstId),
    /// The iteration of a loop that is still running.
    Iteration(LoopId),
    /// The iteration in which a loop ended.
    LastIteration(LoopId),
    /// 1 if a phi, a `select`, `min`, `max` or `clamp` takes that alternative, and else 0.
    Choice {
        of: SsaValue,
        alternative: usize,
    },
    /// One that a callee has already asked about.
    AskedByCallee,
}

impl IdExpansion {
    /// `None` if there is no more to say than that the subject depends on its operands.
    pub fn of(model: &FunctionModel, scope: Scope, subject: Subject) -> Option<IdExpansion> {
        match subject {
            Subject::Result(inst) => IdExpansion::build(model, scope, inst, |expander| match model
                .function
                .as_icmp(inst)
            {
                Some(comparison) => expander.comparison(comparison),
                None => Some(value_of(expander.inst(inst)?)),
            }),
            Subject::Quotient(inst) => IdExpansion::build(model, scope, inst, |expander| {
                let division = model.function.as_binary(inst)?;
                let dividend = expander.value(division.left);
                let polynomial =
                    dividend.plus(expander.divisor(division)?.times(Atom::Multiple)?)?;
                Some(Observation { polynomial, aspect: Aspect::Sign })
            }),
        }
    }

    /// Of the value that a `ret` returns.
    pub fn of_returned(model: &FunctionModel, scope: Scope, ret: InstId) -> Option<IdExpansion> {
        let value = *model.function.operands(ret).first()?;
        if !is_wide(model.function.type_of(value)) {
            return None;
        }
        IdExpansion::build(model, scope, ret, |expander| Some(value_of(expander.value(value))))
    }

    /// A callee's formula, with the arguments of one call.
    pub fn at_call(
        model: &FunctionModel,
        scope: Scope,
        call: InstId,
        formula: &IdFormula,
    ) -> Option<IdExpansion> {
        IdExpansion::build(model, scope, call, |expander| {
            let polynomial = expander.import(call, formula, Unknown::AskedByCallee)?;
            Some(Observation { polynomial, aspect: formula.observation.aspect })
        })
    }

    /// The unknowns that have not cancelled, apart from the iterations of strided loops.
    pub fn unknowns(&self) -> impl Iterator<Item = Unknown> {
        self.formula.observation.polynomial.atoms().filter_map(|atom| match atom {
            Atom::Unknown(number) => Some(self.unknowns[number as usize]),
            _ => None,
        })
    }

    /// Expands with remainders whole and, if there are any, split too. The simpler result is kept.
    fn build(
        model: &FunctionModel,
        scope: Scope,
        user: InstId,
        observe: impl Fn(&mut Expander) -> Option<Observation>,
    ) -> Option<IdExpansion> {
        let mut whole = Expander::new(model, scope, user);
        let plain = observe(&mut whole)?;
        if whole.unknowns.iter().any(|&unknown| whole.as_remainder(unknown).is_some()) {
            let mut splitting = Expander::new(model, scope, user);
            splitting.splits_remainders = true;
            if let Some(split) = observe(&mut splitting)
                && is_simpler(&split.polynomial, &plain.polynomial)
            {
                return splitting.finish(split);
            }
        }
        whole.finish(plain)
    }
}

/// The state of one expansion.
struct Expander<'a> {
    model: &'a FunctionModel<'a>,
    scope: Scope,
    /// Where the expression is used.
    user: BlockId,
    unknowns: Vec<Unknown>,
    /// Of each unknown, so that most are told apart at once.
    fingerprints: Vec<u64>,
    ids: Vec<IdCall>,
    /// What was expanded before, so that it cancels even if the fuel has run out since.
    expanded: Vec<(SsaValue, Polynomial)>,
    /// The counters whose steps are being expanded.
    open_counters: Vec<SsaValue>,
    /// Whether `x % d` is written as `x - x / d * d`.
    splits_remainders: bool,
    fuel: usize,
}

impl<'a> Expander<'a> {
    fn new(model: &'a FunctionModel<'a>, scope: Scope, user: InstId) -> Expander<'a> {
        Expander {
            model,
            scope,
            user: model.block(user),
            unknowns: Vec::new(),
            fingerprints: Vec::new(),
            ids: Vec::new(),
            expanded: Vec::new(),
            open_counters: Vec::new(),
            splits_remainders: false,
            fuel: FUEL,
        }
    }

    fn finish(mut self, mut observation: Observation) -> Option<IdExpansion> {
        if observation.aspect == Aspect::Sign {
            observation.polynomial = self.simplify_sign(observation.polynomial)?;
        }
        self.ids.retain(|id| observation.polynomial.has(Atom::Id(id.dimension)));
        Some(IdExpansion {
            formula: IdFormula { observation, ids: self.ids },
            unknowns: self.unknowns,
        })
    }

    /// `None` when the fuel has run out.
    fn take_step(&mut self) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1)?;
        self.model.budget.spend(1);
        Some(())
    }

    /// `a < b` is the sign of `a - b`, and `a == b` is whether that is 0.
    fn comparison(&mut self, comparison: ICmp) -> Option<Observation> {
        use IntPredicate::*;
        let ty = self.model.function.type_of(comparison.left);
        if !is_wide(ty) {
            return None;
        }
        let left = self.value(comparison.left);
        let right = self.value(comparison.right);
        // clang spells a null pointer in several ways, none of which points into an object.
        let is_with_null = ty.is_pointer()
            && comparison.right.is_const()
            && self.model.known(comparison.right) == KnownValue::Nothing;
        let aspect = match comparison.predicate {
            Eq | Ne if is_with_null => {
                return Some(Observation { polynomial: left, aspect: Aspect::Null });
            }
            Eq | Ne => Aspect::Zero,
            Ult | Ule | Ugt | Uge if is_meant_to_wrap(&left) || is_meant_to_wrap(&right) => {
                Aspect::Value
            }
            _ => Aspect::Sign,
        };
        // a <= b is a - b - 1 < 0, and a > b is its opposite.
        let includes_equal = matches!(comparison.predicate, Ule | Sle | Ugt | Sgt);
        let mut polynomial = left.minus(right)?.minus(i64::from(includes_equal))?;
        if aspect == Aspect::Sign {
            polynomial = self.undivided(&polynomial).unwrap_or(polynomial);
        }
        Some(Observation { polynomial, aspect })
    }

    /// Any value, as an unknown if need be.
    fn value(&mut self, value: impl Into<SsaValue>) -> Polynomial {
        let value = value.into();
        if let Some(constant) = value.as_ir().and_then(|value| self.model.signed_int(value)) {
            return constant.into();
        }
        let value = self.model.resolve(value);
        // While a counter's step is expanded, the counter stands for itself. That must not be kept.
        let is_kept = self.open_counters.is_empty();
        if is_kept && let Some((_, known)) = self.expanded.iter().find(|(old, _)| *old == value) {
            return known.clone();
        }
        let polynomial = self.expand(value).unwrap_or_else(|| self.unknown(Unknown::Value(value)));
        if is_kept {
            self.expanded.push((value, polynomial.clone()));
        }
        polynomial
    }

    fn expand(&mut self, value: SsaValue) -> Option<Polynomial> {
        let model = self.model;
        if let Some(index) = value.as_ir().and_then(Value::as_param) {
            return Some(Atom::Param(index).into());
        }
        if model.is_huge_phi(value) {
            return None;
        }
        self.take_step()?;
        // What comes out of a loop depends on when the loop ended, which only a counter can say.
        let loops_left = model.flow.loops_left(model.defining_block(value)?, self.user).count();
        match (model.as_phi(value), loops_left) {
            (Some(phi), 0 | 1) if model.has_back_edge(&phi) => self.counter(value, loops_left == 1),
            (Some(_), 0) => self.phi_or_select(value),
            (None, 0) => self.inst(value.as_inst()?),
            _ => None,
        }
    }

    fn unknown(&mut self, unknown: Unknown) -> Polynomial {
        Atom::Unknown(self.number(unknown)).into()
    }

    /// Unknowns that are worked out alike get the same number, so that they can cancel.
    fn number(&mut self, unknown: Unknown) -> u32 {
        let model = self.model;
        let is_computed =
            |value: SsaValue| value.as_inst().is_some_and(|inst| !model.function[inst].op.is_phi());
        let is_same = |old: Unknown| match (old, unknown) {
            (Unknown::Value(a), Unknown::Value(b)) if is_computed(a) && is_computed(b) => {
                model.are_equal(a, b)
            }
            (Unknown::Quotient(a), Unknown::Quotient(b)) => model.are_equal(a, b),
            _ => old == unknown,
        };
        let fingerprint = self.fingerprint(unknown);
        let mut numbers = 0..self.unknowns.len();
        match numbers.find(|&it| self.fingerprints[it] == fingerprint && is_same(self.unknowns[it]))
        {
            Some(number) => number as u32,
            None => self.fresh_number(unknown),
        }
    }

    fn fingerprint(&self, unknown: Unknown) -> u64 {
        match unknown {
            Unknown::Value(value) => self.model.fingerprint(value),
            Unknown::Quotient(inst) => self.model.fingerprint(inst),
            _ => 0,
        }
    }

    fn fresh_number(&mut self, unknown: Unknown) -> u32 {
        self.unknowns.push(unknown);
        self.fingerprints.push(self.fingerprint(unknown));
        self.unknowns.len() as u32 - 1
    }

    /// What an atom stands for, if it is numbered.
    fn meaning(&self, atom: Atom) -> Option<Unknown> {
        match atom {
            Atom::Unknown(number) | Atom::Iteration(number) => Some(self.unknowns[number as usize]),
            _ => None,
        }
    }
}

fn value_of(polynomial: Polynomial) -> Observation {
    Observation { polynomial, aspect: Aspect::Value }
}

/// Whether it is like `id - 1`, which as `id - 1 < 8u` tests both ends of a range.
fn is_meant_to_wrap(side: &Polynomial) -> bool {
    side.has_id()
        && side.terms().len() == 2
        && side.terms().any(|term| term.is_constant() && term.coefficient < 0)
}

fn is_simpler(a: &Polynomial, b: &Polynomial) -> bool {
    a.terms().len() < b.terms().len() || loose_terms(a) < loose_terms(b)
}

/// How many terms are evidently no multiple of a group's size.
fn loose_terms(polynomial: &Polynomial) -> usize {
    let is_loose = |term: &Term| {
        matches!(term.atoms, [atom] if !matches!(atom, Atom::Size(_)))
            && term.coefficient % GRANULE as i64 != 0
    };
    polynomial.terms().filter(is_loose).count()
}

/// Whether a type holds any id without wrapping.
fn is_wide(ty: Type) -> bool {
    ty.is_pointer() || matches!(ty.int_width(), Some(16..=64))
}
