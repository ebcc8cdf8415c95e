//! What each instruction may do. One that is not listed may do anything.

use rspirv::spirv::{GlslStd450Op as Glsl, Op as Opcode, SpvAmdGcnShaderOp};

use super::GLSL_SET;
use crate::ir::{Behavior, Symbol};

/// What an instruction may do, whatever its operands. `extended` is the set and the number of an
/// `OpExtInst`.
///
/// Memory and image operands can make an instruction volatile, which is for the caller to see.
pub fn behavior(opcode: u16, extended: Option<(Symbol, u32)>) -> Behavior {
    let listed = match extended {
        Some((set, number)) => of_extended(set, number),
        None => Opcode::from_u32(opcode.into()).map(of_core),
    };
    listed.unwrap_or(Behavior::Anything)
}

fn of_extended(set: Symbol, number: u32) -> Option<Behavior> {
    match set.as_str() {
        GLSL_SET => Glsl::from_u32(number).map(of_glsl),
        "SPV_AMD_shader_trinary_minmax" => Some(Behavior::Pure),
        "SPV_AMD_shader_ballot" => Some(Behavior::Subgroup),
        "SPV_AMD_shader_explicit_vertex_parameter" => Some(Behavior::Derivative),
        "SPV_AMD_gcn_shader" => SpvAmdGcnShaderOp::from_u32(number).map(|op| match op {
            SpvAmdGcnShaderOp::TimeAMD => Behavior::Ordered,
            _ => Behavior::Pure,
        }),
        "NonSemantic.DebugPrintf" => Some(Behavior::Ordered),
        _ => None,
    }
}

/// Outside its domain, a function of this set gives an undefined value and does no harm.
fn of_glsl(op: Glsl) -> Behavior {
    match op {
        // They write their second result through a pointer.
        Glsl::Modf | Glsl::Frexp => Behavior::Ordered,
        // They read an input, which never changes, and some devices take its derivatives to do so.
        Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => {
            Behavior::Derivative
        }
        _ => Behavior::Pure,
    }
}

#[rustfmt::skip]
fn of_core(opcode: Opcode) -> Behavior {
    use Opcode::*;
    match opcode {
        // Arithmetic that LLVM's language lacks.
        FMod | VectorTimesScalar | MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector
        | MatrixTimesMatrix | OuterProduct | Dot | Transpose | FmaKHR | QuantizeToF16
        | IAddCarry | ISubBorrow | UMulExtended | SMulExtended
        | SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat
        | BitFieldInsert | BitFieldSExtract | BitFieldUExtract | BitReverse | BitCount
        | Any | All | IsNan | IsInf | IsFinite | IsNormal | SignBitSet
        // What it has, for operands that it lacks.
        | Not | ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical
        | BitwiseOr | BitwiseXor | BitwiseAnd | Select | VectorShuffle
        // Other views of a value.
        | CopyObject | CopyLogical | SampledImage | Image | ImageSparseTexelsResident
        | ExpectKHR | CooperativeMatrixLengthKHR | CooperativeMatrixLengthNV => Behavior::Pure,

        // A zero divisor, or an index that is out of range, is undefined behaviour.
        UDiv | SDiv | UMod | SRem | SMod | VectorExtractDynamic | VectorInsertDynamic
        // These stand here for opaque types. All of a scope must reach one of a cooperative matrix.
        | SNegate | FNegate | IAdd | FAdd | ISub | FSub | IMul | FMul | FDiv | FRem
        | ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert
        | Bitcast | CompositeConstruct | CompositeConstructReplicateEXT | CompositeExtract
        | CompositeInsert
        // Addresses. None of these reads what its operand points at.
        | AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain
        | UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR | UntypedPtrAccessChainKHR
        | UntypedInBoundsPtrAccessChainKHR | RawAccessChainNV | ImageTexelPointer
        | ArrayLength | UntypedArrayLengthKHR | PtrEqual | PtrNotEqual | PtrDiff
        | ConvertPtrToU | ConvertUToPtr | ConvertUToAccelerationStructureKHR
        // Nothing writes a sampled image, or the size of any image, while a shader runs.
        | ImageSampleExplicitLod | ImageSampleDrefExplicitLod | ImageSampleProjExplicitLod
        | ImageSampleProjDrefExplicitLod | ImageSparseSampleExplicitLod
        | ImageSparseSampleDrefExplicitLod | ImageFetch | ImageSparseFetch
        | ImageQuerySizeLod | ImageQuerySize | ImageQueryLevels | ImageQuerySamples => {
            Behavior::Guarded
        }

        DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse
        | FwidthCoarse | ImageQueryLod
        | ImageSampleImplicitLod | ImageSampleDrefImplicitLod | ImageSampleProjImplicitLod
        | ImageSampleProjDrefImplicitLod | ImageSparseSampleImplicitLod
        | ImageSparseSampleDrefImplicitLod
        // With `SPV_AMD_texture_gather_bias_lod` a gather may have an implicit level too.
        | ImageGather | ImageDrefGather | ImageSparseGather | ImageSparseDrefGather => {
            Behavior::Derivative
        }

        GroupNonUniformElect | GroupNonUniformAll | GroupNonUniformAny | GroupNonUniformAllEqual
        | GroupNonUniformBroadcast | GroupNonUniformBroadcastFirst | GroupNonUniformBallot
        | GroupNonUniformInverseBallot | GroupNonUniformBallotBitExtract
        | GroupNonUniformBallotBitCount | GroupNonUniformBallotFindLSB
        | GroupNonUniformBallotFindMSB | GroupNonUniformShuffle | GroupNonUniformShuffleXor
        | GroupNonUniformShuffleUp | GroupNonUniformShuffleDown | GroupNonUniformRotateKHR
        | GroupNonUniformIAdd | GroupNonUniformFAdd | GroupNonUniformIMul | GroupNonUniformFMul
        | GroupNonUniformSMin | GroupNonUniformUMin | GroupNonUniformFMin
        | GroupNonUniformSMax | GroupNonUniformUMax | GroupNonUniformFMax
        | GroupNonUniformBitwiseAnd | GroupNonUniformBitwiseOr | GroupNonUniformBitwiseXor
        | GroupNonUniformLogicalAnd | GroupNonUniformLogicalOr | GroupNonUniformLogicalXor
        | GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap | GroupNonUniformQuadAllKHR
        | GroupNonUniformQuadAnyKHR | GroupNonUniformPartitionEXT
        | SubgroupBallotKHR | SubgroupFirstInvocationKHR | SubgroupAllKHR | SubgroupAnyKHR
        | SubgroupAllEqualKHR | SubgroupReadInvocationKHR
        | CooperativeMatrixMulAddKHR | CooperativeMatrixMulAddNV => Behavior::Subgroup,

        ImageRead | ImageSparseRead | FragmentMaskFetchAMD | FragmentFetchAMD
        | RayQueryGetRayTMinKHR | RayQueryGetRayFlagsKHR | RayQueryGetWorldRayDirectionKHR
        | RayQueryGetWorldRayOriginKHR | RayQueryGetIntersectionTypeKHR
        | RayQueryGetIntersectionTKHR | RayQueryGetIntersectionInstanceCustomIndexKHR
        | RayQueryGetIntersectionInstanceIdKHR
        | RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        | RayQueryGetIntersectionGeometryIndexKHR | RayQueryGetIntersectionPrimitiveIndexKHR
        | RayQueryGetIntersectionBarycentricsKHR | RayQueryGetIntersectionFrontFaceKHR
        | RayQueryGetIntersectionCandidateAABBOpaqueKHR
        | RayQueryGetIntersectionObjectRayDirectionKHR | RayQueryGetIntersectionObjectRayOriginKHR
        | RayQueryGetIntersectionObjectToWorldKHR | RayQueryGetIntersectionWorldToObjectKHR
        | RayQueryGetIntersectionTriangleVertexPositionsKHR => Behavior::Reads,

        Load | Store | CopyMemory | CopyMemorySized | ImageWrite
        | AtomicLoad | AtomicStore | AtomicExchange | AtomicCompareExchange
        | AtomicCompareExchangeWeak | AtomicIIncrement | AtomicIDecrement | AtomicIAdd | AtomicISub
        | AtomicSMin | AtomicUMin | AtomicSMax | AtomicUMax | AtomicAnd | AtomicOr | AtomicXor
        | AtomicFMinEXT | AtomicFMaxEXT | AtomicFAddEXT
        | RayQueryInitializeKHR | RayQueryTerminateKHR | RayQueryGenerateIntersectionKHR
        | RayQueryConfirmIntersectionKHR | RayQueryProceedKHR
        // Each of these may give another answer the next time.
        | IsHelperInvocationEXT | ReadClockKHR => Behavior::Ordered,

        _ => Behavior::Anything,
    }
}
