//! Atomics.

use super::*;

/// Each width and address space has an extension of its own, whose name stands for the `*`.
const ATOMICS: &str = "cl_khr_*_base_atomics";
const ATOMICS_EXTENDED: &str = "cl_khr_*_extended_atomics";

// The atomics of 1.2. Only C++ for OpenCL gives them a generic pointer.

const UPDATE: &str = "T (global/local/generic volatile T*, T)";
const COUNT: &str = "T (global/local/generic volatile T*)";
const CMPXCHG: &str = "T (global/local/generic volatile T*, T, T)";

// The atomics of 2.0

const FETCH: &str = "T (global/local/generic volatile atomic_T*, T)
    | size_t (global/local/generic volatile atomic_size_t*, ptrdiff_t)
    | ptrdiff_t (global/local/generic volatile atomic_ptrdiff_t*, size_t)";
const FETCH_EXPLICIT: &str = "
    T (global/local/generic volatile atomic_T*, T, memory_order, memory_scope?)
    | size_t (global/local/generic volatile atomic_size_t*, ptrdiff_t, memory_order, memory_scope?)
    | ptrdiff_t (global/local/generic volatile atomic_ptrdiff_t*, size_t, memory_order, \
        memory_scope?)";
const EXCHANGE: &str = "T (global/local/generic volatile atomic_T*, T)";
const EXCHANGE_EXPLICIT: &str =
    "T (global/local/generic volatile atomic_T*, T, memory_order, memory_scope?)";
const COMPARE: &str = "bool (generic volatile atomic_T*, generic T*, T)
    | bool (global/local volatile atomic_T*, private/global/local T*, T)";
const COMPARE_EXPLICIT: &str = "
    bool (generic volatile atomic_T*, generic T*, T, memory_order, memory_order, memory_scope?)
    | bool (global/local volatile atomic_T*, private/global/local T*, T, memory_order, \
        memory_order, memory_scope?)";
const LOAD: &str = "T (global/local/generic volatile atomic_T*)";
const LOAD_EXPLICIT: &str =
    "T (global/local/generic volatile atomic_T*, memory_order, memory_scope?)";
const STORE: &str = "void (global/local/generic volatile atomic_T*, T)";
const STORE_EXPLICIT: &str =
    "void (global/local/generic volatile atomic_T*, T, memory_order, memory_scope?)";
/// For `half`, the builtins inside clang differ from its header: the value is atomic too.
const STORE_ATOMIC: &str = "void (global/local/generic volatile atomic_T*, atomic_T)";
const STORE_ATOMIC_EXPLICIT: &str =
    "void (global/local/generic volatile atomic_T*, atomic_T, memory_order, memory_scope?)";
const SET_FLAG: &str = "bool (global/local/generic volatile atomic_int*)";
const SET_FLAG_EXPLICIT: &str =
    "bool (global/local/generic volatile atomic_int*, memory_order, memory_scope?)";
const CLEAR_FLAG: &str = "void (global/local/generic volatile atomic_int*)";
const CLEAR_FLAG_EXPLICIT: &str =
    "void (global/local/generic volatile atomic_int*, memory_order, memory_scope?)";

rows! {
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
    /// Only `__spirv_AtomicCompareExchangeWeak` is this.
    SpirvWeakExchange: atomic(Update, &[]).core(&[Op::AtomicCompareExchangeWeak]),
}
