//! The functions behind clang's blocks, which the tree calls closures.
//!
//! Each closure has a function that takes its literal and then its own parameters. One that is enqueued
//! also has a kernel, which only calls that function.

use std::sync::Arc;

use super::places::Place;
use super::{LoweredFunction, Lowerer, signatures};
use crate::diagnostic::Diagnostic;
use crate::front::opencl::entities::Callee;
use crate::front::opencl::environment::Environment;
use crate::front::opencl::messages;
use crate::front::opencl::text::Tokens;
use crate::front::opencl::tree::{Closure, LocalId, Tree};
use crate::front::opencl::types::{Shape, Space, Ty};
use crate::ir::*;

/// The size, the alignment and the function precede a literal's captures.
const FIRST_CAPTURE: u32 = 3;

/// Adds the functions of a body's closures to what it mentions, with all that they mention.
pub fn add_closures(
    owner: &mut LoweredFunction,
    tree: &Tree,
    tokens: Tokens,
    environment: &Environment,
    messages: &mut Vec<Diagnostic>,
) {
    for closure in &tree.closures {
        let header = &closure.header;
        let signature = signatures::of_definition(header, environment);
        let mut function = Function::new(header.callee.symbol, signature);
        function.placement.linkage = Linkage::Internal;
        let mut lowerer = Lowerer::new(function, tree, tokens, environment, messages);
        lowerer.start_debug_info(Some(closure));
        lowerer.closure_body(closure);
        let mut lowered = lowerer.finish();
        let (all, own) = (&mut owner.mentions, std::mem::take(&mut lowered.mentions));
        all.variables.extend(own.variables);
        all.externs.extend(own.externs);
        all.types.extend(own.types);
        all.callees.extend(own.callees);
        // Of two that have one name, the first counts.
        all.callees.insert(0, lowered.function.clone());
        all.closures.push(lowered);
    }
}

impl Lowerer<'_> {
    fn closure_body(&mut self, closure: &Closure) {
        let header = &closure.header;
        (self.result, self.contraction) = (header.callee.ty.result, header.contraction);
        self.token = closure.body.end;
        let entry = self.editor.add_block();
        self.force_start(entry);
        self.mention_passed_types(&header.callee);
        let first = u32::from(self.result.is_aggregate());
        self.copy_captures(closure, Value::param(first));
        for (parameter, index) in header.parameters[1..].iter().zip(0..) {
            let local = LocalId(closure.first_local.0 + index);
            let value = Value::param(first + 1 + index);
            if parameter.ty.is_aggregate() {
                self.locals[local.0 as usize] = Some(value);
            } else {
                let place = self.local(local);
                self.store(place, value);
            }
            if let (Some(_), Some(address)) = (parameter.name, self.locals[local.0 as usize]) {
                self.describe_variable(local, address);
            }
        }
        self.block(&closure.body, true);
        self.token = closure.body.end;
        if self.block.is_some() {
            if !self.result.is_void() {
                let place = self.tokens.place(self.token, self.token);
                self.messages
                    .push(messages::error(place, "this block may end without returning a value"));
            }
            self.fall_off_end();
        }
    }

    /// A closure cannot change what it captures, so a private copy serves as well as the literal's.
    fn copy_captures(&mut self, closure: &Closure, literal: Value) {
        let ty = Ty::new(Shape::Record(closure.record.id)).in_space(Space::Generic);
        let literal = Place::variable(literal, ty, closure.record.align);
        for (&local, index) in closure.captures.iter().zip(FIRST_CAPTURE..) {
            let (from, to) = (self.field(literal, closure.record, index), self.local(local));
            if to.ty.is_aggregate() {
                self.copy(to, from);
            } else {
                let value = self.load(from);
                self.store(to, value);
            }
            self.describe_variable(local, to.address);
        }
    }

    /// The generic address of a closure's function, or of the kernel that calls it.
    pub(super) fn closure_function(&mut self, callee: &Callee, as_kernel: bool) -> Value {
        self.declared(callee);
        let mut symbol = callee.symbol;
        if as_kernel {
            symbol = Symbol::new(&format!("{}_kernel", symbol.as_str()));
            if self.mentioned.insert(symbol) {
                let kernel = self.closure_kernel(symbol, callee);
                self.mentions.callees.push(kernel);
            }
        }
        self.editor.constant(Const::expr(
            Type::opaque_pointer(Space::Generic.number()),
            Op::Cast(CastOp::AddrSpaceCast),
            Flags::empty(),
            [Const::global(Type::opaque_pointer(0), symbol)].into_iter().collect(),
        ))
    }

    fn closure_kernel(&mut self, symbol: Symbol, callee: &Callee) -> Arc<Function> {
        let called = signatures::of_callee(callee, self.environment);
        let params: Vec<Type> =
            callee.ty.params.iter().map(|&it| signatures::passed(it, self.environment).0).collect();
        let signature = SignatureData {
            convention: Some(Symbol::new("spir_kernel")),
            attributes: called.attributes,
            ..SignatureData::new(Type::VOID, &params)
        };
        let function = Function::new(symbol, signature.intern());
        let mut kernel =
            Lowerer::new(function, self.tree, self.tokens, self.environment, self.messages);
        kernel.token = self.token;
        let entry = kernel.editor.add_block();
        kernel.force_start(entry);
        let (address, called) = kernel.declared(callee);
        let operands: Vec<Value> =
            [address].into_iter().chain((0..params.len() as u32).map(Value::param)).collect();
        kernel.emit(Op::Call(called), called.result(), Flags::empty(), &operands);
        kernel.end_with(Op::Ret, &[]);
        kernel.finish().function
    }
}
