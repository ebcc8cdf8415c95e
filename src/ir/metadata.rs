//! Metadata.
//!
//! Inside a function, a tree of plain tuples (TBAA, ranges, kernel properties) is held by content,
//! and anything else, such as debug info, is an opaque [`Slot`]. Only a module's own tables hold
//! numbered references.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{Const, Symbol, Type, keywords};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Md {
    Null,
    /// Escaped like a [`Symbol`].
    String(Arc<str>),
    Const(Const),
    /// A number in a field of a specialised node.
    Int(i128),
    /// Any other bare text there: `true`, `DW_ATE_signed`, `DIFlagA | DIFlagB`.
    Word(Symbol),
    Node(#[serde(with = "super::encoding::shared")] Arc<MdNode>),
    /// `!N`. Never inside a function or a variable.
    Ref(u32),
    /// Never in a module's tables.
    Slot(Arc<Slot>),
}

/// A node that passes cannot look into, with the little that they need to know of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    /// The global whose [`Binding`](super::Binding) says which node this is.
    pub owner: Symbol,
    pub index: u32,
    pub facts: SlotFacts,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SlotFacts {
    None,
    /// A `DILocalVariable`, with its size if that is known.
    Variable {
        name: Arc<str>,
        bits: Option<u64>,
    },
    /// A loop id, with those of its properties that are plain tuples.
    Loop(#[serde(deserialize_with = "super::encoding::nested")] Vec<Md>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum NodeKind {
    /// `!{...}`
    Tuple,
    /// `distinct !{self, ...}`, for a loop that a pass made. The operands leave out the first.
    LoopId,
    /// `!DILocation(...)` and the like, by that name.
    Special(Symbol),
}

#[derive(Clone, Debug)]
pub struct MdNode {
    pub kind: NodeKind,
    pub distinct: bool,
    /// The field name of each operand; empty for a tuple and for `DIExpression`.
    fields: Box<[Symbol]>,
    operands: Box<[Md]>,
    /// Spares hashing the whole tree below.
    hash: u64,
}

impl MdNode {
    pub fn new(
        kind: NodeKind,
        distinct: bool,
        fields: Box<[Symbol]>,
        operands: Box<[Md]>,
    ) -> MdNode {
        let hash = FxBuildHasher.hash_one((kind, &operands));
        MdNode { kind, distinct, fields, operands, hash }
    }

    /// A specialised node. Give the fields in the order in which LLVM prints them.
    pub fn special<'a>(
        name: &str,
        distinct: bool,
        fields: impl IntoIterator<Item = (&'a str, Md)>,
    ) -> MdNode {
        let (fields, operands): (Vec<_>, Vec<_>) =
            fields.into_iter().map(|(field, value)| (Symbol::new(field), value)).unzip();
        MdNode::new(NodeKind::Special(Symbol::new(name)), distinct, fields.into(), operands.into())
    }

    /// The same kind of node with other operands, as many as before if they have names.
    pub fn with_operands(&self, operands: Box<[Md]>) -> MdNode {
        MdNode::new(self.kind, self.distinct, self.fields.clone(), operands)
    }

    pub fn operands(&self) -> &[Md] {
        &self.operands
    }

    pub fn fields(&self) -> &[Symbol] {
        &self.fields
    }

    pub fn field(&self, name: &str) -> Option<&Md> {
        self.fields.iter().position(|field| *field == name).map(|i| &self.operands[i])
    }

    /// Whether this `DISubprogram` is more than a declaration.
    pub fn is_definition(&self) -> bool {
        match self.field("spFlags") {
            Some(Md::Word(flags)) => flags.as_str().contains("DISPFlagDefinition"),
            Some(flags) => flags.as_int().is_some_and(|bits| bits & 8 != 0),
            None => self.field("isDefinition") != Some(&Md::word("false")),
        }
    }

    /// Whether this is a specialised node of that name.
    pub fn is(&self, name: &str) -> bool {
        matches!(self.kind, NodeKind::Special(kind) if kind == name)
    }
}

impl PartialEq for MdNode {
    fn eq(&self, other: &MdNode) -> bool {
        (self.hash, self.kind, self.distinct) == (other.hash, other.kind, other.distinct)
            && self.fields == other.fields
            && self.operands == other.operands
    }
}

impl Eq for MdNode {}

impl Hash for MdNode {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl Md {
    pub fn string(text: &str) -> Md {
        Md::String(text.into())
    }

    pub fn word(text: &str) -> Md {
        Md::Word(Symbol::new(text))
    }

    pub fn i32(value: i64) -> Md {
        Md::Const(Const::int(Type::I32, value))
    }

    pub fn tuple(operands: impl Into<Box<[Md]>>) -> Md {
        Md::Node(Arc::new(MdNode::new(NodeKind::Tuple, false, [].into(), operands.into())))
    }

    pub fn loop_id(properties: impl Into<Box<[Md]>>) -> Md {
        Md::Node(Arc::new(MdNode::new(NodeKind::LoopId, true, [].into(), properties.into())))
    }

    /// A specialised node. Give the fields in the order in which LLVM prints them.
    pub fn special<'a>(name: &str, fields: impl IntoIterator<Item = (&'a str, Md)>) -> Md {
        Md::Node(Arc::new(MdNode::special(name, false, fields)))
    }

    /// `!DIExpression(...)`
    pub fn expression(operations: impl Into<Box<[Md]>>) -> Md {
        let kind = NodeKind::Special(Symbol::new("DIExpression"));
        Md::Node(Arc::new(MdNode::new(kind, false, [].into(), operations.into())))
    }

    /// The operands of a node held by content; otherwise none.
    pub fn operands(&self) -> &[Md] {
        match self {
            Md::Node(node) => node.operands(),
            _ => &[],
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Md::String(text) => Some(text),
            _ => None,
        }
    }

    /// An integer constant, read as signed, or a bare number.
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Md::Const(constant) => constant.as_signed(),
            Md::Int(value) => (*value).try_into().ok(),
            _ => None,
        }
    }

    /// The name of a `DILocalVariable`, from the input or from a pass.
    pub fn variable_name(&self) -> Option<&str> {
        match self {
            Md::Slot(slot) => match &slot.facts {
                SlotFacts::Variable { name, .. } => Some(name),
                _ => None,
            },
            Md::Node(node) => node.field("name")?.as_str(),
            _ => None,
        }
    }

    /// The properties of a loop id, from the input or from a pass.
    pub fn loop_properties(&self) -> &[Md] {
        match self {
            Md::Slot(slot) => match &slot.facts {
                SlotFacts::Loop(properties) => properties,
                _ => &[],
            },
            _ => self.operands(),
        }
    }
}

/// A kind, such as `tbaa`, and its node. An instruction's `!dbg` is not one: see
/// [`Origin`](super::Origin).
pub type Attachment = (Symbol, Md);

/// The node of that kind in a list.
#[inline]
pub fn find_attachment<'a>(list: &'a [Attachment], kind: &str) -> Option<&'a Md> {
    list.iter().find(|(own, _)| *own == kind).map(|(_, node)| node)
}

keywords! {
    /// The attachment kinds under which a debug record keeps its metadata operands.
    DebugOperand {
        // Stands where the values would, in a record that has none: `!{}`.
        NoValue = "#value",
        // The variable, or the label.
        Variable = "#variable",
        Expression = "#expression",
        AssignId = "#id",
        NoAddress = "#address",
        AddressExpression = "#address-expression",
    }
}

impl super::DebugKind {
    /// The operands of such a record, in the order written and without its location.
    pub fn operands(self) -> &'static [DebugOperand] {
        use DebugOperand::*;
        match self {
            Self::Label => &[Variable],
            Self::Assign => DebugOperand::ALL,
            _ => &[NoValue, Variable, Expression],
        }
    }
}

impl DebugOperand {
    pub fn kind(self) -> Symbol {
        Symbol::new(self.keyword())
    }
}
