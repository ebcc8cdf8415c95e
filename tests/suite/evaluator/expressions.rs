//! Every result of an expression: a function of one block, which only computes, stores and returns.
//!
//! An instruction is evaluated when it is used. If it depends on `undef`, each use chooses anew.

use respin::internal::ir::*;

use super::choices::{Choices, every_result};
use super::compute::{Computer, Operation, Reading};
use super::intrinsics::base_name;
use super::memory::Memory;
use super::{Halt, Stop, Val, floats};

/// The addresses of the one object in memory, and of its end.
pub const OBJECT: std::ops::RangeInclusive<u64> = 0x1000..=0x1400;

#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub layout: &'a DataLayout,
    pub reading: Reading,
}

/// Every list of values that the function may store and return.
pub fn outcomes(machine: Machine, function: &Function, inputs: &[Val]) -> Result<Vec<Val>, Stop> {
    let memory = Memory::with_bounds_only(OBJECT);
    let Machine { layout, reading } = machine;
    let run = |choices: &mut Choices| {
        let computer = Computer { layout, reading, memory: &memory, choices };
        let settled = function.inst_map(None);
        let mut evaluation = Evaluation { computer, function, inputs, settled, undefs: 0 };
        evaluation.values(&observed(function)).map(Val::List)
    };
    every_result(run).map_err(|Halt { stop, cause }| {
        assert_ne!(stop, Stop::Unsupported, "the evaluator lacks {cause}");
        stop
    })
}

/// Whether all that `after` may do, `before` may do too. `None` if that cannot be told.
pub fn refines(
    machine: Machine,
    before: &Function,
    after: &Function,
    inputs: &[Val],
) -> Option<bool> {
    let allowed = match outcomes(machine, before, inputs) {
        Ok(allowed) => allowed,
        Err(Stop::UndefinedBehaviour) => return Some(true),
        Err(_) => return None,
    };
    let types: Vec<Type> = observed(before).iter().map(|&value| before.type_of(value)).collect();
    let ty = Type::new(TypeKind::Struct { fields: &types, packed: false });
    match outcomes(machine, after, inputs) {
        Ok(results) => {
            Some(results.iter().all(|new| allowed.iter().any(|old| allows(ty, old, new))))
        }
        Err(Stop::UndefinedBehaviour) => Some(false),
        Err(_) => None,
    }
}

fn allows(ty: Type, old: &Val, new: &Val) -> bool {
    match (old, new) {
        (Val::Poison, _) => true,
        (Val::SomeNan, &Val::Bits(bits)) => floats::decode(ty, bits).is_nan(),
        (Val::List(old), Val::List(new)) => {
            (0..).zip(old.iter().zip(new)).all(|(i, (a, b))| allows(ty.member(i).unwrap(), a, b))
        }
        _ => old == new,
    }
}

/// What a function stores and returns.
fn observed(function: &Function) -> Vec<Value> {
    let insts = function[BlockId(0)].insts.iter();
    let effects = insts.filter(|&&inst| matches!(function[inst].op, Op::Store(_) | Op::Ret));
    effects.map(|&inst| function.operands(inst)[0]).collect()
}

fn constant(value: &Const) -> Val {
    super::instructions::literal(value).unwrap_or_else(|| panic!("cannot evaluate {value:?}"))
}

/// One run, with one list of choices.
struct Evaluation<'a> {
    computer: Computer<'a>,
    function: &'a Function,
    inputs: &'a [Val],
    /// The results that depend on no `undef`.
    settled: InstMap<Option<Val>>,
    /// How many `undef`s have been chosen, and not frozen since.
    undefs: u32,
}

impl Evaluation<'_> {
    fn values(&mut self, values: &[Value]) -> Result<Vec<Val>, Halt> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn value(&mut self, value: Value) -> Result<Val, Halt> {
        let ty = self.function.type_of(value);
        match value.kind() {
            ValueKind::Param(index) => self.choose_undefs(ty, &self.inputs[index as usize]),
            ValueKind::Const(id) => self.choose_undefs(ty, &constant(&self.function[id])),
            ValueKind::Inst(inst) => {
                if let Some(result) = &self.settled[inst] {
                    return Ok(result.clone());
                }
                let undefs_before = self.undefs;
                let result = self.instruction(inst)?;
                if self.function[inst].op == Op::Freeze {
                    self.undefs = undefs_before;
                }
                if self.undefs == undefs_before {
                    self.settled[inst] = Some(result.clone());
                }
                Ok(result)
            }
            ValueKind::Block(_) => unreachable!(),
        }
    }

    fn choose_undefs(&mut self, ty: Type, value: &Val) -> Result<Val, Halt> {
        value.map_scalars(ty, &mut |ty, scalar| {
            self.undefs += u32::from(scalar.is_open());
            self.computer.choices.settle(ty, scalar)
        })
    }

    fn instruction(&mut self, inst: InstId) -> Result<Val, Halt> {
        let function = self.function;
        let Inst { op, ty, flags, .. } = function[inst];
        if op == Op::ShuffleVector {
            return self.shuffle(inst);
        }
        let (name, operands) = match function.callee(inst) {
            Some(callee) => (base_name(callee.as_str()).unwrap(), function.arguments(inst)),
            None => (op.keyword(), function.operands(inst)),
        };
        let types: Vec<Type> = operands.iter().map(|&value| function.type_of(value)).collect();
        let operation = Operation { name, op, flags, operands: &types, result: ty };
        let inputs = match self.reassociated(inst, operation)? {
            Some(inputs) => inputs,
            None => self.values(operands)?,
        };
        self.computer.compute(operation, inputs)
    }

    /// As in LLVM's own folder, two copies of one lane are two uses of it.
    fn shuffle(&mut self, inst: InstId) -> Result<Val, Halt> {
        let function = self.function;
        let operands = function.operands(inst);
        let mut vectors = self.values(&operands[..2])?;
        let mask = constant(function.as_const(operands[2]).unwrap());
        let mut lanes = Vec::new();
        for (place, entry) in mask.members().iter().enumerate() {
            if let Val::Bits(index) = *entry
                && mask.members()[..place].contains(entry)
            {
                let side = index as usize / vectors[0].members().len();
                vectors[side] = self.value(operands[side])?;
            }
            lanes.push(self.computer.shuffled_lane(entry, &vectors));
        }
        self.choose_undefs(function[inst].ty, &Val::List(lanes))
    }

    /// With `reassoc` on both, `(x op a) op b` may also be `x op (a op b)`. If this run chooses so,
    /// these are the two operands.
    fn reassociated(
        &mut self,
        inst: InstId,
        operation: Operation,
    ) -> Result<Option<Vec<Val>>, Halt> {
        let function = self.function;
        let Some(outer) = function.as_binary(inst) else { return Ok(None) };
        let Some(inner_inst) = outer.left.as_inst() else { return Ok(None) };
        let is_allowed = function[inner_inst].op == operation.op
            && (function[inner_inst].flags & operation.flags).contains(Flags::REASSOC);
        if !is_allowed || !self.computer.choices.either() {
            return Ok(None);
        }
        let inner = function.as_binary(inner_inst).unwrap();
        let a_and_b = self.values(&[inner.right, outer.right])?;
        let joined = self.computer.compute(operation, a_and_b)?;
        Ok(Some(vec![self.value(inner.left)?, joined]))
    }
}
