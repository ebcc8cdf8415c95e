//! LLVM's intrinsics that OpenCL C has no function for.

use super::*;

rows! {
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
        llvm("canonicalize"),
        llvm("fpto{si/ui}.sat"), llvm("frexp"), llvm("is.fpclass"), llvm("llrint"),
        llvm("llround"), llvm("lrint"), llvm("lround"), llvm("maximumnum"), llvm("minimumnum"),
        llvm("powi"), llvm("scmp"), llvm("sincos"), llvm("sshl.sat"), llvm("ucmp"),
        llvm("ushl.sat"), llvm("vector.reduce.*"),
    ]),

    // LLVM's intrinsics for memory and for the compiler
    Memcpy: using(Copy, &[llvm("memcpy"), llvm("memcpy.inline")]),
    Memmove: using(Copy, &[llvm("memmove")]),
    Memset: using(Fill, &[llvm("memset"), llvm("memset.inline")]),
    ObjectSize: using(Hint, &[llvm("objectsize")]),
    /// Its meaning is tied to the function that it stands in.
    FrameQuery: opaque(&[
        llvm("frameaddress"), llvm("returnaddress"), llvm("addressofreturnaddress"),
        llvm("localescape"),
    ]),
    ConvergenceToken: opaque(&[llvm("experimental.convergence.*")])
        .convergence(Convergence::Unknown),

    // All other intrinsics. The first spelling that fits counts, so these come last.
    TargetIntrinsic: opaque(&[llvm("amdgcn.*"), llvm("nvvm.*"), llvm("genx.*"), llvm("spv.*")])
        .convergence(Convergence::Unknown),
    OtherIntrinsic: using(AsDeclared, &[]),
}
