//! CleanImplicitIds: after inlining, lets the first copy of each id stand for the later ones.

use super::{ID_FUNCTIONS, VARIABLES, anchors};
use crate::analysis::{Cfg, Dominators};
use crate::ir::*;
use crate::passes::Context;

/// A debug record or an anchor that names one of the ids.
struct Mention {
    inst: InstId,
    /// An index into [`VARIABLES`].
    variable: usize,
    operand: usize,
    /// Whether the operand is the id itself, and not something to compute it from.
    is_plain: bool,
}

pub fn clean(function: &Function, cx: &dyn Context) -> Option<Function> {
    let records = records(function);
    let anchor = |(inst, _)| {
        let variable =
            VARIABLES.iter().position(|name| function.attachment(inst, name).is_some())?;
        Some(Mention { inst, variable, operand: 1, is_plain: true })
    };
    let anchors: Vec<Mention> = anchors(function).into_iter().filter_map(anchor).collect();
    if !has_repeats(&records) && !has_repeats(&anchors) {
        return None;
    }
    let cfg = Cfg::new(function);
    let (dominators, blocks) = (Dominators::new(&cfg), function.inst_blocks());
    let is_available = |value: Value, at: InstId| {
        value.as_inst().is_none_or(|inst| {
            let (from, to) = (blocks[inst.index()], blocks[at.index()]);
            let dominates = if from == to { inst < at } else { dominators.dominates(from, to) };
            // The result of an `invoke` exists on one edge only.
            cfg.is_reachable(to) && dominates && !function[inst].op.is_terminator()
        })
    };
    let mut editor = Editor::on_copy_of(function);
    let displaced = merge(&mut editor, &records, is_available);
    if merge(&mut editor, &anchors, is_available).is_empty() && displaced.is_empty() {
        return None;
    }
    remove_unused(&mut editor, displaced, &records, cx);
    Some(editor.finish())
}

fn records(function: &Function) -> Vec<Mention> {
    let variable_in = |list: &[Attachment]| {
        let name = find_attachment(list, DebugOperand::Variable.keyword())?.variable_name()?;
        VARIABLES.iter().position(|&known| known == name)
    };
    let mut lists = (1..function.attachment_list_count() as u32).map(AttachmentsId);
    if !lists.any(|list| variable_in(function.attachment_list(list)).is_some()) {
        return Vec::new();
    }
    let record = |inst: InstId| {
        let is_value = matches!(function[inst].op, Op::Debug(DebugKind::Value, _));
        if !is_value || function.operands(inst).len() != 1 {
            return None;
        }
        let variable = variable_in(function.attachment_list(function[inst].attachments))?;
        let expression = function.attachment(inst, DebugOperand::Expression.keyword());
        let is_plain = expression.is_none_or(|expression| expression.operands().is_empty());
        Some(Mention { inst, variable, operand: 0, is_plain })
    };
    function.inst_ids().filter_map(record).collect()
}

fn has_repeats(mentions: &[Mention]) -> bool {
    let mut is_seen = [false; VARIABLES.len()];
    mentions.iter().any(|mention| std::mem::replace(&mut is_seen[mention.variable], true))
}

/// Gives each mention the first earlier value that is available there. Returns those displaced.
fn merge(
    editor: &mut Editor,
    mentions: &[Mention],
    is_available: impl Fn(Value, InstId) -> bool,
) -> Vec<Value> {
    let mut firsts: [Vec<Value>; VARIABLES.len()] = Default::default();
    let mut displaced = Vec::new();
    for &Mention { inst, variable, operand, is_plain } in mentions {
        let own = editor.operands(inst)[operand];
        let fits = |&first: &Value| {
            editor.type_of(first) == editor.type_of(own) && is_available(first, inst)
        };
        match firsts[variable].iter().copied().find(fits) {
            Some(first) if first != own => {
                editor.operands_mut(inst)[operand] = first;
                displaced.push(own);
            }
            None if is_plain && !editor.as_const(own).is_some_and(Const::is_undefined) => {
                firsts[variable].push(own);
            }
            _ => {}
        }
    }
    displaced
}

fn remove_unused(editor: &mut Editor, mut work: Vec<Value>, records: &[Mention], cx: &dyn Context) {
    // Other debug records are no uses, but the ids must outlive this pass.
    let code = editor.inst_ids().filter(|&inst| !editor[inst].op.is_debug());
    let mut users = vec![Vec::new(); editor.inst_count()];
    for user in code.chain(records.iter().map(|record| record.inst)) {
        let operands = editor.operands(user).iter().filter_map(|value| value.as_inst());
        operands.for_each(|inst| users[inst.index()].push(user));
    }
    while let Some(value) = work.pop() {
        let Some(inst) = value.as_inst().filter(|&inst| is_pure(editor, inst, cx)) else {
            continue;
        };
        let live_users = |inst: InstId| {
            users[inst.index()].iter().copied().filter(|&user| editor[user].op != Op::Nop)
        };
        let only_user = |inst| {
            let mut users = live_users(inst);
            users.next().filter(|_| users.next().is_none())
        };
        let assumption = || {
            let compare = only_user(inst).filter(|&user| matches!(editor[user].op, Op::ICmp(_)))?;
            let assume = only_user(compare)?;
            let is_assumed = editor.operands(compare).iter().any(|operand| operand.is_const())
                && editor.callee(assume)? == "llvm.assume"
                && editor.operands(assume).len() == 2;
            is_assumed.then_some([compare, assume])
        };
        if let Some(pair) = assumption() {
            pair.into_iter().for_each(|user| editor.remove(user));
        } else if live_users(inst).next().is_some() {
            continue;
        }
        work.extend_from_slice(editor.operands(inst));
        editor.remove(inst);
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
            let Some(name) = function.callee(inst) else { return false };
            let header = cx.header(name);
            let introduced = || function.introduced.iter().find(|known| known.0 == name);
            let declared =
                header.map(|h| h.signature).or_else(|| introduced().map(|known| known.1));
            let sets = [call.attributes, declared.map_or(Attributes::NONE, |d| d.attributes)];
            let has = |attribute| sets.iter().any(|set| set.has(attribute));
            let no_memory = Some(AttributeValue::Arguments(Symbol::new("none")));
            let is_builtin = header.is_none_or(|header| !header.is_definition);
            is_builtin && ID_FUNCTIONS.contains(&name.as_str())
                || (has("readnone") || sets.iter().any(|set| set.get("memory") == no_memory))
                    && has("nounwind")
                    && (is_builtin || has("willreturn"))
        }
        _ => false,
    }
}
