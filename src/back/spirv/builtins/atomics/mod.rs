//! Atomics: the builtins of OpenCL 1.x and of C11 in [`calls`], and LLVM's in [`instructions`].
//!
//! Both make an [`Atomic`], which writes the instruction. An OpenCL environment has atomic integers
//! only, so a float or a pointer is loaded, stored, exchanged and compared as its bits.

mod calls;
mod instructions;

use rspirv::spirv::{Capability, Op as Opcode};
use smallvec::SmallVec;

pub use self::calls::write;
pub use self::instructions::write_instruction;
use super::ordering::{atomic_order, atomic_scope, lacks, scope_operand, semantics_operand};
use crate::back::spirv::body::{Body, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::ordering::*;
use crate::builtins::{Element, Handle, Operation, Space, SpirvOp};
use crate::ir::{CastOp, IntPredicate, Type};

/// One atomic access, whose order and scope the device has.
struct Atomic {
    object: Term,
    /// The fence flags for the memory that it orders.
    memory: u64,
    order: u64,
    scope: u64,
}

/// What a compare-exchange gives.
struct Exchanged {
    old: Term,
    succeeded: Term,
}

impl Atomic {
    /// An order or a scope of `None` is not constant.
    fn new(
        body: &Body,
        object: Term,
        memory: u64,
        order: Option<u64>,
        scope: Option<u64>,
    ) -> Result<Atomic> {
        check_space(object)?;
        let device = &body.target.device;
        let order = atomic_order(device, order)?;
        Ok(Atomic { object, memory, order, scope: atomic_scope(device, scope)? })
    }

    fn load(&self, body: &mut Body, ty: Type) -> Result<Term> {
        let bits_type = bits_type(body, ty)?;
        let operands = self.operands(body, bits_type, without_release(self.order));
        let bits = body.emit(Opcode::AtomicLoad, bits_type, &operands);
        reinterpret(body, bits, ty)
    }

    fn store(&self, body: &mut Body, value: Term) -> Result {
        let bits = to_bits(body, value)?;
        let mut operands = self.operands(body, bits.ty, without_acquire(self.order));
        operands.push(bits.into());
        body.emit_void(Opcode::AtomicStore, &operands);
        Ok(())
    }

    fn exchange(&self, body: &mut Body, value: Term) -> Result<Term> {
        let bits = to_bits(body, value)?;
        let old = self.read_modify_write(body, Opcode::AtomicExchange, bits.ty, Some(bits));
        reinterpret(body, old, value.ty)
    }

    /// Adds, subtracts, takes the minimum and so on, and gives the old value.
    fn update(
        &self,
        body: &mut Body,
        operation: Operation,
        is_signed: bool,
        value: Term,
    ) -> Result<Term> {
        let ty = value.ty;
        if operation == Operation::AtomicExchange {
            return self.exchange(body, value);
        }
        // x - y == x + -y
        if operation == Operation::AtomicSub && ty.is_float() {
            let negated = body.emit(Opcode::FNegate, ty, &[value.into()]);
            return self.update(body, Operation::AtomicAdd, is_signed, negated);
        }
        let element = Element::of(ty, is_signed).ok_or_else(|| no_atomic(ty))?;
        let Some(SpirvOp::Core(opcode)) = operation.spirv_on(element) else {
            return Err(no_atomic(ty));
        };
        require_for(body, opcode, self.object, ty)?;
        Ok(self.read_modify_write(body, opcode, ty, Some(value)))
    }

    /// `failure_order` holds if the object does not have the expected value.
    fn compare_exchange(
        &self,
        body: &mut Body,
        expected: Term,
        desired: Term,
        failure_order: Option<u64>,
    ) -> Result<Exchanged> {
        if desired.ty == Type::HALF {
            return Err(Refusal::lacks("compare-exchange of a `half`"));
        }
        let failure_order = match failure_order {
            Some(_) => without_release(atomic_order(&body.target.device, failure_order)?),
            // OpenCL C allows none that is stronger.
            None => without_release(self.order),
        };
        let expected_bits = to_bits(body, expected)?;
        let desired_bits = to_bits(body, desired)?;
        let mut operands =
            self.operands(body, desired_bits.ty, covering(self.order, failure_order));
        operands.push(self.semantics(body, failure_order));
        operands.extend([desired_bits.into(), expected_bits.into()]);
        let old_bits = body.emit(Opcode::AtomicCompareExchange, desired_bits.ty, &operands);
        Ok(Exchanged {
            succeeded: body.icmp(IntPredicate::Eq, old_bits, expected_bits),
            old: reinterpret(body, old_bits, desired.ty)?,
        })
    }

    fn read_modify_write(
        &self,
        body: &mut Body,
        opcode: Opcode,
        ty: Type,
        value: Option<Term>,
    ) -> Term {
        let mut operands = self.operands(body, ty, self.order);
        operands.extend(value.map(Word::from));
        body.emit(opcode, ty, &operands)
    }

    /// What every atomic instruction starts with: the pointer, the scope and the semantics.
    fn operands(&self, body: &mut Body, ty: Type, order: u64) -> SmallVec<[Word; 6]> {
        let pointer = body.repoint(self.object, ty).into();
        let scope = scope_operand(body, self.scope);
        SmallVec::from_slice(&[pointer, scope, self.semantics(body, order)])
    }

    fn semantics(&self, body: &mut Body, order: u64) -> Word {
        semantics_operand(body, order, self.memory)
    }
}

/// Checks that the device has this atomic instruction for an `object` of type `ty`.
pub fn require_for(body: &mut Body, opcode: Opcode, object: Term, ty: Type) -> Result {
    use Capability::*;
    use Opcode::{AtomicFAddEXT, AtomicFMaxEXT, AtomicFMinEXT};
    check_space(object)?;
    let (kind, capabilities) = match opcode {
        AtomicFAddEXT => ("add", [AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT]),
        AtomicFMinEXT | AtomicFMaxEXT => {
            ("min_max", [AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT])
        }
        Opcode::AtomicLoad | Opcode::AtomicStore | Opcode::AtomicExchange if ty.is_float() => {
            return bits_type(body, ty).map(drop);
        }
        _ if ty.is_int() => return bits_type(body, ty).map(drop),
        _ => return Err(no_atomic(ty)),
    };
    let [half, single, double] = capabilities;
    let (width, capability) = match ty {
        Type::HALF => (16, half),
        Type::FLOAT => (32, single),
        Type::DOUBLE => (64, double),
        _ => return Err(no_atomic(ty)),
    };
    body.require(capability)?;
    // A generic pointer may lead to either memory.
    for space in [Space::Global, Space::Local] {
        if Space::of(object.ty).is_none_or(|own| own == space) {
            let feature = format!("__opencl_c_ext_fp{width}_{}_atomic_{kind}", space.keyword());
            if !body.target.device.has_feature(&feature) {
                return Err(lacks(&format!("this atomic on a `{ty}`"), &feature));
            }
        }
    }
    Ok(())
}

fn check_space(object: Term) -> Result {
    match Space::of(object.ty) {
        Some(space @ (Space::Private | Space::Constant)) => {
            Err(Refusal::lacks(format_args!("atomics in {} memory", space.keyword())))
        }
        _ => Ok(()),
    }
}

/// The type as which an atomic `ty` is moved, which the device must have.
fn bits_type(body: &mut Body, ty: Type) -> Result<Type> {
    const FLOAT_ATOMICS: &str = "cl_ext_float_atomics";
    let bits = match ty {
        Type::I32 | Type::FLOAT => Type::I32,
        Type::I64 | Type::DOUBLE => Type::I64,
        // The extension brings atomic halves, and none brings integers of their size.
        Type::HALF if body.target.device.has_extension(FLOAT_ATOMICS) => Type::HALF,
        Type::HALF => return Err(lacks("an atomic `half`", FLOAT_ATOMICS)),
        _ if ty.is_pointer() && Handle::of(ty).is_none() => body.size_type(),
        _ => return Err(no_atomic(ty)),
    };
    if bits == Type::I64 {
        body.require(Capability::Int64Atomics)?;
    }
    Ok(bits)
}

fn to_bits(body: &mut Body, value: Term) -> Result<Term> {
    let ty = bits_type(body, value.ty)?;
    reinterpret(body, value, ty)
}

fn reinterpret(body: &mut Body, value: Term, to: Type) -> Result<Term> {
    let op = match (value.ty.is_pointer(), to.is_pointer()) {
        (true, false) => CastOp::PtrToInt,
        (false, true) => CastOp::IntToPtr,
        _ => CastOp::BitCast,
    };
    body.cast(op, value, to)
}

fn no_atomic(ty: Type) -> Refusal {
    Refusal::lacks(format_args!("such atomic on a `{ty}`"))
}

/// For an access that writes nothing, and so has nothing to release.
fn without_release(order: u64) -> u64 {
    match order {
        RELEASE => RELAXED,
        ACQ_REL => ACQUIRE,
        _ => order,
    }
}

/// For an access that reads nothing.
fn without_acquire(order: u64) -> u64 {
    match order {
        ACQUIRE => RELAXED,
        ACQ_REL => RELEASE,
        _ => order,
    }
}

/// LLVM lets a compare-exchange that fails be more strongly ordered than one that succeeds, and
/// SPIR-V does not.
fn covering(success: u64, failure: u64) -> u64 {
    match (success, failure) {
        (_, SEQ_CST) => SEQ_CST,
        (RELAXED, ACQUIRE) => ACQUIRE,
        (RELEASE, ACQUIRE) => ACQ_REL,
        _ => success,
    }
}
