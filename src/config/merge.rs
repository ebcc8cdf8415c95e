//! How an option from a stronger source combines with the same option from a weaker one. The
//! option's type decides.

use std::ffi::OsString;

use rustc_hash::FxHashSet;

use super::values::{IncludeDir, Macro, SpecConstant, Switch};
use crate::passes::{ArgumentValue, LocalSize};

pub trait Merge {
    fn merge(&mut self, stronger: Self);
}

/// Implements [`Merge`] for a struct, field by field.
macro_rules! MergeFields {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty,)*
        }
    ) => {
        impl Merge for $name {
            fn merge(&mut self, stronger: $name) {
                $(Merge::merge(&mut self.$field, stronger.$field);)*
            }
        }
    };
}
pub(super) use MergeFields;

/// A single value is replaced.
impl<T> Merge for Option<T> {
    fn merge(&mut self, stronger: Option<T>) {
        if stronger.is_some() {
            *self = stronger;
        }
    }
}

impl Merge for Switch {
    fn merge(&mut self, stronger: Switch) {
        self.0.merge(stronger.0);
    }
}

/// The items of a list in which later ones win, so that the stronger ones come last.
trait LastWins {}

impl LastWins for String {}
impl LastWins for OsString {}
impl LastWins for SpecConstant {}
impl LastWins for LocalSize {}
impl LastWins for ArgumentValue {}

impl<T: LastWins> Merge for Vec<T> {
    fn merge(&mut self, stronger: Vec<T>) {
        self.extend(stronger);
    }
}

/// The stronger folders are searched first.
impl Merge for Vec<IncludeDir> {
    fn merge(&mut self, stronger: Vec<IncludeDir>) {
        self.splice(..0, stronger);
    }
}

/// The weaker word on a macro is dropped, as clang would warn of a redefinition.
impl Merge for Vec<Macro> {
    fn merge(&mut self, stronger: Vec<Macro>) {
        let replaced: FxHashSet<&str> = stronger.iter().map(Macro::name).collect();
        self.retain(|weaker| !replaced.contains(weaker.name()));
        self.extend(stronger);
    }
}
