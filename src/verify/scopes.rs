//! Lists of alias scopes and of access groups.

use super::tuples::Tuples;
use crate::ir::*;

pub(super) const DECLARE: &str = "llvm.experimental.noalias.scope.decl";

pub(super) fn is_scope_list<'a>(tuples: Tuples<'a>, list: &'a Md) -> bool {
    // Scopes and domains are both told apart by a string, or else by holding themselves.
    let after_identity = |md: &'a Md| match tuples.get(md)? {
        [first, rest @ ..] if first == md || first.as_str().is_some() => Some(rest),
        _ => None,
    };
    let is_name = |rest: &[Md]| matches!(rest, [] | [Md::String(_)]);
    let is_scope = |scope: &'a Md| match after_identity(scope) {
        Some([domain, rest @ ..]) => is_name(rest) && after_identity(domain).is_some_and(is_name),
        _ => false,
    };
    tuples.get(list).is_some_and(|scopes| scopes.iter().all(is_scope))
}

/// Whether `list` suits a call of [`DECLARE`].
pub(super) fn is_one_scope<'a>(tuples: Tuples<'a>, list: &'a Md) -> bool {
    matches!(tuples.get(list), Some([_])) && is_scope_list(tuples, list)
}

pub(super) fn are_access_groups<'a>(tuples: Tuples<'a>, list: &'a Md) -> bool {
    let is_group =
        |md: &'a Md| tuples.node(md).is_some_and(|it| it.distinct && it.operands().is_empty());
    tuples.get(list).is_some_and(|groups| groups.iter().all(is_group))
}
