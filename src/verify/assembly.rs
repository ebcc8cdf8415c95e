//! The constraints of inline assembly, against the call that they describe.

use super::{CALL, Check, require};
use crate::ir::*;

/// `text` is the whole constant, `passed` the number of arguments that are addresses of blocks, and
/// `labels` the number of a `callbr`'s other targets.
#[cold]
pub(super) fn check(
    text: &str,
    call: &SignatureData,
    passed: usize,
    labels: Option<usize>,
) -> Check {
    let unwinds = text.split('"').next().is_some_and(|options| options.contains("unwind"));
    require!(labels.is_none() || !unwinds, CALL, "`callbr` cannot unwind");
    let labels = labels.unwrap_or(0);
    require!(!call.is_variadic(), CALL, "inline assembly cannot be variadic");
    let list = text.rsplit('"').nth(1).unwrap_or_default();
    let mut results = 0;
    let mut has_input = false;
    let mut has_clobber = false;
    let mut tied_outputs = Vec::new();
    let mut outputs = 0;
    let mut indirect = Vec::new();
    let mut named_labels = 0;
    for constraint in list.split(',').filter(|_| !list.is_empty()) {
        let body = constraint.strip_prefix(['=', '~', '!']).unwrap_or(constraint);
        let kind = &constraint[..constraint.len() - body.len()];
        let is_indirect = body.starts_with('*');
        let codes = body.strip_prefix('*').unwrap_or(body).trim_start_matches(['&', '%']);
        let tied = codes.parse::<usize>().ok();
        let is_valid = !codes.is_empty()
            && codes.split('{').skip(1).all(|register| register.contains('}'))
            && (kind != "~" || body.starts_with('{'))
            && (kind == "=" || !body.starts_with('&'))
            && tied.is_none_or(|output| {
                kind.is_empty() && output < outputs && !tied_outputs.contains(&output)
            });
        tied_outputs.extend(tied);
        require!(is_valid, CALL, "`{constraint}` is not a valid constraint here");
        let in_order = kind == "~" || !has_clobber && (kind != "=" || !has_input);
        require!(in_order, CALL, "constraints go in the order outputs, inputs, clobbers");
        match kind {
            "~" => has_clobber = true,
            "!" => named_labels += 1,
            "=" if !is_indirect => results += 1,
            _ => indirect.push(is_indirect),
        }
        outputs += usize::from(kind == "=");
        has_input |= matches!(kind, "" | "!");
    }
    let result = call.result();
    let given = call.param_attributes.len();
    let fits = match result.struct_body() {
        Some((fields, _)) => results > 1 && fields.len() == results,
        None => results == 1 || results == 0 && result == Type::VOID,
    };
    require!(fits, CALL, "the constraints name {results} results, but the type is `{result}`");
    let wanted = indirect.len();
    require!(wanted == given, CALL, "the constraints name {wanted} arguments, not {given}");
    let fits = call.param_attributes.iter().map(|set| set.has("elementtype")).eq(indirect);
    require!(fits, CALL, "just the arguments of indirect constraints must have `elementtype`");
    // LLVM 14 passes the labels as arguments.
    let fits = named_labels == labels || named_labels == 0 && passed >= labels;
    require!(fits, CALL, "the constraints name {named_labels} labels, not {labels}");
    Ok(())
}
