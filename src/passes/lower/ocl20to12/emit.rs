//! Writing the code that stands for a builtin, which may have branches and loops.

use super::super::calls::{Callee, signature};
use crate::builtins::{Param, mangle};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::spaces::has_spir_spaces;

pub type Lowered<T> = Result<T, Box<Diagnostic>>;

/// Appends to one block after another.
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

/// Lets `expand` write code in the place of each instruction. Returns the order of the blocks.
pub fn expand_all(
    editor: &mut Editor,
    cx: &dyn Context,
    mut expand: impl FnMut(&mut Emitter) -> Outcome,
) -> Vec<BlockId> {
    let blocks = editor.block_ids();
    let phis: Vec<InstId> = editor.block_ids().flat_map(|block| editor.phis(block)).collect();
    let mut emitter = Emitter { editor, cx, inst: InstId(0), order: Vec::new() };
    let mut ends = Vec::new();
    for block in blocks {
        emitter.order.push(block);
        for inst in std::mem::take(&mut emitter.editor[block].insts) {
            emitter.inst = inst;
            match expand(&mut emitter) {
                Outcome::Kept => {
                    let block = emitter.block();
                    emitter.editor[block].insts.push(inst);
                }
                Outcome::Removed => emitter.editor.remove(inst),
                Outcome::Replaced(value) => emitter.editor.replace(inst, value),
            }
        }
        ends.push(emitter.block());
    }
    for phi in phis {
        for source in emitter.editor.operands_mut(phi).iter_mut().skip(1).step_by(2) {
            *source = source.as_block().map_or(*source, |block| ends[block.index()].into());
        }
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
        let mut inst = Inst::new(op, ty);
        inst.origin = self.editor[self.inst].origin;
        self.editor.append(self.block(), inst, operands).into()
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

    pub fn point_at(&mut self, pointer: Value, ty: Type) -> Value {
        self.bitcast(pointer, self.type_of(pointer).repoint(ty))
    }

    fn access(&self, ty: Type) -> Access {
        Access::aligned(self.cx.target().layout.align(ty).unwrap_or(1).min(8))
    }

    pub fn load(&mut self, ty: Type, pointer: Value) -> Value {
        let pointer = self.point_at(pointer, ty);
        self.emit(Op::Load(self.access(ty)), ty, &[pointer])
    }

    pub fn store(&mut self, value: Value, pointer: Value) {
        let ty = self.type_of(value);
        let pointer = self.point_at(pointer, ty);
        self.emit(Op::Store(self.access(ty)), Type::VOID, &[value, pointer]);
    }

    /// Calls a function of that name and signature.
    pub fn call(
        &mut self,
        name: &str,
        wanted: &SignatureData,
        arguments: &[Value],
    ) -> Lowered<Value> {
        let callee = Callee::declare(self.editor, self.cx, name, wanted, self.place())?;
        let signature = SignatureData { attributes: Attributes::NONE, ..callee.signature.data() };
        let operands = [&[callee.address], arguments].concat();
        Ok(self.emit(Op::Call(signature.intern()), signature.result(), &operands))
    }

    /// Calls a builtin of 1.2.
    pub fn builtin(
        &mut self,
        name: &str,
        params: &[Param],
        result: Type,
        arguments: &[Value],
    ) -> Lowered<Value> {
        let types: Vec<Type> = arguments.iter().map(|&value| self.type_of(value)).collect();
        let attributes = ["convergent", "nounwind", "readnone", "willreturn"];
        let is_query = name.starts_with("get_");
        let mut wanted = signature(result, &types, &attributes[..if is_query { 4 } else { 2 }]);
        wanted.convention = subroutine_convention(self.cx.target());
        self.call(&mangle(name, params), &wanted, arguments)
    }

    /// Calls `barrier` or `mem_fence`.
    pub fn synchronize(&mut self, name: &str, flags: u64) -> Lowered<()> {
        let flags = self.editor.int(Type::I32, flags as i64);
        self.builtin(name, &[Param::Scalar("j")], Type::VOID, &[flags]).map(drop)
    }

    /// A work-item query in each dimension.
    pub fn query(&mut self, name: &str) -> Lowered<[Value; 3]> {
        let mut ask = |dimension| {
            let dimension = self.editor.int(Type::I32, dimension);
            self.builtin(name, &[Param::Scalar("j")], self.size_type(), &[dimension])
        };
        Ok([ask(0)?, ask(1)?, ask(2)?])
    }

    /// The number of a position in a grid. The sizes of the dimensions below its last count.
    pub fn linear(&mut self, position: &[Value], sizes: [Value; 3]) -> Value {
        let mut dimensions = position.iter().copied().zip(sizes).rev();
        let (last, _) = dimensions.next().expect("a position has a dimension");
        dimensions.fold(last, |above, (index, size)| {
            let scaled = self.binary(BinaryOp::Mul, above, size);
            self.binary(BinaryOp::Add, scaled, index)
        })
    }

    /// Runs `body` only if `condition` holds. If that makes a value, so does this, with the
    /// second of the pair standing in for it otherwise.
    pub fn when(
        &mut self,
        condition: Value,
        body: impl FnOnce(&mut Self) -> Option<(Value, Value)>,
    ) -> Option<Value> {
        let (from, inside, after) =
            (self.block(), self.editor.add_block(), self.editor.add_block());
        self.emit(Op::CondBr, Type::VOID, &[condition, inside.into(), after.into()]);
        self.order.push(inside);
        let (values, end) = (body(self), self.block());
        self.emit(Op::Br, Type::VOID, &[after.into()]);
        self.order.push(after);
        let (made, otherwise) = values?;
        Some(self.emit(Op::Phi, self.type_of(made), &[made, end.into(), otherwise, from.into()]))
    }

    /// A `do`-`while` loop. `body` maps the variables to their next values and the condition for
    /// going on. Returns their last values.
    pub fn repeat<const N: usize>(
        &mut self,
        initial: [Value; N],
        body: impl FnOnce(&mut Self, [Value; N]) -> Lowered<([Value; N], Value)>,
    ) -> Lowered<[Value; N]> {
        let (from, top) = (self.block(), self.editor.add_block());
        self.emit(Op::Br, Type::VOID, &[top.into()]);
        self.order.push(top);
        let phis = initial.map(|value| self.emit(Op::Phi, self.type_of(value), &[]));
        let (next, again) = body(self, phis)?;
        let (end, after) = (self.block(), self.editor.add_block());
        self.emit(Op::CondBr, Type::VOID, &[again, top.into(), after.into()]);
        self.order.push(after);
        for (index, phi) in phis.into_iter().filter_map(Value::as_inst).enumerate() {
            self.editor.set_operands(phi, &[initial[index], from.into(), next[index], end.into()]);
        }
        Ok(next)
    }

    /// The lesser or the greater of two numbers. A NaN loses, as in `fmin` and `fmax`.
    pub fn extreme(&mut self, is_max: bool, is_signed: bool, old: Value, new: Value) -> Value {
        use {
            FloatPredicate::*,
            IntPredicate::{Sgt, Slt},
        };
        let is_better = if self.type_of(old).is_float() {
            let beats = self.emit(Op::FCmp(if is_max { Ogt } else { Olt }), Type::I1, &[new, old]);
            let is_nan = self.emit(Op::FCmp(Uno), Type::I1, &[old, old]);
            self.binary(BinaryOp::Or, beats, is_nan)
        } else {
            let predicates =
                if is_signed { [Slt, Sgt] } else { [IntPredicate::Ult, IntPredicate::Ugt] };
            self.icmp(predicates[usize::from(is_max)], new, old)
        };
        self.select(is_better, new, old)
    }
}

pub fn subroutine_convention(target: &Target) -> Option<Symbol> {
    has_spir_spaces(target).then(|| Symbol::new("spir_func"))
}

/// Whether the scalar with this code in a mangled name is a signed integer.
pub fn is_signed(code: &str) -> bool {
    matches!(code, "a" | "c" | "s" | "i" | "l" | "x")
}
