//! From the origins of a shader's instructions to `OpLine` and NonSemantic.Shader.DebugInfo.
//!
//! Each origin leads to the line and the scope that were in force in the input, and those instructions
//! are copied wherever they change. Inlined code also gets a `DebugInlinedAt` for its call.

use rspirv::spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op as Opcode};
use smallvec::SmallVec;

use super::ShaderLinker;
use crate::back::spirv::fragment::{DebugRecord, DescribedValue, Fragment, Sign};
use crate::back::spirv::link::sections::Section;
use crate::back::spirv::piece::{Insertions, Numbering};
use crate::back::spirv::refusal::Result;
use crate::ir::shader::{FunctionDebugInfo, ShaderModule, SourceMarks};
use crate::ir::*;

/// An `OpExtInst` of the input, without its result.
#[derive(Clone, Copy)]
struct DebugInstruction<'a> {
    head: Head,
    /// They are all ids.
    operands: &'a [u32],
}

/// What all instructions of a set of debug info start with.
#[derive(Clone, Copy, PartialEq)]
struct Head {
    void: u32,
    set: u32,
}

/// The operands of a `DebugScope`.
#[derive(Clone, Copy, PartialEq)]
struct Scope {
    head: Head,
    scope: u32,
    inlined_at: Option<u32>,
}

/// The function itself, or a call that was inlined into it.
#[derive(Clone, Copy)]
struct Frame<'a> {
    source: Option<&'a FunctionDebugInfo>,
    /// The call's `DebugInlinedAt`, once it is declared.
    inlined_at: Option<u32>,
}

/// What lasts until it is replaced, or until the block ends.
#[derive(Default)]
struct InForce<'a> {
    line: Option<&'a [u32]>,
    debug_line: Option<DebugInstruction<'a>>,
    scope: Option<Scope>,
}

/// Adds the debug info of one function.
struct Annotator<'l, 'a> {
    linker: &'l mut ShaderLinker<'a>,
    function: &'l Function,
    /// By [`Origin::site`].
    frames: Vec<Frame<'a>>,
    in_force: InForce<'a>,
    /// Where in the fragment's code the instructions go.
    offset: u32,
    insertions: Insertions,
}

impl<'a> DebugInstruction<'a> {
    fn new(words: &'a [u32]) -> Option<DebugInstruction<'a>> {
        let &[_, void, _, set, _, ref operands @ ..] = words else { return None };
        Some(DebugInstruction { head: Head { void, set }, operands })
    }

    fn at(input: &'a ShaderModule, offset: u32) -> Option<DebugInstruction<'a>> {
        DebugInstruction::new(instruction_at(input, offset)?)
    }
}

/// `None` for the offset 0.
fn instruction_at(input: &ShaderModule, offset: u32) -> Option<&[u32]> {
    let rest = &input.words[offset as usize..];
    (offset != 0).then(|| &rest[..(rest[0] >> 16) as usize])
}

impl ShaderLinker<'_> {
    pub(super) fn debug_info(
        &mut self,
        program: &Program,
        function: &Function,
        fragment: &Fragment,
        numbering: &Numbering,
    ) -> Result<Insertions> {
        let input = self.input;
        if input.debug_info.is_empty() {
            return Ok(Insertions::default());
        }
        let names = std::iter::once(function.name).chain(function.sites.iter().map(|it| it.callee));
        let frame = |name| Frame {
            source: input.debug_info.get(&program.original(name)),
            inlined_at: None,
        };
        let mut annotator = Annotator {
            linker: self,
            function,
            frames: names.map(frame).collect(),
            in_force: InForce::default(),
            offset: 0,
            insertions: Insertions::default(),
        };
        annotator.start_function();
        annotator.annotate(fragment, numbering)?;
        Ok(annotator.insertions)
    }
}

impl<'a> Annotator<'_, 'a> {
    fn start_function(&mut self) {
        let input = self.linker.input;
        let Some(source) = input.debug_info.get(&self.function.name) else { return };
        if let Some(line @ &[_, file, ..]) = instruction_at(input, source.marks_at(0).line) {
            self.linker.globals.mark(file);
            self.insertions.start.extend(line);
        }
        let definition = source.records.first().and_then(|&at| DebugInstruction::at(input, at));
        if let Some(DebugInstruction { head, operands }) = definition {
            self.insert(head, DebugOp::DebugFunctionDefinition, operands);
        }
    }

    fn annotate(&mut self, fragment: &Fragment, numbering: &Numbering) -> Result {
        let mut records = fragment.debug_records.iter().peekable();
        for (index, mark) in fragment.line_marks.iter().enumerate() {
            self.offset = mark.offset;
            if mark.starts_block {
                self.in_force = InForce::default();
            }
            while let Some(record) = records.next_if(|record| record.next_mark as usize == index) {
                self.record(record, numbering)?;
            }
            let next = fragment.line_marks.get(index + 1);
            let has_code = next.is_none_or(|next| next.offset != mark.offset);
            // What a pass made from nothing passes for part of what precedes it.
            if has_code && mark.origin != Origin::NONE {
                let scope = self.scope(mark.origin)?;
                self.set_scope(scope);
                self.set_lines(self.marks(mark.origin));
            }
        }
        Ok(())
    }

    #[inline]
    fn marks(&self, origin: Origin) -> SourceMarks {
        let source = self.frames[origin.site as usize].source;
        source.map(|source| source.marks_at(origin.ordinal)).unwrap_or_default()
    }

    fn set_lines(&mut self, marks: SourceMarks) {
        let input = self.linker.input;
        let line = instruction_at(input, marks.line);
        if line != self.in_force.line {
            self.in_force.line = line;
            match line {
                Some(&[_, file, line, column]) => {
                    let operands = [self.linker.globals.mark(file), line, column];
                    self.insertions.put(self.offset, Opcode::Line, &operands);
                }
                _ => self.insertions.put(self.offset, Opcode::NoLine, &[]),
            }
        }
        let debug_line = DebugInstruction::at(input, marks.debug_line);
        match (std::mem::replace(&mut self.in_force.debug_line, debug_line), debug_line) {
            (Some(old), Some(new)) if old.operands == new.operands => {}
            (_, Some(new)) => self.insert(new.head, DebugOp::DebugLine, new.operands),
            (Some(old), None) => self.insert(old.head, DebugOp::DebugNoLine, &[]),
            (None, None) => {}
        }
    }

    fn set_scope(&mut self, scope: Option<Scope>) {
        match (std::mem::replace(&mut self.in_force.scope, scope), scope) {
            (old, Some(Scope { head, scope: id, inlined_at })) if old != scope => {
                let operands: SmallVec<[u32; 2]> = [id].into_iter().chain(inlined_at).collect();
                self.insert(head, DebugOp::DebugScope, &operands);
            }
            (Some(old), None) => self.insert(old.head, DebugOp::DebugNoScope, &[]),
            _ => {}
        }
    }

    /// Code has none if it, or a call that it was inlined from, had none.
    fn scope(&mut self, origin: Origin) -> Result<Option<Scope>> {
        let own = DebugInstruction::at(self.linker.input, self.marks(origin).scope);
        let Some(DebugInstruction { head, operands: &[scope, ref earlier @ ..] }) = own else {
            return Ok(None);
        };
        let mut inlined_at = earlier.first().copied();
        if origin.site != 0 {
            let Some(call) = self.inlined_at(origin)? else { return Ok(None) };
            inlined_at = Some(self.continue_chain(inlined_at, call));
        }
        Ok(Some(Scope { head, scope, inlined_at }))
    }

    /// The `DebugInlinedAt` of the call that an origin lies in.
    fn inlined_at(&mut self, origin: Origin) -> Result<Option<u32>> {
        let known = self.frames[origin.site as usize].inlined_at;
        let (None, Some(Site { call, .. })) = (known, self.function.site_of(origin)) else {
            return Ok(known);
        };
        let Some(scope) = self.scope(call)? else { return Ok(None) };
        let (input, marks) = (self.linker.input, self.marks(call));
        let line = match DebugInstruction::at(input, marks.debug_line) {
            Some(DebugInstruction { operands: &[_, first_line, ..], .. }) => first_line,
            _ => {
                let line = instruction_at(input, marks.line).and_then(|words| words.get(2));
                self.number(line.copied().unwrap_or(0).into())?
            }
        };
        let id = self.declare_inlined_at(line, scope);
        self.frames[origin.site as usize].inlined_at = Some(id);
        Ok(Some(id))
    }

    /// A chain of calls that were inlined before respin saw them, with one more at its outer end.
    fn continue_chain(&mut self, mut chain: Option<u32>, outermost: u32) -> u32 {
        /// A damaged chain may be a cycle.
        const MAX_CALLS: usize = 256;
        let mut calls = Vec::new();
        while let Some(words) = chain.and_then(|id| self.linker.globals.extended_instruction(id))
            && let Some(DebugInstruction { head, operands }) = DebugInstruction::new(words)
            && let &[line, scope, ref outer @ ..] = operands
            && calls.len() < MAX_CALLS
        {
            calls.push((line, Scope { head, scope, inlined_at: None }));
            chain = outer.first().copied();
        }
        let mut outer = outermost;
        for &(line, scope) in calls.iter().rev() {
            outer = self.declare_inlined_at(line, Scope { inlined_at: Some(outer), ..scope });
        }
        outer
    }

    fn declare_inlined_at(&mut self, line: u32, call: Scope) -> u32 {
        let operands: Vec<u32> = [line, call.scope].into_iter().chain(call.inlined_at).collect();
        let definition = [&[Opcode::ExtInst as u32], &operands[..]].concat();
        if let Some(&known) = self.linker.definitions.get(&definition) {
            return known;
        }
        let words = self.instruction(call.head, DebugOp::DebugInlinedAt, &operands);
        let id = words[1];
        self.linker.added.put(Section::Declarations, Opcode::ExtInst, words);
        self.linker.definitions.insert(definition, id);
        id
    }

    fn record(&mut self, record: &DebugRecord, numbering: &Numbering) -> Result {
        let input = self.linker.input;
        let source = input.debug_info.get(&record.variable.owner);
        let offset = source.and_then(|source| source.records.get(record.variable.index as usize));
        let Some(DebugInstruction { head, operands: &[variable, _, ref rest @ ..] }) =
            offset.and_then(|&offset| DebugInstruction::at(input, offset))
        else {
            return Ok(());
        };
        // Only its scope tells which inlined copy of the variable it is about.
        let scope = self.scope(record.origin)?;
        if scope.is_none() && record.origin.site != 0 {
            return Ok(());
        }
        let value = match &record.value {
            DescribedValue::Result(id) => numbering.number(*id),
            DescribedValue::Constant(constant) => match self.linker.constant(constant, None) {
                Ok(id) => id,
                Err(_) => return Ok(()),
            },
        };
        let mut operands = SmallVec::<[u32; 8]>::from_slice(&[variable, value]);
        operands.extend_from_slice(rest);
        for &index in &record.member {
            operands.push(self.number(index)?);
        }
        if scope.is_some() {
            self.set_scope(scope);
        }
        let op = if record.is_address { DebugOp::DebugDeclare } else { DebugOp::DebugValue };
        self.insert(head, op, &operands);
        Ok(())
    }

    fn number(&mut self, number: i64) -> Result<u32> {
        self.linker.constant(&Const::int(Type::I32, number), Some(Sign::Unsigned))
    }

    fn insert(&mut self, head: Head, op: DebugOp, operands: &[u32]) {
        let words = self.instruction(head, op, operands);
        self.insertions.put(self.offset, Opcode::ExtInst, &words);
    }

    /// The operands of a new `OpExtInst`. All that it uses is marked.
    fn instruction(&mut self, head: Head, op: DebugOp, operands: &[u32]) -> SmallVec<[u32; 12]> {
        let id = self.linker.new_id();
        let globals = &mut self.linker.globals;
        let mut words = SmallVec::new();
        words.extend([globals.mark(head.void), id, globals.mark(head.set), op as u32]);
        words.extend(operands.iter().map(|&operand| globals.mark(operand)));
        words
    }
}
