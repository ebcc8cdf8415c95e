//! Works out what is left of some blocks once a few values are known, without changing them.
//!
//! The inliner asks this of a callee and its arguments, and the unroller of each iteration.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cost::cost;
use super::{builtin_calls, cfg};
use crate::ir::fold::{self, FloatMode};
use crate::ir::*;
use crate::passes::Context;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Known {
    #[default]
    Nothing,
    Const(Const),
    /// A constant offset into an `alloca`, which SROA can then promote. The number tells which.
    Private(u32),
}

/// What the blocks do with one private object.
#[derive(Default)]
struct Usage {
    accesses: usize,
    escapes: bool,
}

pub struct Evaluator<'a> {
    function: &'a Function,
    context: &'a dyn Context,
    float_mode: FloatMode,
    pub params: Vec<Known>,
    /// By [`InstId`]. The caller sets those of the first block's phis.
    pub values: Vec<Known>,
    /// For each block, the last run in which an edge led to it.
    reached: Vec<u32>,
    /// For each block that ran, the one successor that it is known to take.
    pub taken: Vec<Option<BlockId>>,
    positions: Vec<u32>,
    run: u32,
    private: FxHashMap<u32, Usage>,
    /// How many branches were decided.
    pub decided: usize,
}

/// The result of an instruction whose operands are all constants.
pub fn fold_instruction(
    function: &Function,
    inst: InstId,
    operands: &[&Const],
    mode: FloatMode,
    context: &dyn Context,
) -> Option<Const> {
    let Inst { op, ty, .. } = function[inst];
    let result = match op {
        Op::Call(_) => builtin_calls::fold(function, inst, &operands[1..], context)?,
        Op::Load(_) | Op::Store(_) | Op::Alloca(..) | Op::Phi => return None,
        _ => fold::fold(op, ty, operands, context.target())?,
    };
    // Each use of `undef` may differ, so that it is no one value to reason with.
    (mode.permits(operands, &result) && is_definite(&result)).then_some(result)
}

/// Whether a constant has no `undef` or `poison` in it.
pub fn is_definite(constant: &Const) -> bool {
    !constant.is_undefined() && constant.children().iter().all(is_definite)
}

impl<'a> Evaluator<'a> {
    pub fn new(function: &'a Function, context: &'a dyn Context) -> Evaluator<'a> {
        let blocks = function.blocks.len();
        Evaluator {
            function,
            context,
            float_mode: FloatMode::of(function),
            params: vec![Known::Nothing; function.param_names.len()],
            values: vec![Known::Nothing; function.inst_count()],
            reached: vec![0; blocks],
            taken: vec![None; blocks],
            positions: vec![0; blocks],
            run: 0,
            private: FxHashMap::default(),
            decided: 0,
        }
    }

    #[inline]
    fn known(&self, value: Value) -> Option<&Known> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(&self.values[inst.index()]),
            ValueKind::Param(index) => Some(&self.params[index as usize]),
            _ => None,
        }
    }

    #[inline]
    fn constant(&self, value: Value) -> Option<&Const> {
        match self.known(value) {
            Some(Known::Const(constant)) => Some(constant),
            _ => self.function.as_const(value).filter(|constant| is_definite(constant)),
        }
    }

    pub fn value_of(&self, value: Value) -> Known {
        self.constant(value)
            .cloned()
            .map(Known::Const)
            .or_else(|| self.known(value).cloned())
            .unwrap_or_default()
    }

    pub fn is_reached(&self, block: BlockId) -> bool {
        self.reached[block.index()] == self.run
    }

    /// Whether the last run may take an edge from one of its blocks.
    pub fn may_take(&self, from: BlockId, to: BlockId) -> bool {
        self.is_reached(from) && self.taken[from.index()].is_none_or(|taken| taken == to)
    }

    /// What a phi's entries on the edges that `is_taken` accepts agree on.
    pub fn merge(&self, phi: InstId, is_taken: impl Fn(BlockId) -> bool) -> Known {
        let mut values = self
            .function
            .incoming(phi)
            .filter(|entry| is_taken(entry.1))
            .map(|entry| self.value_of(entry.0));
        let first = values.next().unwrap_or_default();
        if first != Known::Nothing && values.all(|other| other == first) {
            first
        } else {
            Known::Nothing
        }
    }

    /// Runs `blocks`, which are in reverse postorder and are entered only at the first. Returns the
    /// cost of what is left beside private accesses, unless that passes `limit`.
    pub fn run(&mut self, blocks: &[BlockId], limit: usize) -> Option<usize> {
        self.walk(blocks, limit, true)
    }

    fn walk(&mut self, blocks: &[BlockId], limit: usize, decides: bool) -> Option<usize> {
        let function = self.function;
        self.run += 1;
        blocks
            .iter()
            .zip(0..)
            .for_each(|(block, position)| self.positions[block.index()] = position);
        self.reached[blocks[0].index()] = self.run;
        let mut total = 0;
        for (position, &block) in blocks.iter().enumerate() {
            if !self.is_reached(block) {
                continue;
            }
            for &inst in &function[block].insts {
                if !function[inst].op.is_phi() {
                    total += self.instruction(inst);
                    (total <= limit).then_some(())?;
                } else if position > 0 {
                    let comes_back =
                        |from: BlockId| self.positions[from.index()] as usize >= position;
                    let is_header = function.incoming(inst).any(|entry| comes_back(entry.1));
                    let known = if is_header {
                        Known::Nothing
                    } else {
                        self.merge(inst, |from| self.may_take(from, block))
                    };
                    self.values[inst.index()] = known;
                }
            }
            let terminator = function.terminator(block);
            let condition = function
                .operands(terminator)
                .first()
                .and_then(|&condition| self.constant(condition).filter(|_| decides));
            let taken =
                condition.and_then(|condition| cfg::known_target(function, terminator, condition));
            self.taken[block.index()] = taken;
            self.decided += usize::from(taken.is_some());
            for next in function.successors(block).filter(|&next| taken.is_none_or(|it| it == next))
            {
                // A cycle with several entries can lead back to a block that was passed over.
                let is_behind = blocks[..position].get(self.positions[next.index()] as usize);
                if is_behind == Some(&next) && !self.is_reached(next) {
                    return self.walk(blocks, limit, false);
                }
                self.reached[next.index()] = self.run;
            }
        }
        Some(total)
    }

    /// Notes an instruction's value, and returns its cost.
    fn instruction(&mut self, inst: InstId) -> usize {
        let function = self.function;
        let (op, operands) = (function[inst].op, function.operands(inst));
        if op.is_debug() {
            return 0;
        }
        let private = |value| {
            if let Some(&Known::Private(object)) = self.known(value) { Some(object) } else { None }
        };
        let (known, cost) = match op {
            Op::CondBr | Op::Switch if self.constant(operands[0]).is_some() => (Known::Nothing, 0),
            Op::Gep(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast)
                if function[inst].ty.is_pointer()
                    && operands[1..].iter().all(|&index| self.constant(index).is_some()) =>
            {
                (private(operands[0]).map_or(Known::Nothing, Known::Private), 0)
            }
            Op::Load(_) | Op::Store(_)
                if let Some(object) = private(operands[operands.len() - 1]) =>
            {
                self.private.entry(object).or_default().accesses += 1;
                (Known::Nothing, 0)
            }
            _ if let Some(constant) = self.folded(inst) => (Known::Const(constant), 0),
            _ => {
                for &operand in operands {
                    if let Some(&Known::Private(object)) = self.known(operand)
                        && function.callee(inst).is_none_or(|it| !it.as_str().starts_with("llvm."))
                    {
                        self.private.entry(object).or_default().escapes = true;
                    }
                }
                (Known::Nothing, cost(function, inst))
            }
        };
        self.values[inst.index()] = known;
        cost
    }

    fn folded(&self, inst: InstId) -> Option<Const> {
        let mut constants = SmallVec::<[&Const; 4]>::new();
        for &operand in self.function.operands(inst) {
            constants.push(self.constant(operand)?);
        }
        fold_instruction(self.function, inst, &constants, self.float_mode, self.context)
    }

    /// The accesses to private objects since last asked: those that promotion would remove, and
    /// those that stay.
    pub fn take_private_accesses(&mut self) -> (usize, usize) {
        let count = |(removed, kept), (_, usage): (u32, Usage)| match usage.escapes {
            false => (removed + usage.accesses, kept),
            true => (removed, kept + usage.accesses),
        };
        self.private.drain().fold((0, 0), count)
    }
}
