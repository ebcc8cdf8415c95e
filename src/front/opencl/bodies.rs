//! Checking and lowering one body, and telling whether an earlier result still holds.
//!
//! A result holds while the body's text and header are the same, each word in it means what it did, and
//! each struct that it looked into is laid out as it was.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use tracing::info_span;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::check::{Checker, FunctionHeader};
use super::edits::Unit;
use super::entities::Entity;
use super::environment::{Environment, ScopeAccess};
use super::interned::Interned;
use super::lower::{self, LoweredFunction};
use super::outline::{BodyText, DefinedFunction};
use super::preprocess::{DefinedMacros, PragmaHistory, Preprocessor};
use super::shared::BodyKey;
use super::text::{Kind, Loc, Name, Tokens};
use super::types::{Record, RecordId, Ty};
use crate::diagnostic::{Diagnostic, LIMIT};
use crate::ir::Function;

/// What came of a body.
pub struct Body {
    digest: u128,
    header: FunctionHeader,
    pragmas: PragmaHistory,
    words: Box<[(Name, Meaning)]>,
    records: Box<[(RecordId, Option<Interned<Record>>)]>,
    /// Whether it used the number of a line.
    is_positional: bool,
    /// Whether it was to be lowered, which may have messages of its own.
    was_needed: bool,
    /// Their places are those of the unit that it was checked in.
    pub messages: Vec<Diagnostic>,
    /// The one among them with which the preprocessor gave up at a limit.
    pub refusal: Option<Diagnostic>,
    /// `None` if it was only checked, or has errors.
    pub lowered: Option<LoweredFunction>,
    /// For a kernel that is called.
    pub callable_copy: OnceLock<Arc<Function>>,
    without_code: OnceLock<Arc<Body>>,
}

/// All that a word can stand for outside a body.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Meaning {
    /// The text of its macro's definition.
    definition: Name,
    entity: Option<Entity>,
    tag: Option<Ty>,
}

/// One function of a unit.
#[derive(Clone, Copy)]
pub struct BodySource<'a> {
    unit: &'a Unit,
    index: usize,
    function: &'a DefinedFunction,
}

impl Body {
    /// Each word that it has, once its macros are expanded.
    pub fn words(&self) -> impl Iterator<Item = Name> {
        self.words.iter().map(|&(word, _)| word)
    }

    /// Whether it says nothing of positions, and so may serve another version of the file.
    fn is_portable(&self) -> bool {
        self.messages.is_empty() && !self.is_positional
    }

    /// Whether it has the code and just the messages that checking it gives, or also lowering it.
    fn serves(&self, lowers: bool) -> bool {
        self.was_needed == lowers || self.was_needed && self.messages.is_empty()
    }

    /// As if it had only been checked. It may have been lowered for another unit.
    pub fn without_code(self: &Arc<Body>) -> Arc<Body> {
        if self.lowered.is_none() {
            return self.clone();
        }
        let copy = || Body {
            digest: self.digest,
            header: self.header.clone(),
            pragmas: self.pragmas.clone(),
            words: self.words.clone(),
            records: self.records.clone(),
            is_positional: self.is_positional,
            was_needed: false,
            messages: self.messages.clone(),
            refusal: None,
            lowered: None,
            callable_copy: OnceLock::new(),
            without_code: OnceLock::new(),
        };
        self.without_code.get_or_init(|| Arc::new(copy())).clone()
    }

    /// Roughly what it takes in memory.
    pub fn bytes(&self) -> usize {
        let insts = self.lowered.as_ref().map_or(0, |lowered| lowered.offsets.len());
        1024 + size_of_val(&*self.words) + 72 * insts
    }
}

impl<'a> BodySource<'a> {
    pub fn new(unit: &'a Unit, index: usize) -> BodySource<'a> {
        BodySource { unit, index, function: &unit.outline.functions[index] }
    }

    /// Where the offsets of its instructions count from.
    pub fn start(self) -> Loc {
        self.skipped_text().map_or(self.function.start, |text| text.start)
    }

    fn skipped_text(self) -> Option<Range<Loc>> {
        match (&self.unit.edited, &self.function.body) {
            (Some((edited, text)), _) if *edited == self.index => Some(text.clone()),
            (_, BodyText::Skipped(end)) => Some(self.function.start..*end),
            _ => None,
        }
    }

    /// Roughly how much work it is.
    pub fn size(self) -> usize {
        match &self.function.body {
            BodyText::Skipped(end) => end.relative_to(self.function.start) as usize,
            BodyText::Tokens(tokens) => 4 * tokens.len(),
        }
    }

    fn digest(self) -> u128 {
        if let Some(text) = self.skipped_text() {
            let (file, start) = self.unit.sources.split(text.start);
            return xxh3_128(
                &self.unit.sources.file(file).text[start..]
                    [..text.end.relative_to(text.start) as usize],
            );
        }
        let mut hasher = Xxh3::with_seed(1);
        let tokens = self.own_tokens();
        for (token, index) in tokens.list.iter().zip(0..) {
            let site = tokens.site(index).relative_to(self.function.start);
            let words = [token.kind as u32, token.name.index() as u32, site];
            hasher.update(words.map(u32::to_le_bytes).as_flattened());
        }
        hasher.digest128()
    }

    fn own_tokens(self) -> Tokens<'a> {
        let list =
            if let BodyText::Tokens(tokens) = &self.function.body { &tokens[..] } else { &[] };
        Tokens { list, expansions: &self.unit.outline.expansions }
    }

    #[inline]
    fn meaning(self, word: Name) -> Meaning {
        let (outline, moment) = (&*self.unit.outline, self.function.scope);
        let definition = match self.function.body {
            BodyText::Skipped(_) => outline
                .macros
                .get(word, self.function.macros)
                .and_then(|it| Some(it.as_ref()?.text)),
            BodyText::Tokens(_) => None,
        };
        Meaning {
            definition: definition.unwrap_or(Name::NONE),
            entity: outline.scope.names.get(word, moment.names).map(|it| it.meaning),
            tag: outline.scope.tags.get(word, moment.tags).map(|it| it.meaning),
        }
    }

    /// Whether a result holds that was made from this very text, in this place and after the same
    /// declarations. Later ones may add to a function's header.
    pub fn keeps(self, body: &Body, lowers: bool) -> bool {
        body.serves(lowers) && !body.is_positional && body.header == self.function.header
    }

    /// Whether it would give a result that was made from the same text, under the same rules.
    fn gives(self, body: &Body, lowers: bool) -> bool {
        let (function, scope) = (self.function, &self.unit.outline.scope);
        body.is_portable()
            && body.serves(lowers)
            && (&body.header, &body.pragmas) == (&function.header, &function.pragmas)
            && body.words.iter().all(|&(word, meaning)| self.meaning(word) == meaning)
            && body.records.iter().all(|&(id, record)| scope.record(id, function.scope) == record)
    }

    /// Why an earlier result does not hold, in words.
    pub fn change_since(self, body: &Body) -> String {
        let (function, scope) = (self.function, &self.unit.outline.scope);
        let changed_words = body.words.iter().filter(|&&(word, was)| self.meaning(word) != was);
        // The words are in no fixed order.
        let changed_word = changed_words.min_by_key(|(word, _)| word.bytes());
        if body.digest != self.digest() {
            "its text changed".into()
        } else if let Some(&(word, was)) = changed_word {
            let is_macro = self.meaning(word).definition != was.definition;
            format!("the {} `{word}` changed", if is_macro { "macro" } else { "declaration of" })
        } else if body.records.iter().any(|&(id, was)| scope.record(id, function.scope) != was) {
            "a struct that it uses changed".into()
        } else if body.header != function.header {
            "its own declaration changed".into()
        } else if body.pragmas != function.pragmas {
            "a pragma before it changed".into()
        } else if !body.is_portable() {
            "it has messages or uses `__LINE__`, and may have moved".into()
        } else {
            "it is now called".into()
        }
    }

    /// Its `earlier` result or one from another module of the batch, if that holds here.
    pub fn known_result(self, earlier: Option<&Arc<Body>>, lowers: bool) -> Option<Arc<Body>> {
        match (earlier, &self.unit.shared) {
            (Some(body), _) if body.digest == self.digest() && self.gives(body, lowers) => {
                Some(body.clone())
            }
            (_, Some(shared)) => shared.body(self.key(self.digest()), |it| self.gives(it, lowers)),
            _ => None,
        }
    }

    /// Checks it, and offers the result to the other modules of the batch.
    pub fn new_result(self, lowers: bool) -> Arc<Body> {
        let body = Arc::new(self.compile(lowers));
        if let Some(shared) = self.unit.shared.as_ref().filter(|_| body.is_portable()) {
            shared.add_body(self.key(body.digest), &body);
        }
        body
    }

    fn key(self, digest: u128) -> BodyKey {
        BodyKey::new(&self.unit.outline.language, self.function.header.callee.symbol, digest)
    }

    fn compile(self, lowers: bool) -> Body {
        let (outline, function) = (&*self.unit.outline, self.function);
        let _span = info_span!("parse", function = %function.header.callee.symbol).entered();
        let (BodyText::Skipped(_), Some(text)) = (&function.body, self.skipped_text()) else {
            let tokens = self.own_tokens();
            let words =
                tokens.list.iter().filter(|token| token.is_identifier()).map(|token| token.name);
            return self.check(tokens, words.collect(), &function.pragmas, lowers);
        };
        let mut list = Vec::with_capacity(text.end.relative_to(text.start) as usize / 3);
        let mut preprocessor = Preprocessor::of_body(
            text,
            &outline.settings,
            &self.unit.sources,
            &outline.macros,
            function.macros,
            *function.pragmas.at(0),
        );
        let span = info_span!("preprocess").entered();
        let mut pragmas = function.pragmas.clone();
        while preprocessor.read_into(&mut list, &mut pragmas).kind != Kind::End {}
        drop(span);
        // What the parser would say of the tokens that are left after a mistake only confuses.
        if preprocessor.messages.iter().any(Diagnostic::is_error) {
            list.drain(1..list.len() - 1);
            list.insert(1, list[0].replaced(Kind::CloseBrace, Name::NONE));
        }
        let (words, is_sound) =
            (preprocessor.take_words(), !preprocessor.messages.iter().any(Diagnostic::is_error));
        let tokens = Tokens { list: &list, expansions: &preprocessor.expansions };
        let mut body = self.check(tokens, words, &pragmas, lowers && is_sound);
        body.refusal = preprocessor.messages.iter().find(|it| it.code == LIMIT).cloned();
        body.messages.append(&mut preprocessor.messages);
        body.is_positional = preprocessor.is_positional;
        body.was_needed = lowers;
        body
    }

    fn check(
        self,
        tokens: Tokens,
        words: FxHashSet<Name>,
        pragmas: &PragmaHistory,
        lowers: bool,
    ) -> Body {
        let (outline, header) = (&*self.unit.outline, &self.function.header);
        let environment = Environment::new(
            &outline.language,
            ScopeAccess::Frozen(&outline.scope, self.function.scope),
        );
        let macros = DefinedMacros { history: &outline.macros, moment: self.function.macros };
        let mut checker = Checker::new(tokens, environment, pragmas, macros, header.contraction);
        let block = checker.body(header);
        let Checker { environment, tree, mut messages, .. } = checker;
        let has_errors = |messages: &[Diagnostic]| messages.iter().any(Diagnostic::is_error);
        let block = block.filter(|_| lowers && !has_errors(&messages));
        let lowered = block.map(|block| {
            lower::function(header, &block, &tree, tokens, &environment, pragmas, &mut messages)
        });
        Body {
            digest: self.digest(),
            header: header.clone(),
            pragmas: self.function.pragmas.clone(),
            words: words.into_iter().map(|word| (word, self.meaning(word))).collect(),
            records: environment.seen_records.take().into_iter().collect(),
            is_positional: false,
            was_needed: lowers,
            refusal: None,
            lowered: lowered.filter(|_| !has_errors(&messages)),
            messages,
            callable_copy: OnceLock::new(),
            without_code: OnceLock::new(),
        }
    }
}
