//! A checked body: expressions with their types, and with each conversion spelled out.
//!
//! It lasts only until the body is lowered. Expressions and statements lie in one vector each, and
//! refer to tokens by their indices.

use std::ops::{Index, Range};

use super::entities::{Callee, Declared, StaticVariable, TypeSource};
use super::interned::Interned;
use super::settings::Contraction;
use super::text::Name;
use super::types::{Record, Ty};
use crate::ir::{Linkage, Md, Ordering, RmwOp};

/// An index into the tokens of a declaration or a body.
pub type TokenIndex = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExprId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalId(pub u32);

/// A constant of a scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    /// In two halves, as an `i128` would make every expression larger.
    Integer { low: u64, high: i64 },
    /// The bits of a `half`, a `float` or a `double`.
    Float(u64),
}

impl Number {
    #[inline]
    pub fn integer(value: i128) -> Number {
        Number::Integer { low: value as u64, high: (value >> 64) as i64 }
    }

    #[inline]
    pub fn as_integer(self) -> Option<i128> {
        match self {
            Number::Integer { low, high } => Some(i128::from(high) << 64 | i128::from(low)),
            Number::Float(_) => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Expr {
    pub kind: ExprKind,
    /// Only that of an lvalue has qualifiers and an address space.
    pub ty: Ty,
    pub span: Span,
    pub is_lvalue: bool,
    /// Whether its value or, for an lvalue, its address is known before the program runs.
    pub is_constant: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub first: TokenIndex,
    pub last: TokenIndex,
    /// The token that its instructions are blamed on, such as its operator.
    pub main: TokenIndex,
}

impl Span {
    pub fn of(token: TokenIndex) -> Span {
        Span { first: token, last: token, main: token }
    }
}

/// A run of [`Tree::lists`].
#[derive(Clone, Copy)]
pub struct List {
    pub start: u32,
    pub length: u32,
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    Error,
    Number(Number),
    /// Without its last zero.
    String(Name),
    Local(LocalId),
    Variable(Interned<StaticVariable>),
    /// A name of functions, which only a call may use. `None` for a builtin's.
    Function(Name, Option<Interned<Vec<Callee>>>),
    /// The value of an lvalue.
    Load(ExprId),
    /// Also what an array decays to.
    AddressOf(ExprId),
    Dereference(ExprId),
    /// Between numbers and pointers, to `void`, or from an integer to a handle.
    Convert(ExprId),
    /// A value of the element type, in every lane.
    Splat(ExprId),
    /// The same bits as another type.
    Reinterpret(ExprId),
    Unary(UnaryOp, ExprId),
    /// Both operands have one type, but for a shift.
    Binary(BinaryOp, ExprId, ExprId),
    /// A pointer plus or minus an integer.
    Offset {
        pointer: ExprId,
        index: ExprId,
        is_backward: bool,
    },
    /// A pointer minus a pointer.
    Distance(ExprId, ExprId),
    /// The condition is a scalar, a pointer, or a vector that chooses each lane.
    Conditional(ExprId, ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// Loads the target, works out the value, in which a `Reuse` of the target is what was loaded,
    /// and stores that.
    Update {
        target: ExprId,
        value: ExprId,
        gives_old_value: bool,
    },
    /// Works out the first, and then the second, in which a `Reuse` of the first is its value.
    Let(ExprId, ExprId),
    Reuse(ExprId),
    Comma(ExprId, ExprId),
    /// The callee is an index into [`Tree::callees`].
    Call(u32, List),
    Intrinsic(Intrinsic, List),
    /// A field, by its index.
    Member(ExprId, Interned<Record>, u32),
    /// Some lanes of a vector, four bits for each.
    Lanes(ExprId, u64),
    /// A lane that an expression picks.
    Lane(ExprId, ExprId),
    /// A vector, from scalars and shorter vectors.
    Vector(List),
    /// A compound literal, with an index into [`Tree::initializers`].
    Literal(u32),
    /// A GNU statement expression: an index into [`Tree::blocks`], and its last expression if any.
    Statements(u32, Option<ExprId>),
    /// The generic address of a closure's function, which is one of [`Tree::callees`], or of a kernel
    /// that calls it.
    ClosureFunction {
        callee: u32,
        as_kernel: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    /// The operands of these two may differ in type, unless they are vectors.
    And,
    Or,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | Greater | LessEqual | GreaterEqual)
    }
}

/// A `__builtin_*` that is one of LLVM's intrinsics, or nearly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// Its stem. It is overloaded on the one type of its result and its operands.
    Plain(&'static str),
    /// Likewise, with a last operand `false`.
    Counting(&'static str),
    Copy,
    Move,
    Fill,
    Unreachable,
    Trap,
    /// Whether the intrinsic of this stem, such as `sadd.with.overflow`, overflows.
    Overflows(&'static str),
    Atomic(AtomicAction, Ordering),
}

/// The first operand of each but a fence is a pointer. Those that have a value give the old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicAction {
    Load,
    Store,
    Update(RmwOp),
    /// With the expected value and the new one, and the ordering where they differ.
    CompareExchange(Ordering),
    Fence,
}

/// How an object gets its first value. What is not mentioned is zero.
#[derive(Clone)]
pub enum Initializer {
    /// It has the object's type. For an array it is a string.
    Value(ExprId),
    /// By the index of each element or field, in order. A union has one.
    Members(Vec<(u64, Initializer)>),
}

/// A variable in private memory.
pub struct Local {
    pub name: Name,
    pub ty: Ty,
    pub align: u64,
    pub token: TokenIndex,
    /// Of a `const` number or a sampler that has a constant initialiser.
    pub value: Option<Number>,
    pub is_used: bool,
}

/// The definition of a [`StaticVariable`].
pub struct StaticDefinition {
    pub variable: Interned<StaticVariable>,
    pub linkage: Linkage,
    pub initializer: Option<Initializer>,
    pub token: TokenIndex,
}

pub struct Statement {
    pub kind: StatementKind,
    pub token: TokenIndex,
    /// Whether a `goto` or a `switch` may lead into it.
    pub has_label: bool,
}

pub enum StatementKind {
    Empty,
    Expression(ExprId),
    Declaration(LocalId, Option<Initializer>),
    Block(Block),
    If(ExprId, Box<Statement>, Option<Box<Statement>>),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    /// Where a label stands. It is one of the function's [`Tree::label_count`].
    Label(u32),
    Goto(u32),
    Break,
    Continue,
    Return(Option<ExprId>),
    Assembly(Box<Assembly>),
}

/// Inline assembly, with its text and constraints as LLVM has them.
pub struct Assembly {
    pub code: Vec<u8>,
    pub constraints: Vec<u8>,
    pub is_volatile: bool,
    /// Lvalues.
    pub outputs: Vec<ExprId>,
    pub inputs: Vec<ExprId>,
    /// The indices of the outputs whose old values are further inputs.
    pub updated: Vec<usize>,
}

pub struct Block {
    pub statements: Vec<Statement>,
    /// What a pragma at its start says.
    pub contraction: Option<Contraction>,
    /// Its `}`.
    pub end: TokenIndex,
}

/// The body of what clang calls a block.
pub struct Closure {
    /// Its first parameter is the literal.
    pub header: super::check::FunctionHeader,
    pub body: Block,
    /// The `{` of its body.
    pub brace: TokenIndex,
    /// The variable of its second parameter. Those of the others follow.
    pub first_local: LocalId,
    /// In the order of the literal's fields.
    pub captures: Vec<LocalId>,
    /// The literal's type.
    pub record: Interned<Record>,
}

pub struct Loop {
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: Statement,
    /// For `do`.
    pub tests_last: bool,
    /// The properties of its `!llvm.loop`.
    pub hints: Vec<Md>,
}

pub struct Switch {
    pub value: ExprId,
    /// The values of each `case`, and its label.
    pub cases: Vec<(Range<i128>, u32)>,
    pub default: Option<u32>,
    pub body: Statement,
}

#[derive(Default)]
pub struct Tree {
    pub exprs: Vec<Expr>,
    pub lists: Vec<ExprId>,
    pub callees: Vec<Callee>,
    pub initializers: Vec<Initializer>,
    pub blocks: Vec<Block>,
    pub closures: Vec<Closure>,
    /// A function's parameters come first.
    pub locals: Vec<Local>,
    pub statics: Vec<StaticDefinition>,
    /// Those of a body, with `-g`.
    pub type_sources: Vec<Declared<TypeSource>>,
    pub label_count: u32,
    /// Whether a jump may pass a declaration other than one directly in a `switch`.
    pub has_irregular_jumps: bool,
    /// Whether the body declares a function or an `extern` variable.
    pub declares_externally: bool,
}

impl Index<ExprId> for Tree {
    type Output = Expr;

    #[inline]
    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

impl Index<LocalId> for Tree {
    type Output = Local;

    #[inline]
    fn index(&self, id: LocalId) -> &Local {
        &self.locals[id.0 as usize]
    }
}

impl Index<List> for Tree {
    type Output = [ExprId];

    fn index(&self, list: List) -> &[ExprId] {
        &self.lists[list.start as usize..][..list.length as usize]
    }
}

impl Tree {
    #[inline]
    pub fn number(&self, id: ExprId) -> Option<Number> {
        if let ExprKind::Number(number) = self[id].kind { Some(number) } else { None }
    }

    /// That of an array which is declared without one. `None` after an error.
    pub fn length_given_by(&self, initializer: &Initializer) -> Option<u64> {
        match initializer {
            Initializer::Members(members) => {
                Some(members.last().map_or(0, |&(index, _)| index + 1))
            }
            Initializer::Value(value) => match self[*value].ty.shape() {
                super::types::Shape::Array(_, length) => length,
                _ => None,
            },
        }
    }

    pub fn is_constant(&self, initializer: &Initializer) -> bool {
        match initializer {
            Initializer::Value(value) => self[*value].is_constant,
            Initializer::Members(members) => {
                members.iter().all(|(_, member)| self.is_constant(member))
            }
        }
    }
}
