//! Types, constants, functions and modules as plain values.
//!
//! A [`Function`] is self-contained: it holds no metadata number, no line and no name that the
//! front end may change because of an edit elsewhere. Those live in its [`Binding`] and in the
//! [`Module`], which passes never see.

mod attribute_keywords;
mod attributes;
mod builder;
mod capabilities;
mod constant;
mod editor;
pub mod encoding;
pub mod fold;
mod function;
mod global;
mod instruction;
pub(crate) mod intern;
mod intrinsics;
mod layout;
mod maps;
mod math_intrinsic;
mod metadata;
mod module;
mod program;
mod restrictions;
mod role;
pub mod role_metadata;
pub mod shader;
mod symbol;
mod target;
mod type_features;
mod types;
mod typing;
mod value;
mod views;

pub use crate::device::Format;
pub use attribute_keywords::is_attribute;
pub use attributes::*;
pub use builder::*;
pub use capabilities::*;
pub use constant::*;
pub use editor::*;
pub use function::*;
pub use global::*;
pub use instruction::*;
pub use intrinsics::*;
pub use layout::*;
pub use maps::*;
pub use math_intrinsic::MathIntrinsic;
pub use metadata::*;
pub use module::*;
pub use program::Program;
pub use restrictions::Restrictions;
pub use role::*;
pub use shader::{Behavior, ShaderOp};
pub use symbol::*;
pub use target::*;
pub use type_features::TypeFeatures;
pub use types::*;
pub use typing::*;
pub use value::*;
pub use views::*;

/// Declares an enum whose variants each have one spelling in LLVM's language.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];

            pub fn keyword(self) -> &'static str {
                match self { $($name::$variant => $text),* }
            }

            #[inline]
            pub fn from_keyword(word: &[u8]) -> Option<$name> {
                $(if word == $text.as_bytes() { return Some($name::$variant); })*
                None
            }
        }
    };
}
use keywords;
