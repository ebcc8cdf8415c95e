//! Printing a module.
//!
//! A function is printed once, into a [`Template`]. Each build only numbers the metadata and the
//! attribute groups, and fills the templates' holes.

mod constants;
mod fill;
mod function;
mod globals;
mod locations;
mod numbering;
mod writer;

use std::sync::Arc;

pub use fill::Piece;
pub use writer::Template;

use self::fill::Filler;
use self::writer::{Hole, Writer};
use crate::ir::*;
use crate::workers::Workers;

const NODES_PER_JOB: usize = 4096;

/// The text of each function.
pub type Templates = rustc_hash::FxHashMap<Symbol, Arc<Template>>;

/// The text of `output`, which was made from `input`.
pub fn print(
    input: &Module,
    output: &Module,
    templates: &Templates,
    workers: &impl Workers,
) -> Vec<Piece> {
    let new_writer = || Writer::new(&output.target, output.dialect);
    let mut filler = Filler::new(input, output, templates);
    let section = |filler: &mut Filler, write: &dyn Fn(&mut Writer)| {
        let mut writer = new_writer();
        write(&mut writer);
        filler.fill(Arc::new(writer.template), None)
    };

    let mut pieces = vec![section(&mut filler, &|writer| preamble(writer, output))];
    let variables = workers.map(&output.variables, |variable| {
        let mut writer = new_writer();
        writer.variable(&variable.item);
        Arc::new(writer.template)
    });
    pieces.extend(variables.into_iter().map(|template| filler.fill(template, None)));
    let named = section(&mut filler, &|writer| named_metadata(writer, output));
    for function in &output.functions {
        pieces.push(filler.fill(templates[&function.item.name].clone(), Some(&function.item)));
    }
    for function in missing_declarations(output, templates, &filler) {
        pieces.push(
            filler.fill(Arc::new(Template::new(&function, &output.target, output.dialect)), None),
        );
    }
    let groups = filler.groups.clone();
    pieces.push(section(&mut filler, &|writer| {
        writer.put_if(!groups.is_empty(), "\n");
        for (number, &group) in groups.iter().enumerate() {
            writer
                .put("attributes #")
                .number(number)
                .put(" = {")
                .attributes(group, true)
                .put(" }\n");
        }
    }));
    pieces.push(named);

    let numbering = &filler.numbering;
    let jobs: Vec<_> =
        numbering.order.chunks(NODES_PER_JOB).zip((0u32..).step_by(NODES_PER_JOB)).collect();
    let nodes = workers.map(&jobs, |&(nodes, first)| {
        let mut writer = new_writer();
        writer.numbering = Some(numbering);
        writer.put_if(first == 0, "\n");
        for (node, number) in nodes.iter().filter_map(|md| numbering.node(md)).zip(first..) {
            writer.put("!").number(number).put(" = ").node(node, number).put("\n");
        }
        Arc::new(writer.template)
    });
    pieces.extend(nodes.into_iter().map(|template| filler.fill(template, None)));
    pieces
}

/// The text of some of `output`'s functions, without what they refer to.
pub fn print_functions(
    input: &Module,
    output: &Module,
    templates: &Templates,
    functions: &[&Function],
) -> String {
    let (mut filler, mut bytes) = (Filler::new(input, output, templates), Vec::new());
    for function in functions {
        filler.fill(templates[&function.name].clone(), Some(function)).append_to(&mut bytes);
    }
    String::from_utf8(bytes).expect("templates and their fillings are text")
}

/// Prints any versions of a module's functions, with one numbering of metadata for them all.
pub struct Lister<'a>(Filler<'a>);

impl<'a> Lister<'a> {
    pub fn new(input: &'a Module, output: &'a Module, templates: &'a Templates) -> Lister<'a> {
        let mut filler = Filler::new(input, output, templates);
        // A callee's type differs from version to version, which needs no cast in a listing.
        filler.numbering.address_types.clear();
        Lister(filler)
    }

    pub fn text(&mut self, function: &Function, template: Arc<Template>) -> String {
        let mut bytes = Vec::new();
        self.0.fill(template, Some(function)).append_to(&mut bytes);
        str::from_utf8(bytes.trim_ascii_start()).expect("templates and fillings are text").into()
    }
}

fn preamble(writer: &mut Writer, module: &Module) {
    let settings = [
        ("source_filename = ", &module.source_filename),
        ("target datalayout = ", &module.layout_text),
        ("target triple = ", &module.target.triple),
    ];
    for (key, value) in settings {
        value.iter().for_each(|value| _ = writer.put(key).quoted(value).put("\n"));
    }
    writer.put_if(!module.assembly.is_empty(), "\n");
    module.assembly.iter().for_each(|line| _ = writer.put("module asm ").quoted(line).put("\n"));
    writer.put_if(!module.types.is_empty(), "\n");
    for &(_, ty) in &module.types {
        writer.hole(Hole::Type(ty)).put(" = type ");
        match ty.struct_body() {
            Some((fields, packed)) => {
                writer.ty(Type::new(TypeKind::Struct { fields, packed })).put("\n")
            }
            None => writer.put("opaque\n"),
        };
    }
    for (name, selection) in &module.comdats {
        writer
            .put("\n")
            .name("$", name.as_str())
            .put(" = comdat ")
            .put(selection.as_str())
            .put("\n");
    }
    writer.put_if(!module.variables.is_empty(), "\n");
}

fn named_metadata(writer: &mut Writer, module: &Module) {
    let metadata = &module.metadata;
    // The module flags that come with line tables.
    let is_hidden = |md: &&Md| {
        let key = metadata.operands(md).get(1).and_then(Md::as_str);
        module.hidden_lines
            && matches!(key, Some("Dwarf Version" | "Debug Info Version" | "CodeView"))
    };
    writer.put_if(!metadata.named.is_empty(), "\n");
    for (name, operands) in &metadata.named {
        let shown: Vec<&Md> = operands.iter().filter(|md| !is_hidden(md)).collect();
        if module.hidden_lines
            && (*name == "llvm.dbg.cu" || shown.is_empty() && !operands.is_empty())
        {
            continue;
        }
        writer
            .metadata_name(*name)
            .put(" = !{")
            .list(shown, |writer, md| _ = writer.metadata(md))
            .put("}\n");
    }
}

/// Declarations of what passes introduced calls to, and of the debug intrinsics in use.
fn missing_declarations(module: &Module, templates: &Templates, filler: &Filler) -> Vec<Function> {
    let introduced =
        module.functions.iter().flat_map(|function| function.item.introduced.iter().copied());
    let intrinsics =
        module.functions.iter().flat_map(|f| &templates[&f.item.name].debug_intrinsics).map(
            |kind| {
                let signature =
                    SignatureData::new(Type::VOID, &vec![Type::METADATA; kind.operands().len()]);
                (Symbol::new(&format!("llvm.dbg.{}", kind.keyword())), signature.intern())
            },
        );
    let mut declared = rustc_hash::FxHashSet::default();
    let is_missing = |(name, _): &(Symbol, _)| {
        !filler.numbering.address_types.contains_key(name) && declared.insert(*name)
    };
    let declare = |(name, signature)| {
        let mut function = Function::new(name, signature);
        function.placement.address_space = module.target.layout.program_space;
        function
    };
    introduced.chain(intrinsics).filter(is_missing).map(declare).collect()
}
