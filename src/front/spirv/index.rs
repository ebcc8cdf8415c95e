//! One walk over a module that notes where everything is, and what is said about each id.

use std::ops::{Deref, Range};
use std::sync::Arc;

use rspirv::spirv::{Op as Code, SourceLanguage};
use rustc_hash::{FxHashMap, FxHashSet};

use super::binary::{HEADER_WORDS, Id, Instruction, instructions};
use super::decorations::Decorations;
use super::definitions::Definitions;
use super::error::*;
use super::features::{Features, is_ignored_set};
use crate::ir::{Symbol, escape};

/// What an `OpLine` says.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Line {
    pub file: Id,
    pub line: u32,
    pub column: u32,
}

impl Line {
    pub fn of(inst: Instruction) -> Result<Line> {
        Ok(Line { file: inst.word(0)?, line: inst.word(1)?, column: inst.word(2)? })
    }
}

/// Where a function stands, from `OpFunction` to just before `OpFunctionEnd`.
pub struct FunctionRange {
    pub id: Id,
    pub words: Range<usize>,
}

#[derive(Default)]
pub struct Index<'a> {
    definitions: Definitions<'a>,
    pub features: Features,
    /// Escaped, and never empty.
    pub names: FxHashMap<Id, Arc<str>>,
    pub strings: FxHashMap<Id, Vec<u8>>,
    pub decorations: FxHashMap<Id, Decorations>,
    ignored_sets: FxHashSet<Id>,
    pub entry_points: Vec<(Id, Symbol)>,
    pub modes: FxHashMap<Id, Vec<Instruction<'a>>>,
    /// The version of OpenCL C that the module was made from.
    pub source_version: Option<(u32, u32)>,
    pub source_file: Option<Id>,
    /// Types, constants and variables, in order.
    pub globals: Vec<Instruction<'a>>,
    pub functions: Vec<FunctionRange>,
    /// How many calls each function has.
    pub calls: FxHashMap<Id, usize>,
    /// The line of each variable and function that has one.
    pub lines: FxHashMap<Id, Line>,
}

impl<'a> Deref for Index<'a> {
    type Target = Definitions<'a>;

    fn deref(&self) -> &Definitions<'a> {
        &self.definitions
    }
}

impl<'a> Index<'a> {
    pub fn new(words: &'a [u32], features: Features) -> Result<Index<'a>> {
        let mut index =
            Index { definitions: Definitions::new(words), features, ..Index::default() };
        let mut function = None;
        let mut line = None;
        for inst in instructions(words, HEADER_WORDS) {
            let inst = inst?;
            index.add(inst, &mut function, &mut line).map_err(|error| error.at_word(inst.at))?;
        }
        require!(function.is_none(), "the file is truncated: the last function has no end");
        index.check_complete()?;
        Ok(index)
    }

    pub fn decorations(&self, id: Id) -> Decorations {
        self.decorations.get(&id).copied().unwrap_or_default()
    }

    /// Whether an instruction does nothing, declares alias scopes, or is debug info other than a line.
    #[inline]
    pub fn is_ignored(&self, inst: Instruction) -> bool {
        match inst.code {
            Code::ExtInst | Code::ExtInstWithForwardRefsKHR => {
                inst.operands.first().is_some_and(|set| self.ignored_sets.contains(set))
            }
            Code::AliasDomainDeclINTEL
            | Code::AliasScopeDeclINTEL
            | Code::AliasScopeListDeclINTEL
            | Code::Nop => true,
            _ => false,
        }
    }

    /// `function` is the `OpFunction` that is open, and `line` the last `OpLine` outside any.
    #[inline]
    fn add(
        &mut self,
        inst: Instruction<'a>,
        function: &mut Option<Instruction<'a>>,
        line: &mut Option<Line>,
    ) -> Result {
        self.definitions.record(inst)?;
        match (inst.code, *function) {
            (Code::FunctionEnd, Some(start)) => {
                self.functions.push(FunctionRange { id: start.id, words: start.at..inst.at });
                *function = None;
                *line = None;
            }
            (Code::Function, Some(_)) => return Err(invalid!("a function starts inside another")),
            (Code::FunctionCall, Some(_)) => *self.calls.entry(inst.word(0)?).or_default() += 1,
            (_, Some(_)) => {}
            (Code::Line, _) => *line = Some(Line::of(inst)?),
            (Code::NoLine, _) => *line = None,
            (code, None) => {
                if matches!(code, Code::Function | Code::Variable) {
                    self.lines.extend(line.map(|line| (inst.id, line)));
                }
                match code {
                    Code::Function => *function = Some(inst),
                    _ => self.add_outside(inst)?,
                }
            }
        }
        Ok(())
    }

    fn add_outside(&mut self, inst: Instruction<'a>) -> Result {
        use Code::*;
        match inst.code {
            Capability | Extension | MemoryModel | ExtInstImport | EntryPoint
                if inst.at >= self.features.end =>
            {
                return Err(invalid!("{inst} must stand at the start of the module"));
            }
            ExtInstImport if is_ignored_set(&inst.string(0)?) => {
                self.ignored_sets.insert(inst.id);
            }
            EntryPoint => {
                let name = Symbol::new(&escape(&inst.string(2)?));
                self.entry_points.push((inst.word(1)?, name));
            }
            ExecutionMode | ExecutionModeId => {
                self.modes.entry(inst.word(0)?).or_default().push(inst);
            }
            String => _ = self.strings.insert(inst.id, inst.string(0)?),
            Source => self.add_source(inst)?,
            Name => {
                let name = escape(&inst.string(1)?);
                if !name.is_empty() {
                    self.names.insert(inst.word(0)?, name.into());
                }
            }
            Decorate | DecorateId | DecorateString => {
                self.decorations.entry(inst.word(0)?).or_default().add(inst, 1)?;
            }
            GroupDecorate => {
                let group = self.decorations(inst.word(0)?);
                for &target in inst.rest(1) {
                    self.decorations.entry(target).or_default().merge(group);
                }
            }
            MemberDecorate | MemberDecorateString | GroupMemberDecorate => {
                let mut decorations = Decorations::default();
                match inst.code {
                    GroupMemberDecorate => decorations = self.decorations(inst.word(0)?),
                    _ => decorations.add(inst, 2)?,
                }
                if decorations != Decorations::default() {
                    return Err(unsupported!("this decoration of a struct's member"));
                }
            }
            Capability | Extension | MemoryModel | ExtInstImport | DecorationGroup => {}
            SourceContinued | SourceExtension | MemberName | ModuleProcessed => {}
            TypeForwardPointer => {}
            _ if self.is_ignored(inst) => {}
            _ if inst.id == 0 => return Err(invalid!("{inst} cannot stand outside a function")),
            _ => self.globals.push(inst),
        }
        Ok(())
    }

    fn add_source(&mut self, inst: Instruction) -> Result {
        use SourceLanguage::*;
        let number = inst.word(1)?;
        let version = match SourceLanguage::from_u32(inst.word(0)?) {
            Some(OpenCL_C) if number >= 100_000 => Some((number / 100_000, number / 1000 % 100)),
            Some(OpenCL_CPP | CPP_for_OpenCL) => Some((2, 0)),
            _ => None,
        };
        self.source_version = self.source_version.max(version);
        self.source_file = self.source_file.or(inst.operands.get(2).copied());
        Ok(())
    }

    /// Catches a file that was cut between two instructions.
    fn check_complete(&self) -> Result {
        let linked = self
            .decorations
            .iter()
            .filter_map(|(&id, own)| own.linkage.map(|(name, _)| (id, name)));
        let promised = self.entry_points.iter().copied().chain(linked);
        if let Some((_, name)) = promised.filter(|(id, _)| self.definition(*id).is_err()).min() {
            return Err(invalid!("the file is truncated or damaged: `{name}` is not defined"));
        }
        require!(
            self.features.has_linkage || !self.entry_points.is_empty(),
            "the module has neither an entry point nor the Linkage capability"
        );
        Ok(())
    }
}
