//! Lets a local image be promoted although an atomic operation needs its address.
//!
//! ```text
//! store (load @image), %local
//! %texel = OpImageTexelPointer %local, ...    =>    %texel = OpImageTexelPointer @image, ...
//! ```
//!
//! While variables are promoted, the instruction has the image itself for its operand.

use rspirv::spirv::Op as Opcode;

use super::resources::add_variable;
use crate::ir::*;
use crate::passes::optimize::PassState;

fn is_core(function: &Function, inst: InstId, opcode: Opcode) -> bool {
    matches!(function[inst].op, Op::Shader(_, operation) if operation.opcode == opcode as u16)
}

/// Gives each texel pointer into a local image that image, and returns those instructions.
pub fn take_images(editor: &mut Editor) -> Vec<InstId> {
    let is_of_local = |&inst: &InstId| {
        is_core(editor, inst, Opcode::ImageTexelPointer)
            && editor.operands(inst).first().is_some_and(|&image| {
                image.as_inst().is_some() && editor.type_of(image).address_space() == Some(0)
            })
    };
    let users: Vec<InstId> = editor.placed_insts().filter(is_of_local).collect();
    for &user in &users {
        let pointer = editor.operands(user)[0];
        let ty = editor.type_of(pointer).pointee().expect("a shader's pointers are typed");
        let image = editor.before(user).inst(Op::Load(Access::default()), ty, &[pointer]);
        editor.operands_mut(user)[0] = image.into();
    }
    if !users.is_empty() {
        editor.flush_blocks();
    }
    users
}

/// Gives them an address again: that of the descriptor or, if that is not known, of a new variable.
pub fn restore_addresses(pass: &mut PassState, users: &[InstId]) {
    let spaces = pass.context.target().spaces();
    let editor = &mut pass.editor;
    for &user in users {
        let Some(&image) = editor.operands(user).first() else { continue };
        let is_descriptor = |&pointer: &Value| {
            editor.type_of(pointer).address_space().is_some_and(|it| spaces.is_never_written(it))
        };
        let pointer = loaded_from(editor, image).filter(is_descriptor).unwrap_or_else(|| {
            let variable = add_variable(editor, editor.type_of(image)).into();
            editor.before(user).inst(Op::Store(Access::default()), Type::VOID, &[image, variable]);
            variable
        });
        editor.operands_mut(user)[0] = pointer;
    }
    if !users.is_empty() {
        editor.flush_blocks();
    }
}

fn loaded_from(function: &Function, image: Value) -> Option<Value> {
    let mut inst = image.as_inst()?;
    while is_core(function, inst, Opcode::CopyObject) {
        inst = function.operands(inst).first()?.as_inst()?;
    }
    Some(function.as_load(inst)?.pointer)
}
