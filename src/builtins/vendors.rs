//! Vendors' builtins that source may call, and of which the passes know nothing.
//!
//! They have prototypes, in the notation of the table, but no operation.

use super::Element::{Float, Int, UChar, UInt, ULong, UShort};
use super::row::{Spelling, generic, opencl};

const MEDIA: &str = "cl_amd_media_ops";
const MEDIA2: &str = "cl_amd_media_ops2";
const BFLOAT: &str = "cl_intel_bfloat16_conversions";
const PREFETCH: &str = "cl_intel_subgroup_buffer_prefetch";
const THREE_UINTS: &str = "uintn (uintn, uintn, uintn)";
const ACCUMULATED: &str = "uint (uchar4, uchar4, uint) | int (char4, char4, int)";

#[rustfmt::skip]
pub(super) const SPELLINGS: &[Spelling] = &[
    opencl("amd_{bitalign/bytealign/lerp/sad/sadhi}", THREE_UINTS).extension(MEDIA),
    opencl("amd_pack", "uint (float4)").extension(MEDIA),
    opencl("amd_sad4", "uint (uint4, uint4, uint)").extension(MEDIA),
    opencl("amd_unpack{0/1/2/3}", "floatn (uintn)").extension(MEDIA),

    generic("amd_bfe", &[Int, UInt], "Tn (Tn, uintn, uintn)").extension(MEDIA2),
    opencl("amd_bfm", "uintn (uintn, uintn)").extension(MEDIA2),
    generic("amd_{min3/median3/max3}", &[Int, UInt, Float], "Tn (Tn, Tn, Tn)").extension(MEDIA2),
    opencl("amd_{qsad/mqsad}", "ulongn (ulongn, uintn, ulongn)").extension(MEDIA2),
    opencl("amd_{msad/sadd/sadw}", THREE_UINTS).extension(MEDIA2),

    opencl("arm_dot", "uint (uchar4, uchar4) | int (char4, char4)")
        .extension("cl_arm_integer_dot_product_int8"),
    opencl("arm_dot_acc", ACCUMULATED).extension("cl_arm_integer_dot_product_accumulate_int8"),
    opencl("arm_dot_acc", "uint (ushort2, ushort2, uint) | int (short2, short2, int)")
        .extension("cl_arm_integer_dot_product_accumulate_int16"),
    opencl("arm_dot_acc_sat", ACCUMULATED)
        .extension("cl_arm_integer_dot_product_accumulate_saturate_int8"),

    opencl("intel_convert_bfloat16{n}_as_ushort{n}", "ushortn (floatn)").extension(BFLOAT),
    opencl("intel_convert_as_bfloat16{n}_float{n}", "floatn (ushortn)").extension(BFLOAT),

    generic("intel_sub_group_block_prefetch{word}{n}", &[UChar, UShort, UInt, ULong], "void (global const T*)")
        .extension(PREFETCH),
];

/// Whether a builtin of this name is one of these, and only computes.
pub fn is_vendors_arithmetic(name: &[u8]) -> bool {
    ["amd_", "arm_dot", "intel_convert_"].iter().any(|start| name.starts_with(start.as_bytes()))
}
