//! Instructions: what each does, and the flags and keywords that qualify it.

use serde::{Deserialize, Serialize};

use super::intern::Interner;
use super::{
    AttachmentsId, Attributes, Behavior, NameId, ShaderOp, Signature, Symbol, Type, keywords,
};

/// One instruction. It is flat, so that keeping a version of a function is one copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Inst {
    pub op: Op,
    /// The type of the result, or `void`.
    pub ty: Type,
    pub flags: Flags,
    pub origin: Origin,
    pub attachments: AttachmentsId,
    pub name: NameId,
    /// Where the operands lie in the function's pool.
    pub(super) first: u32,
    pub(super) count: u32,
}

impl Inst {
    /// An instruction with no operands yet, no flags, no name and no position.
    #[inline]
    pub fn new(op: Op, ty: Type) -> Inst {
        Inst {
            op,
            ty,
            flags: Flags::empty(),
            origin: Origin::NONE,
            attachments: AttachmentsId(0),
            name: NameId(0),
            first: 0,
            count: 0,
        }
    }

    /// This instruction at another position in the source.
    #[inline]
    pub fn with_origin(self, origin: Origin) -> Inst {
        Inst { origin, ..self }
    }

    /// This instruction with more flags.
    #[inline]
    pub fn with_flags(self, flags: Flags) -> Inst {
        Inst { flags: self.flags | flags, ..self }
    }

    #[inline]
    pub(super) fn range(&self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

/// Which instruction of the input this one stands for. It gives both the `!dbg` location and the
/// position of a diagnostic, yet stays equal when lines move. No decision may depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin {
    /// 0 for the function itself; otherwise one more than an index into its inlined sites.
    pub site: u32,
    /// The instruction's place in the input's function.
    pub ordinal: u32,
}

impl Origin {
    /// No position, and so no `!dbg`.
    pub const NONE: Origin = Origin { site: 0, ordinal: u32::MAX };
    /// The line of the function's `DISubprogram`, with no column.
    pub const FUNCTION_LINE: Origin = Origin { site: 0, ordinal: u32::MAX - 1 };
}

/// What an instruction does. Each variant lists its operands; blocks are operands too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// A removed instruction. It exists only inside an [`Editor`](super::Editor).
    Nop,
    /// `[left, right]`
    Binary(BinaryOp),
    /// `[value]`
    Cast(CastOp),
    /// `[left, right]`
    ICmp(IntPredicate),
    /// `[left, right]`
    FCmp(FloatPredicate),
    /// `[value]`
    FNeg,
    /// `[value]`
    Freeze,
    /// `[condition, if_true, if_false]`
    Select,
    /// `[value, block, value, block, ...]`, one pair for each incoming edge.
    Phi,
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[left, right, mask]`
    ShuffleVector,
    /// `[aggregate, index...]`; the indices are `i32` constants.
    ExtractValue,
    /// `[aggregate, member, index...]`
    InsertValue,
    /// `[]` or `[count]`
    Alloca(Type, Align),
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    /// `[pointer, index...]`, with the source element type.
    Gep(Type),
    /// `[pointer, value]`
    AtomicRmw(RmwOp, Access),
    /// `[pointer, expected, new]`, with the ordering on failure.
    CmpXchg(Ordering, Access),
    /// `[]`
    Fence(Access),
    /// `[callee, argument..., bundle operand...]`
    Call(Signature),
    /// `[list]`
    VaArg,
    /// A debug record or a call of `llvm.dbg.*`, with that call's attributes. The operands are
    /// the described values, then the address for `assign`; the metadata operands are attachments
    /// (see [`DebugOperand`](super::DebugOperand)). It never counts as a use that affects code.
    Debug(DebugKind, Attributes),
    /// `[operand...]`: an instruction of SPIR-V that none of the others stands for.
    Shader(Behavior, ShaderOp),
    /// `[merge, control]`: its block [heads a selection](super::shader::constructs).
    SelectionMerge,
    /// `[merge, continue target, control, parameter...]`: its block heads a loop.
    LoopMerge,
    /// `[clause...]`; a clause of array type is a filter.
    LandingPad,
    /// `[parent, argument...]`
    CatchPad,
    /// `[parent, argument...]`
    CleanupPad,
    /// `[]` or `[value]`
    Ret,
    /// `[target]`
    Br,
    /// `[condition, if_true, if_false]`
    CondBr,
    /// `[value, default, case, target, case, target, ...]`
    Switch,
    /// `[address, target...]`
    IndirectBr,
    /// As a call, then `[normal, unwind]`.
    Invoke(Signature),
    /// As a call, then `[fallthrough, target...]`.
    CallBr(Signature),
    /// `[value]`
    Resume,
    /// `[parent, handler..., unwind]`; without the last under [`Flags::TO_CALLER`].
    CatchSwitch,
    /// `[pad, target]`
    CatchRet,
    /// `[pad]` or `[pad, unwind]`
    CleanupRet,
    Unreachable,
}

impl Op {
    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Ret | Br | CondBr | Switch | IndirectBr | Invoke(_) | CallBr(_))
            || matches!(self, Resume | CatchSwitch | CatchRet | CleanupRet | Unreachable)
    }

    #[inline]
    pub fn is_debug(self) -> bool {
        matches!(self, Op::Debug(..))
    }

    #[inline]
    pub fn is_alloca(self) -> bool {
        matches!(self, Op::Alloca(..))
    }

    /// Whether it says that its block heads a selection or a loop.
    #[inline]
    pub fn is_marker(self) -> bool {
        matches!(self, Op::SelectionMerge | Op::LoopMerge)
    }

    // `==` on operations is a call, which these spare the loops over every instruction.

    #[inline]
    pub fn is_nop(self) -> bool {
        matches!(self, Op::Nop)
    }

    #[inline]
    pub fn is_phi(self) -> bool {
        matches!(self, Op::Phi)
    }

    /// Whether it is code: neither a debug record nor a removed instruction.
    #[inline]
    pub fn is_code(self) -> bool {
        !matches!(self, Op::Debug(..) | Op::Nop)
    }

    /// Whether the result follows from the operands alone, with no effect but a division's fault.
    #[inline]
    pub fn is_computation(self) -> bool {
        use Op::*;
        matches!(self, Binary(_) | Cast(_) | ICmp(_) | FCmp(_) | FNeg | Freeze | Select | Gep(_))
            || matches!(self, ExtractElement | InsertElement | ShuffleVector)
            || matches!(self, ExtractValue | InsertValue | Shader(Behavior::Pure, _))
    }

    /// The signature of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn signature(self) -> Option<Signature> {
        match self {
            Op::Call(signature) | Op::Invoke(signature) | Op::CallBr(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Op::Nop => "nop",
            Op::Binary(op) => op.keyword(),
            Op::Cast(op) => op.keyword(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::FNeg => "fneg",
            Op::Freeze => "freeze",
            Op::Select => "select",
            Op::Phi => "phi",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::ShuffleVector => "shufflevector",
            Op::ExtractValue => "extractvalue",
            Op::InsertValue => "insertvalue",
            Op::Alloca(..) => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::Gep(_) => "getelementptr",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::CmpXchg(..) => "cmpxchg",
            Op::Fence(_) => "fence",
            Op::Call(_) | Op::Debug(..) => "call",
            Op::VaArg => "va_arg",
            Op::Shader(..) => "spirv",
            Op::SelectionMerge => "selection_merge",
            Op::LoopMerge => "loop_merge",
            Op::LandingPad => "landingpad",
            Op::CatchPad => "catchpad",
            Op::CleanupPad => "cleanuppad",
            Op::Ret => "ret",
            Op::Br | Op::CondBr => "br",
            Op::Switch => "switch",
            Op::IndirectBr => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::CallBr(_) => "callbr",
            Op::Resume => "resume",
            Op::CatchSwitch => "catchswitch",
            Op::CatchRet => "catchret",
            Op::CleanupRet => "cleanupret",
            Op::Unreachable => "unreachable",
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Flags: u32 {
        const INBOUNDS = 1;
        const NUSW = 1 << 1;
        const NUW = 1 << 2;
        const NSW = 1 << 3;
        const EXACT = 1 << 4;
        const DISJOINT = 1 << 5;
        const NNEG = 1 << 6;
        const SAMESIGN = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7f << 8;
        const WEAK = 1 << 15;
        const VOLATILE = 1 << 16;
        const INALLOCA = 1 << 17;
        const SWIFTERROR = 1 << 18;
        const TAIL = 1 << 19;
        const MUSTTAIL = 1 << 20;
        const NOTAIL = 1 << 21;
        /// On `landingpad`.
        const CLEANUP = 1 << 22;
        /// On `catchswitch`.
        const TO_CALLER = 1 << 23;
        /// On a debug record whose values stand in a `!DIArgList`.
        const ARG_LIST = 1 << 24;
        /// A shader's RelaxedPrecision, on a result or an `alloca`. It must not spread.
        const RELAXED = 1 << 25;
        /// A shader's NonUniform. It must not be lost.
        const NON_UNIFORM = 1 << 26;
        /// Beside `RELAXED` on an integer, whose sign says how its fewer bits are extended.
        const SIGNED = 1 << 27;
        const UNSIGNED = 1 << 28;
    }
}

impl Flags {
    /// Those that stand for a shader's decorations. What takes a value's place takes these over.
    pub const DECORATIONS: Flags =
        Flags::RELAXED.union(Flags::NON_UNIFORM).union(Flags::SIGNED).union(Flags::UNSIGNED);
}

keywords! {
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem",
        SRem = "srem", Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or",
        Xor = "xor", FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    #[inline]
    pub fn is_float(self) -> bool {
        use BinaryOp::*;
        matches!(self, FAdd | FSub | FMul | FDiv | FRem)
    }

    #[inline]
    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul)
    }
}

keywords! {
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", BitCast = "bitcast", FpTrunc = "fptrunc",
        FpExt = "fpext", FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
        PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr", IntToPtr = "inttoptr",
        AddrSpaceCast = "addrspacecast",
    }
}

keywords! {
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

impl IntPredicate {
    /// The predicate that gives the same result with the operands exchanged.
    pub fn swapped(self) -> IntPredicate {
        use IntPredicate::*;
        match self {
            Eq | Ne => self,
            Ugt => Ult,
            Uge => Ule,
            Ult => Ugt,
            Ule => Uge,
            Sgt => Slt,
            Sge => Sle,
            Slt => Sgt,
            Sle => Sge,
        }
    }

    /// The predicate that gives the opposite result.
    pub fn inverse(self) -> IntPredicate {
        use IntPredicate::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Ugt => Ule,
            Uge => Ult,
            Ult => Uge,
            Ule => Ugt,
            Sgt => Sle,
            Sge => Slt,
            Slt => Sge,
            Sle => Sgt,
        }
    }

    pub fn is_signed(self) -> bool {
        use IntPredicate::*;
        matches!(self, Sgt | Sge | Slt | Sle)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, IntPredicate::Eq | IntPredicate::Ne)
    }
}

keywords! {
    /// As a number, each is the set of outcomes that it accepts: equal 1, greater 2, less 4 and
    /// unordered 8.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole",
        One = "one", Ord = "ord", Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult",
        Ule = "ule", Une = "une", True = "true",
    }
}

impl FloatPredicate {
    /// The predicate that gives the same result with the operands exchanged.
    pub fn swapped(self) -> FloatPredicate {
        let outcomes = self as usize;
        let greater_or_less = FloatPredicate::One as usize;
        let accepts_just_one = (outcomes & greater_or_less).count_ones() == 1;
        if accepts_just_one { FloatPredicate::ALL[outcomes ^ greater_or_less] } else { self }
    }

    /// The predicate that gives the opposite result.
    pub fn inverse(self) -> FloatPredicate {
        FloatPredicate::ALL[self as usize ^ FloatPredicate::True as usize]
    }
}

keywords! {
    RmwOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin", UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat", FAdd = "fadd",
        FSub = "fsub", FMax = "fmax", FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum",
    }
}

keywords! {
    Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

keywords! {
    DebugKind {
        Value = "value", Declare = "declare", Assign = "assign", Label = "label", Addr = "addr",
        DeclareValue = "declare_value",
    }
}

/// A power of two, or unstated, which means the type's own alignment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Align(u8);

impl Align {
    pub const UNSTATED: Align = Align(0);

    /// The largest power of two that divides `bytes`, which is not zero.
    #[inline]
    pub fn new(bytes: u64) -> Align {
        Align(bytes.trailing_zeros().min(32) as u8 + 1)
    }

    #[inline]
    pub fn bytes(self) -> Option<u64> {
        self.0.checked_sub(1).map(|shift| 1 << shift)
    }
}

/// The name in `syncscope("...")`. The default is the whole system.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SyncScope(u16);

static SCOPES: Interner<Symbol> = Interner::new();

impl SyncScope {
    /// `None` once the process has met 65,535 names.
    pub fn new(name: Symbol) -> Option<SyncScope> {
        u16::try_from(1 + SCOPES.intern(name, |known| *known == name, || name)).ok().map(SyncScope)
    }

    pub fn name(self) -> Option<Symbol> {
        self.0.checked_sub(1).map(|index| *SCOPES.get(index.into()))
    }
}

/// How memory is accessed. `volatile` is a flag of the instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    pub align: Align,
    /// Present if the access is atomic.
    pub ordering: Option<Ordering>,
    pub scope: SyncScope,
}

impl Access {
    pub fn aligned(bytes: u64) -> Access {
        Access { align: Align::new(bytes), ..Access::default() }
    }
}

const _: () = assert!(size_of::<Inst>() == 40);
