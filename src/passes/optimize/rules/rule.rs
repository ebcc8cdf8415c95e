//! The names of the rules, by which tests know that each one fires.

macro_rules! rules {
    ($($name:ident),* $(,)?) => {
        /// `testdata/rules` has examples of each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Rule { $($name),* }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$name),*];
        }
    };
}

rules! {
    AbsKnown, AbsOfSign, Absorb, AddCancels, AddConstants, AddNegation, AddSelf, AddToDifference,
    AddToDisjointOr, AddToNot, AddressRoundTrip, AllowedReciprocal, BinaryOfInserts,
    BinaryOfShuffles, BitCastSelect, BitCasts, BitSelect, BooleanArithmetic, ByteSwap,
    CanonicalCompare, CompareBit, CompareCommonTerm, CompareDifference, CompareExactSum,
    CompareExtension, CompareExtensions, CompareHighBits, CompareKnown, CompareNegations,
    CompareSelf, CompareShifted, CompareSum, CompareToZero, CompareWidened, CompareWithTerm,
    CompareXor, ConstantToRight, ConvertExtension, ConvertRoundTrip, DeeperGateFirst, DemandedByMask,
    DemandedByShift, DemandedByTrunc, DivideMinusOne, DivideProduct, DivideSelf, DivideShiftedOne,
    DivideSmall, DivideToShift, DivideToZero, DivideUnsigned, DoubleNegation, EmptyField,
    ExactReciprocal, ExtendBooleanTest, ExtendSignTest, ExtendUnsigned, ExtractFromSource,
    ExtractInserted, ExtractKnownLane, ExtractLowBits, ExtractPastInsert, FactorLogic, FactorSum,
    FieldToMask, FieldToShift, FieldToShiftAndMask, FloatAddNegation, FloatCasts, FloatCompareKnown,
    FloatIdentity, FloatMulZero, FloatNegations, FloatReassociate, FloatSubSelf, FloatToNegation,
    Fold, FoldIntoSelect, FreezeDefined, FunnelAmount, FunnelShift, FunnelToShift, GepIndices,
    GepOfBitCast, GepOffsets, GepSplit, GepZero, Identity, InsertConstant, InsertNothing,
    InsertOverwrites, InsertToShuffle, IntegerCasts, JoinFloatPredicates, JoinIntervals,
    JoinPredicates, JoinSelects, JoinZeroTests, KnownResult, LaneOutOfRange, LogicToConstant,
    LogicToNot, LogicToOne, LogicToOperand, LogicToTwo, LosslessTrunc, MaskBit, MaskByBoolean, MaskExtension,
    MaskSignedShift, MaskedRotation, MergeShuffles, MinMaxKnown, MinMaxNested, MulBoolean,
    MulConstants, MulMinusOne, MulNegations, MulShiftedOne, MulToShift, MultiplyAddTrivial, Narrow,
    NarrowExtensions, NarrowFloat, NegateDifference, NegateFloatDifference, NegateFloatProduct,
    NegateProduct, NotCompare, NotSum, OpenLanes, OperandOutOfRange, PoisonBeforeCast, RangeCheck, Reassemble, Reassociate,
    RedundantMask, Remainder, RemainderToMask, ReverseTwice, Rotations, Scalarize, SelectConstant,
    SelectEither, SelectEqual, SelectIsCondition, SelectNested, SelectNot, SelectOfBinaries,
    SelectOfCasts, SelectOpposite, SelectToAbs, SelectToExtension, SelectToLogic, SelectToMinMax,
    SelectToShuffle, SelectUndefined, ShiftProduct, ShiftRoundTrip, ShiftSignBits,
    ShiftUnsigned, ShiftsToExtension, ShuffleIdentity, ShuffleIdleOperand, ShuffleToInserts,
    SignOfShift, SignedShifts, SpaceRoundTrip, SubCancels, SubCommonTerm, SubConstant,
    SubFromConstant, SubLeavesNegation, SubMasked, SubNegation, SubSelf, SubToNot, SumOfMultiples,
    TruncToMask, UndefOperand, VariableFunnelShift, WholeField,
}
