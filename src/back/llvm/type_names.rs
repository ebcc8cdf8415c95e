//! The named structs of the output, and how each is spelled.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fill::spell;
use super::syntax::{Pointers, Syntax};
use crate::back::pointees;
use crate::ir::*;

#[derive(Default)]
pub struct TypeNames {
    /// In the order of their definitions.
    types: Vec<Type>,
    spellings: FxHashMap<Type, String>,
    taken: FxHashSet<Symbol>,
    unnamed: u32,
}

impl TypeNames {
    pub fn new(module: &Module, syntax: Syntax) -> TypeNames {
        let mut names = TypeNames::default();
        for &(name, ty) in &module.types {
            match syntax.pointers {
                Pointers::MadeTyped => names.add(name, pointees::ty(ty, &module.target)),
                _ => names.add(name, ty),
            }
        }
        // The handles among the fields have structs of their own, which the module lacks.
        if syntax.pointers == Pointers::MadeTyped {
            for ty in names.types.clone() {
                names.add_mentioned_by(ty);
            }
        }
        names
    }

    /// All that have been named so far.
    pub fn types(&self) -> &[Type] {
        &self.types
    }

    /// A struct that the module does not list is named after its stem.
    pub fn spelling(&mut self, ty: Type) -> &str {
        if !self.spellings.contains_key(&ty)
            && let TypeKind::Named { stem, .. } = ty.kind()
        {
            let numbered =
                (0u32..).map(|number| Symbol::new(&format!("{}.{number}", stem.as_str())));
            let mut candidates = std::iter::once(stem).chain(numbered);
            let name = candidates.find(|name| !self.taken.contains(name));
            self.add(name.expect("there are more numbers than structs"), ty);
        }
        &self.spellings[&ty]
    }

    fn add(&mut self, name: Symbol, ty: Type) {
        if !self.spellings.contains_key(&ty) {
            self.spellings.insert(ty, spell("%", Some(name), &mut self.unnamed));
            self.taken.insert(name);
            self.types.push(ty);
        }
    }

    fn add_mentioned_by(&mut self, ty: Type) {
        let mut name = |_: &mut String, mentioned| {
            self.spelling(mentioned);
            Ok(())
        };
        for field in ty.struct_body().map_or(&[][..], |(fields, _)| fields) {
            field.write(&mut String::new(), &mut name).expect("writing to a string cannot fail");
        }
    }
}
