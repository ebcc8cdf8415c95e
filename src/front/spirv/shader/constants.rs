//! Constants and specialisation constants.
//!
//! A constant is *plain* if the IR has its value, and otherwise [declared](ConstKind::Declared). A
//! specialisation constant is plain once the user has fixed all that it depends on. It is then
//! written anew as an ordinary constant, with the same id.

use rspirv::spirv::Op as Code;

use super::operations::{Native, native};
use super::scope::{Entry, Meaning, ShaderScope, content_symbol};
use super::types::{TypeInfo, is_unmodelled};
use crate::front::spirv::binary::{Id, Instruction};
use crate::front::spirv::error::*;
use crate::front::spirv::literals::{can_be_set, given_value, number};
use crate::ir::fold::fold;
use crate::ir::*;

/// No plain constant has more parts. A few words can describe any number, as parts may be shared.
const MAX_WEIGHT: u64 = 1 << 12;

impl ShaderScope<'_> {
    /// Defines and lists a constant, or anything else of which passes know only the type.
    pub fn add_constant(&mut self, inst: Instruction) -> Result {
        let ty = self.value_type(inst.ty)?;
        let weight = self.weight(inst);
        let is_known = inst.code == Code::Undef || !is_unmodelled(ty.ty) && weight <= MAX_WEIGHT;
        let plain = if is_known { self.plain_value(inst, ty.ty)? } else { None };
        let Some(constant) = plain else { return self.add_declared(inst, ty) };
        require!(constant.ty == ty.ty, "{inst} cannot have type `{}`", ty.ty);
        match inst.code {
            Code::SpecConstantComposite => {
                self.list_new(Code::ConstantComposite, inst.ty, inst.id, inst.operands, true);
            }
            Code::SpecConstantCompositeReplicateEXT => {
                let code = Code::ConstantCompositeReplicateEXT;
                self.list_new(code, inst.ty, inst.id, inst.operands, true);
            }
            _ if can_be_set(inst) || inst.code == Code::SpecConstantOp => {
                self.list_value(inst.ty, inst.id, &constant, ty.is_signed)?;
            }
            _ => self.list(inst)?,
        }
        // A `SpecId` has gone by now.
        let decorations = self.index.decorations.get(inst.id);
        let is_decorated =
            decorations.is_some_and(|own| own.builtin.is_some() || !own.marks.is_empty());
        // An index into a struct, or a scope, must be an `OpConstant`.
        let is_null_number = inst.code == Code::ConstantNull && ty.ty.is_int();
        if !is_decorated && !is_null_number {
            self.shader.constant_ids.entry((constant.clone(), ty.is_signed)).or_insert(inst.id);
        }
        // Only an integer can be an operand of a type.
        let digest = u128::from(ty.digest) << 64 | u128::from(constant.as_int().unwrap_or(0));
        let meaning = Meaning::Value { constant, is_signed: ty.is_signed, is_ordered: false };
        self.define(inst.id, Entry { meaning, digest, weight })
    }

    fn add_declared(&mut self, inst: Instruction, ty: TypeInfo) -> Result {
        if let Some(id) = self.given_spec_id(inst) {
            let error = unsupported!("setting specialisation constant {id}, of a storage type,");
            return Err(error);
        }
        let digest = self.distinct_digest(inst, "")?;
        let name = self.index.name(inst.id);
        let symbol = content_symbol(name.as_deref().unwrap_or("constant"), digest as u64);
        self.shader.symbol_ids.insert(symbol, inst.id);
        let is_signed = ty.is_signed;
        let constant = Const { ty: ty.ty, kind: ConstKind::Declared { symbol, is_signed } };
        // An untyped variable does not say what is in it.
        let is_ordered = inst.code == Code::UntypedVariableKHR;
        let meaning = Meaning::Value { constant, is_signed, is_ordered };
        self.define(inst.id, Entry { meaning, digest, weight: 1 })?;
        self.list(inst)
    }

    fn weight(&self, inst: Instruction) -> u64 {
        let weight_of = |&id: &Id| self.entries.get(id).map_or(0, |entry| entry.weight);
        let members = || inst.operands.iter().map(weight_of).fold(1, u64::saturating_add);
        match inst.code {
            Code::ConstantComposite | Code::SpecConstantComposite => members(),
            Code::ConstantCompositeReplicateEXT | Code::SpecConstantCompositeReplicateEXT => {
                let count = self.type_info(inst.ty).ok().and_then(|info| info.ty.member_count());
                members().saturating_mul(count.unwrap_or(1))
            }
            _ => 1,
        }
    }

    /// The `SpecId` of a constant, if the user has given it a value.
    fn given_spec_id(&self, inst: Instruction) -> Option<u32> {
        let id = self.index.decorations.get(inst.id)?.spec_id?;
        (can_be_set(inst) && self.spec_constants.contains_key(&id)).then_some(id)
    }

    fn plain_value(&self, inst: Instruction, ty: Type) -> Result<Option<Const>> {
        use Code::*;
        Ok(match inst.code {
            ConstantTrue | ConstantFalse => Some(Const::bool(inst.code == ConstantTrue)),
            Constant => Some(number(ty, inst.operands)?),
            ConstantNull => Some(Const::zero(ty)),
            Undef => Some(Const::undef(ty)),
            ConstantComposite | SpecConstantComposite => self.composite(ty, inst.operands)?,
            ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => {
                let count = ty.member_count().unwrap_or(0) as usize;
                self.composite(ty, &vec![inst.word(0)?; count])?
            }
            SpecConstantOp => self.evaluate(inst.operation()?, ty).filter(is_made_of_numbers),
            _ => match self.given_spec_id(inst) {
                Some(id) => Some(given_value(id, ty, &self.spec_constants[&id])?),
                None => None,
            },
        })
    }

    fn constant(&self, id: Id) -> Option<&Const> {
        match self.meaning(id)? {
            Meaning::Value { constant, .. } => Some(constant),
            _ => None,
        }
    }

    pub fn is_plain_constant(&self, id: Id) -> bool {
        self.constant(id).is_some_and(is_plain)
    }

    /// A constant that has to be of that type.
    pub fn constant_as(&self, id: Id, ty: Type) -> Result<&Const> {
        let constant = self.constant(id).ok_or_else(|| invalid!("%{id} is not a constant"))?;
        require!(constant.ty == ty, "%{id} has type `{}`, not `{ty}`", constant.ty);
        Ok(constant)
    }

    fn composite(&self, ty: Type, ids: &[Id]) -> Result<Option<Const>> {
        let count = ids.len() as u64;
        require!(ty.member_count() == Some(count), "`{ty}` does not have {count} members");
        let member = |(&id, place)| self.constant_as(id, ty.member(place).unwrap_or(ty)).cloned();
        let members = ids.iter().zip(0..).map(member).collect::<Result<Vec<_>>>()?;
        Ok(members.iter().all(is_plain).then(|| Const::aggregate(ty, members)))
    }

    /// The result of an operation on plain constants. Without one it stays for the driver to do.
    fn evaluate(&self, operation: Instruction, ty: Type) -> Option<Const> {
        let operand = |index: usize| {
            self.constant(*operation.operands.get(index)?).filter(|constant| is_plain(constant))
        };
        let target = &self.translation.module.target;
        let first = operand(0)?;
        let result = match operation.code {
            Code::CompositeExtract => {
                let path = operation.rest(1);
                path.iter().try_fold(first.clone(), |part, &index| part.member(index.into()))?
            }
            Code::CompositeInsert => {
                let (vector, &[lane]) = (operand(1)?, operation.rest(2)) else { return None };
                let own = |at: u32| {
                    if at == lane { Some(first.clone()) } else { vector.member(at.into()) }
                };
                vector_of(ty, (0..vector.ty.lanes()?).map(own))?
            }
            Code::VectorShuffle => {
                let (second, count) = (operand(1)?, first.ty.lanes()?);
                let own = |&lane: &u32| match lane.checked_sub(count) {
                    None => first.member(lane.into()),
                    Some(lane) => second.member(lane.into()),
                };
                vector_of(ty, operation.rest(2).iter().map(own))?
            }
            Code::Select => {
                let operands = [first, operand(1)?, operand(2)?];
                let fits = [Type::I1, ty.with_scalar(Type::I1)].contains(&first.ty)
                    && operands[1..].iter().all(|operand| operand.ty == ty);
                if fits { fold(Op::Select, ty, &operands, target)? } else { return None }
            }
            Code::SMod => signed_modulo(first, operand(1)?)?,
            code => {
                // Shaders have no float arithmetic here, and conversions may round in any way.
                if !first.ty.scalar().is_int() || first.ty.with_scalar(ty.scalar()) != ty {
                    return None;
                }
                match native(code, first.ty, ty)? {
                    Native::Same => first.clone(),
                    Native::Unary(op @ Op::Cast(_)) => fold(op, ty, &[first], target)?,
                    Native::Negation => {
                        fold(Op::Binary(BinaryOp::Sub), ty, &[&Const::zero(ty), first], target)?
                    }
                    Native::Complement => {
                        fold(Op::Binary(BinaryOp::Xor), ty, &[first, &Const::int(ty, -1)], target)?
                    }
                    Native::Binary(op) | Native::Shift(op) => {
                        let second = operand(1).filter(|second| second.ty == first.ty)?;
                        fold(op, ty, &[first, second], target)?
                    }
                    Native::Unary(_) => return None,
                }
            }
        };
        Some(result).filter(|result| result.ty == ty)
    }

    /// Lists a number or a vector of numbers under `id`.
    fn list_value(&mut self, ty: Id, id: Id, value: &Const, is_signed: bool) -> Result {
        let Some(lanes) = value.ty.lanes() else {
            self.list_number(ty, id, value, is_signed);
            return Ok(());
        };
        let lane_type = self.index.definition(ty)?.word(0)?;
        let mut lane_ids = Vec::new();
        for lane in (0..lanes).filter_map(|lane| value.member(lane.into())) {
            let free = self.listing.bound;
            let known = *self.shader.constant_ids.entry((lane.clone(), is_signed)).or_insert(free);
            if known == free {
                self.listing.bound += 1;
                self.list_number(lane_type, free, &lane, is_signed);
            }
            lane_ids.push(known);
        }
        self.list_new(Code::ConstantComposite, ty, id, &lane_ids, true);
        Ok(())
    }

    fn list_number(&mut self, ty: Id, id: Id, value: &Const, is_signed: bool) {
        let bits = match value.kind {
            // A narrow signed literal fills its word with its sign.
            ConstKind::Int(_) if is_signed => value.as_signed().unwrap_or(0) as u64,
            ConstKind::Int(bits) | ConstKind::Float(bits) => bits,
            _ => 0,
        };
        let words = [bits as u32, (bits >> 32) as u32];
        let (code, literal) = match value.ty.primitive_bits() {
            Some(1) if bits == 0 => (Code::ConstantFalse, &words[..0]),
            Some(1) => (Code::ConstantTrue, &words[..0]),
            Some(64) => (Code::Constant, &words[..]),
            _ => (Code::Constant, &words[..1]),
        };
        self.list_new(code, ty, id, literal, false);
    }
}

fn is_plain(constant: &Const) -> bool {
    !matches!(constant.kind, ConstKind::Declared { .. } | ConstKind::Global(_))
}

/// Whether a constant is a number, or a vector with one in every lane.
fn is_made_of_numbers(constant: &Const) -> bool {
    match &constant.kind {
        ConstKind::Int(_) | ConstKind::Float(_) => true,
        ConstKind::Zero | ConstKind::Aggregate(_) => {
            constant.ty.is_vector() && constant.children().iter().all(is_made_of_numbers)
        }
        _ => false,
    }
}

fn vector_of(ty: Type, lanes: impl Iterator<Item = Option<Const>>) -> Option<Const> {
    let lanes: Vec<Const> = lanes.collect::<Option<_>>()?;
    let fits =
        ty.lanes() == Some(lanes.len() as u32) && lanes.iter().all(|lane| lane.ty == ty.scalar());
    fits.then(|| Const::aggregate(ty, lanes))
}

/// The remainder that has the divisor's sign.
fn signed_modulo(dividend: &Const, divisor: &Const) -> Option<Const> {
    let by = divisor.as_signed()?;
    let remainder = dividend.as_signed()?.checked_rem(by)?;
    let is_off = remainder != 0 && (remainder < 0) != (by < 0);
    Some(Const::int(dividend.ty, if is_off { remainder + by } else { remainder }))
}
