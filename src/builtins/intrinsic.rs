//! The intrinsics that some consumer lacks, each by itself: the table of builtins has one row for
//! all those of which the optimiser needs to know the same.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::ir::{Capabilities, Intrinsics, KnownIntrinsic, Symbol};

/// The oldest version of LLVM that respin writes for.
const OLDEST_VERSION: u32 = 14;

macro_rules! intrinsics {
    ($($group:expr => { $($variant:ident = $stem:literal $(since $version:literal)?),* $(,)? })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Intrinsic { $($($variant),*),* }

        impl Intrinsic {
            const ALL: &[Intrinsic] = &[$($(Intrinsic::$variant),*),*];

            /// What stands between `llvm.` and the types.
            pub fn stem(self) -> &'static str {
                match self { $($(Intrinsic::$variant => $stem),*),* }
            }

            pub fn group(self) -> Intrinsics {
                match self { $($(Intrinsic::$variant)|* => $group),* }
            }

            /// The first version of LLVM for which the writer has a form of it.
            fn first_version(self) -> u32 {
                match self { $($(Intrinsic::$variant => OLDEST_VERSION$(.max($version))?),*),* }
            }
        }
    };
}

intrinsics! {
    Intrinsics::empty() => { FMulAdd = "fmuladd" }
    Intrinsics::MIN_MAX => { SMin = "smin", SMax = "smax", UMin = "umin", UMax = "umax" }
    Intrinsics::ABS => { Abs = "abs" }
    Intrinsics::FUNNEL_SHIFT => { Fshl = "fshl", Fshr = "fshr" }
    Intrinsics::BYTE_SWAP => { Bswap = "bswap" }
    Intrinsics::BLOCK_MEMORY => {
        Memcpy = "memcpy", Memset = "memset", MemsetInline = "memset.inline",
    }
    Intrinsics::GENERAL_BLOCK_MEMORY => { Memmove = "memmove" }
    Intrinsics::LIBRARY => {
        Ctpop = "ctpop", Ctlz = "ctlz", Cttz = "cttz",
        UAddSat = "uadd.sat", SAddSat = "sadd.sat", USubSat = "usub.sat", SSubSat = "ssub.sat",
        FAbs = "fabs", CopySign = "copysign", Fma = "fma", Sqrt = "sqrt",
        MinNum = "minnum", MaxNum = "maxnum",
        Floor = "floor", Ceil = "ceil", Trunc = "trunc", Round = "round", RoundEven = "roundeven",
        Rint = "rint", NearbyInt = "nearbyint",
        Sin = "sin", Cos = "cos", Tan = "tan" since 19,
        Asin = "asin" since 19, Acos = "acos" since 19, Atan = "atan" since 19,
        Atan2 = "atan2" since 20,
        Sinh = "sinh" since 19, Cosh = "cosh" since 19, Tanh = "tanh" since 19,
        Exp = "exp", Exp2 = "exp2", Exp10 = "exp10" since 18, Ldexp = "ldexp" since 17,
        Log = "log", Log2 = "log2", Log10 = "log10", Pow = "pow",
    }
    Intrinsics::HINTS => {
        Assume = "assume", DoNothing = "donothing", SideEffect = "sideeffect",
        FakeUse = "fake.use", PseudoProbe = "pseudoprobe", Prefetch = "prefetch",
        ScopeDeclaration = "experimental.noalias.scope.decl",
        InvariantStart = "invariant.start", InvariantEnd = "invariant.end",
        VarAnnotation = "var.annotation", PtrAnnotation = "ptr.annotation",
        Annotation = "annotation",
        Expect = "expect", ExpectWithProbability = "expect.with.probability", SsaCopy = "ssa.copy",
        LaunderInvariantGroup = "launder.invariant.group",
        StripInvariantGroup = "strip.invariant.group",
    }
    Intrinsics::TRAP => { Trap = "trap" }
    Intrinsics::COMPOSITE => {
        BitReverse = "bitreverse", UShlSat = "ushl.sat", SShlSat = "sshl.sat",
        UCmp = "ucmp" since 19, SCmp = "scmp" since 19,
        UAddOverflow = "uadd.with.overflow", SAddOverflow = "sadd.with.overflow",
        USubOverflow = "usub.with.overflow", SSubOverflow = "ssub.with.overflow",
        UMulOverflow = "umul.with.overflow", SMulOverflow = "smul.with.overflow",
        Minimum = "minimum", Maximum = "maximum",
        MinimumNum = "minimumnum" since 20, MaximumNum = "maximumnum" since 20,
        FpToUiSat = "fptoui.sat", FpToSiSat = "fptosi.sat", IsFpClass = "is.fpclass" since 15,
        Canonicalize = "canonicalize", ArithmeticFence = "arithmetic.fence", Powi = "powi",
        Frexp = "frexp" since 17, SinCos = "sincos" since 20, SinCosPi = "sincospi" since 21,
        Modf = "modf" since 21,
        LRound = "lround" since 20, LLRound = "llround" since 20,
        LRint = "lrint" since 18, LLRint = "llrint" since 18,
        ConvertFromFp16 = "convert.from.fp16", ConvertToFp16 = "convert.to.fp16",
        ReduceAdd = "vector.reduce.add", ReduceMul = "vector.reduce.mul",
        ReduceAnd = "vector.reduce.and", ReduceOr = "vector.reduce.or",
        ReduceXor = "vector.reduce.xor",
        ReduceSMin = "vector.reduce.smin", ReduceSMax = "vector.reduce.smax",
        ReduceUMin = "vector.reduce.umin", ReduceUMax = "vector.reduce.umax",
        ReduceFAdd = "vector.reduce.fadd", ReduceFMul = "vector.reduce.fmul",
        ReduceFMin = "vector.reduce.fmin", ReduceFMax = "vector.reduce.fmax",
        ReduceFMinimum = "vector.reduce.fminimum" since 17,
        ReduceFMaximum = "vector.reduce.fmaximum" since 17,
        VectorReverse = "vector.reverse" since 19,
        VectorExtract = "vector.extract" since 15, VectorInsert = "vector.insert" since 15,
        ActiveLaneMask = "get.active.lane.mask",
        MaskedLoad = "masked.load", MaskedStore = "masked.store",
        MaskedGather = "masked.gather", MaskedScatter = "masked.scatter",
        MaskedExpandLoad = "masked.expandload", MaskedCompressStore = "masked.compressstore",
        PtrMask = "ptrmask", ObjectSize = "objectsize", IsConstant = "is.constant",
        ThreadLocalAddress = "threadlocal.address",
        StackSave = "stacksave", StackRestore = "stackrestore",
        DebugTrap = "debugtrap", UbsanTrap = "ubsantrap",
    }
}

static BY_STEM: LazyLock<FxHashMap<&str, Intrinsic>> =
    LazyLock::new(|| Intrinsic::ALL.iter().map(|&it| (it.stem(), it)).collect());

impl Intrinsic {
    /// The one that a symbol names. This looks up a string, so ask once for each function.
    pub fn named(symbol: Symbol) -> Option<Intrinsic> {
        BY_STEM.get(KnownIntrinsic::find(symbol)?.name).copied()
    }

    /// Whether a target has it, at least for the types of OpenCL C.
    pub fn is_within(self, capabilities: &Capabilities) -> bool {
        capabilities.allows_intrinsics(self.group())
            && self.first_version() <= capabilities.llvm_version
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_stem_is_one_of_llvm() {
        for &intrinsic in Intrinsic::ALL {
            let symbol = Symbol::new(&format!("llvm.{}", intrinsic.stem()));
            assert_eq!(Intrinsic::named(symbol), Some(intrinsic));
        }
    }
}
