//! The OpenCL and Intel lowering passes.

/// The settings of the lowering passes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The device's OpenCL version, as major and minor. The default is the module's own.
    pub target_env: Option<(u32, u32)>,
    /// The 1.2 device's `mem_fence` also orders memory between work-groups.
    pub assume_device_fences: bool,
    /// Number implicit arguments as IGC did in 2022.
    pub implicit_ids_2022: bool,
    /// Test the condition of `__builtin_bf16_select` as OpenCL's `select` does, not by bit 0.
    pub bf16_select_compare: bool,
    /// The signature of a coarse phase that was compiled separately.
    pub phase_signature: Option<PhaseSignature>,
}

/// What a coarse phase writes to each slot.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PhaseSignature {}

/// Why a signature file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureError {
    /// From 1.
    pub line: u32,
    pub message: String,
}

impl PhaseSignature {
    pub fn parse(_text: &str) -> Result<PhaseSignature, SignatureError> {
        Ok(PhaseSignature {})
    }

    /// The contents of a signature file.
    pub fn to_text(&self) -> String {
        String::new()
    }
}

/// How the rest of the module uses one function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Uses {}

/// What the lowering passes need to know of the module as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModuleFacts {}

/// What the lowering passes may ask about other functions.
pub trait Program {
    fn options(&self) -> &Options;
}
