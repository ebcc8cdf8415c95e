//! What functions and variables have in common, and variables themselves.

use serde::{Deserialize, Serialize};

use super::{Align, Attachment, Attributes, Const, Symbol, Type, keywords};

keywords! {
    Linkage {
        External = "external", Internal = "internal", Private = "private",
        AvailableExternally = "available_externally", LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr", Common = "common",
        Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether no other module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Internal | Linkage::Private)
    }

    /// Whether the linker may pick a definition that behaves differently.
    pub fn is_interposable(self) -> bool {
        matches!(self, Linkage::LinkOnce | Linkage::Weak | Linkage::Common | Linkage::ExternWeak)
    }

    /// Whether the definition may go once nothing in this module uses it.
    pub fn is_discardable(self) -> bool {
        use Linkage::*;
        matches!(self, Internal | Private | AvailableExternally | LinkOnce | LinkOnceOdr)
    }
}

/// How a global is linked and placed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Placement {
    pub linkage: Linkage,
    /// `dso_local`, visibility, DLL storage and `thread_local`, as spelled.
    pub qualifiers: Vec<Symbol>,
    /// `unnamed_addr` or `local_unnamed_addr`.
    pub unnamed_addr: Option<Symbol>,
    pub address_space: u32,
    pub properties: Vec<Property>,
}

/// One of the clauses that follow a global's definition or header.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Property {
    Align(Align),
    /// The comdat's name; `None` if it is the global's own.
    Comdat(Option<Symbol>),
    /// `prefix`, `prologue` or `personality`.
    Const(Symbol, Const),
    /// `section "s"`, `gc "g"`, `no_sanitize_address` and the like, as spelled.
    Text(Symbol),
}

impl Placement {
    pub fn external(address_space: u32) -> Placement {
        Placement {
            linkage: Linkage::External,
            qualifiers: Vec::new(),
            unnamed_addr: None,
            address_space,
            properties: Vec::new(),
        }
    }

    pub fn align(&self) -> Option<u64> {
        self.properties.iter().find_map(|property| match property {
            Property::Align(align) => align.bytes(),
            _ => None,
        })
    }

    /// The comdat of the global called `name`.
    pub fn comdat(&self, name: Symbol) -> Option<Symbol> {
        self.properties.iter().find_map(|property| match property {
            Property::Comdat(comdat) => Some(comdat.unwrap_or(name)),
            _ => None,
        })
    }

    pub fn constants(&self) -> impl Iterator<Item = &Const> {
        self.properties.iter().filter_map(|property| match property {
            Property::Const(_, constant) => Some(constant),
            _ => None,
        })
    }
}

keywords! {
    VariableKind { Global = "global", Constant = "constant", Alias = "alias", IFunc = "ifunc" }
}

/// A global variable, an alias or an ifunc.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variable {
    pub name: Symbol,
    pub kind: VariableKind,
    pub placement: Placement,
    pub externally_initialized: bool,
    /// The type of the contents.
    pub ty: Type,
    /// The initialiser, aliasee or resolver. `None` in a declaration.
    pub value: Option<Const>,
    pub attributes: Attributes,
    pub attachments: Vec<Attachment>,
}

impl Variable {
    /// The contents, if they are the same in every run of every program that links this module.
    pub fn constant_value(&self) -> Option<&Const> {
        let is_fixed = self.kind == VariableKind::Constant
            && !self.externally_initialized
            && !self.placement.linkage.is_interposable()
            && self.placement.linkage != Linkage::Appending;
        self.value.as_ref().filter(|_| is_fixed)
    }

    pub fn is_alias(&self) -> bool {
        matches!(self.kind, VariableKind::Alias | VariableKind::IFunc)
    }
}
