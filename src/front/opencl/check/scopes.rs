//! Declaring names, and looking them up.

use rustc_hash::FxHashMap;

use super::Checker;
use super::tags::Enumerator;
use crate::diagnostic::Diagnostic;
use crate::front::opencl::entities::{Declared, Entity, TypePart, TypeSource};
use crate::front::opencl::environment::ScopeAccess;
use crate::front::opencl::messages::Warning;
use crate::front::opencl::text::{Loc, Name};
use crate::front::opencl::tree::{Local, LocalId, Span, TokenIndex};
use crate::front::opencl::types::{Layouts, Ty};

/// Those that are suggested for an unknown name.
const MISTYPED_KEYWORDS: &[&str] = &[
    "const",
    "constant",
    "continue",
    "double",
    "float",
    "global",
    "inline",
    "kernel",
    "local",
    "private",
    "restrict",
    "return",
    "short",
    "sizeof",
    "static",
    "struct",
    "switch",
    "typedef",
    "unsigned",
    "void",
    "volatile",
    "while",
    "__constant",
    "__global",
    "__kernel",
    "__local",
];

/// The scopes within a function or a prototype.
#[derive(Default)]
pub struct Scopes {
    names: Bindings<Entity>,
    tags: Bindings<Ty>,
    /// How many of each there were when each open scope began.
    starts: Vec<(usize, usize)>,
}

struct Bindings<T> {
    stack: Vec<Binding<T>>,
    innermost: FxHashMap<Name, usize>,
}

struct Binding<T> {
    name: Name,
    declared: Declared<T>,
    hidden: Option<usize>,
}

impl<T> Default for Bindings<T> {
    fn default() -> Bindings<T> {
        Bindings { stack: Vec::new(), innermost: FxHashMap::default() }
    }
}

impl<T: Copy> Bindings<T> {
    fn add(&mut self, name: Name, declared: Declared<T>) {
        let hidden = self.innermost.insert(name, self.stack.len());
        self.stack.push(Binding { name, declared, hidden });
    }

    /// Among those from `start` on.
    #[inline]
    fn get(&self, name: Name, start: usize) -> Option<Declared<T>> {
        self.innermost
            .get(&name)
            .filter(|&&index| index >= start)
            .map(|&index| self.stack[index].declared)
    }

    fn truncate(&mut self, length: usize) {
        for Binding { name, hidden, .. } in self.stack.drain(length..).rev() {
            match hidden {
                Some(index) => self.innermost.insert(name, index),
                None => self.innermost.remove(&name),
            };
        }
    }
}

impl Checker<'_> {
    /// Runs a step in a scope of its own.
    pub(super) fn scoped<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let start = (self.scopes.names.stack.len(), self.scopes.tags.stack.len());
        self.scopes.starts.push(start);
        let result = step(self);
        self.scopes.starts.pop();
        let (names, tags) = start;
        if self.pragma_state().warnings.wants(Warning::UnusedVariable) {
            self.warn_of_unused(names);
        }
        self.scopes.names.truncate(names);
        self.scopes.tags.truncate(tags);
        result
    }

    fn warn_of_unused(&mut self, start: usize) {
        for index in start..self.scopes.names.stack.len() {
            if let Entity::Local(id) = self.scopes.names.stack[index].declared.meaning
                && !self.tree[id].is_used
                && !self.tree[id].ty.is_error()
            {
                let (name, token) = (self.tree[id].name, self.tree[id].token);
                self.warn(
                    Warning::UnusedVariable,
                    Span::of(token),
                    format!("`{name}` is never used"),
                );
            }
        }
    }

    /// 0 outside functions, and 1 directly in a function's body.
    pub(super) fn scope_depth(&self) -> usize {
        self.scopes.starts.len()
    }

    #[inline]
    pub(super) fn look_up(&self, name: Name) -> Option<Entity> {
        match self.declaration_of(name) {
            Some(declared) => Some(declared.meaning),
            None => super::predeclared::lacked(name, self.rules),
        }
    }

    #[inline]
    pub(super) fn declaration_of(&self, name: Name) -> Option<Declared<Entity>> {
        self.scopes.names.get(name, 0).or_else(|| self.in_file_scope(name))
    }

    #[inline]
    pub(super) fn in_file_scope(&self, name: Name) -> Option<Declared<Entity>> {
        let (scope, moment) = self.environment.scope();
        scope.names.get(name, moment.names).copied()
    }

    pub(super) fn in_innermost_scope(&self, name: Name) -> Option<Declared<Entity>> {
        match self.scopes.starts.last() {
            Some(&(start, _)) => self.scopes.names.get(name, start),
            None => self.in_file_scope(name),
        }
    }

    /// `is_innermost` leaves out the outer scopes.
    pub(super) fn look_up_tag(&self, name: Name, is_innermost: bool) -> Option<Declared<Ty>> {
        let (scope, moment) = self.environment.scope();
        match self.scopes.starts.last() {
            Some(&(_, start)) if is_innermost => self.scopes.tags.get(name, start),
            _ => {
                self.scopes.tags.get(name, 0).or_else(|| scope.tags.get(name, moment.tags).copied())
            }
        }
    }

    pub(super) fn declare(&mut self, name: Name, meaning: Entity, loc: Loc) {
        match &mut self.environment.access {
            ScopeAccess::Growing(scope) if self.scopes.starts.is_empty() => {
                scope.names.set(name, Declared { meaning, loc });
            }
            _ => self.scopes.names.add(name, Declared { meaning, loc }),
        }
    }

    /// Adds a variable in private memory, whose name is that token.
    pub(super) fn declare_local(&mut self, token: TokenIndex, ty: Ty) -> LocalId {
        let id = LocalId(self.tree.locals.len() as u32);
        let (name, align) = (self.token_at(token).name, self.environment.align(ty));
        self.tree.locals.push(Local { name, ty, align, token, value: None, is_used: false });
        self.declare_new(token, Entity::Local(id));
        id
    }

    /// Declares a name that its scope must not have yet.
    pub(super) fn declare_new(&mut self, token: TokenIndex, meaning: Entity) {
        let name = self.token_at(token).name;
        if let Some(earlier) = self.in_innermost_scope(name).filter(|it| !is_undeclared(it.meaning))
            && !self.has_erred()
        {
            self.conflict(token, format!("`{name}` is already declared"), earlier.loc);
        }
        self.declare(name, meaning, self.tokens.site(token));
    }

    pub(super) fn declare_tag(&mut self, token: TokenIndex, meaning: Ty) {
        let (name, loc) = (self.token_at(token).name, self.tokens.site(token));
        match &mut self.environment.access {
            // A tag that a prototype first names is taken for the file's, as its author meant.
            ScopeAccess::Growing(scope) => scope.tags.set(name, Declared { meaning, loc }),
            ScopeAccess::Frozen(..) => self.scopes.tags.add(name, Declared { meaning, loc }),
        }
    }

    /// Notes for `-g` that this token defines a type or a member.
    pub(super) fn note_definition(
        &mut self,
        part: TypePart,
        token: TokenIndex,
        constants: &[Enumerator],
    ) {
        if !self.rules.has_debug_info {
            return;
        }
        let constants =
            constants.iter().map(|it| (self.token_at(it.token).name, it.value)).collect();
        let declared =
            Declared { meaning: TypeSource { part, constants }, loc: self.tokens.site(token) };
        match &mut self.environment.access {
            ScopeAccess::Growing(scope) => scope.type_sources.push(declared),
            ScopeAccess::Frozen(..) => self.tree.type_sources.push(declared),
        }
    }

    pub(super) fn conflict(&mut self, token: TokenIndex, text: String, earlier: Loc) {
        let message = self.message(Span::of(token), text);
        self.report(
            message.related(Loc::place(earlier..earlier), "the earlier declaration"),
            token,
        );
    }

    /// Adds the visible name that is nearest to a mistyped one, of the macros and what `is_fit` accepts.
    pub(super) fn with_guess(
        &self,
        message: Diagnostic,
        typed: Name,
        is_fit: fn(Entity) -> bool,
    ) -> Diagnostic {
        let (scope, moment) = self.environment.scope();
        let local = self.scopes.names.stack.iter().rev().map(|binding| binding.name);
        let visible = local.chain(scope.names.names(moment.names));
        let is_fit = |meaning| is_fit(meaning) && !is_undeclared(meaning);
        let keywords = MISTYPED_KEYWORDS.iter().copied().map(Name::new);
        let declared = visible.filter(|&name| self.look_up(name).is_some_and(is_fit));
        let macros = self.macros.names().filter(|&name| name != typed);
        with_nearest(message, typed, declared.chain(keywords).chain(macros))
    }
}

/// A name that was reported as unknown gets this meaning, so that it is reported only once.
pub const UNDECLARED: Entity =
    Entity::Enumerator(crate::front::opencl::tree::Number::Float(0), Ty::ERROR);

fn is_undeclared(meaning: Entity) -> bool {
    meaning == UNDECLARED
}

/// The first of the nearest names, if it differs in at most a third.
pub fn nearest(typed: Name, names: impl Iterator<Item = Name>) -> Option<Name> {
    let typed = typed.text();
    let most = typed.len().div_ceil(3).min(typed.len() - 1);
    let near = names.filter(|name| name.bytes().len().abs_diff(typed.len()) <= most);
    // Each letter that only one of the two has takes an edit, and this is much quicker to count.
    let letters = |text: &[u8]| text.iter().fold(0u64, |set, byte| set | 1 << (byte % 64));
    let own = letters(typed.as_bytes());
    let near = near.filter(|name| {
        let other = letters(name.bytes());
        (own & !other).count_ones().max((other & !own).count_ones()) as usize <= most
    });
    let distances = near.map(|name| (strsim::osa_distance(&typed, &name.text()), name));
    let (distance, name) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= most).then_some(name)
}

/// Suggests that name.
pub fn with_nearest(
    message: Diagnostic,
    typed: Name,
    names: impl Iterator<Item = Name>,
) -> Diagnostic {
    match nearest(typed, names) {
        Some(name) => message.help(format!("did you mean `{name}`?")),
        None => message,
    }
}
