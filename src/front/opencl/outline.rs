//! All that a file has outside the bodies of its functions.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::check::{Checker, Definition, FunctionHeader, KernelAttributes, predeclare};
use super::entities::{Entity, FileScope, ScopeMoment};
use super::environment::{Environment, Language, ScopeAccess};
use super::history::Moment;
use super::lower::{self, Mentions};
use super::messages;
use super::preprocess::{FileLog, Files, MAX_ERRORS, Macros, PragmaState, Preprocessor};
use super::settings::{Contraction, Settings};
use super::text::{Expansion, File, Keyword, Kind, Loc, Name, Sources, Token, Tokens};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Symbol, Type, Variable};

pub struct Outline {
    pub settings: Settings,
    pub language: Arc<Language>,
    pub sources: Sources,
    pub files: FileLog,
    pub macros: Macros,
    pub expansions: Vec<Expansion>,
    pub scope: FileScope,
    pub functions: Vec<DefinedFunction>,
    /// The index of each.
    pub function_symbols: FxHashMap<Symbol, usize>,
    pub variables: Vec<DefinedVariable>,
    /// Those that the variables' initialisers name.
    pub externs: Vec<Arc<Variable>>,
    pub types: Vec<Type>,
    pub messages: Vec<Diagnostic>,
    /// Whether it depends on the number of some line.
    pub is_positional: bool,
}

pub struct DefinedFunction {
    pub header: FunctionHeader,
    pub pragmas: PragmaState,
    pub scope: ScopeMoment,
    /// That of its `{`.
    pub start: Loc,
    pub body: BodyText,
}

pub enum BodyText {
    /// Yet to be preprocessed, with the macros of that moment. It ends here.
    Skipped(Loc, Moment),
    Tokens(Vec<Token>),
}

pub struct DefinedVariable {
    pub variable: Arc<Variable>,
    pub loc: Loc,
    has_initializer: bool,
}

/// The tokens of a declaration or a few, which end in a `;` or in the body of a function.
#[derive(Default)]
struct Chunk {
    tokens: Vec<Token>,
    /// The text of a body that was passed over. Its tokens are then just `{}`.
    skipped: Option<Range<Loc>>,
}

struct Builder<'a> {
    preprocessor: Preprocessor<'a>,
    contraction: Contraction,
    error_count: usize,
    variable_symbols: FxHashMap<Symbol, usize>,
    kernel_attributes: FxHashMap<Symbol, KernelAttributes>,
    outline: Outline,
}

impl Outline {
    pub fn new(
        main: Arc<File>,
        settings: &Settings,
        language: Arc<Language>,
        files: &dyn Files,
    ) -> Outline {
        let mut outline = Outline {
            settings: settings.clone(),
            language,
            sources: Sources::default(),
            files: FileLog::default(),
            macros: Macros::default(),
            expansions: Vec::new(),
            scope: FileScope::default(),
            functions: Vec::new(),
            function_symbols: FxHashMap::default(),
            variables: Vec::new(),
            externs: Vec::new(),
            types: Vec::new(),
            messages: Vec::new(),
            is_positional: false,
        };
        let Some(preprocessor) = Preprocessor::of_file(main, settings, files) else {
            outline.messages.push(messages::past_limit(
                Place::Module,
                Sources::MAX_BYTES,
                "bytes of source",
            ));
            return outline;
        };
        predeclare(&mut outline.scope, &settings.rules);
        outline.scope.prelude_end = preprocessor.prelude_end();
        let (variable_symbols, kernel_attributes) = Default::default();
        let mut builder = Builder {
            preprocessor,
            contraction: settings.contraction,
            error_count: 0,
            variable_symbols,
            kernel_attributes,
            outline,
        };
        let mut chunk = Chunk::default();
        loop {
            let goes_on = builder.read(&mut chunk);
            if builder.preprocessor.has_stopped() {
                break;
            }
            builder.check(&chunk);
            if !goes_on {
                break;
            }
        }
        builder.finish()
    }

    pub fn has_errors(&self) -> bool {
        self.messages.iter().any(Diagnostic::is_error)
    }
}

impl Builder<'_> {
    /// Returns whether more may follow.
    fn read(&mut self, chunk: &mut Chunk) -> bool {
        chunk.tokens.clear();
        chunk.skipped = None;
        self.preprocessor.start_declaration();
        let mut depth = 0;
        let (mut has_parameters, mut has_initializer) = (false, false);
        let last = loop {
            let token = self.preprocessor.next_for_parser();
            let previous = chunk.tokens.last().map_or(Keyword::None, |it| it.keyword);
            if token.kind == Kind::End {
                break token;
            }
            chunk.tokens.push(token);
            match token.kind {
                _ if depth > 0 => {}
                Kind::Semicolon | Kind::CloseBrace => break token,
                Kind::Assign => has_initializer = true,
                Kind::OpenParen => {
                    has_parameters |= !matches!(
                        previous,
                        Keyword::Attribute | Keyword::Typeof | Keyword::Atomic | Keyword::Alignas
                    );
                }
                Kind::OpenBrace if has_parameters && !has_initializer => {
                    break self.read_body(token, chunk);
                }
                _ => {}
            }
            depth += token.kind.nesting();
        };
        chunk.tokens.push(last.replaced(Kind::End, Name::NONE));
        last.kind != Kind::End
    }

    /// Returns its last token.
    fn read_body(&mut self, brace: Token, chunk: &mut Chunk) -> Token {
        chunk.skipped = self.preprocessor.skip_body(brace);
        if chunk.skipped.is_some() {
            chunk.tokens.push(brace.replaced(Kind::CloseBrace, Name::NONE));
            return brace;
        }
        self.preprocessor.is_in_body = true;
        let mut depth = 1;
        loop {
            let token = self.preprocessor.next_for_parser();
            match token.kind {
                Kind::End => return token,
                Kind::OpenBrace => depth += 1,
                Kind::CloseBrace => depth -= 1,
                _ => {}
            }
            chunk.tokens.push(token);
            if depth == 0 {
                return token;
            }
        }
    }

    fn check(&mut self, chunk: &Chunk) {
        let tokens = Tokens { list: &chunk.tokens, expansions: &self.preprocessor.expansions };
        let Outline { language, scope, .. } = &mut self.outline;
        let environment = Environment::new(language, ScopeAccess::Growing(scope));
        let mut checker =
            Checker::new(tokens, environment, self.preprocessor.pragmas, self.contraction);
        checker.external_declarations();
        let Checker {
            environment,
            contraction,
            tree,
            definitions,
            kernel_attributes,
            mut messages,
            ..
        } = checker;
        let is_sound = !messages.iter().any(Diagnostic::is_error)
            && !tree.exprs.iter().any(|it| it.ty.is_error());
        let mentions = (is_sound && !tree.statics.is_empty())
            .then(|| lower::variables(&tree, tokens, &environment, &mut messages));
        let start = tokens.site(0);
        self.contraction = contraction;
        self.error_count += messages.iter().filter(|it| it.is_error()).count();
        if self.error_count > MAX_ERRORS {
            self.preprocessor.stop_at_limit(chunk.tokens[0], MAX_ERRORS, "errors");
        }
        self.outline.messages.append(&mut messages);
        for (symbol, attributes) in kernel_attributes {
            let known = self.kernel_attributes.entry(symbol).or_default();
            *known = attributes.or(*known);
        }
        if let Some(mentions) = mentions {
            let is_given = |name| {
                tree.statics.iter().any(|it| it.variable.symbol == name && it.initializer.is_some())
            };
            self.add_variables(mentions, start, is_given);
        }
        for definition in definitions {
            self.add_function(definition, chunk);
        }
    }

    fn add_variables(
        &mut self,
        mentions: Mentions,
        start: Loc,
        has_initializer: impl Fn(Symbol) -> bool,
    ) {
        let outline = &mut self.outline;
        for placed in mentions.variables {
            let name = placed.variable.name;
            let new = DefinedVariable {
                variable: placed.variable,
                loc: start + placed.offset,
                has_initializer: has_initializer(name),
            };
            let index = *self.variable_symbols.entry(name).or_insert(outline.variables.len());
            match outline.variables.get_mut(index) {
                None => outline.variables.push(new),
                Some(old) if old.has_initializer && new.has_initializer => {
                    outline.messages.push(redefinition(name, new.loc, old.loc))
                }
                Some(old) if new.has_initializer => *old = new,
                Some(_) => {}
            }
        }
        outline.externs.extend(mentions.externs);
        outline.types.extend(mentions.types);
    }

    fn add_function(&mut self, Definition { header, body }: Definition, chunk: &Chunk) {
        let outline = &mut self.outline;
        let tokens = Tokens { list: &chunk.tokens, expansions: &self.preprocessor.expansions };
        let start = tokens.site(body.start);
        let index = *outline
            .function_symbols
            .entry(header.callee.symbol)
            .or_insert(outline.functions.len());
        if let Some(old) = outline.functions.get(index) {
            let places = [start + header.name_offset, old.start + old.header.name_offset];
            return outline.messages.push(redefinition(header.callee.name, places[0], places[1]));
        }
        // The chunk ends in `{`, `}` and its end.
        let is_last = body.start as usize + 3 == chunk.tokens.len();
        let body = match chunk.skipped.as_ref().filter(|_| is_last) {
            Some(text) => BodyText::Skipped(text.end, self.preprocessor.moment()),
            None => {
                let mut own = chunk.tokens[body.start as usize..body.end as usize].to_vec();
                own.push(own[own.len() - 1].replaced(Kind::End, Name::NONE));
                BodyText::Tokens(own)
            }
        };
        outline.functions.push(DefinedFunction {
            header,
            pragmas: self.preprocessor.pragmas,
            scope: outline.scope.moment(),
            start,
            body,
        });
    }

    /// Gives each function what its other declarations say of it, even later ones.
    fn finish(mut self) -> Outline {
        let mut outline = self.outline;
        for DefinedFunction { header, .. } in &mut outline.functions {
            let symbol = header.callee.symbol;
            if let Some(Entity::Functions(all)) =
                outline.scope.names.get(header.callee.name, Moment::NOW).map(|it| it.meaning)
            {
                header.callee.traits |=
                    all.iter().filter(|it| it.symbol == symbol).map(|it| it.traits).collect();
            }
            header.kernel = self.kernel_attributes.get(&symbol).copied().unwrap_or_default();
        }
        let (tables, files) = self.preprocessor.take_tables();
        (outline.sources, outline.macros, outline.files) = (tables.sources, tables.macros, files);
        outline.expansions = self.preprocessor.expansions;
        outline.messages.append(&mut self.preprocessor.messages);
        outline.is_positional = self.preprocessor.is_positional;
        outline
    }
}

fn redefinition(name: impl std::fmt::Display, new: Loc, old: Loc) -> Diagnostic {
    messages::error(Loc::place(new..new), format!("`{name}` is already defined"))
        .related(Loc::place(old..old), "the earlier definition")
}
