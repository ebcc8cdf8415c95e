//! What the branches that lead to the current block say about values.
//!
//! ```text
//! if (x == 3) f(x)  =>  if (x == 3) f(3)          if (x < 5) f(x < 9)  =>  if (x < 5) f(true)
//! ```
//!
//! An edge says something only if it is the one way into its block. That then holds in all blocks
//! that this one dominates, so the facts form a stack that follows the walk.

use smallvec::{SmallVec, smallvec};

use super::progress::WalkProgress;
use crate::analysis::Interval;
use crate::ir::fold::Relations;
use crate::ir::*;

/// How many of the nearest comparisons are tried on a new one.
const MAX_COMPARISONS: usize = 8;
/// How many values one condition may decide.
const MAX_IMPLIED: usize = 8;

pub struct BranchFacts {
    /// For a block with one predecessor: what holds on that edge.
    on_entry: BlockMap<Option<Equality>>,
    /// The constant that each instruction is known to equal. It grows on demand.
    inst_constants: InstMap<Option<Value>>,
    /// Likewise for each parameter, by position.
    param_constants: Vec<Option<Value>>,
    /// The values that have a constant, oldest first.
    decided: Vec<Value>,
    /// The comparisons of scalars that hold, oldest first.
    comparisons: Vec<ICmp>,
    scopes: Vec<FactScope>,
}

#[derive(Clone, Copy)]
struct Equality {
    value: Value,
    constant: Value,
}

/// A block that added facts, and how many there were before it.
struct FactScope {
    block: BlockId,
    decided_before: usize,
    comparisons_before: usize,
}

impl BranchFacts {
    pub fn new(function: &Function) -> BranchFacts {
        BranchFacts {
            on_entry: function.block_map(None),
            inst_constants: InstMap::new(),
            param_constants: vec![None; function.param_names.len()],
            decided: Vec::new(),
            comparisons: Vec::new(),
            scopes: Vec::new(),
        }
    }

    /// Notes what the current block's branch says on each of its edges.
    pub fn note_edges(&mut self, editor: &mut Editor, progress: &WalkProgress, terminator: InstId) {
        let mut note = |target: BlockId, value, constant| {
            if progress.cfg.predecessors(target).len() == 1 {
                self.on_entry[target] = Some(Equality { value, constant });
            }
        };
        if let Some(branch) = editor.as_cond_br(terminator) {
            for outcome in [true, false] {
                note(
                    branch.target(outcome),
                    branch.condition,
                    editor.constant(Const::bool(outcome)),
                );
            }
        } else if let Some(switch) = editor.as_switch(terminator) {
            for (case, target) in switch.cases() {
                note(target, switch.value, case);
            }
        }
    }

    /// Forgets what held only in other blocks, and learns what the edge into this one says.
    pub fn enter(&mut self, function: &Function, progress: &WalkProgress) {
        while let Some(scope) = self.scopes.pop_if(|scope| !progress.is_available(scope.block)) {
            self.forget(scope);
        }
        let Some(equality) = self.on_entry[progress.current] else { return };
        self.scopes.push(FactScope {
            block: progress.current,
            decided_before: self.decided.len(),
            comparisons_before: self.comparisons.len(),
        });
        let mut pending: SmallVec<[Equality; 4]> = smallvec![equality];
        for _ in 0..MAX_IMPLIED {
            let Some(equality) = pending.pop() else { break };
            if !equality.value.is_const() && self.constant_of(equality.value).is_none() {
                self.set_constant(equality.value, Some(equality.constant));
                self.decided.push(equality.value);
                self.draw_conclusions(function, equality, &mut pending);
            }
        }
    }

    fn forget(&mut self, scope: FactScope) {
        while self.decided.len() > scope.decided_before
            && let Some(value) = self.decided.pop()
        {
            self.set_constant(value, None);
        }
        self.comparisons.truncate(scope.comparisons_before);
    }

    /// Looks into a condition whose outcome is known.
    fn draw_conclusions(
        &mut self,
        function: &Function,
        Equality { value, constant }: Equality,
        pending: &mut SmallVec<[Equality; 4]>,
    ) {
        let Some(inst) = value.as_inst().filter(|&inst| function[inst].ty == Type::I1) else {
            return;
        };
        let holds = function.as_int(constant) == Some(1);
        if let Some(both) = decided_operands(function, inst, holds) {
            pending.extend(both.map(|value| Equality { value, constant }));
        } else if let Some(mut comparison) = function.as_icmp(inst) {
            if !holds {
                comparison.predicate = comparison.predicate.inverse();
            }
            self.comparisons.push(comparison);
            // Equal pointers may still point into different objects, so only integers are replaced.
            let ICmp { predicate, left, right } = comparison;
            if predicate == IntPredicate::Eq && function.as_int(right).is_some() {
                pending.push(Equality { value: left, constant: right });
            }
        }
    }

    #[inline]
    fn constant_of(&self, value: Value) -> Option<Value> {
        match value.kind() {
            ValueKind::Inst(inst) => self.inst_constants[inst],
            ValueKind::Param(position) => self.param_constants[position as usize],
            ValueKind::Const(_) | ValueKind::Block(_) => None,
        }
    }

    fn set_constant(&mut self, value: Value, constant: Option<Value>) {
        match value.kind() {
            ValueKind::Inst(inst) => self.inst_constants[inst] = constant,
            ValueKind::Param(position) => self.param_constants[position as usize] = constant,
            ValueKind::Const(_) | ValueKind::Block(_) => {}
        }
    }

    /// Puts constants for the operands that are known.
    #[inline]
    pub fn substitute(&self, editor: &mut Editor, inst: InstId) {
        if self.decided.is_empty() {
            return;
        }
        for position in 0..editor.operands(inst).len() {
            if let Some(constant) = self.constant_of(editor.operands(inst)[position]) {
                editor.operands_mut(inst)[position] = constant;
            }
        }
    }

    /// `if (x <u 8) x + 4`  =>  the same with `nuw`, which lets an address split off the 4.
    #[inline]
    pub fn mark_no_wrap(&self, editor: &mut Editor, inst: InstId) {
        if self.comparisons.is_empty() || editor[inst].flags.contains(Flags::NUW) {
            return;
        }
        let Some(Binary { op: BinaryOp::Add, left, right }) = editor.as_binary(inst) else {
            return;
        };
        let (Some(addend), Some(width)) = (editor.as_int(right), editor[inst].ty.int_width())
        else {
            return;
        };
        let safe = Interval::accepted(IntPredicate::Ule, low_bits(width) - addend, width);
        let nearest = self.comparisons.iter().rev().take(MAX_COMPARISONS);
        let mut possible = nearest
            .filter(|known| known.left == left)
            .filter_map(|&it| accepted_interval(editor, it));
        if possible.any(|interval| safe.contains(interval)) {
            editor[inst].flags |= Flags::NUW;
        }
    }

    /// The outcome of a comparison, if an earlier one implies it.
    #[inline]
    pub fn decide(&self, function: &Function, inst: InstId) -> Option<bool> {
        let asked = function.as_icmp(inst)?;
        let mut nearest = self.comparisons.iter().rev().take(MAX_COMPARISONS);
        nearest.find_map(|&known| implied_outcome(function, known, asked))
    }
}

/// The two conditions that must have the same outcome as this one: both sides of an "and" that
/// holds, or of an "or" that fails.
fn decided_operands(function: &Function, condition: InstId, holds: bool) -> Option<[Value; 2]> {
    if let Some(Binary { op, left, right }) = function.as_binary(condition) {
        let needed = if holds { BinaryOp::And } else { BinaryOp::Or };
        return (op == needed).then_some([left, right]);
    }
    // `a ? b : false` is an "and", and `a ? true : b` an "or".
    let select = function.as_select(condition)?;
    let (other, fixed) =
        if holds { (select.if_true, select.if_false) } else { (select.if_false, select.if_true) };
    (function.as_int(fixed) == Some(u64::from(!holds))).then_some([select.condition, other])
}

/// The outcome of `asked` wherever `known` holds, if there is only one.
fn implied_outcome(function: &Function, mut known: ICmp, asked: ICmp) -> Option<bool> {
    if known.left == asked.right && known.right == asked.left {
        known = ICmp { predicate: known.predicate.swapped(), ..asked };
    }
    if known.left != asked.left {
        return None;
    }
    // x < y  implies  x <= y
    if known.right == asked.right && Relations::share_an_order(known.predicate, asked.predicate) {
        let possible = Relations::of_int(known.predicate);
        let accepted = Relations::of_int(asked.predicate);
        return outcome(accepted.contains(possible), !accepted.intersects(possible));
    }
    // x < 5  implies  x < 9
    let possible = accepted_interval(function, known)?;
    let accepted = accepted_interval(function, asked)?;
    outcome(accepted.contains(possible), accepted.complement().contains(possible))
}

fn outcome(always_holds: bool, never_holds: bool) -> Option<bool> {
    (always_holds || never_holds).then_some(always_holds)
}

/// Where the left operand lies if a comparison with a constant holds.
fn accepted_interval(function: &Function, comparison: ICmp) -> Option<Interval> {
    let bound = function.as_const(comparison.right)?;
    Some(Interval::accepted(comparison.predicate, bound.as_int()?, bound.ty.int_width()?))
}
