//! One function as SPIR-V, valid in any revision of any module.

use std::sync::Arc;

use rspirv::spirv::BuiltIn;
use rustc_hash::FxHashSet;

use super::body::Body;
use super::code::{Code, Id};
use super::environment::Needs;
use crate::back::pointees;
use crate::builtins::Handle;
use crate::diagnostic::Diagnostic;
use crate::ir::*;

#[derive(Debug, PartialEq, Eq)]
pub struct Fragment {
    /// With typed pointers.
    pub(super) signature: Signature,
    /// From `OpFunction` to the last `OpVariable`. Linking may put casts of variables after it.
    pub(super) head: Code,
    /// The constant expressions, each worked out once.
    pub(super) prologue: Code,
    /// The rest, up to `OpFunctionEnd`.
    pub(super) code: Code,
    pub(super) names: Code,
    pub(super) decorations: Code,
    /// How many ids it defines. Its parameters have the first, and a kernel's function the next.
    pub(super) local_count: u32,
    pub(super) holes: Vec<Hole>,
    pub(super) needs: Needs,
    pub(super) unfused: Unfused,
    /// Empty unless the output has lines.
    pub(super) line_marks: Vec<LineMark>,
    /// Only a shader has any.
    pub(super) debug_records: Vec<DebugRecord>,
    /// The callees that were taken for the device's builtins.
    pub(super) builtins: Vec<Symbol>,
    pub(super) errors: Vec<Diagnostic>,
}

/// Something outside the function that it names.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Hole {
    pub item: Item,
    /// The first instruction that needs it, which is to blame if it cannot be declared.
    pub origin: Origin,
}

/// The alignment of an [`Item::Table`], in bytes.
pub(super) const TABLE_ALIGN: u32 = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Item {
    /// The type of a value or of a function.
    Type(Type),
    Handle(Handle),
    /// It mentions no global.
    Const(Const),
    /// `OpConstantSampler`: the addressing mode, whether it is normalised, and the filter mode.
    Sampler([u32; 3]),
    /// A variable's address, as a pointer of this type.
    Variable(Symbol, Type),
    /// The address of a nameless variable in constant memory that has these contents.
    Table(Const),
    /// The address of a built-in variable whose contents have this type.
    BuiltIn(BuiltIn, Type),
    /// A function, which is called with this signature.
    Function(Symbol, Signature),
    /// The kernel of a block, which is enqueued or asked about. That is no call of it.
    Enqueued(Symbol),
    /// The instruction set OpenCL.std.
    OpenClStd,
    Shader(ShaderItem),
}

/// What only a shader needs. There, the integers of the other items are unsigned.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum ShaderItem {
    Type(Type, Sign),
    /// With this sign, or with any.
    Const(Const, Option<Sign>),
    /// With the sign of its result, and then those of its parameters.
    FunctionType(Type, Box<[Sign]>),
    /// By its name.
    InstructionSet(Symbol),
}

/// Of a shader's integer, or of a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sign {
    Unsigned,
    Signed,
    /// Linking chooses, once for all integers of a width.
    Usual,
}

impl Sign {
    pub fn new(is_signed: bool) -> Sign {
        if is_signed { Sign::Signed } else { Sign::Unsigned }
    }
}

/// Says where a variable of a shader's source is, or what it holds.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct DebugRecord {
    /// The index of the line mark that it precedes.
    pub next_mark: u32,
    pub origin: Origin,
    pub variable: Arc<Slot>,
    /// The indices of the member that it is about.
    pub member: Vec<i64>,
    pub is_address: bool,
    pub value: DescribedValue,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum DescribedValue {
    Result(Id),
    /// It is no hole, as it is not declared where debug info is stripped.
    Constant(Const),
}

/// The first mention of a function with some signature.
pub(super) struct Call {
    pub callee: Symbol,
    pub signature: Signature,
    pub origin: Origin,
}

bitflags::bitflags! {
    /// The float operations that some code has. With all three flags, a driver might fuse two of
    /// them that it must not.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Unfused: u8 {
        const PRODUCT = 1;
        const SUM = 1 << 1;
        /// One of them lacks the flag `contract`.
        const STRICT = 1 << 2;
    }
}

/// Where the code of an instruction of the IR starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LineMark {
    pub offset: u32,
    pub origin: Origin,
    /// A line holds only to the end of its block.
    pub starts_block: bool,
}

impl Fragment {
    /// That of a declaration is empty: linking imports what the definitions call.
    pub fn new(function: &Function, target: &Target, dialect: Dialect) -> Fragment {
        let no_builtins = FxHashSet::default();
        if target.is_shader() {
            return Body::new(function, target, dialect, &no_builtins).write_shader();
        }
        Fragment::among(function, target, dialect, &no_builtins)
    }

    /// For a module that has `own` definitions with the names of builtins.
    pub(super) fn among(
        function: &Function,
        target: &Target,
        dialect: Dialect,
        own: &FxHashSet<Symbol>,
    ) -> Fragment {
        if target.typed_pointers || !function.is_definition() {
            return Fragment::of_typed(function, target, dialect, own);
        }
        Fragment::of_typed(&pointees::function(function, target), target, dialect, own)
    }

    /// For a function that has typed pointers, whatever its module has.
    pub(super) fn of_typed(
        function: &Function,
        target: &Target,
        dialect: Dialect,
        own: &FxHashSet<Symbol>,
    ) -> Fragment {
        Body::new(function, target, dialect, own).write()
    }

    pub(super) fn word_count(&self) -> usize {
        self.head.len() + self.prologue.len() + self.code.len()
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        let words = self.word_count() + self.names.len() + self.decorations.len();
        let debug_info = size_of_val(&*self.line_marks) + size_of_val(&*self.debug_records);
        words * 4 + size_of_val(&*self.holes) + debug_info
    }

    /// Each function that it calls, once for each signature.
    pub(super) fn calls(&self) -> impl Iterator<Item = Call> {
        self.holes.iter().filter_map(|&Hole { ref item, origin }| match *item {
            Item::Function(callee, signature) => Some(Call { callee, signature, origin }),
            _ => None,
        })
    }
}
