//! How functions are called and linked, as SPIR has it.
//!
//! A struct is passed as a pointer to a copy, `byval`, and returned through a first parameter, `sret`.

use std::sync::LazyLock;

use crate::builtins::{Convergence, MemoryUse};
use crate::front::opencl::check::FunctionHeader;
use crate::front::opencl::entities::{Callee, Traits};
use crate::front::opencl::environment::Environment;
use crate::front::opencl::settings::Rules;
use crate::front::opencl::types::{Layouts, Qualifiers, Scalar, Ty};
use crate::ir::*;

/// The sets of attributes that nearly every function has some of.
struct Common {
    defined: Attributes,
    zero_extended: Attributes,
    sign_extended: Attributes,
    opaque: Attributes,
    function_convention: Symbol,
}

static COMMON: LazyLock<Common> = LazyLock::new(|| Common {
    defined: Attributes::flags(&["noundef"]),
    zero_extended: Attributes::flags(&["noundef", "zeroext"]),
    sign_extended: Attributes::flags(&["noundef", "signext"]),
    opaque: Attributes::flags(&["convergent", "nounwind"]),
    function_convention: Symbol::new("spir_func"),
});

/// LLVM lets nothing call a kernel, so its callers get a copy of this name, as from clang.
pub fn kernel_body_symbol(kernel: Symbol) -> Symbol {
    Symbol::new(&format!("{}{}", crate::builtins::KERNEL_BODY, kernel.as_str()))
}

pub fn without_kernel_convention(signature: Signature) -> Signature {
    SignatureData { convention: Some(COMMON.function_convention), ..signature.data() }.intern()
}

pub fn linkage(traits: Traits) -> Linkage {
    if traits.contains(Traits::STATIC) {
        Linkage::Internal
    } else if traits.contains(Traits::WEAK) {
        Linkage::Weak
    } else if traits.intersects(Traits::EXTERNAL | Traits::KERNEL) {
        Linkage::External
    } else {
        Linkage::AvailableExternally
    }
}

fn attribute(name: &str, value: AttributeValue) -> Attribute {
    Attribute { name: Symbol::new(name), value }
}

fn in_memory(kind: &str, ty: Ty, environment: &Environment) -> Attributes {
    let contents = attribute(kind, AttributeValue::Type(environment.memory_type(ty)));
    Attributes::new(&[contents, attribute("align", AttributeValue::Int(environment.align(ty)))])
}

/// The type and the attributes with which a value is passed.
pub fn passed(ty: Ty, environment: &Environment) -> (Type, Attributes) {
    let attributes = match ty.scalar() {
        _ if ty.is_aggregate() => {
            return (Type::opaque_pointer(0), in_memory("byval", ty, environment));
        }
        _ if ty.handle().is_some() => Attributes::NONE,
        Some(scalar) if scalar < Scalar::Int && scalar.is_signed() => COMMON.sign_extended,
        Some(scalar) if scalar < Scalar::Int => COMMON.zero_extended,
        _ => COMMON.defined,
    };
    (environment.value_type(ty), attributes)
}

/// That of a call, and of a declaration.
pub fn of_callee(callee: &Callee, environment: &Environment) -> SignatureData {
    let (mut types, mut param_attributes) = (Vec::new(), Vec::new());
    let (mut result, mut result_attributes) = (Type::VOID, Attributes::NONE);
    if callee.ty.result.is_aggregate() {
        types.push(Type::opaque_pointer(0));
        param_attributes.push(in_memory("sret", callee.ty.result, environment));
    } else if !callee.ty.result.is_void() {
        (result, result_attributes) = passed(callee.ty.result, environment);
        // A function may end without a value, if its caller uses none.
        result_attributes = match result_attributes == COMMON.defined {
            true => Attributes::NONE,
            false => result_attributes.filter(|it| it.name != "noundef"),
        };
    }
    for &param in &callee.ty.params {
        let (ty, attributes) = passed(param, environment);
        types.push(ty);
        param_attributes.push(attributes);
    }
    SignatureData {
        ty: Type::new(TypeKind::Function {
            result,
            params: &types,
            variadic: callee.ty.is_variadic,
        }),
        convention: Some(COMMON.function_convention),
        attributes: promises(callee),
        result_attributes,
        param_attributes,
        bundles: Vec::new(),
    }
}

/// What a function's callers may rely on.
fn promises(callee: &Callee) -> Attributes {
    let mut traits = callee.traits;
    let builtin = traits.contains(Traits::BUILTIN).then(|| callee.symbol.builtin()).flatten();
    match builtin.filter(|it| it.convergence() == Convergence::None).map(|it| it.memory_use()) {
        Some(MemoryUse::None) => traits |= Traits::CONST,
        Some(MemoryUse::ReadsImage) => traits |= Traits::PURE,
        _ => {}
    }
    let mut attributes = COMMON.opaque;
    // Passing a struct takes memory, whatever the function says of itself.
    let passes_struct =
        callee.ty.result.is_aggregate() || callee.ty.params.iter().any(|it| it.is_aggregate());
    if traits.intersects(Traits::CONST | Traits::PURE) && !passes_struct {
        let access = Symbol::new(if traits.contains(Traits::CONST) { "none" } else { "read" });
        attributes = attributes
            .with(Attribute::flag("willreturn"))
            .with(attribute("memory", AttributeValue::Arguments(access)));
    }
    for (flag, name) in [(Traits::NO_RETURN, "noreturn"), (Traits::NO_DUPLICATE, "noduplicate")] {
        if traits.contains(flag) {
            attributes = attributes.with(Attribute::flag(name));
        }
    }
    attributes
}

pub fn of_definition(header: &FunctionHeader, environment: &Environment) -> Signature {
    let callee = &header.callee;
    let is_kernel = callee.traits.contains(Traits::KERNEL);
    let mut signature = of_callee(callee, environment);
    let first = signature.param_attributes.len() - header.parameters.len();
    if first > 0 {
        signature.param_attributes[0] =
            signature.param_attributes[0].with(Attribute::flag("noalias"));
    }
    for (attributes, parameter) in
        signature.param_attributes[first..].iter_mut().zip(&header.parameters)
    {
        let Some(pointee) = parameter.ty.pointee() else { continue };
        if parameter.ty.qualifiers.contains(Qualifiers::RESTRICT) {
            *attributes = attributes.with(Attribute::flag("noalias"));
        }
        // The specification lets a compiler assume this of a kernel's arguments.
        if is_kernel && environment.size(pointee).is_some() {
            *attributes = attributes
                .with(attribute("align", AttributeValue::Int(environment.align(pointee))));
        }
    }
    let mut attributes = signature.attributes.list().to_vec();
    attributes.extend(own_attributes(callee.traits, environment.rules()));
    signature.attributes = Attributes::new(&attributes);
    if is_kernel {
        signature.convention = Some(Symbol::new("spir_kernel"));
    }
    signature.intern()
}

/// Those that only a definition has.
fn own_attributes(traits: Traits, rules: &Rules) -> Vec<Attribute> {
    let flags: &[&str] = if traits.contains(Traits::OPT_NONE) {
        &["noinline", "optnone"]
    } else if traits.contains(Traits::NO_INLINE) {
        &["noinline"]
    } else if traits.contains(Traits::ALWAYS_INLINE) {
        &["alwaysinline"]
    } else if traits.contains(Traits::INLINE) {
        &["inlinehint"]
    } else {
        &[]
    };
    let mut attributes: Vec<Attribute> =
        flags.iter().chain(&["norecurse"]).map(|name| Attribute::flag(name)).collect();
    let mut state = |applies: bool, name: &str, value: &str| {
        attributes
            .extend(applies.then(|| attribute(name, AttributeValue::String(Symbol::new(value)))));
    };
    state(rules.flushes_denormals, "denormal-fp-math-f32", "preserve-sign,preserve-sign");
    state(rules.fast_math.contains(Flags::NINF), "no-infs-fp-math", "true");
    state(rules.fast_math.contains(Flags::NNAN), "no-nans-fp-math", "true");
    state(rules.fast_math.contains(Flags::NSZ), "no-signed-zeros-fp-math", "true");
    let uniformity = if rules.has_uniform_work_groups { "true" } else { "false" };
    state(traits.contains(Traits::KERNEL), "uniform-work-group-size", uniformity);
    attributes
}
