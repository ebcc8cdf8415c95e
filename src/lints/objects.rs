//! The memory that a function's pointers point into, and what it does there.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::analysis::{LOCAL_SPACE, by_value};
use crate::ir::*;

/// Bytes that could be any of an object's.
pub const ANYWHERE: Range<i64> = i64::MIN..i64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Param(u32),
    Private(InstId),
    Global(Symbol),
}

#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub base: Base,
    pub shape: Option<Shape>,
}

/// What is known of an object whose size is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub ty: Type,
    pub size: u64,
    /// As OpenCL C spells it.
    #[serde(deserialize_with = "encoding::word")]
    pub space: encoding::Word,
    pub name: Option<Symbol>,
}

impl Shape {
    pub fn of_variable(variable: &Variable, target: &Target) -> Option<Shape> {
        let is_final = variable.value.is_some()
            && !variable.is_alias()
            && !variable.placement.linkage.is_interposable();
        let space = match variable.placement.address_space {
            LOCAL_SPACE => "local",
            _ if variable.kind == VariableKind::Constant => "constant",
            _ => "global",
        };
        // A size of 0 stands for one that the host sets.
        let size = target.layout.alloc_size(variable.ty).filter(|&size| is_final && size > 0)?;
        Some(Shape { ty: variable.ty, size, space, name: Some(variable.name) })
    }

    pub fn private(ty: Type, layout: &DataLayout) -> Option<Shape> {
        Some(Shape { ty, size: layout.alloc_size(ty)?, space: "private", name: None })
    }

    /// The object in a sentence: "the local array `tile`", "a private variable".
    pub fn describe(&self) -> String {
        let is_array = matches!(self.ty.kind(), TypeKind::Array { .. });
        let (space, kind) = (self.space, if is_array { "array" } else { "variable" });
        match self.name.and_then(variable_name) {
            Some(name) => format!("the {space} {kind} `{name}`"),
            None => format!("a {space} {kind}"),
        }
    }
}

/// What the source calls a variable that clang names `kernel.variable`, perhaps with a number.
pub fn variable_name(symbol: Symbol) -> Option<&'static str> {
    let mut parts = symbol.as_str().rsplit('.');
    let name = parts.find(|part| !part.bytes().all(|byte| byte.is_ascii_digit()));
    name.filter(|_| !symbol.as_str().contains(CONTENT_MARK))
}

/// The first objects are what the parameters point into, by their numbers.
#[derive(Default)]
pub struct Objects {
    pub all: Vec<Object>,
    globals: FxHashMap<Symbol, u32>,
}

impl Objects {
    pub fn of_params(function: &Function, layout: &DataLayout) -> Objects {
        let object = |(&attributes, index)| {
            let shape = by_value(attributes).and_then(|ty| Shape::private(ty, layout));
            Object { base: Base::Param(index), shape }
        };
        let all = function.signature.param_attributes.iter().zip(0..).map(object).collect();
        Objects { all, globals: FxHashMap::default() }
    }

    pub fn add(&mut self, base: Base, shape: Option<Shape>) -> u32 {
        self.all.push(Object { base, shape });
        self.all.len() as u32 - 1
    }

    pub fn global(&mut self, name: Symbol, shape: Option<Shape>) -> u32 {
        let known = self.globals.get(&name).copied();
        let object = known.unwrap_or_else(|| self.add(Base::Global(name), shape));
        self.globals.insert(name, object);
        object
    }
}

impl std::ops::Index<u32> for Objects {
    type Output = Object;

    fn index(&self, object: u32) -> &Object {
        &self.all[object as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Read,
    /// The source of a copy, which need not be initialised.
    CopyOut,
    Write,
    /// A read and then a write.
    Update,
    /// The pointer goes to a function, as the argument with this number.
    Passed(u32),
    /// A callee may write these bytes, or the pointer goes where it cannot be followed.
    MayWrite,
}

impl Kind {
    pub fn may_write(self) -> bool {
        matches!(self, Kind::Write | Kind::Update | Kind::MayWrite)
    }
}

#[derive(Clone, Debug)]
pub struct Access {
    pub inst: InstId,
    pub kind: Kind,
    pub object: u32,
    /// Within the object; [`ANYWHERE`] if the offset or the size is not constant.
    pub bytes: Range<i64>,
    /// The pointer, and how many bytes are accessed, for an access that certainly happens.
    pub span: Option<Span>,
}

/// `size` bytes at `pointer + index * stride`.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub pointer: Value,
    pub size: u32,
    pub index: Option<(Value, u32)>,
}

pub fn overlap(a: &Range<i64>, b: &Range<i64>) -> bool {
    a.start < b.end && b.start < a.end
}

pub fn hull(a: &Range<i64>, b: &Range<i64>) -> Range<i64> {
    a.start.min(b.start)..a.end.max(b.end)
}

#[inline]
pub fn shifted(bytes: &Range<i64>, offset: Option<i64>) -> Range<i64> {
    let shift = |offset| Some(bytes.start.checked_add(offset)?..bytes.end.checked_add(offset)?);
    offset.filter(|_| *bytes != ANYWHERE).and_then(shift).unwrap_or(ANYWHERE)
}
