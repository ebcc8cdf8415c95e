//! Choosing what reads OpenCL C.

use super::Session;
use crate::driver::options::is_cpp;
use crate::driver::{FrontEnd, Located, Location};
use crate::front::opencl::{Settings, unsupported};
use crate::toolchain::{CLANG_ARGUMENT, ClangCommand, Refusal};

/// A front end, with what it is told.
pub enum Chosen {
    /// The ways to read the source, in order of preference.
    BuiltIn(Vec<Settings>),
    Clang(ClangCommand),
}

impl Session {
    /// # Errors
    ///
    /// If the options are not for that front end.
    pub(super) fn choose_front_end(&self) -> Result<Chosen, Box<Located>> {
        let options = &self.options;
        let mut command = ClangCommand::new(&options.clang, &options.recipe.device);
        if is_cpp(&self.input) {
            command.options = command.options.for_cpp();
        }
        let here = || Location::file(&self.input);
        if let Some(objection) = command.objection() {
            return Err(objection.map_places(|_| here()).into());
        }
        match options.front_end {
            Some(FrontEnd::Clang) => return Ok(Chosen::Clang(command)),
            None if options.clang.names_program() => return Ok(Chosen::Clang(command)),
            _ => {}
        }
        match command.built_in_settings() {
            Ok(settings) => Ok(Chosen::BuiltIn(settings)),
            Err(Refusal::NeedsClang(_)) if options.front_end.is_none() => {
                Ok(Chosen::Clang(command))
            }
            Err(Refusal::NeedsClang(what)) => Err(unsupported(here(), &what).into()),
            Err(Refusal::Mistake(text)) => Err(Located::error(CLANG_ARGUMENT, here(), text).into()),
        }
    }
}
