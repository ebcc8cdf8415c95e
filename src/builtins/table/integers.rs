//! The integer functions.

use super::*;

const BIT_OPS: &str = "cl_khr_extended_bit_ops";
const DOT_PRODUCT: &str = "cl_khr_integer_dot_product";

rows! {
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
    SignedDot: pure(&[
        opencl("dot", "int (char4, char4)").extension(DOT_PRODUCT),
        opencl("dot_4x8packed_ss_int", "int (uint, uint)").extension(DOT_PRODUCT),
    ]).core(&[Op::SDot]),
    UnsignedDot: pure(&[
        opencl("dot", "uint (uchar4, uchar4)").extension(DOT_PRODUCT),
        opencl("dot_4x8packed_uu_uint", "uint (uint, uint)").extension(DOT_PRODUCT),
    ]).core(&[Op::UDot]),
    MixedDot: pure(&[
        opencl("dot", "int (char4, uchar4)").extension(DOT_PRODUCT),
        opencl("dot_4x8packed_su_int", "int (uint, uint)").extension(DOT_PRODUCT),
    ]).core(&[Op::SUDot]),
    /// Its factors are in the other order than those of its instruction.
    SwappedMixedDot: pure(&[
        opencl("dot", "int (uchar4, char4)").extension(DOT_PRODUCT),
        opencl("dot_4x8packed_us_int", "int (uint, uint)").extension(DOT_PRODUCT),
    ]).core(&[Op::SUDot]),
    SignedDotAccSat: pure(&[
        opencl("dot_acc_sat", "int (char4, char4, int)").extension(DOT_PRODUCT),
        opencl("dot_acc_sat_4x8packed_ss_int", "int (uint, uint, int)").extension(DOT_PRODUCT),
    ]).core(&[Op::SDotAccSat]),
    UnsignedDotAccSat: pure(&[
        opencl("dot_acc_sat", "uint (uchar4, uchar4, uint)").extension(DOT_PRODUCT),
        opencl("dot_acc_sat_4x8packed_uu_uint", "uint (uint, uint, uint)").extension(DOT_PRODUCT),
    ]).core(&[Op::UDotAccSat]),
    MixedDotAccSat: pure(&[
        opencl("dot_acc_sat", "int (char4, uchar4, int)").extension(DOT_PRODUCT),
        opencl("dot_acc_sat_4x8packed_su_int", "int (uint, uint, int)").extension(DOT_PRODUCT),
    ]).core(&[Op::SUDotAccSat]),
    /// Its factors are in the other order than those of its instruction.
    SwappedMixedDotAccSat: pure(&[
        opencl("dot_acc_sat", "int (uchar4, char4, int)").extension(DOT_PRODUCT),
        opencl("dot_acc_sat_4x8packed_us_int", "int (uint, uint, int)").extension(DOT_PRODUCT),
    ]).core(&[Op::SUDotAccSat]),
}
