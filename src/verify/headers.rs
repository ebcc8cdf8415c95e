//! Functions' headers, and the linkage of any global.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::{ATTRIBUTE, Check, GLOBAL, INTRINSIC, METADATA, attributes, require};
use super::{conventions, operations};
use crate::ir::*;

thread_local! {
    /// The signatures found valid for a function that is no intrinsic, under any data layout.
    static VALID: RefCell<FxHashSet<Signature>> = RefCell::default();
}

pub(super) fn function(function: &Function, target: &Target) -> Check {
    let Function { name, signature, placement, .. } = function;
    if name.is_llvm_reserved() {
        require!(!function.is_definition(), INTRINSIC, "the intrinsic `@{name}` cannot be defined");
        // LLVM replaces an intrinsic's attributes, and looks at its type only where it is called.
        function_type(signature.ty, true, GLOBAL)?;
    } else if !VALID.with_borrow(|valid| valid.contains(signature)) {
        check_signature(signature)?;
        conventions::header(signature, &target.layout)?;
        if !signature.has_param_with("byref") {
            VALID.with_borrow_mut(|valid| valid.insert(*signature));
        }
    }
    let kind = placement.linkage;
    let fits = !matches!(kind, Linkage::Common | Linkage::Appending);
    require!(fits, GLOBAL, "a function cannot have `{}` linkage", kind.keyword());
    linkage(*name, placement, function.is_definition())?;
    for property in &placement.properties {
        if let Property::Const(keyword, constant) = property {
            let fits = function.is_definition() || *keyword != "personality";
            require!(fits, GLOBAL, "a declaration cannot have a `personality`");
            operations::constant(constant, &target.layout)?;
        }
    }
    let fits = placement.unnamed_addr.is_some_and(|word| word == "unnamed_addr")
        || !signature.attributes.has("jumptable");
    require!(fits, ATTRIBUTE, "`jumptable` needs `unnamed_addr`");
    if let Some(profile) = find_attachment(&function.attachments, "prof") {
        require!(function.is_definition(), METADATA, "a declaration cannot have `!prof`");
        let fits = match profile.operands() {
            [Md::String(name), Md::Const(_), ..] => {
                matches!(&**name, "function_entry_count" | "synthetic_function_entry_count")
            }
            [Md::String(name), Md::String(_)] => &**name == "unknown",
            _ => matches!(profile, Md::Slot(_)),
        };
        require!(fits, METADATA, "a function's `!prof` must hold its entry count");
    }
    Ok(())
}

fn check_signature(signature: &SignatureData) -> Check {
    let fits = signature.param_attributes.len() == signature.params().len();
    require!(fits, ATTRIBUTE, "the attribute lists do not match the parameters");
    function_type(signature.ty, false, GLOBAL)?;
    attributes::signature(signature, false)?;
    let has = |name| signature.has_param_with(name);
    require!(!has("elementtype"), ATTRIBUTE, "`elementtype` applies only to calls");
    require!(!signature.attributes.has("builtin"), ATTRIBUTE, "`builtin` applies only to calls");
    let result = signature.result();
    require!(!has("sret") || result == Type::VOID, ATTRIBUTE, "`sret` needs a `void` result");
    Ok(())
}

pub(super) fn function_type(ty: Type, is_intrinsic: bool, code: &'static str) -> Check {
    require!(ty.as_function().is_some(), code, "`{ty}` is not a function type");
    let (result, params, _) = ty.as_function().unwrap_or((Type::VOID, &[], false));
    for &param in params {
        let is_special = matches!(param, Type::TOKEN | Type::METADATA | Type::X86_AMX);
        require!(param.is_data() || is_special, code, "a parameter cannot have type `{param}`");
        require!(is_intrinsic || !is_special, code, "only an intrinsic can take `{param}`");
    }
    let fits = match result {
        Type::TOKEN | Type::X86_AMX => is_intrinsic,
        _ => result == Type::VOID || result.is_data(),
    };
    require!(fits, code, "a function cannot return `{result}`");
    Ok(())
}

pub(super) fn linkage(name: Symbol, placement: &Placement, is_definition: bool) -> Check {
    let linkage = placement.linkage;
    let keyword = placement.linkage.keyword();
    if is_definition {
        require!(linkage != Linkage::ExternWeak, GLOBAL, "a definition cannot be `extern_weak`");
    } else {
        let fits = matches!(linkage, Linkage::External | Linkage::ExternWeak);
        require!(fits, GLOBAL, "a declaration cannot have `{keyword}` linkage");
    }
    let is_elsewhere = !is_definition || linkage == Linkage::AvailableExternally;
    let fits = !is_elsewhere || placement.comdat(name).is_none();
    require!(fits, GLOBAL, "what is defined in another module cannot be in a comdat");
    for qualifier in &placement.qualifiers {
        let is_exported =
            matches!(qualifier.as_str(), "hidden" | "protected" | "dllimport" | "dllexport");
        let fits = !is_exported || !linkage.is_local();
        require!(fits, GLOBAL, "`{qualifier}` does not apply to `{keyword}` linkage");
        let fits = is_elsewhere || *qualifier != "dllimport";
        require!(fits, GLOBAL, "a definition cannot be `dllimport`");
        let fits = !matches!(qualifier.as_str(), "dso_local" | "hidden" | "protected")
            || !placement.qualifiers.iter().any(|other| *other == "dllimport");
        require!(fits, GLOBAL, "`{qualifier}` and `dllimport` exclude each other");
    }
    Ok(())
}
