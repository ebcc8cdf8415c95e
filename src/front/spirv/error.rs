//! Why a module cannot be read.

use crate::diagnostic::{Diagnostic, Place};

/// The file is damaged, or breaks a rule of SPIR-V.
pub const INVALID: &str = "invalid-spirv";
/// The module is for another environment, or needs what OpenCL C cannot say.
pub const UNSUPPORTED: &str = "unsupported-spirv";

/// A diagnostic that may have no place yet. Boxed, so that success stays small.
pub struct Error(Box<Diagnostic>);

pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(code: &'static str, message: std::fmt::Arguments) -> Error {
        Error(Box::new(Diagnostic::error(code, Place::Module, message.to_string())))
    }

    /// Whether the module may be valid all the same.
    pub fn is_unsupported(&self) -> bool {
        self.0.code == UNSUPPORTED
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        *self.0
    }

    pub fn help(self, help: &str) -> Error {
        Error(Box::new(self.0.help(help)))
    }

    /// Places the error, unless it has a place.
    pub fn at(mut self, place: Place) -> Error {
        if self.0.place == Place::Module {
            self.0.place = place;
        }
        self
    }

    /// In this reader, [`Place::Text`] counts words.
    pub fn at_word(self, word: usize) -> Error {
        self.at(Place::Text(word..word + 1))
    }
}

macro_rules! invalid {
    ($($message:tt)*) => {
        $crate::front::spirv::error::Error::new($crate::front::spirv::error::INVALID, format_args!($($message)*))
    };
}

macro_rules! unsupported {
    ($($what:tt)*) => {
        $crate::front::spirv::error::Error::new(
            $crate::front::spirv::error::UNSUPPORTED,
            format_args!("{} is not supported", format_args!($($what)*)),
        )
    };
}

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::front::spirv::error::invalid!($($message)*));
        }
    };
}

pub(super) use {invalid, require, unsupported};
