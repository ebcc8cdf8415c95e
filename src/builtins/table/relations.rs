//! The relational functions.

use super::*;

rows! {
    IsEqual: lanewise(&[generic("isequal", FLOATS, COMPARISON)]).core(&[Op::FOrdEqual])
        .folds(relational::is_equal),
    IsNotEqual: lanewise(&[generic("isnotequal", FLOATS, COMPARISON)]).core(&[Op::FUnordNotEqual])
        .folds(relational::is_not_equal),
    IsGreater: lanewise(&[generic("isgreater", FLOATS, COMPARISON)]).core(&[Op::FOrdGreaterThan])
        .folds(relational::is_greater),
    IsGreaterEqual: lanewise(&[generic("isgreaterequal", FLOATS, COMPARISON)])
        .core(&[Op::FOrdGreaterThanEqual]).folds(relational::is_greater_equal),
    IsLess: lanewise(&[generic("isless", FLOATS, COMPARISON)]).core(&[Op::FOrdLessThan])
        .folds(relational::is_less),
    IsLessEqual: lanewise(&[generic("islessequal", FLOATS, COMPARISON)])
        .core(&[Op::FOrdLessThanEqual]).folds(relational::is_less_equal),
    IsLessGreater: lanewise(&[generic("islessgreater", FLOATS, COMPARISON)])
        .core(&[Op::FOrdNotEqual]).folds(relational::is_less_greater),
    IsOrdered: lanewise(&[generic("isordered", FLOATS, COMPARISON)]).core(&[Op::Ordered])
        .folds(relational::is_ordered),
    IsUnordered: lanewise(&[generic("isunordered", FLOATS, COMPARISON)]).core(&[Op::Unordered])
        .folds(relational::is_unordered),
    IsFinite: lanewise(&[generic("isfinite", FLOATS, TEST)]).core(&[Op::IsFinite])
        .folds(relational::is_finite),
    IsInf: lanewise(&[generic("isinf", FLOATS, TEST)]).core(&[Op::IsInf]).folds(relational::is_inf),
    IsNan: lanewise(&[generic("isnan", FLOATS, TEST)]).core(&[Op::IsNan]).folds(relational::is_nan),
    IsNormal: lanewise(&[generic("isnormal", FLOATS, TEST)]).core(&[Op::IsNormal])
        .folds(relational::is_normal),
    Signbit: lanewise(&[generic("signbit", FLOATS, TEST)]).core(&[Op::SignBitSet])
        .folds(relational::signbit),
    Any: pure(&[generic("any", SIGNED, "int (Tn)")]).core(&[Op::Any]).folds_vectors(vector::any),
    All: pure(&[generic("all", SIGNED, "int (Tn)")]).core(&[Op::All]).folds_vectors(vector::all),
    Bitselect: lanewise(&[generic("bitselect", NUMBERS, TERNARY)]).std(&[Cl::bitselect])
        .folds(relational::bitselect),
    Select: lanewise(&[generic("select", NUMBERS, "Tn (Tn, Tn, sTn) | Tn (Tn, Tn, uTn)")])
        .std(&[Cl::select]).folds(relational::select),
}
