//! Sparse conditional constant propagation, after Wegman and Zadeck: finds the values that stay
//! constant round a loop.
//!
//! ```text
//! x = 1; while (...) { if (x != 1) x = 2; } return x;      =>      while (...) {} return 1;
//! ```
//!
//! It starts by assuming that no block runs and that each value could still be any one constant, and
//! gives up an assumption only when the code that is known to run contradicts it. `simplify` assumes
//! the worst of a back edge instead, and without cycles finds all that this would.
//!
//! It knows nothing of memory, of ranges or of other functions, and `undef` counts as varying. It
//! only puts constants for values, which moves no code and so is safe for convergent calls.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::evaluate::{fold_instruction, is_definite};
use super::{PassState, cfg};
use crate::analysis::{Edge, may_have_cycle};
use crate::ir::fold::FloatMode;
use crate::ir::*;
use crate::passes::Context;

/// A phi with more entries is not worth visiting again for each of them.
const MAX_PHI_ENTRIES: usize = 64;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !may_have_cycle(function) {
        return None;
    }
    let constants = Solver::new(function, context).solve();
    if constants.is_empty() {
        return None;
    }
    PassState::run(function, context, |pass| {
        for (inst, constant) in constants {
            if !pass.editor[inst].op.is_nop() {
                let value = pass.editor.constant(constant);
                pass.editor.replace(inst, value);
            }
        }
        pass.editor.flush();
        pass.clean_up();
    })
}

/// What is known of a value. It only ever moves down this list, so the solver ends.
#[derive(Clone, Copy, PartialEq)]
enum Lattice<C> {
    /// Not yet known to be computed at all.
    Unknown,
    Constant(C),
    /// It may have several values.
    Overdefined,
}

impl<C: PartialEq> Lattice<C> {
    /// What is known of a value that is either of the two.
    fn meet(self, other: Lattice<C>) -> Lattice<C> {
        match (self, other) {
            (Lattice::Unknown, known) | (known, Lattice::Unknown) => known,
            (first, second) if first == second => first,
            _ => Lattice::Overdefined,
        }
    }

    fn map<'a, D>(&'a self, convert: impl FnOnce(&'a C) -> D) -> Lattice<D> {
        match self {
            Lattice::Unknown => Lattice::Unknown,
            Lattice::Constant(constant) => Lattice::Constant(convert(constant)),
            Lattice::Overdefined => Lattice::Overdefined,
        }
    }
}

struct Solver<'a> {
    function: &'a Function,
    context: &'a dyn Context,
    float_mode: FloatMode,
    /// The users that are [tracked](is_tracked).
    users: ListMap<InstId, InstId>,
    parents: InstMap<BlockId>,
    values: InstMap<Lattice<Const>>,
    executable_blocks: BlockSet,
    executable_edges: FxHashSet<Edge>,
    /// The blocks whose branch is known to take all of its edges, and need not be visited again.
    undecided_branches: BlockSet,
    worklist: Vec<InstId>,
}

/// Whether an instruction can turn out constant, or decide a branch.
fn is_tracked(inst: &Inst) -> bool {
    !matches!(inst.op, Op::Debug(..) | Op::Load(_) | Op::Store(_) | Op::Gep(_))
}

impl<'a> Solver<'a> {
    fn new(function: &'a Function, context: &'a dyn Context) -> Solver<'a> {
        let mut values = function.inst_map(Lattice::Overdefined);
        let mut uses = Vec::new();
        for user in function.inst_ids().filter(|&inst| is_tracked(&function[inst])) {
            values[user] = Lattice::Unknown;
            let used = function.operands(user).iter().filter_map(|operand| operand.as_inst());
            uses.extend(used.map(|used| (used, user)));
        }
        Solver {
            function,
            context,
            float_mode: FloatMode::of(function),
            users: ListMap::new(function.inst_count(), uses.iter().copied()),
            parents: function.parent_blocks(),
            values,
            executable_blocks: function.block_set(),
            executable_edges: FxHashSet::default(),
            undecided_branches: function.block_set(),
            worklist: Vec::new(),
        }
    }

    /// Each instruction that is constant, with its value.
    fn solve(mut self) -> Vec<(InstId, Const)> {
        self.enter(BlockId::ENTRY);
        while let Some(inst) = self.worklist.pop() {
            self.visit(inst);
        }
        let constant = |(inst, value): (InstId, &Lattice<Const>)| match value {
            Lattice::Constant(constant) => Some((inst, constant.clone())),
            _ => None,
        };
        self.values.iter().filter_map(constant).collect()
    }

    #[inline]
    fn value_of(&self, value: Value) -> Lattice<&Const> {
        match value.kind() {
            ValueKind::Inst(inst) => self.values[inst].map(|constant| constant),
            ValueKind::Const(id) if is_definite(&self.function[id]) => {
                Lattice::Constant(&self.function[id])
            }
            _ => Lattice::Overdefined,
        }
    }

    /// Takes in that an edge into the block has become executable.
    fn enter(&mut self, block: BlockId) {
        if self.executable_blocks.insert(block) {
            self.worklist.extend(self.function[block].insts.iter().rev());
        } else {
            self.worklist.extend(self.function.phis(block));
        }
    }

    fn visit(&mut self, inst: InstId) {
        let block = self.parents[inst];
        let is_settled = matches!(self.values[inst], Lattice::Overdefined);
        if is_settled || !self.executable_blocks.contains(block) {
            return;
        }
        let value = match self.function[inst].op {
            op if op.is_terminator() => return self.visit_terminator(block, inst),
            Op::Phi => self.evaluate_phi(block, inst),
            _ => self.evaluate(inst),
        };
        if value != self.values[inst] {
            self.values[inst] = value;
            self.worklist.extend_from_slice(&self.users[inst]);
        }
    }

    fn evaluate_phi(&self, block: BlockId, phi: InstId) -> Lattice<Const> {
        if self.function.incoming_count(phi) > MAX_PHI_ENTRIES {
            return Lattice::Overdefined;
        }
        let mut merged = Lattice::Unknown;
        for (value, from) in self.function.incoming(phi) {
            if self.executable_edges.contains(&Edge { from, to: block }) {
                merged = merged.meet(self.value_of(value));
            }
        }
        merged.map(|&constant| constant.clone())
    }

    fn evaluate(&self, inst: InstId) -> Lattice<Const> {
        let operands = self.function.operands(inst);
        let mut constants = SmallVec::<[&Const; 4]>::new();
        for &operand in operands {
            match self.value_of(operand) {
                Lattice::Constant(constant) => constants.push(constant),
                Lattice::Overdefined => return Lattice::Overdefined,
                Lattice::Unknown => {}
            }
        }
        if constants.len() < operands.len() {
            return Lattice::Unknown;
        }
        fold_instruction(self.function, inst, &constants, self.float_mode, self.context)
            .map_or(Lattice::Overdefined, Lattice::Constant)
    }

    fn visit_terminator(&mut self, block: BlockId, terminator: InstId) {
        if self.undecided_branches.contains(block) {
            return;
        }
        let function = self.function;
        let only_target = match function.tested_value(terminator).map(|it| self.value_of(it)) {
            Some(Lattice::Unknown) => return,
            Some(Lattice::Constant(tested)) => cfg::known_target(function, terminator, tested),
            Some(Lattice::Overdefined) | None => None,
        };
        if only_target.is_none() {
            self.undecided_branches.insert(block);
        }
        for to in function.successors(block) {
            let may_be_taken = only_target.is_none_or(|only| only == to);
            if may_be_taken && self.executable_edges.insert(Edge { from: block, to }) {
                self.enter(to);
            }
        }
    }
}
