//! The LLVM intrinsics that are plain arithmetic with an exact result.
//!
//! The table of builtins tells which symbols name them, and [`fold`](super::fold) computes them.

macro_rules! intrinsics {
    ($($variant:ident = $stem:literal / $arity:literal),* $(,)?) => {
        /// The integer ones come first.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum MathIntrinsic { $($variant),* }

        impl MathIntrinsic {
            pub const ALL: &[MathIntrinsic] = &[$(MathIntrinsic::$variant),*];

            /// What stands between `llvm.` and the type.
            pub const fn stem(self) -> &'static str {
                match self { $(MathIntrinsic::$variant => $stem),* }
            }

            pub fn arity(self) -> usize {
                match self { $(MathIntrinsic::$variant => $arity),* }
            }
        }
    };
}

intrinsics! {
    SMin = "smin" / 2, SMax = "smax" / 2, UMin = "umin" / 2, UMax = "umax" / 2, Abs = "abs" / 2,
    Fshl = "fshl" / 3, Fshr = "fshr" / 3, Ctpop = "ctpop" / 1, Ctlz = "ctlz" / 2, Cttz = "cttz" / 2,
    Bswap = "bswap" / 1, BitReverse = "bitreverse" / 1,
    UAddSat = "uadd.sat" / 2, SAddSat = "sadd.sat" / 2,
    USubSat = "usub.sat" / 2, SSubSat = "ssub.sat" / 2,
    UAddOverflow = "uadd.with.overflow" / 2, SAddOverflow = "sadd.with.overflow" / 2,
    USubOverflow = "usub.with.overflow" / 2, SSubOverflow = "ssub.with.overflow" / 2,
    UMulOverflow = "umul.with.overflow" / 2, SMulOverflow = "smul.with.overflow" / 2,
    FAbs = "fabs" / 1, CopySign = "copysign" / 2, Fma = "fma" / 3, FMulAdd = "fmuladd" / 3,
    Floor = "floor" / 1, Ceil = "ceil" / 1, Trunc = "trunc" / 1, Round = "round" / 1,
    RoundEven = "roundeven" / 1, Rint = "rint" / 1, NearbyInt = "nearbyint" / 1, Sqrt = "sqrt" / 1,
    MinNum = "minnum" / 2, MaxNum = "maxnum" / 2, Minimum = "minimum" / 2, Maximum = "maximum" / 2,
}

impl MathIntrinsic {
    pub fn is_float(self) -> bool {
        self >= MathIntrinsic::FAbs
    }

    /// Whether the result is a pair of a value and an overflow bit.
    pub fn reports_overflow(self) -> bool {
        (MathIntrinsic::UAddOverflow..=MathIntrinsic::SMulOverflow).contains(&self)
    }

    /// How many arguments have the overloaded type. An `i1` that allows poison may follow.
    pub fn value_count(self) -> usize {
        use MathIntrinsic::*;
        if matches!(self, Abs | Ctlz | Cttz) { 1 } else { self.arity() }
    }
}
