//! How control flow makes values differ: where paths meet, and after loops.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::ControlFlow;
use super::form::{Form, Node};
use super::objects::{Access, Base};
use super::propagation::Fact;
use crate::ir::{BlockId, InstId, Op, Value};

/// How many values one comparison may look at.
const FUEL: u32 = 24;

/// Whether two values are worked out alike, as when both arms of a branch say `i += 2`.
pub fn are_equal(form: &Form, a: Node, b: Node) -> bool {
    are_equal_given(form, a, b, &|_, _| false)
}

/// The same, with a test of whether two loads certainly find memory in the same state.
pub fn are_equal_given(
    form: &Form,
    a: Node,
    b: Node,
    find_the_same: &dyn Fn(InstId, InstId) -> bool,
) -> bool {
    Comparison { form, find_the_same, fuel: FUEL }.are_equal(a, b)
}

struct Comparison<'a> {
    form: &'a Form<'a>,
    find_the_same: &'a dyn Fn(InstId, InstId) -> bool,
    fuel: u32,
}

impl Comparison<'_> {
    fn are_equal(&mut self, a: Node, b: Node) -> bool {
        let (form, function) = (self.form, self.form.function);
        let (a, b) = (form.resolve(a), form.resolve(b));
        if a == b || matches!(form.node_fact(a), Fact::Int(_)) {
            return form.node_fact(a) == form.node_fact(b);
        }
        let Some(fuel) = self.fuel.checked_sub(1) else { return false };
        self.fuel = fuel;
        for (phi, other) in [(a, b), (b, a)] {
            if let Some(entry) = self.sole_entry(phi) {
                return self.are_equal(entry, other);
            }
        }
        let Some((a, b)) = a.as_inst().zip(b.as_inst()) else { return false };
        let is_private = |&pointer: &Value| match form.fact(pointer) {
            Fact::Pointer { object, .. } => matches!(form.objects[object].base, Base::Private(_)),
            _ => false,
        };
        let (left, right) = (function.operands(a), function.operands(b));
        let is_repeatable = match function[a].op {
            Op::Phi | Op::Alloca(..) | Op::AtomicRmw(..) | Op::CmpXchg(..) => false,
            Op::Load(_) if (self.find_the_same)(a, b) => true,
            // Shared memory is taken to look the same from both arms of a branch.
            Op::Load(_) if is_private(&left[0]) || form.precedes(a, b) || form.precedes(b, a) => {
                let is_past =
                    |write: &&Access| form.precedes(write.inst, a) && form.precedes(write.inst, b);
                form.writes_for(a).is_some_and(|(writes, _)| writes.iter().all(is_past))
            }
            Op::Call(_) => left.iter().skip(1).all(|&value| !function.type_of(value).is_pointer()),
            _ => true,
        };
        is_repeatable
            && (function[a].op, function[a].ty, left.len())
                == (function[b].op, function[b].ty, right.len())
            && left.iter().zip(right).all(|(&a, &b)| self.are_equal(Node::Value(a), Node::Value(b)))
    }

    /// What a phi gives whichever way it is reached.
    fn sole_entry(&mut self, phi: Node) -> Option<Node> {
        (!self.form.is_huge_phi(phi)).then_some(())?;
        let (block, incoming) = self.form.phi(phi)?;
        let (&(_, first), dominators) = (incoming.first()?, &self.form.flow.dominators);
        let is_round = incoming.iter().any(|entry| dominators.dominates(block, entry.0));
        (!is_round && incoming[1..].iter().all(|entry| self.are_equal(first, entry.1)))
            .then_some(first)
    }
}

/// The branches that choose between different entries of a phi in `join`.
///
/// The ways into a loop and the ways round it are not alternatives to each other.
pub fn deciders<T: Copy>(
    flow: &ControlFlow,
    join: BlockId,
    incoming: &[(BlockId, T)],
    are_equal: impl Fn(T, T) -> bool,
) -> Vec<BlockId> {
    let (round, entering): (Vec<_>, Vec<_>) =
        incoming.iter().copied().partition(|entry| flow.dominators.dominates(join, entry.0));
    // Those that stay in a loop when others leave it come to the join too, later.
    let (loops, above) = (flow.loops(), flow.dominators.parent(join));
    let left = flow.loops_around(above).take_while(|&number| !loops.contains(number, join)).last();
    let top = left.map_or(above, |number| flow.dominators.parent(loops.all[number].header));
    let mut all = among(flow, join, top, &entering, &are_equal);
    all.extend(among(flow, join, join, &round, &are_equal));
    all
}

/// The deciders on the paths from `top` to these entries.
fn among<T: Copy>(
    flow: &ControlFlow,
    join: BlockId,
    top: BlockId,
    entries: &[(BlockId, T)],
    are_equal: &impl Fn(T, T) -> bool,
) -> Vec<BlockId> {
    if entries.iter().all(|entry| are_equal(entry.1, entries[0].1)) {
        return Vec::new();
    }
    // The one entry that each block leads to, or `None` if there are several.
    let mut leads_to = FxHashMap::<BlockId, Option<T>>::default();
    let mut work: Vec<_> = entries.iter().map(|&(from, value)| (from, Some(value))).collect();
    while let Some((block, value)) = work.pop() {
        let merged = match (leads_to.get(&block), value) {
            (None, _) => value,
            (Some(None), _) => continue,
            (Some(&Some(old)), Some(new)) if are_equal(old, new) => continue,
            _ => None,
        };
        leads_to.insert(block, merged);
        if leads_to.len() > flow.allowance() {
            break;
        }
        if block != top && block != join {
            work.extend(flow.cfg.predecessors(block).iter().map(|&from| (from, merged)));
        }
    }
    if !flow.spend(leads_to.len()) {
        return Vec::new();
    }
    let mut blocks: Vec<BlockId> = entries.iter().map(|entry| entry.0).collect();
    flow.add_deciders(&mut blocks, |block| leads_to.contains_key(&block));
    // Work-items that take an edge that avoids the join are not there to disagree.
    let arrives = |&&to: &&BlockId| to == join || to != top && leads_to.contains_key(&to);
    blocks.retain(|block| {
        leads_to[block].is_none() && flow.successors(*block).iter().filter(arrives).count() > 1
    });
    blocks
}

/// Whether a value of a loop may differ from one iteration to the next.
pub fn changes_in(form: &Form, node: Node, number: usize) -> bool {
    let loops = form.flow.loops();
    let (mut seen, mut work) = (FxHashSet::default(), vec![node]);
    while let Some(node) = work.pop() {
        let node = form.resolve(node);
        if !seen.insert(node) {
            continue;
        }
        if let Some(block) = form.phi_block(node) {
            if loops.contains(number, block) {
                return true;
            }
        } else if let Some(inst) =
            node.as_inst().filter(|&inst| loops.contains(number, form.block(inst)))
            && !form.function[inst].op.is_alloca()
        {
            work.extend(form.function.operands(inst).iter().map(|&operand| Node::Value(operand)));
        }
    }
    false
}
