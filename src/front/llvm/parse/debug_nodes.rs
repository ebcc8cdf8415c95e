//! Specialised nodes such as `!DILocation(...)`, with the fields of LLVM 14 to 22.
//!
//! `debug_nodes.txt` lists each node's fields as `name:form`, the commonest nodes first. A field
//! without a form takes any metadata, and one with `!` is required. `debug_words.txt` lists the
//! named constants by their prefixes.

use std::sync::LazyLock;

use num_bigint::BigInt;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::*;
use crate::front::llvm::lexer::TOO_LARGE;

struct Shape {
    name: Symbol,
    fields: Vec<Field>,
    /// A bit for each field that must be there.
    required: u32,
}

struct Field {
    label: &'static [u8],
    name: Symbol,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Metadata,
    NotNull,
    Text,
    /// Text that is not empty.
    Name,
    List,
    /// From the first to the second.
    Number(i128, i128),
    NumberOrMetadata(i128, i128),
    AnyNumber,
    /// One of those words, or a number up to that one.
    Choice(&'static [&'static str], i128),
    /// A constant with that prefix, or a number up to that one.
    Constant(&'static str, i128),
    /// Constants with that prefix or numbers, joined by `|`.
    Flags(&'static str),
    /// An element of a `DIExpression`.
    Operation,
}

static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    let mut shapes: Vec<Shape> = Vec::new();
    for word in include_str!("debug_nodes.txt").split_whitespace() {
        let Some(shape) = shapes.last_mut().filter(|_| word.starts_with(char::is_lowercase)) else {
            shapes.push(Shape { name: Symbol::new(word), fields: Vec::new(), required: 0 });
            continue;
        };
        shape.required |= u32::from(word.ends_with('!')) << shape.fields.len();
        let word = word.trim_end_matches('!');
        let (name, form) = word.split_once(':').unwrap_or((word, ""));
        let (label, name) = (name.as_bytes(), Symbol::new(name));
        shape.fields.push(Field { label, name, form: Form::named(form) });
    }
    shapes
});

static CONSTANTS: LazyLock<FxHashSet<Vec<u8>>> = LazyLock::new(|| {
    let (mut constants, mut prefix) = (FxHashSet::default(), "");
    for word in include_str!("debug_words.txt").split_whitespace() {
        match word.strip_suffix(':') {
            Some(next) => prefix = next,
            None => _ = constants.insert([prefix, word].concat().into_bytes()),
        }
    }
    constants
});

const U32: i128 = u32::MAX as i128;
const U64: i128 = u64::MAX as i128;

impl Form {
    fn named(name: &'static str) -> Form {
        let (least, most) = (i64::MIN.into(), i64::MAX.into());
        match name {
            "" => Form::Metadata,
            "node" => Form::NotNull,
            "text" => Form::Text,
            "name" => Form::Name,
            "list" => Form::List,
            "u3" => Form::Number(0, 7),
            "u8" => Form::Number(0, 0xff),
            "u16" => Form::Number(0, 0xffff),
            "u32" => Form::Number(0, U32),
            "u64" => Form::Number(0, U64),
            "i32" => Form::Number(i32::MIN.into(), i32::MAX.into()),
            "i64" => Form::Number(least, most),
            "number" => Form::AnyNumber,
            "size" => Form::NumberOrMetadata(0, U64),
            "bound" => Form::NumberOrMetadata(least, most),
            "count" => Form::NumberOrMetadata(-1, most),
            "bool" => Form::Choice(&["true", "false"], -1),
            "emission" => {
                Form::Choice(&["FullDebug", "NoDebug", "LineTablesOnly", "DebugDirectivesOnly"], 3)
            }
            "table" => Form::Choice(&["None", "Default", "GNU", "Apple"], 3),
            "fixed" => Form::Choice(&["Binary", "Decimal", "Rational"], 2),
            "DIFlag" | "DISPFlag" => Form::Flags(name),
            "CSK_" => Form::Constant(name, -1),
            "DW_VIRTUALITY_" => Form::Constant(name, 2),
            "DW_APPLE_ENUM_KIND_" => Form::Constant(name, 1),
            "DW_ATE_" | "DW_CC_" | "DW_MACINFO_" => Form::Constant(name, 0xff),
            "DW_TAG_" | "DW_LANG_" | "DW_LNAME_" => Form::Constant(name, 0xffff),
            _ => unreachable!("`{name}` is no form"),
        }
    }

    fn takes_number(self, number: i128) -> bool {
        let (least, most) = match self {
            Form::Number(least, most) | Form::NumberOrMetadata(least, most) => (least, most),
            Form::Choice(_, most) | Form::Constant(_, most) => (0, most),
            Form::Flags(_) => (0, U32),
            Form::Operation => (0, U64),
            _ => return self == Form::AnyNumber,
        };
        (least..=most).contains(&number)
    }

    fn takes_word(self, word: &[u8]) -> bool {
        let is = |prefix: &str| word.starts_with(prefix.as_bytes()) && CONSTANTS.contains(word);
        match self {
            Form::Choice(words, _) => words.iter().any(|known| known.as_bytes() == word),
            Form::Constant(prefix, _) | Form::Flags(prefix) => is(prefix),
            Form::Operation => is("DW_OP_") || is("DW_ATE_"),
            _ => false,
        }
    }

    #[cold]
    fn describe(self) -> String {
        match self {
            Form::Metadata => "metadata".into(),
            Form::NotNull => "a node".into(),
            Form::Text => "a string".into(),
            Form::Name => "a string that is not empty".into(),
            Form::List => "`{`".into(),
            Form::Number(least, most) | Form::NumberOrMetadata(least, most) => {
                format!("a number from {least} to {most}")
            }
            Form::AnyNumber => "a number".into(),
            Form::Choice(words, _) => format!("`{}`", words.join("` or `")),
            Form::Constant(prefix, _) | Form::Flags(prefix) => format!("a known `{prefix}...`"),
            Form::Operation => "a known `DW_OP_...` or a number that is not negative".into(),
        }
    }
}

impl Parser<'_> {
    pub(super) fn special_node(&mut self, distinct: bool) -> Parsed<MdNode> {
        let name = if self.token.kind == Kind::MetadataName { &self.text()[1..] } else { &[] };
        let shape = SHAPES.iter().find(|shape| shape.name.as_str().as_bytes() == name);
        let (shape, span) =
            (shape.ok_or_else(|| self.expected("a metadata node"))?, self.token.span());
        self.advance();
        self.expect(b'(')?;
        let (mut fields, mut operands) = (SmallVec::<[Symbol; 16]>::new(), Vec::new());
        let mut present = 0u32;
        self.list(b')', |parser| {
            let mut form = Form::Operation;
            if name != b"DIExpression" {
                let field = parser.field(shape, &mut present)?;
                fields.push(field.name);
                form = field.form;
            }
            parser.field_value(form).map(|operand| operands.push(operand))
        })?;
        let kind = NodeKind::Special(shape.name);
        // An expression is always written in place, so it has no identity.
        let distinct = distinct && name != b"DIExpression";
        let node = MdNode::new(kind, distinct, fields[..].into(), operands.into());
        let problem = match shape.fields.get((shape.required & !present).trailing_zeros() as usize)
        {
            Some(missing) => format!("needs the field `{}`", missing.name),
            None => match contradiction(name, &node) {
                Some(problem) => problem.into(),
                None => return Ok(node),
            },
        };
        Err(self.error(SYNTAX, span, format!("this `!{}` {problem}", shape.name)))
    }

    /// Takes a label, and adds its bit to `present`.
    fn field<'s>(&mut self, shape: &'s Shape, present: &mut u32) -> Parsed<&'s Field> {
        let span = self.token.span();
        let label = self.take(Kind::Label, "a field such as `name:`")?;
        let label = &label[..label.len() - 1];
        let find = |label: &[u8]| shape.fields.iter().position(|field| field.label == label);
        let problem = match find(label).or_else(|| find(&unquote(label))) {
            Some(index) if *present & 1 << index == 0 => {
                *present |= 1 << index;
                return Ok(&shape.fields[index]);
            }
            Some(_) => "already has the",
            None => "has no",
        };
        let message = format!("`!{}` {problem} field `{}`", shape.name, shown(label));
        Err(self.error(SYNTAX, span, message))
    }

    fn field_value(&mut self, form: Form) -> Parsed<Md> {
        match (form, self.token.kind) {
            (Form::Text | Form::Name, Kind::String)
                if form == Form::Text || self.text().len() > 2 =>
            {
                Ok(Md::String(self.string()?.into()))
            }
            (Form::List, Kind::Mark(b'{')) => {
                self.advance();
                self.operands().map(Md::tuple)
            }
            (Form::NotNull, Kind::Word) if self.word() == b"null" => Err(self.expected("a node")),
            (Form::Metadata | Form::NotNull | Form::NumberOrMetadata(..), kind)
                if kind != Kind::Int =>
            {
                match self.metadata()? {
                    // Here a string is spelled with its `!`, which must stay.
                    Md::String(text) => Ok(Md::word(&format!("!\"{text}\""))),
                    other => Ok(other),
                }
            }
            _ => {
                let mut text = Cow::Borrowed(self.text());
                let mut number = self.word_or_number(form)?;
                while matches!(form, Form::Flags(_)) && self.eat(b'|') {
                    text.to_mut().extend([b" | ", self.text()].concat());
                    self.word_or_number(form)?;
                    number = None;
                }
                Ok(number.map_or_else(|| Md::Word(Symbol::from_ascii(&text)), Md::Int))
            }
        }
    }

    /// Takes one that suits `form`. A number is returned, unless it is huge.
    fn word_or_number(&mut self, form: Form) -> Parsed<Option<i128>> {
        let text = self.text();
        let is_hex = matches!(text, [b'u' | b's', b'0', b'x', _, ..]);
        let (number, fits) = match self.token.kind {
            Kind::Int if text[0].is_ascii_digit() && self.token.number != TOO_LARGE => {
                let number = self.token.number.into();
                (Some(number), form.takes_number(number))
            }
            Kind::Int | Kind::Word if is_hex || self.token.kind == Kind::Int => {
                let value = self.big_number()?;
                let number = value.as_ref().and_then(|value: &BigInt| i128::try_from(value).ok());
                let is_huge = value.is_some() && form == Form::AnyNumber;
                (number.filter(|_| !is_hex), number.map_or(is_huge, |n| form.takes_number(n)))
            }
            _ => (None, form.takes_word(self.word())),
        };
        if !fits {
            return Err(self.expected(&form.describe()));
        }
        self.advance();
        Ok(number)
    }
}

/// What is wrong with a node whose fields are each right.
fn contradiction(name: &[u8], node: &MdNode) -> Option<&'static str> {
    let has = |field| node.field(field).is_some();
    let says = |field, word| node.field(field) == Some(&Md::word(word));
    Some(match name {
        b"DICompileUnit" | b"DIAssignID" if !node.distinct => "must be `distinct`",
        b"DISubprogram" if !node.distinct && node.is_definition() => {
            "is a definition, so it must be `distinct`"
        }
        b"DICompileUnit" if has("language") == has("sourceLanguageName") => {
            "needs either `language` or `sourceLanguageName`"
        }
        b"DICompileUnit" if has("language") && has("sourceLanguageVersion") => {
            "cannot have `language` with `sourceLanguageVersion`"
        }
        b"DIFile" if has("checksumkind") != has("checksum") => {
            "needs `checksumkind` and `checksum` together"
        }
        b"DIEnumerator" if matches!(node.field("value"), Some(Md::Int(..0))) => {
            says("isUnsigned", "true").then_some("is unsigned, but negative")?
        }
        _ => return None,
    })
}
