//! Causes as data, and in words.

use std::sync::Arc;

use crate::ir::Symbol;

/// How many links a sentence spells out.
const LINKS_SHOWN: usize = 6;

/// Why a build did what it did. Both lists are in the order of the module.
#[derive(Default)]
pub struct Why {
    /// One for each function on which some pass really ran.
    pub causes: Vec<(Symbol, Cause)>,
    /// The recompiled functions beyond which a change did not spread.
    pub stops: Vec<(Symbol, Stop)>,
}

/// A chain from a function, through what it uses, to what changed.
#[derive(Clone)]
pub struct Cause {
    pub root: Root,
    /// The global at the end of the chain, of which `root` is true.
    pub culprit: Option<Symbol>,
    chain: Option<Arc<Chain>>,
    length: usize,
}

/// Callers share the chains of their callees.
struct Chain {
    link: Link,
    rest: Option<Arc<Chain>>,
}

/// One use of a fact about another global, or about the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub fact: Fact,
    pub subject: Option<Symbol>,
}

/// What a query knows of its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    /// The global as it was read.
    Input,
    /// The function after some pass.
    Code,
    /// The optimised function, which a caller looked at and did not inline.
    Body,
    Inlined,
    Effects,
    Inlinable,
    Signature,
    ImplicitArguments,
    Phases,
    Pointers,
    /// The spaces of all its pointers, of which callers see only the summary.
    Analysis,
    /// The function of the input that a copy for OpenCL 1.2 was made of.
    Original,
}

/// Where a chain ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Root {
    FirstBuild,
    /// Earlier builds were only checks, failed, or found the function in the cache.
    NotCompiledBefore,
    /// The disk cache has no result for this body.
    NotCached,
    /// It is not what it was when the caller's result went into the disk cache.
    UnlikeCached,
    Added,
    Removed,
    /// Its callers decide whether it is needed, and for which address spaces it is copied.
    Program,
    Body,
    /// The signature, the attributes or the linkage.
    Header,
    /// What Intel's metadata says of the function.
    Role,
    /// A variable's type, initialiser or attributes.
    Definition,
    /// Which functions it is recursive with.
    Cycle,
    /// Whether its address is taken, or it is called through the stack.
    Uses,
    /// An option or a property of the module, in words.
    Setting(Arc<str>),
    /// The result of a pass that panicked is not kept.
    Fault,
    /// A query read something that the journal does not know of.
    Unknown,
}

/// Why a change went no further than some function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// That pass gave the result that it gave before.
    SameAfter(&'static str),
    /// The function changed, but other functions use only these facts, which did not.
    SameFacts(Vec<Fact>),
}

impl Cause {
    pub(super) fn new(root: Root, culprit: Option<Symbol>) -> Cause {
        Cause { root, culprit, chain: None, length: 0 }
    }

    pub(super) fn through(self, link: Link) -> Cause {
        let chain = Some(Arc::new(Chain { link, rest: self.chain }));
        Cause { chain, length: self.length + 1, ..self }
    }

    pub(super) fn with_first(&self, fact: Fact) -> Cause {
        let chain = self.chain.as_ref().map(|first| {
            Arc::new(Chain { link: Link { fact, ..first.link }, rest: first.rest.clone() })
        });
        Cause { chain, ..self.clone() }
    }

    /// The links, from the function to the culprit.
    pub fn links(&self) -> impl Iterator<Item = Link> {
        std::iter::successors(self.chain.as_deref(), |chain| chain.rest.as_deref())
            .map(|chain| chain.link)
    }

    /// As in "`k` inlines `mix`, whose body changed".
    pub fn sentence(&self, function: Symbol) -> String {
        let shown = if self.length > LINKS_SHOWN + 1 { LINKS_SHOWN } else { self.length };
        let mut clauses: Vec<String> = self.links().take(shown).map(Link::words).collect();
        if shown < self.length {
            let count = self.length - shown - 1;
            let end = quoted(self.culprit);
            clauses.push(format!("depends through {count} more on {end}"));
        }
        if clauses.is_empty() {
            return self.root.said_of(Some(function));
        }
        let end = match self.root.words() {
            Words::Part(part) => format!("whose {part} changed"),
            Words::Predicate(predicate) => format!("which {predicate}"),
        };
        format!("`{function}` {}, {end}", clauses.join(", which "))
    }

    /// The root alone, in words that are the same for all that it caused.
    pub fn summary(&self) -> String {
        match &self.root {
            Root::FirstBuild => "the first build".into(),
            Root::NotCompiledBefore => "not compiled this far before".into(),
            Root::NotCached => "not in the cache".into(),
            Root::Setting(setting) => format!("a change to {setting}"),
            root => root.said_of(self.culprit),
        }
    }
}

/// Dropping link by link, as a chain is as long as calls are deep.
impl Drop for Chain {
    fn drop(&mut self) {
        while let Some(mut next) = self.rest.take().and_then(Arc::into_inner) {
            self.rest = next.rest.take();
        }
    }
}

fn quoted(name: Option<Symbol>) -> String {
    name.map_or("the module".into(), |name| format!("`{name}`"))
}

impl Link {
    fn words(self) -> String {
        let subject = quoted(self.subject);
        match self.fact {
            Fact::Input => format!("refers to {subject}"),
            Fact::Body => format!("considers inlining {subject}"),
            Fact::Inlined => format!("inlines {subject}"),
            Fact::Original => format!("is a copy of {subject}"),
            fact => format!("uses the {} of {subject}", fact.noun()),
        }
    }
}

impl Fact {
    pub fn noun(self) -> &'static str {
        match self {
            Fact::Input => "declaration",
            Fact::Code => "code",
            Fact::Body => "body",
            Fact::Inlined => "inlined body",
            Fact::Effects => "memory effects",
            Fact::Inlinable => "inlining summary",
            Fact::Signature => "signature",
            Fact::ImplicitArguments => "implicit arguments",
            Fact::Phases => "phase signature",
            Fact::Pointers => "pointer summary",
            Fact::Analysis => "pointer analysis",
            Fact::Original => "original",
        }
    }
}

enum Words {
    /// What changed.
    Part(&'static str),
    Predicate(String),
}

impl Root {
    /// A stable name in kebab case.
    pub fn code(&self) -> &'static str {
        match self {
            Root::FirstBuild => "first-build",
            Root::NotCompiledBefore => "not-compiled-before",
            Root::NotCached => "not-cached",
            Root::UnlikeCached => "unlike-cached",
            Root::Added => "added",
            Root::Removed => "removed",
            Root::Program => "program",
            Root::Body => "body",
            Root::Header => "header",
            Root::Role => "metadata",
            Root::Definition => "definition",
            Root::Cycle => "recursion",
            Root::Uses => "uses",
            Root::Setting(_) => "setting",
            Root::Fault => "fault",
            Root::Unknown => "unknown",
        }
    }

    /// Whether there was no earlier result.
    pub fn is_first(&self) -> bool {
        matches!(self, Root::FirstBuild | Root::NotCompiledBefore)
    }

    /// Whether it is a change to one global.
    pub fn is_edit(&self) -> bool {
        use Root::*;
        matches!(self, Added | Removed | Program | Body | Header | Role | Definition | Cycle | Uses)
    }

    fn words(&self) -> Words {
        Words::Predicate(match self {
            Root::Body => return Words::Part("body"),
            Root::Header => return Words::Part("signature, attributes or linkage"),
            Root::Role => return Words::Part("Intel metadata"),
            Root::Definition => return Words::Part("definition"),
            Root::Cycle => return Words::Part("cycle of recursive calls"),
            Root::FirstBuild => "is in the first build".into(),
            Root::NotCompiledBefore => "was not compiled this far before".into(),
            Root::NotCached => "is not in the cache".into(),
            Root::UnlikeCached => "differs from what the cached result was made with".into(),
            Root::Added => "is new".into(),
            Root::Removed => "was removed".into(),
            Root::Program => "is used differently by the rest of the program".into(),
            Root::Uses => "is now called, or has its address taken, in another way".into(),
            Root::Setting(setting) => format!("depends on {setting}, which changed"),
            Root::Fault => "made a pass panic".into(),
            Root::Unknown => "depends on something else that changed".into(),
        })
    }

    fn said_of(&self, subject: Option<Symbol>) -> String {
        match self.words() {
            Words::Part(part) => format!("the {part} of {} changed", quoted(subject)),
            Words::Predicate(predicate) => format!("{} {predicate}", quoted(subject)),
        }
    }
}

impl Stop {
    pub fn sentence(&self, function: Symbol) -> String {
        match self {
            Stop::SameAfter(pass) => format!("`{function}` comes out of `{pass}` as it did before"),
            Stop::SameFacts(facts) => {
                let facts: Vec<_> = facts.iter().map(|fact| fact.noun()).collect();
                let facts = facts.join(" and ");
                format!("`{function}` changed, but not what its callers use: its {facts}")
            }
        }
    }
}
