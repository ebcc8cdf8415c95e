//! The summary that spares callers a search through their callees.

use std::ops::Range;

use super::Uniformity;
use crate::ir::*;
use crate::lints::LintContext;
use crate::lints::affine::{Formula, Reader};
use crate::lints::causes::Causes;
use crate::lints::form::{Form, Node};
use crate::lints::groups::Scope;
use crate::lints::joins::are_equal;
use crate::lints::objects::{Base, Kind};

/// How divergence passes through a function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transfer {
    pub(super) result: Causes,
    /// The result as a formula, and why the unknowns in that may differ.
    pub(super) formula: Option<(Formula, Causes)>,
    /// What it leaves in these bytes of a parameter's private memory.
    pub(super) writes: Vec<(u32, Range<i64>, Causes)>,
}

impl Transfer {
    pub fn of(function: &Function, program: &dyn LintContext, scope: Scope) -> Option<Transfer> {
        const MAX_WRITES: usize = 32;
        let form = Form::new(function, program)?;
        let mut search = Uniformity::new(&form, scope);
        let returns: Vec<InstId> =
            form.flow.exits.iter().map(|&exit| function.terminator(exit)).collect();
        let result = search.causes(|search| {
            let value = |&ret: &InstId| {
                Some((form.block(ret), Node::Value(*function.operands(ret).first()?)))
            };
            let values: Vec<_> = returns.iter().filter_map(value).collect();
            values.iter().for_each(|&(block, value)| search.node(value, None, block));
            if values.iter().any(|other| !are_equal(&form, other.1, values[0].1)) {
                let mut deciders = form.flow.exits.clone();
                form.flow.add_deciders(&mut deciders, |_| true);
                deciders.into_iter().for_each(|block| search.branch(block));
            }
        });

        let reading =
            if let [ret] = returns[..] { Reader::of_result(&form, scope, ret) } else { None };
        let formula = reading.map(|reading| {
            let causes = search.causes(|search| search.unknowns(&reading, returns[0]));
            (reading.0, causes)
        });

        let mut written: Vec<(u32, Range<i64>)> = Vec::new();
        for access in form.accesses.iter().filter(|access| access.kind.may_write()) {
            let Base::Param(param) = form.objects[access.object].base else { continue };
            if !search.slots.is_private(param) {
                continue;
            }
            // A callee's writes are known one by one, and not just as a whole.
            let mut parts =
                search.callee_writes(access.inst, param).map(|write| write.0).collect::<Vec<_>>();
            if access.kind == Kind::Write {
                parts.push(access.bytes.clone());
            }
            for bytes in parts {
                if written.len() < MAX_WRITES && !written.contains(&(param, bytes.clone())) {
                    written.push((param, bytes));
                }
            }
        }
        let write = |(param, bytes): (u32, Range<i64>)| {
            let causes = search.causes(|search| {
                returns.iter().for_each(|&ret| search.contents(param, bytes.clone(), ret))
            });
            (param, bytes, causes)
        };
        Some(Transfer { result, formula, writes: written.into_iter().map(write).collect() })
    }

    pub(in crate::lints) fn formula(&self) -> Option<&Formula> {
        self.formula.as_ref().map(|formula| &formula.0)
    }
}
