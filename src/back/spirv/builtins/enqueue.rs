//! Enqueuing kernels from a kernel: blocks, ranges, queues and their events.
//!
//! clang passes a block as two generic pointers: to a kernel that wraps its body, and to a literal
//! that holds what it captures. SPIR-V names the kernel, and adds the literal's size and alignment.

use rspirv::spirv::Op as Opcode;
use smallvec::SmallVec;

use super::arguments::Arguments;
use super::grammar::{self, opcode_of};
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::fragment::Item;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::{GENERIC_SPACE, Handle, Operation};
use crate::ir::*;

type Operands = SmallVec<[Word; 12]>;

/// SPIR-V's universal limit on a function's parameters, less the literal.
const MAX_LOCAL_SIZES: u64 = 254;

pub fn write(body: &mut Body, call: BuiltinCall) -> Result<Option<Term>> {
    use Operation::*;
    let mut arguments = Arguments::of(call);
    let mut operands = Operands::new();
    match call.builtin.operation() {
        BuildNdRange => return build_range(body, call).map(|()| None),
        EnqueueKernel => operands = enqueue_kernel(body, &mut arguments)?,
        KernelWorkGroupSize | KernelPreferredMultiple => {
            operands.extend(block(body, &mut arguments)?);
            arguments.finish(Type::I32)?;
        }
        KernelSubGroupCount | KernelMaxSubGroupSize => {
            operands.push(range(body, &mut arguments)?.into());
            operands.extend(block(body, &mut arguments)?);
            arguments.finish(Type::I32)?;
        }
        EnqueueMarker => {
            operands.push(arguments.handle(body, |handle| handle == Handle::Queue)?.into());
            operands.extend(events(body, &mut arguments)?);
        }
        GetDefaultQueue => arguments.expect(Handle::of(call.ty) == Some(Handle::Queue))?,
        CreateUserEvent => arguments.expect(Handle::of(call.ty) == Some(Handle::DeviceEvent))?,
        // The rest take an event, and perhaps numbers and a buffer.
        _ => {
            operands.push(arguments.handle(body, |handle| handle == Handle::DeviceEvent)?.into());
            while !arguments.is_empty() {
                operands.push(arguments.term(body)?.into());
            }
        }
    }
    grammar::emit(body, opcode_of(call.builtin)?, call.ty, &operands)
}

/// clang has four forms: with and without events, and with and without sizes of local memory.
fn enqueue_kernel(body: &mut Body, arguments: &mut Arguments) -> Result<Operands> {
    let mut operands = Operands::new();
    operands.push(arguments.handle(body, |handle| handle == Handle::Queue)?.into());
    operands.push(arguments.term_of(body, Type::I32)?.into());
    operands.push(range(body, arguments)?.into());
    let has_events = arguments.peek().is_some_and(|next| body.function.type_of(next).is_int());
    operands.extend(if has_events { events(body, arguments)? } else { no_events(body) });
    operands.extend(block(body, arguments)?);
    if !arguments.is_empty() {
        operands.extend(local_sizes(body, arguments)?);
    }
    arguments.finish(Type::I32)?;
    Ok(operands)
}

/// The number of events to wait for, their list, and the place for the new event.
fn events(body: &mut Body, arguments: &mut Arguments) -> Result<[Word; 3]> {
    let count = arguments.term_of(body, Type::I32)?;
    let list = arguments.generic_pointer(body, Handle::DeviceEvent.ty())?;
    let new = arguments.generic_pointer(body, Handle::DeviceEvent.ty())?;
    Ok([count.into(), list.into(), new.into()])
}

fn no_events(body: &mut Body) -> [Word; 3] {
    let null = body.constant(Const::zero(pointer_to(Handle::DeviceEvent.ty(), GENERIC_SPACE)));
    [body.int(Type::I32, 0).into(), null.into(), null.into()]
}

/// clang passes their number and an array of `size_t`. SPIR-V takes each as 32 bits.
fn local_sizes(body: &mut Body, arguments: &mut Arguments) -> Result<Operands> {
    let count = body.function.as_int(arguments.value()?).filter(|&count| count <= MAX_LOCAL_SIZES);
    let count = count.ok_or_else(|| arguments.mistyped())?;
    let size_type = body.size_type();
    let first = arguments.pointer(body, size_type)?;
    let mut sizes = Operands::new();
    for index in 0..count {
        let size = load_element(body, first, index)?;
        sizes.push(body.resize(size, Type::I32, false).into());
    }
    Ok(sizes)
}

/// The kernel, the literal, and its size and alignment.
fn block(body: &mut Body, arguments: &mut Arguments) -> Result<[Word; 4]> {
    let kernel = invoked_kernel(body, arguments.value()?)?;
    let [literal, size, align] = block_literal(body, arguments.value()?)?;
    Ok([kernel, literal, size, align])
}

/// The function whose address this is.
pub fn invoked_kernel(body: &mut Body, address: Value) -> Result<Word> {
    let function = body.function;
    let uncast = function.as_const(before_casts(function, address)).map(constant_before_casts);
    let Some(name) = uncast.and_then(Const::as_global) else {
        return Err(Refusal::lacks("way to enqueue a block that is chosen at run time"));
    };
    Ok(body.item(Item::Enqueued(name)).into())
}

/// The literal's address, its size and its alignment.
fn block_literal(body: &mut Body, literal: Value) -> Result<[Word; 3]> {
    let address = body.term(literal)?;
    if address.ty.address_space() != Some(GENERIC_SPACE) {
        return Err(Refusal::lacks(format_args!("block literal that is a `{}`", address.ty)));
    }
    let [size, align] = match literal_layout(body, literal) {
        Some(layout) => layout.map(|bytes| body.int(Type::I32, bytes as i64)),
        // Every literal starts with these two.
        None => {
            let header = body.repoint(address, Type::I32);
            [load_element(body, header, 0)?, load_element(body, header, 1)?]
        }
    };
    Ok([body.repoint(address, Type::I8).into(), size.into(), align.into()])
}

/// The size and the alignment of a literal, if the function shows its variable.
fn literal_layout(body: &Body, literal: Value) -> Option<[u64; 2]> {
    let function = body.function;
    let layout = &body.target.layout;
    let variable = before_casts(function, literal);
    if let Some(constant) = function.as_const(variable).map(constant_before_casts) {
        if constant.is_zero() {
            return Some([0, 1]);
        }
        let ty = constant.ty.pointee().filter(|ty| ty.struct_body().is_some())?;
        return Some([layout.alloc_size(ty)?, layout.align(ty)?]);
    }
    let inst = variable.as_inst()?;
    let Op::Alloca(ty, align) = function[inst].op else { return None };
    let count = function.operands(inst).first().map_or(Some(1), |&it| function.as_int(it))?;
    Some([layout.alloc_size(ty)?.checked_mul(count)?, align.bytes().or(layout.align(ty))?])
}

fn is_pointer_cast(op: Op) -> bool {
    matches!(op, Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast))
}

fn before_casts(function: &Function, mut pointer: Value) -> Value {
    while let Some(inst) = pointer.as_inst()
        && is_pointer_cast(function[inst].op)
    {
        pointer = function.operands(inst)[0];
    }
    pointer
}

fn constant_before_casts(mut pointer: &Const) -> &Const {
    while let ConstKind::Expr(expr) = &pointer.kind
        && is_pointer_cast(expr.op)
    {
        pointer = &expr.operands[0];
    }
    pointer
}

/// `ndrange_t`: the number of dimensions, the offset, the global size and the local size.
fn range_type(body: &Body) -> Type {
    let sizes = Type::array(body.size_type(), 3);
    Type::new(TypeKind::Struct { fields: &[Type::I32, sizes, sizes, sizes], packed: false })
}

/// clang passes a range by its address, and SPIR-V by value.
pub fn range(body: &mut Body, arguments: &mut Arguments) -> Result<Term> {
    let ty = range_type(body);
    let address = arguments.pointer(body, ty)?;
    body.load(address, Align::UNSTATED, Flags::empty())
}

/// `ndrange_1D` to `ndrange_3D`, which take the global size; that and the local size; or an offset
/// and both. The result goes to the address that comes first.
fn build_range(body: &mut Body, call: BuiltinCall) -> Result {
    let mut arguments = Arguments::of(call);
    let ty = range_type(body);
    let result = arguments.pointer(body, ty)?;
    let sizes = range_sizes(body, call, &mut arguments)?;
    let none = body.constant(Const::zero(sizes[0].ty));
    let [global, local, offset] = match sizes[..] {
        [global] => [global, none, none],
        [global, local] => [global, local, none],
        [offset, global, local] => [global, local, offset],
        _ => return Err(arguments.mistyped()),
    };
    store_range(body, result, [global, local, offset])
}

/// The rest of the arguments, of which there is at least one. Each is a `size_t`, or an array of
/// them that is passed by its address.
pub fn range_sizes(
    body: &mut Body,
    call: BuiltinCall,
    arguments: &mut Arguments,
) -> Result<SmallVec<[Term; 3]>> {
    let size_type = body.size_type();
    let name = call.builtin.name();
    let dimensions =
        [("_2D", 2), ("_3D", 3)].into_iter().find(|(suffix, _)| name.ends_with(suffix));
    let mut sizes = SmallVec::new();
    while sizes.is_empty() || !arguments.is_empty() {
        sizes.push(match dimensions {
            None => arguments.term_of(body, size_type)?,
            Some((_, count)) => {
                let array = arguments.pointer(body, Type::array(size_type, count))?;
                body.load(array, Align::UNSTATED, Flags::empty())?
            }
        });
    }
    Ok(sizes)
}

/// `sizes` are the global size, the local size and the offset.
pub fn store_range(body: &mut Body, result: Term, sizes: [Term; 3]) -> Result {
    body.require(grammar::capability_of(Opcode::BuildNDRange))?;
    let ty = range_type(body);
    let range = body.emit(Opcode::BuildNDRange, ty, &sizes.map(Word::from));
    let result = body.repoint(result, ty);
    body.store(range, result, Align::UNSTATED, Flags::empty())
}

/// `first[index]`
fn load_element(body: &mut Body, first: Term, index: u64) -> Result<Term> {
    let mut address = first;
    if index != 0 {
        let index = body.int(Type::I32, index as i64);
        address =
            body.emit(Opcode::InBoundsPtrAccessChain, first.ty, &[first.into(), index.into()]);
    }
    body.load(address, Align::UNSTATED, Flags::empty())
}

fn pointer_to(pointee: Type, space: u32) -> Type {
    Type::new(TypeKind::Pointer { space, pointee: Some(pointee) })
}
