//! The rounding modes of conversions, in OpenCL C and in SPIR-V.

use rspirv::spirv::FPRoundingMode;

/// A rounding mode that a name asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    TowardPositive,
    TowardNegative,
}

impl Rounding {
    /// That of a conversion which states none, in both languages.
    pub fn usual(is_to_float: bool) -> Rounding {
        if is_to_float { Rounding::NearestEven } else { Rounding::TowardZero }
    }

    pub const fn suffix(self) -> &'static str {
        match self {
            Rounding::NearestEven => "_rte",
            Rounding::TowardZero => "_rtz",
            Rounding::TowardPositive => "_rtp",
            Rounding::TowardNegative => "_rtn",
        }
    }

    pub fn spirv(self) -> FPRoundingMode {
        match self {
            Rounding::NearestEven => FPRoundingMode::RTE,
            Rounding::TowardZero => FPRoundingMode::RTZ,
            Rounding::TowardPositive => FPRoundingMode::RTP,
            Rounding::TowardNegative => FPRoundingMode::RTN,
        }
    }

    pub fn from_spirv(mode: FPRoundingMode) -> Rounding {
        match mode {
            FPRoundingMode::RTE => Rounding::NearestEven,
            FPRoundingMode::RTZ => Rounding::TowardZero,
            FPRoundingMode::RTP => Rounding::TowardPositive,
            FPRoundingMode::RTN => Rounding::TowardNegative,
        }
    }
}
