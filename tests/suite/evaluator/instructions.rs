//! Executes one instruction.

use respin::internal::ir::*;

use super::accesses::Address;
use super::compute::{Operation, check_supported};
use super::memory::{Label, Life};
use super::run::Run;
use super::value::{fill, poison, undef};
use super::{Halt, Val, too_open, undefined, unsupported};

const MAX_STACK_OBJECT: u64 = 1 << 16;

/// The value of a constant that needs no addresses and no computation.
pub fn literal(constant: &Const) -> Option<Val> {
    let ty = constant.ty;
    Some(match &constant.kind {
        ConstKind::Int(bits) | ConstKind::Float(bits) => Val::Bits(*bits),
        ConstKind::Wide(number) if ty.is_int() => Val::Wide((**number).clone()),
        ConstKind::Zero => fill(ty, &mut |_| Val::Bits(0)),
        ConstKind::Undef => undef(ty),
        ConstKind::Poison => poison(ty),
        ConstKind::Bytes(bytes) => {
            Val::List(bytes.iter().map(|&it| Val::Bits(it.into())).collect())
        }
        ConstKind::Aggregate(members) => {
            Val::List(members.iter().map(literal).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

impl Run<'_> {
    pub fn step(&mut self) -> Result<(), Halt> {
        let function = self.frame().function();
        let inst = self.frame().inst();
        let Inst { op, ty, flags, .. } = function[inst];
        let operands = function.operands(inst);
        let result = match op {
            Op::Br | Op::CondBr | Op::Switch => {
                let target = self.branch_target(function, inst)?;
                return self.jump(target);
            }
            Op::Ret => {
                let result = self.values(operands)?.pop();
                return self.leave(result.unwrap_or(Val::Poison));
            }
            Op::Call(_) => return self.call(inst),
            Op::Unreachable => return undefined("`unreachable` is reached"),
            Op::Debug(..) => Val::Poison,
            Op::Alloca(element, align) => self.alloca(inst, element, align)?,
            Op::Load(access)
            | Op::Store(access)
            | Op::AtomicRmw(_, access)
            | Op::CmpXchg(_, access) => self.access(function, inst, access)?,
            Op::Fence(access) => {
                self.races.fence(self.current, access.ordering.unwrap());
                Val::Poison
            }
            _ if op.is_computation() => {
                let types: Vec<Type> = operands.iter().map(|&it| function.type_of(it)).collect();
                let inputs = self.values(operands)?;
                let name = op.keyword();
                self.compute(Operation { name, op, flags, operands: &types, result: ty }, inputs)?
            }
            _ => return unsupported(format!("the instruction `{}`", op.keyword())),
        };
        self.advance(result);
        Ok(())
    }

    /// Gives the current instruction its result, and moves on to the next.
    pub fn advance(&mut self, result: Val) {
        let frame = self.frame_mut();
        let inst = frame.inst();
        frame.results[inst] = result;
        frame.position += 1;
    }

    pub fn value(&mut self, value: Value) -> Result<Val, Halt> {
        let frame = self.frame();
        match value.kind() {
            ValueKind::Inst(inst) => Ok(frame.results[inst].clone()),
            ValueKind::Param(index) => Ok(frame.arguments[index as usize].clone()),
            ValueKind::Const(id) => self.constant(&frame.function()[id]),
            ValueKind::Block(_) => unreachable!("a block is no value"),
        }
    }

    pub fn values(&mut self, values: &[Value]) -> Result<Vec<Val>, Halt> {
        let mut results = Vec::with_capacity(values.len());
        for &value in values {
            results.push(self.value(value)?);
        }
        Ok(results)
    }

    pub fn constant(&mut self, constant: &Const) -> Result<Val, Halt> {
        if let Some(value) = literal(constant) {
            return Ok(value);
        }
        check_supported(constant.ty)?;
        let mut children = Vec::new();
        for child in constant.children() {
            children.push(self.constant(child)?);
        }
        match &constant.kind {
            ConstKind::Global(name) => self.address_of(*name),
            ConstKind::Aggregate(_) => Ok(Val::List(children)),
            ConstKind::Expr(expression) => {
                let ConstExpr { op, flags, ref operands, .. } = **expression;
                let types: Vec<Type> = operands.iter().map(|operand| operand.ty).collect();
                let name = op.keyword();
                let operation =
                    Operation { name, op, flags, operands: &types, result: constant.ty };
                self.compute(operation, children)
            }
            ConstKind::Metadata(_) => Ok(Val::Bits(0)),
            _ => unsupported(format!("the constant {:?}", constant.kind)),
        }
    }

    fn branch_target(&mut self, function: &Function, inst: InstId) -> Result<BlockId, Halt> {
        let Some(tested) = function.tested_value(inst) else {
            return Ok(function.as_br(inst).unwrap());
        };
        let number = match self.value(tested)? {
            known @ (Val::Bits(_) | Val::Wide(_)) => known,
            // In the source, the open bits may be those of a `freeze`.
            open if open.is_open() && self.is_source() => return too_open("a branch on a choice"),
            _ => return undefined("a branch on poison or undef"),
        };
        if let Some(branch) = function.as_cond_br(inst) {
            return Ok(if number == Val::Bits(1) { branch.if_true } else { branch.if_false });
        }
        let switch = function.as_switch(inst).unwrap();
        let is_number = |case| function.as_const(case).and_then(literal).as_ref() == Some(&number);
        let case = switch.cases().find(|&(case, _)| is_number(case));
        Ok(case.map_or(switch.default, |(_, target)| target))
    }

    /// All the phis of the target read their values before any of them changes.
    fn jump(&mut self, target: BlockId) -> Result<(), Halt> {
        let function = self.frame().function();
        let from = self.frame().block;
        let mut arriving = Vec::new();
        for phi in function.phis(target) {
            let (value, _) = function.incoming(phi).find(|&(_, block)| block == from).unwrap();
            arriving.push(self.value(value)?);
        }
        let frame = self.frame_mut();
        frame.routine.order.count_iteration(from, target, &mut frame.iterations);
        frame.block = target;
        frame.position = 0;
        for value in arriving {
            self.advance(value);
        }
        Ok(())
    }

    fn alloca(&mut self, inst: InstId, element: Type, align: Align) -> Result<Val, Halt> {
        let function = self.frame().function();
        let count = match self.values(function.operands(inst))?[..] {
            [] => 1,
            [Val::Bits(count)] => count,
            _ => return undefined("an `alloca` of poison or undef size"),
        };
        let Some(element_size) = self.layout().alloc_size(element) else {
            return unsupported(format!("the size of {element}"));
        };
        let size = element_size.saturating_mul(count);
        if size > MAX_STACK_OBJECT {
            return too_open("an `alloca` that may not fit on the stack");
        }
        let align = align.bytes().or(self.layout().align(element)).unwrap();
        let space = function[inst].ty.address_space().unwrap();
        let pointer = self.memory.allocate(Label::Stack, space, size, align);
        if self.frame().routine.dormant_allocas.contains(inst) {
            self.memory[pointer.object].life = Life::Dormant;
        }
        self.frame_mut().stack_objects.push(pointer.object);
        Ok(Val::Pointer(pointer))
    }

    /// A load, a store or an atomic instruction.
    fn access(&mut self, function: &Function, inst: InstId, access: Access) -> Result<Val, Halt> {
        let Inst { op, ty: result_type, flags, .. } = function[inst];
        let pointer_operand = function.accessed_pointer(inst).unwrap();
        let pointer = self.value(pointer_operand)?;
        // What is stored, combined with memory, or expected and exchanged.
        let mut operands = function.operands(inst).to_vec();
        operands.remove(op.pointer_position().unwrap());
        let ty = operands.first().map_or(result_type, |&operand| function.type_of(operand));
        let inputs = self.values(&operands)?;
        let at = Address {
            align: access.align.bytes().or(self.layout().align(ty)).unwrap_or(1),
            ordering: access.ordering,
            tbaa: function.attachment(inst, "tbaa"),
            ..Address::new(&pointer, function.type_of(pointer_operand))
        };
        if flags.contains(Flags::VOLATILE) {
            let values: Vec<(Type, &Val)> = inputs.iter().map(|input| (ty, input)).collect();
            self.note_volatile(op.keyword(), &[&pointer], &values);
        }
        match op {
            Op::Load(_) => {
                let loaded = self.load(at, ty)?;
                self.hold_to_metadata(function, inst, loaded)
            }
            Op::Store(_) => self.store(at, ty, &inputs[0]).map(|()| Val::Poison),
            Op::AtomicRmw(op, _) => self.modify(at, op, ty, &inputs[0]),
            _ => {
                let (old, is_replaced) = self.compare_exchange(at, ty, &inputs[0], &inputs[1])?;
                Ok(Val::List(vec![old, Val::Bits(is_replaced.into())]))
            }
        }
    }
}
