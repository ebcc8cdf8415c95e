//! From the origins of instructions to `OpLine`.

use std::path::Path;

use rspirv::spirv::Op as Opcode;
use rustc_hash::FxHashMap;

use super::Linker;
use super::functions::{Role, Unit};
use crate::back::spirv::code::{first_word, literal_string};
use crate::back::spirv::piece::Insertions;
use crate::ir::*;

/// The operands of `OpLine`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Line {
    file: u32,
    line: u32,
    column: u32,
}

pub struct LineTables<'a> {
    metadata: &'a Metadata,
    bindings: FxHashMap<Symbol, &'a Binding>,
    /// The id of the string that names the file of each scope so far.
    scope_files: FxHashMap<Md, Option<u32>>,
    path_ids: FxHashMap<String, u32>,
}

impl<'a> LineTables<'a> {
    pub fn new(program: &'a Program) -> LineTables<'a> {
        LineTables {
            metadata: &program.module.metadata,
            bindings: program.bindings(),
            scope_files: FxHashMap::default(),
            path_ids: FxHashMap::default(),
        }
    }

    pub fn of(&mut self, unit: &Unit, linker: &mut Linker) -> Insertions {
        let function = unit.source;
        let mut lines = Insertions::default();
        // The line that is in force. The function's own lasts into its first block.
        let mut current = None;
        if unit.role != Role::Adapter {
            current = self.line(function, Origin::FUNCTION_LINE, linker);
        }
        if let Some(Line { file, line, column }) = current {
            lines.start.extend([first_word(Opcode::Line, 3), file, line, column]);
        }
        for (index, mark) in unit.fragment.line_marks.iter().enumerate() {
            if mark.starts_block && index > 0 {
                current = None;
            }
            let line = self.line(function, mark.origin, linker);
            let is_first = index == 0 && line.is_some();
            if line != current || is_first {
                match line {
                    Some(Line { file, line, column }) => {
                        lines.put(mark.offset, Opcode::Line, &[file, line, column]);
                    }
                    None => lines.put(mark.offset, Opcode::NoLine, &[]),
                }
                current = line;
            }
        }
        lines
    }

    /// Inlined code has its line in the function that it came from, or else that of the call.
    fn line(
        &mut self,
        function: &Function,
        mut origin: Origin,
        linker: &mut Linker,
    ) -> Option<Line> {
        loop {
            let own = self.own_line(function.origin_function(origin), origin.ordinal, linker);
            if own.is_some() {
                return own;
            }
            origin = function.site_of(origin)?.call;
        }
    }

    fn own_line(&mut self, function: Symbol, ordinal: u32, linker: &mut Linker) -> Option<Line> {
        let binding = *self.bindings.get(&function)?;
        let is_function_line = ordinal == Origin::FUNCTION_LINE.ordinal;
        let location =
            if is_function_line { binding.subprogram.clone() } else { binding.location(ordinal) }?;
        let node = self.metadata.node(&location)?;
        let number = |field| u32::try_from(node.field(field)?.as_int()?).ok();
        let line = number("line").filter(|&line| line != 0)?;
        let scope = if is_function_line { &location } else { node.field("scope")? };
        let file = self.file_of(scope, linker)?;
        Some(Line { file, line, column: number("column").unwrap_or(0) })
    }

    fn file_of(&mut self, scope: &Md, linker: &mut Linker) -> Option<u32> {
        if let Some(&known) = self.scope_files.get(scope) {
            return known;
        }
        let id = self.path_of(scope).map(|path| {
            *self.path_ids.entry(path).or_insert_with_key(|path| {
                let id = linker.new_id();
                linker.sections.string(id, path);
                id
            })
        });
        self.scope_files.insert(scope.clone(), id);
        id
    }

    fn path_of(&self, scope: &Md) -> Option<String> {
        let file = self.metadata.node(self.metadata.field(scope, "file")?)?;
        let text = |field| file.field(field).and_then(Md::as_str).unwrap_or_default();
        literal_string(Path::new(text("directory")).join(text("filename")).to_str()?)
    }
}
