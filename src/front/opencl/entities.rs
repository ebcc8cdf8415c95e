//! What the names of a program stand for. None of it holds a position, so it outlasts edits elsewhere.

use rustc_hash::FxHashMap;

use super::history::{History, Moment};
use super::interned::Interned;
use super::text::{Loc, Name};
use super::tree::{LocalId, Number};
use super::types::{FunctionType, Record, RecordId, Ty};
use crate::ir::Symbol;
use crate::ir::intern::Interner;

/// The meaning of an ordinary identifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entity {
    Typedef(Ty),
    Enumerator(Number, Ty),
    Local(LocalId),
    Variable(Interned<StaticVariable>),
    /// There are several only if they are `overloadable`.
    Functions(Interned<Vec<Callee>>),
}

/// A variable that lasts as long as the program or the work-group.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct StaticVariable {
    pub name: Name,
    pub symbol: Symbol,
    pub ty: Ty,
    pub align: u64,
    /// Whether other files cannot name it.
    pub is_internal: bool,
    /// Of a constant number or a sampler, which a use can take without loading it.
    pub value: Option<Number>,
    /// Of a small vector, struct or array that never changes.
    pub contents: Option<Contents>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Contents {
    Number(Number),
    /// By the index of each lane, element or field. Those that are left out are zero.
    Members(Vec<(u64, Contents)>),
}

impl Contents {
    pub fn member(&self, index: u64) -> Option<&Contents> {
        static ZERO: Contents = Contents::Members(Vec::new());
        let Contents::Members(members) = self else { return None };
        Some(members.iter().find(|(own, _)| *own == index).map_or(&ZERO, |(_, member)| member))
    }
}

impl StaticVariable {
    /// One that the front end makes for a literal or a block, whose value no use takes directly.
    pub fn internal(name: Name, symbol: Symbol, ty: Ty, align: u64) -> Interned<StaticVariable> {
        StaticVariable { name, symbol, ty, align, is_internal: true, value: None, contents: None }
            .intern()
    }

    pub fn intern(self) -> Interned<StaticVariable> {
        static TABLE: Interner<StaticVariable> = Interner::new();
        Interned::new(&TABLE, self)
    }
}

/// What a call needs to know of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    pub name: Name,
    pub symbol: Symbol,
    pub ty: Interned<FunctionType>,
    pub traits: Traits,
}

bitflags::bitflags! {
    /// The specifiers of a function, and its attributes that have no operands.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Traits: u32 {
        const KERNEL = 1;
        const STATIC = 1 << 1;
        const INLINE = 1 << 2;
        const OVERLOADABLE = 1 << 3;
        const ALWAYS_INLINE = 1 << 4;
        const NO_INLINE = 1 << 5;
        const OPT_NONE = 1 << 6;
        const NO_RETURN = 1 << 7;
        const CONST = 1 << 8;
        const PURE = 1 << 9;
        const WEAK = 1 << 10;
        const NO_DUPLICATE = 1 << 11;
        /// The device provides it.
        const BUILTIN = 1 << 12;
        /// Some declaration lacks `inline` or has `extern`, so its definition is the program's own.
        const EXTERNAL = 1 << 13;
        /// It has the attribute `unused` or `used`.
        const MAY_BE_UNUSED = 1 << 14;
        const GNU_INLINE = 1 << 15;
        /// It is a kernel whose first declaration does not say so.
        const LATE_KERNEL = 1 << 16;
        /// It has the attribute `used`, and so stays even if nothing here calls it.
        const USED = 1 << 17;
    }
}

impl Entity {
    pub fn functions(overloads: Vec<Callee>) -> Entity {
        static TABLE: Interner<Vec<Callee>> = Interner::new();
        Entity::Functions(Interned::new(&TABLE, overloads))
    }
}

/// What `-g` gives a line. Types hold no position, and only a struct's tells it from its namesakes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypePart {
    Typedef(Name),
    Enum(Name),
    Record(RecordId),
    /// With its index.
    Member(RecordId, usize),
}

/// A definition, as `-g` needs it.
#[derive(Clone)]
pub struct TypeSource {
    pub part: TypePart,
    /// Those of an enum.
    pub constants: Vec<(Name, i128)>,
}

/// Something with the place of its name.
#[derive(Clone, Copy)]
pub struct Declared<T> {
    pub meaning: T,
    pub loc: Loc,
}

/// All that is declared outside functions.
#[derive(Clone, Default)]
pub struct FileScope {
    pub names: History<Declared<Entity>>,
    pub tags: History<Declared<Ty>>,
    /// Only with `-g`.
    pub type_sources: Vec<Declared<TypeSource>>,
    /// Each with how many were complete before it.
    records: FxHashMap<RecordId, (usize, Interned<Record>)>,
    /// How many structs without a tag each `typedef` has named, and how many none has.
    untagged_counts: FxHashMap<Option<Name>, u32>,
    /// Where the predefined text ends, which precedes every file.
    pub prelude_end: Loc,
}

/// One point in a file, as far as its scope goes.
#[derive(Clone, Copy)]
pub struct ScopeMoment {
    pub names: Moment,
    pub tags: Moment,
    records: usize,
}

impl ScopeMoment {
    pub const NOW: ScopeMoment =
        ScopeMoment { names: Moment::NOW, tags: Moment::NOW, records: usize::MAX };
}

impl FileScope {
    pub fn moment(&self) -> ScopeMoment {
        ScopeMoment {
            names: self.names.moment(),
            tags: self.tags.moment(),
            records: self.records.len(),
        }
    }

    pub fn is_in_prelude(&self, loc: Loc) -> bool {
        loc < self.prelude_end
    }

    /// Tells a struct without a tag from those before it.
    pub fn next_serial(&mut self, name: Option<Name>) -> u32 {
        let count = self.untagged_counts.entry(name).or_default();
        *count += 1;
        *count
    }

    pub fn complete(&mut self, record: Interned<Record>) {
        let serial = self.records.len();
        self.records.entry(record.id).or_insert((serial, record));
    }

    #[inline]
    pub fn record(&self, id: RecordId, moment: ScopeMoment) -> Option<Interned<Record>> {
        self.records
            .get(&id)
            .filter(|(serial, _)| *serial < moment.records)
            .map(|&(_, record)| record)
    }
}
