//! Calls of intrinsics, against the types that LLVM gives them. Unknown ones are taken as declared.

use super::intrinsic_types::{TypePattern, describe};
use super::{CALL, Check, INTRINSIC, fault, require};
use crate::ir::*;

/// What a call of a known intrinsic asks of its arguments, beyond their types.
#[derive(Clone, Copy)]
pub(super) struct CallRules {
    /// A bit for each argument that must be a constant.
    constants: u8,
    takes_alloca: bool,
    may_be_invoked: bool,
    /// Whether [`check_values`] has a rule for it.
    limits_values: bool,
}

/// Whether a name is that of an intrinsic whose type is known.
pub(super) fn has_type(name: Symbol) -> bool {
    KnownIntrinsic::find(name).is_some_and(|intrinsic| intrinsic.types().next().is_some())
}

/// Whether a global is known to be an intrinsic that has no address. Objective-C's stand in
/// bundles, and a target may have variables under its prefix.
pub(super) fn is_only_called(name: Symbol) -> bool {
    has_type(name) && !name.as_str().starts_with("llvm.objc.")
}

impl CallRules {
    /// Checks the type of a call. `None` if the intrinsic's types are not known.
    pub fn of(name: Symbol, ty: Type) -> Check<Option<CallRules>> {
        const INVOKED: [&str; 7] = [
            "donothing",
            "seh.",
            "coro.resume",
            "coro.destroy",
            "coro.await.",
            "experimental.patchpoint",
            "experimental.gc.statepoint",
        ];
        let Some(intrinsic) = KnownIntrinsic::find(name) else { return Ok(None) };
        let Some(newest) = intrinsic.types().next() else { return Ok(None) };
        let Some(pattern) = intrinsic.types().map(TypePattern::parse).find(|it| it.matches(ty))
        else {
            let fault = fault!(INTRINSIC, "`@{name}` cannot have type `{ty}`");
            return Err(fault.help(describe(newest)));
        };
        let stem = intrinsic.name;
        let (result, params, _) = ty.as_function().unwrap_or((Type::VOID, &[], false));
        check_result(name, stem, result, params)?;
        Ok(Some(CallRules {
            constants: pattern.constant_arguments(),
            takes_alloca: stem.starts_with("lifetime.") && params.len() == 1,
            may_be_invoked: INVOKED.iter().any(|start| stem.starts_with(start)),
            limits_values: matches!(stem, "prefetch" | "is.fpclass" | "fptrunc.round")
                || stem.contains(".fix") && result != Type::VOID
                || stem.starts_with("experimental.constrained."),
        }))
    }

    #[inline]
    pub fn check(self, name: Symbol, function: &Function, call: InstId) -> Check {
        let op = function[call].op;
        let fits = matches!(op, Op::Call(_)) || matches!(op, Op::Invoke(_)) && self.may_be_invoked;
        require!(fits, CALL, "`@{name}` needs a plain `call`");
        let arguments = function.arguments(call);
        let mut unchecked = self.constants;
        while unchecked != 0 {
            let at = unchecked.trailing_zeros() as usize;
            let fits = function.as_int(arguments[at]).is_some();
            require!(fits, INTRINSIC, "argument {} of `@{name}` must be a constant", at + 1);
            unchecked &= !(1 << at);
        }
        if self.takes_alloca {
            let fits = arguments[0].as_inst().is_some_and(|inst| function[inst].op.is_alloca())
                || function.as_const(arguments[0]).is_some_and(|it| it.kind == ConstKind::Poison);
            require!(fits, INTRINSIC, "the argument of `@{name}` must be an `alloca`");
        }
        if self.limits_values { check_values(name, function, call) } else { Ok(()) }
    }
}

/// The rules for a result that the notation for types cannot state.
fn check_result(name: Symbol, stem: &str, result: Type, params: &[Type]) -> Check {
    let lane = result.scalar();
    let keeps_lanes = params.first().is_some_and(|param| param.with_scalar(lane) == result);
    let (fits, needs) = match stem {
        "bswap" => {
            (lane.int_width().is_some_and(|it| it.is_multiple_of(16)), "an even number of bytes")
        }
        "ptrmask" => (lane.is_pointer(), "a pointer"),
        "scmp" | "ucmp" => {
            (keeps_lanes && lane != Type::I1, "a result of 2 bits or more for each lane")
        }
        "lrint" | "llrint" | "lround" | "llround" => (keeps_lanes, "a result for each lane"),
        _ if stem.starts_with("vector.reduce.f") => (lane.is_float(), "floats"),
        _ if stem.starts_with("vector.reduce.") => (lane.is_int(), "integers"),
        _ => return Ok(()),
    };
    require!(fits, INTRINSIC, "`@{name}` needs {needs}");
    Ok(())
}

/// Checks the constant arguments of which only some values have a meaning.
#[cold]
fn check_values(name: Symbol, function: &Function, call: InstId) -> Check {
    let stem = KnownIntrinsic::find(name).map_or("", |intrinsic| intrinsic.name);
    let arguments = function.arguments(call);
    for (&argument, number) in arguments.iter().zip(1..) {
        let Some(argument) = function.as_const(argument) else { continue };
        if let ConstKind::Metadata(md) = &argument.kind {
            let words = allowed_words(stem, number == arguments.len());
            let fits = words.split(' ').any(|word| md.as_str() == Some(word));
            require!(fits, INTRINSIC, "argument {number} of `@{name}` must be one of: {words}");
        } else if let Some(most) = greatest_value(stem, number, function[call].ty) {
            let fits = argument.as_int() <= Some(most);
            require!(fits, INTRINSIC, "argument {number} of `@{name}` must be from 0 to {most}");
        }
    }
    Ok(())
}

/// What a metadata argument of a floating-point intrinsic may say.
fn allowed_words(stem: &str, is_last: bool) -> &'static str {
    const ROUNDING: &str = "round.dynamic round.tonearest round.tonearestaway round.downward \
        round.upward round.towardzero";
    const EXCEPTIONS: &str = "fpexcept.ignore fpexcept.maytrap fpexcept.strict";
    const PREDICATES: &str = "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une";
    match stem {
        "fptrunc.round" => ROUNDING.trim_start_matches("round.dynamic "),
        _ if is_last => EXCEPTIONS,
        _ if stem.contains(".fcmp") => PREDICATES,
        _ => ROUNDING,
    }
}

/// The limit of an integer argument, by its number from 1.
fn greatest_value(stem: &str, number: usize, result: Type) -> Option<u64> {
    match (stem, number) {
        ("prefetch", 2 | 4) => Some(1),
        ("prefetch", 3) => Some(3),
        ("is.fpclass", 2) => Some(1023),
        // The scale of a fixed-point number leaves room for its sign.
        (_, 3) if stem.contains(".fix") => {
            let width = result.scalar().int_width().unwrap_or(1);
            Some(u64::from(width) - u64::from(stem.starts_with('s')))
        }
        _ => None,
    }
}
