//! Calls of intrinsics, against the types that LLVM gives them. Unknown ones are taken as declared.

use super::{CALL, Check, INTRINSIC, fault, require};
use crate::ir::*;

/// What a call of a known intrinsic asks of its arguments, beyond their types.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// A bit for each argument that must be a constant.
    constants: u8,
    takes_alloca: bool,
    may_be_invoked: bool,
    /// Whether [`values`] has a rule for it.
    has_values: bool,
}

/// Whether only an intrinsic or one of LLVM's own variables may have this name.
#[inline]
pub(super) fn is_reserved(name: Symbol) -> bool {
    name.as_str().starts_with("llvm.")
}

/// Whether a name is that of an intrinsic whose type is known.
pub(super) fn has_type(name: Symbol) -> bool {
    Intrinsic::find(name).is_some_and(|intrinsic| intrinsic.types().next().is_some())
}

/// Whether a global is known to be an intrinsic that has no address. Objective-C's stand in
/// bundles, and a target may have variables under its prefix.
pub(super) fn is_only_called(name: Symbol) -> bool {
    has_type(name) && !name.as_str().starts_with("llvm.objc.")
}

/// The form that a call of this type has, if the intrinsic is known.
pub(super) fn form(name: Symbol, ty: Type) -> Check<Option<Form>> {
    const INVOKED: [&str; 7] = [
        "donothing",
        "seh.",
        "coro.resume",
        "coro.destroy",
        "coro.await.",
        "experimental.patchpoint",
        "experimental.gc.statepoint",
    ];
    let Some(intrinsic) = Intrinsic::find(name) else { return Ok(None) };
    let Some(first) = intrinsic.types().next() else { return Ok(None) };
    let Some(pattern) = intrinsic.types().map(Pattern::new).find(|it| it.matches(ty)) else {
        return Err(fault!(INTRINSIC, "`@{name}` cannot have type `{ty}`").help(describe(first)));
    };
    let (result, params, _) = ty.as_function().unwrap_or((Type::VOID, &[], false));
    let lane = result.scalar();
    let keeps_lanes = || params.first().is_some_and(|it| it.with_scalar(lane) == result);
    let (fits, needs) = match intrinsic.name {
        "bswap" => {
            (lane.int_width().is_some_and(|it| it.is_multiple_of(16)), "an even number of bytes")
        }
        "ptrmask" => (lane.is_pointer(), "a pointer"),
        "scmp" | "ucmp" => {
            (keeps_lanes() && lane != Type::I1, "a result of 2 bits or more for each lane")
        }
        "lrint" | "llrint" | "lround" | "llround" => (keeps_lanes(), "a result for each lane"),
        name if name.starts_with("vector.reduce.f") => (lane.is_float(), "floats"),
        name if name.starts_with("vector.reduce.") => (lane.is_int(), "integers"),
        _ => (true, ""),
    };
    require!(fits, INTRINSIC, "`@{name}` needs {needs}");
    let bit = |(part, at): (&&str, u8)| u8::from(part.starts_with('#')) << at;
    Ok(Some(Form {
        constants: pattern.params.iter().zip(0..8).map(bit).sum(),
        takes_alloca: intrinsic.name.starts_with("lifetime.") && pattern.params.len() == 1,
        may_be_invoked: INVOKED.iter().any(|start| intrinsic.name.starts_with(start)),
        has_values: matches!(intrinsic.name, "prefetch" | "is.fpclass" | "fptrunc.round")
            || intrinsic.name.contains(".fix") && result != Type::VOID
            || intrinsic.name.starts_with("experimental.constrained."),
    }))
}

/// Checks the constant arguments of which only some values have a meaning.
#[cold]
fn values(name: Symbol, function: &Function, call: InstId) -> Check {
    const ROUNDING: &str = "round.dynamic round.tonearest round.tonearestaway round.downward \
        round.upward round.towardzero";
    const EXCEPTIONS: &str = "fpexcept.ignore fpexcept.maytrap fpexcept.strict";
    const PREDICATES: &str = "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une";
    let stem = Intrinsic::find(name).map_or("", |intrinsic| intrinsic.name);
    let arguments = function.arguments(call);
    for (&argument, number) in arguments.iter().zip(1..) {
        let Some(argument) = function.as_const(argument) else { continue };
        if let ConstKind::Metadata(md) = &argument.kind {
            let words = match stem {
                "fptrunc.round" => ROUNDING.trim_start_matches("round.dynamic "),
                _ if number == arguments.len() => EXCEPTIONS,
                _ if stem.contains(".fcmp") => PREDICATES,
                _ => ROUNDING,
            };
            let fits = words.split(' ').any(|word| md.as_str() == Some(word));
            require!(fits, INTRINSIC, "argument {number} of `@{name}` must be one of: {words}");
            continue;
        }
        let most = match (stem, number) {
            ("prefetch", 2 | 4) => 1,
            ("prefetch", 3) => 3,
            ("is.fpclass", 2) => 1023,
            (_, 3) if stem.contains(".fix") => {
                let width = function[call].ty.scalar().int_width().unwrap_or(1);
                u64::from(width) - u64::from(stem.starts_with('s'))
            }
            _ => continue,
        };
        let fits = argument.as_int() <= Some(most);
        require!(fits, INTRINSIC, "argument {number} of `@{name}` must be from 0 to {most}");
    }
    Ok(())
}

impl Form {
    #[inline]
    pub fn check(self, name: Symbol, function: &Function, call: InstId) -> Check {
        let op = function[call].op;
        let fits = matches!(op, Op::Call(_)) || matches!(op, Op::Invoke(_)) && self.may_be_invoked;
        require!(fits, CALL, "`@{name}` needs a plain `call`");
        let (arguments, mut constants) = (function.arguments(call), self.constants);
        while constants != 0 {
            let at = constants.trailing_zeros() as usize;
            let fits = function.as_int(arguments[at]).is_some();
            require!(fits, INTRINSIC, "argument {} of `@{name}` must be a constant", at + 1);
            constants &= constants - 1;
        }
        if self.takes_alloca {
            let fits = arguments[0].as_inst().is_some_and(|inst| function[inst].op.is_alloca())
                || function.as_const(arguments[0]).is_some_and(|it| it.kind == ConstKind::Poison);
            require!(fits, INTRINSIC, "the argument of `@{name}` must be an `alloca`");
        }
        if self.has_values { values(name, function, call) } else { Ok(()) }
    }
}

/// One of an [`Intrinsic`]'s types.
struct Pattern {
    /// Several stand for a struct.
    results: Vec<&'static str>,
    params: Vec<&'static str>,
    is_variadic: bool,
}

impl Pattern {
    fn new(text: &'static str) -> Pattern {
        let (results, params) =
            text.split_once('(').expect("each type in the table is a function's");
        let is_variadic = params.ends_with("...)");
        Pattern { results: parts(results).collect(), params: parts(params).collect(), is_variadic }
    }

    fn matches(&self, ty: Type) -> bool {
        let Some((result, params, is_variadic)) = ty.as_function() else { return false };
        let results = match result.struct_body() {
            Some((fields, _)) if self.results.len() > 1 => fields,
            _ => &[result],
        };
        let pairs = || self.results.iter().zip(results).chain(self.params.iter().zip(params));
        let meaning = |letter: &str| pairs().find(|pair| *pair.0 == letter).map(|pair| *pair.1);
        let fits = |(part, &ty): (&&str, &Type)| match part.split_once('.') {
            Some((letter, relation)) => meaning(letter).is_some_and(|other| match relation {
                "lane" => ty == other.scalar(),
                "mask" => ty == other.with_scalar(Type::I1),
                _ => ty.scalar().is_pointer() && ty == other.with_scalar(ty.scalar()),
            }),
            None if let Some((test, _)) = variable(part) => test(ty) && meaning(part) == Some(ty),
            None => match part.trim_start_matches('#') {
                "any" => true,
                "ptr" => ty.is_pointer(),
                "iN" => ty.is_int(),
                exact => ty.to_string() == exact,
            },
        };
        (results.len(), params.len(), is_variadic)
            == (self.results.len(), self.params.len(), self.is_variadic)
            && pairs().all(fits)
    }
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',', '{', '}', '(', ')']).filter(|part| !matches!(*part, "" | "..."))
}

type Test = fn(Type) -> bool;

/// What a letter may stand for, as a test and in words.
fn variable(part: &str) -> Option<(Test, &'static str)> {
    Some(match part {
        "I" | "J" => (|ty| ty.scalar().is_int(), "an integer or a vector of them"),
        "F" | "G" => (|ty| ty.scalar().is_float(), "a float or a vector of them"),
        "V" | "W" | "X" => (Type::is_vector, "a vector"),
        "P" => (Type::is_pointer, "a pointer"),
        "T" => (|_| true, "any type"),
        _ => return None,
    })
}

fn describe(pattern: &str) -> String {
    let mut help = format!("its type is `{}`", pattern.replace('#', ""));
    let mut explained = Vec::new();
    for part in parts(pattern) {
        let clause = match part.split_once('.') {
            Some((letter, "lane")) => format!("{part} is one lane of {letter}"),
            Some((letter, "mask")) => format!("{part} has an `i1` for each lane of {letter}"),
            Some((letter, _)) => format!("{part} has a pointer for each lane of {letter}"),
            None if let Some((_, meaning)) = variable(part) => format!("{part} is {meaning}"),
            None => continue,
        };
        if !explained.contains(&part) {
            help.extend([if explained.is_empty() { ", where " } else { " and " }, &clause]);
            explained.push(part);
        }
    }
    help
}
