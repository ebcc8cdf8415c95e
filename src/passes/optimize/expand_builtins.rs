//! Replaces the builtins that would keep a value in private memory by plain instructions.
//!
//! ```text
//! shuffle(v, (uint4)(1, 0, 3, 2))    =>    shufflevector v, poison, <1, 0, 3, 2>
//! shuffle(v, m)                      =>    m & 2 ? (m & 1 ? v.w : v.z) : (m & 1 ? v.y : v.x)
//! vload2(0, array)                   =>    (array[0], array[1])
//! ```
//!
//! A library's `shuffle` stores its vectors to an array and indexes that, and a private array that is
//! passed to `vload` or `vstore` cannot be promoted. Those on other memory stay, as a driver may have
//! wide accesses for them. None of these builtins is convergent.

use super::builtin_calls::certain_builtin;
use super::{PassState, has_allocas};
use crate::analysis::Addresses;
use crate::builtins::{Dialect, Operation};
use crate::ir::*;
use crate::passes::Context;

/// A shuffle by a variable mask stays if the lanes of its inputs times those of its result are more.
const MAX_SELECTED_LANES: u32 = 128;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let may_be_expanded = |name: Symbol| match name.operation() {
        Some(Operation::Shuffle | Operation::Shuffle2) => true,
        Some(Operation::Vload | Operation::Vstore) => has_allocas(function),
        _ => false,
    };
    if !function.mentions(may_be_expanded) {
        return None;
    }
    PassState::run(function, context, |pass| {
        let mut addresses = Addresses::default();
        let insts: Vec<InstId> = pass.editor.placed_insts().collect();
        for inst in insts {
            pass.editor.refresh(inst);
            expand(pass, &mut addresses, inst);
        }
        pass.editor.flush();
    })
}

fn expand(pass: &mut PassState, addresses: &mut Addresses, call: InstId) {
    let Some(builtin) = certain_builtin(&pass.editor, call, pass.context) else { return };
    let arguments = pass.editor.arguments(call).to_vec();
    let types: Vec<Type> = arguments.iter().map(|&it| pass.editor.type_of(it)).collect();
    if builtin.dialect() != Dialect::OpenCl
        || pass.editor[call].flags.contains(Flags::MUSTTAIL)
        || !builtin.is_called_directly(pass.editor[call].ty, &types)
    {
        return;
    }
    let mut is_private = |pointer: Value| {
        pass.capabilities().has_physical_addresses()
            && addresses.alloca_behind(&pass.editor, pass.layout, pointer).is_some()
    };
    match (builtin.operation(), &arguments[..]) {
        (Operation::Shuffle | Operation::Shuffle2, [inputs @ .., mask]) => {
            if let Some(result) = shuffle(&mut pass.editor, call, inputs, *mask) {
                pass.editor.replace(call, result);
            }
        }
        (Operation::Vload, &[offset, pointer]) if is_private(pointer) => {
            let ty = pass.editor[call].ty;
            let mut builder = pass.editor.before(call);
            let mut vector = builder.editor.constant(Const::poison(ty));
            for lane in lanes_in_memory(&mut builder, ty, pointer, offset) {
                let element = builder.load(ty.scalar(), lane.address, lane.align);
                vector = builder.insert_element(vector, element, lane.index);
            }
            pass.editor.replace(call, vector);
        }
        (Operation::Vstore, &[vector, offset, pointer]) if is_private(pointer) => {
            let mut builder = pass.editor.before(call);
            for lane in lanes_in_memory(&mut builder, types[0], pointer, offset) {
                let element = builder.extract_element(vector, lane.index);
                builder.store(element, lane.address, lane.align);
            }
            pass.editor.remove(call);
        }
        _ => {}
    }
}

/// Where one lane of a `vload` or a `vstore` lies.
struct LaneInMemory {
    index: Value,
    address: Value,
    align: u64,
}

fn lanes_in_memory(
    builder: &mut Builder,
    vector: Type,
    pointer: Value,
    offset: Value,
) -> Vec<LaneInMemory> {
    let (element, count) = (vector.scalar(), vector.lanes().unwrap_or(1));
    let align = element.primitive_bits().map_or(1, |bits| bits / 8);
    let (pointer_type, offset_type) = (builder.type_of(pointer), builder.type_of(offset));
    let stride = builder.int(offset_type, count.into());
    let skipped = builder.binary(BinaryOp::Mul, offset, stride);
    let first: Value = builder.inst(Op::Gep(element), pointer_type, &[pointer, skipped]).into();
    let mut lanes = Vec::new();
    for lane in 0..count {
        let step = builder.int(offset_type, lane.into());
        let address = builder.inst(Op::Gep(element), pointer_type, &[first, step]).into();
        lanes.push(LaneInMemory { index: builder.int(Type::I32, lane.into()), address, align });
    }
    lanes
}

/// Only the low bits of a mask's lanes count, as many as it takes to number the inputs' lanes.
fn shuffle(editor: &mut Editor, call: InstId, inputs: &[Value], mask: Value) -> Option<Value> {
    let (ty, mask_type) = (editor[call].ty, editor.type_of(mask));
    let result_lanes = ty.lanes()?;
    let input_lanes = editor.type_of(inputs[0]).lanes()?;
    let choices = input_lanes * inputs.len() as u32;
    if !choices.is_power_of_two() {
        return None;
    }
    let chosen_lane = |lane: u32| editor.as_const(mask)?.member(lane.into())?.as_int();
    let chosen: Option<Vec<u64>> = (0..result_lanes).map(chosen_lane).collect();
    if chosen.is_none() && choices * result_lanes > MAX_SELECTED_LANES {
        return None;
    }

    let index_type = ty.with_scalar(Type::I32);
    let second = match inputs.get(1) {
        Some(&second) => second,
        None => editor.constant(Const::poison(editor.type_of(inputs[0]))),
    };
    let mut builder = editor.before(call);
    let mut pick = |indices: Const| -> Value {
        let indices = builder.editor.constant(indices);
        builder.inst(Op::ShuffleVector, ty, &[inputs[0], second, indices]).into()
    };
    if let Some(chosen) = chosen {
        let index = |lane: u64| Const::int(Type::I32, (lane % u64::from(choices)) as i64);
        return Some(pick(Const::aggregate(index_type, chosen.into_iter().map(index).collect())));
    }

    // Each bit of the mask halves the candidates, which start as one splat of each lane.
    let mut candidates: Vec<Value> =
        (0..choices).map(|lane| pick(Const::int(index_type, lane.into()))).collect();
    let zero = builder.int(mask_type, 0);
    for bit in 0..choices.ilog2() {
        let bit = builder.int(mask_type, 1 << bit);
        let masked = builder.binary(BinaryOp::And, mask, bit);
        let is_clear = builder.icmp(IntPredicate::Eq, masked, zero);
        let pairs = candidates.chunks_exact(2);
        candidates = pairs.map(|pair| builder.select(is_clear, pair[0], pair[1])).collect();
    }
    Some(candidates[0])
}
