//! Writing text that has holes for whatever depends on the rest of the module.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::numbering::Numbering;
use super::syntax::{Pointers, Syntax};
use super::versions::attributes::AttributeOwner;
use super::versions::{Lack, attributes, opaque, operations};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

/// What fills a hole.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Hole {
    /// A named struct.
    Type(Type),
    /// A global that the text takes to have this type.
    Global(Symbol, Type),
    /// The same as the target of an alias: its type and its name, or else a cast without a type.
    Aliasee(Symbol, Type),
    /// The name in a global's own definition.
    Name(Symbol),
    /// `#N`
    Group(Attributes),
    /// `!N`, or a node that is written in place.
    Node(Md),
    /// `, !dbg !N`, or nothing.
    Location(Origin),
    /// The `!N` that ends a debug record.
    RecordLocation(Origin),
    BlockAddress(Symbol, Symbol, Type),
}

/// The text of a function or of another part of a module, valid in any revision.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Template {
    pub(super) text: String,
    /// Each gap's offset in the text, and its hole.
    pub(super) gaps: Vec<(u32, u32)>,
    pub(super) holes: Vec<Hole>,
    /// The ordinal and the printed number of each unnamed block of the input.
    pub(super) block_numbers: Vec<(u32, u32)>,
    /// The debug intrinsics that the text calls.
    pub(super) debug_intrinsics: Vec<DebugKind>,
    /// The name of the function or variable that the text is, and the type of its address.
    pub(super) global: Option<(Symbol, Type)>,
    /// The functions that the text calls, and that the module may lack.
    pub(super) introduced: Vec<(Symbol, Signature)>,
    /// The kernels whose copies the text calls.
    pub(super) called_kernels: Vec<Symbol>,
    /// What the chosen version of LLVM cannot say.
    pub(super) errors: Vec<Diagnostic>,
}

impl Template {
    /// Roughly the length of the text, once its holes are filled.
    pub fn size_hint(&self) -> usize {
        self.text.len() + self.gaps.len() * 8
    }
}

pub struct Printer<'a> {
    pub template: Template,
    pub target: &'a Target,
    pub syntax: Syntax,
    /// Present once all nodes have numbers, which then need no holes.
    pub numbering: Option<&'a Numbering<'a>>,
    known_holes: FxHashMap<Hole, u32>,
    restated_attributes: FxHashMap<(Attributes, AttributeOwner), Attributes>,
    /// What has been met since the last call of [`Printer::report_lacks`].
    lacks: Vec<Lack>,
}

impl Write for Printer<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.put(text);
        Ok(())
    }
}

/// Adds a name to `out`, in quotes if it needs them.
pub fn put_name(out: &mut String, sigil: &str, name: &str) {
    let is_bare = name.bytes().all(|byte| is_name_byte(byte) && byte != b'$')
        && name.bytes().next().is_some_and(|first| !first.is_ascii_digit());
    let quote = if is_bare { "" } else { "\"" };
    out.extend([sigil, quote, name, quote]);
}

impl<'a> Printer<'a> {
    pub fn new(target: &'a Target, syntax: Syntax) -> Printer<'a> {
        Printer {
            template: Template::default(),
            target,
            syntax,
            numbering: None,
            known_holes: FxHashMap::default(),
            restated_attributes: FxHashMap::default(),
            lacks: Vec::new(),
        }
    }

    /// Notes that what is being written is beyond the chosen version, if it is.
    #[inline]
    pub fn note_lack(&mut self, lack: Option<Lack>) -> &mut Self {
        self.lacks.extend(lack);
        self
    }

    /// Turns the notes so far into errors at a place.
    #[inline]
    pub fn report_lacks(&mut self, place: impl Fn() -> Place) {
        if !self.lacks.is_empty() {
            let errors = self.lacks.drain(..).map(|lack| lack.at(place(), self.syntax));
            self.template.errors.extend(errors);
        }
    }

    /// Says which global the text is. `ty` is that of its contents.
    pub fn define_global(&mut self, name: Symbol, ty: Type, placement: &Placement) {
        let pointee = self.syntax.has_typed_pointers().then_some(ty);
        let address = Type::new(TypeKind::Pointer { space: placement.address_space, pointee });
        self.template.global = Some((self.syntax.spelled_name(name), address));
    }

    #[inline(always)]
    pub fn put(&mut self, text: &str) -> &mut Self {
        self.template.text.push_str(text);
        self
    }

    #[inline]
    pub fn put_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.put(text) } else { self }
    }

    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    pub fn format(&mut self, arguments: std::fmt::Arguments) -> &mut Self {
        self.write_fmt(arguments).expect("writing to a string cannot fail");
        self
    }

    pub fn name(&mut self, sigil: &str, name: &str) -> &mut Self {
        put_name(&mut self.template.text, sigil, name);
        self
    }

    pub fn quoted(&mut self, text: &str) -> &mut Self {
        self.put("\"").put(text).put("\"")
    }

    /// Writes each item, with commas between them.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            self.put_if(index > 0, ", ");
            write(self, item);
        }
        self
    }

    #[inline]
    pub fn hole(&mut self, hole: Hole) -> &mut Self {
        let holes = &mut self.template.holes;
        let index = *self.known_holes.entry(hole).or_insert_with_key(|hole| {
            holes.push(hole.clone());
            holes.len() as u32 - 1
        });
        self.template.gaps.push((self.template.text.len() as u32, index));
        self
    }

    /// Repeats what `write` wrote the first time that it was given this `cache`.
    #[inline]
    pub fn cached(&mut self, cache: &mut Option<Stretch>, write: impl FnOnce(&mut Self)) {
        let (text_start, gaps_start) = (self.template.text.len(), self.template.gaps.len());
        let Some(stretch) = cache else {
            write(self);
            let Template { text, gaps, .. } = &self.template;
            *cache = Some(Stretch { text: text_start..text.len(), gaps: gaps_start..gaps.len() });
            return;
        };
        let Template { text, gaps, .. } = &mut self.template;
        text.extend_from_within(stretch.text.clone());
        for gap in stretch.gaps.clone() {
            gaps.push((gaps[gap].0 + (text_start - stretch.text.start) as u32, gaps[gap].1));
        }
    }

    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        match ty {
            Type::I32 => self.put("i32"),
            Type::I64 => self.put("i64"),
            Type::I8 => self.put("i8"),
            Type::I1 => self.put("i1"),
            Type::VOID => self.put("void"),
            Type::FLOAT => self.put("float"),
            _ if ty == Type::opaque_pointer(0) => self.put("ptr"),
            _ => self.other_type(ty),
        }
    }

    fn other_type(&mut self, mut ty: Type) -> &mut Self {
        if self.syntax.pointers == Pointers::MadeOpaque {
            ty = opaque::erase(ty, self.target);
        }
        self.note_lack(operations::lacking_type(ty, self.syntax));
        let mut named = |printer: &mut Self, ty| {
            printer.hole(Hole::Type(ty));
            Ok(())
        };
        ty.write(self, &mut named).expect("writing to a string cannot fail");
        self
    }

    #[inline]
    pub fn flags(&mut self, flags: Flags) -> &mut Self {
        const WORDS: [&str; 17] = [
            " inbounds",
            " nusw",
            " nuw",
            " nsw",
            " exact",
            " disjoint",
            " nneg",
            " samesign",
            " reassoc",
            " nnan",
            " ninf",
            " nsz",
            " arcp",
            " contract",
            " afn",
            " weak",
            " volatile",
        ];
        let mut bits = flags.bits() & ((1 << WORDS.len()) - 1);
        if flags.contains(Flags::FAST) {
            bits &= !Flags::FAST.bits();
            self.put(" fast");
        }
        while bits != 0 {
            self.put(WORDS[bits.trailing_zeros() as usize]);
            bits &= bits - 1;
        }
        if flags.intersects(Flags::RELAXED | Flags::NON_UNIFORM) {
            self.shader_flags(flags);
        }
        self
    }

    /// The keyword, flags and predicate.
    #[inline]
    pub fn operation(&mut self, op: Op, flags: Flags) -> &mut Self {
        self.put(op.keyword()).flags(flags);
        match op {
            Op::ICmp(predicate) => self.put(" ").put(predicate.keyword()),
            Op::FCmp(predicate) => self.put(" ").put(predicate.keyword()),
            _ => self,
        }
    }

    #[inline]
    fn restated(&mut self, set: Attributes, owner: AttributeOwner) -> Attributes {
        if self.syntax.version.is_none() || set.is_empty() {
            return set;
        }
        let entry = self.restated_attributes.entry((set, owner));
        *entry.or_insert_with(|| attributes::restate(set, owner, self.syntax))
    }

    /// The attributes of a parameter, an argument or a result of that type.
    #[inline]
    pub fn value_attributes(&mut self, ty: Type, mut set: Attributes) -> &mut Self {
        if self.syntax.pointers == Pointers::MadeOpaque && opaque::handle(ty, self.target).is_some()
        {
            // The others are only for pointers.
            set = set.filter(|attribute| attribute.name == "noundef");
        }
        let set = self.restated(set, AttributeOwner::Value);
        self.attributes(set, false)
    }

    /// Each attribute, after a space.
    pub fn attributes(&mut self, attributes: Attributes, in_group: bool) -> &mut Self {
        for &Attribute { name, value } in attributes.list() {
            let name = name.as_str();
            self.put(" ");
            match value {
                AttributeValue::None => self.put(name),
                AttributeValue::Int(n) if in_group && name.starts_with("align") => {
                    self.put(name).put("=").number(n)
                }
                AttributeValue::Int(n) if name == "align" => self.put("align ").number(n),
                AttributeValue::Int(n) => self.put(name).put("(").number(n).put(")"),
                AttributeValue::Type(ty) => self.put(name).put("(").ty(ty).put(")"),
                AttributeValue::Arguments(text) => {
                    self.put(name).put("(").put(text.as_str()).put(")")
                }
                AttributeValue::String(value) if value == "" => self.quoted(name),
                AttributeValue::String(value) => self.quoted(name).put("=").quoted(value.as_str()),
            };
        }
        self
    }

    /// ` #N`, unless there are no attributes.
    pub fn group(&mut self, attributes: Attributes) -> &mut Self {
        let attributes = self.restated(attributes, AttributeOwner::Function);
        if attributes.is_empty() { self } else { self.put(" ").hole(Hole::Group(attributes)) }
    }

    pub fn convention(&mut self, convention: Convention) -> &mut Self {
        match convention {
            Some(convention) => {
                self.note_lack(operations::lacking_convention(convention, self.syntax));
                self.put(" ").put(convention.as_str())
            }
            None => self,
        }
    }

    /// The address space of a function or a callee, unless it goes without saying.
    pub fn code_space(&mut self, space: u32) -> &mut Self {
        if space != 0 || self.target.layout.program_space != 0 {
            self.put(" addrspace(").number(space).put(")");
        }
        self
    }
}

/// Something that was written before: its text and its gaps.
#[derive(Clone)]
pub struct Stretch {
    text: std::ops::Range<usize>,
    gaps: std::ops::Range<usize>,
}
