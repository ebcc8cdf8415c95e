//! The writer of LLVM's text form.
//!
//! A function is printed once, into a [`Template`]. Each build only numbers the metadata and the
//! attribute groups, and fills the templates' holes.
//!
//! The text is in the input's own language, unless a version of LLVM is chosen: see `versions`.

mod constants;
mod fill;
mod function;
mod globals;
mod locations;
mod numbering;
mod printer;
mod shaders;
mod syntax;
mod type_names;
mod versions;

use std::sync::Arc;

pub use fill::Piece;
pub use printer::Template;
use rustc_hash::FxHashSet;
pub use syntax::has_typed_pointers;

use self::fill::Filler;
use self::numbering::Numbering;
use self::printer::{Hole, Printer};
use self::syntax::Syntax;
use self::versions::{Lack, called_kernels};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::workers::Workers;

const NODES_PER_JOB: usize = 4096;

/// The text of a program for that version of LLVM, given the template of each of its functions.
/// The errors tell what the version cannot say.
pub fn link(
    program: &Program,
    templates: &[Arc<Template>],
    version: Option<u32>,
    workers: &impl Workers,
) -> Result<Vec<Piece>, Vec<Diagnostic>> {
    let module = &*program.module;
    let syntax = Syntax::new(&module.target, module.dialect, version);
    let template_of = |print: &dyn Fn(&mut Printer)| {
        let mut printer = Printer::new(&module.target, syntax);
        print(&mut printer);
        printer.report_lacks(|| Place::Module);
        Arc::new(printer.template)
    };
    let variables = workers.map(&module.variables, |variable| {
        template_of(&|printer| printer.variable(&variable.item))
    });
    let mut filler = Filler::new(program, syntax);
    let address_types = &mut filler.numbering.address_types;
    address_types.extend(variables.iter().filter_map(|template| template.global));
    let mut functions = Vec::with_capacity(templates.len());
    for (function, template) in module.functions.iter().zip(templates) {
        // Without their pointees, two intrinsics may have become one.
        if let Some((name, ty)) = template.global
            && address_types.insert(name, ty).is_none()
        {
            functions.push((&*function.item, template));
        }
    }

    // Holes are filled in the order in which LLVM numbers metadata, which is not that of the text.
    let mut pieces: Vec<Piece> = variables.into_iter().map(|it| filler.fill(it, None)).collect();
    let named = filler.fill(template_of(&|printer| named_metadata(printer, module)), None);
    for (function, template) in functions {
        pieces.push(filler.fill(template.clone(), Some(function)));
    }
    for copy in kernel_copies(module, templates, syntax)? {
        pieces.push(filler.fill(Arc::new(copy), None));
    }
    for declaration in missing_declarations(module, templates, &filler, syntax) {
        let template = Template::print(&declaration, &module.target, syntax);
        pieces.push(filler.fill(Arc::new(template), None));
    }
    let groups = template_of(&|printer| attribute_groups(printer, &filler.groups));
    pieces.push(filler.fill(groups, None));
    pieces.push(named);
    let nodes = numbered_metadata(module, &filler.numbering, syntax, workers);
    pieces.extend(nodes.into_iter().map(|template| filler.fill(template, None)));
    // Only now are all named structs known.
    let start = template_of(&|printer| preamble(printer, module, filler.type_names.types()));
    pieces.insert(0, filler.fill(start, None));
    if filler.errors.is_empty() { Ok(pieces) } else { Err(filler.errors) }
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
    syntax: Syntax,
    workers: &impl Workers,
) -> Vec<Arc<Template>> {
    let first_numbers = (0u32..).step_by(NODES_PER_JOB);
    let jobs: Vec<_> = numbering.order.chunks(NODES_PER_JOB).zip(first_numbers).collect();
    workers.map(&jobs, |&(nodes, first)| {
        let mut printer = Printer::new(&module.target, syntax);
        printer.numbering = Some(numbering);
        printer.put_if(first == 0, "\n");
        for (node, number) in nodes.iter().filter_map(|md| numbering.node(md)).zip(first..) {
            printer.put("!").number(number).put(" = ").node(node, number).put("\n");
        }
        printer.report_lacks(|| Place::Module);
        Arc::new(printer.template)
    })
}

/// The text of some of a program's functions, without what they refer to.
pub fn print_functions(program: &Program, functions: &[&Function]) -> String {
    let Module { target, dialect, .. } = &*program.module;
    let mut filler = Filler::new(program, Syntax::new(target, *dialect, None));
    filler.numbering.address_types.extend(program.module.address_types());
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
        let Module { target, dialect, .. } = &*program.module;
        // It is told no global's type. A callee's differs from version to version, which needs no
        // cast in a listing.
        Lister(Filler::new(program, Syntax::new(target, *dialect, None)))
    }

    pub fn text(&mut self, function: &Function, template: Arc<Template>) -> String {
        let mut bytes = Vec::new();
        self.0.fill(template, Some(function)).append_to(&mut bytes);
        str::from_utf8(bytes.trim_ascii_start()).expect("templates and fillings are text").into()
    }
}

fn preamble(printer: &mut Printer, module: &Module, types: &[Type]) {
    let restate = |text: &String| versions::layout::restate(text, printer.syntax);
    let layout = module.layout_text.as_ref().map(restate);
    let settings = [
        ("source_filename = ", &module.source_filename),
        ("target datalayout = ", &layout),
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
    printer.put_if(!types.is_empty(), "\n");
    for &ty in types {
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
        let syntax = printer.syntax;
        let restate = |md: &Md| match name.as_str() {
            "llvm.module.flags" => versions::attachments::module_flag(md, metadata, syntax),
            _ => md.clone(),
        };
        printer
            .metadata_name(*name)
            .put(" = !{")
            .list(shown, |printer, md| _ = printer.metadata(&restate(md)))
            .put("}\n");
    }
}

/// What stands in for each kernel that is called, where the version forbids that.
fn kernel_copies(
    module: &Module,
    templates: &[Arc<Template>],
    syntax: Syntax,
) -> Result<Vec<Template>, Vec<Diagnostic>> {
    let called: FxHashSet<Symbol> =
        templates.iter().flat_map(|template| template.called_kernels.iter().copied()).collect();
    let mut copies = Vec::new();
    let functions = module.functions.iter().map(|function| &*function.item);
    for kernel in functions.filter(|function| called.contains(&function.name)) {
        let copy = called_kernels::copy(kernel, &module.target);
        let is_name_taken = module.address_types().any(|(name, _)| name == copy.name);
        if !kernel.is_definition() || is_name_taken {
            let what = format!("calls of kernels, and `{}` cannot be copied", kernel.name);
            return Err(vec![Lack::new(what, None).at(Place::Global(kernel.name), syntax)]);
        }
        copies.push(Template::for_version(&copy, &module.target, module.dialect, syntax.version));
    }
    Ok(copies)
}

/// Declarations of what passes introduced calls to, and of the debug intrinsics in use.
fn missing_declarations(
    module: &Module,
    templates: &[Arc<Template>],
    filler: &Filler,
    syntax: Syntax,
) -> Vec<Function> {
    let mut wanted: Vec<(Symbol, Signature)> = Vec::new();
    for template in templates {
        wanted.extend_from_slice(&template.introduced);
    }
    for kind in templates.iter().flat_map(|template| &template.debug_intrinsics) {
        let signature =
            SignatureData::new(Type::VOID, &vec![Type::METADATA; kind.operands().len()]);
        wanted.push((Symbol::new(&format!("llvm.dbg.{}", kind.keyword())), signature.intern()));
    }

    let mut declared = FxHashSet::default();
    let mut declarations = Vec::new();
    for (name, signature) in wanted {
        let name = syntax.spelled_name(name);
        if !filler.numbering.address_types.contains_key(&name) && declared.insert(name) {
            let mut declaration = Function::new(name, signature);
            declaration.placement.address_space = module.target.layout.program_space;
            declarations.push(declaration);
        }
    }
    declarations
}
