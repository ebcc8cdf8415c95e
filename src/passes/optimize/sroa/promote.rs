//! Makes variables of the parts of each `alloca` that has only plain loads and stores.

use rustc_hash::FxHashMap;

use super::parts::{Part, View, partition, scalar_accesses};
use super::uses::{Survey, Use, UseKind};
use crate::analysis::ssa::VarId;
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::ssa::Variables;

/// Each start of a lifetime writes every part; an `alloca` with more starts does without.
const MAX_RESTARTS: usize = 64;

/// A source variable, or a fragment of one, that a part holds.
struct Description {
    variable: Md,
    expression: Md,
    origin: Origin,
}

pub fn scalars(pass: &mut PassState, survey: &Survey) {
    let (editor, layout) = (&mut pass.editor, pass.layout);
    let mut variables = Variables::default();
    let mut descriptions = FxHashMap::<VarId, Vec<Description>>::default();
    for (candidate, uses) in survey.understood() {
        // One whose uses were just split waits for the next survey.
        if uses.iter().any(|each| editor[each.inst].op == Op::Nop || each.is_block(editor)) {
            continue;
        }
        let Some(parts) = partition(layout, scalar_accesses(editor, uses)) else { continue };
        let numbers: smallvec::SmallVec<[VarId; 4]> =
            parts.iter().map(|part| variables.add(part.ty)).collect();
        for declare in uses.iter().filter(|each| each.kind == UseKind::Declare) {
            for (part, number) in parts.iter().zip(&numbers) {
                descriptions.entry(*number).or_default().extend(describe(
                    editor,
                    declare.inst,
                    part,
                    candidate.size,
                ));
            }
        }
        let starts = uses.iter().filter(|each| each.kind == UseKind::LifetimeStart);
        let restarts = starts.count() <= MAX_RESTARTS;
        for each in uses {
            match each.accessed_type(editor) {
                Some(ty) => {
                    let index = parts.partition_point(|part| part.offset <= each.offset) - 1;
                    let view = (ty != parts[index].ty).then(|| {
                        View::of(layout, parts[index], Part::of(each, ty))
                            .expect("the part's type fits every access")
                    });
                    let written = rewrite(editor, &mut variables, each, numbers[index], view);
                    if let Some((value, descriptions)) =
                        written.zip(descriptions.get(&numbers[index]))
                    {
                        descriptions
                            .iter()
                            .for_each(|each_one| each_one.emit(editor, each.inst, value));
                    }
                }
                None => {
                    // Starting afresh keeps a value from being carried round a loop for nothing.
                    for (part, &number) in parts
                        .iter()
                        .zip(&numbers)
                        .take_while(|_| restarts && each.kind == UseKind::LifetimeStart)
                    {
                        let undef = editor.constant(Const::undef(part.ty));
                        let write = variables.write(editor, number, undef);
                        editor.insert_before(each.inst, write);
                    }
                    editor.remove(each.inst);
                }
            }
        }
        // What was derived from it is dead too, and must not be seen by the next round.
        let poison = editor.constant(Const::poison(editor[candidate.alloca].ty));
        editor.replace(candidate.alloca, poison);
    }
    if !pass.has_changed() {
        return;
    }
    let editor = &mut pass.editor;
    editor.flush_blocks();
    let mut anchors = FxHashMap::default();
    for merge in variables.promote(editor) {
        let Some(descriptions) = descriptions.get(&merge.var) else { continue };
        let anchor = *anchors
            .entry(merge.block)
            .or_insert_with(|| editor[merge.block].insts[editor.phis(merge.block).count()]);
        descriptions
            .iter()
            .for_each(|description| description.emit(editor, anchor, merge.inst.into()));
    }
    if !anchors.is_empty() {
        editor.flush_blocks();
    }
}

/// Turns a load or store into an access of the whole variable. Returns what a store writes.
#[inline]
fn rewrite(
    editor: &mut Editor,
    variables: &mut Variables,
    access: &Use,
    variable: VarId,
    view: Option<View>,
) -> Option<Value> {
    let inst = access.inst;
    let stored = (access.kind == UseKind::Store).then(|| editor.operands(inst)[0]);
    let Some(view) = view else {
        variables.mark(inst, variable);
        return stored;
    };
    let whole = variables.read(editor, variable);
    editor.insert_before(inst, whole);
    match stored {
        Some(value) => {
            let written = view.write(&mut editor.before(inst), whole.into(), value);
            editor.operands_mut(inst)[0] = written;
            variables.mark(inst, variable);
            Some(written)
        }
        None => {
            let ty = editor[inst].ty;
            let value = view.read(&mut editor.before(inst), whole.into(), ty);
            editor.replace(inst, value);
            None
        }
    }
}

/// What a part is of the variable that a record declares to live in the whole `alloca`.
fn describe(
    function: &Function,
    declare: InstId,
    part: &Part,
    alloca_size: u32,
) -> Option<Description> {
    let variable = function.attachment(declare, DebugOperand::Variable.keyword())?.clone();
    let expression = function.attachment(declare, DebugOperand::Expression.keyword())?;
    // clang spells the address space of an OpenCL variable like this. A value has none.
    match expression.operands() {
        [] => {}
        [Md::Word(push), _, _, Md::Word(last)]
            if *push == "DW_OP_constu" && *last == "DW_OP_xderef" => {}
        _ => return None,
    }
    let known_bits = match &variable {
        Md::Slot(slot) => match slot.facts {
            SlotFacts::Variable { bits, .. } => bits,
            _ => None,
        },
        _ => None,
    };
    let (start, total) =
        (u64::from(part.offset) * 8, known_bits.unwrap_or(u64::from(alloca_size) * 8));
    let bits = (u64::from(part.size) * 8).min(total.checked_sub(start).filter(|&rest| rest > 0)?);
    let expression = match bits == total {
        true => Md::expression([]),
        false => Md::expression([
            Md::word("DW_OP_LLVM_fragment"),
            Md::Int(start.into()),
            Md::Int(bits.into()),
        ]),
    };
    Some(Description { variable, expression, origin: function[declare].origin })
}

impl Description {
    fn emit(&self, editor: &mut Editor, anchor: InstId, value: Value) {
        let mut builder = editor.before(anchor);
        builder.origin = self.origin;
        builder.debug_value(value, self.variable.clone(), self.expression.clone());
    }
}
