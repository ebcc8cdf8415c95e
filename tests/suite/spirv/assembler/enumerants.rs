//! The names of the grammar: operations, enumerants and the bits of masks.

use std::collections::HashMap;
use std::sync::LazyLock;

use rspirv::dr::Operand;
use rspirv::grammar::{
    ExtInstOp, INSTRUCTION_TABLE, Instruction, InstructionTable, LogicalOperand, OperandKind,
    ext_inst_table,
};
use rspirv::spirv;

static OPERATIONS: LazyLock<HashMap<&str, &Instruction>> =
    LazyLock::new(|| INSTRUCTION_TABLE.iter().map(|form| (form.opname, form)).collect());

/// By its name without `Op`. The table lacks the names that operations had in older extensions.
pub fn operation(name: &str) -> Option<&'static Instruction<'static>> {
    if let Some(form) = OPERATIONS.get(name) {
        return Some(form);
    }
    let stem = ["KHR", "EXT", "NV", "GOOGLE"].iter().find_map(|end| name.strip_suffix(end))?;
    OPERATIONS.get(stem).or_else(|| OPERATIONS.get(&*format!("{stem}KHR"))).copied()
}

/// Later versions of the debug info only add to the one that the grammar has.
pub fn instruction_set(name: &str) -> Option<&'static InstructionTable<ExtInstOp>> {
    let is_debug_info = name.starts_with("NonSemantic.Shader.DebugInfo.");
    ext_inst_table(if is_debug_info { "NonSemantic.Shader.DebugInfo.100" } else { name })
}

pub struct Enumerant {
    pub value: u32,
    /// The operands that it is followed by.
    pub parameters: Vec<LogicalOperand>,
}

pub fn enumerant(kind: OperandKind, name: &str) -> Option<Enumerant> {
    macro_rules! look_up {
        (values: $($value:ident)*; masks: $($mask:ident)*) => {
            match kind {
                $(OperandKind::$value => {
                    // `2D` is no name in Rust.
                    let long_name = format!("{kind:?}{name}");
                    let value: spirv::$value = name.parse().or_else(|()| long_name.parse()).ok()?;
                    (value as u32, Operand::$value(value))
                })*
                $(OperandKind::$mask => {
                    let mut mask = spirv::$mask::empty();
                    for part in name.split('|').filter(|part| !part.starts_with("None")) {
                        let mut flags = spirv::$mask::all().iter_names();
                        mask |= flags.find_map(|(known, flag)| is_flag(known, part).then_some(flag))?;
                    }
                    (mask.bits(), Operand::$mask(mask))
                })*
                _ => return None,
            }
        };
    }
    let (value, operand) = look_up! {
        values: SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass
            Dim SamplerAddressingMode SamplerFilterMode ImageFormat ImageChannelOrder
            ImageChannelDataType FPRoundingMode FPDenormMode QuantizationModes FPOperationMode
            OverflowModes LinkageType AccessQualifier HostAccessQualifier FunctionParameterAttribute
            Decoration BuiltIn Scope GroupOperation KernelEnqueueFlags Capability
            RayQueryIntersection RayQueryCommittedIntersectionType RayQueryCandidateIntersectionType
            PackedVectorFormat CooperativeMatrixLayout CooperativeMatrixUse TensorClampMode
            InitializationModeQualifier LoadCacheControl StoreCacheControl
            NamedMaximumNumberOfRegisters FPEncoding CooperativeVectorMatrixLayout ComponentType;
        masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl
            MemorySemantics MemoryAccess KernelProfilingInfo RayFlags FragmentShadingRate
            RawAccessChainOperands CooperativeMatrixOperands CooperativeMatrixReduce
            TensorAddressingOperands MatrixMultiplyAccumulateOperands TensorOperands
    };
    Some(Enumerant { value, parameters: operand.additional_operands() })
}

/// Whether `NOT_NAN` is Rust's name for `NotNaN`.
fn is_flag(known: &str, name: &str) -> bool {
    let known = known.replace('_', "");
    known.eq_ignore_ascii_case(name) || known.eq_ignore_ascii_case(name.trim_end_matches("KHR"))
}
