//! From a shader's function to its fragment.
//!
//! Three plans are made first: the [order of the blocks](layout), the [sign](signs) of each integer,
//! and which chains of insertions, extractions and shuffles are [fused](fusion). The instructions are
//! then written in one pass, through the [`Body`] that also writes kernels.

mod arithmetic;
mod composites;
mod flow;
mod fusion;
mod header;
mod lanes;
mod layout;
mod marks;
mod memory;
mod operations;
mod records;
mod signs;
mod values;

use rspirv::spirv::Op as Opcode;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::fusion::Fusion;
use self::layout::Layout;
use self::signs::Signs;
use self::values::{SignCasts, Written};
use super::Body;
use crate::back::spirv::code::{Id, Word};
use crate::back::spirv::fragment::Fragment;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::diagnostic::Place;
use crate::ir::*;

type Words = SmallVec<[Word; 12]>;

/// A shader's function that is being written.
struct ShaderBody<'a> {
    body: Body<'a>,
    function: &'a Function,
    /// Of SPIR-V.
    version: (u8, u8),
    signs: Signs,
    fusion: Fusion,
    /// `None` until an instruction is written, and for one that is fused into its users.
    written: InstMap<Option<Written>>,
    /// The block of the IR that is being written.
    block: BlockId,
    casts: SignCasts,
    /// The results that are decorated as NonUniform.
    non_uniform: InstSet,
    has_non_uniform: bool,
    /// The latest copy of each `OpSampledImage`.
    sampled_images: FxHashMap<InstId, operations::SampledImage>,
}

impl Body<'_> {
    pub fn write_shader(self) -> Fragment {
        let function = self.function;
        if !function.is_definition() {
            return self.fragment;
        }
        let layout = Layout::new(function);
        let version = self.target.shader.unwrap_or_default().version;
        let mut shader = ShaderBody {
            body: self,
            function,
            version,
            signs: Signs::new(function, &layout),
            fusion: Fusion::new(function, &layout, version),
            written: function.inst_map(None),
            block: BlockId::ENTRY,
            casts: SignCasts::default(),
            non_uniform: InstSet::new(),
            has_non_uniform: false,
            sampled_images: FxHashMap::default(),
        };
        match shader.write_header() {
            Ok(()) => shader.write_blocks(&layout),
            Err(refusal) => shader.body.refusals.add(refusal, Place::Global(function.name)),
        }
        shader.place_casts();
        shader.body.finish()
    }
}

impl ShaderBody<'_> {
    /// Writes an instruction other than a phi, a marker or a terminator, unless its users do.
    fn write_code(&mut self, inst: InstId) {
        if self.fusion.is_fused_away(self.function, inst) || self.is_sampled_image(inst) {
            return;
        }
        self.body.start_instruction(inst);
        let words_before = self.body.fragment.word_count();
        match self.write_instruction(inst) {
            Ok(Some(id)) => {
                self.define(inst, id);
                // Otherwise the id is that of another value, whose marks may differ.
                if self.body.fragment.word_count() > words_before {
                    self.write_marks(inst, id);
                }
            }
            Ok(None) => {}
            Err(refusal) => self.body.refuse(refusal, inst),
        }
    }

    /// Returns the instruction's value, if it has one.
    fn write_instruction(&mut self, inst: InstId) -> Result<Option<Id>> {
        let id = match self.function[inst].op {
            Op::Binary(op) => self.binary(inst, op)?,
            Op::Cast(op) => self.cast(inst, op)?,
            Op::ICmp(predicate) => {
                let [left, right] = self.terms(inst)?;
                self.body.icmp(predicate, left, right).id
            }
            Op::FCmp(predicate) => self.fcmp(inst, predicate)?,
            Op::FNeg => self.plain(inst, Opcode::FNegate)?,
            Op::Freeze => self.operand(inst, 0)?,
            Op::Select => self.select(inst)?,
            Op::ExtractElement => self.extract_element(inst)?,
            Op::InsertElement | Op::ShuffleVector => self.vector(inst)?,
            Op::ExtractValue => self.extract_value(inst)?,
            Op::InsertValue => self.aggregate(inst)?,
            Op::Alloca(..) => self.variable(inst)?,
            Op::Gep(_) => self.access_chain(inst)?,
            Op::Load(access @ Access { ordering: None, .. }) => self.load(inst, access)?,
            Op::Store(access @ Access { ordering: None, .. }) => {
                return self.store(inst, access).map(|()| None);
            }
            Op::Call(signature) => self.call(inst, signature)?,
            Op::Shader(_, op) => return self.operation(inst, op),
            op => {
                return Err(Refusal::vulkan_lacks(format_args!("such `{}`", op.keyword())));
            }
        };
        Ok(Some(id))
    }

    /// Appends the instruction that gives `inst`'s value, with its type and its sign.
    #[inline]
    fn emit_result(&mut self, inst: InstId, opcode: Opcode, operands: &[Word]) -> Id {
        let type_id = self.type_id(self.function[inst].ty, self.signs.of(inst));
        self.body.emit_with_type_id(opcode, type_id, operands)
    }

    /// For an instruction whose operands are the same in SPIR-V.
    #[inline]
    fn plain(&mut self, inst: InstId, opcode: Opcode) -> Result<Id> {
        let mut operands = Words::new();
        for position in 0..self.function.operands(inst).len() {
            operands.push(self.operand(inst, position)?.into());
        }
        Ok(self.emit_result(inst, opcode, &operands))
    }
}
