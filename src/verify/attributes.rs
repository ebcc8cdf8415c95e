//! Where each attribute may stand, on what types, and beside which others.

use std::fmt;
use std::sync::LazyLock;

use super::operations::holds_floats;
use super::{ATTRIBUTE, Check, fault, require};
use crate::ir::*;

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Function,
    Result,
    /// From 1.
    Param(usize),
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Position::Function => f.write_str("a function"),
            Position::Result => f.write_str("the result"),
            Position::Param(number) => write!(f, "parameter {number}"),
        }
    }
}

/// At most one of each group may stand in one position.
const EXCLUSIVE: &[&[&str]] = &[
    &["byval", "inalloca", "preallocated", "nest", "byref", "sret"],
    &["byval", "inalloca", "preallocated", "nest", "byref", "inreg"],
    &["zeroext", "signext"],
    &["sret", "returned"],
    &["inalloca", "readonly"],
    &["writable", "readonly", "readnone"],
    &["noinline", "alwaysinline"],
    &["sanitize_realtime", "sanitize_realtime_blocking"],
    &["optnone", "optdebug", "optsize"],
    &["optnone", "optdebug", "minsize"],
];

/// The same for the quoted attributes of a function, each after `aarch64_`.
const EXCLUSIVE_STATES: &[&[&str]] = &[
    &["pstate_sm_enabled", "pstate_sm_compatible"],
    &["new_za", "in_za", "out_za", "inout_za", "preserves_za", "za_state_agnostic"],
    &["new_zt0", "in_zt0", "out_zt0", "inout_zt0", "preserves_zt0", "za_state_agnostic"],
];

/// Checks the attributes of a header or a call, apart from those of variadic arguments.
pub(super) fn signature(signature: &SignatureData, is_intrinsic: bool) -> Check {
    let attributes = signature.attributes;
    set(attributes, Position::Function, signature.ty)?;
    let fits = !attributes.has("optnone") || attributes.has("noinline");
    require!(fits, ATTRIBUTE, "`optnone` needs `noinline`");
    set(signature.result_attributes, Position::Result, signature.result())?;
    parameters(signature, is_intrinsic)?;
    aarch64_states(attributes)?;
    if let Some(AttributeValue::Arguments(numbers)) = attributes.get("allocsize") {
        let param = |number: &str| signature.params().get(number.parse::<usize>().ok()?);
        let fits = numbers.as_str().split(", ").all(|at| param(at).is_some_and(|ty| ty.is_int()));
        require!(fits, ATTRIBUTE, "`allocsize` must name integer parameters");
    }
    for name in ["nest", "returned", "sret", "swiftself", "swiftasync", "swifterror"] {
        let count = signature.param_attributes.iter().filter(|set| set.has(name)).count();
        require!(count < 2, ATTRIBUTE, "only one parameter can be `{name}`");
    }
    Ok(())
}

fn parameters(signature: &SignatureData, is_intrinsic: bool) -> Check {
    let params = signature.param_attributes.iter().zip(signature.params());
    for ((&attributes, &ty), number) in params.zip(1..) {
        set(attributes, Position::Param(number), ty)?;
        let fits = number <= 2 || !attributes.has("sret");
        require!(fits, ATTRIBUTE, "`sret` must be on the first or second parameter");
        let fits = number == signature.params().len() || !attributes.has("inalloca");
        require!(fits, ATTRIBUTE, "`inalloca` must be on the last parameter");
        let fits = is_intrinsic || !attributes.has("immarg");
        require!(fits, ATTRIBUTE, "`immarg` applies only to intrinsics");
        returned(attributes, ty, signature.result())?;
    }
    let fits = !signature.has_param_with("writable")
        || signature.attributes.memory_effects().arguments.contains(ModRef::WRITE);
    require!(fits, ATTRIBUTE, "`writable` needs a function that may write to its arguments");
    Ok(())
}

fn aarch64_states(attributes: Attributes) -> Check {
    let quoted = attributes.list().iter().filter(|attribute| attribute.is_quoted());
    let states: Vec<&str> =
        quoted.filter_map(|attribute| attribute.name.as_str().strip_prefix("aarch64_")).collect();
    for group in EXCLUSIVE_STATES {
        let mut present = states.iter().filter(|state| group.contains(state));
        if let (Some(a), Some(b)) = (present.next(), present.next()) {
            return Err(fault!(
                ATTRIBUTE,
                "\"aarch64_{a}\" and \"aarch64_{b}\" exclude each other"
            ));
        }
    }
    Ok(())
}

fn returned(attributes: Attributes, ty: Type, result: Type) -> Check {
    let is_same_size =
        ty.is_vector() && result.is_vector() && ty.primitive_bits() == result.primitive_bits();
    let is_same_space = ty.is_pointer() && ty.address_space() == result.address_space();
    let fits = ty == result || is_same_size || is_same_space || !attributes.has("returned");
    require!(fits, ATTRIBUTE, "a `{ty}` cannot be `returned` as `{result}`");
    Ok(())
}

/// Checks the attributes of an argument that no parameter stands for.
pub(super) fn variadic(call: &SignatureData, ty: Type, number: usize) -> Check {
    let attributes = call.param_attributes[number - 1];
    if attributes.is_empty() {
        return Ok(());
    }
    require!(!attributes.has("sret"), ATTRIBUTE, "a variadic argument cannot be `sret`");
    let is_last = number == call.param_attributes.len() && !call.params().is_empty();
    let fits = is_last || !attributes.has("inalloca");
    require!(fits, ATTRIBUTE, "`inalloca` must be on the last argument, after a parameter");
    returned(attributes, ty, call.result())?;
    set(attributes, Position::Param(number), ty)
}

/// Checks the attributes at one position, which has type `ty`.
fn set(attributes: Attributes, position: Position, ty: Type) -> Check {
    for &Attribute { name, value } in attributes.list() {
        if let AttributeValue::String(text) = value {
            let fits = may_say(name.as_str(), text.as_str(), position);
            require!(fits, ATTRIBUTE, "\"{name}\" cannot be \"{}\"", text.as_str());
            continue;
        }
        let fits = may_stand(name.as_str(), position);
        require!(fits, ATTRIBUTE, "`{name}` does not apply to {position}");
        if position == Position::Function {
            continue;
        }
        let fits = suits(name.as_str(), value, ty);
        require!(fits, ATTRIBUTE, "`{name}` does not apply to {position}, of type `{ty}`");
        if let AttributeValue::Type(pointee) = value {
            let fits = ty.pointee().is_none_or(|actual| actual == pointee);
            require!(fits, ATTRIBUTE, "`{name}({pointee})` does not match `{ty}`");
            if name != "sret" && name != "elementtype" {
                passed_in_memory(name, pointee)?;
            }
        }
    }
    if attributes.list().len() > 1 {
        for group in EXCLUSIVE {
            at_most_one(attributes, group)?;
        }
        // On a function, these three only narrow what it does to memory.
        if position != Position::Function {
            at_most_one(attributes, &["readnone", "readonly", "writeonly"])?;
        }
    }
    Ok(())
}

fn at_most_one(attributes: Attributes, group: &[&str]) -> Check {
    let mut present = group.iter().filter(|name| attributes.has(name));
    match (present.next(), present.next()) {
        (Some(a), Some(b)) => Err(fault!(ATTRIBUTE, "`{a}` and `{b}` exclude each other")),
        _ => Ok(()),
    }
}

fn passed_in_memory(name: Symbol, ty: Type) -> Check {
    // A signature's verdict holds for every module, so this is a size that all targets reach.
    static NARROW: LazyLock<DataLayout> =
        LazyLock::new(|| DataLayout::parse("p:32:32-f64:32").expect("this layout is valid"));
    require!(ty.is_sized(), ATTRIBUTE, "`{name}` needs a type with a size, not `{ty}`");
    require!(NARROW.alloc_size(ty) < Some(1 << 32), ATTRIBUTE, "`{name}` needs less than 4 GiB");
    let fits = name != "byval" || !ty.restrictions().contains(Restrictions::NO_STACK);
    require!(fits, ATTRIBUTE, "`byval` cannot copy a `{ty}`");
    Ok(())
}

/// The quoted attributes whose values LLVM checks.
fn may_say(name: &str, value: &str, position: Position) -> bool {
    let is_boolean = matches!(value, "" | "true" | "false");
    match name {
        "allow_direct_access_in_hot_patch_function"
        | "less-precise-fpmad"
        | "loader-replaceable"
        | "marked_for_windows_hot_patching"
        | "no-infs-fp-math"
        | "no-nans-fp-math"
        | "no-signed-zeros-fp-math"
        | "no-jump-tables"
        | "no-inline-line-tables"
        | "profile-sample-accurate"
        | "use-sample-profile" => is_boolean,
        _ if position != Position::Function => true,
        "branch-target-enforcement" | "branch-protection-pauth-lr" | "guarded-control-stack" => {
            is_boolean
        }
        "sign-return-address" => matches!(value, "none" | "all" | "non-leaf"),
        "sign-return-address-key" => matches!(value, "a_key" | "b_key"),
        "alloc-variant-zeroed" | "patchable-function-entry-section" => !value.is_empty(),
        // Generators often leave a last comma, which LLVM 19 still accepts.
        "target-features" => value.split_terminator(',').all(|it| it.starts_with(['+', '-'])),
        "frame-pointer" => {
            matches!(value, "all" | "non-leaf" | "non-leaf-no-reserve" | "none" | "reserved")
        }
        "denormal-fp-math" | "denormal-fp-math-f32" => value.splitn(2, ',').all(|mode| {
            matches!(mode, "" | "ieee" | "preserve-sign" | "positive-zero" | "dynamic")
        }),
        "patchable-function-entry" | "patchable-function-prefix" | "warn-stack-size" => {
            value.parse::<u32>().is_ok() && !value.starts_with('+')
        }
        _ => true,
    }
}

pub(super) fn is_for_params(name: &str) -> bool {
    may_stand(name, Position::Param(1))
}

fn may_stand(name: &str, position: Position) -> bool {
    let (on_function, on_result, on_param) = match name {
        "align" | "alignstack" => (true, true, true),
        "nofree" | "preallocated" | "readnone" | "readonly" | "writeonly" => (true, false, true),
        "noundef"
        | "dereferenceable"
        | "dereferenceable_or_null"
        | "inreg"
        | "nofpclass"
        | "noalias"
        | "noext"
        | "nonnull"
        | "range"
        | "signext"
        | "zeroext" => (false, true, true),
        "allocalign" | "allocptr" | "byval" | "byref" | "elementtype" | "inalloca"
        | "initializes" | "nest" | "captures" | "nocapture" | "dead_on_unwind"
        | "dead_on_return" | "returned" | "immarg" | "sret" | "swifterror" | "swiftself"
        | "swiftasync" | "writable" => (false, false, true),
        _ => (true, false, false),
    };
    match position {
        Position::Function => on_function,
        Position::Result => on_result,
        Position::Param(_) => on_param,
    }
}

fn suits(name: &str, value: AttributeValue, ty: Type) -> bool {
    match name {
        "allocalign" | "signext" | "zeroext" => ty.is_int(),
        "range" => {
            let AttributeValue::Arguments(bounds) = value else { return false };
            ty.scalar().is_int() && bounds.as_str().starts_with(&format!("{} ", ty.scalar()))
        }
        "noalias"
        | "nonnull"
        | "readnone"
        | "readonly"
        | "dereferenceable"
        | "dereferenceable_or_null"
        | "writable"
        | "dead_on_unwind"
        | "dead_on_return"
        | "initializes"
        | "captures"
        | "nocapture"
        | "nest"
        | "swifterror"
        | "preallocated"
        | "inalloca"
        | "byval"
        | "sret"
        | "byref"
        | "elementtype"
        | "allocptr" => ty.is_pointer(),
        "align" => ty.scalar().is_pointer(),
        "nofpclass" => holds_floats(ty),
        "noundef" => ty != Type::VOID,
        _ => true,
    }
}
