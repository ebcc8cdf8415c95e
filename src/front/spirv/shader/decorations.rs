//! What the decorations of one id, and of its members, say.

use std::hash::BuildHasher;

use rspirv::spirv::{BuiltIn, Decoration, Op as Code};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::checks::{extensible, is_of_member};
use crate::front::spirv::binary::Instruction;
use crate::front::spirv::error::*;
use crate::ir::Attribute;
use crate::ir::shader::attributes;

bitflags::bitflags! {
    /// The decorations that have no operand, and facts about the others.
    #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Marks: u32 {
        // These are in the order of `attributes::DECORATIONS`.
        const RELAXED = 1;
        const NON_UNIFORM = 1 << 1;
        const ALIASED = 1 << 2;
        const RESTRICT = 1 << 3;
        const ALIASED_POINTER = 1 << 4;
        const RESTRICT_POINTER = 1 << 5;
        const VOLATILE = 1 << 6;
        const COHERENT = 1 << 7;
        const NON_WRITABLE = 1 << 8;
        const NON_READABLE = 1 << 9;

        const NO_CONTRACTION = 1 << 10;
        const BLOCK = 1 << 11;
        const BUFFER_BLOCK = 1 << 12;
        /// A member has an offset.
        const LAID_OUT = 1 << 13;
        /// A member is [`ORDERED`](Marks::ORDERED).
        const ORDERED_MEMBER = 1 << 14;
        /// The grammar does not know one of the decorations.
        const UNKNOWN = 1 << 15;
        /// One that is more than a hint has an id for an operand.
        const REFERS_TO_ID = 1 << 16;
        /// It has `LinkageAttributes`.
        const LINKED = 1 << 17;

        /// With any of these, each access must stay as it is.
        const ORDERED = Self::VOLATILE.bits() | Self::COHERENT.bits() | Self::UNKNOWN.bits();
    }
}

impl Marks {
    fn listed(self) -> impl Iterator<Item = (Decoration, &'static str)> {
        let rows = attributes::DECORATIONS.into_iter().enumerate();
        rows.filter(move |(bit, _)| self.bits() >> bit & 1 != 0).map(|(_, row)| row)
    }

    /// Those that have an attribute.
    pub fn attributes(self) -> impl Iterator<Item = Attribute> {
        self.listed().map(|(_, name)| attributes::named(name))
    }

    /// The same, as decorations.
    pub fn decorations(self) -> impl Iterator<Item = Decoration> {
        self.listed().map(|(decoration, _)| decoration)
    }
}

#[derive(Default)]
pub struct Decorations {
    pub marks: Marks,
    pub spec_id: Option<u32>,
    pub builtin: Option<BuiltIn>,
    /// The offset of each `OpDecorate` that gives neither a mark nor a mere hint.
    pub others: SmallVec<[u32; 4]>,
    /// Of all of them, in any order and without their ids.
    pub digest: u64,
}

impl Decorations {
    /// Adds what an instruction says of its target, and returns the decoration if that is known.
    pub fn add(&mut self, inst: Instruction) -> Result<Option<Decoration>> {
        let is_of_member = is_of_member(inst);
        let at = 1 + usize::from(is_of_member);
        let decoration = extensible(inst, at, Decoration::from_u32)?;
        let literals = if has_id_operands(inst) { &inst.operands[1..=at] } else { inst.rest(1) };
        self.digest = self.digest.wrapping_add(FxBuildHasher.hash_one(literals));
        match decoration {
            _ if is_of_member => self.marks |= mark_of_member(decoration),
            Some(known) => self.add_known(known, inst)?,
            None => self.marks |= Marks::UNKNOWN,
        }
        Ok(decoration)
    }

    fn add_known(&mut self, decoration: Decoration, inst: Instruction) -> Result {
        use Decoration as D;
        let bit = attributes::DECORATIONS.iter().position(|(listed, _)| *listed == decoration);
        match decoration {
            _ if let Some(bit) = bit => self.marks |= Marks::from_bits_retain(1 << bit),
            D::NoContraction => self.marks |= Marks::NO_CONTRACTION,
            D::Block => self.marks |= Marks::BLOCK,
            D::BufferBlock => self.marks |= Marks::BUFFER_BLOCK,
            D::LinkageAttributes => self.marks |= Marks::LINKED,
            D::SpecId => self.spec_id = Some(inst.word(2)?),
            D::BuiltIn => {
                self.builtin = extensible(inst, 2, BuiltIn::from_u32)?;
                if self.builtin.is_none() {
                    self.marks |= Marks::UNKNOWN;
                }
            }
            // Promises and remarks, which a result within a function may lose.
            D::Uniform | D::UniformId | D::NoSignedWrap | D::NoUnsignedWrap => {}
            D::Alignment | D::AlignmentId | D::MaxByteOffset | D::MaxByteOffsetId => {}
            D::UserSemantic | D::UserTypeGOOGLE => {}
            _ if has_id_operands(inst) => self.marks |= Marks::REFERS_TO_ID,
            _ => self.others.push(inst.at as u32),
        }
        Ok(())
    }
}

/// Whether the operands after an instruction's decoration are ids.
pub fn has_id_operands(inst: Instruction) -> bool {
    matches!(inst.code, Code::DecorateId | Code::MemberDecorateIdEXT)
}

fn mark_of_member(decoration: Option<Decoration>) -> Marks {
    match decoration {
        Some(Decoration::Volatile | Decoration::Coherent) | None => Marks::ORDERED_MEMBER,
        Some(Decoration::Offset | Decoration::OffsetIdEXT) => Marks::LAID_OUT,
        _ => Marks::empty(),
    }
}
