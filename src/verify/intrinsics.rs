//! The types of the intrinsics that passes may rely on. Others are taken as declared.

use super::{Check, INTRINSIC, fault, require};
use crate::ir::*;

/// What a result or a parameter must be.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Exactly(Type),
    /// A constant of that type.
    Immediate(Type),
    /// An integer or a vector of them, the same wherever it stands.
    Ints,
    /// A float or a vector of them, the same wherever it stands.
    Floats,
    /// A struct of the `Ints` and an `i1` for each lane.
    Checked,
    Pointer,
    /// The result of an `alloca`, or `poison`.
    Stack,
    /// An integer of any width.
    Length,
}

use Part::*;

/// A result, then the parameters.
#[derive(Clone, Copy)]
pub(super) struct Form(&'static [Part]);

const VOID: Part = Exactly(Type::VOID);
const BYTE: Part = Exactly(Type::I8);
const FLAG: Part = Immediate(Type::I1);
/// Up to LLVM 6 the alignment was an argument. Later versions still read that.
const ALIGN: Part = Exactly(Type::I32);

/// Whether only an intrinsic or one of LLVM's own variables may have this name.
#[inline]
pub(super) fn is_reserved(name: Symbol) -> bool {
    name.as_str().starts_with("llvm.")
}

/// The forms of a known intrinsic, today's first.
pub(super) fn find(name: Symbol) -> Option<&'static [Form]> {
    let name = name.as_str().strip_prefix("llvm.")?;
    // What follows the name spells types, which LLVM corrects when it reads them.
    let mut parts = name.split('.');
    Some(match (parts.next()?, parts.next().unwrap_or(""), parts.next().unwrap_or("")) {
        ("memcpy" | "memmove" | "memset", "element", _) | ("expect", "with", _) => return None,
        ("memcpy" | "memmove", ..) => &[
            Form(&[VOID, Pointer, Pointer, Length, FLAG]),
            Form(&[VOID, Pointer, Pointer, Length, ALIGN, FLAG]),
        ],
        ("memset", ..) => &[
            Form(&[VOID, Pointer, BYTE, Length, FLAG]),
            Form(&[VOID, Pointer, BYTE, Length, ALIGN, FLAG]),
        ],
        ("lifetime", "start" | "end", _) => &[Form(&[VOID, Stack]), Form(&[VOID, Length, Pointer])],
        ("assume", "", _) => &[Form(&[VOID, Exactly(Type::I1)])],
        ("trap" | "debugtrap", "", _) => &[Form(&[VOID])],
        ("ctpop" | "bswap" | "bitreverse", ..) => &[Form(&[Ints, Ints])],
        ("ctlz" | "cttz", ..) => &[Form(&[Ints, Ints, FLAG]), Form(&[Ints, Ints])],
        ("abs", ..) => &[Form(&[Ints, Ints, FLAG])],
        ("smin" | "smax" | "umin" | "umax" | "expect", ..)
        | ("sadd" | "uadd" | "ssub" | "usub" | "sshl" | "ushl", "sat", _) => {
            &[Form(&[Ints, Ints, Ints])]
        }
        ("sadd" | "uadd" | "ssub" | "usub" | "smul" | "umul", "with", "overflow") => {
            &[Form(&[Checked, Ints, Ints])]
        }
        ("fshl" | "fshr", ..) => &[Form(&[Ints, Ints, Ints, Ints])],
        ("fabs" | "sqrt" | "canonicalize" | "floor" | "ceil" | "trunc" | "rint", ..)
        | ("nearbyint" | "round" | "roundeven" | "sin" | "cos", ..)
        | ("exp" | "exp2" | "log" | "log2" | "log10", ..) => &[Form(&[Floats, Floats])],
        ("minnum" | "maxnum" | "minimum" | "maximum" | "copysign" | "pow", ..) => {
            &[Form(&[Floats, Floats, Floats])]
        }
        ("fma" | "fmuladd", ..) => &[Form(&[Floats, Floats, Floats, Floats])],
        _ => return None,
    })
}

/// The form that a call of this type has, if the intrinsic is known.
pub(super) fn form(name: Symbol, ty: Type) -> Check<Option<Form>> {
    let Some(forms) = find(name) else { return Ok(None) };
    let Some(&form) = forms.iter().find(|form| form.matches(ty)) else {
        let fault = fault!(INTRINSIC, "`@{name}` cannot have type `{ty}`");
        return Err(fault.help(format!("its type is {}", forms[0].describe())));
    };
    if name.as_str().starts_with("llvm.bswap") {
        let width = ty.as_function().and_then(|function| function.0.scalar().int_width());
        let fits = width.is_some_and(|width| width.is_multiple_of(16));
        require!(fits, INTRINSIC, "`@{name}` needs an even number of bytes");
    }
    Ok(Some(form))
}

impl Form {
    fn matches(self, ty: Type) -> bool {
        let Some((result, params, false)) = ty.as_function() else { return false };
        let first = params.first().copied().unwrap_or(result);
        let fits = |(part, ty): (&Part, &Type)| match *part {
            Exactly(expected) | Immediate(expected) => *ty == expected,
            Ints => *ty == first && ty.scalar().is_int(),
            Floats => *ty == first && ty.scalar().is_float(),
            Checked => {
                ty.struct_body().is_some_and(|b| b.0 == [first, first.with_scalar(Type::I1)])
            }
            Pointer | Stack => ty.is_pointer(),
            Length => ty.is_int(),
        };
        self.0.len() == 1 + params.len()
            && self.0.iter().zip([result].iter().chain(params)).all(fits)
    }

    #[inline]
    pub fn check_arguments(self, name: Symbol, function: &Function, arguments: &[Value]) -> Check {
        for ((part, &argument), number) in self.0[1..].iter().zip(arguments).zip(1..) {
            let constant = function.as_const(argument);
            if let Immediate(_) = part {
                let fits = constant.and_then(Const::as_int).is_some();
                require!(fits, INTRINSIC, "argument {number} of `@{name}` must be a constant");
            } else if *part == Stack {
                let op = argument.as_inst().map(|inst| function[inst].op);
                let fits = matches!(op, Some(Op::Alloca(..)))
                    || constant.is_some_and(|constant| constant.kind == ConstKind::Poison);
                require!(fits, INTRINSIC, "the argument of `@{name}` must be an `alloca`");
            }
        }
        Ok(())
    }

    fn describe(self) -> String {
        let spell = |part: &Part| match part {
            Exactly(ty) | Immediate(ty) => ty.to_string(),
            Ints | Floats => "T".into(),
            Checked => "{ T, i1 }".into(),
            Pointer | Stack => "ptr".into(),
            Length => "iN".into(),
        };
        let params: Vec<String> = self.0[1..].iter().map(spell).collect();
        let meaning = match self.0.get(1) {
            Some(Ints) => ", where T is an integer or a vector of them",
            Some(Floats) => ", where T is a float or a vector of them",
            _ => "",
        };
        format!("`{} ({})`{meaning}", spell(&self.0[0]), params.join(", "))
    }
}
