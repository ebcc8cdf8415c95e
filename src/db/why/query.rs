//! How queries and inputs tell the journal what they read.

use std::any::Any;
use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::{Cause, Fact, Link};
use crate::db::inputs::Settings;
use crate::db::{Database, Global};
use crate::ir::{Signature, Symbol};
use crate::passes::spaces::{Instance, Purpose, Variant};

/// Makes a tracked function known to the journal. Every query on which a pass can depend needs it:
///
/// ```text
/// #[apply(query!)]
/// #[fact(Effects)]
/// #[salsa::tracked(returns(copy))]
/// fn effects(db: &dyn Database, input: Global) -> Effects { ... }
/// ```
macro_rules! query {
    (
        $(#[doc = $doc:literal])* #[fact($fact:ident)] #[salsa::tracked $((returns($copy:ident)))?]
        $vis:vis fn $name:ident($db:ident: &dyn Database $(, $arg:ident: $ty:ty)* $(,)?)
            -> $result:ty $body:block
    ) => {
        $(#[doc = $doc])*
        $vis fn $name($db: &dyn Database $(, $arg: $ty)*) -> query!(@returned $($copy)?, $result) {
            #[allow(unused_variables, reason = "salsa wants an input among the arguments")]
            fn query_body($db: &dyn Database $(, $arg: $ty)*) -> $result $body
            {
                #[salsa::tracked $((returns($copy)))?]
                fn $name($db: &dyn Database $(, $arg: $ty)*) -> $result {
                    let key = $db.shared().has_journal().then(|| query!(@key $name $(, $arg)*));
                    let fact = $crate::db::Fact::$fact;
                    $crate::db::why::derive($db, key, fact, || query_body($db $(, $arg)*))
                }
                $crate::db::why::read($db, || query!(@key $name $(, $arg)*));
                $name($db $(, $arg)*)
            }
        }
    };
    (@returned copy, $result:ty) => { $result };
    (@returned, $result:ty) => { &$result };
    (@key $name:ident $(, $arg:ident)*) => {
        $crate::db::why::Key::new(stringify!($name))$(.with(&$arg))*
    };
}
pub(in crate::db) use query;

/// A query or a field of an input, with its arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub(super) what: &'static str,
    pub(super) input: Option<Global>,
    pub(super) name: Option<Symbol>,
    /// A position, or the digest of another argument.
    pub(super) number: u64,
}

/// What a query reads if it caught a panic. It changes in each revision.
pub const FAULT: Key = Key::new("fault");

impl Key {
    pub const fn new(what: &'static str) -> Key {
        Key { what, input: None, name: None, number: 0 }
    }

    /// Which input stands for a name.
    pub fn lookup(name: Symbol) -> Key {
        Key::new("lookup").with(&name)
    }

    pub fn with(mut self, part: &impl Part) -> Key {
        part.add_to(&mut self);
        self
    }
}

/// An argument of a query.
pub trait Part: Hash {
    fn add_to(&self, key: &mut Key) {
        key.number = BuildHasherDefault::<DefaultHasher>::new().hash_one((key.number, self));
    }
}

impl Part for Signature {}
impl Part for Purpose {}
impl Part for Instance {}
impl Part for Variant {}
impl Part for usize {}

impl Part for Settings {
    fn add_to(&self, _: &mut Key) {}
}

impl Part for Global {
    fn add_to(&self, key: &mut Key) {
        key.input = Some(*self);
    }
}

impl Part for Symbol {
    fn add_to(&self, key: &mut Key) {
        key.name = Some(*self);
    }
}

/// A query that is running.
pub struct Frame {
    pub key: Key,
    pub fact: Fact,
    pub subject: Option<Symbol>,
    pub cause: Cause,
    pub reads: Vec<Key>,
    /// The pass that it ran, and the name of the result.
    pub run: Option<(&'static str, Symbol)>,
}

thread_local! {
    static FRAMES: RefCell<Vec<Frame>> = const { RefCell::new(Vec::new()) };
}

fn with_frame(change: impl FnOnce(&mut Frame)) {
    FRAMES.with_borrow_mut(|frames| frames.last_mut().map(change));
}

#[inline]
pub fn read(db: &dyn Database, key: impl FnOnce() -> Key) {
    if db.shared().has_journal() {
        with_frame(|frame| frame.reads.push(key()));
    }
}

/// Runs the body of a query, which has a key if there is a journal.
#[inline]
pub fn derive<T>(db: &dyn Database, key: Option<Key>, fact: Fact, body: impl FnOnce() -> T) -> T
where
    T: Clone + PartialEq + Any + Send,
{
    let running = key.map(|key| Running::start(db, key, fact));
    let value = body();
    if let Some(running) = running {
        running.finish(Box::new(value.clone()), &|old| old.downcast_ref() == Some(&value));
    }
    value
}

/// Says that the running query runs `pass` to make `result`.
pub fn note_run(db: &dyn Database, pass: &'static str, result: Symbol) {
    if db.shared().has_journal() {
        with_frame(|frame| frame.run = Some((pass, result)));
    }
}

/// Tells a callee that was inlined, in the running query's cause, from one only looked at.
pub fn note_inlining(db: &dyn Database, has_inlined: impl FnOnce(Symbol) -> bool) {
    if !db.shared().has_journal() {
        return;
    }
    with_frame(|frame| {
        let first = frame.cause.links().next();
        if let Some(Link { fact: Fact::Body, subject: Some(callee) }) = first
            && has_inlined(callee)
        {
            frame.cause = frame.cause.with_first(Fact::Inlined);
        }
    });
}

/// Takes its frame off the stack, even if the query is cancelled.
struct Running<'db> {
    db: &'db dyn Database,
    depth: usize,
}

impl<'db> Running<'db> {
    fn start(db: &'db dyn Database, key: Key, fact: Fact) -> Self {
        let frame = db.shared().journal().expect("the query has a key").begin(key, fact);
        let depth = FRAMES.with_borrow(Vec::len);
        FRAMES.with_borrow_mut(|frames| frames.push(frame));
        Running { db, depth }
    }

    fn finish(self, value: Box<dyn Any + Send>, equals: &dyn Fn(&dyn Any) -> bool) {
        let mut frame = FRAMES.with_borrow_mut(Vec::pop).expect("`start` pushed it");
        let mut seen = rustc_hash::FxHashSet::default();
        frame.reads.retain(|&key| seen.insert(key));
        frame.reads.shrink_to_fit();
        self.db.shared().journal().expect("the query has a key").end(frame, value, equals);
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        // A pass that was cancelled had started, so its function counts as recompiled.
        if let Some(frame) = FRAMES.with_borrow_mut(|frames| frames.drain(self.depth..).next())
            && let Some(mut journal) = self.db.shared().journal()
        {
            journal.note_run(&frame);
        }
    }
}
