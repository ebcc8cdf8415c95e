//! Constants and specialisation constants.

use rspirv::spirv::{Op as Code, SamplerAddressingMode, SamplerFilterMode};

use super::binary::{Id, Instruction};
use super::body;
use super::error::*;
use super::globals::{Entity, GlobalScope};
use super::literals::{self, can_be_set, number};
use super::stencil::Stencil;
use crate::builtins::Handle;
use crate::builtins::image_constants::SamplerMode;
use crate::ir::*;

impl GlobalScope<'_> {
    fn constant(&self, id: Id) -> Result<&Const> {
        match self.entity(id)? {
            Entity::Const(constant) | Entity::Variable { address: constant, .. } => Ok(constant),
            Entity::Sampler(..) => Err(unsupported!("a sampler in a variable or a constant")),
            _ => Err(invalid!("%{id} is not a constant")),
        }
    }

    /// A constant that has to be of that type. A pointer may differ in what it points at.
    pub fn constant_as(&self, id: Id, ty: Type) -> Result<Const> {
        let constant = self.constant(id)?.clone();
        if constant.ty == ty {
            return Ok(constant);
        }
        let is_alike = ty.is_pointer() && ty.address_space() == constant.ty.address_space();
        require!(is_alike, "%{id} has type `{}`, not `{ty}`", constant.ty);
        Ok(Const::expr(ty, Op::Cast(CastOp::BitCast), Flags::empty(), vec![constant]))
    }

    pub fn integer(&self, id: Id) -> Result<u64> {
        self.constant(id)?.as_int().ok_or_else(|| invalid!("%{id} is not a constant integer"))
    }

    pub fn define_constant(&mut self, inst: Instruction) -> Result<Entity> {
        use Code::*;
        let ty = self.ty(inst.ty)?;
        require!(ty.is_sized(), "there is no value of type `{ty}`");
        let constant = match inst.code {
            ConstantTrue | SpecConstantTrue => Const::bool(true),
            ConstantFalse | SpecConstantFalse => Const::bool(false),
            Constant | SpecConstant => number(ty, inst.operands)?,
            ConstantNull => self.null(ty),
            Undef => Const::undef(ty),
            ConstantComposite | SpecConstantComposite => {
                let count = inst.operands.len() as u64;
                require!(ty.member_count() == Some(count), "`{ty}` does not have {count} members");
                let member = |(&id, place)| self.constant_as(id, ty.member(place).unwrap_or(ty));
                let members = inst.operands.iter().zip(0..).map(member);
                Const::aggregate(ty, members.collect::<Result<_>>()?)
            }
            ConstantSampler => return Ok(Entity::Sampler(ty, sampler_bits(inst)?)),
            SpecConstantOp => self.evaluate(inst.operation()?, ty)?,
            SizeOf => self.evaluate(inst, ty)?,
            _ => return Err(unsupported!("{inst} outside a function")),
        };
        require!(constant.ty == ty, "{inst} cannot have type `{ty}`");
        let spec_id = self.index.decorations(inst.id).spec_id.filter(|_| can_be_set(inst));
        let Some((id, text)) = spec_id.and_then(|id| self.spec_constants.get_key_value(&id)) else {
            return Ok(Entity::Const(constant));
        };
        literals::given_value(*id, ty, text).map(Entity::Const)
    }

    /// clang's header has all bits set in `CLK_NULL_EVENT` and in `CLK_NULL_RESERVE_ID`.
    fn null(&self, ty: Type) -> Const {
        if !matches!(Handle::of(ty), Some(Handle::DeviceEvent | Handle::ReserveId)) {
            return Const::zero(ty);
        }
        let all_ones = Const::int(self.context.source.size_type, -1);
        Const::expr(ty, Op::Cast(CastOp::IntToPtr), Flags::empty(), vec![all_ones])
    }

    /// As in OpenCL, it is an error to set a constant that the module lacks.
    pub fn check_spec_ids(&self) -> Result {
        let settable = self.index.globals.iter().filter(|inst| can_be_set(**inst));
        let known = settable.filter_map(|inst| self.index.decorations(inst.id).spec_id);
        let missing = literals::missing_spec_ids(self.spec_constants, known);
        missing.into_iter().next().map_or(Ok(()), Err)
    }

    /// Translates the operation as in a function, and folds the instructions that it becomes.
    fn evaluate(&self, operation: Instruction, ty: Type) -> Result<Const> {
        let stencil = Stencil::of_operation(self.index, operation)?;
        let meanings = self.bind(&stencil.ids, |id| id == operation.id)?;
        let function = body::translate_operation(&stencil.words, &meanings, ty, self.context)?;
        let mut results: Vec<Const> = Vec::new();
        for id in function.inst_ids() {
            let Inst { op, ty, flags, .. } = function[id];
            let operand = |&value: &Value| match value.as_inst() {
                Some(inst) => results.get(inst.index()),
                None => function.as_const(value),
            };
            let operands: Option<Vec<&Const>> = function.operands(id).iter().map(operand).collect();
            let Some(operands) = operands else { break };
            let folded = || crate::ir::fold::fold(op, ty, &operands, &self.context.target);
            let result = match op {
                Op::Ret => return Ok(operands[0].clone()),
                _ if let Some(constant) = folded() => constant,
                _ if is_division(op) && operands.iter().all(|operand| is_plain(operand)) => {
                    Const::undef(ty)
                }
                _ if is_expression(op) => {
                    let flags = flags & Flags::INBOUNDS;
                    Const::expr(ty, op, flags, operands.into_iter().cloned().collect())
                }
                _ => break,
            };
            results.push(result);
        }
        Err(unsupported!("{operation} on these constants"))
    }
}

/// Of plain numbers, only a division by zero or one that overflows does not fold.
fn is_division(op: Op) -> bool {
    use BinaryOp::*;
    matches!(op, Op::Binary(UDiv | SDiv | URem | SRem))
}

fn is_plain(constant: &Const) -> bool {
    !matches!(constant.kind, ConstKind::Expr(_) | ConstKind::Global(_))
        && constant.children().iter().all(is_plain)
}

/// Whether every version of LLVM has this operation as a constant expression.
fn is_expression(op: Op) -> bool {
    use CastOp::*;
    matches!(op, Op::Gep(_) | Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor))
        || matches!(op, Op::Cast(BitCast | AddrSpaceCast | PtrToInt | IntToPtr | Trunc))
}

/// The `CLK_*` values of clang's header.
fn sampler_bits(inst: Instruction) -> Result<u32> {
    let mode = SamplerMode {
        addressing: inst.choice(0, SamplerAddressingMode::from_u32)?,
        is_normalized: inst.word(1)? != 0,
        filter: inst.choice(2, SamplerFilterMode::from_u32)?,
    };
    Ok(mode.bits())
}
