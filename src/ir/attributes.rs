//! Attribute sets, and the signatures that functions and calls share.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::intern::Interner;
use super::{Symbol, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Attribute {
    pub name: Symbol,
    pub value: AttributeValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AttributeValue {
    /// `nounwind`
    None,
    /// `align 4`, `dereferenceable(16)`
    Int(u64),
    /// `byval(%struct.s)`
    Type(Type),
    /// What stands between the brackets of `memory(argmem: read)` or `range(i32 0, 3)`.
    Arguments(Symbol),
    /// `"name"="value"`; the value of a lone `"name"` is empty.
    String(Symbol),
}

impl Attribute {
    pub fn flag(name: &str) -> Attribute {
        Attribute { name: Symbol::new(name), value: AttributeValue::None }
    }

    /// `align 4`
    pub fn align(bytes: u64) -> Attribute {
        Attribute { name: Symbol::new("align"), value: AttributeValue::Int(bytes) }
    }

    pub fn is_quoted(&self) -> bool {
        matches!(self.value, AttributeValue::String(_))
    }

    /// Whether a set can hold only one of the two. `cold` and `"cold"` are different attributes.
    pub fn replaces(&self, other: &Attribute) -> bool {
        self.name == other.name && self.is_quoted() == other.is_quoted()
    }
}

/// An interned list of attributes, in the order written.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Attributes(u32);

static SETS: Interner<Box<[Attribute]>> = Interner::new();

impl Attributes {
    pub const NONE: Attributes = Attributes(0);

    pub fn new(list: &[Attribute]) -> Attributes {
        if list.is_empty() {
            return Attributes::NONE;
        }
        Attributes(1 + SETS.intern(list, |known| **known == *list, || list.into()))
    }

    /// A set of attributes that have no values.
    pub fn flags(names: &[&str]) -> Attributes {
        Attributes::new(&names.iter().map(|name| Attribute::flag(name)).collect::<Vec<_>>())
    }

    #[inline]
    pub fn list(self) -> &'static [Attribute] {
        self.0.checked_sub(1).map_or(&[], |index| SETS.get(index))
    }

    pub fn is_empty(self) -> bool {
        self == Attributes::NONE
    }

    /// The value of a keyword attribute such as `byval`.
    pub fn get(self, name: &str) -> Option<AttributeValue> {
        self.list().iter().find(|a| !a.is_quoted() && a.name == name).map(|a| a.value)
    }

    /// Whether a keyword attribute is present.
    pub fn has(self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The alignment that a pointer is stated to have; 1 if there is none.
    pub fn align(self) -> u64 {
        if let Some(AttributeValue::Int(bytes)) = self.get("align") { bytes } else { 1 }
    }

    /// The value of a quoted attribute such as `"denormal-fp-math"`.
    pub fn string(self, name: &str) -> Option<&'static str> {
        self.list().iter().find_map(|attribute| match attribute.value {
            AttributeValue::String(value) if attribute.name == name => Some(value.as_str()),
            _ => None,
        })
    }

    /// This set with `attribute` in place of any of the same name.
    pub fn with(self, attribute: Attribute) -> Attributes {
        let mut list = self.list().to_vec();
        match list.iter_mut().find(|known| attribute.replaces(known)) {
            Some(known) => *known = attribute,
            None => list.push(attribute),
        }
        Attributes::new(&list)
    }

    pub fn filter(self, keep: impl Fn(&Attribute) -> bool) -> Attributes {
        Attributes::new(&self.list().iter().copied().filter(keep).collect::<Vec<_>>())
    }
}

bitflags::bitflags! {
    /// Whether some memory may be read, and whether it may be written.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ModRef: u8 {
        const READ = 1;
        const WRITE = 1 << 1;
    }
}

/// What a function's attributes allow it to do to each kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryEffects {
    /// What its pointer arguments lead to.
    pub arguments: ModRef,
    /// State that the module cannot name.
    pub inaccessible: ModRef,
    pub other: ModRef,
}

impl MemoryEffects {
    pub const NONE: MemoryEffects = MemoryEffects::everywhere(ModRef::empty());

    const fn everywhere(access: ModRef) -> MemoryEffects {
        MemoryEffects { arguments: access, inaccessible: access, other: access }
    }

    /// Reads `read, argmem: readwrite`. A clause without a place is about all of them, and later
    /// clauses overrule it.
    fn parse(clauses: &str) -> MemoryEffects {
        let mut effects = MemoryEffects::NONE;
        for clause in clauses.split(',') {
            let (place, access) = clause.split_once(':').unwrap_or(("", clause));
            let access = match access.trim() {
                "none" => ModRef::empty(),
                "read" => ModRef::READ,
                "write" => ModRef::WRITE,
                _ => ModRef::all(),
            };
            match place.trim() {
                "" => effects = MemoryEffects::everywhere(access),
                "argmem" => effects.arguments = access,
                "inaccessiblemem" => effects.inaccessible = access,
                // `errnomem` and the like are each only a part of the rest.
                _ => effects.other |= access,
            }
        }
        effects
    }
}

impl Attributes {
    /// What `readnone`, `readonly` and `writeonly` leave, on a function or on a parameter.
    pub fn stated_access(self) -> ModRef {
        let mut access = ModRef::all();
        if self.has("readnone") || self.has("writeonly") {
            access -= ModRef::READ;
        }
        if self.has("readnone") || self.has("readonly") {
            access -= ModRef::WRITE;
        }
        access
    }

    /// What `memory(...)` leaves of a function's effects, and the attributes that LLVM had before it.
    pub fn memory_effects(self) -> MemoryEffects {
        let stated = match self.get("memory") {
            Some(AttributeValue::Arguments(clauses)) => MemoryEffects::parse(clauses.as_str()),
            _ => MemoryEffects::everywhere(ModRef::all()),
        };
        let access = self.stated_access();
        let unless_limited_to = |limits: &[&str]| {
            if limits.iter().any(|limit| self.has(limit)) { ModRef::empty() } else { access }
        };
        let limits = ["argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly"];
        MemoryEffects {
            arguments: stated.arguments & unless_limited_to(&["inaccessiblememonly"]),
            inaccessible: stated.inaccessible & unless_limited_to(&["argmemonly"]),
            other: stated.other & unless_limited_to(&limits),
        }
    }
}

impl fmt::Debug for Attributes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.list().fmt(f)
    }
}

/// A calling convention, by its spelling. `None` is C's.
pub type Convention = Option<Symbol>;

/// How a function is called: the part that a function's header and a call have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SignatureData {
    /// The function type.
    pub ty: Type,
    pub convention: Convention,
    pub attributes: Attributes,
    pub result_attributes: Attributes,
    /// One for each parameter or, in a call, each argument.
    pub param_attributes: Vec<Attributes>,
    /// The tag and operand count of each operand bundle of a call.
    pub bundles: Vec<(Symbol, u32)>,
}

/// An interned [`SignatureData`]. To change one, clone the data and intern it again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Signature(u32);

static SIGNATURES: Interner<SignatureData> = Interner::new();

impl SignatureData {
    /// A signature with C's convention and no attributes.
    pub fn new(result: Type, params: &[Type]) -> SignatureData {
        SignatureData {
            ty: Type::function(result, params),
            convention: None,
            attributes: Attributes::NONE,
            result_attributes: Attributes::NONE,
            param_attributes: vec![Attributes::NONE; params.len()],
            bundles: Vec::new(),
        }
    }

    pub fn intern(&self) -> Signature {
        Signature(SIGNATURES.intern(self, |known| known == self, || self.clone()))
    }

    pub fn result(&self) -> Type {
        self.ty.as_function().map_or(Type::VOID, |(result, _, _)| result)
    }

    #[inline]
    pub fn params(&self) -> &'static [Type] {
        self.ty.as_function().map_or(&[], |(_, params, _)| params)
    }

    pub fn is_variadic(&self) -> bool {
        self.ty.as_function().is_some_and(|(_, _, is_variadic)| is_variadic)
    }

    /// Whether some parameter has this keyword attribute.
    pub fn has_param_with(&self, name: &str) -> bool {
        self.param_attributes.iter().any(|attributes| attributes.has(name))
    }

    /// Whether the two pass their arguments and result in the same way.
    pub fn is_called_like(&self, other: &SignatureData) -> bool {
        let passing = |set: &Attributes| {
            ["zeroext", "signext", "inreg", "byval", "byref", "sret"].map(|name| set.get(name))
        };
        self.ty == other.ty
            && self.convention == other.convention
            && passing(&self.result_attributes) == passing(&other.result_attributes)
            && self
                .param_attributes
                .iter()
                .map(passing)
                .eq(other.param_attributes.iter().map(passing))
    }

    pub fn is_kernel(&self) -> bool {
        let kernels = ["spir_kernel", "amdgpu_kernel", "ptx_kernel"];
        self.convention.is_some_and(|convention| kernels.contains(&convention.as_str()))
    }
}

impl Signature {
    pub fn data(self) -> SignatureData {
        (*self).clone()
    }
}

impl Deref for Signature {
    type Target = SignatureData;

    #[inline]
    fn deref(&self) -> &SignatureData {
        SIGNATURES.get(self.0)
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(f)
    }
}
