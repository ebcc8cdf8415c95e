//! What a function does to memory, as its callers and the lints on memory need to know it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::bounds::{self, Touch};
use super::expr::Expr;
use super::form::Form;
use super::objects::{Base, hull};
use super::uninitialized::{self, Need};
use super::witness::Witness;
use super::{Finding, LintContext};
use crate::ir::*;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemorySummary {
    /// For each parameter, the bytes from it that the function may write.
    pub(super) written: Vec<Option<Range<i64>>>,
    /// The integer that it returns.
    pub(super) result: Option<Expr>,
    /// The accesses that only a caller can tell to be within bounds.
    pub(super) touches: Vec<Touch>,
    /// What it reads before it can have written it.
    pub(super) needs: Vec<Need>,
    pub(super) findings: Vec<Finding>,
}

impl MemorySummary {
    /// `None` if nothing is known.
    pub fn of(function: &Function, program: &dyn LintContext) -> Option<MemorySummary> {
        let form = Form::new(function, program)?;
        let mut written: Vec<Option<Range<i64>>> = vec![None; function.signature.params().len()];
        for access in form.accesses.iter().filter(|access| access.kind.may_write()) {
            if let Base::Param(index) = form.objects[access.object].base {
                let old = &mut written[index as usize];
                *old = Some(hull(old.as_ref().unwrap_or(&access.bytes), &access.bytes));
            }
        }
        let mut findings = Vec::new();
        let touches = bounds::check(&form, &mut findings);
        let needs = uninitialized::check(&form, &mut findings);
        Some(MemorySummary { written, result: result(&form), touches, needs, findings })
    }
}

fn result(form: &Form) -> Option<Expr> {
    let &[exit] = &form.flow.exits[..] else { return None };
    let value = *form.function.operands(form.function.terminator(exit)).first()?;
    Witness::new(form, exit, &[]).value(value)
}
