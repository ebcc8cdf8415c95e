//! The numbers that OpenCL C has for samplers and image formats, and SPIR-V's for the same.

use rspirv::spirv::{SamplerAddressingMode, SamplerFilterMode};

/// `CLK_R`. SPIR-V has the channel orders in the same sequence, but counts from 0.
pub const FIRST_CHANNEL_ORDER: u32 = 0x10b0;
/// `CLK_SNORM_INT8`. SPIR-V has the channel types in the same sequence, but counts from 0.
pub const FIRST_CHANNEL_TYPE: u32 = 0x10d0;

// The fields of a sampler's initialiser
const NORMALIZED_COORDS: u32 = 0x01;
const ADDRESSING_MASK: u32 = 0x0e;
const ADDRESSING_SHIFT: u32 = 1;
const FILTER_NEAREST: u32 = 0x10;
const FILTER_LINEAR: u32 = 0x20;

/// What a constant sampler does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerMode {
    pub addressing: SamplerAddressingMode,
    pub is_normalized: bool,
    pub filter: SamplerFilterMode,
}

impl SamplerMode {
    /// From the `CLK_*` values that initialise a `sampler_t`. One that names no filter is `Nearest`.
    pub fn from_bits(bits: u32) -> Option<SamplerMode> {
        let addressing = (bits & ADDRESSING_MASK) >> ADDRESSING_SHIFT;
        let filter = match bits & !(ADDRESSING_MASK | NORMALIZED_COORDS) {
            0 | FILTER_NEAREST => SamplerFilterMode::Nearest,
            FILTER_LINEAR => SamplerFilterMode::Linear,
            _ => return None,
        };
        Some(SamplerMode {
            addressing: SamplerAddressingMode::from_u32(addressing)?,
            is_normalized: bits & NORMALIZED_COORDS != 0,
            filter,
        })
    }

    pub fn bits(self) -> u32 {
        let filter = match self.filter {
            SamplerFilterMode::Nearest => FILTER_NEAREST,
            SamplerFilterMode::Linear => FILTER_LINEAR,
        };
        let normalized = if self.is_normalized { NORMALIZED_COORDS } else { 0 };
        (self.addressing as u32) << ADDRESSING_SHIFT | normalized | filter
    }

    /// The operands of its `OpConstantSampler`.
    pub fn operands(self) -> [u32; 3] {
        [self.addressing as u32, self.is_normalized.into(), self.filter as u32]
    }
}
