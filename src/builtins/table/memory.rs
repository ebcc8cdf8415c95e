//! Loads and stores of vectors, and questions about pointers.

use super::*;

const LOAD_HALF: &str = "float (size_t, any const half*)";
const LOAD_HALVES: &str = "floatn (size_t, any const half*)";
const STORE_HALF: &str = "void (T, size_t, mutable half*)";
const STORE_HALVES: &str = "void (Tn, size_t, mutable half*)";

rows! {
    // Loads and stores of vectors
    Vload: using(VectorLoad(Packed), &[generic("vload{v}", NUMBERS, "Tv (size_t, any const T*)")])
        .std(&[Cl::vloadn]),
    VloadHalf: using(VectorLoad(Halves), &[opencl("vload{/a}_half", LOAD_HALF)])
        .std(&[Cl::vload_half]),
    VloadHalves: using(VectorLoad(Halves), &[opencl("vload_half{v}", LOAD_HALVES)])
        .std(&[Cl::vload_halfn]),
    VloadAlignedHalves: using(VectorLoad(AlignedHalves), &[opencl("vloada_half{v}", LOAD_HALVES)])
        .std(&[Cl::vloada_halfn]),
    Vstore: using(VectorStore(Packed), &[
        generic("vstore{v}", NUMBERS, "void (Tv, size_t, mutable T*)"),
    ]).std(&[Cl::vstoren]),
    VstoreHalf: using(VectorStore(Halves), &[
        generic("vstore{/a}_half", &[Float, Double], STORE_HALF),
    ]).std(&[Cl::vstore_half]),
    VstoreHalfRounded: using(VectorStore(Halves), &[
        generic("vstore{/a}_half{rounding}", &[Float, Double], STORE_HALF),
    ]).std(&[Cl::vstore_half_r]),
    VstoreHalves: using(VectorStore(Halves), &[
        generic("vstore_half{v}", &[Float, Double], STORE_HALVES),
    ]).std(&[Cl::vstore_halfn]),
    VstoreHalvesRounded: using(VectorStore(Halves), &[
        generic("vstore_half{v}{rounding}", &[Float, Double], STORE_HALVES),
    ]).std(&[Cl::vstore_halfn_r]),
    VstoreAlignedHalves: using(VectorStore(AlignedHalves), &[
        generic("vstorea_half{v}", &[Float, Double], STORE_HALVES),
    ]).std(&[Cl::vstorea_halfn]),
    VstoreAlignedHalvesRounded: using(VectorStore(AlignedHalves), &[
        generic("vstorea_half{v}{rounding}", &[Float, Double], STORE_HALVES),
    ]).std(&[Cl::vstorea_halfn_r]),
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
}
