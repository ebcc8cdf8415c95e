//! All that a file has outside the bodies of its functions.
//!
//! Most of that is in the headers with which the file starts. The state after each run of them is kept
//! as a [`Preamble`], and a later version of the file goes on from the last that still holds.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::check::{Checker, Definition, FunctionHeader, KernelAttributes, predeclare};
use super::entities::{Entity, FileScope, ScopeMoment};
use super::environment::{Environment, Language, ScopeAccess};
use super::files::FileReader;
use super::history::Moment;
use super::lower::{self, Mentions};
use super::messages;
use super::preprocess::{Bookmark, FileLog, MAX_ERRORS, Macros, PragmaHistory, Preprocessor};
use super::settings::{Contraction, Settings};
use super::text::{Expansion, File, Keyword, Kind, Loc, Name, Sources, Token, Tokens};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Symbol, Type, Variable};

/// Each costs a copy of all that has been declared.
const MAX_PREAMBLES: usize = 8;

#[derive(Clone)]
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
    /// In the order of the file.
    preambles: Vec<Arc<Preamble>>,
}

/// An outline as it stood after a header that the main file includes.
struct Preamble {
    bookmark: Bookmark,
    draft: Draft,
}

#[derive(Clone)]
pub struct DefinedFunction {
    pub header: FunctionHeader,
    pub pragmas: PragmaHistory,
    pub scope: ScopeMoment,
    /// The macros at its end. A body that is passed over defines none.
    pub macros: Moment,
    /// That of its `{`.
    pub start: Loc,
    pub body: BodyText,
}

#[derive(Clone)]
pub enum BodyText {
    /// Yet to be preprocessed, with the macros of that moment. It ends here.
    Skipped(Loc),
    Tokens(Vec<Token>),
}

#[derive(Clone)]
pub struct DefinedVariable {
    pub variable: Arc<Variable>,
    pub loc: Loc,
    has_initializer: bool,
}

/// The tokens of a declaration or a few, which end in a `;` or in the body of a function.
struct Chunk {
    tokens: Vec<Token>,
    /// The text of a body that was passed over. Its tokens are then just `{}`.
    skipped: Option<Range<Loc>>,
    pragmas: PragmaHistory,
    /// Whether it ends in a `}` that closes nothing.
    has_stray_brace: bool,
}

struct Builder<'a> {
    preprocessor: Preprocessor<'a>,
    draft: Draft,
    preambles: Vec<Arc<Preamble>>,
    wants_preambles: bool,
}

/// What the declarations so far have given.
#[derive(Clone)]
struct Draft {
    contraction: Contraction,
    error_count: usize,
    /// How many messages there were after the last definition of a function.
    settled_messages: usize,
    variable_symbols: FxHashMap<Symbol, usize>,
    kernel_attributes: FxHashMap<Symbol, KernelAttributes>,
    outline: Outline,
}

impl Outline {
    /// `wants_preambles` says whether the file may be outlined again.
    pub fn new(
        main: Arc<File>,
        settings: &Settings,
        language: Arc<Language>,
        files: &FileReader,
        wants_preambles: bool,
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
            preambles: Vec::new(),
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
        let draft = Draft {
            contraction: settings.contraction,
            error_count: 0,
            settled_messages: 0,
            variable_symbols: FxHashMap::default(),
            kernel_attributes: FxHashMap::default(),
            outline,
        };
        Builder { preprocessor, draft, preambles: Vec::new(), wants_preambles }.run()
    }

    /// The outline of another version of the files, with the same settings. `None` unless some
    /// preamble still holds.
    pub fn resumed(&self, main: &Arc<File>, files: &FileReader) -> Option<Outline> {
        let builder = self.preambles.iter().enumerate().rev().find_map(|(index, preamble)| {
            Some(Builder {
                preprocessor: Preprocessor::resume(
                    &preamble.bookmark,
                    main,
                    &self.settings,
                    files,
                )?,
                draft: preamble.draft.clone(),
                preambles: self.preambles[..=index].to_vec(),
                wants_preambles: true,
            })
        });
        builder.map(Builder::run)
    }

    /// How many of its first functions the other has too, in the same places and after the same
    /// declarations.
    pub fn functions_in_common(&self, other: &Outline) -> usize {
        if std::ptr::eq(self, other) {
            return self.functions.len();
        }
        self.shared_preambles(other).last().map_or(0, |last| last.draft.outline.functions.len())
    }

    /// Whether some headers were read once for both.
    pub fn shares_headers_with(&self, other: &Outline) -> bool {
        self.shared_preambles(other).any(|preamble| preamble.bookmark.follows_header())
    }

    fn shared_preambles(&self, other: &Outline) -> impl Iterator<Item = &Preamble> {
        let pairs = self.preambles.iter().zip(&other.preambles);
        pairs.take_while(|(own, others)| Arc::ptr_eq(own, others)).map(|(own, _)| &**own)
    }

    pub fn has_errors(&self) -> bool {
        self.messages.iter().any(Diagnostic::is_error)
    }
}

impl Builder<'_> {
    fn run(mut self) -> Outline {
        let pragmas = PragmaHistory::new(self.preprocessor.pragmas);
        let mut chunk =
            Chunk { tokens: Vec::new(), skipped: None, pragmas, has_stray_brace: false };
        loop {
            self.preprocessor.start_declaration();
            if self.preprocessor.run_to_main_file() {
                self.end_preamble();
                continue;
            }
            let goes_on = self.read(&mut chunk);
            if self.preprocessor.has_stopped() {
                break;
            }
            self.check(&chunk);
            if !goes_on {
                break;
            }
        }
        self.finish()
    }

    fn end_preamble(&mut self) {
        if self.wants_preambles
            && self.preambles.len() < MAX_PREAMBLES
            && !self.preprocessor.is_before_include()
            && let Some(bookmark) = self.preprocessor.bookmark()
        {
            self.preambles.push(Arc::new(Preamble { bookmark, draft: self.draft.clone() }));
        }
    }

    /// Returns whether more may follow.
    fn read(&mut self, chunk: &mut Chunk) -> bool {
        chunk.tokens.clear();
        chunk.skipped = None;
        chunk.pragmas = PragmaHistory::new(self.preprocessor.pragmas);
        chunk.has_stray_brace = false;
        let mut depth = 0;
        let mut is_in_pragma = false;
        let (mut has_parameters, mut has_initializer) = (false, false);
        let last = loop {
            let previous = chunk.tokens.last().map_or(Keyword::None, |it| it.keyword);
            let token = self.preprocessor.read_into(&mut chunk.tokens, &mut chunk.pragmas);
            match token.kind {
                Kind::End => break token,
                _ if depth > 0 => {}
                Kind::Pragma | Kind::PragmaEnd => is_in_pragma = token.kind == Kind::Pragma,
                _ if is_in_pragma => {}
                Kind::Semicolon | Kind::CloseBrace => {
                    chunk.has_stray_brace = token.kind == Kind::CloseBrace;
                    break token;
                }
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
        if last.kind != Kind::End {
            chunk.tokens.push(last.replaced(Kind::End, Name::NONE));
        }
        last.kind != Kind::End
    }

    /// Returns its last token.
    fn read_body(&mut self, brace: Token, chunk: &mut Chunk) -> Token {
        chunk.skipped = self.preprocessor.skip_body(brace);
        if chunk.skipped.is_some() {
            chunk.tokens.push(brace.replaced(Kind::CloseBrace, Name::NONE));
            return brace;
        }
        let mut depth = 1;
        loop {
            let token = self.preprocessor.read_into(&mut chunk.tokens, &mut chunk.pragmas);
            match token.kind {
                Kind::End => return token,
                Kind::OpenBrace => depth += 1,
                Kind::CloseBrace => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                return token;
            }
        }
    }

    fn check(&mut self, chunk: &Chunk) {
        let tokens = Tokens { list: &chunk.tokens, expansions: &self.preprocessor.expansions };
        let Outline { language, scope, .. } = &mut self.draft.outline;
        let environment = Environment::new(language, ScopeAccess::Growing(scope));
        let macros = self.preprocessor.macros();
        let mut checker =
            Checker::new(tokens, environment, &chunk.pragmas, macros, self.draft.contraction);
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
        self.draft.contraction = contraction;
        self.draft.error_count += messages.iter().filter(|it| it.is_error()).count();
        if self.draft.error_count > MAX_ERRORS {
            self.preprocessor.stop_at_limit(chunk.tokens[0], MAX_ERRORS, "errors");
        }
        self.draft.outline.messages.append(&mut messages);
        for (symbol, attributes) in kernel_attributes {
            let known = self.draft.kernel_attributes.entry(symbol).or_default();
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
            self.draft.settled_messages = self.draft.outline.messages.len();
        }
        if chunk.has_stray_brace {
            self.blame_stray_brace(chunk);
        }
    }

    /// What stands since the last function was most likely meant for a body. Its first error will do.
    fn blame_stray_brace(&mut self, chunk: &Chunk) {
        let messages = &mut self.draft.outline.messages;
        let recent = messages.split_off(self.draft.settled_messages);
        let brace =
            Loc::place(chunk.tokens[chunk.tokens.len() - 2].site(&self.preprocessor.expansions));
        if let Some(mut first) = recent.into_iter().find(Diagnostic::is_error) {
            if first.place != brace {
                first = first.related(brace, "this closes nothing");
            }
            messages.push(first.help("a `{` may be missing before this, or a `}` be too many"));
        }
        self.draft.settled_messages = messages.len();
    }

    fn add_variables(
        &mut self,
        mentions: Mentions,
        start: Loc,
        has_initializer: impl Fn(Symbol) -> bool,
    ) {
        let outline = &mut self.draft.outline;
        for placed in mentions.variables {
            let name = placed.variable.name;
            let new = DefinedVariable {
                variable: placed.variable,
                loc: start + placed.offset,
                has_initializer: has_initializer(name),
            };
            let index = *self.draft.variable_symbols.entry(name).or_insert(outline.variables.len());
            match outline.variables.get_mut(index) {
                None => outline.variables.push(new),
                Some(old) if old.has_initializer && new.has_initializer => {
                    outline.messages.push(redefinition(name, new.loc, old.loc))
                }
                Some(old) if !old.has_initializer => *old = new,
                Some(_) => {}
            }
        }
        outline.externs.extend(mentions.externs);
        outline.types.extend(mentions.types);
    }

    fn add_function(&mut self, Definition { header, body }: Definition, chunk: &Chunk) {
        let outline = &mut self.draft.outline;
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
        let pragmas = chunk.pragmas.since(body.start);
        // The chunk ends in `{`, `}` and its end.
        let is_last = body.start as usize + 3 == chunk.tokens.len();
        let body = match chunk.skipped.as_ref().filter(|_| is_last) {
            Some(text) => BodyText::Skipped(text.end),
            None => {
                let mut own = chunk.tokens[body.start as usize..body.end as usize].to_vec();
                own.push(own[own.len() - 1].replaced(Kind::End, Name::NONE));
                BodyText::Tokens(own)
            }
        };
        outline.functions.push(DefinedFunction {
            header,
            pragmas,
            scope: outline.scope.moment(),
            macros: self.preprocessor.moment(),
            start,
            body,
        });
    }

    /// Gives each function what its other declarations say of it, even later ones.
    fn finish(mut self) -> Outline {
        let mut outline = self.draft.outline;
        for DefinedFunction { header, .. } in &mut outline.functions {
            let symbol = header.callee.symbol;
            if let Some(Entity::Functions(all)) =
                outline.scope.names.get(header.callee.name, Moment::NOW).map(|it| it.meaning)
            {
                header.callee.traits |=
                    all.iter().filter(|it| it.symbol == symbol).map(|it| it.traits).collect();
            }
            header.kernel = self.draft.kernel_attributes.get(&symbol).copied().unwrap_or_default();
        }
        let (tables, files) = self.preprocessor.take_tables();
        (outline.sources, outline.macros, outline.files) = (tables.sources, tables.macros, files);
        outline.expansions = self.preprocessor.expansions;
        outline.messages.append(&mut self.preprocessor.messages);
        outline.preambles = self.preambles;
        outline.is_positional = self.preprocessor.is_positional;
        outline
    }
}

fn redefinition(name: impl std::fmt::Display, new: Loc, old: Loc) -> Diagnostic {
    messages::error(Loc::place(new..new), format!("`{name}` is already defined"))
        .related(Loc::place(old..old), "the earlier definition")
}
