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

struct NodeSchema {
    name: Symbol,
    fields: Vec<FieldSchema>,
    /// A bit for each field that must be there.
    required: u32,
}

struct FieldSchema {
    label: &'static [u8],
    name: Symbol,
    form: FieldSyntax,
}

#[derive(Clone, Copy, PartialEq)]
enum FieldSyntax {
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

static SCHEMAS: LazyLock<Vec<NodeSchema>> = LazyLock::new(|| {
    let mut schemas: Vec<NodeSchema> = Vec::new();
    for word in include_str!("debug_nodes.txt").split_whitespace() {
        let Some(schema) = schemas.last_mut().filter(|_| word.starts_with(char::is_lowercase))
        else {
            schemas.push(NodeSchema { name: Symbol::new(word), fields: Vec::new(), required: 0 });
            continue;
        };
        schema.required |= u32::from(word.ends_with('!')) << schema.fields.len();
        let word = word.trim_end_matches('!');
        let (name, form) = word.split_once(':').unwrap_or((word, ""));
        let label = name.as_bytes();
        let name = Symbol::new(name);
        schema.fields.push(FieldSchema { label, name, form: FieldSyntax::named(form) });
    }
    schemas
});

static CONSTANTS: LazyLock<FxHashSet<Vec<u8>>> = LazyLock::new(|| {
    let mut constants = FxHashSet::default();
    let mut prefix = "";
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

impl FieldSyntax {
    fn named(name: &'static str) -> FieldSyntax {
        let (least, most) = (i64::MIN.into(), i64::MAX.into());
        match name {
            "" => FieldSyntax::Metadata,
            "node" => FieldSyntax::NotNull,
            "text" => FieldSyntax::Text,
            "name" => FieldSyntax::Name,
            "list" => FieldSyntax::List,
            "u3" => FieldSyntax::Number(0, 7),
            "u8" => FieldSyntax::Number(0, 0xff),
            "u16" => FieldSyntax::Number(0, 0xffff),
            "u32" => FieldSyntax::Number(0, U32),
            "u64" => FieldSyntax::Number(0, U64),
            "i32" => FieldSyntax::Number(i32::MIN.into(), i32::MAX.into()),
            "i64" => FieldSyntax::Number(least, most),
            "number" => FieldSyntax::AnyNumber,
            "size" => FieldSyntax::NumberOrMetadata(0, U64),
            "bound" => FieldSyntax::NumberOrMetadata(least, most),
            "count" => FieldSyntax::NumberOrMetadata(-1, most),
            "bool" => FieldSyntax::Choice(&["true", "false"], -1),
            "emission" => FieldSyntax::Choice(
                &["FullDebug", "NoDebug", "LineTablesOnly", "DebugDirectivesOnly"],
                3,
            ),
            "table" => FieldSyntax::Choice(&["None", "Default", "GNU", "Apple"], 3),
            "fixed" => FieldSyntax::Choice(&["Binary", "Decimal", "Rational"], 2),
            "DIFlag" | "DISPFlag" => FieldSyntax::Flags(name),
            "CSK_" => FieldSyntax::Constant(name, -1),
            "DW_VIRTUALITY_" => FieldSyntax::Constant(name, 2),
            "DW_APPLE_ENUM_KIND_" => FieldSyntax::Constant(name, 1),
            "DW_ATE_" | "DW_CC_" | "DW_MACINFO_" => FieldSyntax::Constant(name, 0xff),
            "DW_TAG_" | "DW_LANG_" | "DW_LNAME_" => FieldSyntax::Constant(name, 0xffff),
            _ => unreachable!("`{name}` is no form"),
        }
    }

    fn takes_number(self, number: i128) -> bool {
        let (least, most) = match self {
            FieldSyntax::Number(least, most) | FieldSyntax::NumberOrMetadata(least, most) => {
                (least, most)
            }
            FieldSyntax::Choice(_, most) | FieldSyntax::Constant(_, most) => (0, most),
            FieldSyntax::Flags(_) => (0, U32),
            FieldSyntax::Operation => (0, U64),
            _ => return self == FieldSyntax::AnyNumber,
        };
        (least..=most).contains(&number)
    }

    fn takes_word(self, word: &[u8]) -> bool {
        let is = |prefix: &str| word.starts_with(prefix.as_bytes()) && CONSTANTS.contains(word);
        match self {
            FieldSyntax::Choice(words, _) => words.iter().any(|known| known.as_bytes() == word),
            FieldSyntax::Constant(prefix, _) | FieldSyntax::Flags(prefix) => is(prefix),
            FieldSyntax::Operation => is("DW_OP_") || is("DW_ATE_"),
            _ => false,
        }
    }

    #[cold]
    fn describe(self) -> String {
        match self {
            FieldSyntax::Metadata => "metadata".into(),
            FieldSyntax::NotNull => "a node".into(),
            FieldSyntax::Text => "a string".into(),
            FieldSyntax::Name => "a string that is not empty".into(),
            FieldSyntax::List => "`{`".into(),
            FieldSyntax::Number(least, most) | FieldSyntax::NumberOrMetadata(least, most) => {
                format!("a number from {least} to {most}")
            }
            FieldSyntax::AnyNumber => "a number".into(),
            FieldSyntax::Choice(words, _) => format!("`{}`", words.join("` or `")),
            FieldSyntax::Constant(prefix, _) | FieldSyntax::Flags(prefix) => {
                format!("a known `{prefix}...`")
            }
            FieldSyntax::Operation => "a known `DW_OP_...` or a number that is not negative".into(),
        }
    }
}

impl Parser<'_> {
    pub(super) fn special_node(&mut self, distinct: bool) -> Parsed<MdNode> {
        let name = if self.token.kind == Kind::MetadataName { &self.text()[1..] } else { &[] };
        let schema = SCHEMAS.iter().find(|schema| schema.name.as_str().as_bytes() == name);
        let schema = schema.ok_or_else(|| self.expected("a metadata node"))?;
        let span = self.token.span();
        self.advance();
        self.expect(b'(')?;
        let (mut fields, mut operands) = (SmallVec::<[Symbol; 16]>::new(), Vec::new());
        let mut present = 0u32;
        self.list(b')', |parser| {
            let mut form = FieldSyntax::Operation;
            if name != b"DIExpression" {
                let field = parser.field(schema, &mut present)?;
                fields.push(field.name);
                form = field.form;
            }
            parser.field_value(form).map(|operand| operands.push(operand))
        })?;
        let kind = NodeKind::Special(schema.name);
        // An expression is always written in place, so it has no identity.
        let distinct = distinct && name != b"DIExpression";
        let node = MdNode::new(kind, distinct, fields[..].into(), operands.into());
        let problem =
            match schema.fields.get((schema.required & !present).trailing_zeros() as usize) {
                Some(missing) => format!("needs the field `{}`", missing.name),
                None => match contradiction(name, &node) {
                    Some(problem) => problem.into(),
                    None => return Ok(node),
                },
            };
        Err(self.error(SYNTAX, span, format!("this `!{}` {problem}", schema.name)))
    }

    /// Takes a label, and adds its bit to `present`.
    fn field<'s>(&mut self, schema: &'s NodeSchema, present: &mut u32) -> Parsed<&'s FieldSchema> {
        let span = self.token.span();
        let label = self.take(Kind::Label, "a field such as `name:`")?;
        let label = &label[..label.len() - 1];
        let find = |label: &[u8]| schema.fields.iter().position(|field| field.label == label);
        let problem = match find(label).or_else(|| find(&unquote(label))) {
            Some(index) if *present & 1 << index == 0 => {
                *present |= 1 << index;
                return Ok(&schema.fields[index]);
            }
            Some(_) => "already has the",
            None => "has no",
        };
        let message = format!("`!{}` {problem} field `{}`", schema.name, shown(label));
        Err(self.error(SYNTAX, span, message))
    }

    fn field_value(&mut self, form: FieldSyntax) -> Parsed<Md> {
        match (form, self.token.kind) {
            (FieldSyntax::Text | FieldSyntax::Name, Kind::String)
                if form == FieldSyntax::Text || self.text().len() > 2 =>
            {
                Ok(Md::String(self.string()?.into()))
            }
            (FieldSyntax::List, Kind::Mark(b'{')) => {
                self.advance();
                self.operands().map(Md::tuple)
            }
            (FieldSyntax::NotNull, Kind::Word) if self.word() == b"null" => {
                Err(self.expected("a node"))
            }
            (
                FieldSyntax::Metadata | FieldSyntax::NotNull | FieldSyntax::NumberOrMetadata(..),
                kind,
            ) if kind != Kind::Int => {
                match self.metadata()? {
                    // Here a string is spelled with its `!`, which must stay.
                    Md::String(text) => Ok(Md::word(&format!("!\"{text}\""))),
                    other => Ok(other),
                }
            }
            _ => {
                let mut text = Cow::Borrowed(self.text());
                let mut number = self.word_or_number(form)?;
                while matches!(form, FieldSyntax::Flags(_)) && self.eat(b'|') {
                    text.to_mut().extend([b" | ", self.text()].concat());
                    self.word_or_number(form)?;
                    number = None;
                }
                Ok(number.map_or_else(|| Md::Word(Symbol::from_ascii(&text)), Md::Int))
            }
        }
    }

    /// Takes one that suits `form`. A number is returned, unless it is huge.
    fn word_or_number(&mut self, form: FieldSyntax) -> Parsed<Option<i128>> {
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
                let is_huge = value.is_some() && form == FieldSyntax::AnyNumber;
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
