//! Taking a call's arguments in turn, and checking each.
//!
//! Only a name of OpenCL C spells its parameters. One such as `__read_pipe_2` is that builtin
//! whatever its declaration says, so nothing is known of its arguments until they are looked at.

use super::types::{ensure, mistyped};
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::{GENERIC_SPACE, Handle};
use crate::ir::{CastOp, Type, TypeKind, Value};

/// The arguments of a call that have not been taken yet.
pub struct Arguments<'a> {
    call: BuiltinCall<'a>,
    rest: &'a [Value],
}

impl<'a> Arguments<'a> {
    pub fn of(call: BuiltinCall<'a>) -> Arguments<'a> {
        Arguments { call, rest: call.arguments }
    }

    pub fn len(&self) -> usize {
        self.rest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn peek(&self) -> Option<Value> {
        self.rest.first().copied()
    }

    /// The next one, which is not written yet.
    pub fn value(&mut self) -> Result<Value> {
        let (&first, rest) = self.rest.split_first().ok_or_else(|| self.mistyped())?;
        self.rest = rest;
        Ok(first)
    }

    pub fn term(&mut self, body: &mut Body) -> Result<Term> {
        body.term(self.value()?)
    }

    pub fn term_of(&mut self, body: &mut Body, ty: Type) -> Result<Term> {
        let term = self.term(body)?;
        self.expect(term.ty == ty)?;
        Ok(term)
    }

    /// The value of the next one if that is constant, or `default` if there is no next one.
    pub fn constant_or(&mut self, body: &Body, default: u64) -> Result<Option<u64>> {
        if self.is_empty() {
            return Ok(Some(default));
        }
        let value = self.value()?;
        self.expect(body.function.type_of(value).is_int())?;
        Ok(body.function.as_int(value))
    }

    /// A handle of the wanted kind.
    pub fn handle(&mut self, body: &mut Body, is_wanted: impl Fn(Handle) -> bool) -> Result<Term> {
        let term = self.term(body)?;
        self.expect(Handle::of(term.ty).is_some_and(is_wanted))?;
        Ok(term)
    }

    /// A pointer to anything.
    pub fn address(&mut self, body: &mut Body) -> Result<Term> {
        let term = self.term(body)?;
        self.expect(term.ty.is_pointer() && Handle::of(term.ty).is_none())?;
        Ok(term)
    }

    /// A pointer, as one to a `pointee` in the same address space.
    pub fn pointer(&mut self, body: &mut Body, pointee: Type) -> Result<Term> {
        let address = self.address(body)?;
        let handle = Handle::of(pointee);
        // Each input spells a handle in its own way.
        if handle.is_some() && handle == address.ty.pointee().and_then(Handle::of) {
            return Ok(Term { ty: address.ty.repoint(pointee), ..address });
        }
        Ok(body.repoint(address, pointee))
    }

    /// A pointer, as a generic one to a `pointee`.
    pub fn generic_pointer(&mut self, body: &mut Body, pointee: Type) -> Result<Term> {
        let pointer = self.pointer(body, pointee)?;
        let generic = Type::new(TypeKind::Pointer { space: GENERIC_SPACE, pointee: Some(pointee) });
        body.cast(CastOp::AddrSpaceCast, pointer, generic)
    }

    /// Checks that none is left, and that the call's result has this type.
    pub fn finish(&self, result: Type) -> Result {
        self.expect(self.is_empty() && self.call.ty == result)
    }

    pub fn expect(&self, is_right: bool) -> Result {
        ensure(is_right, self.call)
    }

    pub fn mistyped(&self) -> Refusal {
        mistyped(self.call)
    }
}
