//! The atomic builtins: those of OpenCL 1.x, those of C11, and clang's `__opencl_atomic_*`.

use rspirv::spirv::Op as Opcode;

use super::{Atomic, Exchanged, require_for, without_acquire};
use crate::analysis::derived_from;
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::builtins::arguments::Arguments;
use crate::back::spirv::builtins::grammar::opcode_of;
use crate::back::spirv::builtins::ordering::legacy_atomic_scope;
use crate::back::spirv::refusal::Result;
use crate::builtins::ordering::*;
use crate::builtins::{Element, Feature, Operation, Space};
use crate::ir::{Align, CastOp, Const, ConstKind, Flags, Function, Op, Type, Value};

/// A call whose object has been taken from its arguments.
struct AtomicCall<'a> {
    call: BuiltinCall<'a>,
    arguments: Arguments<'a>,
    object: Term,
}

pub fn write(body: &mut Body, call: BuiltinCall) -> Result<Option<Term>> {
    let mut arguments = Arguments::of(call);
    let object = arguments.address(body)?;
    AtomicCall { call, arguments, object }.write(body)
}

impl AtomicCall<'_> {
    fn write(mut self, body: &mut Body) -> Result<Option<Term>> {
        use Operation::*;
        let BuiltinCall { builtin, ty, .. } = self.call;
        let result = match builtin.operation() {
            AtomicInit => {
                let value = self.arguments.term(body)?;
                let object = body.repoint(self.object, value.ty);
                return body.store(value, object, Align::UNSTATED, Flags::empty()).map(|()| None);
            }
            AtomicStore => {
                let value = self.arguments.term(body)?;
                return self.finish(body, Type::VOID)?.store(body, value).map(|()| None);
            }
            AtomicFlagClear => {
                let atomic = self.finish(body, Type::VOID)?;
                let operands = atomic.operands(body, Type::I32, without_acquire(atomic.order));
                body.emit_void(Opcode::AtomicFlagClear, &operands);
                return Ok(None);
            }
            AtomicFlagTestAndSet => {
                let atomic = self.finish(body, Type::I1)?;
                let operands = atomic.operands(body, Type::I32, atomic.order);
                body.emit(Opcode::AtomicFlagTestAndSet, Type::I1, &operands)
            }
            AtomicLoad => self.finish(body, ty)?.load(body, ty)?,
            AtomicIncrement | AtomicDecrement => {
                let opcode = opcode_of(builtin)?;
                require_for(body, opcode, self.object, ty)?;
                self.finish(body, ty)?.read_modify_write(body, opcode, ty, None)
            }
            AtomicCmpxchg => {
                let expected = self.arguments.term_of(body, ty)?;
                let desired = self.arguments.term_of(body, ty)?;
                self.finish(body, ty)?.compare_exchange(body, expected, desired, Some(RELAXED))?.old
            }
            AtomicCompareExchange => self.compare_exchange(body)?,
            operation => {
                let value = self.arguments.term_of(body, ty)?;
                let is_signed = !builtin.element().is_some_and(Element::is_unsigned);
                self.finish(body, ty)?.update(body, operation, is_signed, value)?
            }
        };
        Ok(Some(result))
    }

    /// C11's takes the expected value from memory, and puts the old one there if they differ.
    fn compare_exchange(mut self, body: &mut Body) -> Result<Term> {
        let place = self.arguments.address(body)?;
        let desired = self.arguments.term(body)?;
        let order = self.arguments.constant_or(body, SEQ_CST)?;
        let failure_order = self.arguments.constant_or(body, SEQ_CST)?;
        let atomic = self.finish_with(body, order, Type::I1)?;
        let place = body.repoint(place, desired.ty);
        let expected = body.load(place, Align::UNSTATED, Flags::empty())?;
        let Exchanged { old, succeeded } =
            atomic.compare_exchange(body, expected, desired, failure_order)?;

        // After a success, another work-item may own that memory: even the same value must not be
        // stored there.
        let [failed, done] = [body.new_id(), body.new_id()];
        body.emit_void(Opcode::BranchConditional, &[succeeded.into(), done.into(), failed.into()]);
        body.start_block(failed);
        body.store(old, place, Align::UNSTATED, Flags::empty())?;
        body.emit_void(Opcode::Branch, &[done.into()]);
        body.start_block(done);
        Ok(succeeded)
    }

    /// Takes the order and the scope, which come last and may be left out.
    fn finish(&mut self, body: &Body, result: Type) -> Result<Atomic> {
        let default_order = if self.is_c11() { SEQ_CST } else { RELAXED };
        let order = self.arguments.constant_or(body, default_order)?;
        self.finish_with(body, order, result)
    }

    fn finish_with(&mut self, body: &Body, order: Option<u64>, result: Type) -> Result<Atomic> {
        let default_scope =
            if self.is_c11() { DEVICE } else { legacy_atomic_scope(&body.target.device) };
        let scope = self.arguments.constant_or(body, default_scope)?;
        self.arguments.finish(result)?;
        // An atomic of OpenCL C orders the memory that its object is in.
        let memory = match space_behind(body.function, self.call.arguments[0]) {
            Some(Space::Global) => GLOBAL_FENCE,
            Some(Space::Local) => LOCAL_FENCE,
            _ => GLOBAL_FENCE | LOCAL_FENCE,
        };
        Atomic::new(body, self.object, memory, order, scope)
    }

    fn is_c11(&self) -> bool {
        self.call.builtin.feature() == Some(Feature::Atomics)
    }
}

/// The address space of a pointer or, for a generic one, of that from which it was cast.
fn space_behind(function: &Function, mut pointer: Value) -> Option<Space> {
    /// Bounds the work for each atomic.
    const MAX_STEPS: usize = 16;
    for _ in 0..MAX_STEPS {
        if let Some(space) = Space::of(function.type_of(pointer)) {
            return Some(space);
        }
        if let Some(constant) = function.as_const(pointer) {
            let mut bases = std::iter::successors(Some(constant), |own| base_of(own));
            return bases.find_map(|base| Space::of(base.ty));
        }
        pointer = derived_from(function, pointer.as_inst()?)?;
    }
    None
}

/// The constant pointer from which another is derived.
fn base_of(pointer: &Const) -> Option<&Const> {
    let ConstKind::Expr(expr) = &pointer.kind else { return None };
    match expr.op {
        Op::Gep(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => expr.operands.first(),
        _ => None,
    }
}
