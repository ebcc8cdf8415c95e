//! Type inference for pointers: from IR with opaque pointers to IR with typed ones.
//!
//! ```text
//! %p = getelementptr i8, ptr %s, i64 4      %p = getelementptr %pair, %pair* %s, i64 0, i32 1
//! %x = load float, ptr %p              =>   %x = load float, float* %p
//! ```
//!
//! SPIR-V and LLVM 14 need a pointee for each pointer. Any choice is right, given a `bitcast`
//! wherever a use wants another, so the aim is few casts, and code that looks like clang 14's.
//!
//! Each global is converted on its own. That works because
//!
//! - a function's type follows from its name and its opaque type, so callers agree with it;
//! - a pointer in a struct, an array or a variable points at `i8`;
//! - a global is mentioned with the pointee that its use wants. That may not be its own type, as it
//!   may not for a kernel that is called, so a writer bridges the two: see [`leading_depth`].
//!
//! Nothing is moved or removed but casts, so convergent code stays as it is.

mod constants;
mod demands;
mod inference;
mod kernels;
mod offsets;
mod operands;
mod signatures;
mod types;

pub(super) use operands::bypass;
pub use signatures::name;
pub use types::leading_depth;

use self::demands::Demands;
use self::signatures::Signatures;
use self::types::TypeConverter;
use crate::ir::*;

/// A definition or a declaration, with typed pointers. `target` is that of its module.
pub fn function(function: &Function, target: &Target) -> Function {
    let mut types = TypeConverter::new(target);
    let mut signatures = Signatures::default();
    let mut signature = signatures.convert(Some(function.name), function.signature, &mut types);

    let mut typed = if function.is_definition() {
        let demands = Demands::collect(function, signature, &mut signatures, &mut types);
        if function.signature.is_kernel() {
            signature = kernels::signature(function, signature, &demands, &mut types);
        }
        let mut editor = Editor::on_copy_of(function);
        editor.set_signature(signature);
        inference::type_results(&mut editor, &demands, &mut signatures, &mut types);
        operands::adapt(&mut editor, function, &mut types);
        editor.finish()
    } else {
        function.clone()
    };

    typed.name = name(function.name);
    typed.signature = signature;
    typed.introduced.clear();
    for &(callee, declared) in &function.introduced {
        let declared = signatures.convert(Some(callee), declared, &mut types);
        typed.introduced.push((name(callee), declared));
    }
    for property in &mut typed.placement.properties {
        if let Property::Const(_, value) = property {
            *value = constants::convert(value, &mut types);
        }
    }
    typed
}

/// A variable or an alias, with typed pointers.
pub fn variable(variable: &Variable, target: &Target) -> Variable {
    let mut types = TypeConverter::new(target);
    let ty = structor_list(variable).unwrap_or_else(|| types.convert(variable.ty));
    let value = variable.value.as_ref().map(|value| {
        let wanted = match variable.kind {
            VariableKind::Global | VariableKind::Constant => ty,
            VariableKind::Alias => types::with_pointee(value.ty, ty),
            VariableKind::IFunc => {
                let resolver = Type::function(types::with_pointee(value.ty, ty), &[]);
                types::with_pointee(value.ty, resolver)
            }
        };
        constants::convert_to(value, wanted, &mut types)
    });
    Variable { ty, value, ..variable.clone() }
}

/// The type that LLVM prescribes for the lists of constructors and of destructors.
fn structor_list(variable: &Variable) -> Option<Type> {
    if variable.name != "llvm.global_ctors" && variable.name != "llvm.global_dtors" {
        return None;
    }
    let TypeKind::Array { element, length } = variable.ty.kind() else { return None };
    let (&[priority, function, data], packed) = element.struct_body()? else { return None };
    let function = types::with_pointee(function, Type::function(Type::VOID, &[]));
    let fields = &[priority, function, types::with_pointee(data, Type::I8)];
    Some(Type::array(Type::new(TypeKind::Struct { fields, packed }), length))
}

/// A constant that no use gives a pointee, as in metadata.
pub fn constant(constant: &Const, target: &Target) -> Const {
    constants::convert(constant, &mut TypeConverter::new(target))
}

/// A type in which each pointer points at `i8`, and each handle is a pointer to an opaque struct.
/// A named struct that holds either becomes another with the same stem.
pub fn ty(ty: Type, target: &Target) -> Type {
    TypeConverter::new(target).convert(ty)
}
