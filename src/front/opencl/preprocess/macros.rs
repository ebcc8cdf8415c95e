//! Macros, and `#define`.

use std::sync::Arc;

use super::{Macros, Mode, Preprocessor};
use crate::front::opencl::messages::Warning;
use crate::front::opencl::text::skim::OUTWARD_WORDS;
use crate::front::opencl::text::{Kind, Loc, Marks, Name, Token};

pub struct Macro {
    /// Its definition as it is spelled. Two macros with the same are alike.
    pub text: Name,
    pub loc: Loc,
    pub(super) form: Form,
    pub(super) body: Box<[Token]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Object,
    /// If it is variadic, the last parameter takes the rest.
    Function {
        parameters: usize,
        is_variadic: bool,
    },
    Special(Special),
}

/// The macros that the preprocessor works out itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Special {
    Line,
    File,
    FileName,
    Counter,
    IncludeLevel,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasBuiltin,
    HasAttribute,
    HasFeature,
    /// One of the `__has_*` that nothing here satisfies.
    HasNothing,
}

const SPECIAL: &[(&str, Special)] = &[
    ("__LINE__", Special::Line),
    ("__FILE__", Special::File),
    ("__FILE_NAME__", Special::FileName),
    ("__COUNTER__", Special::Counter),
    ("__INCLUDE_LEVEL__", Special::IncludeLevel),
    ("_Pragma", Special::Pragma),
    ("__has_include", Special::HasInclude),
    ("__has_include_next", Special::HasIncludeNext),
    ("__has_builtin", Special::HasBuiltin),
    ("__has_attribute", Special::HasAttribute),
    ("__has_feature", Special::HasFeature),
    ("__has_extension", Special::HasFeature),
    ("__has_c_attribute", Special::HasNothing),
    ("__has_declspec_attribute", Special::HasNothing),
    ("__has_warning", Special::HasNothing),
];

/// A token has a byte for the number of its parameter.
const MAX_PARAMETERS: usize = 256;

pub(super) fn define_special(macros: &mut Macros) {
    for &(name, special) in SPECIAL {
        let name = Name::new(name);
        let form = Form::Special(special);
        macros.set(name, Some(Arc::new(Macro { text: name, loc: Loc(0), form, body: [].into() })));
    }
}

impl Macro {
    /// Whether C allows the one to follow the other without a warning.
    fn is_same(&self, other: &Macro) -> bool {
        let is_alike = |(left, right): (&Token, &Token)| {
            (left.kind, left.name, left.marks) == (right.kind, right.name, right.marks)
        };
        self.form == other.form
            && self.body.len() == other.body.len()
            && self.body.iter().zip(&other.body).all(is_alike)
    }

    /// Whether a body that uses it may end elsewhere than its text shows, or affect later text.
    fn is_unruly(&self) -> bool {
        let mut braces = 0;
        for token in &self.body {
            braces += match token.kind {
                Kind::OpenBrace => 1,
                Kind::CloseBrace if braces == 0 => return true,
                Kind::CloseBrace => -1,
                _ => 0,
            };
        }
        let reaches_out = |token: &Token| {
            OUTWARD_WORDS.iter().any(|word| token.is_word(word))
                || token.kind == Kind::String && token.bytes().starts_with(b"\"OPENCL EXTENSION")
        };
        braces != 0 || self.body.iter().any(reaches_out)
    }
}

impl Preprocessor<'_> {
    pub(super) fn define(&mut self) -> Option<()> {
        let name = self.macro_name()?;
        let mut token = self.file.lexer.next();
        let mut parameters = Vec::new();
        let mut form = Form::Object;
        if token.kind == Kind::OpenParen && !token.marks.contains(Marks::FOLLOWS_SPACE) {
            let is_variadic = self.parameters(&mut parameters)?;
            form = Form::Function { parameters: parameters.len(), is_variadic };
            token = self.file.lexer.next();
        }
        token.marks = Marks::empty();
        let mut body = Vec::new();
        while token.kind != Kind::End {
            if let Some(index) = parameters.iter().position(|&known| known == token.name) {
                (token.kind, token.parameter) = (Kind::Parameter, index as u8);
            }
            body.push(token);
            token = self.file.lexer.next();
        }
        self.check_operators(&body, form)?;
        let lexer = &self.file.lexer;
        let text = Name::new(&lexer.text()[lexer.offset(name.loc)..lexer.position]);
        let definition = Macro { text, loc: name.loc, form, body: body.into() };
        if let Some(old) = self.macro_named(name.name).filter(|old| !old.is_same(&definition)) {
            let earlier = old.loc;
            self.warn_of_redefinition(name, earlier);
        }
        self.has_unruly_macro |= definition.is_unruly();
        self.set_macro(name.name, Some(Arc::new(definition)));
        Some(())
    }

    /// Defines a macro that stands for one word.
    pub(super) fn define_synonym(&mut self, name: &str, word: &str, directive: Token) {
        let (text, loc) = (Name::new(word), directive.loc);
        let body = [Token::new(Kind::Word, text, loc)].into();
        self.set_macro(
            Name::new(name),
            Some(Arc::new(Macro { text, loc, form: Form::Object, body })),
        );
    }

    fn warn_of_redefinition(&mut self, name: Token, earlier: Loc) {
        let count = self.messages.len();
        self.warn(Warning::MacroRedefined, name, format!("the macro `{}` is redefined", name.name));
        if let Some(message) = self.messages.get_mut(count) {
            message.related.push((Loc::place(earlier..earlier), "its last definition".into()));
        }
    }

    pub(super) fn set_macro(&mut self, name: Name, definition: Option<Arc<Macro>>) {
        if let Mode::Outline(tables, _) = &mut self.mode {
            tables.macros.set(name, definition);
        }
    }

    pub(super) fn macro_name(&mut self) -> Option<Token> {
        let name = self.file.lexer.next();
        if name.kind == Kind::Word && name.name != "defined" {
            return Some(name);
        }
        let found = if name.kind == Kind::End { "nothing".into() } else { name.describe() };
        self.error(name, format!("expected the name of a macro, found {found}"));
        None
    }

    /// Reads what follows the `(`. Returns whether the macro is variadic.
    fn parameters(&mut self, names: &mut Vec<Name>) -> Option<bool> {
        loop {
            let parameter = self.file.lexer.next();
            let mut next = match parameter.kind {
                Kind::CloseParen if names.is_empty() => return Some(false),
                Kind::Ellipsis => {
                    names.push(Name::new("__VA_ARGS__"));
                    parameter
                }
                Kind::Word if !names.contains(&parameter.name) => {
                    names.push(parameter.name);
                    self.file.lexer.next()
                }
                _ => {
                    self.error(parameter, "expected the name of another parameter of the macro");
                    return None;
                }
            };
            if names.len() > MAX_PARAMETERS {
                self.stop_at_limit(parameter, MAX_PARAMETERS, "parameters of a macro");
                return None;
            }
            let is_variadic = next.kind == Kind::Ellipsis;
            if is_variadic {
                next = self.file.lexer.next();
            }
            match next.kind {
                Kind::CloseParen => return Some(is_variadic),
                Kind::Comma if !is_variadic => {}
                _ => {
                    self.error(next, "expected `)` after the parameters of the macro");
                    return None;
                }
            }
        }
    }

    fn check_operators(&mut self, body: &[Token], form: Form) -> Option<()> {
        for (index, &token) in body.iter().enumerate() {
            let next = body.get(index + 1);
            let problem = match token.kind {
                Kind::HashHash if index == 0 || next.is_none() => "`##` needs a token on each side",
                Kind::Hash
                    if form != Form::Object && next.is_none_or(|it| it.kind != Kind::Parameter) =>
                {
                    "`#` needs a parameter of the macro after it"
                }
                _ => continue,
            };
            self.error(token, problem);
            return None;
        }
        Some(())
    }
}
