//! What a row of the table holds, and the words in which rows are written.

use rspirv::spirv::{BuiltIn, Op, OpenclStd100Op};
use serde::{Deserialize, Serialize};

use super::fold::{Folder, Lane};
use super::{Element, Feature, Query, QueryResult, Topic};
use crate::ir::{Const, MathIntrinsic, Type};

/// All that is known of one operation.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// Follows from the file that the row stands in.
    pub topic: Topic,
    pub spellings: &'static [Spelling],
    pub spirv: Spirv,
    pub memory: MemoryUse,
    pub convergence: Convergence,
    /// Set if no name or argument can choose another.
    pub scope: Option<Scope>,
    pub variance: Variance,
    pub is_lanewise: bool,
    /// Whether it tells a work-item its place in the launch, or the launch's shape.
    pub is_work_item_query: bool,
    /// For its names in OpenCL C. An intrinsic has its own meaning.
    pub folder: Option<Folder>,
}

/// One way to name an operation.
#[derive(Clone, Copy)]
pub(super) struct Spelling {
    pub dialect: Dialect,
    /// A [template](super::template). That of an intrinsic lacks `llvm.` and the types.
    pub name: &'static str,
    /// What `T` stands for in the prototypes.
    pub elements: &'static [Element],
    /// In the notation of [`super::prototype`]. Only OpenCL C's names have them.
    pub prototypes: &'static str,
    pub availability: Availability,
    pub feature: Option<Feature>,
    pub math: Option<MathIntrinsic>,
}

/// A family of names, with its own conventions for operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// An overloaded function of OpenCL C, known by its name and its mangled parameters.
    OpenCl,
    /// An `llvm.*` intrinsic, whether general or of NVPTX, AMDGPU or Intel. The verifier checks
    /// its type.
    Llvm,
    /// `__spirv_*`, or Intel's `__builtin_spirv_*`, with the operands of the SPIR-V instruction.
    /// These names follow from the row's opcode.
    Spirv,
    /// Intel's `__builtin_IB_*` and their like.
    Intel,
    /// A function of the runtime, such as `printf` or `__to_global`, or a builtin left unmangled.
    Runtime,
}

/// Where a program in OpenCL C can use a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Availability {
    /// From this major and minor version on.
    Since(u32, u32),
    Extension(&'static str),
}

/// What a builtin does to memory, and what its pointers are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryUse {
    /// It touches none, has no other effect, and never faults.
    None,
    /// It reads an image that no kernel can write, or an image's shape.
    ReadsImage,
    /// `(offset, pointer)`
    VectorLoad(VectorLayout),
    /// `(value, offset, pointer)`
    VectorStore(VectorLayout),
    /// It stores a second result through its last argument: of the first's type, or of `int`s.
    SecondResult { is_int: bool },
    /// `(to, from, length, is_volatile)`
    Copy,
    /// `(to, byte, length, is_volatile)`
    Fill,
    /// `(to, from, count, ...)`, done once for the whole work-group.
    GroupCopy,
    /// The object is the first argument. It may order all other accesses too.
    Atomic(AtomicKind),
    /// It says something of memory, and has no use for the contents: a lifetime marker, a prefetch.
    Hint,
    /// It may read, write or order any memory that other work-items can see.
    Shared,
    /// Only the attributes of its declaration tell.
    AsDeclared,
}

/// How the lanes of a `vload` or `vstore` lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorLayout {
    Packed,
    Halves,
    /// Three halves take the room of four.
    AlignedHalves,
}

/// What an atomic does to its object. The operation tells how an update computes the new value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicKind {
    Load,
    Store,
    /// Reads it, and then writes it.
    Update,
}

/// Which other work-items take part in a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convergence {
    None,
    /// A target's intrinsic, which may be convergent without being declared so.
    Unknown,
    /// Those of its scope that get there together, as in a ballot or a shuffle.
    Active,
    /// All those of its scope, each of which must get there.
    All,
}

/// The group of work-items that an operation concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scope {
    WorkGroup,
    SubGroup,
}

impl Scope {
    pub const BOTH: [Scope; 2] = [Scope::WorkGroup, Scope::SubGroup];

    pub fn name(self) -> &'static str {
        match self {
            Scope::WorkGroup => "work-group",
            Scope::SubGroup => "sub-group",
        }
    }
}

/// How the result differs between the work-items of one work-group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variance {
    /// It is the same for those that pass the same arguments.
    OfArguments,
    /// It is the same throughout the call's scope, whatever the arguments: a vote, a reduction.
    SharedByScope,
    /// Each sub-group has its own.
    PerSubGroup,
    /// Each work-item has its own: an id, a scan, what an atomic update returns.
    PerWorkItem,
    Unknown,
}

/// What stands for a builtin in SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpirvOp {
    Core(Op),
    /// An instruction of the set `OpenCL.std`.
    OpenCl(OpenclStd100Op),
    /// A load from a built-in variable.
    Variable(BuiltIn),
}

/// A list has one opcode for all types, or one each for signed integers, unsigned ones and floats.
#[derive(Clone, Copy)]
pub(super) enum Spirv {
    None,
    Core(&'static [Op]),
    OpenCl(&'static [OpenclStd100Op]),
    Variable(Query),
}

impl Spirv {
    // The positions in a list.
    const SIGNED: usize = 0;
    pub const UNSIGNED: usize = 1;
    const FLOAT: usize = 2;

    /// The opcode for numbers of the same kind as an element, which is asked for if it matters.
    pub fn choose(self, element: impl FnOnce() -> Option<Element>) -> Option<SpirvOp> {
        fn pick<T: Copy>(list: &[T], element: impl FnOnce() -> Option<Element>) -> Option<T> {
            if let [only] = list {
                return Some(*only);
            }
            let position = match element()? {
                element if element.is_signed() => Spirv::SIGNED,
                element if element.is_unsigned() => Spirv::UNSIGNED,
                _ => Spirv::FLOAT,
            };
            list.get(position).copied()
        }
        match self {
            Spirv::None => None,
            Spirv::Core(list) => pick(list, element).map(SpirvOp::Core),
            Spirv::OpenCl(list) => pick(list, element).map(SpirvOp::OpenCl),
            Spirv::Variable(query) => Some(SpirvOp::Variable(query.variable)),
        }
    }

    /// In the order of the lists.
    pub fn opcodes(self) -> Vec<SpirvOp> {
        match self {
            Spirv::None => Vec::new(),
            Spirv::Core(list) => list.iter().copied().map(SpirvOp::Core).collect(),
            Spirv::OpenCl(list) => list.iter().copied().map(SpirvOp::OpenCl).collect(),
            Spirv::Variable(query) => vec![SpirvOp::Variable(query.variable)],
        }
    }
}

type Spellings = &'static [Spelling];

/// An operation of which nothing is known but its names.
pub(super) const fn opaque(spellings: Spellings) -> Row {
    Row {
        topic: Topic::Intrinsics,
        spellings,
        spirv: Spirv::None,
        memory: MemoryUse::AsDeclared,
        convergence: Convergence::None,
        scope: None,
        variance: Variance::Unknown,
        is_lanewise: false,
        is_work_item_query: false,
        folder: None,
    }
}

/// An operation whose result depends only on its arguments, and on the memory that it reads.
pub(super) const fn using(memory: MemoryUse, spellings: Spellings) -> Row {
    Row { memory, variance: Variance::OfArguments, ..opaque(spellings) }
}

/// A function of its arguments.
pub(super) const fn pure(spellings: Spellings) -> Row {
    using(MemoryUse::None, spellings)
}

/// A function of its arguments, each lane of whose result depends only on the same lane of those.
pub(super) const fn lanewise(spellings: Spellings) -> Row {
    Row { is_lanewise: true, ..pure(spellings) }
}

/// A question about the launch. The answer is the same each time that one work-item asks.
pub(super) const fn query(variance: Variance, spellings: Spellings) -> Row {
    Row { variance, is_work_item_query: true, ..pure(spellings) }
}

pub(super) const fn atomic(kind: AtomicKind, spellings: Spellings) -> Row {
    let is_load = matches!(kind, AtomicKind::Load);
    let variance = if is_load { Variance::OfArguments } else { Variance::PerWorkItem };
    Row { memory: MemoryUse::Atomic(kind), variance, ..opaque(spellings) }
}

/// An operation that all work-items of a group must reach.
pub(super) const fn collective(variance: Variance, spellings: Spellings) -> Row {
    Row { memory: MemoryUse::Shared, convergence: Convergence::All, variance, ..opaque(spellings) }
}

/// An operation among whichever work-items of a sub-group reach it together.
pub(super) const fn non_uniform(variance: Variance, spellings: Spellings) -> Row {
    Row { convergence: Convergence::Active, ..collective(variance, spellings) }.of_sub_group()
}

impl Row {
    pub const fn core(self, opcodes: &'static [Op]) -> Row {
        Row { spirv: Spirv::Core(opcodes), ..self }
    }

    pub const fn std(self, numbers: &'static [OpenclStd100Op]) -> Row {
        Row { spirv: Spirv::OpenCl(numbers), ..self }
    }

    pub const fn variable(self, variable: BuiltIn, result: QueryResult) -> Row {
        Row { spirv: Spirv::Variable(Query { variable, result }), ..self }
    }

    pub const fn folds(self, lane: fn(&Lane) -> Option<Const>) -> Row {
        Row { folder: Some(Folder::Lanes(lane)), ..self }
    }

    pub const fn folds_like(self, intrinsic: MathIntrinsic) -> Row {
        Row { folder: Some(Folder::Like(intrinsic)), ..self }
    }

    pub const fn folds_vectors(self, whole: fn(Type, &[&Const]) -> Option<Const>) -> Row {
        Row { folder: Some(Folder::Vectors(whole)), ..self }
    }

    pub const fn of_sub_group(self) -> Row {
        Row { scope: Some(Scope::SubGroup), ..self }
    }

    pub const fn memory(self, memory: MemoryUse) -> Row {
        Row { memory, ..self }
    }

    pub const fn convergence(self, convergence: Convergence) -> Row {
        Row { convergence, ..self }
    }
}

const fn named(dialect: Dialect, name: &'static str) -> Spelling {
    Spelling {
        dialect,
        name,
        elements: &[],
        prototypes: "",
        availability: Availability::Since(1, 0),
        feature: None,
        math: None,
    }
}

/// A name in OpenCL C, whose prototypes have `T` stand for each of `elements`.
pub(super) const fn generic(
    name: &'static str,
    elements: &'static [Element],
    prototypes: &'static str,
) -> Spelling {
    Spelling { elements, prototypes, ..named(Dialect::OpenCl, name) }
}

/// A name in OpenCL C, whose prototypes have no `T`.
pub(super) const fn opencl(name: &'static str, prototypes: &'static str) -> Spelling {
    generic(name, &[], prototypes)
}

pub(super) const fn llvm(name: &'static str) -> Spelling {
    named(Dialect::Llvm, name)
}

/// An intrinsic that the rules know, and that `ir::fold` computes.
pub(super) const fn math(intrinsic: MathIntrinsic) -> Spelling {
    Spelling { math: Some(intrinsic), ..llvm(intrinsic.stem()) }
}

pub(super) const fn intel(name: &'static str) -> Spelling {
    named(Dialect::Intel, name)
}

pub(super) const fn runtime(name: &'static str) -> Spelling {
    named(Dialect::Runtime, name)
}

impl Spelling {
    /// Stands for the names that follow from a row's opcodes.
    pub const SPIRV: Spelling = named(Dialect::Spirv, "");

    /// Stands for the intrinsics that no row names.
    pub const INTRINSIC: Spelling = named(Dialect::Llvm, "*");

    pub const fn since(self, major: u32, minor: u32) -> Spelling {
        Spelling { availability: Availability::Since(major, minor), ..self }
    }

    /// Marks a name that came with OpenCL C 2.0.
    pub const fn needs(self, feature: Feature) -> Spelling {
        Spelling { feature: Some(feature), ..self.since(2, 0) }
    }

    /// Marks a name from one of the extensions for sub-groups.
    pub const fn sub_groups(self, extension: &'static str) -> Spelling {
        self.needs(Feature::SubGroups).extension(extension)
    }

    pub const fn extension(self, name: &'static str) -> Spelling {
        Spelling { availability: Availability::Extension(name), ..self }
    }
}
