//! LLVM's text form: the reader and the printer.

pub mod roles;

#[derive(PartialEq, Eq)]
pub struct Template;

impl Template {
    pub fn new(_function: &crate::ir::Function) -> Template {
        Template
    }
}
