//! Reads integers and addresses as [`Sum`]s of ids, sizes, parameters and unknowns.

mod calls;
mod simplify;

use super::conditions::{alternatives, required_by, tests_below};
use super::form::{Form, Node};
use super::groups::Scope;
use super::guards::Test;
use super::joins::are_equal;
use super::kernels::is_launched;
use super::propagation::Fact;
use super::spread::{Aspect, GRANULE, Spread};
use super::sum::{Atom, Sum};
use crate::analysis::{Step, gep_steps};
use crate::diagnostic::Place;
use crate::ir::*;

/// How many values one expression may look at.
const FUEL: u32 = 64;

/// What an [`Atom::Unknown`] or an [`Atom::Round`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    Node(Node),
    /// The quotient within a division, a remainder, a shift or a mask.
    Quotient(InstId),
    /// What a shift by this value multiplies by, or what this phi has been multiplied by so far.
    Factor(Node),
    /// An unknown in the result of a call.
    Result(InstId),
    /// The iteration of a loop that is still running.
    Round(usize),
    /// The iteration in which a loop ended.
    Exit(usize),
    /// Whether a phi, a `select`, `min`, `max` or `clamp` takes the alternative with this number.
    Choice(Node, usize),
    /// One that a callee has already asked about.
    Settled,
}

/// A call of a builtin that gives an id.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IdCall {
    pub dimension: usize,
    pub place: Place,
    pub name: &'static str,
}

/// An expression that can leave its function, and where its ids come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    pub spread: Spread,
    pub ids: Vec<IdCall>,
}

pub struct Reader<'a> {
    form: &'a Form<'a>,
    scope: Scope,
    /// Where the expression is used.
    user: BlockId,
    unknowns: Vec<Unknown>,
    ids: Vec<IdCall>,
    /// What was read before, so that it cancels even if the fuel has run out since.
    known: Vec<(Node, Sum)>,
    /// The counters whose steps are being read.
    counters: Vec<Node>,
    /// Whether `x % d` is read as `x - x / d * d`.
    splits_remainders: bool,
    fuel: u32,
}

/// A formula, and what its unknowns stand for.
pub type Reading = (Formula, Vec<Unknown>);

impl<'a> Reader<'a> {
    /// The shorter reading of an expression, with remainders whole or split.
    fn read(
        form: &'a Form<'a>,
        scope: Scope,
        user: InstId,
        spread: impl Fn(&mut Reader) -> Option<Spread>,
    ) -> Option<Reading> {
        let attempt = |splits_remainders| {
            let (user, (unknowns, ids, known, counters)) = (form.block(user), Default::default());
            let mut reader = Reader {
                form,
                scope,
                user,
                unknowns,
                ids,
                known,
                counters,
                splits_remainders,
                fuel: FUEL,
            };
            let spread = spread(&mut reader)?;
            Some((reader, spread))
        };
        let mut best = attempt(false)?;
        if best.0.unknowns.iter().any(|&unknown| best.0.as_remainder(unknown).is_some())
            && let Some(split) = attempt(true)
            && (split.1.sum.terms().len() < best.1.sum.terms().len()
                || loose_terms(&split.1.sum) < loose_terms(&best.1.sum))
        {
            best = split;
        }
        let (mut reader, mut spread) = best;
        if spread.aspect == Aspect::Sign {
            if spread.sum.atoms().any(|atom| matches!(atom, Atom::Round(_))) {
                let tests = tests_below(form, BlockId(0), reader.user);
                spread.sum = reader.given(spread.sum, tests);
            }
            spread.sum = reader.without_small_parts(spread.sum)?;
            spread.sum = reader.without_stored_id(&spread.sum).unwrap_or(spread.sum);
        }
        reader.ids.retain(|id| spread.sum.atoms().any(|atom| atom == Atom::Id(id.dimension)));
        Some((Formula { spread, ids: reader.ids }, reader.unknowns))
    }

    /// What decides the result of an instruction, if that is more than its operands.
    pub fn of_inst(form: &'a Form<'a>, scope: Scope, inst: InstId) -> Option<Reading> {
        Reader::read(form, scope, inst, |reader| match form.function[inst].op {
            Op::ICmp(predicate) => reader.comparison(predicate, form.function.operands(inst)),
            _ => Some(Spread { sum: reader.inst(inst)?, aspect: Aspect::Value }),
        })
    }

    /// What decides an [`Unknown::Quotient`].
    pub fn of_quotient(form: &'a Form<'a>, scope: Scope, inst: InstId) -> Option<Reading> {
        Reader::read(form, scope, inst, |reader| {
            let dividend = reader.value(form.function.operands(inst)[0]);
            let sum = dividend.plus(reader.divisor(inst)?.times(Atom::Multiple)?)?;
            Some(Spread { sum, aspect: Aspect::Sign })
        })
    }

    pub fn of_result(form: &'a Form<'a>, scope: Scope, ret: InstId) -> Option<Reading> {
        let value = *form.function.operands(ret).first()?;
        is_wide(form.function.type_of(value)).then_some(())?;
        Reader::read(form, scope, ret, |reader| {
            Some(Spread { sum: reader.value(value), aspect: Aspect::Value })
        })
    }

    /// A callee's formula, with the arguments of one call.
    pub fn of_call(
        form: &'a Form<'a>,
        scope: Scope,
        call: InstId,
        formula: &Formula,
    ) -> Option<Reading> {
        Reader::read(form, scope, call, |reader| {
            Some(Spread { sum: reader.import(call, formula, Unknown::Settled)?, ..formula.spread })
        })
    }

    fn comparison(&mut self, predicate: IntPredicate, operands: &[Value]) -> Option<Spread> {
        use IntPredicate::*;
        is_wide(self.form.function.type_of(operands[0])).then_some(())?;
        let (left, right) = (self.value(operands[0]), self.value(operands[1]));
        // clang spells a null pointer in several ways, none of which points into an object.
        let is_null = self.form.function.type_of(operands[1]).is_pointer()
            && operands[1].is_const()
            && self.form.fact(operands[1]) == Fact::Unknown;
        // `id - 1 < 8u` tests both ends of a range.
        let wraps = |side: &Sum| {
            side.has_id()
                && side.terms().len() == 2
                && matches!(side.terms().next(), Some(([], ..0)))
        };
        let aspect = match predicate {
            Eq | Ne if is_null => return Some(Spread { sum: left, aspect: Aspect::Null }),
            Eq | Ne => Aspect::Zero,
            _ if predicate.is_signed() || !wraps(&left) && !wraps(&right) => Aspect::Sign,
            _ => Aspect::Value,
        };
        let includes_equal = matches!(predicate, Ule | Sle | Ugt | Sgt);
        let sum = left.minus(right)?.minus(i64::from(includes_equal))?;
        let undivided = (aspect == Aspect::Sign).then(|| self.undivided(&sum)).flatten();
        Some(Spread { sum: undivided.unwrap_or(sum), aspect })
    }

    fn as_remainder(&self, unknown: Unknown) -> Option<InstId> {
        use BinaryOp::*;
        let Unknown::Node(node) = unknown else { return None };
        node.as_inst()
            .filter(|&i| matches!(self.form.function[i].op, Op::Binary(URem | SRem | And)))
    }

    fn number(&mut self, unknown: Unknown) -> u32 {
        let is_plain =
            |node: Node| node.as_inst().is_some_and(|i| !self.form.function[i].op.is_phi());
        let is_same = |old: &Unknown| match (*old, unknown) {
            (Unknown::Node(a), Unknown::Node(b)) if is_plain(a) && is_plain(b) => {
                are_equal(self.form, a, b)
            }
            (Unknown::Quotient(a), Unknown::Quotient(b)) => {
                are_equal(self.form, Node::Value(a.into()), Node::Value(b.into()))
            }
            (old, new) => old == new,
        };
        self.unknowns.iter().position(is_same).unwrap_or_else(|| {
            self.unknowns.push(unknown);
            self.unknowns.len() - 1
        }) as u32
    }

    fn unknown(&mut self, unknown: Unknown) -> Sum {
        Atom::Unknown(self.number(unknown)).into()
    }

    fn value(&mut self, value: Value) -> Sum {
        match self.form.int(value).zip(self.form.function.type_of(value).int_width()) {
            Some((bits, width @ ..=64)) => sign_extend(bits, width).into(),
            _ => self.node(Node::Value(value)),
        }
    }

    fn node(&mut self, node: Node) -> Sum {
        let node = self.form.resolve(node);
        if !self.counters.is_empty() {
            return self.expand(node).unwrap_or_else(|| self.unknown(Unknown::Node(node)));
        }
        if let Some((_, sum)) = self.known.iter().find(|entry| entry.0 == node) {
            return sum.clone();
        }
        let sum = self.expand(node).unwrap_or_else(|| self.unknown(Unknown::Node(node)));
        self.known.push((node, sum.clone()));
        sum
    }

    fn expand(&mut self, node: Node) -> Option<Sum> {
        let form = self.form;
        if let Node::Value(value) = node {
            if let Some(index) = value.as_param() {
                return Some(Atom::Param(index).into());
            }
            if form.int(value).is_some() && is_wide(form.function.type_of(value)) {
                return form.function.type_of(value).is_int().then(|| self.value(value));
            }
        }
        self.fuel = self.fuel.checked_sub(1).filter(|_| !form.is_huge_phi(node))?;
        let (home, dominators) = (form.home(node)?, &form.flow.dominators);
        // What comes out of a loop depends on when the loop ended, which only a counter can say.
        let is_left = |&number: &usize| !form.flow.loops().contains(number, self.user);
        let loops_left = form.flow.loops_around(home).take_while(is_left).count();
        match (form.phi(node), loops_left) {
            (Some((_, incoming)), 0 | 1)
                if incoming.iter().any(|e| dominators.dominates(home, e.0)) =>
            {
                self.counter(node, loops_left == 1)
            }
            (Some(_), 0) => self.choice(node, alternatives(form, node)?),
            (None, 0) => self.inst(node.as_inst()?),
            _ => None,
        }
    }

    /// The first alternative, plus the difference to each other one if that is taken.
    fn choice(&mut self, node: Node, alternatives: Vec<(Node, Vec<Test>)>) -> Option<Sum> {
        const MAX_ALTERNATIVES: usize = 32;
        (alternatives.len() <= MAX_ALTERNATIVES).then_some(())?;
        let read = |(node, tests): &(Node, Vec<Test>)| {
            let sum = self.node(*node);
            self.given(sum, tests.iter().copied())
        };
        let sums: Vec<Sum> = alternatives.iter().map(read).collect();
        let (first, mut sum) = (sums.first()?, sums.first()?.clone());
        for (index, other) in sums.iter().enumerate().skip(1) {
            let difference = other.clone().minus(first.clone())?;
            let tests = [0, index].into_iter().flat_map(|at| &alternatives[at].1).copied();
            (!self.is_switched(node, &difference, tests)).then_some(())?;
            sum = sum.plus(difference.times(self.unknown(Unknown::Choice(node, index)))?)?;
        }
        Some(sum)
    }

    /// Whether a caller's flag may switch off a difference between work-items. A sum would hide that.
    fn is_switched(
        &self,
        choice: Node,
        difference: &Sum,
        mut tests: impl Iterator<Item = Test>,
    ) -> bool {
        let is_part = |index| difference.atoms().any(|atom| atom == Atom::Param(index));
        let is_of_flag = |test| {
            let guards = self.form.home(choice).and_then(|at| required_by(self.form, at, [test]));
            guards.iter().flatten().any(|guard| !guard.has_param(&is_part))
        };
        !is_launched(self.form.function)
            && (difference.has_id() || loose_terms(difference) > 0)
            && tests.any(is_of_flag)
    }

    /// A phi to which each way round its loop adds the same, or which each multiplies.
    fn counter(&mut self, phi: Node, has_ended: bool) -> Option<Sum> {
        let (number, start, rounds) = self.form.recurrence(phi)?;
        (!self.counters.contains(&phi)).then_some(())?;
        let old = Atom::Unknown(self.number(Unknown::Node(phi)));
        let user = std::mem::replace(&mut self.user, self.form.home(phi)?);
        self.counters.push(phi);
        let nexts: Vec<Sum> = rounds.into_iter().map(|next| self.node(next)).collect();
        self.counters.pop();
        self.user = user;
        let step = nexts.first()?.clone().minus(old)?;
        if nexts.iter().any(|next| *next != nexts[0]) || step.atoms().any(|atom| atom == old) {
            nexts.iter().flat_map(Sum::terms).all(|term| term.0.contains(&old)).then_some(())?;
            return self.node(start).times(self.unknown(Unknown::Factor(phi)));
        }
        let start = self.node(start);
        let round =
            self.number(if has_ended { Unknown::Exit(number) } else { Unknown::Round(number) });
        let is_strided = !has_ended && (start.has_id() || start.has_param());
        start.plus(step.times(if is_strided {
            Atom::Round(round)
        } else {
            Atom::Unknown(round)
        })?)
    }

    fn inst(&mut self, inst: InstId) -> Option<Sum> {
        let (form, function) = (self.form, self.form.function);
        let operands = function.operands(inst);
        is_wide(function[inst].ty).then_some(())?;
        match function[inst].op {
            Op::Binary(op) => self.binary(inst, op, operands[0], operands[1]),
            Op::Cast(_) | Op::Freeze if is_wide(function.type_of(operands[0])) => {
                Some(self.value(operands[0]))
            }
            // An id that is kept in a `uchar` is meant to fit.
            Op::Cast(CastOp::ZExt) if function.type_of(operands[0]).int_width() == Some(8) => {
                let sum = self.node(form.resolve_int(operands[0]));
                let is_id = sum.terms().all(|term| matches!(term, ([Atom::Id(_)], 1)));
                is_id.then_some(sum)
            }
            Op::Gep(source) => {
                let indices = &operands[1..];
                let constants =
                    indices.iter().map(|&index| form.int(index).map(|bits| bits as i64));
                let mut sum = self.value(operands[0]);
                for (step, &index) in gep_steps(form.layout, source, constants).zip(indices) {
                    sum = match step? {
                        Step::Field { offset } => sum.plus(offset as i64)?,
                        Step::Element { size } => {
                            sum.plus(self.value(index).times(size as i64)?)?
                        }
                    };
                }
                Some(sum)
            }
            Op::Select => {
                let node = Node::Value(inst.into());
                self.choice(node, alternatives(form, node)?)
            }
            Op::Load(_) => Some(self.value(form.stored_value(inst)?)),
            Op::ExtractElement => self.lane(operands[0], form.int(operands[1])? as u32),
            Op::Call(_) => self.call(inst),
            _ => None,
        }
    }

    fn lane(&mut self, vector: Value, lane: u32) -> Option<Sum> {
        self.fuel = self.fuel.checked_sub(1)?;
        let inst = self.form.resolve(Node::Value(vector)).as_inst()?;
        if let Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)) = self.form.function[inst].op {
            let operands = self.form.function.operands(inst);
            let (left, right) = (self.lane(operands[0], lane)?, self.lane(operands[1], lane)?);
            return if op == BinaryOp::Add { left.plus(right) } else { left.minus(right) };
        }
        match self.form.lane_source(inst, lane)? {
            (vector, Some(lane)) => self.lane(vector, lane),
            (element, None) => Some(self.value(element)),
        }
    }

    fn binary(&mut self, inst: InstId, op: BinaryOp, left: Value, right: Value) -> Option<Sum> {
        use BinaryOp::*;
        match op {
            Add => self.value(left).plus(self.value(right)),
            Sub => self.value(left).minus(self.value(right)),
            Mul => self.value(left).times(self.value(right)),
            Shl => {
                let factor = Unknown::Factor(self.form.resolve(Node::Value(right)));
                self.value(left).times(self.power(right).unwrap_or_else(|| self.unknown(factor)))
            }
            Xor if self.value(right) == Sum::from(-1) => Sum::from(-1).minus(self.value(left)),
            Xor if are_equal(self.form, Node::Value(left), Node::Value(right)) => Some(0.into()),
            // `y << 4 | x`, or `n | 63`
            Or => {
                let high = self.value(left);
                let is_shifted = high.terms().all(|term| !term.0.is_empty() && term.1 % 2 == 0);
                let high = if is_shifted { high } else { self.rounded(inst)? };
                high.plus(self.value(right))
            }
            And if [left, right].iter().any(|&side| self.form.int(side) == Some(0)) => {
                Some(0.into())
            }
            UDiv | SDiv | LShr | AShr => {
                self.divisor(inst)?;
                Some(self.unknown(Unknown::Quotient(inst)))
            }
            And if self.is_high_mask(right) => self.rounded(inst),
            URem | SRem | And if self.splits_remainders => {
                self.value(left).minus(self.rounded(inst)?)
            }
            _ => None,
        }
    }

    /// The first operand, rounded down to a multiple of the divisor.
    fn rounded(&mut self, inst: InstId) -> Option<Sum> {
        self.divisor(inst)?.times(self.unknown(Unknown::Quotient(inst)))
    }

    /// `~63`, or `~(size - 1)`.
    fn is_high_mask(&mut self, mask: Value) -> bool {
        match self.form.int(mask) {
            Some(bits) => bits > u16::MAX.into() && bits % 2 == 0,
            None => self.value(mask).terms().map(|term| term.1).eq([-1]),
        }
    }

    fn divisor(&mut self, inst: InstId) -> Option<Sum> {
        let right = self.form.function.operands(inst)[1];
        match (self.form.function[inst].op, self.form.int(right)) {
            (Op::Binary(BinaryOp::LShr | BinaryOp::AShr), _) => self.power(right),
            (Op::Binary(BinaryOp::And), Some(bits)) if self.is_high_mask(right) => {
                Some((1i64 << bits.trailing_zeros().min(62)).into())
            }
            (Op::Binary(BinaryOp::And), None) if self.is_high_mask(right) => {
                self.value(right).times(-1)
            }
            (Op::Binary(BinaryOp::And | BinaryOp::Or), bits) => {
                let size = self.value(right).plus(1)?;
                let is_low_mask = bits.is_none_or(|bits| bits & bits.wrapping_add(1) == 0);
                (is_low_mask && size.terms().len() == 1).then_some(size)
            }
            _ => Some(self.value(right)),
        }
    }

    fn power(&self, exponent: Value) -> Option<Sum> {
        self.form.int(exponent).filter(|&bits| bits < 63).map(|bits| (1i64 << bits).into())
    }
}

/// How many terms are evidently no multiple of a group's size.
fn loose_terms(sum: &Sum) -> usize {
    let is_loose = |term: &(&[Atom], i64)| {
        matches!(term.0, [atom] if !matches!(atom, Atom::Size(_))) && term.1 % GRANULE as i64 != 0
    };
    sum.terms().filter(is_loose).count()
}

/// Whether a type holds any id without wrapping.
fn is_wide(ty: Type) -> bool {
    ty.is_pointer() || matches!(ty.int_width(), Some(16..=64))
}
