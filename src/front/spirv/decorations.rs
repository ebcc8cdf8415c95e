//! What the decorations of one id say.

use rspirv::spirv::{
    BuiltIn, Decoration, FPFastMathMode, FPRoundingMode, FunctionParameterAttribute, LinkageType,
};

use super::binary::{Id, Instruction};
use super::error::*;
use crate::ir::{Flags, Symbol, escape};

bitflags::bitflags! {
    /// The decorations and parameter attributes that have no value.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Marks: u16 {
        const PACKED = 1;
        const VOLATILE = 1 << 1;
        const CONSTANT = 1 << 2;
        const SATURATED = 1 << 3;
        const NO_CONTRACTION = 1 << 4;
        const ZEXT = 1 << 5;
        const SEXT = 1 << 6;
        const BY_VAL = 1 << 7;
        const SRET = 1 << 8;
        const NO_ALIAS = 1 << 9;
        const NO_CAPTURE = 1 << 10;
        const NO_WRITE = 1 << 11;
        const NO_ACCESS = 1 << 12;
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Decorations {
    pub marks: Marks,
    /// No-wrap and fast-math flags.
    pub flags: Flags,
    pub alignment: Option<u32>,
    /// The constant that gives the alignment, until its value is known.
    pub alignment_id: Option<Id>,
    pub spec_id: Option<u32>,
    pub builtin: Option<BuiltIn>,
    pub rounding: Option<FPRoundingMode>,
    pub linkage: Option<(Symbol, LinkageType)>,
}

impl Decorations {
    pub fn has(&self, mark: Marks) -> bool {
        self.marks.contains(mark)
    }

    /// Adds the decoration that starts at operand `at`.
    pub fn add(&mut self, inst: Instruction, at: usize) -> Result {
        use Decoration::*;
        match inst.choice(at, Decoration::from_u32)? {
            CPacked => self.marks |= Marks::PACKED,
            Volatile => self.marks |= Marks::VOLATILE,
            Constant => self.marks |= Marks::CONSTANT,
            Restrict => self.marks |= Marks::NO_ALIAS,
            SaturatedConversion => self.marks |= Marks::SATURATED,
            NoContraction => self.marks |= Marks::NO_CONTRACTION,
            FuncParamAttr => self.marks |= attribute(inst, at + 1)?,
            NoSignedWrap => self.flags |= Flags::NSW,
            NoUnsignedWrap => self.flags |= Flags::NUW,
            FPFastMathMode => self.flags |= fast_math(inst.word(at + 1)?),
            Alignment => self.alignment = alignment(inst.word(at + 1)?),
            AlignmentId => self.alignment_id = Some(inst.word(at + 1)?),
            SpecId => self.spec_id = Some(inst.word(at + 1)?),
            BuiltIn => self.builtin = Some(inst.choice(at + 1, self::BuiltIn::from_u32)?),
            FPRoundingMode => {
                self.rounding = Some(inst.choice(at + 1, self::FPRoundingMode::from_u32)?);
            }
            LinkageAttributes => {
                let name = inst.string(at + 1)?;
                let next = at + 1 + Instruction::string_words(&name);
                let kind = inst.choice(next, LinkageType::from_u32)?;
                self.linkage = Some((Symbol::new(&escape(&name)), kind));
            }
            // Promises and remarks, which a compiler is free not to use.
            Aliased | Coherent | NonWritable | NonReadable | Uniform | UniformId => {}
            MaxByteOffset | MaxByteOffsetId | RelaxedPrecision | UserSemantic => {}
            AliasScopeINTEL | NoAliasINTEL | CacheControlLoadINTEL | CacheControlStoreINTEL => {}
            FuseLoopsInFunctionALTERA | UserTypeGOOGLE => {}
            other => return Err(unsupported!("the decoration {other:?}")),
        }
        Ok(())
    }

    /// Adds those of a decoration group.
    pub fn merge(&mut self, group: Decorations) {
        *self = Decorations {
            marks: self.marks | group.marks,
            flags: self.flags | group.flags,
            alignment: self.alignment.or(group.alignment),
            alignment_id: self.alignment_id.or(group.alignment_id),
            spec_id: self.spec_id.or(group.spec_id),
            builtin: self.builtin.or(group.builtin),
            rounding: self.rounding.or(group.rounding),
            linkage: self.linkage.or(group.linkage),
        };
    }
}

/// The power of two that an alignment implies. Producers write 0 for none, and `llc` -128 for 128.
pub fn alignment(bytes: u32) -> Option<u32> {
    1u32.checked_shl(bytes.trailing_zeros())
}

fn attribute(inst: Instruction, at: usize) -> Result<Marks> {
    use FunctionParameterAttribute::*;
    Ok(match inst.choice(at, FunctionParameterAttribute::from_u32)? {
        Zext => Marks::ZEXT,
        Sext => Marks::SEXT,
        ByVal => Marks::BY_VAL,
        Sret => Marks::SRET,
        NoAlias => Marks::NO_ALIAS,
        NoCapture => Marks::NO_CAPTURE,
        NoWrite => Marks::NO_WRITE,
        NoReadWrite => Marks::NO_ACCESS,
        RuntimeAlignedALTERA => Marks::empty(),
    })
}

fn fast_math(word: u32) -> Flags {
    let meanings = [
        (FPFastMathMode::NOT_NAN, Flags::NNAN),
        (FPFastMathMode::NOT_INF, Flags::NINF),
        (FPFastMathMode::NSZ, Flags::NSZ),
        (FPFastMathMode::ALLOW_RECIP, Flags::ARCP),
        (FPFastMathMode::FAST, Flags::FAST),
        (FPFastMathMode::ALLOW_CONTRACT, Flags::CONTRACT),
        (FPFastMathMode::ALLOW_REASSOC, Flags::REASSOC),
    ];
    let present = meanings.into_iter().filter(|(mode, _)| word & mode.bits() != 0);
    present.map(|(_, flags)| flags).collect()
}
