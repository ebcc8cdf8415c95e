//! The ids by which a function's parts refer to each other, and the operands that are made of them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Declares ids that count from 0, and so can be the keys of a `SecondaryMap`.
macro_rules! dense_id {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl cranelift_entity::EntityRef for $name {
            #[inline]
            fn new(index: usize) -> $name {
                $name(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

dense_id! {
    InstId,
    BlockId,
    ConstId,
    /// An index into a function's names. The default is "unnamed".
    NameId,
    /// An index into a function's attachment lists. The default is the empty list.
    AttachmentsId
}

impl BlockId {
    /// The block where a function starts. Nothing branches to it.
    pub const ENTRY: BlockId = BlockId(0);
    /// Where an instruction is that stands in no block. Any table has its default for it.
    pub const NOWHERE: BlockId = BlockId(u32::MAX);
}

/// An operand. It only has meaning within one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Inst(InstId),
    Param(u32),
    Const(ConstId),
    Block(BlockId),
}

impl Value {
    // The top two bits tell the kind, and the others are an index.
    const INDEX: u32 = (1 << 30) - 1;
    const INST_TAG: u32 = 0;
    const PARAM_TAG: u32 = 1 << 30;
    const CONST_TAG: u32 = 2 << 30;
    const BLOCK_TAG: u32 = 3 << 30;

    #[inline]
    fn tag(self) -> u32 {
        self.0 & !Value::INDEX
    }

    #[inline]
    pub const fn param(index: u32) -> Value {
        Value(Value::PARAM_TAG | index)
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        let index = self.0 & Value::INDEX;
        match self.tag() {
            Value::INST_TAG => ValueKind::Inst(InstId(index)),
            Value::PARAM_TAG => ValueKind::Param(index),
            Value::CONST_TAG => ValueKind::Const(ConstId(index)),
            _ => ValueKind::Block(BlockId(index)),
        }
    }

    #[inline]
    pub fn as_inst(self) -> Option<InstId> {
        (self.tag() == Value::INST_TAG).then_some(InstId(self.0))
    }

    #[inline]
    pub fn as_param(self) -> Option<u32> {
        (self.tag() == Value::PARAM_TAG).then_some(self.0 & Value::INDEX)
    }

    #[inline]
    pub fn as_const(self) -> Option<ConstId> {
        (self.tag() == Value::CONST_TAG).then_some(ConstId(self.0 & Value::INDEX))
    }

    #[inline]
    pub fn as_block(self) -> Option<BlockId> {
        (self.tag() == Value::BLOCK_TAG).then_some(BlockId(self.0 & Value::INDEX))
    }

    #[inline]
    pub fn is_const(self) -> bool {
        self.as_const().is_some()
    }
}

impl From<InstId> for Value {
    #[inline]
    fn from(id: InstId) -> Value {
        Value(id.0)
    }
}

impl From<ConstId> for Value {
    #[inline]
    fn from(id: ConstId) -> Value {
        Value(Value::CONST_TAG | id.0)
    }
}

impl From<BlockId> for Value {
    #[inline]
    fn from(id: BlockId) -> Value {
        Value(Value::BLOCK_TAG | id.0)
    }
}

/// With the kind in the low bits, most operands are one or two bytes.
impl Serialize for Value {
    #[inline]
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_u32(self.0.rotate_left(2))
    }
}

impl<'de> Deserialize<'de> for Value {
    #[inline]
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Value, D::Error> {
        Ok(Value(u32::deserialize(from)?.rotate_right(2)))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.kind().fmt(f)
    }
}
