//! A shader's function as a [`Stencil`], with its debug info set aside.
//!
//! Lines and scopes leave no trace in the stencil. A `DebugDeclare` or a `DebugValue` stays, but with
//! just its value, so it does not change with the description of its variable.

use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::{FunctionControl, NonsemanticShaderDebuginfo100Op as DebugOp, Op as Code};

use super::decorations::Marks;
use super::index::ShaderFunction;
use super::scope::{SetKind, ShaderScope};
use crate::front::spirv::binary::{Environment, Id, Instruction, instructions, shown};
use crate::front::spirv::error::*;
use crate::front::spirv::index::Line;
use crate::front::spirv::stencil::{Stencil, StencilBuilder};
use crate::ir::shader::{FunctionDebugInfo, SourceMarks};

/// How many operands a record has in a stencil if its value is simply its variable's: the set, the
/// number and the value. Otherwise the value stands twice.
pub const PLAIN_RECORD_OPERANDS: usize = 3;

pub struct ShaderStencil {
    pub stencil: Stencil,
    pub debug_info: FunctionDebugInfo,
}

struct Cutter<'a> {
    scope: &'a ShaderScope<'a>,
    builder: StencilBuilder<'a>,
    debug_info: FunctionDebugInfo,
    /// What is in force.
    marks: SourceMarks,
}

impl ShaderScope<'_> {
    pub fn stencil(&self, function: &ShaderFunction) -> Result<ShaderStencil> {
        if let Some(inst) = function.unknown {
            return Err(unsupported!("the opcode {}", inst.opcode).at_word(inst.at));
        }
        let known_controls = FunctionControl::all().bits();
        if function.opening.operands.first().is_some_and(|control| control & !known_controls != 0) {
            return Err(unsupported!("a bit of its function control"));
        }
        if self.index.marks(function.opening.id).contains(Marks::UNKNOWN) {
            return Err(unsupported!("one of its decorations"));
        }
        let words = &function.words;
        let mut cutter = Cutter {
            scope: self,
            builder: StencilBuilder::new(self.index, Environment::Vulkan, words.len()),
            debug_info: FunctionDebugInfo::default(),
            marks: SourceMarks::default(),
        };
        let start = function.line.map_or(words.start, |line| line.at);
        for inst in instructions(&self.index.words[..words.end], start) {
            let inst = inst?;
            cutter.add(inst).map_err(|error| error.at_word(inst.at))?;
        }
        Ok(ShaderStencil { stencil: cutter.builder.finish(), debug_info: cutter.debug_info })
    }
}

impl<'a> Cutter<'a> {
    #[inline]
    fn add(&mut self, inst: Instruction) -> Result {
        match inst.code {
            Code::Nop => {}
            Code::Line => {
                let line = Line::of(inst)?;
                require!(inst.rest(3).is_empty(), "{inst} has too many operands");
                require!(self.scope.is_string(line.file), "the file of OpLine is no string");
                self.marks.line = inst.at as u32;
                self.builder.set_line(Some(line));
            }
            Code::NoLine => {
                self.marks.line = 0;
                self.builder.set_line(None);
            }
            Code::ExtInst | Code::ExtInstWithForwardRefsKHR => match self.scope.set_kind(inst)? {
                SetKind::Glsl | SetKind::IdsOnly => self.add_code(inst)?,
                SetKind::DebugInfo => self.add_debug_info(inst)?,
                SetKind::Obsolete => {}
                SetKind::Unknown => {
                    let name = self.scope.index.definition(inst.word(0)?)?.string(0)?;
                    return Err(unsupported!("the extended instruction set `{}`", shown(&name)));
                }
            },
            _ => self.add_code(inst)?,
        }
        Ok(())
    }

    #[inline]
    fn add_code(&mut self, inst: Instruction) -> Result {
        if self.marks != SourceMarks::default() {
            self.debug_info.marks.resize(self.builder.next_ordinal(), SourceMarks::default());
            self.debug_info.marks.push(self.marks);
            // Lines and scopes hold to the end of their block.
            if is_block_terminator(inst.code) {
                self.marks = SourceMarks::default();
            }
        }
        self.builder.add(inst)
    }

    fn add_debug_info(&mut self, inst: Instruction) -> Result {
        use DebugOp::*;
        let at = inst.at as u32;
        self.scope.type_info(inst.ty)?;
        match DebugOp::from_u32(inst.word(1)?) {
            Some(DebugLine) => {
                self.check_global(inst.rest(2))?;
                let line = self.line_of(inst)?;
                self.marks.debug_line = at;
                self.builder.set_line(line);
            }
            Some(DebugNoLine) => {
                self.marks.debug_line = 0;
                self.builder.set_line(None);
            }
            Some(DebugScope) => {
                inst.word(2)?;
                self.check_global(inst.rest(2))?;
                self.marks.scope = at;
                self.records();
            }
            Some(DebugNoScope) => self.marks.scope = 0,
            Some(DebugFunctionDefinition) => {
                require!(inst.rest(2).len() == 2, "DebugFunctionDefinition needs two operands");
                self.check_global(&[inst.word(2)?])?;
                self.records()[0] = at;
            }
            Some(DebugDeclare | DebugValue) => self.add_record(inst)?,
            // Types and variables may be described in a function too. Linking has no place for those.
            _ => {}
        }
        Ok(())
    }

    /// The function's records, of which the first is its definition.
    fn records(&mut self) -> &mut Vec<u32> {
        let records = &mut self.debug_info.records;
        if records.is_empty() {
            records.push(0);
        }
        records
    }

    fn add_record(&mut self, inst: Instruction) -> Result {
        let &[set, number, variable, value, expression, ref indices @ ..] = inst.operands else {
            return Err(invalid!("a debug record has too few operands"));
        };
        // An index may be a result of the function, and passes would not keep that for it.
        let is_global = |id: &Id| self.scope.entries.get(*id).is_some();
        let has_value = self.scope.index.is_local(value) || self.scope.is_plain_constant(value);
        if !has_value || ![variable, expression].iter().chain(indices).all(is_global) {
            return Ok(());
        }
        let operations = self.scope.index.definition(expression)?.rest(2);
        let operands = [set, number, value, value];
        let is_plain = operations.is_empty() && indices.is_empty();
        let operands = if is_plain { &operands[..PLAIN_RECORD_OPERANDS] } else { &operands };
        self.records().push(inst.at as u32);
        self.add_code(Instruction { code: Code::ExtInst, operands, ..inst })
    }

    /// Linking copies the operands of a line or a scope, so they must stand outside functions.
    fn check_global(&self, ids: &[Id]) -> Result {
        for &id in ids {
            let is_global = self.scope.entries.get(id).is_some();
            require!(
                is_global,
                "debug info refers to %{id}, which is not declared outside functions"
            );
        }
        Ok(())
    }

    /// Where a `DebugLine` starts, if that can be told.
    fn line_of(&self, inst: Instruction) -> Result<Option<Line>> {
        let &[source, line, _, column, _] = inst.rest(2) else {
            return Err(invalid!("DebugLine needs five operands"));
        };
        let index = self.scope.index;
        let number = |id| Some(*index.definition(id).ok()?.operands.first()?);
        let file = index.definition(source)?.operands.get(2).copied();
        let Some((file, line)) = file.zip(number(line)) else { return Ok(None) };
        Ok(Some(Line { file, line, column: number(column).unwrap_or(0) }))
    }
}
