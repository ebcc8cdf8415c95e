//! Where a function's instructions came from, by the ordinals of their origins.
//!
//! Each number here is the offset of an instruction in [`ShaderModule::words`], or 0 for none. A
//! function holds none of them, so it stays equal when lines move.
//!
//! `DebugDeclare` and `DebugValue` are [`Op::Debug`] records of one operand. The variable of a record
//! is a slot, which leads to the input's instruction through [`FunctionDebugInfo::records`]. Its
//! expression is one of these:
//!
//! | Expression | The operand is |
//! |--|--|
//! | Empty | The whole variable, or its address |
//! | Integers | The member with these indices |
//! | The variable's slot | What the input's instruction says, with its expression and its indices |
//!
//! [`ShaderModule::words`]: super::ShaderModule::words
//! [`Op::Debug`]: crate::ir::Op::Debug

#[derive(Clone, Debug, Default)]
pub struct FunctionDebugInfo {
    /// By ordinal, where 0 is the `OpFunction`. The end may be missing.
    pub marks: Vec<SourceMarks>,
    /// The `DebugDeclare` or `DebugValue` behind each slot. Slot 0 is the `!dbg` of a function that has
    /// scopes or records, and stands for its `DebugFunctionDefinition`.
    pub records: Vec<u32>,
}

/// The instructions that are in force at another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourceMarks {
    /// An `OpLine`.
    pub line: u32,
    /// A `DebugLine`.
    pub debug_line: u32,
    /// A `DebugScope`, which may have an inlined-at operand already.
    pub scope: u32,
}

impl FunctionDebugInfo {
    pub fn marks_at(&self, ordinal: u32) -> SourceMarks {
        self.marks.get(ordinal as usize).copied().unwrap_or_default()
    }
}
