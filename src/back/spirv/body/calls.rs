//! Calls: of the program's functions, and of builtins.

use rspirv::spirv::Op as Opcode;
use smallvec::SmallVec;

use super::{Body, Term, function_control};
use crate::back::spirv::builtins;
use crate::back::spirv::code::Word;
use crate::back::spirv::fragment::Item;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::{Builtin, Resolution, resolve, source_name};
use crate::ir::*;

/// A call of something that the device provides.
#[derive(Clone, Copy)]
pub struct BuiltinCall<'a> {
    pub builtin: Builtin,
    pub inst: InstId,
    /// Each gets its id from [`Body::term`], so one that becomes a literal declares no constant.
    pub arguments: &'a [Value],
    /// The type of the result, or `void`.
    pub ty: Type,
}

impl Body<'_> {
    pub(super) fn call(&mut self, inst: InstId, signature: Signature) -> Result<Option<Term>> {
        let function = self.function;
        let callee = callee_name(function.as_const(function.operands(inst)[0]))?;
        let is_own = || self.own_builtins.contains(&callee);
        match resolve(callee, &signature, self.target, is_own) {
            Resolution::Provided(builtin) => {
                self.note_builtin(callee);
                let arguments = function.arguments(inst);
                builtins::write(
                    self,
                    BuiltinCall { builtin, inst, arguments, ty: function[inst].ty },
                )
            }
            Resolution::Mistyped(_) => {
                self.note_builtin(callee);
                let name = source_name(callee);
                Err(Refusal::new(format!("`{name}` is a builtin, but is called with other types")))
            }
            _ if callee.is_llvm_reserved() => {
                Err(Refusal::lacks(format_args!("instruction for `{callee}`")))
            }
            Resolution::Implemented(_) | Resolution::Ordinary => self.call_function(inst, callee),
        }
    }

    /// Linking writes the function again if the module turns out to define the name.
    fn note_builtin(&mut self, callee: Symbol) {
        if !self.fragment.builtins.contains(&callee) {
            self.fragment.builtins.push(callee);
        }
    }

    /// Writes a call as `OpFunctionCall`. The callee is imported unless the module defines it.
    pub fn call_function(&mut self, call: InstId, callee: Symbol) -> Result<Option<Term>> {
        let function = self.function;
        let signature = function[call].op.signature().expect("the instruction is a call");
        function_control(&signature)?;
        let mut operands = SmallVec::<[Word; 8]>::new();
        operands.push(self.item(Item::Function(callee, signature)).into());
        for &argument in function.arguments(call) {
            operands.push(self.term(argument)?.into());
        }
        let result = self.emit(Opcode::FunctionCall, function[call].ty, &operands);
        Ok((result.ty != Type::VOID).then_some(result))
    }
}

/// With typed pointers, a function may be called through a cast to another type.
fn callee_name(callee: Option<&Const>) -> Result<Symbol> {
    match callee.map(|constant| &constant.kind) {
        Some(ConstKind::Global(name)) => Ok(*name),
        Some(ConstKind::Expr(expr)) if expr.op == Op::Cast(CastOp::BitCast) => {
            callee_name(expr.operands.first())
        }
        Some(ConstKind::InlineAsm(_)) => Err(Refusal::lacks("inline assembly")),
        _ => Err(Refusal::lacks("function pointers")),
    }
}
