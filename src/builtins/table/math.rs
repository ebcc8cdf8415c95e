//! The math, common and geometric functions.

use super::*;

const SECOND_FLOAT: MemoryUse = SecondResult { is_int: false };
const SECOND_INT: MemoryUse = SecondResult { is_int: true };

rows! {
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
}
