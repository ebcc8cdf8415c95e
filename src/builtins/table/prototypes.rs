//! The sets of elements and the prototypes that several rows share, or that are too long for one.

use crate::builtins::Element::{self, *};

pub const NUMBERS: &[Element] = Element::ALL;
pub const FLOATS: &[Element] = &[Half, Float, Double];
pub const INTEGERS: &[Element] = &[Char, UChar, Short, UShort, Int, UInt, Long, ULong];
pub const SIGNED: &[Element] = &[Char, Short, Int, Long];
pub const UNSIGNED: &[Element] = &[UChar, UShort, UInt, ULong];
pub const BELOW_LONG: &[Element] = &[Char, UChar, Short, UShort, Int, UInt];
pub const NARROW: &[Element] = &[Char, UChar, Short, UShort];
pub const INTS: &[Element] = &[Int, UInt];
pub const WORDS: &[Element] = &[Int, UInt, Long, ULong];
pub const WIDE: &[Element] = &[Int, UInt, Long, ULong, Half, Float, Double];
pub const WIDE_NO_HALF: &[Element] = &[Int, UInt, Long, ULong, Float, Double];
pub const TEXELS: &[Element] = &[Float, Int, UInt, Half];
pub const WIDE_TEXELS: &[Element] = &[Float, Int, UInt];

pub const BY_DIMENSION: &str = "size_t (uint)";
pub const UNARY: &str = "Tn (Tn)";
pub const BINARY: &str = "Tn (Tn, Tn)";
pub const TERNARY: &str = "Tn (Tn, Tn, Tn)";
pub const MIN_MAX: &str = "Tn (Tn, Tn) | Tv (Tv, T)";
pub const COMPARISON: &str = "int (T, T) | sTv (Tv, Tv)";
pub const TEST: &str = "int (T) | sTv (Tv)";
pub const BYTE_DOT: &str =
    "uint (uchar4, uchar4) | int (char4, char4) | int (uchar4, char4) | int (char4, uchar4)";
pub const BYTE_DOT_ACC: &str = "uint (uchar4, uchar4, uint) | int (char4, char4, int)
    | int (uchar4, char4, int) | int (char4, uchar4, int)";

// Memory

pub const LOAD_HALF: &str = "float (size_t, any const half*)";
pub const LOAD_HALVES: &str = "floatn (size_t, any const half*)";
pub const STORE_HALF: &str = "void (T, size_t, mutable half*)";
pub const STORE_HALVES: &str = "void (Tn, size_t, mutable half*)";
pub const ASYNC_COPY: &str = "ocl_event (local Tn*, global const Tn*, size_t, ocl_event)
    | ocl_event (global Tn*, local const Tn*, size_t, ocl_event)";
pub const STRIDED_COPY: &str = "ocl_event (local Tn*, global const Tn*, size_t, size_t, ocl_event)
    | ocl_event (global Tn*, local const Tn*, size_t, size_t, ocl_event)";
pub const BLOCK_READ: &str = "Tn (global/local const T*) | Tn (ocl_image2d_{ro/rw}, int2)";
pub const BLOCK_WRITE: &str =
    "void (global/local T*, Tn) | void (ocl_image2d_{ro/wo/rw}, int2, Tn)";

// The atomics of 1.2. Only C++ for OpenCL gives them a generic pointer.

pub const UPDATE: &str = "T (global/local/generic volatile T*, T)";
pub const COUNT: &str = "T (global/local/generic volatile T*)";
pub const CMPXCHG: &str = "T (global/local/generic volatile T*, T, T)";

// The atomics of 2.0

pub const FETCH: &str = "T (global/local/generic volatile atomic_T*, T)
    | size_t (global/local/generic volatile atomic_size_t*, ptrdiff_t)
    | ptrdiff_t (global/local/generic volatile atomic_ptrdiff_t*, size_t)";
pub const FETCH_EXPLICIT: &str = "
    T (global/local/generic volatile atomic_T*, T, memory_order, memory_scope?)
    | size_t (global/local/generic volatile atomic_size_t*, ptrdiff_t, memory_order, memory_scope?)
    | ptrdiff_t (global/local/generic volatile atomic_ptrdiff_t*, size_t, memory_order, \
        memory_scope?)";
pub const EXCHANGE: &str = "T (global/local/generic volatile atomic_T*, T)";
pub const EXCHANGE_EXPLICIT: &str =
    "T (global/local/generic volatile atomic_T*, T, memory_order, memory_scope?)";
pub const COMPARE: &str = "bool (generic volatile atomic_T*, generic T*, T)
    | bool (global/local volatile atomic_T*, private/global/local T*, T)";
pub const COMPARE_EXPLICIT: &str = "
    bool (generic volatile atomic_T*, generic T*, T, memory_order, memory_order, memory_scope?)
    | bool (global/local volatile atomic_T*, private/global/local T*, T, memory_order, \
        memory_order, memory_scope?)";
pub const LOAD: &str = "T (global/local/generic volatile atomic_T*)";
pub const LOAD_EXPLICIT: &str =
    "T (global/local/generic volatile atomic_T*, memory_order, memory_scope?)";
pub const STORE: &str = "void (global/local/generic volatile atomic_T*, T)";
pub const STORE_EXPLICIT: &str =
    "void (global/local/generic volatile atomic_T*, T, memory_order, memory_scope?)";
/// For `half`, the builtins inside clang differ from its header: the value is atomic too.
pub const STORE_ATOMIC: &str = "void (global/local/generic volatile atomic_T*, atomic_T)";
pub const STORE_ATOMIC_EXPLICIT: &str =
    "void (global/local/generic volatile atomic_T*, atomic_T, memory_order, memory_scope?)";
pub const SET_FLAG: &str = "bool (global/local/generic volatile atomic_int*)";
pub const SET_FLAG_EXPLICIT: &str =
    "bool (global/local/generic volatile atomic_int*, memory_order, memory_scope?)";
pub const CLEAR_FLAG: &str = "void (global/local/generic volatile atomic_int*)";
pub const CLEAR_FLAG_EXPLICIT: &str =
    "void (global/local/generic volatile atomic_int*, memory_order, memory_scope?)";

// Images. After the coordinate comes a sample's number, a level of detail, or two gradients.

pub const READ_SAMPLED: &str = "T4 (ocl_image1d_ro, ocl_sampler, int)
    | T4 (ocl_image1d_ro, ocl_sampler, float)
    | T4 (ocl_image{1d_array/2d}_ro, ocl_sampler, int2)
    | T4 (ocl_image{1d_array/2d}_ro, ocl_sampler, float2)
    | T4 (ocl_image{2d_array/3d}_ro, ocl_sampler, int4)
    | T4 (ocl_image{2d_array/3d}_ro, ocl_sampler, float4)";
pub const READ_TEXEL: &str = "T4 (ocl_image{1d/1d_buffer}_{ro/rw}, int)
    | T4 (ocl_image{1d_array/2d}_{ro/rw}, int2)
    | T4 (ocl_image{2d_array/3d}_{ro/rw}, int4)";
pub const READ_DEPTH: &str = "float (ocl_image2d_depth_ro, ocl_sampler, int2)
    | float (ocl_image2d_depth_ro, ocl_sampler, float2)
    | float (ocl_image2d_array_depth_ro, ocl_sampler, int4)
    | float (ocl_image2d_array_depth_ro, ocl_sampler, float4)
    | float (ocl_image2d_depth_{ro/rw}, int2)
    | float (ocl_image2d_array_depth_{ro/rw}, int4)";
pub const READ_SAMPLE: &str = "T4 (ocl_image2d_msaa_{ro/rw}, int2, int)
    | T4 (ocl_image2d_array_msaa_{ro/rw}, int4, int)";
pub const READ_DEPTH_SAMPLE: &str = "float (ocl_image2d_msaa_depth_{ro/rw}, int2, int)
    | float (ocl_image2d_array_msaa_depth_{ro/rw}, int4, int)";
pub const READ_LEVEL: &str = "T4 (ocl_image1d_{ro/rw}, ocl_sampler, float, float)
    | T4 (ocl_image{1d_array/2d}_{ro/rw}, ocl_sampler, float2, float)
    | T4 (ocl_image{2d_array/3d}_{ro/rw}, ocl_sampler, float4, float)
    | T4 (ocl_image1d_{ro/rw}, ocl_sampler, float, float, float)
    | T4 (ocl_image1d_array_{ro/rw}, ocl_sampler, float2, float, float)
    | T4 (ocl_image2d_{ro/rw}, ocl_sampler, float2, float2, float2)
    | T4 (ocl_image2d_array_{ro/rw}, ocl_sampler, float4, float2, float2)
    | T4 (ocl_image3d_{ro/rw}, ocl_sampler, float4, float4, float4)";
pub const READ_DEPTH_LEVEL: &str = "float (ocl_image2d_depth_{ro/rw}, ocl_sampler, float2, float)
    | float (ocl_image2d_array_depth_{ro/rw}, ocl_sampler, float4, float)
    | float (ocl_image2d_depth_{ro/rw}, ocl_sampler, float2, float2, float2)
    | float (ocl_image2d_array_depth_{ro/rw}, ocl_sampler, float4, float2, float2)";
pub const WRITE_TEXEL: &str = "void (ocl_image{1d/1d_buffer}_{wo/rw}, int, T4)
    | void (ocl_image{1d_array/2d}_{wo/rw}, int2, T4)
    | void (ocl_image{2d_array/3d}_{wo/rw}, int4, T4)";
pub const WRITE_DEPTH: &str = "void (ocl_image2d_depth_{wo/rw}, int2, float)
    | void (ocl_image2d_array_depth_{wo/rw}, int4, float)";
pub const WRITE_LEVEL: &str = "void (ocl_image1d_{wo/rw}, int, int, T4)
    | void (ocl_image{1d_array/2d}_{wo/rw}, int2, int, T4)
    | void (ocl_image{2d_array/3d}_{wo/rw}, int4, int, T4)";
pub const WRITE_DEPTH_LEVEL: &str = "void (ocl_image2d_depth_{wo/rw}, int2, int, float)
    | void (ocl_image2d_array_depth_{wo/rw}, int4, int, float)";

pub const OF_ANY_IMAGE: &str = "int (ocl_image{1d/1d_array/1d_buffer/3d}_{ro/wo/rw})
    | int (ocl_image2d{/_array}{/_msaa}{/_depth}_{ro/wo/rw})";
pub const IMAGE_HEIGHT: &str = "int (ocl_image3d_{ro/wo/rw})
    | int (ocl_image2d{/_array}{/_msaa}{/_depth}_{ro/wo/rw})";
pub const IMAGE_DIM: &str = "int4 (ocl_image3d_{ro/wo/rw})
    | int2 (ocl_image2d{/_array}{/_msaa}{/_depth}_{ro/wo/rw})";
pub const IMAGE_ARRAY_SIZE: &str = "size_t (ocl_image1d_array_{ro/wo/rw})
    | size_t (ocl_image2d_array{/_msaa}{/_depth}_{ro/wo/rw})";
pub const IMAGE_LEVELS: &str = "int (ocl_image{1d/1d_array/3d}_{ro/wo/rw})
    | int (ocl_image2d{/_array}{/_depth}_{ro/wo/rw})";
pub const IMAGE_SAMPLES: &str = "int (ocl_image2d{/_array}_msaa{/_depth}_{ro/wo/rw})";

// Enqueuing kernels

pub const ENQUEUE_MARKER: &str =
    "int (ocl_queue, uint, generic const ocl_clkevent*, generic ocl_clkevent*)";
pub const ND_RANGE: &str = "
    ndrange_t (private const size_t*, private const size_t*?, private const size_t*?)
    | ndrange_t (generic const size_t*, generic const size_t*?, generic const size_t*?)";
