//! Partial evaluation: works out what is left of some blocks once a few values are known, without
//! changing them.
//!
//! The inliner asks this of a callee and its arguments, and the unroller of each iteration. One run
//! goes through the blocks once, folds what has constant operands, follows only the edges that may
//! be taken, and adds up the cost of the rest. It also counts the accesses to private variables at
//! constant offsets, as promotion removes those.
//!
//! A phi at the head of an inner loop is unknown, so unlike `sccp` this needs no fixed point.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cost::cost;
use super::marks::is_left_to_device;
use super::{builtin_calls, cfg};
use crate::builtins;
use crate::ir::fold::{self, FloatMode};
use crate::ir::*;
use crate::passes::Context;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum PartialValue {
    #[default]
    Unknown,
    Const(Const),
    /// A constant offset into this `alloca`, which may be one of the caller's.
    Private(InstId),
}

/// How many loads and stores of private variables some runs have met.
#[derive(Default)]
pub struct PrivateAccesses {
    /// Those that promotion would remove.
    pub removed: usize,
    /// Those of variables whose address escapes.
    pub kept: usize,
}

/// What the blocks do with one private variable.
#[derive(Default)]
struct VariableUse {
    accesses: usize,
    escapes: bool,
}

/// What the evaluator knows of a block.
#[derive(Clone, Copy, Default)]
struct BlockRecord {
    /// The last run in which an edge led to it. Numbering the runs spares clearing this.
    reached_in: u32,
    /// Its place among the blocks of the last run that had it.
    position: u32,
    /// The one successor that it took in that run, if its branch was decided.
    taken: Option<BlockId>,
}

/// Why a run has no cost.
enum Abandoned {
    TooCostly,
    /// A cycle with several entries led back to a block that was passed over as unreached.
    SkippedLiveBlock,
}

pub struct PartialEvaluator<'a> {
    function: &'a Function,
    context: &'a dyn Context,
    float_mode: FloatMode,
    /// By position.
    params: Vec<PartialValue>,
    values: InstMap<PartialValue>,
    blocks: BlockMap<BlockRecord>,
    current_run: u32,
    variables: FxHashMap<InstId, VariableUse>,
    decided_branches: usize,
}

/// The result of an instruction whose operands are all constants.
pub fn fold_instruction(
    function: &Function,
    inst: InstId,
    operands: &[&Const],
    mode: FloatMode,
    context: &dyn Context,
) -> Option<Const> {
    let Inst { op, ty, flags, .. } = function[inst];
    let result = match (op, operands) {
        _ if is_left_to_device(op, ty, flags) && context.target().is_shader() => return None,
        (Op::Call(_), [_callee, arguments @ ..]) => {
            builtin_calls::fold(function, inst, arguments, context)?
        }
        (Op::Shader(_, operation), _) => builtins::shader::fold(operation, ty, operands, mode)?,
        _ => fold::fold(op, ty, operands, context.target())?,
    };
    // Each use of `undef` may differ, so that it is no one value to reason with.
    (mode.permits(operands, &result) && is_definite(&result)).then_some(result)
}

/// Whether a constant has no `undef` or `poison` in it.
pub fn is_definite(constant: &Const) -> bool {
    !constant.is_undefined() && constant.children().iter().all(is_definite)
}

impl<'a> PartialEvaluator<'a> {
    pub fn new(function: &'a Function, context: &'a dyn Context) -> PartialEvaluator<'a> {
        PartialEvaluator {
            function,
            context,
            float_mode: FloatMode::of(function),
            params: vec![PartialValue::Unknown; function.param_names.len()],
            values: function.inst_map(PartialValue::Unknown),
            blocks: function.block_map(BlockRecord::default()),
            current_run: 0,
            variables: FxHashMap::default(),
            decided_branches: 0,
        }
    }

    pub fn set_param(&mut self, position: usize, value: PartialValue) {
        self.params[position] = value;
    }

    /// For what lies outside the blocks of a run, and for the phis of its first block.
    pub fn set_value(&mut self, inst: InstId, value: PartialValue) {
        self.values[inst] = value;
    }

    /// Runs `blocks`, which are in reverse postorder and are entered only at the first. Returns the
    /// cost of what is left beside private accesses, unless that passes `limit`.
    pub fn run(&mut self, blocks: &[BlockId], limit: usize) -> Option<usize> {
        match self.try_run(blocks, limit, true) {
            Err(Abandoned::SkippedLiveBlock) => self.try_run(blocks, limit, false).ok(),
            outcome => outcome.ok(),
        }
    }

    pub fn value_of(&self, value: Value) -> PartialValue {
        match self.constant(value) {
            Some(constant) => PartialValue::Const(constant.clone()),
            None => {
                self.variable_behind(value).map_or(PartialValue::Unknown, PartialValue::Private)
            }
        }
    }

    /// Whether the last run came to a block.
    pub fn is_reached(&self, block: BlockId) -> bool {
        self.blocks[block].reached_in == self.current_run
    }

    /// The one successor that a block of the last run is known to take.
    pub fn taken(&self, block: BlockId) -> Option<BlockId> {
        self.blocks[block].taken
    }

    /// Whether the last run may take an edge from one of its blocks.
    pub fn may_take(&self, from: BlockId, to: BlockId) -> bool {
        self.is_reached(from) && self.taken(from).is_none_or(|taken| taken == to)
    }

    /// How many branches all runs so far have decided.
    pub fn decided_branches(&self) -> usize {
        self.decided_branches
    }

    /// What a phi's entries on the edges that `is_taken` accepts agree on.
    pub fn merge(&self, phi: InstId, is_taken: impl Fn(BlockId) -> bool) -> PartialValue {
        let taken = self.function.incoming(phi).filter(|&(_, from)| is_taken(from));
        let mut values = taken.map(|(value, _)| self.value_of(value));
        let first = values.next().unwrap_or_default();
        let agree = first != PartialValue::Unknown && values.all(|other| other == first);
        if agree { first } else { PartialValue::Unknown }
    }

    /// The accesses to private variables since last asked.
    pub fn take_private_accesses(&mut self) -> PrivateAccesses {
        let mut total = PrivateAccesses::default();
        for (_, VariableUse { accesses, escapes }) in self.variables.drain() {
            if escapes {
                total.kept += accesses;
            } else {
                total.removed += accesses;
            }
        }
        total
    }

    fn try_run(
        &mut self,
        blocks: &[BlockId],
        limit: usize,
        decides_branches: bool,
    ) -> Result<usize, Abandoned> {
        self.current_run += 1;
        for (position, &block) in (0..).zip(blocks) {
            self.blocks[block].position = position;
        }
        self.blocks[blocks[0]].reached_in = self.current_run;
        let mut total = 0;
        for (position, &block) in blocks.iter().enumerate() {
            if !self.is_reached(block) {
                continue;
            }
            for &inst in &self.function[block].insts {
                if !self.function[inst].op.is_phi() {
                    total += self.evaluate(inst);
                } else if position > 0 {
                    self.values[inst] = self.evaluate_phi(block, inst);
                }
                if total > limit {
                    return Err(Abandoned::TooCostly);
                }
            }
            let taken = if decides_branches { self.known_target(block) } else { None };
            self.blocks[block].taken = taken;
            self.decided_branches += usize::from(taken.is_some());
            self.reach_successors(block, &blocks[..position])?;
        }
        Ok(total)
    }

    fn known_target(&self, block: BlockId) -> Option<BlockId> {
        let terminator = self.function.terminator(block);
        let tested = self.constant(self.function.tested_value(terminator)?)?;
        cfg::known_target(self.function, terminator, tested)
    }

    /// `passed` are the blocks before this one.
    fn reach_successors(&mut self, block: BlockId, passed: &[BlockId]) -> Result<(), Abandoned> {
        for next in self.function.successors(block) {
            if !self.may_take(block, next) || self.is_reached(next) {
                continue;
            }
            if passed.get(self.blocks[next].position as usize) == Some(&next) {
                return Err(Abandoned::SkippedLiveBlock);
            }
            self.blocks[next].reached_in = self.current_run;
        }
        Ok(())
    }

    fn evaluate_phi(&self, block: BlockId, phi: InstId) -> PartialValue {
        let comes_back = |from: BlockId| self.blocks[from].position >= self.blocks[block].position;
        if self.function.incoming(phi).any(|(_, from)| comes_back(from)) {
            return PartialValue::Unknown;
        }
        self.merge(phi, |from| self.may_take(from, block))
    }

    /// Notes an instruction's value, and returns its cost.
    fn evaluate(&mut self, inst: InstId) -> usize {
        if self.function[inst].op.is_debug() {
            return 0;
        }
        if let Some(value) = self.evaluate_for_free(inst) {
            self.values[inst] = value;
            return 0;
        }
        self.note_escapes(inst);
        self.values[inst] = PartialValue::Unknown;
        cost(self.function, inst)
    }

    /// The value of an instruction that would not be left.
    fn evaluate_for_free(&mut self, inst: InstId) -> Option<PartialValue> {
        let function = self.function;
        match function[inst].op {
            Op::CondBr | Op::Switch => {
                self.constant(function.tested_value(inst)?).map(|_| PartialValue::Unknown)
            }
            // A constant offset becomes part of the access.
            Op::Gep(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast)
                if let [base, indices @ ..] = function.operands(inst)
                    && function[inst].ty.is_pointer()
                    && indices.iter().all(|&index| self.constant(index).is_some()) =>
            {
                let variable = self.variable_behind(*base);
                Some(variable.map_or(PartialValue::Unknown, PartialValue::Private))
            }
            Op::Load(_) | Op::Store(_) => {
                let variable = self.variable_behind(function.accessed_pointer(inst)?)?;
                self.variables.entry(variable).or_default().accesses += 1;
                Some(PartialValue::Unknown)
            }
            _ => self.folded(inst).map(PartialValue::Const),
        }
    }

    /// A variable that a remaining instruction uses stays in memory, unless that is an intrinsic.
    fn note_escapes(&mut self, user: InstId) {
        for &operand in self.function.operands(user) {
            if let Some(variable) = self.variable_behind(operand)
                && !self.function.callee(user).is_some_and(Symbol::is_llvm_reserved)
            {
                self.variables.entry(variable).or_default().escapes = true;
            }
        }
    }

    fn folded(&self, inst: InstId) -> Option<Const> {
        let mut constants = SmallVec::<[&Const; 4]>::new();
        for &operand in self.function.operands(inst) {
            constants.push(self.constant(operand)?);
        }
        fold_instruction(self.function, inst, &constants, self.float_mode, self.context)
    }

    #[inline]
    fn recorded(&self, value: Value) -> Option<&PartialValue> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(&self.values[inst]),
            ValueKind::Param(position) => Some(&self.params[position as usize]),
            ValueKind::Const(_) | ValueKind::Block(_) => None,
        }
    }

    #[inline]
    fn constant(&self, value: Value) -> Option<&Const> {
        match self.recorded(value) {
            Some(PartialValue::Const(constant)) => Some(constant),
            _ => self.function.as_const(value).filter(|constant| is_definite(constant)),
        }
    }

    #[inline]
    fn variable_behind(&self, pointer: Value) -> Option<InstId> {
        match self.recorded(pointer)? {
            &PartialValue::Private(variable) => Some(variable),
            _ => None,
        }
    }
}
