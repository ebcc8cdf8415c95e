//! What the branches that lead to the current block say about values.

use super::Flow;
use crate::analysis::Interval;
use crate::ir::fold::Relations;
use crate::ir::*;

/// How many of the nearest comparisons are tried on a new one.
const MAX_COMPARISONS: usize = 8;
/// How many values one condition may decide.
const MAX_IMPLIED: usize = 8;

/// A scalar integer comparison that is known to hold.
type Comparison = (IntPredicate, Value, Value);

pub struct Facts {
    /// The constant that each parameter, and then each instruction, is known to equal.
    constants: Vec<Option<Value>>,
    param_count: usize,
    /// The entries of `constants` that are set, oldest first.
    assigned: Vec<usize>,
    comparisons: Vec<Comparison>,
    /// The blocks that added facts, with the lengths of the two lists before them.
    scopes: Vec<(BlockId, usize, usize)>,
    /// For a block with one predecessor: a value, and the constant that it equals on that edge.
    on_entry: Vec<Option<(Value, Value)>>,
}

impl Facts {
    pub fn new(function: &Function) -> Facts {
        Facts {
            constants: Vec::new(),
            param_count: function.param_names.len(),
            assigned: Vec::new(),
            comparisons: Vec::new(),
            scopes: Vec::new(),
            on_entry: vec![None; function.blocks.len()],
        }
    }

    #[inline]
    fn slot(&self, value: Value) -> Option<usize> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(self.param_count + inst.index()),
            ValueKind::Param(index) => Some(index as usize),
            _ => None,
        }
    }

    pub fn note_edges(&mut self, editor: &mut Editor, flow: &Flow, terminator: InstId) {
        let mut note = |target: Value, fact| {
            let target =
                target.as_block().filter(|&target| flow.cfg.predecessors(target).len() == 1);
            target.into_iter().for_each(|target| self.on_entry[target.index()] = Some(fact));
        };
        match (editor[terminator].op, editor.operands(terminator)) {
            (Op::CondBr, &[condition, if_true, if_false]) => {
                note(if_true, (condition, editor.constant(Const::bool(true))));
                note(if_false, (condition, editor.constant(Const::bool(false))));
            }
            (Op::Switch, [value, _, cases @ ..]) => {
                cases.chunks_exact(2).for_each(|case| note(case[1], (*value, case[0])))
            }
            _ => {}
        }
    }

    /// Forgets what held only in other blocks, and learns what the edge into this one says.
    pub fn enter(&mut self, editor: &mut Editor, flow: &Flow) {
        while let Some((_, assigned, comparisons)) =
            self.scopes.pop_if(|scope| !flow.is_available(scope.0))
        {
            self.assigned.drain(assigned..).for_each(|slot| self.constants[slot] = None);
            self.comparisons.truncate(comparisons);
        }
        let Some(fact) = self.on_entry[flow.current.index()] else { return };
        self.scopes.push((flow.current, self.assigned.len(), self.comparisons.len()));
        let mut implied: smallvec::SmallVec<[_; 4]> = smallvec::smallvec![fact];
        for _ in 0..MAX_IMPLIED {
            let Some((value, constant)) = implied.pop() else { break };
            let Some(slot) = self.slot(value) else { continue };
            if self.constants.len() <= slot {
                self.constants.resize(self.param_count + editor.inst_count(), None);
            }
            if self.constants[slot].is_some() {
                continue;
            }
            self.constants[slot] = Some(constant);
            self.assigned.push(slot);
            let Some(inst) = value.as_inst().filter(|&inst| editor[inst].ty == Type::I1) else {
                continue;
            };
            let holds = editor.as_int(constant) == Some(1);
            match (editor[inst].op, editor.operands(inst)) {
                (Op::Binary(BinaryOp::And), &[a, b]) if holds => {
                    implied.extend([(a, constant), (b, constant)])
                }
                (Op::Binary(BinaryOp::Or), &[a, b]) if !holds => {
                    implied.extend([(a, constant), (b, constant)])
                }
                (Op::Select, &[a, b, c]) if holds && editor.as_int(c) == Some(0) => {
                    implied.extend([(a, constant), (b, constant)])
                }
                (Op::Select, &[a, b, c]) if !holds && editor.as_int(b) == Some(1) => {
                    implied.extend([(a, constant), (c, constant)])
                }
                (Op::ICmp(predicate), &[a, b]) => {
                    let predicate = if holds { predicate } else { predicate.inverse() };
                    self.comparisons.push((predicate, a, b));
                    implied.extend(
                        (predicate == IntPredicate::Eq && editor.as_int(b).is_some())
                            .then_some((a, b)),
                    );
                }
                _ => {}
            }
        }
    }

    /// Puts constants for the operands that are known.
    #[inline]
    pub fn apply(&self, editor: &mut Editor, inst: InstId) {
        if self.assigned.is_empty() {
            return;
        }
        for position in 0..editor.operands(inst).len() {
            let slot = self.slot(editor.operands(inst)[position]);
            if let Some(&Some(constant)) = slot.and_then(|slot| self.constants.get(slot)) {
                editor.operands_mut(inst)[position] = constant;
            }
        }
    }

    /// The outcome of a comparison, if earlier ones imply it.
    #[inline]
    pub fn decide(&self, function: &Function, inst: InstId) -> Option<bool> {
        let (Op::ICmp(predicate), &[a, b]) = (function[inst].op, function.operands(inst)) else {
            return None;
        };
        self.comparisons.iter().rev().take(MAX_COMPARISONS).find_map(|&known| {
            let holds = |predicate| implies(function, known, (predicate, a, b));
            holds(predicate).then_some(true).or_else(|| holds(predicate.inverse()).then_some(false))
        })
    }
}

fn implies(function: &Function, known: Comparison, (predicate, a, b): Comparison) -> bool {
    let known = if (known.1, known.2) == (b, a) { (known.0.swapped(), a, b) } else { known };
    if known.1 != a {
        return false;
    }
    if known.2 == b && Relations::share_an_order(known.0, predicate) {
        return Relations::of_int(predicate).contains(Relations::of_int(known.0));
    }
    let accepted = |predicate, bound| {
        let bound = function.as_const(bound)?;
        Some(Interval::accepted(predicate, bound.as_int()?, bound.ty.int_width()?))
    };
    match (accepted(known.0, known.2), accepted(predicate, b)) {
        (Some(possible), Some(wanted)) => wanted.contains(possible),
        _ => false,
    }
}
