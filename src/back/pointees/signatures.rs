//! The typed signature of a function, which follows from its name and its opaque signature alone.
//!
//! | A pointer's pointee is | If |
//! |--|--|
//! | The attribute's type | It has `byval`, `sret`, `elementtype` or the like |
//! | What the name spells | The name is mangled, and the type is a number, a vector or a handle |
//! | What clang 14 declares | It is an intrinsic, or a function of clang's for pipes or queues |
//! | `i8` | Nothing tells |

use rspirv::spirv::AccessQualifier;
use rustc_hash::FxHashMap;

use super::types::{TypeConverter, handle_pointer, handle_struct, pointer, with_pointee};
use crate::builtins::{Dialect, Element, Handle, Operation, Param, demangle};
use crate::ir::*;

/// The signatures that one function's calls have been given so far.
#[derive(Default)]
pub struct Signatures {
    converted: FxHashMap<(Option<Symbol>, Signature), Signature>,
}

impl Signatures {
    /// `callee` is `None` for an indirect call.
    pub fn convert(
        &mut self,
        callee: Option<Symbol>,
        signature: Signature,
        types: &mut TypeConverter,
    ) -> Signature {
        let entry = self.converted.entry((callee, signature));
        *entry.or_insert_with(|| convert(callee, signature, types))
    }
}

/// The types of a function's result and parameters, while their pointees are being chosen.
struct Prototype<'a> {
    opaque: &'a SignatureData,
    result: Type,
    params: Vec<Type>,
}

impl Prototype<'_> {
    /// Does nothing unless there is such a parameter, and it was an opaque pointer.
    fn point_param_at(&mut self, index: usize, pointee: Type) {
        if let Some(&opaque) = self.opaque.params().get(index)
            && opaque.scalar().is_pointer()
        {
            self.params[index] = with_pointee(opaque, pointee);
        }
    }

    fn point_result_at(&mut self, pointee: Type) {
        if self.opaque.result().is_pointer() {
            self.result = with_pointee(self.result, pointee);
        }
    }
}

fn convert(callee: Option<Symbol>, signature: Signature, types: &mut TypeConverter) -> Signature {
    let is_unchanged = |ty: &Type| types.convert(*ty) == *ty;
    if signature.params().iter().chain([&signature.result()]).all(is_unchanged)
        && !signature.is_variadic()
    {
        return signature;
    }
    let mut prototype = Prototype {
        opaque: &signature,
        result: types.convert(signature.result()),
        params: signature.params().iter().map(|&ty| types.convert(ty)).collect(),
    };
    // A name takes long to read, and target types say all by themselves.
    let has_pointers =
        signature.params().iter().chain([&signature.result()]).any(|ty| ty.scalar().is_pointer());
    if let Some(callee) = callee.filter(|_| has_pointers) {
        apply_mangled_name(&mut prototype, callee);
        apply_masked_access(&mut prototype, callee);
        apply_builtin(&mut prototype, callee, types);
    }

    let mut typed = signature.data();
    typed.result_attributes = types.convert_attributes(typed.result_attributes);
    for (index, attributes) in typed.param_attributes.iter_mut().enumerate() {
        *attributes = types.convert_attributes(*attributes);
        if let Some(pointee) = stated_pointee(*attributes) {
            prototype.point_param_at(index, pointee);
        }
    }
    let Prototype { result, params, .. } = prototype;
    let variadic = signature.is_variadic();
    typed.ty = Type::new(TypeKind::Function { result, params: &params, variadic });
    typed.intern()
}

/// The type in `byval(...)` or the like. All attributes that have a type say this.
pub fn stated_pointee(attributes: Attributes) -> Option<Type> {
    attributes.list().iter().find_map(|attribute| match attribute.value {
        AttributeValue::Type(ty) => Some(ty),
        _ => None,
    })
}

fn apply_mangled_name(prototype: &mut Prototype, callee: Symbol) {
    let Some((_, spelled)) = demangle(callee.as_str()) else { return };
    // A result that is returned through memory is a parameter that the name leaves out.
    let attributes = &prototype.opaque.param_attributes;
    let first = usize::from(attributes.first().is_some_and(|it| it.has("sret")));
    if first + spelled.len() != prototype.params.len() {
        return;
    }
    for (param, index) in spelled.iter().zip(first..) {
        let pointee = match param {
            Param::Named(name) => mangled_handle(name).map(handle_struct),
            _ => param.pointee().and_then(|pointee| mangled_type(pointee.ty)),
        };
        if let Some(pointee) = pointee {
            prototype.point_param_at(index, pointee);
        }
    }
}

/// The type in memory, unless it is `void` or a struct.
fn mangled_type(param: &Param) -> Option<Type> {
    match param {
        Param::Scalar("DF16_") => Some(Type::HALF),
        Param::Scalar(_) => param.element().map(Element::ty),
        Param::Named(name) => mangled_handle(name).map(handle_pointer),
        Param::Vector(lanes @ 1..=16, lane) => {
            let lane = mangled_type(lane).filter(|ty| ty.is_int() || ty.is_float())?;
            Some(Type::vector(lane, *lanes))
        }
        Param::Vector(..) | Param::Array(..) => None,
        Param::Atomic(ty) | Param::Qualified { ty, .. } => mangled_type(ty),
        Param::Pointer(_) => {
            let pointee = param.pointee().filter(|it| it.space <= MAX_ADDRESS_SPACE)?;
            Some(pointer(mangled_type(pointee.ty).unwrap_or(Type::I8), pointee.space))
        }
    }
}

fn mangled_handle(name: &str) -> Option<Handle> {
    match name.strip_prefix("ocl_")? {
        "clkevent" => Some(Handle::DeviceEvent),
        "reserveid" => Some(Handle::ReserveId),
        name => Handle::from_name(name),
    }
}

/// What no mangled name tells: results, and the parameters of clang's own functions. Up to clang
/// 16 handles are plain pointers, so this names those too.
fn apply_builtin(prototype: &mut Prototype, callee: Symbol, types: &TypeConverter) {
    use AccessQualifier::{ReadOnly, WriteOnly};
    use Operation::*;
    let Some(builtin) = callee.builtin().filter(|it| it.dialect() != Dialect::Spirv) else {
        return;
    };
    let operation = builtin.operation();

    let result = match operation {
        AsyncCopy | AsyncStridedCopy => Some(Handle::Event),
        SamplerInitializer => Some(Handle::Sampler),
        GetDefaultQueue => Some(Handle::Queue),
        CreateUserEvent => Some(Handle::DeviceEvent),
        ReserveReadPipe | GroupReserveReadPipe => Some(Handle::ReserveId),
        ReserveWritePipe | GroupReserveWritePipe => Some(Handle::ReserveId),
        _ => None,
    };
    if let Some(handle) = result {
        prototype.point_result_at(handle_struct(handle));
    }

    let handle_params: &[Handle] = match operation {
        ReadPipe | ReserveReadPipe | GroupReserveReadPipe => &[Handle::Pipe(ReadOnly)],
        WritePipe | ReserveWritePipe | GroupReserveWritePipe => &[Handle::Pipe(WriteOnly)],
        ReservedReadPipe | CommitReadPipe | GroupCommitReadPipe => {
            &[Handle::Pipe(ReadOnly), Handle::ReserveId]
        }
        ReservedWritePipe | CommitWritePipe | GroupCommitWritePipe => {
            &[Handle::Pipe(WriteOnly), Handle::ReserveId]
        }
        PipeNumPackets | PipeMaxPackets if callee.as_str().ends_with("_wo") => {
            &[Handle::Pipe(WriteOnly)]
        }
        PipeNumPackets | PipeMaxPackets => &[Handle::Pipe(ReadOnly)],
        EnqueueKernel => &[Handle::Queue],
        _ => &[],
    };
    for (index, &handle) in handle_params.iter().enumerate() {
        prototype.point_param_at(index, handle_struct(handle));
    }

    match operation {
        EnqueueKernel => apply_enqueue_kernel(prototype, callee, types),
        KernelSubGroupCount | KernelMaxSubGroupSize => {
            prototype.point_param_at(0, types.nd_range());
        }
        _ => {}
    }
}

/// `(queue, flags, range, [count, wait list, event,] kernel, block [, count, local sizes])`
fn apply_enqueue_kernel(prototype: &mut Prototype, callee: Symbol, types: &TypeConverter) {
    const RANGE: usize = 2;
    const WAIT_LIST: usize = 4;
    const RETURNED_EVENT: usize = 5;
    prototype.point_param_at(RANGE, types.nd_range());
    if callee.as_str().contains("_events") {
        prototype.point_param_at(WAIT_LIST, handle_pointer(Handle::DeviceEvent));
        prototype.point_param_at(RETURNED_EVENT, handle_pointer(Handle::DeviceEvent));
    }
    if callee.as_str().ends_with("_varargs") {
        let local_sizes = prototype.params.len().saturating_sub(1);
        prototype.point_param_at(local_sizes, types.size_type());
    }
}

/// What the pointer of an intrinsic that accesses some lanes of a vector points at.
#[derive(Clone, Copy, PartialEq)]
enum MaskedPointee {
    Vector,
    Lane,
}

fn masked_pointee(intrinsic: Symbol) -> Option<MaskedPointee> {
    let (access, _) = intrinsic.as_str().strip_prefix("llvm.masked.")?.split_once('.')?;
    Some(match access {
        "load" | "store" => MaskedPointee::Vector,
        _ => MaskedPointee::Lane,
    })
}

fn apply_masked_access(prototype: &mut Prototype, callee: Symbol) {
    let Some(masked) = masked_pointee(callee) else { return };
    // A load is `V (pointer, ...)`, and a store `void (V, pointer, ...)`.
    let is_store = prototype.result == Type::VOID;
    let vector = match prototype.params.first() {
        Some(&stored) if is_store => stored,
        _ => prototype.result,
    };
    let pointee = if masked == MaskedPointee::Lane { vector.scalar() } else { vector };
    prototype.point_param_at(is_store.into(), pointee);
}

/// The name that a function has with typed pointers. It differs only for an intrinsic, which spells
/// its pointers' types: `llvm.memset.p1.i64` becomes `llvm.memset.p1i8.i64`.
pub fn name(function: Symbol) -> Symbol {
    if !function.is_llvm_reserved() || !function.as_str().split('.').any(is_pointer_suffix) {
        return function;
    }
    // `llvm.masked.load.v4f32.p1` has the vector's type as its fourth part.
    let vector = function.as_str().split('.').nth(3).unwrap_or_default();
    let pointee = match masked_pointee(function) {
        Some(MaskedPointee::Vector) => vector,
        Some(MaskedPointee::Lane) => lane_suffix(vector),
        None => "i8",
    };
    let with_pointee = |part: &str| match is_pointer_suffix(part) {
        true => format!("{part}{pointee}"),
        false => part.to_owned(),
    };
    Symbol::new(&function.as_str().split('.').map(with_pointee).collect::<Vec<_>>().join("."))
}

/// `f32` for `v4f32`.
fn lane_suffix(suffix: &str) -> &str {
    match suffix.strip_prefix("nxv").or_else(|| suffix.strip_prefix('v')) {
        Some(rest) => rest.trim_start_matches(|letter: char| letter.is_ascii_digit()),
        None => suffix,
    }
}

/// Whether it is `p1`, `v4p1` or the like.
fn is_pointer_suffix(suffix: &str) -> bool {
    lane_suffix(suffix).strip_prefix('p').is_some_and(|space| space.parse::<u32>().is_ok())
}
