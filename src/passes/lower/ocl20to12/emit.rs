//! Writing the code that stands for a builtin, which may have branches and loops.
//!
//! A [`Builder`] cannot split the block that it writes in. So the [`Emitter`] takes each block
//! apart, and appends to one new block after another.

use super::super::calls::{Callee, Lowered, signature};
use crate::builtins::{Builtin, Element, Operation, Param};
use crate::diagnostic::Place;
use crate::ir::*;
use crate::passes::Context;

pub struct Emitter<'a> {
    pub editor: &'a mut Editor,
    pub cx: &'a dyn Context,
    /// The instruction that is being replaced.
    pub inst: InstId,
    /// The blocks so far. The last is being written.
    order: Vec<BlockId>,
}

/// What becomes of an instruction.
pub enum Outcome {
    Kept,
    Removed,
    Replaced(Value),
}

/// `min` or `max`.
#[derive(Clone, Copy)]
pub struct Extremum {
    pub is_max: bool,
    /// Matters only to integers.
    pub is_signed: bool,
}

/// Lets `expand` write code in the place of each instruction. Returns the order of the blocks.
pub fn expand_all(
    editor: &mut Editor,
    cx: &dyn Context,
    mut expand: impl FnMut(&mut Emitter) -> Outcome,
) -> Vec<BlockId> {
    let blocks = editor.block_ids();
    let phis: Vec<InstId> = editor.block_ids().flat_map(|block| editor.phis(block)).collect();
    // The block that has each original block's terminator in the end.
    let mut ends = editor.block_map(BlockId::NOWHERE);
    // An argument may be a call that is already replaced. An expansion only passes it on.
    editor.allow_stale_reads();
    let mut emitter = Emitter { editor, cx, inst: InstId(0), order: Vec::new() };
    for block in blocks {
        emitter.order.push(block);
        for inst in emitter.editor.take_insts(block) {
            emitter.inst = inst;
            match expand(&mut emitter) {
                Outcome::Kept => emitter.editor.place_at_end(emitter.block(), inst),
                Outcome::Removed => emitter.editor.remove(inst),
                Outcome::Replaced(value) => emitter.editor.replace(inst, value),
            }
        }
        ends[block] = emitter.block();
    }
    for phi in phis {
        emitter.editor.map_blocks(phi, |source| ends[source]);
    }
    emitter.order
}

impl Emitter<'_> {
    pub fn place(&self) -> Place {
        Place::of(self.editor, self.inst)
    }

    pub fn arguments(&self) -> Vec<Value> {
        self.editor.arguments(self.inst).to_vec()
    }

    pub fn result_type(&self) -> Type {
        self.editor[self.inst].ty
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.editor.type_of(value)
    }

    pub fn size_type(&self) -> Type {
        Type::int(self.cx.target().layout.pointer_bits(0))
    }

    fn block(&self) -> BlockId {
        self.order[self.order.len() - 1]
    }

    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.append(Inst::new(op, ty), operands).into()
    }

    fn append(&mut self, mut inst: Inst, operands: &[Value]) -> InstId {
        inst.origin = self.editor[self.inst].origin;
        self.editor.append(self.block(), inst, operands)
    }

    /// A constant of the same type as `like`.
    pub fn int(&mut self, like: Value, value: i64) -> Value {
        self.editor.int(self.type_of(like), value)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), self.type_of(left), &[left, right])
    }

    pub fn binary_with(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.int(left, right);
        self.binary(op, left, right)
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.emit(Op::ICmp(predicate), Type::I1, &[left, right])
    }

    pub fn is_nonzero(&mut self, value: Value) -> Value {
        let zero = self.int(value, 0);
        self.icmp(IntPredicate::Ne, value, zero)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, self.type_of(if_true), &[condition, if_true, if_false])
    }

    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.type_of(value) == to { value } else { self.emit(Op::Cast(op), to, &[value]) }
    }

    pub fn bitcast(&mut self, value: Value, to: Type) -> Value {
        self.cast(CastOp::BitCast, value, to)
    }

    /// With typed pointers, the same address as a pointer to `ty`.
    pub fn point_at(&mut self, pointer: Value, ty: Type) -> Value {
        self.bitcast(pointer, self.type_of(pointer).repoint(ty))
    }

    /// The scratch memory of collectives is aligned to no more than 8.
    fn access(&self, ty: Type) -> Access {
        Access::aligned(self.cx.target().layout.align(ty).unwrap_or(1).min(8))
    }

    pub fn load(&mut self, ty: Type, pointer: Value) -> Value {
        let pointer = self.point_at(pointer, ty);
        self.emit(Op::Load(self.access(ty)), ty, &[pointer])
    }

    /// One access of the whole number, which an atomic object is aligned for. It is never merged
    /// with another, moved out of a loop or answered from a stale copy.
    pub fn volatile_load(&mut self, ty: Type, pointer: Value) -> Value {
        let pointer = self.point_at(pointer, ty);
        let access = Access::aligned(ty.primitive_bits().map_or(1, |bits| bits / 8));
        let mut load = Inst::new(Op::Load(access), ty);
        load.flags = Flags::VOLATILE;
        self.append(load, &[pointer]).into()
    }

    pub fn store(&mut self, value: Value, pointer: Value) {
        let ty = self.type_of(value);
        let pointer = self.point_at(pointer, ty);
        self.emit(Op::Store(self.access(ty)), Type::VOID, &[value, pointer]);
    }

    /// Calls a function of that name and signature.
    pub fn call(
        &mut self,
        name: Symbol,
        wanted: &SignatureData,
        arguments: &[Value],
    ) -> Lowered<Value> {
        let callee = Callee::declare(self.editor, self.cx, name, wanted, self.place())?;
        let signature = SignatureData { attributes: Attributes::NONE, ..callee.signature.data() };
        let operands = [&[callee.address], arguments].concat();
        Ok(self.emit(Op::Call(signature.intern()), signature.result(), &operands))
    }

    /// Calls the overload of 1.2 that has these parameters, declared as clang would.
    pub fn builtin(
        &mut self,
        operation: Operation,
        params: &[Param],
        result: Type,
        arguments: &[Value],
    ) -> Lowered<Value> {
        let name = operation.opencl_symbol(params).expect("1.2 has this overload");
        let attributes: &[&str] = if name.builtin().is_some_and(Builtin::is_work_item_query) {
            &["convergent", "nounwind", "readnone", "willreturn"]
        } else {
            &["convergent", "nounwind"]
        };
        let types: Vec<Type> = arguments.iter().map(|&value| self.type_of(value)).collect();
        let mut wanted = signature(result, &types, attributes);
        wanted.convention = self.cx.target().function_convention();
        self.call(name, &wanted, arguments)
    }

    /// Calls `barrier` or `mem_fence`.
    pub fn synchronize(&mut self, operation: Operation, flags: u64) -> Lowered<()> {
        let flags = self.editor.int(Type::I32, flags as i64);
        self.builtin(operation, &[Element::UInt.into()], Type::VOID, &[flags])?;
        Ok(())
    }

    /// A work-item query in one dimension.
    pub fn query(&mut self, operation: Operation, dimension: Value) -> Lowered<Value> {
        self.builtin(operation, &[Element::UInt.into()], self.size_type(), &[dimension])
    }

    /// A work-item query in each dimension.
    pub fn query_all(&mut self, operation: Operation) -> Lowered<[Value; 3]> {
        let mut ask = |dimension| {
            let dimension = self.editor.int(Type::I32, dimension);
            self.query(operation, dimension)
        };
        Ok([ask(0)?, ask(1)?, ask(2)?])
    }

    /// The number of a position in a grid: `(z * sizes[1] + y) * sizes[0] + x`.
    pub fn linear(&mut self, position: &[Value], sizes: [Value; 3]) -> Value {
        let (&last, lower) = position.split_last().expect("a position has a dimension");
        let mut number = last;
        for (&index, size) in lower.iter().zip(sizes).rev() {
            let scaled = self.binary(BinaryOp::Mul, number, size);
            number = self.binary(BinaryOp::Add, scaled, index);
        }
        number
    }

    /// `if (condition) body()`
    pub fn when(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let after = self.branch_around(condition);
        body(self);
        self.continue_in(after);
    }

    /// `condition ? body() : otherwise`
    pub fn value_when(
        &mut self,
        condition: Value,
        otherwise: Value,
        body: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let before = self.block();
        let after = self.branch_around(condition);
        let made = body(self);
        let end = self.continue_in(after);
        self.emit(Op::Phi, self.type_of(made), &[made, end.into(), otherwise, before.into()])
    }

    /// Starts a block that runs only if `condition` holds. Returns the block that is to follow it.
    fn branch_around(&mut self, condition: Value) -> BlockId {
        let inside = self.editor.add_block();
        let after = self.editor.add_block();
        self.emit(Op::CondBr, Type::VOID, &[condition, inside.into(), after.into()]);
        self.order.push(inside);
        after
    }

    /// Branches to a block and goes on there. Returns the block that this ends.
    fn continue_in(&mut self, next: BlockId) -> BlockId {
        let ended = self.block();
        self.emit(Op::Br, Type::VOID, &[next.into()]);
        self.order.push(next);
        ended
    }

    /// A `do`-`while` loop. `body` maps the variables to their next values and the condition for
    /// going on. Returns their last values.
    pub fn repeat<const N: usize>(
        &mut self,
        initial: [Value; N],
        body: impl FnOnce(&mut Self, [Value; N]) -> Lowered<([Value; N], Value)>,
    ) -> Lowered<[Value; N]> {
        let header = self.editor.add_block();
        let before = self.continue_in(header);
        let phis = initial.map(|value| self.append(Inst::new(Op::Phi, self.type_of(value)), &[]));
        let (next, again) = body(self, phis.map(Value::from))?;
        let latch = self.block();
        let after = self.editor.add_block();
        self.emit(Op::CondBr, Type::VOID, &[again, header.into(), after.into()]);
        self.order.push(after);
        for (index, phi) in phis.into_iter().enumerate() {
            self.editor.set_incoming(phi, &[(initial[index], before), (next[index], latch)]);
        }
        Ok(next)
    }

    /// The lesser or the greater of two numbers. A NaN loses, as in `fmin` and `fmax`.
    pub fn extreme(&mut self, which: Extremum, old: Value, new: Value) -> Value {
        let is_better = if self.type_of(old).is_float() {
            let beats = if which.is_max { FloatPredicate::Ogt } else { FloatPredicate::Olt };
            let beats = self.emit(Op::FCmp(beats), Type::I1, &[new, old]);
            let is_nan = self.emit(Op::FCmp(FloatPredicate::Uno), Type::I1, &[old, old]);
            self.binary(BinaryOp::Or, beats, is_nan)
        } else {
            let beats = match which {
                Extremum { is_max: true, is_signed: true } => IntPredicate::Sgt,
                Extremum { is_max: true, is_signed: false } => IntPredicate::Ugt,
                Extremum { is_max: false, is_signed: true } => IntPredicate::Slt,
                Extremum { is_max: false, is_signed: false } => IntPredicate::Ult,
            };
            self.icmp(beats, new, old)
        };
        self.select(is_better, new, old)
    }
}
