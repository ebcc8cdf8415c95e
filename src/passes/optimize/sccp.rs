//! Sparse conditional constant propagation: finds the values that stay constant round a loop.
//!
//! Without cycles `simplify` finds all that this would.

use smallvec::SmallVec;

use super::evaluate::{fold_instruction, is_definite};
use super::{PassState, cfg};
use crate::analysis::{Adjacency, may_have_cycle};
use crate::ir::fold::FloatMode;
use crate::ir::*;
use crate::passes::Context;

#[derive(Clone, PartialEq)]
enum State {
    /// Not known to be computed at all.
    Unseen,
    Const(Const),
    Varies,
}

/// A phi with more entries is not worth visiting again for each of them.
const MAX_PHI_ENTRIES: usize = 64;

struct Solver<'a> {
    function: &'a Function,
    context: &'a dyn Context,
    float_mode: FloatMode,
    users: Adjacency<InstId>,
    blocks: Vec<BlockId>,
    states: Vec<State>,
    is_reached: Vec<bool>,
    edges: rustc_hash::FxHashSet<(BlockId, BlockId)>,
    /// The branches that are known to take all their edges.
    is_open: Vec<bool>,
    work: Vec<InstId>,
}

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    may_have_cycle(function).then_some(())?;
    let constants = solve(function, context);
    (!constants.is_empty()).then_some(())?;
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

fn solve(function: &Function, context: &dyn Context) -> Vec<(InstId, Const)> {
    // Only these can turn out constant, or make a branch so.
    let matters = |&user: &InstId| {
        !matches!(function[user].op, Op::Debug(..) | Op::Load(_) | Op::Store(_) | Op::Gep(_))
    };
    let operands = |user| {
        function.operands(user).iter().filter_map(move |operand| Some((operand.as_inst()?.0, user)))
    };
    let pairs: Vec<(u32, InstId)> =
        function.inst_ids().filter(matters).flat_map(operands).collect();
    let mut solver = Solver {
        function,
        context,
        float_mode: FloatMode::of(function),
        users: Adjacency::new(function.inst_count(), &pairs),
        blocks: function.inst_blocks(),
        states: function
            .inst_ids()
            .map(|inst| if matters(&inst) { State::Unseen } else { State::Varies })
            .collect(),
        is_reached: vec![false; function.blocks.len()],
        edges: Default::default(),
        is_open: vec![false; function.blocks.len()],
        work: Vec::new(),
    };
    solver.reach(BlockId(0));
    while let Some(inst) = solver.work.pop() {
        solver.visit(inst);
    }
    let constant = |(inst, state)| {
        if let State::Const(constant) = state { Some((inst, constant)) } else { None }
    };
    function.inst_ids().zip(solver.states).filter_map(constant).collect()
}

impl Solver<'_> {
    /// The outer `None` is for a value that is unseen, the inner for one that varies.
    fn constant(&self, value: Value) -> Option<Option<&Const>> {
        match value.as_inst().map(|inst| &self.states[inst.index()]) {
            Some(State::Unseen) => None,
            Some(State::Const(constant)) => Some(Some(constant)),
            _ => Some(self.function.as_const(value).filter(|constant| is_definite(constant))),
        }
    }

    fn reach(&mut self, block: BlockId) {
        if std::mem::replace(&mut self.is_reached[block.index()], true) {
            self.work.extend(self.function.phis(block));
        } else {
            self.work.extend(self.function[block].insts.iter().rev());
        }
    }

    fn visit(&mut self, inst: InstId) {
        let (function, block) = (self.function, self.blocks[inst.index()]);
        if !self.is_reached[block.index()] || self.states[inst.index()] == State::Varies {
            return;
        }
        let operands = function.operands(inst);
        let state = match function[inst].op {
            op if op.is_terminator() => return self.branch(block, inst),
            Op::Phi if operands.len() > 2 * MAX_PHI_ENTRIES => State::Varies,
            Op::Phi => {
                let taken =
                    function.incoming(inst).filter(|entry| self.edges.contains(&(entry.1, block)));
                let mut values = taken.filter_map(|entry| self.constant(entry.0));
                match values.next() {
                    None => return,
                    Some(Some(first)) if values.all(|other| other == Some(first)) => {
                        State::Const(first.clone())
                    }
                    Some(_) => State::Varies,
                }
            }
            _ if operands.iter().any(|&operand| self.constant(operand) == Some(None)) => {
                State::Varies
            }
            _ => {
                let constants: Option<SmallVec<[&Const; 4]>> =
                    operands.iter().map(|&operand| self.constant(operand).flatten()).collect();
                let Some(constants) = constants else { return };
                fold_instruction(function, inst, &constants, self.float_mode, self.context)
                    .map_or(State::Varies, State::Const)
            }
        };
        if state != self.states[inst.index()] {
            self.states[inst.index()] = state;
            self.work.extend_from_slice(&self.users[inst.index()]);
        }
    }

    fn branch(&mut self, block: BlockId, terminator: InstId) {
        let function = self.function;
        let condition = function
            .operands(terminator)
            .first()
            .map_or(Some(None), |&condition| self.constant(condition));
        let Some(condition) = condition.filter(|_| !self.is_open[block.index()]) else { return };
        let only =
            condition.and_then(|condition| cfg::known_target(function, terminator, condition));
        self.is_open[block.index()] = only.is_none();
        for next in function.successors(block).filter(|&next| only.is_none_or(|only| only == next))
        {
            if self.edges.insert((block, next)) {
                self.reach(next);
            }
        }
    }
}
