//! Calls.

use super::Checker;
use super::builtin_calls::{Selection, builtin_callee, builtin_near, mixes_signs};
use super::expressions::Arguments;
use super::overloads::Choice;
use super::scopes::UNDECLARED;
use crate::builtins;
use crate::front::opencl::entities::{Callee, Traits};
use crate::front::opencl::text::{Loc, Name};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{FunctionType, Layouts, Scalar, Shape, Ty};

/// How many overloads an error lists.
const MOST_SHOWN: usize = 6;

fn count_problem(name: Name, wanted: usize, given: usize) -> String {
    let plural = if wanted == 1 { "" } else { "s" };
    format!("`{name}` takes {wanted} argument{plural}, not {given}")
}

/// The program's `own` overloads, and then the builtins that those do not replace.
fn candidates<'t>(own: &[Callee], builtins: &'t [FunctionType]) -> Vec<&'t FunctionType> {
    let unhidden = builtins.iter().filter(|it| !own.iter().any(|own| own.ty.has_same_params(it)));
    own.iter().map(|it| -> &FunctionType { it.ty.get() }).chain(unhidden).collect()
}

impl Checker<'_> {
    pub(super) fn call(&mut self, function: ExprId, arguments: &[ExprId], span: Span) -> ExprId {
        let Expr { kind, ty, span: name_span, .. } = self.tree[function];
        let arguments: Arguments = arguments.iter().map(|&it| self.value(it)).collect();
        let has_error = arguments.iter().any(|&it| self.tree[it].ty.is_error());
        let callee = match kind {
            ExprKind::Function(_, Some(own))
                if own.len() == 1 && !own[0].traits.contains(Traits::OVERLOADABLE) =>
            {
                Some(own[0])
            }
            ExprKind::Function(_, Some(own))
                if own.iter().any(|it| it.ty.params.iter().any(|it| it.is_error())) =>
            {
                None
            }
            ExprKind::Function(..) if has_error => None,
            ExprKind::Function(name, Some(own)) => self.overload(name, &own, &arguments, name_span),
            ExprKind::Function(name, None) => {
                if let Some(result) = self.special_call(name, &arguments, span) {
                    return result;
                }
                self.builtin_for(name, &arguments, |it| {
                    it.overload(name, &[], &arguments, name_span)
                })
            }
            _ if ty.is_error() => None,
            _ if ty.is_closure() => return self.call_closure(function, &arguments, span),
            _ => {
                return self
                    .error(name_span, format!("{} cannot be called", ty.unqualified().quoted()));
            }
        };
        match callee {
            Some(callee) => self.call_of(callee, &arguments, span),
            None => self.poison(span),
        }
    }

    /// The best of the program's `own` overloads and the builtins of that name. `None` after an error.
    fn overload(
        &mut self,
        name: Name,
        own: &[Callee],
        arguments: &[ExprId],
        span: Span,
    ) -> Option<Callee> {
        let selection = self.selection(name, own, arguments);
        let builtins = self.builtin_overloads(name, selection);
        let candidates = candidates(own, &builtins);
        let (problem, listed) = match self.choose(candidates.iter().copied(), arguments) {
            _ if candidates.is_empty() => {
                self.unknown_function(name, span);
                return None;
            }
            Choice::Best(index) if index < own.len() => return Some(own[index]),
            Choice::Best(index) => return builtin_callee(name, candidates[index].clone().intern()),
            // To clang, a program's own overloads hide the builtins.
            Choice::Ambiguous(_)
                if let Choice::Best(index) =
                    self.choose(candidates[..own.len()].iter().copied(), arguments) =>
            {
                return Some(own[index]);
            }
            // In `atomic_fetch_add(p, 1)`, the operand takes the object's type.
            Choice::Ambiguous(best)
                if let [first, second] = best[..]
                    && first.min(second) >= own.len()
                    && mixes_signs(candidates[first]) != mixes_signs(candidates[second]) =>
            {
                let index = if mixes_signs(candidates[first]) { second } else { first };
                return builtin_callee(name, candidates[index].clone().intern());
            }
            Choice::Ambiguous(best) => {
                ("is ambiguous", best.into_iter().map(|index| candidates[index]).collect())
            }
            Choice::Nothing => ("fits no overload", self.nearest_overloads(candidates, arguments)),
        };
        let spell = |types: &mut dyn Iterator<Item = Ty>| {
            types.map(|it| it.to_string()).collect::<Vec<_>>().join(", ")
        };
        let given = spell(&mut arguments.iter().map(|&it| self.tree[it].ty));
        let mut message = self.message(span, format!("the call `{name}({given})` {problem}"));
        for candidate in listed.iter().take(MOST_SHOWN) {
            message = message.note(format!(
                "there is `{} {name}({})`",
                candidate.result,
                spell(&mut candidate.params.iter().copied())
            ));
        }
        if listed.len() > MOST_SHOWN {
            message = message.note(format!("and {} more", listed.len() - MOST_SHOWN));
        }
        self.report(message, span.main);
        None
    }

    /// What the device lacks counts only where the call cannot do without it.
    fn selection(&self, name: Name, own: &[Callee], arguments: &[ExprId]) -> Selection {
        let offered = self.builtin_overloads(name, Selection::Offered);
        let is_unserved = arguments.iter().any(|&it| self.is_lacked(self.tree[it].ty))
            || matches!(
                self.choose(candidates(own, &offered).into_iter(), arguments),
                Choice::Nothing
            );
        if is_unserved { Selection::WithLacked } else { Selection::Offered }
    }

    /// Those that agree with most of the arguments come first.
    fn nearest_overloads<'t>(
        &self,
        mut candidates: Vec<&'t FunctionType>,
        arguments: &[ExprId],
    ) -> Vec<&'t FunctionType> {
        candidates.sort_by_key(|candidate| {
            let pairs = arguments.iter().zip(&candidate.params);
            let core = |ty: Ty| ty.pointee().unwrap_or(ty);
            let misses =
                pairs.filter(|&(&it, &param)| !core(self.tree[it].ty).is(core(param))).count();
            (candidate.params.len().abs_diff(arguments.len()), misses)
        });
        candidates
    }

    fn unknown_function(&mut self, name: Name, span: Span) {
        let declarations = builtins::declarations_named(&name.text(), self.rules.address_bits);
        let needed = match declarations.first().map(|it| it.availability) {
            None => return self.mistyped_function(name, span),
            Some(builtins::Availability::Since(major, minor))
                if (major, minor) > self.rules.version =>
            {
                format!("OpenCL C {major}.{minor}; pass `-cl-std=CL{major}.{minor}`")
            }
            Some(builtins::Availability::Since(..)) => {
                "generic pointers, which the device lacks".into()
            }
            Some(builtins::Availability::Extension(extension)) => {
                let message = self.message(span, format!("`{name}` is not declared"));
                let help = format!("this needs `{extension}`; name a `--device` that has it");
                self.report(message.help(help), span.main);
                return self.declare(name, UNDECLARED, self.tokens.site(span.main));
            }
        };
        self.error(span, format!("`{name}` needs {needed}"));
    }

    fn mistyped_function(&mut self, name: Name, span: Span) {
        let Some(meant) = builtin_near(name) else {
            self.undeclared(span);
            return;
        };
        let message = self.message(span, format!("`{name}` is not declared"));
        self.report(message.help(format!("did you mean `{meant}`?")), span.main);
        self.declare(name, UNDECLARED, self.tokens.site(span.main));
    }

    /// The arguments are values.
    pub(super) fn call_of(&mut self, callee: Callee, arguments: &[ExprId], span: Span) -> ExprId {
        let FunctionType { result, ref params, is_variadic } = *callee.ty;
        let (wanted, given) = (params.len(), arguments.len());
        if given < wanted || given > wanted && !is_variadic {
            let mut message = self.message(span, count_problem(callee.name, wanted, given));
            if let Some(declared) = self.declaration_of(callee.name) {
                message =
                    message.related(Loc::place(declared.loc..declared.loc), "it is declared here");
            }
            self.report(message, span.main);
            return self.poison(span);
        }
        if matches!(result.shape(), Shape::Record(_)) && self.environment.size(result).is_none() {
            return self
                .error(span, format!("this call gives the incomplete type {}", result.quoted()));
        }
        let mut converted = Arguments::new();
        for (index, &argument) in arguments.iter().enumerate() {
            converted.push(match params.get(index) {
                Some(&param) => self.converted_as_if_assigned(argument, param, "pass"),
                None => self.promoted_argument(argument),
            });
        }
        self.tree.callees.push(callee);
        let kind = ExprKind::Call(self.tree.callees.len() as u32 - 1, self.push_list(&converted));
        self.push(kind, result, span, false)
    }

    /// Checks their number first.
    pub(super) fn with_arguments<const N: usize>(
        &mut self,
        name: Name,
        arguments: &[ExprId],
        span: Span,
        build: impl FnOnce(&mut Self, [ExprId; N]) -> ExprId,
    ) -> ExprId {
        match arguments.try_into() {
            Ok(arguments) => build(self, arguments),
            Err(_) => self.wrong_count(name, N, arguments, span),
        }
    }

    pub(super) fn wrong_count(
        &mut self,
        name: Name,
        wanted: usize,
        arguments: &[ExprId],
        span: Span,
    ) -> ExprId {
        self.error(span, count_problem(name, wanted, arguments.len()))
    }

    /// One that no parameter stands for.
    fn promoted_argument(&mut self, argument: ExprId) -> ExprId {
        let Expr { ty, span, .. } = self.tree[argument];
        match ty.scalar() {
            Some(scalar) if scalar.is_float() => self.convert(
                argument,
                if self.rules.has_fp64 { Scalar::Double } else { Scalar::Float }.into(),
            ),
            Some(scalar) => self.convert(argument, scalar.promoted().into()),
            None if ty.is_void() || ty.handle().is_some() || ty.is_closure() => {
                self.error(span, format!("cannot pass {} here", ty.quoted()))
            }
            None => argument,
        }
    }
}
