//! What each builtin does, by name.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Builtin, split_mangled};

#[allow(non_upper_case_globals)]
impl Builtin {
    pub const Pure: Builtin = Builtin(u32::MAX - 2);
    pub const ReadsImage: Builtin = Builtin(u32::MAX - 3);
    pub const Loads: Builtin = Builtin(u32::MAX - 4);
    pub const Stores: Builtin = Builtin(u32::MAX - 5);
    pub const Memory: Builtin = Builtin(u32::MAX - 6);
    pub const Collective: Builtin = Builtin(u32::MAX - 7);
}

const PURE: &str = "abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2 \
    atan2pi atanh atanpi bitselect cbrt ceil clamp clz copysign cos cosh cospi cross ctz degrees \
    distance dot erf erfc exp exp10 exp2 expm1 fabs fast_distance fast_length fast_normalize fdim \
    floor fma fmax fmin fmod get_enqueued_local_size get_enqueued_num_sub_groups get_global_id \
    get_global_linear_id get_global_offset get_global_size get_group_id get_local_id \
    get_local_linear_id get_local_size get_max_sub_group_size get_num_groups get_num_sub_groups \
    get_sub_group_id get_sub_group_local_id get_sub_group_size get_work_dim hadd hypot ilogb isequal \
    isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal \
    isnotequal isordered isunordered ldexp length lgamma log log10 log1p log2 logb mad mad24 mad_hi \
    mad_sat max maxmag min minmag mix mul24 mul_hi nan nextafter normalize popcount pow pown powr \
    radians remainder rhadd rint rootn rotate round rsqrt select shuffle shuffle2 sign signbit sin \
    sinh sinpi smoothstep sqrt step sub_sat tan tanh tanpi tgamma trunc upsample";
static PURE_NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| PURE.split(' ').collect());
const PURE_FAMILIES: &[&str] = &["convert_", "half_", "native_"];
const IMAGE_READS: &[&str] = &["read_image", "get_image_"];
const SECOND_RESULTS: &[&str] = &["fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"];
const MEMORY_FAMILIES: &[&str] = &[
    "atomic_",
    "atom_",
    "mem_fence",
    "read_mem_fence",
    "write_mem_fence",
    "write_image",
    "read_image",
];
const COLLECTIVES: &[&str] = &["barrier", "wait_group_events"];
const COLLECTIVE_FAMILIES: &[&str] = &[
    "work_group_",
    "sub_group_",
    "intel_sub_group_",
    "intel_work_group_",
    "async_work_group_",
    "__work_group_",
    "__sub_group_",
    "__spirv_ControlBarrier",
    "__spirv_Group",
    "__spirv_Subgroup",
    "__builtin_IB_thread_group_barrier",
    "__builtin_IB_sub_group_",
    "__builtin_IB_simd_",
    "__builtin_IB_work_group_",
    "__builtin_spirv_OpControlBarrier",
    "__builtin_spirv_OpGroup",
    "__builtin_spirv_OpSubgroup",
    "__syncthreads",
];

/// Whether a function is a barrier or a collective, mangled or not, whatever its attributes say.
pub fn is_collective(symbol: &str) -> bool {
    let name = super::base_name(symbol);
    COLLECTIVES.contains(&name) || COLLECTIVE_FAMILIES.iter().any(|family| name.starts_with(family))
}

/// What the OpenCL C builtin with this mangled name does.
pub fn builtin(symbol: &str) -> Option<Builtin> {
    let (name, parameters) = split_mangled(symbol)?;
    let is_in = |families: &[&str]| families.iter().any(|family| name.starts_with(family));
    // A program may overload these names for types of its own.
    let takes_only_numbers = || {
        // `Dv4_f` is a vector, and `S_` repeats a type. Any other number starts a type's name.
        let mut parts = parameters.split("Dv");
        let first = parts.next().into_iter();
        let without_lanes = parts.map(|part| part.split_once('_').map_or(part, |split| split.1));
        let mut letters = first.chain(without_lanes).flat_map(str::bytes);
        letters.all(|letter| b"vchstijlmfdDaS_0".contains(&letter))
    };
    let is_numbered = |stem: &str| {
        let rest = name
            .strip_prefix(stem)
            .map(|rest| rest.trim_start_matches("a_half").trim_start_matches("_half"));
        let rest = rest.map(|rest| rest.trim_start_matches(|letter: char| letter.is_ascii_digit()));
        matches!(rest, Some("" | "_rte" | "_rtz" | "_rtp" | "_rtn"))
    };
    Some(match name {
        _ if is_collective(symbol) => Builtin::Collective,
        _ if (is_in(PURE_FAMILIES) && is_math(name) || PURE_NAMES.contains(name))
            && takes_only_numbers() =>
        {
            Builtin::Pure
        }
        _ if is_in(IMAGE_READS)
            && parameters.contains("ocl_image")
            && (parameters.contains("_ro") || name.starts_with("get")) =>
        {
            Builtin::ReadsImage
        }
        _ if is_numbered("vload") => Builtin::Loads,
        _ if is_numbered("vstore") || SECOND_RESULTS.contains(&name) => Builtin::Stores,
        _ if is_in(MEMORY_FAMILIES) => Builtin::Memory,
        _ => return None,
    })
}

/// Whether a name of a pure family is one that OpenCL has: `native_sin`, `convert_uchar4_sat`.
fn is_math(name: &str) -> bool {
    const REDUCED: &str = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan";
    const TYPES: &str = "char uchar short ushort int uint long ulong half float double";
    let mut parts = name.split('_');
    let (family, stem) = (parts.next(), parts.next().unwrap_or_default());
    if family == Some("convert") {
        let stem = stem.trim_end_matches(|letter: char| letter.is_ascii_digit());
        return TYPES.split(' ').any(|ty| ty == stem)
            && parts.all(|part| matches!(part, "sat" | "rte" | "rtz" | "rtp" | "rtn"));
    }
    REDUCED.split(' ').any(|reduced| reduced == stem) && parts.next().is_none()
}
