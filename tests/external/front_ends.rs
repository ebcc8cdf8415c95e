//! The ways in which respin reads OpenCL C. What follows the front end must work with each.

use std::process::Command;

pub use FrontEnd::{BuiltIn, Clang};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrontEnd {
    BuiltIn,
    /// Of that version.
    Clang(u32),
}

pub const FRONT_ENDS: [FrontEnd; 5] = [BuiltIn, Clang(14), Clang(15), Clang(19), Clang(22)];

impl FrontEnd {
    /// Has respin use it. `command` has its subcommand, and no `--` yet.
    pub fn select(self, command: &mut Command) -> &mut Command {
        match self {
            BuiltIn => command.args(["--frontend", "builtin"]),
            Clang(version) => command.env("RESPIN_CLANG", format!("clang-{version}")),
        }
    }

    /// The version of LLVM whose dialect it gives.
    pub fn llvm(self) -> u32 {
        match self {
            BuiltIn => 22,
            Clang(version) => version,
        }
    }
}
