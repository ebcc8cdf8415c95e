//! Filling the holes of templates for one revision.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::locations::Locations;
use super::numbering::Numbering;
use super::printer::{Hole, Printer, Template, put_name};
use super::syntax::Syntax;
use super::type_names::TypeNames;
use crate::back::pointees;
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// A part of the output: a template, and what fills each of its holes.
pub struct Piece {
    template: Arc<Template>,
    fillings: String,
    ends: Vec<u32>,
}

impl Piece {
    /// Roughly the length of the text.
    pub fn size_hint(&self) -> usize {
        self.template.size_hint()
    }

    pub fn append_to(&self, out: &mut Vec<u8>) {
        let (text, fillings) = (self.template.text.as_bytes(), self.fillings.as_bytes());
        let mut done = 0;
        for &(offset, hole) in &self.template.gaps {
            out.extend_from_slice(&text[done..offset as usize]);
            out.extend_from_slice(
                &fillings[self.ends[hole as usize] as usize..self.ends[hole as usize + 1] as usize],
            );
            done = offset as usize;
        }
        out.extend_from_slice(&text[done..]);
    }
}

pub struct Filler<'a> {
    pub numbering: Numbering<'a>,
    /// The attribute groups, by number.
    pub groups: Vec<Attributes>,
    group_numbers: FxHashMap<Attributes, usize>,
    pub type_names: TypeNames,
    /// Those of all templates so far.
    pub errors: Vec<Diagnostic>,
    module: &'a Module,
    syntax: Syntax,
    /// The spelling of each global whose symbol is not its name.
    names: FxHashMap<Symbol, String>,
    /// The functions whose blocks have had their address taken so far.
    addressed: FxHashMap<Symbol, Option<(&'a Function, Template)>>,
}

/// A name with its sigil, or else the next number. LLVM 18 and older allow no gaps in those.
pub fn spell(sigil: &str, name: Option<Symbol>, unnamed: &mut u32) -> String {
    let mut text = String::new();
    match name.filter(|name| !name.as_str().starts_with(CONTENT_MARK)) {
        Some(name) => put_name(&mut text, sigil, name.as_str()),
        None => text = format!("{sigil}{}", std::mem::replace(unnamed, *unnamed + 1)),
    }
    text
}

impl<'a> Filler<'a> {
    pub fn new(program: &'a Program, syntax: Syntax) -> Filler<'a> {
        let output = &*program.module;
        let mut unnamed = 0;
        let renamed = output
            .address_types()
            .filter_map(|(symbol, _)| Some((symbol, *output.renamed.get(&symbol)?)));
        Filler {
            numbering: Numbering::new(program, syntax),
            groups: Vec::new(),
            group_numbers: FxHashMap::default(),
            type_names: TypeNames::new(output, syntax),
            errors: Vec::new(),
            module: output,
            syntax,
            names: renamed.map(|(symbol, name)| (symbol, spell("@", name, &mut unnamed))).collect(),
            addressed: FxHashMap::default(),
        }
    }

    /// `function` is the one whose origins the template holds.
    pub fn fill(&mut self, template: Arc<Template>, function: Option<&Function>) -> Piece {
        let has_locations = self.module.dialect.locations;
        let mut locations =
            function.filter(|_| has_locations).map(|f| Locations::new(f, &mut self.numbering));
        let (mut out, mut ends) = (String::new(), Vec::with_capacity(template.holes.len() + 1));
        ends.push(0);
        self.errors.extend_from_slice(&template.errors);
        for hole in &template.holes {
            match *hole {
                Hole::Type(ty) => out.push_str(self.type_names.spelling(ty)),
                Hole::Name(name) => self.name(&mut out, name),
                Hole::Global(name, stated) => self.global(&mut out, name, stated),
                Hole::Aliasee(name, stated) => {
                    if self.numbering.address_types.get(&name) == Some(&stated) {
                        self.ty(&mut out, stated);
                        out.push(' ');
                    }
                    self.global(&mut out, name, stated);
                }
                Hole::Group(attributes) => {
                    let number = *self.group_numbers.entry(attributes).or_insert_with(|| {
                        self.groups.push(attributes);
                        self.groups.len() - 1
                    });
                    out.extend(["#", itoa::Buffer::new().format(number)]);
                }
                Hole::Node(ref md) => self.node(&mut out, md),
                Hole::Location(origin) => {
                    if let Some(md) =
                        locations.as_mut().and_then(|all| all.get(origin, &mut self.numbering))
                    {
                        out.push_str(", !dbg ");
                        self.node(&mut out, &md);
                    }
                }
                Hole::RecordLocation(origin) => {
                    let known = |all: &mut Locations| {
                        all.get(origin, &mut self.numbering)
                            .or_else(|| all.unknown_line(&self.numbering))
                    };
                    let md = locations.as_mut().and_then(known).unwrap_or_else(|| Md::tuple([]));
                    self.node(&mut out, &md);
                }
                Hole::BlockAddress(function, label, ty) => {
                    self.block_address(&mut out, function, label, ty)
                }
            }
            ends.push(out.len() as u32);
        }
        Piece { template, fillings: out, ends }
    }

    fn node(&mut self, out: &mut String, md: &Md) {
        match self.numbering.visit(md) {
            u32::MAX => {
                let mut printer = Printer::new(&self.module.target, self.syntax);
                printer.numbering = Some(&self.numbering);
                out.push_str(&printer.metadata(md).template.text);
            }
            number => out.extend(["!", itoa::Buffer::new().format(number)]),
        }
    }

    fn name(&self, out: &mut String, symbol: Symbol) {
        match self.names.get(&symbol) {
            Some(name) => out.push_str(name),
            None => put_name(out, "@", symbol.as_str()),
        }
    }

    fn ty(&mut self, out: &mut String, ty: Type) {
        let mut named =
            |out: &mut String, ty| std::fmt::Write::write_str(out, self.type_names.spelling(ty));
        ty.write(out, &mut named).expect("writing to a string cannot fail");
    }

    /// With typed pointers, a mention may state another type than the global has: that of a
    /// function before it gained parameters, or the one that a use of an opaque pointer wanted.
    fn global(&mut self, out: &mut String, name: Symbol, stated: Type) {
        let Some(&actual) =
            self.numbering.address_types.get(&name).filter(|&&actual| actual != stated)
        else {
            return self.name(out, name);
        };
        let contents = actual.pointee().unwrap_or(Type::VOID);
        let depth = stated.pointee().and_then(|inner| pointees::leading_depth(contents, inner));
        if depth.is_some() {
            out.push_str("getelementptr inbounds (");
            self.ty(out, contents);
            out.push_str(", ");
        } else {
            out.push_str("bitcast (");
        }
        self.ty(out, actual);
        out.push(' ');
        self.name(out, name);
        match depth {
            Some(depth) => out.push_str(&", i32 0".repeat(1 + depth)),
            None => {
                out.push_str(" to ");
                self.ty(out, stated);
            }
        }
        out.push(')');
    }

    /// How a block that the input called `label` is spelled now, if it is still there.
    fn block_label(&mut self, function: Symbol, label: Symbol) -> Option<String> {
        let module = self.module;
        let version = self.syntax.version;
        let print = || {
            let body = &*module.functions.iter().find(|it| it.item.name == function)?.item;
            Some((body, Template::for_version(body, &module.target, module.dialect, version)))
        };
        let (body, template) = self.addressed.entry(function).or_insert_with(print).as_ref()?;
        let Some(digits) = label.as_str().strip_prefix(CONTENT_MARK) else {
            body.blocks.iter().find(|block| body.name_text(block.name) == Some(label.as_str()))?;
            let mut text = String::new();
            put_name(&mut text, "%", label.as_str());
            return Some(text);
        };
        let look_up = |pairs: &[(u32, u32)], wanted| {
            pairs.iter().find(|&&(key, _)| key == wanted).map(|&(_, value)| value)
        };
        let input_numbers = &self.numbering.bindings[&function].block_numbers;
        let ordinal = look_up(input_numbers, digits.parse().unwrap_or(0))?;
        Some(format!("%{}", look_up(&template.block_numbers, ordinal)?))
    }

    fn block_address(&mut self, out: &mut String, function: Symbol, label: Symbol, ty: Type) {
        if let Some(spelling) = self.block_label(function, label) {
            out.push_str("blockaddress(");
            self.name(out, function);
            out.extend([", ", &spelling, ")"]);
        } else {
            // What LLVM leaves of the address of a block that it removed.
            out.push_str("inttoptr (i32 1 to ");
            self.ty(out, ty);
            out.push(')');
        }
    }
}
