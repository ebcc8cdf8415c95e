//! Conversions and shuffles.

use super::*;

rows! {
    /// Its opcode in SPIR-V depends on both types.
    Convert: lanewise(&[
        generic("convert_{type}{n}", NUMBERS, "Rn (Tn)"),
        generic("convert_{type}{n}{rounding}", NUMBERS, "Rn (Tn)"),
        generic("convert_{integer}{n}{sat}", NUMBERS, "Rn (Tn)"),
        generic("convert_{integer}{n}{sat}{rounding}", NUMBERS, "Rn (Tn)"),
    ]).folds(convert::convert),
    /// `__spirv_ConvertFToU_Ruint_sat_rte` and its kin, whose opcodes tell the signs.
    SpirvConvert: lanewise(&[]).core(&[
        Op::ConvertFToU, Op::ConvertFToS, Op::ConvertSToF, Op::ConvertUToF, Op::UConvert,
        Op::SConvert, Op::FConvert, Op::SatConvertSToU, Op::SatConvertUToS,
    ]),
    Shuffle: pure(&[generic("shuffle", NUMBERS, "Tp (Tq, uTp)").since(1, 1)]).std(&[Cl::shuffle])
        .folds_vectors(vector::shuffle),
    Shuffle2: pure(&[generic("shuffle2", NUMBERS, "Tp (Tq, Tq, uTp)").since(1, 1)])
        .std(&[Cl::shuffle2]).folds_vectors(vector::shuffle),
}
