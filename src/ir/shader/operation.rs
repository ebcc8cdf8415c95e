//! An instruction of SPIR-V that LLVM has none for.

use std::ops::Deref;

use rspirv::spirv::Op as Code;
use serde::{Deserialize, Serialize};

use crate::ir::intern::Interner;
use crate::ir::{Op, Symbol, Type};

/// All that a pass may assume of a [`ShaderOp`].
///
/// | | Removed if unused | Merged with an equal one above it | Moved or speculated |
/// |--|--|--|--|
/// | `Pure` | Yes | Yes | Yes |
/// | `Guarded` | Yes | Yes | Only to where it ran anyway |
/// | `Derivative` | Yes | Yes | No |
/// | `Subgroup` | Yes | No | No |
/// | `Reads` | Yes | No | Not past a write |
/// | `Ordered`, `Anything` | No | No | No |
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Behavior {
    /// A function of its operands, defined for all of them.
    Pure,
    /// A function of its operands that is undefined for some, such as a fetch from a sampled image.
    Guarded,
    /// A function of the operands of its quad's invocations, such as a sample at an implicit level.
    Derivative,
    /// A function of the operands of whichever invocations reach it together.
    Subgroup,
    /// It may read any memory, such as a storage image.
    Reads,
    /// It may read, write and order any memory, as an atomic does, but waits for no invocation.
    Ordered,
    /// A barrier, a kill, or what respin does not model.
    Anything,
}

/// An interned [`ShaderOpData`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShaderOp(u32);

/// An instruction without its ids. One that ends a block in SPIR-V, such as `OpKill`, is followed by
/// `unreachable`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ShaderOpData {
    pub opcode: u16,
    /// For `OpExtInst`: the name of its set, and its number there.
    pub extended: Option<(Symbol, u32)>,
    /// The words after the result, or after that number.
    pub words: Vec<OperandWord>,
    /// Whether it has a result in SPIR-V, as even a `void` `OpExtInst` does.
    pub has_result: bool,
    pub is_result_signed: bool,
    /// Those of the result's decorations that are no flags: each one's number, and its literals.
    pub decorations: Vec<Vec<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum OperandWord {
    Literal(u32),
    /// The instruction's next operand, and the sign that its type had in the input.
    Operand {
        is_signed: bool,
    },
}

/// Whether an instruction with a result of type `ty` is NoContraction unless it has
/// [`Flags::CONTRACT`](crate::ir::Flags::CONTRACT).
pub fn is_float_arithmetic(op: Op, ty: Type) -> bool {
    use Code::*;
    let operation = match op {
        Op::Shader(_, operation) => operation,
        Op::Binary(binary) => return binary.is_float(),
        other => return matches!(other, Op::FNeg),
    };
    match Code::from_u32(operation.opcode.into()) {
        Some(FNegate | FAdd | FSub | FMul | FDiv | FRem | FMod | Dot | OuterProduct) => true,
        Some(VectorTimesScalar | VectorTimesMatrix | FmaKHR) => true,
        Some(MatrixTimesScalar | MatrixTimesVector | MatrixTimesMatrix) => true,
        Some(ExtInst) => ty.scalar().is_float() || ty.declaration().is_some_and(|it| it.is_matrix),
        _ => false,
    }
}

static OPERATIONS: Interner<ShaderOpData> = Interner::new();

impl ShaderOpData {
    pub fn intern(&self) -> ShaderOp {
        ShaderOp(OPERATIONS.intern(self, |known| known == self, || self.clone()))
    }
}

impl Deref for ShaderOp {
    type Target = ShaderOpData;

    #[inline]
    fn deref(&self) -> &ShaderOpData {
        OPERATIONS.get(self.0)
    }
}

impl std::fmt::Debug for ShaderOp {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        (**self).fmt(f)
    }
}
