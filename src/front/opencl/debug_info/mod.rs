//! `-g`: the lines, scopes and variables of one revision, as metadata.
//!
//! Functions and variables hold only slots and origins. This makes the nodes that those stand for, so
//! code that merely moves gets new nodes and keeps its value.

mod types;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::types::TypeNodes;
use super::bodies::{Body, BodySource};
use super::edits::Unit;
use super::entities::{Entity, StaticVariable};
use super::history::Moment;
use super::lower::{DebugFacts, LoweredFunction, ScopeIndex, debug_attachment};
use super::text::{Loc, Name, Sources};
use crate::builtins::kernel_of_body;
use crate::ir::*;

const UNIT: Md = Md::Ref(0);

/// The nodes of a module, by number.
#[derive(Default)]
struct NodeTable {
    list: Vec<Option<MdNode>>,
    files: FxHashMap<PathBuf, Md>,
}

struct Describer<'a> {
    unit: &'a Unit,
    nodes: NodeTable,
    types: TypeNodes<'a>,
    /// The `DIGlobalVariableExpression` of each variable that has one, and all of them in order.
    statics: FxHashMap<Symbol, Md>,
    static_list: Vec<Md>,
}

/// A position, as `#line` has it.
struct Line {
    file: Md,
    line: Md,
    column: Md,
}

/// A subprogram or a lexical block.
struct LexicalScope {
    node: Md,
    file: Md,
}

/// Gives debug info to a module that was assembled from these bodies.
pub fn describe(module: &mut Module, unit: &Unit, bodies: &[Arc<Body>]) {
    let mut describer = Describer {
        unit,
        nodes: NodeTable::default(),
        types: TypeNodes::new(unit, bodies),
        statics: FxHashMap::default(),
        static_list: Vec::new(),
    };
    let unit_number = describer.nodes.reserve();
    describer.file_variables(module);
    // Each function with the index of the body that it is or stands in.
    let mut owners = FxHashMap::default();
    for (index, body) in bodies.iter().enumerate() {
        let Some(lowered) = &body.lowered else { continue };
        for own in std::iter::once(lowered).chain(&lowered.mentions.closures) {
            owners.insert(own.function.name, (index, own));
        }
    }
    for Bound { item: function, binding } in &mut module.functions {
        let symbol = kernel_of_body(function.name).map_or(function.name, Symbol::new);
        if function.subprogram().is_some()
            && let Some(&(index, lowered)) = owners.get(&symbol)
            && let Some(facts) = &lowered.debug
        {
            *binding = describer.function(function, index, lowered, facts).into();
        }
    }
    for Bound { item, binding } in &mut module.variables {
        if let Some(node) = describer.statics.get(&item.name) {
            let attachment = debug_attachment(item.name);
            Arc::make_mut(item).attachments.push(attachment);
            *binding = Binding { slots: vec![node.clone()], ..Binding::default() }.into();
        }
    }
    describer.install(module, unit_number);
}

impl NodeTable {
    /// The number of a node that others may refer to before it is defined.
    fn reserve(&mut self) -> u32 {
        self.list.push(None);
        self.list.len() as u32 - 1
    }

    fn define(&mut self, number: u32, node: MdNode) {
        self.list[number as usize] = Some(node);
    }

    fn file(&mut self, path: &Path) -> Md {
        if let Some(known) = self.files.get(path) {
            return known.clone();
        }
        let name = string(path.as_os_str().as_encoded_bytes());
        let file = self.add("DIFile", [("filename", name), ("directory", Md::string(""))]);
        self.files.insert(path.to_owned(), file.clone());
        file
    }

    fn line(&mut self, sources: &Sources, loc: Loc) -> Line {
        let at = sources.presumed(loc);
        // LLVM has 16 bits for a column.
        let column = u16::try_from(at.column).unwrap_or(0);
        Line {
            file: self.file(at.path),
            line: Md::Int(at.line.into()),
            column: Md::Int(column.into()),
        }
    }

    fn push(&mut self, node: MdNode) -> Md {
        let number = self.reserve();
        self.define(number, node);
        Md::Ref(number)
    }

    fn add<'f>(&mut self, name: &str, fields: impl IntoIterator<Item = (&'f str, Md)>) -> Md {
        self.push(MdNode::special(name, false, fields))
    }
}

fn string(bytes: &[u8]) -> Md {
    Md::string(&escape(bytes))
}

fn boolean(truth: bool) -> Md {
    Md::word(if truth { "true" } else { "false" })
}

impl Describer<'_> {
    fn line(&mut self, loc: Loc) -> Line {
        self.nodes.line(&self.unit.sources, loc)
    }

    fn file_variables(&mut self, module: &Module) {
        let outline = &*self.unit.outline;
        let linkages: FxHashMap<Symbol, Linkage> =
            module.variables.iter().map(|it| (it.item.name, it.item.placement.linkage)).collect();
        for defined in &outline.variables {
            let symbol = defined.variable.name;
            let declared = outline.scope.names.get(Name::new(symbol.as_str()), Moment::NOW);
            if let Some(Entity::Variable(variable)) = declared.map(|it| it.meaning)
                && let Some(linkage) = linkages.get(&symbol)
            {
                self.static_variable(&variable, defined.loc, UNIT, linkage.is_local());
            }
        }
    }

    fn static_variable(&mut self, variable: &StaticVariable, loc: Loc, scope: Md, is_local: bool) {
        if self.statics.contains_key(&variable.symbol) {
            return;
        }
        let Line { file, line, .. } = self.line(loc);
        let fields = [
            ("name", string(variable.name.bytes())),
            ("scope", scope),
            ("file", file),
            ("line", line),
            ("type", self.types.node(variable.ty, &mut self.nodes)),
            ("isLocal", boolean(is_local)),
            ("isDefinition", boolean(true)),
        ];
        let node = self.nodes.push(MdNode::special("DIGlobalVariable", true, fields));
        // This is how DWARF says which address space an address is in.
        let space = Md::Int(variable.ty.space.number().into());
        let steps =
            [Md::word("DW_OP_constu"), space, Md::word("DW_OP_swap"), Md::word("DW_OP_xderef")];
        let fields = [("var", node), ("expr", Md::expression(steps))];
        let placed = self.nodes.add("DIGlobalVariableExpression", fields);
        self.static_list.push(placed.clone());
        self.statics.insert(variable.symbol, placed);
    }

    /// `index` is its place in the outline, or that of the function around it.
    fn function(
        &mut self,
        function: &Function,
        index: usize,
        lowered: &LoweredFunction,
        facts: &DebugFacts,
    ) -> Binding {
        let defined = &self.unit.outline.functions[index];
        let start = BodySource::new(self.unit, index).start();
        // The header's positions count from its `{`.
        let (header, brace) = match &facts.closure {
            Some(closure) => (&closure.header, start + closure.offset),
            None => (&defined.header, defined.start),
        };
        let number = self.nodes.reserve();
        let subprogram = Md::Ref(number);
        let own = self.line(brace + header.name_offset);
        let mut scopes = vec![LexicalScope { node: subprogram.clone(), file: own.file.clone() }];
        for block in &facts.blocks {
            let Line { file, line, column } = self.line(start + block.offset);
            let parent = scopes[block.parent].node.clone();
            let fields =
                [("scope", parent), ("file", file.clone()), ("line", line), ("column", column)];
            let node = self.nodes.push(MdNode::special("DILexicalBlock", true, fields));
            scopes.push(LexicalScope { node, file });
        }

        let mut variables = Vec::new();
        for variable in &facts.variables {
            let position = match &facts.closure {
                Some(closure) => {
                    variable.local.0.checked_sub(closure.first_local.0).map(|it| it + 1)
                }
                None => Some(variable.local.0),
            };
            let parameter = position.and_then(|it| header.parameters.get(it as usize));
            let loc = parameter.map_or(start + variable.offset, |it| brace + it.offset);
            let Line { file, line, .. } = self.line(loc);
            let mut fields = vec![("name", string(variable.name.bytes()))];
            // LLVM has 16 bits for a parameter's number too.
            if let (Some(_), Some(Ok(position))) =
                (parameter, position.map(|it| u16::try_from(it + 1)))
            {
                fields.push(("arg", Md::Int(position.into())));
            }
            let scope = scopes[variable.scope].node.clone();
            let ty = self.types.node(variable.ty, &mut self.nodes);
            fields.extend([("scope", scope), ("file", file), ("line", line), ("type", ty)]);
            variables.push(self.nodes.add("DILocalVariable", fields));
        }
        for placed in &lowered.mentions.variables {
            if let Some(variable) = placed.declared {
                self.static_variable(&variable, start + placed.offset, subprogram.clone(), true);
            }
        }

        let callee = &header.callee;
        let mut fields = vec![("name", string(callee.name.bytes()))];
        if callee.name.bytes() != function.name.as_str().as_bytes() {
            fields.push(("linkageName", Md::string(function.name.as_str())));
        }
        let local =
            if function.placement.linkage.is_local() { "DISPFlagLocalToUnit | " } else { "" };
        fields.extend([
            ("scope", own.file.clone()),
            ("file", own.file),
            ("line", own.line),
            ("type", self.types.function(&callee.ty, &mut self.nodes)),
            ("scopeLine", self.line(start + facts.closure.as_ref().map_or(0, |it| it.offset)).line),
            ("flags", Md::word("DIFlagPrototyped")),
            ("spFlags", Md::word(&format!("{local}DISPFlagDefinition"))),
            ("unit", UNIT),
            ("retainedNodes", Md::tuple(variables.clone())),
        ]);
        self.nodes.define(number, MdNode::special("DISubprogram", true, fields));

        variables.insert(0, subprogram.clone());
        let locations = self.locations(start, lowered, facts, &scopes);
        Binding { slots: variables, subprogram: Some(subprogram), locations, ..Binding::default() }
    }

    /// Those of a function's instructions, by ordinal.
    fn locations(
        &mut self,
        start: Loc,
        lowered: &LoweredFunction,
        facts: &DebugFacts,
        scopes: &[LexicalScope],
    ) -> Vec<Option<u32>> {
        let mut known = FxHashMap::<(u32, ScopeIndex), u32>::default();
        let mut locations = Vec::with_capacity(lowered.offsets.len());
        for (&offset, &scope) in lowered.offsets.iter().zip(&facts.scopes) {
            let entry = known.entry((offset, scope));
            let number = entry.or_insert_with(|| self.location(start + offset, &scopes[scope]));
            locations.push(Some(*number));
        }
        locations
    }

    fn location(&mut self, loc: Loc, within: &LexicalScope) -> u32 {
        let Line { file, line, column } = self.line(loc);
        let mut scope = within.node.clone();
        if file != within.file {
            let fields = [("scope", scope), ("file", file), ("discriminator", Md::Int(0))];
            scope = Md::special("DILexicalBlockFile", fields);
        }
        let fields = [("line", line), ("column", column), ("scope", scope)];
        let number = self.nodes.reserve();
        self.nodes.define(number, MdNode::special("DILocation", false, fields));
        number
    }

    fn install(mut self, module: &mut Module, unit_number: u32) {
        self.types.finish(&mut self.nodes);
        let main_file = self.unit.outline.files.tried.first();
        let file = self.nodes.file(main_file.map_or(Path::new(""), |(path, _)| path));
        let fields = [
            ("language", Md::word("DW_LANG_OpenCL")),
            ("file", file),
            ("producer", Md::string("respin")),
            ("isOptimized", boolean(false)),
            ("runtimeVersion", Md::Int(0)),
            ("emissionKind", Md::word("FullDebug")),
            ("globals", Md::tuple(self.static_list)),
        ];
        self.nodes.define(unit_number, MdNode::special("DICompileUnit", true, fields));
        let nodes =
            self.nodes.list.into_iter().map(|it| it.expect("each reserved node is defined"));
        let metadata = &mut module.metadata;
        metadata.nodes = Arc::new((0..).zip(nodes).collect());
        metadata.contents = Arc::new(vec![None; metadata.nodes.len()]);
        metadata.set_named("llvm.dbg.cu", vec![UNIT]);
        let flag =
            |merging, name, value| Md::tuple([Md::i32(merging), Md::string(name), Md::i32(value)]);
        let flags = vec![flag(7, "Dwarf Version", 4), flag(2, "Debug Info Version", 3)];
        metadata.set_named("llvm.module.flags", flags);
        module.dialect.locations = true;
    }
}
