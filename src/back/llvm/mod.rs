//! The writer of LLVM's text form.
//!
//! A function is printed once, into a [`Template`]. Each build only numbers the metadata and the
//! attribute groups, and fills the templates' holes.

mod constants;
mod fill;
mod function;
mod globals;
mod locations;
mod numbering;
mod printer;

use std::sync::Arc;

pub use fill::Piece;
pub use printer::Template;

use self::fill::Filler;
use self::numbering::Numbering;
use self::printer::{Hole, Printer};
use crate::ir::*;
use crate::workers::Workers;

const NODES_PER_JOB: usize = 4096;

/// The text of a program, given the template of each of its functions.
pub fn link(program: &Program, templates: &[Arc<Template>], workers: &impl Workers) -> Vec<Piece> {
    let module = &*program.module;
    let template_of = |print: &dyn Fn(&mut Printer)| {
        let mut printer = Printer::new(&module.target, module.dialect);
        print(&mut printer);
        Arc::new(printer.template)
    };
    // Holes are filled in the order in which LLVM numbers metadata, which is not that of the text.
    let mut filler = Filler::new(program);
    let mut pieces = vec![filler.fill(template_of(&|printer| preamble(printer, module)), None)];
    let variables = workers.map(&module.variables, |variable| {
        template_of(&|printer| printer.variable(&variable.item))
    });
    pieces.extend(variables.into_iter().map(|template| filler.fill(template, None)));
    let named = filler.fill(template_of(&|printer| named_metadata(printer, module)), None);
    for (function, template) in module.functions.iter().zip(templates) {
        pieces.push(filler.fill(template.clone(), Some(&function.item)));
    }
    for declaration in missing_declarations(module, templates, &filler) {
        let template = Template::new(&declaration, &module.target, module.dialect);
        pieces.push(filler.fill(Arc::new(template), None));
    }
    let groups = template_of(&|printer| attribute_groups(printer, &filler.groups));
    pieces.push(filler.fill(groups, None));
    pieces.push(named);
    let nodes = numbered_metadata(module, &filler.numbering, workers);
    pieces.extend(nodes.into_iter().map(|template| filler.fill(template, None)));
    pieces
}

fn attribute_groups(printer: &mut Printer, groups: &[Attributes]) {
    printer.put_if(!groups.is_empty(), "\n");
    for (number, &group) in groups.iter().enumerate() {
        printer.put("attributes #").number(number).put(" = {").attributes(group, true).put(" }\n");
    }
}

/// Every node that got a number. With debug info that is most of the text, so it is made in parts.
fn numbered_metadata(
    module: &Module,
    numbering: &Numbering,
    workers: &impl Workers,
) -> Vec<Arc<Template>> {
    let first_numbers = (0u32..).step_by(NODES_PER_JOB);
    let jobs: Vec<_> = numbering.order.chunks(NODES_PER_JOB).zip(first_numbers).collect();
    workers.map(&jobs, |&(nodes, first)| {
        let mut printer = Printer::new(&module.target, module.dialect);
        printer.numbering = Some(numbering);
        printer.put_if(first == 0, "\n");
        for (node, number) in nodes.iter().filter_map(|md| numbering.node(md)).zip(first..) {
            printer.put("!").number(number).put(" = ").node(node, number).put("\n");
        }
        Arc::new(printer.template)
    })
}

/// The text of some of a program's functions, without what they refer to.
pub fn print_functions(program: &Program, functions: &[&Function]) -> String {
    let Module { target, dialect, .. } = &*program.module;
    let mut filler = Filler::new(program);
    let mut bytes = Vec::new();
    for function in functions {
        let template = Arc::new(Template::new(function, target, *dialect));
        filler.fill(template, Some(function)).append_to(&mut bytes);
    }
    String::from_utf8(bytes).expect("templates and their fillings are text")
}

/// Prints any versions of a program's functions, with one numbering of metadata for them all.
pub struct Lister<'a>(Filler<'a>);

impl<'a> Lister<'a> {
    pub fn new(program: &'a Program) -> Lister<'a> {
        let mut filler = Filler::new(program);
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

fn preamble(printer: &mut Printer, module: &Module) {
    let settings = [
        ("source_filename = ", &module.source_filename),
        ("target datalayout = ", &module.layout_text),
        ("target triple = ", &module.target.triple),
    ];
    for (key, value) in settings {
        if let Some(value) = value {
            printer.put(key).quoted(value).put("\n");
        }
    }
    printer.put_if(!module.assembly.is_empty(), "\n");
    for line in &module.assembly {
        printer.put("module asm ").quoted(line).put("\n");
    }
    printer.put_if(!module.types.is_empty(), "\n");
    for &(_, ty) in &module.types {
        printer.hole(Hole::Type(ty)).put(" = type ");
        match ty.struct_body() {
            Some((fields, packed)) => {
                printer.ty(Type::new(TypeKind::Struct { fields, packed })).put("\n")
            }
            None => printer.put("opaque\n"),
        };
    }
    for (name, selection) in &module.comdats {
        printer
            .put("\n")
            .name("$", name.as_str())
            .put(" = comdat ")
            .put(selection.as_str())
            .put("\n");
    }
    printer.put_if(!module.variables.is_empty(), "\n");
}

fn named_metadata(printer: &mut Printer, module: &Module) {
    let metadata = &module.metadata;
    // The module flags that come with line tables.
    let is_hidden = |md: &&Md| {
        let key = metadata.operands(md).get(1).and_then(Md::as_str);
        module.hidden_lines
            && matches!(key, Some("Dwarf Version" | "Debug Info Version" | "CodeView"))
    };
    printer.put_if(!metadata.named.is_empty(), "\n");
    for (name, operands) in &metadata.named {
        let shown: Vec<&Md> = operands.iter().filter(|md| !is_hidden(md)).collect();
        if module.hidden_lines
            && (*name == "llvm.dbg.cu" || shown.is_empty() && !operands.is_empty())
        {
            continue;
        }
        printer
            .metadata_name(*name)
            .put(" = !{")
            .list(shown, |printer, md| _ = printer.metadata(md))
            .put("}\n");
    }
}

/// Declarations of what passes introduced calls to, and of the debug intrinsics in use.
fn missing_declarations(
    module: &Module,
    templates: &[Arc<Template>],
    filler: &Filler,
) -> Vec<Function> {
    let mut wanted: Vec<(Symbol, Signature)> = Vec::new();
    for function in &module.functions {
        wanted.extend_from_slice(&function.item.introduced);
    }
    for kind in templates.iter().flat_map(|template| &template.debug_intrinsics) {
        let signature =
            SignatureData::new(Type::VOID, &vec![Type::METADATA; kind.operands().len()]);
        wanted.push((Symbol::new(&format!("llvm.dbg.{}", kind.keyword())), signature.intern()));
    }

    let mut declared = rustc_hash::FxHashSet::default();
    let mut declarations = Vec::new();
    for (name, signature) in wanted {
        if !filler.numbering.address_types.contains_key(&name) && declared.insert(name) {
            let mut declaration = Function::new(name, signature);
            declaration.placement.address_space = module.target.layout.program_space;
            declarations.push(declaration);
        }
    }
    declarations
}
