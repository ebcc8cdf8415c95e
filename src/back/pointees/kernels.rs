//! The pointees of a kernel's parameters. Drivers report these and check arguments against them,
//! and they align a `local` buffer as its pointee asks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::demands::Demands;
use super::signatures::stated_pointee;
use super::types::{TypeConverter, handle_struct, with_pointee};
use crate::builtins::{Element, Handle, is_enqueued_block};
use crate::ir::*;

/// `fixed` is the signature that any other function would have.
pub fn signature(
    kernel: &Function,
    fixed: Signature,
    demands: &Demands,
    types: &mut TypeConverter,
) -> Signature {
    // A block's kernel takes `void` pointers, whatever it does with them.
    if is_enqueued_block(kernel.name) {
        return fixed;
    }
    let structs = addressed_structs(kernel);
    let mut params = fixed.params().to_vec();
    for (index, ty) in params.iter_mut().enumerate() {
        let attributes = fixed.param_attributes[index];
        if !kernel.signature.params()[index].is_pointer() || stated_pointee(attributes).is_some() {
            continue;
        }
        let parameter = KernelParameter { kernel, index };
        let used = demands.of(Value::param(index as u32));
        let pointee =
            parameter.declared_pointee(&structs).map(|ty| types.convert(ty)).unwrap_or_else(|| {
                aligned_pointee(used.unwrap_or(Type::I8), attributes.align(), types.layout)
            });
        *ty = with_pointee(*ty, pointee);
    }
    let variadic = fixed.is_variadic();
    let ty = Type::new(TypeKind::Function { result: fixed.result(), params: &params, variadic });
    SignatureData { ty, ..fixed.data() }.intern()
}

struct KernelParameter<'a> {
    kernel: &'a Function,
    index: usize,
}

impl KernelParameter<'_> {
    /// Its entry in `!kernel_arg_base_type` or the like.
    fn property(&self, kind: &str) -> Option<&str> {
        find_attachment(&self.kernel.attachments, kind)?.operands().get(self.index)?.as_str()
    }

    /// What the source declares, if the metadata says, and the function has that type.
    fn declared_pointee(&self, structs: &FxHashMap<&str, Type>) -> Option<Type> {
        let base_type = self.property("kernel_arg_base_type")?;
        if let Some(handle) = self.declared_handle(base_type) {
            return Some(handle_struct(handle));
        }
        let pointee = base_type.strip_suffix('*')?;
        // A struct without a tag goes by the name of its typedef, here and in the IR.
        let name = pointee.rsplit(' ').next()?;
        number_type(pointee).or_else(|| structs.get(name).copied())
    }

    /// Up to clang 16, a handle is a plain pointer.
    fn declared_handle(&self, base_type: &str) -> Option<Handle> {
        let qualifiers = self.property("kernel_arg_type_qual").unwrap_or_default();
        let is_pipe = qualifiers.split(' ').any(|qualifier| qualifier == "pipe");
        let stem = if is_pipe { "pipe" } else { base_type.strip_suffix("_t")? };
        let access = match self.property("kernel_arg_access_qual") {
            Some("write_only") => "_wo",
            Some("read_write") => "_rw",
            _ => "",
        };
        Handle::from_name(&format!("{stem}{access}"))
    }
}

/// The structs and unions that a function addresses, by the names that the source gives them.
fn addressed_structs(function: &Function) -> FxHashMap<&'static str, Type> {
    let mut seen = FxHashSet::default();
    let mut structs = FxHashMap::default();
    for inst in function.inst_ids() {
        if let Op::Gep(element) = function[inst].op
            && let TypeKind::Named { stem, .. } = element.kind()
            && seen.insert(element)
            && let Some((_, name)) = stem.as_str().split_once('.')
        {
            structs.entry(name).or_insert(element);
        }
    }
    structs
}

/// The type in memory of `uint`, `float4`, `_Atomic(int)` and the like.
fn number_type(spelled: &str) -> Option<Type> {
    if let Some(atomic) = spelled.strip_prefix("_Atomic(") {
        return scalar_type(atomic.strip_suffix(')')?);
    }
    // clang spells out a vector's attribute, where SPIR 1.2 has its name.
    let (lane, count) = match spelled.split_once(" __attribute__((ext_vector_type(") {
        Some((lane, rest)) => (lane, rest.strip_suffix(")))")?),
        None => spelled.split_at(spelled.trim_end_matches(|it: char| it.is_ascii_digit()).len()),
    };
    match count {
        "" => scalar_type(lane),
        "2" | "3" | "4" | "8" | "16" => Some(Type::vector(scalar_type(lane)?, count.parse().ok()?)),
        _ => None,
    }
}

fn scalar_type(spelled: &str) -> Option<Type> {
    match spelled.strip_prefix("unsigned ").unwrap_or(spelled) {
        "void" | "bool" => Some(Type::I8),
        keyword => Element::ALL.iter().find(|it| it.keyword() == keyword).map(|it| it.ty()),
    }
}

/// `used`, unless the parameter is aligned more strictly. Then a type with that alignment.
fn aligned_pointee(used: Type, align: u64, layout: &DataLayout) -> Type {
    /// That of `long16`, the widest type of OpenCL C.
    const STRICTEST: u32 = 128;
    if layout.align(used).is_none_or(|own| own >= align) {
        return used;
    }
    // 64-bit integers are optional, so they serve only where nothing else does.
    match u32::try_from(align).unwrap_or(STRICTEST) {
        bytes @ ..=4 => Type::int(8 * bytes),
        bytes @ ..STRICTEST => Type::vector(Type::I32, bytes / 4),
        _ => Type::vector(Type::I64, STRICTEST / 8),
    }
}
