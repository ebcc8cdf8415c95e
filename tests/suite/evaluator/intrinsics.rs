//! LLVM's intrinsics.

use respin::internal::ir::{Op, Type};

use super::calls::Call;
use super::compute::Operation;
use super::memory::{Byte, Label, Life, encode};
use super::opencl_math::with_scalars_widened;
use super::run::Run;
use super::value::Pointer;
use super::{Halt, Val, too_open, undefined, unsupported};

/// Functions whose precision is the target's business.
const APPROXIMATE: &[&str] = &[
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "exp2",
    "exp10", "log", "log2", "log10", "pow",
];

/// The families that belong to a target, and so are like any external function.
const OF_TARGETS: &[&str] = &["genx.", "nvvm.", "amdgcn.", "spv."];

/// `uadd.sat` for `llvm.uadd.sat.v2i32`.
pub fn base_name(name: &str) -> Option<&str> {
    let is_type = |word: &str| {
        let starts_as_type = |kind: &str| {
            word.strip_prefix(kind)
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        ["i", "f", "bf", "p", "v", "nxv"].into_iter().any(starts_as_type)
    };
    let mut base = name.strip_prefix("llvm.")?;
    while let Some((rest, last)) = base.rsplit_once('.')
        && is_type(last)
    {
        base = rest;
    }
    Some(base)
}

impl Run<'_> {
    /// The result, unless the callee is none of LLVM's own.
    pub fn call_intrinsic(&mut self, call: &Call) -> Result<Option<Val>, Halt> {
        let Some(name) = base_name(call.name) else { return Ok(None) };
        if OF_TARGETS.iter().any(|family| name.starts_with(family)) {
            return Ok(None);
        }
        match name {
            "memcpy" | "memcpy.inline" | "memmove" => self.copy(call, name == "memmove")?,
            "memset" | "memset.inline" => self.set(call)?,
            "lifetime.start" => self.mark(call, Life::Live)?,
            "lifetime.end" => self.mark(call, Life::Dormant)?,
            "assume" if call.number(0)? == 0 => return undefined("a false assumption"),
            "assume" | "donothing" | "sideeffect" | "prefetch" | "stackrestore" => {}
            "experimental.noalias.scope.decl" | "invariant.end" => {}
            "trap" | "debugtrap" => return Ok(None),
            _ if let Some(result) = self.call_vector_intrinsic(name, call)? => {
                return Ok(Some(result));
            }
            _ => return self.intrinsic_with_result(name, call).map(Some),
        }
        Ok(Some(Val::Poison))
    }

    fn intrinsic_with_result(&mut self, name: &str, call: &Call) -> Result<Val, Halt> {
        match name {
            "expect" | "expect.with.probability" => Ok(call.arguments[0].clone()),
            "stacksave" | "invariant.start" => Ok(Val::Bits(0)),
            // Where a token is needed, maximal convergence is one of the ways to obey it.
            _ if name.starts_with("experimental.convergence.") => Ok(Val::Bits(0)),
            "powi" => Ok(self.uninterpreted("pown", &with_scalars_widened(call), call.result())),
            "sincos" => {
                let results = ["sin", "cos"].map(|it| self.uninterpreted(it, call, call.types[0]));
                Ok(Val::List(results.into()))
            }
            "ptrmask" => Ok(match call.arguments[..] {
                [Val::Pointer(pointer), Val::Bits(mask)] => {
                    Val::Pointer(Pointer { address: pointer.address & mask, ..pointer })
                }
                _ => return too_open("a mask of something other than an address"),
            }),
            _ if APPROXIMATE.contains(&name) => Ok(self.uninterpreted(name, call, call.result())),
            _ if call.arguments.is_empty() || call.types.iter().any(|ty| ty.is_pointer()) => {
                unsupported(format!("the intrinsic `{}`", call.name))
            }
            _ => {
                let Call { flags, types: ref operands, .. } = *call;
                let op = Op::Call(call.signature);
                let operation = Operation { name, op, flags, operands, result: call.result() };
                self.compute(operation, call.arguments.clone())
            }
        }
    }

    /// `(to, from, length, volatile)`. Bytes are copied as they are, each with its own poison.
    fn copy(&mut self, call: &Call, may_overlap: bool) -> Result<(), Halt> {
        let length = call.number(2)?;
        if call.number(3)? == 1 {
            let pointers = [&call.arguments[0], &call.arguments[1]];
            self.note_volatile("copy", &pointers, &[(Type::I64, &Val::Bits(length))]);
        }
        if length == 0 {
            return Ok(());
        }
        let to = self.locate(call.address(0), length)?;
        let from = self.locate(call.address(1), length)?;
        let distance = to.bytes.start.abs_diff(from.bytes.start) as u64;
        if !may_overlap && to.object == from.object && (1..length).contains(&distance) {
            return undefined("a `memcpy` between bytes that overlap");
        }
        let bytes = self.read(call.address(1), length)?;
        self.write(call.address(0), &bytes)
    }

    /// `(to, byte, length, volatile)`
    fn set(&mut self, call: &Call) -> Result<(), Halt> {
        let length = call.number(2)?;
        if call.number(3)? == 1 {
            let values = [(Type::I8, &call.arguments[1]), (Type::I64, &Val::Bits(length))];
            self.note_volatile("fill", &[&call.arguments[0]], &values);
        }
        if length == 0 {
            return Ok(());
        }
        self.locate(call.address(0), length)?;
        let byte = encode(self.layout(), Type::I8, &call.arguments[1])?;
        self.write(call.address(0), &byte.repeat(length as usize))
    }

    /// `(size, object)`, or since LLVM 22 only `(object)`.
    fn mark(&mut self, call: &Call, life: Life) -> Result<(), Halt> {
        let Some(Val::Pointer(pointer)) = call.arguments.last() else { return Ok(()) };
        let object = &mut self.memory[pointer.object];
        if object.label != Label::Stack
            || object.start != pointer.address
            || object.life == Life::Freed
        {
            return too_open("a lifetime marker of something other than an `alloca`");
        }
        object.life = life;
        object.bytes.fill(Byte::UNDEF);
        Ok(())
    }
}
