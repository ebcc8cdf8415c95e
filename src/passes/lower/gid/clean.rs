//! CleanImplicitIds: after inlining, lets the first copy of each id stand for the later ones.
//!
//! ```text
//! %a = extractelement ...  ; gid0          %a = extractelement ...
//! anchor(%a)                           =>  anchor(%a)
//! %b = extractelement ...  ; gid0 again    anchor(%a)
//! anchor(%b)
//! ```
//!
//! This is value numbering by a variable's name: an id is the same throughout a work-item, so any
//! copy that dominates will do. What computed the others is deleted if it is pure and unused. The
//! anchors themselves stay. No call moves, so convergence is as it was.

use super::{ID_SOURCES, VARIABLES, anchors};
use crate::analysis::{Cfg, Dominators};
use crate::builtins::Operation;
use crate::ir::*;
use crate::passes::Context;

/// A debug record or an anchor that names one of the ids.
struct Mention {
    inst: InstId,
    /// An index into [`VARIABLES`].
    variable: usize,
    /// Which of the instruction's operands is the id.
    operand: usize,
    /// Whether the operand is the id itself, and not something to compute it from.
    is_plain: bool,
}

pub fn clean(function: &Function, cx: &dyn Context) -> Option<Function> {
    let in_records = mentions_in_records(function);
    let in_anchors = mentions_in_anchors(function);
    if !has_repeats(&in_records) && !has_repeats(&in_anchors) {
        return None;
    }
    let availability = Availability::new(function);
    let mut editor = Editor::on_copy_of(function);
    let displaced = merge(&mut editor, &in_records, &availability);
    let displaced_in_anchors = merge(&mut editor, &in_anchors, &availability);
    if displaced.is_empty() && displaced_in_anchors.is_empty() {
        return None;
    }
    remove_unused(&mut editor, displaced, &in_records, cx);
    Some(editor.finish())
}

fn mentions_in_anchors(function: &Function) -> Vec<Mention> {
    let mention = |inst: InstId| {
        let is_attached = |name: &&str| function.attachment(inst, name).is_some();
        let variable = VARIABLES.iter().position(is_attached)?;
        // The callee comes first.
        Some(Mention { inst, variable, operand: 1, is_plain: true })
    };
    anchors(function).into_iter().filter_map(|anchor| mention(anchor.call)).collect()
}

fn mentions_in_records(function: &Function) -> Vec<Mention> {
    let variable_in = |list: AttachmentsId| {
        let attachments = function.attachment_list(list);
        let name =
            find_attachment(attachments, DebugOperand::Variable.keyword())?.variable_name()?;
        VARIABLES.iter().position(|&known| known == name)
    };
    let mut lists = (1..function.attachment_list_count() as u32).map(AttachmentsId);
    if !lists.any(|list| variable_in(list).is_some()) {
        return Vec::new();
    }
    let mention = |inst: InstId| {
        let is_value = matches!(function[inst].op, Op::Debug(DebugKind::Value, _));
        if !is_value || function.operands(inst).len() != 1 {
            return None;
        }
        let variable = variable_in(function[inst].attachments)?;
        let expression = function.attachment(inst, DebugOperand::Expression.keyword());
        let is_plain = expression.is_none_or(|expression| expression.operands().is_empty());
        Some(Mention { inst, variable, operand: 0, is_plain })
    };
    function.inst_ids().filter_map(mention).collect()
}

fn has_repeats(mentions: &[Mention]) -> bool {
    let mut is_seen = [false; VARIABLES.len()];
    for mention in mentions {
        if is_seen[mention.variable] {
            return true;
        }
        is_seen[mention.variable] = true;
    }
    false
}

/// Tells where a value may be used.
struct Availability<'a> {
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    blocks: InstMap<BlockId>,
}

impl Availability<'_> {
    fn new(function: &Function) -> Availability<'_> {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        Availability { function, cfg, dominators, blocks: function.parent_blocks() }
    }

    fn reaches(&self, value: Value, user: InstId) -> bool {
        let Some(inst) = value.as_inst() else { return true };
        let (from, to) = (self.blocks[inst], self.blocks[user]);
        let dominates = if from == to { inst < user } else { self.dominators.dominates(from, to) };
        // The result of an `invoke` exists on one edge only.
        self.cfg.is_reachable(to) && dominates && !self.function[inst].op.is_terminator()
    }
}

/// Gives each mention the first earlier value that is available there. Returns those displaced.
fn merge(editor: &mut Editor, mentions: &[Mention], availability: &Availability) -> Vec<Value> {
    let mut leaders: [Vec<Value>; VARIABLES.len()] = Default::default();
    let mut displaced = Vec::new();
    for &Mention { inst, variable, operand, is_plain } in mentions {
        let own = editor.operands(inst)[operand];
        let can_stand_in = |&leader: &Value| {
            editor.type_of(leader) == editor.type_of(own) && availability.reaches(leader, inst)
        };
        match leaders[variable].iter().copied().find(can_stand_in) {
            Some(leader) if leader != own => {
                editor.operands_mut(inst)[operand] = leader;
                displaced.push(own);
            }
            None if is_plain && !editor.as_const(own).is_some_and(Const::is_undefined) => {
                leaders[variable].push(own);
            }
            _ => {}
        }
    }
    displaced
}

/// The users of each instruction. Of the debug records only those of the ids count, as the ids must
/// outlive this pass.
struct Users(InstMap<Vec<InstId>>);

impl Users {
    fn new(function: &Function, records: &[Mention]) -> Users {
        let mut users = function.inst_map(Vec::new());
        let code = function.inst_ids().filter(|&inst| !function[inst].op.is_debug());
        for user in code.chain(records.iter().map(|record| record.inst)) {
            for used in function.operands(user).iter().filter_map(|value| value.as_inst()) {
                users[used].push(user);
            }
        }
        Users(users)
    }

    /// Those that have not been removed.
    fn live(&self, function: &Function, inst: InstId) -> impl Iterator<Item = InstId> {
        self.0[inst].iter().copied().filter(|&user| function[user].op != Op::Nop)
    }

    fn only(&self, function: &Function, inst: InstId) -> Option<InstId> {
        let mut users = self.live(function, inst);
        let first = users.next()?;
        users.next().is_none().then_some(first)
    }

    /// The comparison with a constant and its `llvm.assume`, if they are an instruction's only use.
    fn assumption(&self, function: &Function, inst: InstId) -> Option<[InstId; 2]> {
        let compare = self.only(function, inst)?;
        let ICmp { left, right, .. } = function.as_icmp(compare)?;
        let assume = self.only(function, compare)?;
        let is_plain_assume = function.callee(assume)?.operation() == Some(Operation::Assume)
            && function[assume].op.signature()?.bundles.is_empty();
        (is_plain_assume && (left.is_const() || right.is_const())).then_some([compare, assume])
    }
}

/// Removes each of the values in `work` that is pure and unused, and then its operands likewise.
fn remove_unused(editor: &mut Editor, mut work: Vec<Value>, records: &[Mention], cx: &dyn Context) {
    let users = Users::new(editor, records);
    while let Some(value) = work.pop() {
        let Some(inst) = value.as_inst().filter(|&inst| is_pure(editor, inst, cx)) else {
            continue;
        };
        if let Some([compare, assume]) = users.assumption(editor, inst) {
            editor.remove(compare);
            editor.remove(assume);
        }
        if users.live(editor, inst).next().is_none() {
            work.extend_from_slice(editor.operands(inst));
            editor.remove(inst);
        }
    }
}

fn is_pure(function: &Function, inst: InstId, cx: &dyn Context) -> bool {
    use Op::*;
    match function[inst].op {
        Binary(_) | Cast(_) | ICmp(_) | FCmp(_) | FNeg | Freeze | Select | Phi | Gep(_) => true,
        ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue => true,
        Load(access) => {
            access.ordering.is_none() && !function[inst].flags.contains(Flags::VOLATILE)
        }
        Call(call) => {
            function.callee(inst).is_some_and(|name| is_pure_call(function, name, call, cx))
        }
        _ => false,
    }
}

/// By the attributes alone, as this also runs where the optimiser does not.
fn is_pure_call(caller: &Function, callee: Symbol, call: Signature, cx: &dyn Context) -> bool {
    let header = cx.header(callee);
    let is_provided = header.is_none_or(|header| !header.is_definition);
    if is_provided && callee.operation().is_some_and(|it| ID_SOURCES.contains(&it)) {
        return true;
    }
    let declared = header.map(|it| it.signature).or_else(|| caller.introduced_signature(callee));
    let sets = [call.attributes, declared.map_or(Attributes::NONE, |it| it.attributes)];
    let has = |attribute| sets.iter().any(|set| set.has(attribute));
    sets.iter().any(|set| set.memory_effects() == MemoryEffects::NONE)
        && has("nounwind")
        && (is_provided || has("willreturn"))
}
