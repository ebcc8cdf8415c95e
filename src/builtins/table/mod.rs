//! The table of builtins: one row for each operation.
//!
//! A row starts with the kind of operation, which sets its effects, convergence and variance. Then
//! come its names, and what else is known: its opcode in SPIR-V, and how it folds. [`super::row`]
//! has these words, [`super::template`] the notation for names, and [`super::prototype`] that for
//! types. Names in [`Dialect::Spirv`](super::Dialect::Spirv) follow from the opcode.
//!
//! The first spelling that fits a symbol counts, and a row lists its oldest names first.

mod prototypes;

use rspirv::spirv::{BuiltIn, Op, OpenclStd100Op as Cl};

use self::prototypes::*;
use super::AtomicKind::{Load, Store, Update};
use super::Element::{Double, Float, Half, Int, UInt};
use super::Feature;
use super::MemoryUse::{
    AsDeclared, Copy, Fill, GroupCopy, Hint, ReadsImage, SecondResult, Shared, VectorLoad,
    VectorStore,
};
use super::Variance::{OfArguments, PerSubGroup, PerWorkItem, SharedByScope, Unknown};
use super::VectorLayout::{AlignedHalves, Halves, Packed};
use super::fold::{convert, float, integer, relational, vector};
use super::row::*;
use crate::ir::MathIntrinsic as Math;

macro_rules! table {
    ($($(#[$doc:meta])* $operation:ident: $row:expr,)*) => {
        /// What a builtin does, whatever it is called and whatever its types.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Operation { $($(#[$doc])* $operation),* }

        static ROWS: [Row; Operation::ALL.len()] = [$($row),*];

        impl Operation {
            pub const ALL: &[Operation] = &[$(Operation::$operation),*];

            #[inline]
            pub(super) fn row(self) -> &'static Row {
                &ROWS[self as usize]
            }
        }
    };
}

/// The names of barriers and group operations, those that have no row included.
pub(super) const COLLECTIVE_FAMILIES: &[&str] = &[
    "barrier",
    "wait_group_events",
    "{/__/intel_/__builtin_IB_}{work/sub}_group_*",
    "async_work_group_*",
    "__{spirv_/builtin_spirv_Op}{ControlBarrier/Group/Subgroup}*",
    "__builtin_IB_{thread_group_barrier/simd_}*",
    "__syncthreads*",
];

const SECOND_FLOAT: MemoryUse = SecondResult { is_int: false };
const SECOND_INT: MemoryUse = SecondResult { is_int: true };

// The extensions that several rows name.
const ARITHMETIC: &str = "cl_khr_subgroup_non_uniform_arithmetic";
/// Each width and address space has an extension of its own, whose name stands for the `*`.
const ATOMICS: &str = "cl_khr_*_base_atomics";
const ATOMICS_EXTENDED: &str = "cl_khr_*_extended_atomics";
const BALLOT: &str = "cl_khr_subgroup_ballot";
const BIT_OPS: &str = "cl_khr_extended_bit_ops";
const CLOCK: &str = "cl_khr_kernel_clock";
const CLUSTERS: &str = "cl_khr_subgroup_clustered_reduce";
const DOT_PRODUCT: &str = "cl_khr_integer_dot_product";
const GROUP_ARITHMETIC: &str = "cl_khr_work_group_uniform_arithmetic";
const INTEL: &str = "cl_intel_subgroups";
const MIPMAP: &str = "cl_khr_mipmap_image";
const MIPMAP_WRITES: &str = "cl_khr_mipmap_image_writes";
const MSAA: &str = "cl_khr_gl_msaa_sharing";
const ROTATE: &str = "cl_khr_subgroup_rotate";
const SHUFFLE: &str = "cl_khr_subgroup_shuffle";
const SHUFFLE_RELATIVE: &str = "cl_khr_subgroup_shuffle_relative";
const SUB_GROUPS: &str = "cl_khr_subgroups";
const VOTE: &str = "cl_khr_subgroup_non_uniform_vote";

table! {
    // Work-item functions
    WorkDim: query(OfArguments, &[
        opencl("get_work_dim", "uint ()"),
        runtime("get_work_dim"), intel("__builtin_IB_get_work_dim"),
    ]).variable(BuiltIn::WorkDim),
    GlobalSize: query(OfArguments, &[
        opencl("get_global_size", BY_DIMENSION),
        runtime("get_global_size"), intel("__builtin_IB_get_global_size"),
    ]).variable(BuiltIn::GlobalSize),
    GlobalId: query(PerWorkItem, &[opencl("get_global_id", BY_DIMENSION), runtime("get_global_id")])
        .variable(BuiltIn::GlobalInvocationId),
    LocalSize: query(OfArguments, &[
        opencl("get_local_size", BY_DIMENSION),
        runtime("get_local_size"), intel("__builtin_IB_get_local_size"),
        llvm("nvvm.read.ptx.sreg.ntid.{axis}"),
    ]).variable(BuiltIn::WorkgroupSize),
    EnqueuedLocalSize: query(OfArguments, &[
        opencl("get_enqueued_local_size", BY_DIMENSION).needs(Feature::EnqueuedLocalSize),
        intel("__builtin_IB_get_enqueued_local_size"),
    ]).variable(BuiltIn::EnqueuedWorkgroupSize),
    LocalId: query(PerWorkItem, &[
        opencl("get_local_id", BY_DIMENSION),
        runtime("get_local_id"), intel("__builtin_IB_get_local_id_{axis}"),
        llvm("nvvm.read.ptx.sreg.tid.{axis}"), llvm("amdgcn.workitem.id.{axis}"),
    ]).variable(BuiltIn::LocalInvocationId),
    NumGroups: query(OfArguments, &[
        opencl("get_num_groups", BY_DIMENSION),
        runtime("get_num_groups"), intel("__builtin_IB_get_num_groups"),
        llvm("nvvm.read.ptx.sreg.nctaid.{axis}"),
    ]).variable(BuiltIn::NumWorkgroups),
    GroupId: query(OfArguments, &[
        opencl("get_group_id", BY_DIMENSION),
        runtime("get_group_id"), intel("__builtin_IB_get_group_id"),
        llvm("nvvm.read.ptx.sreg.ctaid.{axis}"), llvm("amdgcn.workgroup.id.{axis}"),
    ]).variable(BuiltIn::WorkgroupId),
    GlobalOffset: query(OfArguments, &[
        opencl("get_global_offset", BY_DIMENSION).since(1, 1),
        runtime("get_global_offset"), intel("__builtin_IB_get_global_offset"),
    ]).variable(BuiltIn::GlobalOffset),
    GlobalLinearId: query(PerWorkItem, &[
        opencl("get_global_linear_id", "size_t ()").needs(Feature::LinearIds),
    ]).variable(BuiltIn::GlobalLinearId),
    LocalLinearId: query(PerWorkItem, &[
        opencl("get_local_linear_id", "size_t ()").needs(Feature::LinearIds),
    ]).variable(BuiltIn::LocalInvocationIndex),
    SubGroupSize: query(PerSubGroup, &[
        opencl("get_sub_group_size", "uint ()").sub_groups(SUB_GROUPS),
    ]).variable(BuiltIn::SubgroupSize),
    MaxSubGroupSize: query(OfArguments, &[
        opencl("get_max_sub_group_size", "uint ()").sub_groups(SUB_GROUPS),
        llvm("nvvm.read.ptx.sreg.warpsize"), llvm("amdgcn.wavefrontsize"),
    ]).variable(BuiltIn::SubgroupMaxSize),
    NumSubGroups: query(OfArguments, &[
        opencl("get_num_sub_groups", "uint ()").sub_groups(SUB_GROUPS),
    ]).variable(BuiltIn::NumSubgroups),
    EnqueuedNumSubGroups: query(OfArguments, &[
        opencl("get_enqueued_num_sub_groups", "uint ()").sub_groups(SUB_GROUPS),
    ]).variable(BuiltIn::NumEnqueuedSubgroups),
    SubGroupId: query(PerSubGroup, &[opencl("get_sub_group_id", "uint ()").sub_groups(SUB_GROUPS)])
        .variable(BuiltIn::SubgroupId),
    SubGroupLocalId: query(PerWorkItem, &[
        opencl("get_sub_group_local_id", "uint ()").sub_groups(SUB_GROUPS),
        llvm("nvvm.read.ptx.sreg.laneid"),
    ]).variable(BuiltIn::SubgroupLocalInvocationId),
    SubGroupEqMask: query(PerWorkItem, &[
        opencl("get_sub_group_eq_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupEqMask),
    SubGroupGeMask: query(PerWorkItem, &[
        opencl("get_sub_group_ge_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupGeMask),
    SubGroupGtMask: query(PerWorkItem, &[
        opencl("get_sub_group_gt_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupGtMask),
    SubGroupLeMask: query(PerWorkItem, &[
        opencl("get_sub_group_le_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupLeMask),
    SubGroupLtMask: query(PerWorkItem, &[
        opencl("get_sub_group_lt_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupLtMask),

    // Math functions
    Acos: lanewise(&[generic("acos", FLOATS, UNARY), llvm("acos")]).std(&[Cl::acos]),
    Acosh: lanewise(&[generic("acosh", FLOATS, UNARY)]).std(&[Cl::acosh]),
    Acospi: lanewise(&[generic("acospi", FLOATS, UNARY)]).std(&[Cl::acospi]),
    Asin: lanewise(&[generic("asin", FLOATS, UNARY), llvm("asin")]).std(&[Cl::asin]),
    Asinh: lanewise(&[generic("asinh", FLOATS, UNARY)]).std(&[Cl::asinh]),
    Asinpi: lanewise(&[generic("asinpi", FLOATS, UNARY)]).std(&[Cl::asinpi]),
    Atan: lanewise(&[generic("atan", FLOATS, UNARY), llvm("atan")]).std(&[Cl::atan]),
    Atan2: lanewise(&[generic("atan2", FLOATS, BINARY), llvm("atan2")]).std(&[Cl::atan2]),
    Atan2pi: lanewise(&[generic("atan2pi", FLOATS, BINARY)]).std(&[Cl::atan2pi]),
    Atanh: lanewise(&[generic("atanh", FLOATS, UNARY)]).std(&[Cl::atanh]),
    Atanpi: lanewise(&[generic("atanpi", FLOATS, UNARY)]).std(&[Cl::atanpi]),
    Cbrt: lanewise(&[generic("cbrt", FLOATS, UNARY)]).std(&[Cl::cbrt]),
    Ceil: lanewise(&[generic("ceil", FLOATS, UNARY), math(Math::Ceil)]).std(&[Cl::ceil])
        .folds_like(Math::Ceil),
    Copysign: lanewise(&[generic("copysign", FLOATS, BINARY), math(Math::CopySign)])
        .std(&[Cl::copysign]).folds_like(Math::CopySign),
    Cos: lanewise(&[generic("cos", FLOATS, UNARY), llvm("cos")]).std(&[Cl::cos]),
    Cosh: lanewise(&[generic("cosh", FLOATS, UNARY), llvm("cosh")]).std(&[Cl::cosh]),
    Cospi: lanewise(&[generic("cospi", FLOATS, UNARY)]).std(&[Cl::cospi]),
    Erf: lanewise(&[generic("erf", FLOATS, UNARY)]).std(&[Cl::erf]),
    Erfc: lanewise(&[generic("erfc", FLOATS, UNARY)]).std(&[Cl::erfc]),
    Exp: lanewise(&[generic("exp", FLOATS, UNARY), llvm("exp")]).std(&[Cl::exp]),
    Exp10: lanewise(&[generic("exp10", FLOATS, UNARY), llvm("exp10")]).std(&[Cl::exp10]),
    Exp2: lanewise(&[generic("exp2", FLOATS, UNARY), llvm("exp2")]).std(&[Cl::exp2]),
    Expm1: lanewise(&[generic("expm1", FLOATS, UNARY)]).std(&[Cl::expm1]),
    Fabs: lanewise(&[generic("fabs", FLOATS, UNARY), math(Math::FAbs)]).std(&[Cl::fabs])
        .folds_like(Math::FAbs),
    Fdim: lanewise(&[generic("fdim", FLOATS, BINARY)]).std(&[Cl::fdim]).folds(float::fdim),
    Floor: lanewise(&[generic("floor", FLOATS, UNARY), math(Math::Floor)]).std(&[Cl::floor])
        .folds_like(Math::Floor),
    Fma: lanewise(&[generic("fma", FLOATS, TERNARY), math(Math::Fma)]).std(&[Cl::fma])
        .folds_like(Math::Fma),
    Fmax: lanewise(&[generic("fmax", FLOATS, MIN_MAX), math(Math::MaxNum)]).std(&[Cl::fmax])
        .folds(float::fmax),
    Fmin: lanewise(&[generic("fmin", FLOATS, MIN_MAX), math(Math::MinNum)]).std(&[Cl::fmin])
        .folds(float::fmin),
    Fmod: lanewise(&[generic("fmod", FLOATS, BINARY)]).std(&[Cl::fmod]).folds(float::fmod),
    Hypot: lanewise(&[generic("hypot", FLOATS, BINARY)]).std(&[Cl::hypot]),
    Ilogb: lanewise(&[generic("ilogb", FLOATS, "intn (Tn)")]).std(&[Cl::ilogb]).folds(float::ilogb),
    Ldexp: lanewise(&[generic("ldexp", FLOATS, "Tn (Tn, intn) | Tv (Tv, int)"), llvm("ldexp")])
        .std(&[Cl::ldexp]).folds(float::ldexp),
    Lgamma: lanewise(&[generic("lgamma", FLOATS, UNARY)]).std(&[Cl::lgamma]),
    Log: lanewise(&[generic("log", FLOATS, UNARY), llvm("log")]).std(&[Cl::log]),
    Log10: lanewise(&[generic("log10", FLOATS, UNARY), llvm("log10")]).std(&[Cl::log10]),
    Log1p: lanewise(&[generic("log1p", FLOATS, UNARY)]).std(&[Cl::log1p]),
    Log2: lanewise(&[generic("log2", FLOATS, UNARY), llvm("log2")]).std(&[Cl::log2]),
    Logb: lanewise(&[generic("logb", FLOATS, UNARY)]).std(&[Cl::logb]).folds(float::logb),
    Mad: lanewise(&[generic("mad", FLOATS, TERNARY), math(Math::FMulAdd)]).std(&[Cl::mad]),
    Maxmag: lanewise(&[generic("maxmag", FLOATS, BINARY).since(1, 1)])
        .std(&[Cl::maxmag]).folds(float::maxmag),
    Minmag: lanewise(&[generic("minmag", FLOATS, BINARY).since(1, 1)])
        .std(&[Cl::minmag]).folds(float::minmag),
    Nan: lanewise(&[generic("nan", FLOATS, "Tn (uTn)")]).std(&[Cl::nan]),
    Nextafter: lanewise(&[generic("nextafter", FLOATS, BINARY)]).std(&[Cl::nextafter])
        .folds(float::nextafter),
    Pow: lanewise(&[generic("pow", FLOATS, BINARY), llvm("pow")]).std(&[Cl::pow]),
    Pown: lanewise(&[generic("pown", FLOATS, "Tn (Tn, intn)")]).std(&[Cl::pown]),
    Powr: lanewise(&[generic("powr", FLOATS, BINARY)]).std(&[Cl::powr]),
    Remainder: lanewise(&[generic("remainder", FLOATS, BINARY)]).std(&[Cl::remainder])
        .folds(float::remainder),
    Rint: lanewise(&[
        generic("rint", FLOATS, UNARY),
        math(Math::Rint), math(Math::RoundEven), math(Math::NearbyInt),
    ]).std(&[Cl::rint]).folds_like(Math::Rint),
    Rootn: lanewise(&[generic("rootn", FLOATS, "Tn (Tn, intn)")]).std(&[Cl::rootn]),
    Round: lanewise(&[generic("round", FLOATS, UNARY), math(Math::Round)]).std(&[Cl::round])
        .folds_like(Math::Round),
    Rsqrt: lanewise(&[generic("rsqrt", FLOATS, UNARY)]).std(&[Cl::rsqrt]),
    Sin: lanewise(&[generic("sin", FLOATS, UNARY), llvm("sin")]).std(&[Cl::sin]),
    Sinh: lanewise(&[generic("sinh", FLOATS, UNARY), llvm("sinh")]).std(&[Cl::sinh]),
    Sinpi: lanewise(&[generic("sinpi", FLOATS, UNARY)]).std(&[Cl::sinpi]),
    Sqrt: lanewise(&[generic("sqrt", FLOATS, UNARY), math(Math::Sqrt)]).std(&[Cl::sqrt])
        .folds(float::sqrt),
    Tan: lanewise(&[generic("tan", FLOATS, UNARY), llvm("tan")]).std(&[Cl::tan]),
    Tanh: lanewise(&[generic("tanh", FLOATS, UNARY), llvm("tanh")]).std(&[Cl::tanh]),
    Tanpi: lanewise(&[generic("tanpi", FLOATS, UNARY)]).std(&[Cl::tanpi]),
    Tgamma: lanewise(&[generic("tgamma", FLOATS, UNARY)]).std(&[Cl::tgamma]),
    Trunc: lanewise(&[generic("trunc", FLOATS, UNARY), math(Math::Trunc)]).std(&[Cl::trunc])
        .folds_like(Math::Trunc),
    Fract: using(SECOND_FLOAT, &[generic("fract", FLOATS, "Tn (Tn, mutable Tn*)")])
        .std(&[Cl::fract]),
    Modf: using(SECOND_FLOAT, &[generic("modf", FLOATS, "Tn (Tn, mutable Tn*)")]).std(&[Cl::modf]),
    Sincos: using(SECOND_FLOAT, &[generic("sincos", FLOATS, "Tn (Tn, mutable Tn*)")])
        .std(&[Cl::sincos]),
    Frexp: using(SECOND_INT, &[generic("frexp", FLOATS, "Tn (Tn, mutable intn*)")])
        .std(&[Cl::frexp]),
    LgammaR: using(SECOND_INT, &[generic("lgamma_r", FLOATS, "Tn (Tn, mutable intn*)")])
        .std(&[Cl::lgamma_r]),
    Remquo: using(SECOND_INT, &[generic("remquo", FLOATS, "Tn (Tn, Tn, mutable intn*)")])
        .std(&[Cl::remquo]),
    HalfCos: lanewise(&[generic("half_cos", &[Float], UNARY)]).std(&[Cl::half_cos]),
    HalfDivide: lanewise(&[generic("half_divide", &[Float], BINARY)]).std(&[Cl::half_divide]),
    HalfExp: lanewise(&[generic("half_exp", &[Float], UNARY)]).std(&[Cl::half_exp]),
    HalfExp2: lanewise(&[generic("half_exp2", &[Float], UNARY)]).std(&[Cl::half_exp2]),
    HalfExp10: lanewise(&[generic("half_exp10", &[Float], UNARY)]).std(&[Cl::half_exp10]),
    HalfLog: lanewise(&[generic("half_log", &[Float], UNARY)]).std(&[Cl::half_log]),
    HalfLog2: lanewise(&[generic("half_log2", &[Float], UNARY)]).std(&[Cl::half_log2]),
    HalfLog10: lanewise(&[generic("half_log10", &[Float], UNARY)]).std(&[Cl::half_log10]),
    HalfPowr: lanewise(&[generic("half_powr", &[Float], BINARY)]).std(&[Cl::half_powr]),
    HalfRecip: lanewise(&[generic("half_recip", &[Float], UNARY)]).std(&[Cl::half_recip]),
    HalfRsqrt: lanewise(&[generic("half_rsqrt", &[Float], UNARY)]).std(&[Cl::half_rsqrt]),
    HalfSin: lanewise(&[generic("half_sin", &[Float], UNARY)]).std(&[Cl::half_sin]),
    HalfSqrt: lanewise(&[generic("half_sqrt", &[Float], UNARY)]).std(&[Cl::half_sqrt]),
    HalfTan: lanewise(&[generic("half_tan", &[Float], UNARY)]).std(&[Cl::half_tan]),
    NativeCos: lanewise(&[generic("native_cos", &[Float], UNARY)]).std(&[Cl::native_cos]),
    NativeDivide: lanewise(&[generic("native_divide", &[Float], BINARY)]).std(&[Cl::native_divide]),
    NativeExp: lanewise(&[generic("native_exp", &[Float], UNARY)]).std(&[Cl::native_exp]),
    NativeExp2: lanewise(&[generic("native_exp2", &[Float], UNARY)]).std(&[Cl::native_exp2]),
    NativeExp10: lanewise(&[generic("native_exp10", &[Float], UNARY)]).std(&[Cl::native_exp10]),
    NativeLog: lanewise(&[generic("native_log", &[Float], UNARY)]).std(&[Cl::native_log]),
    NativeLog2: lanewise(&[generic("native_log2", &[Float], UNARY)]).std(&[Cl::native_log2]),
    NativeLog10: lanewise(&[generic("native_log10", &[Float], UNARY)]).std(&[Cl::native_log10]),
    NativePowr: lanewise(&[generic("native_powr", &[Float], BINARY)]).std(&[Cl::native_powr]),
    NativeRecip: lanewise(&[generic("native_recip", &[Float], UNARY)]).std(&[Cl::native_recip]),
    NativeRsqrt: lanewise(&[generic("native_rsqrt", &[Float], UNARY)]).std(&[Cl::native_rsqrt]),
    NativeSin: lanewise(&[generic("native_sin", &[Float], UNARY)]).std(&[Cl::native_sin]),
    NativeSqrt: lanewise(&[generic("native_sqrt", &[Float], UNARY)]).std(&[Cl::native_sqrt]),
    NativeTan: lanewise(&[generic("native_tan", &[Float], UNARY)]).std(&[Cl::native_tan]),

    // Integer functions
    Abs: lanewise(&[generic("abs", INTEGERS, "uTn (Tn)"), math(Math::Abs)])
        .std(&[Cl::s_abs, Cl::u_abs]).folds(integer::abs),
    AbsDiff: lanewise(&[generic("abs_diff", INTEGERS, "uTn (Tn, Tn)")])
        .std(&[Cl::s_abs_diff, Cl::u_abs_diff]).folds(integer::abs_diff),
    AddSat: lanewise(&[
        generic("add_sat", INTEGERS, BINARY),
        math(Math::SAddSat), math(Math::UAddSat),
    ]).std(&[Cl::s_add_sat, Cl::u_add_sat]).folds(integer::add_sat),
    SubSat: lanewise(&[
        generic("sub_sat", INTEGERS, BINARY),
        math(Math::SSubSat), math(Math::USubSat),
    ]).std(&[Cl::s_sub_sat, Cl::u_sub_sat]).folds(integer::sub_sat),
    Hadd: lanewise(&[generic("hadd", INTEGERS, BINARY)]).std(&[Cl::s_hadd, Cl::u_hadd])
        .folds(integer::hadd),
    Rhadd: lanewise(&[generic("rhadd", INTEGERS, BINARY)]).std(&[Cl::s_rhadd, Cl::u_rhadd])
        .folds(integer::rhadd),
    MulHi: lanewise(&[generic("mul_hi", INTEGERS, BINARY)]).std(&[Cl::s_mul_hi, Cl::u_mul_hi])
        .folds(integer::mul_hi),
    MadHi: lanewise(&[generic("mad_hi", INTEGERS, TERNARY)]).std(&[Cl::s_mad_hi, Cl::u_mad_hi])
        .folds(integer::mad_hi),
    MadSat: lanewise(&[generic("mad_sat", INTEGERS, TERNARY)]).std(&[Cl::s_mad_sat, Cl::u_mad_sat])
        .folds(integer::mad_sat),
    Mul24: lanewise(&[generic("mul24", INTS, BINARY)]).std(&[Cl::s_mul24, Cl::u_mul24])
        .folds(integer::mul24),
    Mad24: lanewise(&[generic("mad24", INTS, TERNARY)]).std(&[Cl::s_mad24, Cl::u_mad24])
        .folds(integer::mad24),
    Clz: lanewise(&[generic("clz", INTEGERS, UNARY), math(Math::Ctlz)]).std(&[Cl::clz])
        .folds(integer::clz),
    Ctz: lanewise(&[generic("ctz", INTEGERS, UNARY).needs(Feature::Ctz), math(Math::Cttz)])
        .std(&[Cl::ctz]).folds(integer::ctz),
    Popcount: lanewise(&[generic("popcount", INTEGERS, UNARY).since(1, 2), math(Math::Ctpop)])
        .std(&[Cl::popcount]).folds_like(Math::Ctpop),
    Rotate: lanewise(&[generic("rotate", INTEGERS, BINARY)]).std(&[Cl::rotate])
        .folds(integer::rotate),
    Upsample: lanewise(&[generic("upsample", BELOW_LONG, "wTn (Tn, uTn)")])
        .std(&[Cl::s_upsample, Cl::u_upsample]).folds(integer::upsample),
    BitReverse: lanewise(&[
        generic("bit_reverse", INTEGERS, UNARY).extension(BIT_OPS),
        math(Math::BitReverse),
    ]).core(&[Op::BitReverse]).folds_like(Math::BitReverse),
    BitfieldInsert: lanewise(&[
        generic("bitfield_insert", INTEGERS, "Tn (Tn, Tn, uint, uint)").extension(BIT_OPS),
    ]).core(&[Op::BitFieldInsert]).folds(integer::bitfield_insert),
    BitfieldExtractSigned: lanewise(&[
        generic("bitfield_extract_signed", INTEGERS, "sTn (Tn, uint, uint)").extension(BIT_OPS),
    ]).core(&[Op::BitFieldSExtract]).folds(integer::bitfield_extract_signed),
    BitfieldExtractUnsigned: lanewise(&[
        generic("bitfield_extract_unsigned", INTEGERS, "uTn (Tn, uint, uint)").extension(BIT_OPS),
    ]).core(&[Op::BitFieldUExtract]).folds(integer::bitfield_extract_unsigned),
    IntegerDot: pure(&[
        opencl("dot", BYTE_DOT).extension(DOT_PRODUCT),
        opencl("dot_4x8packed_uu_uint", "uint (uint, uint)").extension(DOT_PRODUCT),
        opencl("dot_4x8packed_{ss/us/su}_int", "int (uint, uint)").extension(DOT_PRODUCT),
    ]),
    IntegerDotAccSat: pure(&[
        opencl("dot_acc_sat", BYTE_DOT_ACC).extension(DOT_PRODUCT),
        opencl("dot_acc_sat_4x8packed_uu_uint", "uint (uint, uint, uint)").extension(DOT_PRODUCT),
        opencl("dot_acc_sat_4x8packed_{ss/us/su}_int", "int (uint, uint, int)")
            .extension(DOT_PRODUCT),
    ]),

    // Common functions
    Min: lanewise(&[generic("min", NUMBERS, MIN_MAX), math(Math::SMin), math(Math::UMin)])
        .std(&[Cl::s_min, Cl::u_min, Cl::fmin_common]).folds(float::min),
    Max: lanewise(&[generic("max", NUMBERS, MIN_MAX), math(Math::SMax), math(Math::UMax)])
        .std(&[Cl::s_max, Cl::u_max, Cl::fmax_common]).folds(float::max),
    Clamp: lanewise(&[generic("clamp", NUMBERS, "Tn (Tn, Tn, Tn) | Tv (Tv, T, T)")])
        .std(&[Cl::s_clamp, Cl::u_clamp, Cl::fclamp]).folds(float::clamp),
    Degrees: lanewise(&[generic("degrees", FLOATS, UNARY)]).std(&[Cl::degrees]),
    Radians: lanewise(&[generic("radians", FLOATS, UNARY)]).std(&[Cl::radians]),
    Sign: lanewise(&[generic("sign", FLOATS, UNARY)]).std(&[Cl::sign]).folds(float::sign),
    Mix: lanewise(&[generic("mix", FLOATS, "Tn (Tn, Tn, Tn) | Tv (Tv, Tv, T)")]).std(&[Cl::mix]),
    Step: lanewise(&[generic("step", FLOATS, "Tn (Tn, Tn) | Tv (T, Tv)")]).std(&[Cl::step])
        .folds(float::step),
    Smoothstep: lanewise(&[generic("smoothstep", FLOATS, "Tn (Tn, Tn, Tn) | Tv (T, T, Tv)")])
        .std(&[Cl::smoothstep]),

    // Geometric functions
    Cross: pure(&[generic("cross", FLOATS, "T3 (T3, T3) | T4 (T4, T4)")]).std(&[Cl::cross]),
    Dot: pure(&[generic("dot", FLOATS, "T (Tg, Tg)")]).core(&[Op::Dot]),
    Distance: pure(&[generic("distance", FLOATS, "T (Tg, Tg)")]).std(&[Cl::distance]),
    Length: pure(&[generic("length", FLOATS, "T (Tg)")]).std(&[Cl::length]),
    Normalize: pure(&[generic("normalize", FLOATS, "Tg (Tg)")]).std(&[Cl::normalize]),
    FastDistance: pure(&[generic("fast_distance", &[Float], "T (Tg, Tg)")])
        .std(&[Cl::fast_distance]),
    FastLength: pure(&[generic("fast_length", &[Float], "T (Tg)")]).std(&[Cl::fast_length]),
    FastNormalize: pure(&[generic("fast_normalize", &[Float], "Tg (Tg)")])
        .std(&[Cl::fast_normalize]),

    // Relational functions
    IsEqual: lanewise(&[generic("isequal", FLOATS, COMPARISON)]).core(&[Op::FOrdEqual])
        .folds(relational::is_equal),
    IsNotEqual: lanewise(&[generic("isnotequal", FLOATS, COMPARISON)]).core(&[Op::FUnordNotEqual])
        .folds(relational::is_not_equal),
    IsGreater: lanewise(&[generic("isgreater", FLOATS, COMPARISON)]).core(&[Op::FOrdGreaterThan])
        .folds(relational::is_greater),
    IsGreaterEqual: lanewise(&[generic("isgreaterequal", FLOATS, COMPARISON)])
        .core(&[Op::FOrdGreaterThanEqual]).folds(relational::is_greater_equal),
    IsLess: lanewise(&[generic("isless", FLOATS, COMPARISON)]).core(&[Op::FOrdLessThan])
        .folds(relational::is_less),
    IsLessEqual: lanewise(&[generic("islessequal", FLOATS, COMPARISON)])
        .core(&[Op::FOrdLessThanEqual]).folds(relational::is_less_equal),
    IsLessGreater: lanewise(&[generic("islessgreater", FLOATS, COMPARISON)])
        .core(&[Op::FOrdNotEqual]).folds(relational::is_less_greater),
    IsOrdered: lanewise(&[generic("isordered", FLOATS, COMPARISON)]).core(&[Op::Ordered])
        .folds(relational::is_ordered),
    IsUnordered: lanewise(&[generic("isunordered", FLOATS, COMPARISON)]).core(&[Op::Unordered])
        .folds(relational::is_unordered),
    IsFinite: lanewise(&[generic("isfinite", FLOATS, TEST)]).core(&[Op::IsFinite])
        .folds(relational::is_finite),
    IsInf: lanewise(&[generic("isinf", FLOATS, TEST)]).core(&[Op::IsInf]).folds(relational::is_inf),
    IsNan: lanewise(&[generic("isnan", FLOATS, TEST)]).core(&[Op::IsNan]).folds(relational::is_nan),
    IsNormal: lanewise(&[generic("isnormal", FLOATS, TEST)]).core(&[Op::IsNormal])
        .folds(relational::is_normal),
    Signbit: lanewise(&[generic("signbit", FLOATS, TEST)]).core(&[Op::SignBitSet])
        .folds(relational::signbit),
    Any: pure(&[generic("any", SIGNED, "int (Tn)")]).core(&[Op::Any]).folds_vectors(vector::any),
    All: pure(&[generic("all", SIGNED, "int (Tn)")]).core(&[Op::All]).folds_vectors(vector::all),
    Bitselect: lanewise(&[generic("bitselect", NUMBERS, TERNARY)]).std(&[Cl::bitselect])
        .folds(relational::bitselect),
    Select: lanewise(&[generic("select", NUMBERS, "Tn (Tn, Tn, sTn) | Tn (Tn, Tn, uTn)")])
        .std(&[Cl::select]).folds(relational::select),

    // Conversions and shuffles
    /// Its opcode in SPIR-V depends on both types.
    Convert: lanewise(&[
        generic("convert_{type}{n}", NUMBERS, "Rn (Tn)"),
        generic("convert_{type}{n}{rounding}", NUMBERS, "Rn (Tn)"),
        generic("convert_{integer}{n}{sat}", NUMBERS, "Rn (Tn)"),
        generic("convert_{integer}{n}{sat}{rounding}", NUMBERS, "Rn (Tn)"),
    ]).folds(convert::convert),
    Shuffle: pure(&[generic("shuffle", NUMBERS, "Tp (Tq, uTp)").since(1, 1)]).std(&[Cl::shuffle])
        .folds_vectors(vector::shuffle),
    Shuffle2: pure(&[generic("shuffle2", NUMBERS, "Tp (Tq, Tq, uTp)").since(1, 1)])
        .std(&[Cl::shuffle2]).folds_vectors(vector::shuffle),

    // Loads and stores of vectors
    Vload: using(VectorLoad(Packed), &[generic("vload{v}", NUMBERS, "Tv (size_t, any const T*)")])
        .std(&[Cl::vloadn]),
    VloadHalf: using(VectorLoad(Halves), &[opencl("vload_half", LOAD_HALF)]).std(&[Cl::vload_half]),
    VloadHalves: using(VectorLoad(Halves), &[opencl("vload_half{v}", LOAD_HALVES)])
        .std(&[Cl::vload_halfn]),
    VloadAlignedHalves: using(VectorLoad(AlignedHalves), &[opencl("vloada_half{n}", LOAD_HALVES)])
        .std(&[Cl::vloada_halfn]),
    Vstore: using(VectorStore(Packed), &[
        generic("vstore{v}", NUMBERS, "void (Tv, size_t, mutable T*)"),
    ]).std(&[Cl::vstoren]),
    VstoreHalf: using(VectorStore(Halves), &[generic("vstore_half", &[Float, Double], STORE_HALF)])
        .std(&[Cl::vstore_half]),
    VstoreHalfRounded: using(VectorStore(Halves), &[
        generic("vstore_half{rounding}", &[Float, Double], STORE_HALF),
    ]).std(&[Cl::vstore_half_r]),
    VstoreHalves: using(VectorStore(Halves), &[
        generic("vstore_half{v}", &[Float, Double], STORE_HALVES),
    ]).std(&[Cl::vstore_halfn]),
    VstoreHalvesRounded: using(VectorStore(Halves), &[
        generic("vstore_half{v}{rounding}", &[Float, Double], STORE_HALVES),
    ]).std(&[Cl::vstore_halfn_r]),
    VstoreAlignedHalves: using(VectorStore(AlignedHalves), &[
        generic("vstorea_half{n}", &[Float, Double], STORE_HALVES),
    ]).std(&[Cl::vstorea_halfn]),
    VstoreAlignedHalvesRounded: using(VectorStore(AlignedHalves), &[
        generic("vstorea_half{n}{rounding}", &[Float, Double], STORE_HALVES),
    ]).std(&[Cl::vstorea_halfn_r]),

    // Barriers, fences and asynchronous copies
    Barrier: collective(Unknown, &[
        opencl("barrier", "void (uint)"),
        opencl("{work_group}_barrier", "void (uint, memory_scope?)")
            .needs(Feature::WorkGroupBarrier),
        opencl("{sub_group}_barrier", "void (uint, memory_scope?)").sub_groups(SUB_GROUPS),
        runtime("barrier"), runtime("{work_group}_barrier"), runtime("{sub_group}_barrier"),
        runtime("__syncthreads"), intel("__builtin_IB_thread_group_barrier"),
        llvm("amdgcn.s.barrier"), llvm("nvvm.barrier0"),
        llvm("nvvm.barrier.cta.sync.aligned.all"),
    ]).core(&[Op::ControlBarrier]),
    Fence: using(Shared, &[
        opencl("mem_fence", "void (uint)"),
        opencl("atomic_work_item_fence", "void (uint, memory_order, memory_scope)")
            .needs(Feature::Fence),
    ]).core(&[Op::MemoryBarrier]),
    ReadFence: using(Shared, &[opencl("read_mem_fence", "void (uint)")]).core(&[Op::MemoryBarrier]),
    WriteFence: using(Shared, &[opencl("write_mem_fence", "void (uint)")])
        .core(&[Op::MemoryBarrier]),
    AsyncCopy: collective(SharedByScope, &[generic("async_work_group_copy", NUMBERS, ASYNC_COPY)])
        .memory(GroupCopy).core(&[Op::GroupAsyncCopy]),
    AsyncStridedCopy: collective(SharedByScope, &[
        generic("async_work_group_strided_copy", NUMBERS, STRIDED_COPY).since(1, 1),
    ]).memory(GroupCopy).core(&[Op::GroupAsyncCopy]),
    WaitGroupEvents: collective(Unknown, &[
        opencl("wait_group_events", "void (int, mutable ocl_event*)"),
    ]).core(&[Op::GroupWaitEvents]),
    Prefetch: using(Hint, &[
        generic("prefetch", NUMBERS, "void (global const Tn*, size_t)"),
        llvm("prefetch"),
    ]).std(&[Cl::prefetch]),

    // Address spaces
    ToGlobal: using(AsDeclared, &[
        opencl("to_global", "global void* (generic void*)").needs(Feature::GenericPointers),
        runtime("__[to_global]").needs(Feature::GenericPointers),
    ]).core(&[Op::GenericCastToPtrExplicit]),
    ToLocal: using(AsDeclared, &[
        opencl("to_local", "local void* (generic void*)").needs(Feature::GenericPointers),
        runtime("__[to_local]").needs(Feature::GenericPointers),
    ]).core(&[Op::GenericCastToPtrExplicit]),
    ToPrivate: using(AsDeclared, &[
        opencl("to_private", "private void* (generic void*)").needs(Feature::GenericPointers),
        runtime("__[to_private]").needs(Feature::GenericPointers),
    ]).core(&[Op::GenericCastToPtrExplicit]),
    GetFence: using(AsDeclared, &[
        opencl("get_fence", "uint (generic void*) | uint (generic const void*)")
            .needs(Feature::GenericPointers),
    ]).core(&[Op::GenericPtrMemSemantics]),

    // Atomics
    AtomicAdd: atomic(Update, &[
        generic("atomic_add", INTS, UPDATE).since(1, 1),
        generic("atom_add", WORDS, UPDATE).extension(ATOMICS),
        generic("atomic_fetch_add", WIDE, FETCH).needs(Feature::Atomics),
        generic("atomic_fetch_add_explicit", WIDE, FETCH_EXPLICIT).needs(Feature::Atomics),
        runtime("__opencl_[atomic_fetch_add]{bytes}").needs(Feature::Atomics),
    ]).core(&[Op::AtomicIAdd, Op::AtomicIAdd, Op::AtomicFAddEXT]),
    AtomicSub: atomic(Update, &[
        generic("atomic_sub", INTS, UPDATE).since(1, 1),
        generic("atom_sub", WORDS, UPDATE).extension(ATOMICS),
        generic("atomic_fetch_sub", WIDE, FETCH).needs(Feature::Atomics),
        generic("atomic_fetch_sub_explicit", WIDE, FETCH_EXPLICIT).needs(Feature::Atomics),
        runtime("__opencl_[atomic_fetch_sub]{bytes}").needs(Feature::Atomics),
    ]).core(&[Op::AtomicISub, Op::AtomicISub]),
    AtomicMin: atomic(Update, &[
        generic("atomic_min", INTS, UPDATE).since(1, 1),
        generic("atom_min", WORDS, UPDATE).extension(ATOMICS_EXTENDED),
        generic("atomic_fetch_min", WIDE, FETCH).needs(Feature::Atomics),
        generic("atomic_fetch_min_explicit", WIDE, FETCH_EXPLICIT).needs(Feature::Atomics),
        runtime("__opencl_[atomic_fetch_{sign}min]{bytes}").needs(Feature::Atomics),
    ]).core(&[Op::AtomicSMin, Op::AtomicUMin, Op::AtomicFMinEXT]),
    AtomicMax: atomic(Update, &[
        generic("atomic_max", INTS, UPDATE).since(1, 1),
        generic("atom_max", WORDS, UPDATE).extension(ATOMICS_EXTENDED),
        generic("atomic_fetch_max", WIDE, FETCH).needs(Feature::Atomics),
        generic("atomic_fetch_max_explicit", WIDE, FETCH_EXPLICIT).needs(Feature::Atomics),
        runtime("__opencl_[atomic_fetch_{sign}max]{bytes}").needs(Feature::Atomics),
    ]).core(&[Op::AtomicSMax, Op::AtomicUMax, Op::AtomicFMaxEXT]),
    AtomicAnd: atomic(Update, &[
        generic("atomic_and", INTS, UPDATE).since(1, 1),
        generic("atom_and", WORDS, UPDATE).extension(ATOMICS_EXTENDED),
        generic("atomic_fetch_and", WORDS, FETCH).needs(Feature::Atomics),
        generic("atomic_fetch_and_explicit", WORDS, FETCH_EXPLICIT).needs(Feature::Atomics),
        runtime("__opencl_[atomic_fetch_and]{bytes}").needs(Feature::Atomics),
    ]).core(&[Op::AtomicAnd]),
    AtomicOr: atomic(Update, &[
        generic("atomic_or", INTS, UPDATE).since(1, 1),
        generic("atom_or", WORDS, UPDATE).extension(ATOMICS_EXTENDED),
        generic("atomic_fetch_or", WORDS, FETCH).needs(Feature::Atomics),
        generic("atomic_fetch_or_explicit", WORDS, FETCH_EXPLICIT).needs(Feature::Atomics),
        runtime("__opencl_[atomic_fetch_or]{bytes}").needs(Feature::Atomics),
    ]).core(&[Op::AtomicOr]),
    AtomicXor: atomic(Update, &[
        generic("atomic_xor", INTS, UPDATE).since(1, 1),
        generic("atom_xor", WORDS, UPDATE).extension(ATOMICS_EXTENDED),
        generic("atomic_fetch_xor", WORDS, FETCH).needs(Feature::Atomics),
        generic("atomic_fetch_xor_explicit", WORDS, FETCH_EXPLICIT).needs(Feature::Atomics),
        runtime("__opencl_[atomic_fetch_xor]{bytes}").needs(Feature::Atomics),
    ]).core(&[Op::AtomicXor]),
    AtomicIncrement: atomic(Update, &[
        generic("atomic_inc", INTS, COUNT).since(1, 1),
        generic("atom_inc", WORDS, COUNT).extension(ATOMICS),
    ]).core(&[Op::AtomicIIncrement]),
    AtomicDecrement: atomic(Update, &[
        generic("atomic_dec", INTS, COUNT).since(1, 1),
        generic("atom_dec", WORDS, COUNT).extension(ATOMICS),
    ]).core(&[Op::AtomicIDecrement]),
    AtomicExchange: atomic(Update, &[
        generic("atomic_xchg", &[Int, UInt, Float], UPDATE).since(1, 1),
        generic("atom_xchg", WORDS, UPDATE).extension(ATOMICS),
        generic("atomic_exchange", WIDE, EXCHANGE).needs(Feature::Atomics),
        generic("atomic_exchange_explicit", WIDE, EXCHANGE_EXPLICIT).needs(Feature::Atomics),
        runtime("__opencl_[atomic_exchange]{bytes}").needs(Feature::Atomics),
    ]).core(&[Op::AtomicExchange]),
    /// Takes the expected value, and returns the old one.
    AtomicCmpxchg: atomic(Update, &[
        generic("atomic_cmpxchg", INTS, CMPXCHG).since(1, 1),
        generic("atom_cmpxchg", WORDS, CMPXCHG).extension(ATOMICS),
    ]).core(&[Op::AtomicCompareExchange]),
    /// Takes a pointer to the expected value, stores the old one there, and tells if they agree.
    AtomicCompareExchange: atomic(Update, &[
        generic("atomic_compare_exchange_{strong/weak}", WIDE_NO_HALF, COMPARE)
            .needs(Feature::Atomics),
        generic("atomic_compare_exchange_{strong/weak}_explicit", WIDE_NO_HALF, COMPARE_EXPLICIT)
            .needs(Feature::Atomics),
        runtime("__opencl_[atomic_compare_exchange]{bytes}").needs(Feature::Atomics),
    ]),
    AtomicLoad: atomic(Load, &[
        generic("atomic_load", WIDE, LOAD).needs(Feature::Atomics),
        generic("atomic_load_explicit", WIDE, LOAD_EXPLICIT).needs(Feature::Atomics),
        runtime("__opencl_[atomic_load]{bytes}").needs(Feature::Atomics),
    ]).core(&[Op::AtomicLoad]),
    AtomicStore: atomic(Store, &[
        generic("atomic_store", WIDE, STORE).needs(Feature::Atomics),
        generic("atomic_store_explicit", WIDE, STORE_EXPLICIT).needs(Feature::Atomics),
        generic("atomic_store", &[Half], STORE_ATOMIC).needs(Feature::Atomics),
        generic("atomic_store_explicit", &[Half], STORE_ATOMIC_EXPLICIT).needs(Feature::Atomics),
        runtime("__opencl_[atomic_store]{bytes}").needs(Feature::Atomics),
    ]).core(&[Op::AtomicStore]),
    AtomicInit: atomic(Store, &[generic("atomic_init", WIDE, STORE).needs(Feature::Atomics)]),
    AtomicFlagTestAndSet: atomic(Update, &[
        opencl("atomic_flag_test_and_set", SET_FLAG).needs(Feature::Atomics),
        opencl("atomic_flag_test_and_set_explicit", SET_FLAG_EXPLICIT).needs(Feature::Atomics),
    ]).core(&[Op::AtomicFlagTestAndSet]),
    AtomicFlagClear: atomic(Store, &[
        opencl("atomic_flag_clear", CLEAR_FLAG).needs(Feature::Atomics),
        opencl("atomic_flag_clear_explicit", CLEAR_FLAG_EXPLICIT).needs(Feature::Atomics),
    ]).core(&[Op::AtomicFlagClear]),

    // Images
    /// With a sampler, its opcode in SPIR-V is `ImageSampleExplicitLod`.
    ReadImage: using(ReadsImage, &[
        generic("read_image{texel}", TEXELS, READ_SAMPLED),
        generic("read_image{texel}", TEXELS, READ_TEXEL).since(1, 2),
        opencl("read_imagef", READ_DEPTH).extension("cl_khr_depth_images"),
        generic("read_image{texel}", WIDE_TEXELS, READ_SAMPLE).extension(MSAA),
        opencl("read_imagef", READ_DEPTH_SAMPLE).extension(MSAA),
        generic("read_image{texel}", WIDE_TEXELS, READ_LEVEL).extension(MIPMAP),
        opencl("read_imagef", READ_DEPTH_LEVEL).extension(MIPMAP),
    ]).core(&[Op::ImageRead]),
    WriteImage: using(Shared, &[
        generic("write_image{texel}", TEXELS, WRITE_TEXEL),
        opencl("write_imagef", WRITE_DEPTH).extension("cl_khr_depth_images"),
        generic("write_image{texel}", WIDE_TEXELS, WRITE_LEVEL).extension(MIPMAP_WRITES),
        opencl("write_imagef", WRITE_DEPTH_LEVEL).extension(MIPMAP_WRITES),
    ]).core(&[Op::ImageWrite]),
    ImageWidth: using(ReadsImage, &[opencl("get_image_width", OF_ANY_IMAGE)]),
    ImageHeight: using(ReadsImage, &[opencl("get_image_height", IMAGE_HEIGHT)]),
    ImageDepth: using(ReadsImage, &[opencl("get_image_depth", "int (ocl_image3d_{ro/wo/rw})")]),
    ImageDim: using(ReadsImage, &[opencl("get_image_dim", IMAGE_DIM)]),
    ImageArraySize: using(ReadsImage, &[
        opencl("get_image_array_size", IMAGE_ARRAY_SIZE).since(1, 2),
    ]),
    ImageChannelDataType: using(ReadsImage, &[opencl("get_image_channel_data_type", OF_ANY_IMAGE)])
        .core(&[Op::ImageQueryFormat]),
    ImageChannelOrder: using(ReadsImage, &[opencl("get_image_channel_order", OF_ANY_IMAGE)])
        .core(&[Op::ImageQueryOrder]),
    ImageNumMipLevels: using(ReadsImage, &[
        opencl("get_image_num_mip_levels", IMAGE_LEVELS).extension(MIPMAP),
    ]).core(&[Op::ImageQueryLevels]),
    ImageNumSamples: using(ReadsImage, &[
        opencl("get_image_num_samples", IMAGE_SAMPLES).extension(MSAA),
    ]).core(&[Op::ImageQuerySamples]),
    SamplerInitializer: using(AsDeclared, &[runtime("__translate_sampler_initializer")]),

    // Operations of a whole group. The name tells the variance of one that has an extent.
    GroupAll: collective(SharedByScope, &[
        opencl("{work_group}_all", "int (int)").needs(Feature::Collectives),
        opencl("{sub_group}_all", "int (int)").sub_groups(SUB_GROUPS),
    ]).core(&[Op::GroupAll]),
    GroupAny: collective(SharedByScope, &[
        opencl("{work_group}_any", "int (int)").needs(Feature::Collectives),
        opencl("{sub_group}_any", "int (int)").sub_groups(SUB_GROUPS),
    ]).core(&[Op::GroupAny]),
    GroupBroadcast: collective(SharedByScope, &[
        generic("{work_group}_broadcast", WIDE, "T (T, size_t, size_t?, size_t?)")
            .needs(Feature::Collectives),
        generic("{sub_group}_broadcast", NUMBERS, "Tn (Tn, uint)").sub_groups(SUB_GROUPS),
        generic("intel_{sub_group}_broadcast", NARROW, "Tn (Tn, uint)").extension(INTEL),
    ]).core(&[Op::GroupBroadcast]),
    GroupAdd: collective(Unknown, &[
        generic("{work_group}_{extent}_add", WIDE, "T (T)").needs(Feature::Collectives),
        generic("{sub_group}_{extent}_add", NUMBERS, "T (T)").sub_groups(SUB_GROUPS),
        generic("intel_{sub_group}_{extent}_add", NARROW, "T (T)").extension(INTEL),
    ]).core(&[Op::GroupIAdd, Op::GroupIAdd, Op::GroupFAdd]),
    GroupMin: collective(Unknown, &[
        generic("{work_group}_{extent}_min", WIDE, "T (T)").needs(Feature::Collectives),
        generic("{sub_group}_{extent}_min", NUMBERS, "T (T)").sub_groups(SUB_GROUPS),
        generic("intel_{sub_group}_{extent}_min", NARROW, "T (T)").extension(INTEL),
    ]).core(&[Op::GroupSMin, Op::GroupUMin, Op::GroupFMin]),
    GroupMax: collective(Unknown, &[
        generic("{work_group}_{extent}_max", WIDE, "T (T)").needs(Feature::Collectives),
        generic("{sub_group}_{extent}_max", NUMBERS, "T (T)").sub_groups(SUB_GROUPS),
        generic("intel_{sub_group}_{extent}_max", NARROW, "T (T)").extension(INTEL),
    ]).core(&[Op::GroupSMax, Op::GroupUMax, Op::GroupFMax]),
    GroupMul: collective(Unknown, &[
        generic("{work_group}_{extent}_mul", WIDE, "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupIMulKHR, Op::GroupIMulKHR, Op::GroupFMulKHR]),
    GroupAnd: collective(Unknown, &[
        generic("{work_group}_{extent}_and", WORDS, "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupBitwiseAndKHR]),
    GroupOr: collective(Unknown, &[
        generic("{work_group}_{extent}_or", WORDS, "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupBitwiseOrKHR]),
    GroupXor: collective(Unknown, &[
        generic("{work_group}_{extent}_xor", WORDS, "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupBitwiseXorKHR]),
    GroupLogicalAnd: collective(Unknown, &[
        generic("{work_group}_{extent}_logical_and", &[Int], "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupLogicalAndKHR]),
    GroupLogicalOr: collective(Unknown, &[
        generic("{work_group}_{extent}_logical_or", &[Int], "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupLogicalOrKHR]),
    GroupLogicalXor: collective(Unknown, &[
        generic("{work_group}_{extent}_logical_xor", &[Int], "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupLogicalXorKHR]),
    SubGroupBlockRead: collective(Unknown, &[
        generic("intel_sub_group_block_read{word}{n}", UNSIGNED, BLOCK_READ).extension(INTEL),
    ]).of_sub_group().core(&[Op::SubgroupBlockReadINTEL]),
    SubGroupBlockWrite: collective(Unknown, &[
        generic("intel_sub_group_block_write{word}{n}", UNSIGNED, BLOCK_WRITE).extension(INTEL),
    ]).of_sub_group().core(&[Op::SubgroupBlockWriteINTEL]),

    // Operations among the active work-items of a sub-group
    Elect: non_uniform(PerWorkItem, &[opencl("sub_group_elect", "int ()").sub_groups(VOTE)])
        .core(&[Op::GroupNonUniformElect]),
    NonUniformAll: non_uniform(SharedByScope, &[
        opencl("sub_group_non_uniform_all", "int (int)").sub_groups(VOTE),
    ]).core(&[Op::GroupNonUniformAll]),
    NonUniformAny: non_uniform(SharedByScope, &[
        opencl("sub_group_non_uniform_any", "int (int)").sub_groups(VOTE),
    ]).core(&[Op::GroupNonUniformAny]),
    NonUniformAllEqual: non_uniform(SharedByScope, &[
        generic("sub_group_non_uniform_all_equal", NUMBERS, "int (T)").sub_groups(VOTE),
    ]).core(&[Op::GroupNonUniformAllEqual]),
    NonUniformBroadcast: non_uniform(SharedByScope, &[
        generic("sub_group_non_uniform_broadcast", NUMBERS, "Tn (Tn, uint)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBroadcast]),
    BroadcastFirst: non_uniform(SharedByScope, &[
        generic("sub_group_broadcast_first", NUMBERS, "T (T)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBroadcastFirst]),
    Ballot: non_uniform(SharedByScope, &[
        opencl("sub_group_ballot", "uint4 (int)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBallot]),
    InverseBallot: non_uniform(PerWorkItem, &[
        opencl("sub_group_inverse_ballot", "int (uint4)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformInverseBallot]),
    BallotBitExtract: non_uniform(OfArguments, &[
        opencl("sub_group_ballot_bit_extract", "int (uint4, uint)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBallotBitExtract]),
    BallotBitCount: non_uniform(OfArguments, &[
        opencl("sub_group_ballot_{ballot_extent}", "uint (uint4)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBallotBitCount]),
    BallotFindLsb: non_uniform(OfArguments, &[
        opencl("sub_group_ballot_find_lsb", "uint (uint4)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBallotFindLSB]),
    BallotFindMsb: non_uniform(OfArguments, &[
        opencl("sub_group_ballot_find_msb", "uint (uint4)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBallotFindMSB]),
    SubGroupShuffle: non_uniform(Unknown, &[
        generic("sub_group_shuffle", NUMBERS, "T (T, uint)").sub_groups(SHUFFLE),
    ]).core(&[Op::GroupNonUniformShuffle]),
    SubGroupShuffleXor: non_uniform(Unknown, &[
        generic("sub_group_shuffle_xor", NUMBERS, "T (T, uint)").sub_groups(SHUFFLE),
    ]).core(&[Op::GroupNonUniformShuffleXor]),
    SubGroupShuffleUp: non_uniform(Unknown, &[
        generic("sub_group_shuffle_up", NUMBERS, "T (T, uint)").sub_groups(SHUFFLE_RELATIVE),
    ]).core(&[Op::GroupNonUniformShuffleUp]),
    SubGroupShuffleDown: non_uniform(Unknown, &[
        generic("sub_group_shuffle_down", NUMBERS, "T (T, uint)").sub_groups(SHUFFLE_RELATIVE),
    ]).core(&[Op::GroupNonUniformShuffleDown]),
    SubGroupRotate: non_uniform(Unknown, &[
        generic("sub_group_rotate", NUMBERS, "T (T, int)").sub_groups(ROTATE),
        generic("sub_group_clustered_rotate", NUMBERS, "T (T, int, uint)").sub_groups(ROTATE),
    ]).core(&[Op::GroupNonUniformRotateKHR]),
    NonUniformAdd: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_add", NUMBERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_add", NUMBERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformIAdd, Op::GroupNonUniformIAdd, Op::GroupNonUniformFAdd]),
    NonUniformMin: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_min", NUMBERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_min", NUMBERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformSMin, Op::GroupNonUniformUMin, Op::GroupNonUniformFMin]),
    NonUniformMax: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_max", NUMBERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_max", NUMBERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformSMax, Op::GroupNonUniformUMax, Op::GroupNonUniformFMax]),
    NonUniformMul: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_mul", NUMBERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_mul", NUMBERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformIMul, Op::GroupNonUniformIMul, Op::GroupNonUniformFMul]),
    NonUniformAnd: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_and", INTEGERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_and", INTEGERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformBitwiseAnd]),
    NonUniformOr: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_or", INTEGERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_or", INTEGERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformBitwiseOr]),
    NonUniformXor: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_xor", INTEGERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_xor", INTEGERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformBitwiseXor]),
    NonUniformLogicalAnd: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_logical_and", &[Int], "T (T)")
            .sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_logical_and", &[Int], "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformLogicalAnd]),
    NonUniformLogicalOr: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_logical_or", &[Int], "T (T)")
            .sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_logical_or", &[Int], "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformLogicalOr]),
    NonUniformLogicalXor: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_logical_xor", &[Int], "T (T)")
            .sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_logical_xor", &[Int], "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformLogicalXor]),
    IntelShuffle: non_uniform(Unknown, &[
        generic("intel_sub_group_shuffle", NUMBERS, "Tn (Tn, uint)").extension(INTEL),
    ]).core(&[Op::SubgroupShuffleINTEL]),
    IntelShuffleXor: non_uniform(Unknown, &[
        generic("intel_sub_group_shuffle_xor", NUMBERS, "Tn (Tn, uint)").extension(INTEL),
    ]).core(&[Op::SubgroupShuffleXorINTEL]),
    IntelShuffleUp: non_uniform(Unknown, &[
        generic("intel_sub_group_shuffle_up", NUMBERS, "Tn (Tn, Tn, uint)").extension(INTEL),
    ]).core(&[Op::SubgroupShuffleUpINTEL]),
    IntelShuffleDown: non_uniform(Unknown, &[
        generic("intel_sub_group_shuffle_down", NUMBERS, "Tn (Tn, Tn, uint)").extension(INTEL),
    ]).core(&[Op::SubgroupShuffleDownINTEL]),

    // Pipes
    ReadPipe: opaque(&[runtime("__[read_pipe]_2").needs(Feature::Pipes)]).core(&[Op::ReadPipe]),
    ReservedReadPipe: opaque(&[runtime("__[read_pipe]_4").needs(Feature::Pipes)])
        .core(&[Op::ReservedReadPipe]),
    ReserveReadPipe: opaque(&[runtime("__[reserve_read_pipe]").needs(Feature::Pipes)])
        .core(&[Op::ReserveReadPipePackets]),
    GroupReserveReadPipe: collective(SharedByScope, &[
        runtime("__[{work_group}_reserve_read_pipe]").needs(Feature::Pipes),
        runtime("__[{sub_group}_reserve_read_pipe]").needs(Feature::Pipes),
    ]).core(&[Op::GroupReserveReadPipePackets]),
    CommitReadPipe: opaque(&[runtime("__[commit_read_pipe]").needs(Feature::Pipes)])
        .core(&[Op::CommitReadPipe]),
    GroupCommitReadPipe: collective(SharedByScope, &[
        runtime("__[{work_group}_commit_read_pipe]").needs(Feature::Pipes),
        runtime("__[{sub_group}_commit_read_pipe]").needs(Feature::Pipes),
    ]).core(&[Op::GroupCommitReadPipe]),
    WritePipe: opaque(&[runtime("__[write_pipe]_2").needs(Feature::Pipes)]).core(&[Op::WritePipe]),
    ReservedWritePipe: opaque(&[runtime("__[write_pipe]_4").needs(Feature::Pipes)])
        .core(&[Op::ReservedWritePipe]),
    ReserveWritePipe: opaque(&[runtime("__[reserve_write_pipe]").needs(Feature::Pipes)])
        .core(&[Op::ReserveWritePipePackets]),
    GroupReserveWritePipe: collective(SharedByScope, &[
        runtime("__[{work_group}_reserve_write_pipe]").needs(Feature::Pipes),
        runtime("__[{sub_group}_reserve_write_pipe]").needs(Feature::Pipes),
    ]).core(&[Op::GroupReserveWritePipePackets]),
    CommitWritePipe: opaque(&[runtime("__[commit_write_pipe]").needs(Feature::Pipes)])
        .core(&[Op::CommitWritePipe]),
    GroupCommitWritePipe: collective(SharedByScope, &[
        runtime("__[{work_group}_commit_write_pipe]").needs(Feature::Pipes),
        runtime("__[{sub_group}_commit_write_pipe]").needs(Feature::Pipes),
    ]).core(&[Op::GroupCommitWritePipe]),
    PipeNumPackets: opaque(&[runtime("__[get_pipe_num_packets]{/_ro/_wo}").needs(Feature::Pipes)])
        .core(&[Op::GetNumPipePackets]),
    PipeMaxPackets: opaque(&[runtime("__[get_pipe_max_packets]{/_ro/_wo}").needs(Feature::Pipes)])
        .core(&[Op::GetMaxPipePackets]),
    IsValidReserveId: opaque(&[
        opencl("is_valid_reserve_id", "bool (ocl_reserveid)").needs(Feature::Pipes),
    ]).core(&[Op::IsValidReserveId]),

    // Enqueuing kernels
    EnqueueKernel: opaque(&[runtime("__[enqueue_kernel]_*").needs(Feature::DeviceEnqueue)])
        .core(&[Op::EnqueueKernel]),
    KernelWorkGroupSize: opaque(&[
        runtime("__[get_kernel_work_group_size]_impl").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::GetKernelWorkGroupSize]),
    KernelPreferredMultiple: opaque(&[
        runtime("__[get_kernel_preferred_work_group_size_multiple]_impl")
            .needs(Feature::DeviceEnqueue),
    ]).core(&[Op::GetKernelPreferredWorkGroupSizeMultiple]),
    KernelSubGroupCount: opaque(&[
        runtime("__[get_kernel_sub_group_count_for_ndrange]_impl").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::GetKernelNDrangeSubGroupCount]),
    KernelMaxSubGroupSize: opaque(&[
        runtime("__[get_kernel_max_sub_group_size_for_ndrange]_impl").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::GetKernelNDrangeMaxSubGroupSize]),
    EnqueueMarker: opaque(&[opencl("enqueue_marker", ENQUEUE_MARKER).needs(Feature::DeviceEnqueue)])
        .core(&[Op::EnqueueMarker]),
    GetDefaultQueue: opaque(&[
        opencl("get_default_queue", "ocl_queue ()").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::GetDefaultQueue]),
    CreateUserEvent: opaque(&[
        opencl("create_user_event", "ocl_clkevent ()").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::CreateUserEvent]),
    RetainEvent: opaque(&[
        opencl("retain_event", "void (ocl_clkevent)").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::RetainEvent]),
    ReleaseEvent: opaque(&[
        opencl("release_event", "void (ocl_clkevent)").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::ReleaseEvent]),
    IsValidEvent: opaque(&[
        opencl("is_valid_event", "bool (ocl_clkevent)").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::IsValidEvent]),
    SetUserEventStatus: opaque(&[
        opencl("set_user_event_status", "void (ocl_clkevent, int)").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::SetUserEventStatus]),
    CaptureEventProfilingInfo: opaque(&[
        opencl("capture_event_profiling_info", "void (ocl_clkevent, int, global void*)")
            .needs(Feature::DeviceEnqueue),
    ]).core(&[Op::CaptureEventProfilingInfo]),
    BuildNdRange: opaque(&[
        opencl("ndrange_1D", "ndrange_t (size_t, size_t?, size_t?)").needs(Feature::DeviceEnqueue),
        opencl("ndrange_{2/3}D", ND_RANGE).needs(Feature::DeviceEnqueue),
    ]).core(&[Op::BuildNDRange]),

    // Other functions of OpenCL C
    Printf: opaque(&[runtime("printf").since(1, 2)]).std(&[Cl::printf]),
    ReadClock: opaque(&[
        opencl("clock_read_{device/work_group/sub_group}", "ulong ()").extension(CLOCK),
        opencl("clock_read_hilo_{device/work_group/sub_group}", "uint2 ()").extension(CLOCK),
    ]).core(&[Op::ReadClockKHR]),

    // LLVM's own arithmetic
    FunnelShift: lanewise(&[math(Math::Fshl), math(Math::Fshr)]),
    ByteSwap: lanewise(&[math(Math::Bswap)]),
    CheckedArithmetic: pure(&[
        math(Math::SAddOverflow), math(Math::UAddOverflow), math(Math::SSubOverflow),
        math(Math::USubOverflow), math(Math::SMulOverflow), math(Math::UMulOverflow),
    ]),
    Minimum: lanewise(&[math(Math::Minimum)]),
    Maximum: lanewise(&[math(Math::Maximum)]),
    /// Those of which it is enough to know that they have no effects.
    OtherArithmetic: pure(&[
        llvm("canonicalize"), llvm("expect"), llvm("expect.with.probability"),
        llvm("fpto{si/ui}.sat"), llvm("frexp"), llvm("is.fpclass"), llvm("llrint"),
        llvm("llround"), llvm("lrint"), llvm("lround"), llvm("maximumnum"), llvm("minimumnum"),
        llvm("powi"), llvm("scmp"), llvm("sincos"), llvm("sshl.sat"), llvm("ucmp"),
        llvm("ushl.sat"), llvm("vector.reduce.*"),
    ]),

    // LLVM's intrinsics for memory and for the compiler
    Memcpy: using(Copy, &[llvm("memcpy"), llvm("memcpy.inline")]),
    Memmove: using(Copy, &[llvm("memmove")]),
    Memset: using(Fill, &[llvm("memset"), llvm("memset.inline")]),
    /// The pointer is the last argument.
    LifetimeStart: using(Hint, &[llvm("lifetime.start")]),
    LifetimeEnd: using(Hint, &[llvm("lifetime.end")]),
    Invariant: using(Hint, &[llvm("invariant.start"), llvm("invariant.end")]),
    Assume: using(Hint, &[llvm("assume")]),
    ObjectSize: using(Hint, &[llvm("objectsize")]),
    ScopeDeclaration: using(Hint, &[llvm("experimental.noalias.scope.decl")]),
    /// Its meaning is tied to the function that it stands in.
    FrameQuery: opaque(&[
        llvm("frameaddress"), llvm("returnaddress"), llvm("addressofreturnaddress"),
        llvm("localescape"),
    ]),
    ConvergenceToken: opaque(&[llvm("experimental.convergence.*")])
        .convergence(Convergence::Unknown),

    // Intel's implicit arguments, apart from the work-item functions
    LocalThreadId: opaque(&[intel("__builtin_IB_get_local_thread_id")]),
    StageInGridOrigin: opaque(&[intel("__builtin_IB_get_stage_in_grid_origin")]),
    StageInGridSize: opaque(&[intel("__builtin_IB_get_stage_in_grid_size")]),
    SyncBuffer: opaque(&[intel("__builtin_IB_get_sync_buffer")]),
    AssertBuffer: opaque(&[intel("__builtin_IB_get_assert_buffer")]),
    RegionGroupSize: opaque(&[intel("__builtin_IB_get_region_group_size")]),
    RegionGroupWgCount: opaque(&[intel("__builtin_IB_get_region_group_wg_count")]),
    RegionGroupBarrierBuffer: opaque(&[intel("__builtin_IB_get_region_group_barrier_buffer")]),
    DefaultDeviceQueue: opaque(&[intel("__builtin_IB_get_default_device_queue")]),
    EventPool: opaque(&[intel("__builtin_IB_get_event_pool")]),
    MaxWorkgroupSize: opaque(&[intel("__builtin_IB_get_max_workgroup_size")]),
    ParentEvent: opaque(&[intel("__builtin_IB_get_parent_event")]),
    PreferredWorkgroupMultiple: opaque(&[intel("__builtin_IB_get_prefered_workgroup_multiple")]),
    ObjectId: opaque(&[intel("__builtin_IB_get_object_id")]),
    BlockSimdSize: opaque(&[intel("__builtin_IB_get_block_simd_size")]),

    // Intel's ids for debuggers, each in all three dimensions at once
    GlobalIds: opaque(&[intel("__intel_GlobalInvocationId")]),
    LocalIds: opaque(&[intel("__intel_LocalInvocationId")]),
    GroupIds: opaque(&[intel("__intel_WorkgroupId")]),
    /// Keeps its operand alive.
    DebugAnchor: opaque(&[llvm("genx.GenISA.dummyInstID")]),

    // Intel's shader phases
    PhaseOutput: opaque(&[llvm("genx.GenISA.PHASE.OUTPUT")]).convergence(Convergence::Unknown),
    PhaseOutputVector: opaque(&[llvm("genx.GenISA.PHASE.OUTPUTVEC")])
        .convergence(Convergence::Unknown),
    PhaseInput: opaque(&[llvm("genx.GenISA.PHASE.INPUT")]).convergence(Convergence::Unknown),
    PhaseInputVector: opaque(&[llvm("genx.GenISA.PHASE.INPUTVEC")])
        .convergence(Convergence::Unknown),

    // Intel's bfloat16 functions, which take and return bit patterns
    Bf16IsEqual: opaque(&[intel("__builtin_bf16_isequal")]),
    Bf16IsNotEqual: opaque(&[intel("__builtin_bf16_isnotequal")]),
    Bf16IsGreater: opaque(&[intel("__builtin_bf16_isgreater")]),
    Bf16IsGreaterEqual: opaque(&[intel("__builtin_bf16_isgreaterequal")]),
    Bf16IsLess: opaque(&[intel("__builtin_bf16_isless")]),
    Bf16IsLessEqual: opaque(&[intel("__builtin_bf16_islessequal")]),
    Bf16IsUnordered: opaque(&[intel("__builtin_bf16_isunordered")]),
    Bf16Select: opaque(&[intel("__builtin_bf16_select")]),
    Bf16Min: opaque(&[intel("__builtin_bf16_min")]),
    Bf16Max: opaque(&[intel("__builtin_bf16_max")]),
    Bf16Add: opaque(&[intel("__builtin_bf16_add")]),
    Bf16Sub: opaque(&[intel("__builtin_bf16_sub")]),
    Bf16Mul: opaque(&[intel("__builtin_bf16_mul")]),
    Bf16Mad: opaque(&[intel("__builtin_bf16_mad")]),
    Bf16AddWide: opaque(&[intel("__builtin_bf16_addf")]),
    Bf16SubWide: opaque(&[intel("__builtin_bf16_subf")]),
    Bf16MulWide: opaque(&[intel("__builtin_bf16_mulf")]),
    Bf16MadWide: opaque(&[intel("__builtin_bf16_madf")]),
    Bf16Log: opaque(&[intel("__builtin_bf16_log")]),
    Bf16Exp: opaque(&[intel("__builtin_bf16_exp")]),
    Bf16Sqrt: opaque(&[intel("__builtin_bf16_sqrt")]),
    Bf16Sin: opaque(&[intel("__builtin_bf16_sin")]),
    Bf16Cos: opaque(&[intel("__builtin_bf16_cos")]),
    Bf16Inv: opaque(&[intel("__builtin_bf16_inv"), llvm("genx.GenISA.inv")])
        .convergence(Convergence::Unknown),
    Bf16Tanh: opaque(&[intel("__builtin_bf16_tanh"), llvm("genx.GenISA.tanh")])
        .convergence(Convergence::Unknown),
    Bf16Sigm: opaque(&[intel("__builtin_bf16_sigm"), llvm("genx.GenISA.sigm")])
        .convergence(Convergence::Unknown),
    Bf16Unknown: opaque(&[intel("__builtin_bf16*")]),

    // All other intrinsics. The first spelling that fits counts, so these come last.
    TargetIntrinsic: opaque(&[llvm("amdgcn.*"), llvm("nvvm.*"), llvm("genx.*"), llvm("spv.*")])
        .convergence(Convergence::Unknown),
    OtherIntrinsic: using(AsDeclared, &[]),
}
