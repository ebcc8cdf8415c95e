//! Scalar replacement under logical addressing: a shader's variables become SSA values, member by
//! member.
//!
//! ```text
//! %s = alloca { image, <2 x float> }
//! store %texture, &%s.0                      %v = insertelement undef, %x, 1
//! store %x, &%s.1[1]                   =>    sample %texture, %v
//! sample (load &%s.0), (load &%s.1)
//! ```
//!
//! The [`survey`] builds a tree of the members that chains name. The [`plan`] cuts each tree into
//! *parts*: a part is a variable of its own, or a smaller `alloca` if it is indexed by a value. A vector
//! is never cut. [`rewrite`] turns each access into accesses of parts, and those into SSA values.
//!
//! Phis of structs are split too ([`phis`]), as inlining makes them of returned values. HLSL's front
//! ends keep images and buffers in locals, and no phi may hold those, so last [`resources`] removes
//! any such phi. A variable stays if its address is passed on. No control flow changes.

mod phis;
mod plan;
mod resources;
mod rewrite;
mod survey;
mod texel_pointers;

use self::survey::Survey;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::{PassState, dce, has_allocas};

/// Promoting one `alloca` can reveal the accesses of another, whose address it held.
const MAX_ROUNDS: usize = 8;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let is_compound_phi = |inst: InstId| {
        function[inst].op.is_phi() && !ValueClasses::of(function[inst].ty).is_empty()
    };
    if !has_allocas(function) && !function.inst_ids().any(is_compound_phi) {
        return None;
    }
    PassState::run(function, context, promote)
}

pub fn promote(pass: &mut PassState) {
    let texel_pointers = texel_pointers::take_images(&mut pass.editor);
    for _ in 0..MAX_ROUNDS {
        if !has_allocas(&pass.editor) {
            break;
        }
        let mut survey = Survey::new(pass);
        plan::choose_parts(&mut survey);
        let has_changed = pass.step(|pass| rewrite::run(pass, &survey));
        if has_changed {
            dce::sweep(pass);
        }
        if !(has_changed && survey.may_reveal_more()) {
            break;
        }
    }
    let mut has_leftovers = pass.step(phis::split);
    has_leftovers |= pass.step(resources::legalize);
    has_leftovers |= pass.step(|pass| texel_pointers::restore_addresses(pass, &texel_pointers));
    if has_leftovers {
        dce::sweep(pass);
    }
}

/// Whether a type is a handle or a logical pointer, or has one in it.
fn is_resource(ty: Type) -> bool {
    ValueClasses::of(ty).intersects(ValueClasses::HANDLES | ValueClasses::POINTERS)
}

/// The values that a chain of insertions puts into the members of an aggregate, by index, and the
/// aggregate that has the other members.
fn inserted_members(editor: &Editor, whole: Value, count: usize) -> (Vec<Option<Value>>, Value) {
    let mut members = vec![None; count];
    let mut rest = editor.resolve(whole);
    // A longer chain mostly overwrites itself.
    for _ in 0..2 * count {
        let Some(inst) = rest.as_inst().filter(|&inst| editor[inst].op == Op::InsertValue) else {
            break;
        };
        let &[base, member, index] = editor.unresolved_operands(inst) else { break };
        let Some(slot) = editor.as_int(index).and_then(|index| members.get_mut(index as usize))
        else {
            break;
        };
        slot.get_or_insert(member);
        rest = editor.resolve(base);
    }
    (members, rest)
}

/// Each member of an aggregate. It extracts only those that are not at hand.
fn take_apart(builder: &mut Builder, whole: Value) -> Vec<Value> {
    let ty = builder.type_of(whole);
    let count = ty.member_count().unwrap_or(0) as usize;
    let (inserted, rest) = inserted_members(builder.editor, whole, count);
    let mut members = Vec::with_capacity(count);
    for (index, inserted) in (0..).zip(inserted) {
        let constant = builder.editor.as_const(rest).and_then(|rest| rest.member(index));
        members.push(match (inserted, constant) {
            (Some(member), _) => member,
            (None, Some(constant)) => builder.editor.constant(constant),
            (None, None) => {
                let operands = [rest, builder.int(Type::I32, index as i64)];
                let member_type = ty.member(index).expect("the index is below the count");
                builder.inst(Op::ExtractValue, member_type, &operands).into()
            }
        });
    }
    members
}

/// The aggregate with these members.
fn put_together(builder: &mut Builder, ty: Type, members: &[Value]) -> Value {
    let mut whole = builder.editor.constant(Const::undef(ty));
    for (index, &member) in (0..).zip(members) {
        let operands = [whole, member, builder.int(Type::I32, index)];
        whole = builder.inst(Op::InsertValue, ty, &operands).into();
    }
    whole
}
