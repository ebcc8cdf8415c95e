//! Calls that spell their instruction, such as `__spirv_AtomicIAdd` and `__spirv_GroupFAdd`.
//!
//! The arguments are the instruction's operands, and the grammar tells which of them are literals.
//! Only the pointers need more: an instruction takes the type of its object from them.

use rspirv::grammar::{INSTRUCTION_TABLE, LogicalOperand, OperandKind, OperandQuantifier};
use rspirv::spirv::{Capability, GroupOperation, ImageOperands, Op as Opcode};
use smallvec::SmallVec;

use super::arguments::Arguments;
use super::grammar::{capability_of, opcode_of};
use super::{atomics, enqueue, groups, images};
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::{Handle, SpirvOp, Topic};
use crate::ir::{Align, Flags, Symbol, Type, Value};

/// No instruction of these needs nearly so many.
const MAX_OPERANDS: usize = 1024;

struct SpelledCall<'a> {
    call: BuiltinCall<'a>,
    opcode: Opcode,
    arguments: Arguments<'a>,
    operands: SmallVec<[Word; 8]>,
    extent: Option<GroupOperation>,
    /// Where the mask of the image operands is, once it has been taken.
    mask_position: Option<usize>,
}

pub fn write(body: &mut Body, call: BuiltinCall) -> Result<Option<Term>> {
    let opcode = opcode_of(call.builtin)?;
    let mut arguments = Arguments::of(call);
    if opcode == Opcode::BuildNDRange {
        let result = arguments.address(body)?;
        let sizes = enqueue::range_sizes(body, call, &mut arguments)?;
        let sizes = sizes.into_inner().map_err(|_| arguments.mistyped())?;
        return enqueue::store_range(body, result, sizes).map(|()| None);
    }
    arguments.expect(arguments.len() <= MAX_OPERANDS)?;
    let operands = SmallVec::new();
    SpelledCall { call, opcode, arguments, operands, extent: None, mask_position: None }.write(body)
}

impl SpelledCall<'_> {
    fn write(mut self, body: &mut Body) -> Result<Option<Term>> {
        let grammar = INSTRUCTION_TABLE.get(self.opcode).operands;
        let has_result = grammar.iter().any(|operand| operand.kind == OperandKind::IdResult);
        for operand in grammar {
            self.take_all(body, operand)?;
        }
        let ty = self.call.ty;
        self.arguments.expect(self.arguments.is_empty() && has_result == (ty != Type::VOID))?;
        self.mark_unsigned_texel(body)?;
        // SPIR-V 1.4 dropped the weak form, which always meant the same as the strong one.
        let opcode = match self.opcode {
            Opcode::AtomicCompareExchangeWeak => Opcode::AtomicCompareExchange,
            opcode => opcode,
        };
        match self.call.builtin.operation().topic() {
            Topic::Groups => groups::require_for(body, opcode, self.extent)?,
            // What these need depends on their type.
            Topic::Atomics => {}
            _ => body.require(capability_of(opcode))?,
        }
        if has_result {
            return Ok(Some(body.emit(opcode, ty, &self.operands)));
        }
        body.emit_void(opcode, &self.operands);
        Ok(None)
    }

    /// Takes the arguments for one operand of the grammar, which may be optional or repeated.
    fn take_all(&mut self, body: &mut Body, operand: &LogicalOperand) -> Result {
        let count = match operand.quantifier {
            _ if matches!(operand.kind, OperandKind::IdResultType | OperandKind::IdResult) => 0,
            OperandQuantifier::One => 1,
            OperandQuantifier::ZeroOrOne => self.arguments.len().min(1),
            OperandQuantifier::ZeroOrMore => self.arguments.len(),
        };
        for _ in 0..count {
            match operand.kind {
                OperandKind::GroupOperation => self.take_extent(body)?,
                OperandKind::ImageOperands => self.take_image_operands(body)?,
                OperandKind::IdMemorySemantics => self.take_semantics(body)?,
                OperandKind::IdScope => {
                    let number = self.arguments.term_of(body, Type::I32)?;
                    self.operands.push(number.into());
                }
                _ => {
                    let id = self.take_id(body)?;
                    self.operands.push(id);
                }
            }
        }
        Ok(())
    }

    fn take_semantics(&mut self, body: &mut Body) -> Result {
        const ORDERS: u64 = 0x1e;
        let known = self.arguments.peek().and_then(|semantics| body.function.as_int(semantics));
        if known.is_some_and(|bits| (bits & ORDERS).count_ones() > 1) {
            return Err(Refusal::lacks("memory semantics with more than one order"));
        }
        self.operands.push(self.arguments.term_of(body, Type::I32)?.into());
        Ok(())
    }

    fn take_literal(&mut self, body: &Body) -> Result<u32> {
        let Some(literal) = body.function.as_int(self.arguments.value()?) else {
            let name = self.call.builtin.name();
            return Err(Refusal::new(format!(
                "`{name}` needs a constant for each literal operand"
            )));
        };
        self.operands.push(Word::Literal(literal as u32));
        Ok(literal as u32)
    }

    fn take_extent(&mut self, body: &Body) -> Result {
        let literal = self.take_literal(body)?;
        self.extent = GroupOperation::from_u32(literal);
        self.arguments.expect(literal <= GroupOperation::ClusteredReduce as u32)
    }

    /// The mask, and the ids that it announces.
    fn take_image_operands(&mut self, body: &mut Body) -> Result {
        use ImageOperands as I;
        self.mask_position = Some(self.operands.len());
        let mask = I::from_bits_retain(self.take_literal(body)?);
        let extensions = I::SIGN_EXTEND | I::ZERO_EXTEND;
        if !(I::LOD | I::GRAD | I::SAMPLE | extensions).contains(mask) {
            return Err(Refusal::lacks(format_args!("image operands {:#x}", mask.bits())));
        }
        if mask.intersects(extensions) {
            body.require_version((1, 4), "a texel's sign")?;
        }
        if mask.contains(I::LOD) && self.opcode == Opcode::ImageWrite {
            body.require(Capability::ImageMipmap)?;
        }
        let counts = [(I::LOD, 1), (I::GRAD, 2), (I::SAMPLE, 1)];
        let present = counts.iter().filter(|(kind, _)| mask.contains(*kind));
        for _ in 0..present.map(|(_, count)| count).sum() {
            self.operands.push(self.arguments.term(body)?.into());
        }
        Ok(())
    }

    /// Only the name tells, as in `__spirv_ImageRead_Ruint4`.
    fn mark_unsigned_texel(&mut self, body: &mut Body) -> Result {
        let reads = matches!(self.opcode, Opcode::ImageRead | Opcode::ImageSampleExplicitLod);
        if !reads || !self.call.builtin.name().contains("_Ruint") {
            return Ok(());
        }
        let mark = images::unsigned_texel(body)?.bits();
        match self.mask_position.map(|position| &mut self.operands[position]) {
            Some(Word::Literal(mask)) if *mask & ImageOperands::SIGN_EXTEND.bits() == 0 => {
                *mask |= mark;
            }
            None if mark != 0 => self.operands.push(Word::Literal(mark)),
            _ => {}
        }
        Ok(())
    }

    fn take_id(&mut self, body: &mut Body) -> Result<Word> {
        use Opcode::*;
        let is_atomic = self.call.builtin.operation().topic() == Topic::Atomics;
        let next_type = self.arguments.peek().map_or(Type::VOID, |it| body.function.type_of(it));
        let term = match (self.opcode, self.operands.len()) {
            (_, 0) if is_atomic => self.take_atomic_object(body)?,
            _ if is_atomic => self.arguments.term_of(body, self.atomic_type(body))?,
            (opcode, 2) if self.extent.is_some() && opcode != GroupNonUniformBallotBitCount => {
                self.take_combined_value(body)?
            }
            (ImageSampleExplicitLod | Image, 0) => return self.take_sampled_image(body),
            (SampledImage | ImageRead | ImageWrite | ImageQuerySize | ImageQuerySizeLod, 0) => {
                self.arguments.handle(body, |handle| matches!(handle, Handle::Image(_)))?
            }
            (GroupWaitEvents, 2) => self.arguments.pointer(body, Handle::Event.ty())?,
            (SubgroupBlockReadINTEL, 0) => self.arguments.pointer(body, self.call.ty.scalar())?,
            (SubgroupBlockWriteINTEL, 0) => {
                let element = self.last_argument_type(body).scalar();
                self.arguments.pointer(body, element)?
            }
            (EnqueueMarker, 2 | 3) | (EnqueueKernel, 4 | 5) => {
                self.arguments.generic_pointer(body, Handle::DeviceEvent.ty())?
            }
            (EnqueueKernel, 2)
            | (GetKernelNDrangeSubGroupCount | GetKernelNDrangeMaxSubGroupSize, 0) => {
                enqueue::range(body, &mut self.arguments)?
            }
            (EnqueueKernel, 6)
            | (GetKernelNDrangeSubGroupCount | GetKernelNDrangeMaxSubGroupSize, 1)
            | (GetKernelWorkGroupSize | GetKernelPreferredWorkGroupSizeMultiple, 0) => {
                return enqueue::invoked_kernel(body, self.arguments.value()?);
            }
            // The Khronos translator passes the address of each size of local memory.
            (EnqueueKernel, 10..) if next_type.is_pointer() => {
                let size_type = body.size_type();
                let address = self.arguments.pointer(body, size_type)?;
                let size = body.load(address, Align::UNSTATED, Flags::empty())?;
                body.resize(size, Type::I32, false)
            }
            _ => self.arguments.term(body)?,
        };
        Ok(term.into())
    }

    /// What a group reduces or scans. The instruction's name tells its kind, as in `GroupFMin`.
    fn take_combined_value(&mut self, body: &mut Body) -> Result<Term> {
        let name = INSTRUCTION_TABLE.get(self.opcode).opname;
        let operation = name.trim_start_matches("Group").trim_start_matches("NonUniform");
        let element = self.call.ty.scalar();
        self.arguments.expect(match element.int_width() {
            Some(1) => operation.starts_with("Logical"),
            Some(_) => !operation.starts_with(['F', 'L']),
            None => operation.starts_with('F') && element.is_float(),
        })?;
        self.arguments.term_of(body, self.call.ty)
    }

    fn atomic_type(&self, body: &Body) -> Type {
        match self.opcode {
            Opcode::AtomicFlagTestAndSet | Opcode::AtomicFlagClear => Type::I32,
            Opcode::AtomicStore => self.last_argument_type(body),
            _ => self.call.ty,
        }
    }

    fn take_atomic_object(&mut self, body: &mut Body) -> Result<Term> {
        let ty = self.atomic_type(body);
        let object = self.arguments.address(body)?;
        atomics::require_for(body, self.opcode, object, ty)?;
        Ok(body.repoint(object, ty))
    }

    /// It must be made in the block that uses it, so each use makes its own.
    fn take_sampled_image(&mut self, body: &mut Body) -> Result<Word> {
        let Some(&[image, sampler]) = combined_parts(body, self.arguments.value()?) else {
            return Err(Refusal::lacks("way to keep a sampled image, or to pass one on"));
        };
        let [image, sampler] = body.terms(&[image, sampler])?;
        let Some(Handle::Image(image_type)) = Handle::of(image.ty) else {
            return Err(self.arguments.mistyped());
        };
        Ok(images::sampled_image(body, image, image_type, sampler.id).into())
    }

    fn last_argument_type(&self, body: &Body) -> Type {
        self.call.arguments.last().map_or(Type::VOID, |&last| body.function.type_of(last))
    }
}

/// The arguments of the `__spirv_SampledImage` that gives a value.
fn combined_parts<'a>(body: &Body<'a>, value: Value) -> Option<&'a [Value]> {
    let inst = value.as_inst()?;
    let builtin = body.function.callee(inst).and_then(Symbol::builtin)?;
    let combines = builtin.spirv() == Some(SpirvOp::Core(Opcode::SampledImage));
    combines.then(|| body.function.arguments(inst))
}
