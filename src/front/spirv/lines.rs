//! Line tables from `OpLine`.

use std::sync::Arc;

use super::binary::Id;
use super::index::{Index, Line};
use super::stencil::InstPositions;
use crate::ir::*;

/// The compile unit is node 0, and each function's nodes follow.
const UNIT: Md = Md::Ref(0);

/// The debug info of one function.
#[derive(Default)]
pub struct LineTable {
    pub binding: Binding,
    /// Its subprogram, a location on line 0, and one for each of its lines.
    pub nodes: Vec<MdNode>,
}

/// How many nodes [`describe`] makes.
pub fn node_count(places: &InstPositions) -> u32 {
    places.lines.len() as u32 + 2
}

/// The `!dbg` of a function that has lines.
pub fn attachment(function: Symbol) -> Attachment {
    let slot = Slot { owner: function, index: 0, facts: SlotFacts::None };
    (Symbol::new("dbg"), Md::Slot(Arc::new(slot)))
}

/// A function's subprogram and locations, numbered from `first`. It starts at `start`.
pub fn describe(
    index: &Index,
    function: &Function,
    places: &InstPositions,
    start: Line,
    first: u32,
) -> LineTable {
    let subprogram = Md::Ref(first);
    let own_file = file(index, start.file);
    let local = if function.placement.linkage.is_local() { "DISPFlagLocalToUnit | " } else { "" };
    let fields = [
        ("name", Md::string(function.name.as_str())),
        ("scope", own_file.clone()),
        ("file", own_file),
        ("line", Md::Int(start.line.into())),
        ("type", Md::special("DISubroutineType", [("types", Md::tuple([]))])),
        ("scopeLine", Md::Int(start.line.into())),
        ("spFlags", Md::word(&format!("{local}DISPFlagDefinition"))),
        ("unit", UNIT),
    ];
    let mut nodes = vec![MdNode::special("DISubprogram", true, fields)];
    let unknown = Line { file: start.file, line: 0, column: 0 };
    for line in std::iter::once(&unknown).chain(&places.lines) {
        let mut scope = subprogram.clone();
        if line.file != start.file {
            let fields =
                [("scope", scope), ("file", file(index, line.file)), ("discriminator", Md::Int(0))];
            scope = Md::special("DILexicalBlockFile", fields);
        }
        // LLVM has 16 bits for a column.
        let column = (1..1 << 16).contains(&line.column).then_some(line.column);
        let column = column.map(|column| ("column", Md::Int(column.into())));
        let fields = [Some(("line", Md::Int(line.line.into()))), column, Some(("scope", scope))];
        nodes.push(MdNode::special("DILocation", false, fields.into_iter().flatten()));
    }

    let mut locations: Vec<Option<u32>> =
        places.line_of.iter().map(|line| line.map(|line| first + 2 + line)).collect();
    locations.resize(places.offsets.len(), None);
    // LLVM wants a location on each call that could be inlined.
    for (call, _) in function.direct_calls() {
        if let Some(location) = locations.get_mut(function[call].origin.ordinal as usize) {
            location.get_or_insert(first + 1);
        }
    }
    let slots = vec![subprogram.clone()];
    let binding = Binding { slots, subprogram: Some(subprogram), locations, ..Binding::default() };
    LineTable { binding, nodes }
}

/// Makes `nodes`, those of all functions, the module's debug info.
pub fn install(module: &mut Module, index: &Index, main_file: Id, nodes: Vec<MdNode>) {
    let fields = [
        ("language", Md::word("DW_LANG_OpenCL")),
        ("file", file(index, main_file)),
        ("producer", Md::string("respin")),
        ("isOptimized", Md::word("false")),
        ("runtimeVersion", Md::Int(0)),
        ("emissionKind", Md::word("LineTablesOnly")),
    ];
    let all = std::iter::once(MdNode::special("DICompileUnit", true, fields)).chain(nodes);
    let metadata = &mut module.metadata;
    metadata.nodes = Arc::new((0..).zip(all).collect());
    metadata.contents = Arc::new(vec![None; metadata.nodes.len()]);
    metadata.set_named("llvm.dbg.cu", vec![UNIT]);
    let version = Md::tuple([Md::i32(2), Md::string("Debug Info Version"), Md::i32(3)]);
    metadata.set_named("llvm.module.flags", vec![version]);
    module.target.debug_info = true;
    module.dialect.locations = true;
}

fn file(index: &Index, id: Id) -> Md {
    let name = index.strings.get(&id).map(|name| escape(name)).unwrap_or_default();
    Md::special("DIFile", [("filename", Md::string(&name)), ("directory", Md::string(""))])
}
