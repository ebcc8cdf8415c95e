//! A shadow of salsa's graph that remembers why each value changed.

use std::any::Any;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::query::Frame;
use super::{Cause, FAULT, Fact, Key, Link, Root, Stop};
use crate::db::Global;
use crate::ir::Symbol;

#[derive(Default)]
pub struct Journal {
    /// How many modules were loaded.
    clock: u64,
    /// The clock when a build was last explained.
    explained_at: u64,
    names: FxHashMap<Global, Symbol>,
    changes: FxHashMap<Key, Change>,
    memos: FxHashMap<Key, Memo>,
    build: Build,
    /// Why each function came out differently, until a database that loads the result asks.
    pub(super) made: FxHashMap<Symbol, Cause>,
    /// The `made` of the database that made the module which is being loaded, if one did.
    pub(super) inherited: Option<FxHashMap<Symbol, Cause>>,
    /// The option that changed how the module which is being loaded was made.
    remade_by: Option<Root>,
}

/// The last change to a value.
struct Change {
    at: u64,
    link: Link,
    cause: Cause,
}

/// The last run of a query.
struct Memo {
    at: u64,
    subject: Option<Symbol>,
    reads: Vec<Key>,
    value: Box<dyn Any + Send>,
}

/// What happened since a build was last explained.
#[derive(Default)]
pub struct Build {
    pub is_first: bool,
    /// Whether the module was another database's result.
    pub is_downstream: bool,
    /// Why the first pass ran on each function.
    pub ran: FxHashMap<Symbol, Cause>,
    /// Why the disk cache did not have each function.
    pub missed: FxHashMap<Symbol, Cause>,
    /// What has changed since the last build of this module, if that explains every miss.
    pub new_setting: Option<Root>,
    pub reruns: FxHashMap<Symbol, Rerun>,
    /// The globals whose change reached a query on something else.
    spread: FxHashSet<Symbol>,
}

#[derive(Default)]
pub struct Rerun {
    /// The pass since which the function is as it was.
    same_after: Option<&'static str>,
    is_different: bool,
    same_facts: BTreeSet<Fact>,
}

impl Build {
    /// Whether the function's change had effects here that another database cannot see.
    pub fn carries_on(&self, function: Symbol) -> bool {
        self.spread.contains(&function)
            || self.is_downstream && self.reruns.get(&function).is_some_and(|it| it.is_different)
    }

    pub fn stop(&self, function: Symbol) -> Option<Stop> {
        let rerun = self.reruns.get(&function).filter(|_| !self.spread.contains(&function))?;
        let facts = Vec::from_iter(rerun.same_facts.iter().copied());
        let by_facts = (!facts.is_empty()).then_some(Stop::SameFacts(facts));
        rerun.same_after.map(Stop::SameAfter).or(by_facts)
    }
}

impl Journal {
    /// With `remade_by`, that option is why functions differ from those that were loaded last.
    pub fn begin_load(&mut self, remade_by: Option<Root>) {
        self.clock += 1;
        self.remade_by = remade_by;
        self.build.is_downstream = self.inherited.is_some();
        self.set(FAULT, Root::Fault);
    }

    pub fn name(&mut self, input: Global, name: Symbol) {
        self.names.insert(input, name);
    }

    /// Records that an input was given another value.
    pub fn set(&mut self, key: Key, root: Root) {
        let subject = self.subject(key);
        let is_made =
            root.is_edit() && !matches!(root, Root::Cycle | Root::Uses | Root::Definition);
        let cause = match (&self.remade_by, &self.inherited) {
            (Some(option), _) if root.is_edit() => Cause::new(option.clone(), subject),
            (_, Some(causes)) if is_made => {
                // A copy that comes back may have been lowered again for an edit long ago.
                let fits = |cause: &&Cause| (root == Root::Added) == (cause.root == Root::Added);
                let cause = subject.and_then(|name| causes.get(&name)).filter(fits);
                let cause = cause.filter(|cause| !cause.root.is_first());
                cause.cloned().unwrap_or(Cause::new(Root::Program, subject))
            }
            _ => Cause::new(root, subject),
        };
        let link = Link { fact: Fact::Input, subject };
        self.changes.insert(key, Change { at: self.clock, link, cause });
    }

    /// Records a miss in the disk cache: of a body that it lacks, or else because of `link`. Those
    /// of the callees come first.
    pub fn miss(&mut self, function: Symbol, link: Option<Link>) {
        let Build { missed, new_setting, .. } = &mut self.build;
        let cause = match link {
            None => Cause::new(new_setting.clone().unwrap_or(Root::NotCached), Some(function)),
            Some(link) => {
                // Only what the passes made of a callee can differ for that one's own reasons.
                let known = link.subject.and_then(|name| missed.get(&name));
                let known = known.filter(|_| link.fact != Fact::Input).cloned();
                known.unwrap_or(Cause::new(Root::UnlikeCached, link.subject)).through(link)
            }
        };
        missed.insert(function, cause);
    }

    pub fn blame_misses_on(&mut self, setting: Root) {
        self.build.new_setting = Some(setting);
    }

    fn subject(&self, key: Key) -> Option<Symbol> {
        key.name.or_else(|| self.names.get(&key.input?).copied())
    }

    pub(super) fn begin(&mut self, key: Key, fact: Fact) -> Frame {
        let subject = self.subject(key);
        // An input that stood for one name may stand for another now.
        let memo = self.memos.get(&key).filter(|memo| memo.subject == subject);
        let first_change = |reads: &[Key], since: u64| {
            reads.iter().filter_map(|read| self.changes.get(read)).find(|it| it.at > since)
        };
        let change = memo.and_then(|memo| first_change(&memo.reads, memo.at));
        // A query that the last build did not need is needed now because of one of these.
        let of_input = |what| Key { input: key.input, ..Key::new(what) };
        let own = [of_input("function"), Key::new("pipeline"), of_input("lookup_result")];
        let is_old = change.map_or(memo.is_none(), |change| change.at <= self.explained_at);
        let news = is_old.then(|| first_change(&own, self.explained_at)).flatten();
        let cause = match news.or(change) {
            _ if memo.is_none() && self.explained_at == 0 => Cause::new(Root::FirstBuild, subject),
            None if memo.is_none() => Cause::new(Root::NotCompiledBefore, subject),
            None => Cause::new(Root::Unknown, subject),
            Some(Change { link, cause, .. }) if link.subject == subject => cause.clone(),
            Some(Change { link: Link { fact: Fact::Input, subject: None }, cause, .. }) => {
                Cause::new(cause.root.clone(), subject)
            }
            Some(Change { link, cause, .. }) => {
                self.build.spread.extend(link.subject);
                cause.clone().through(*link)
            }
        };
        Frame { key, fact, subject, cause, reads: Vec::new(), run: None }
    }

    /// `equals` compares the new value with an old one.
    pub(super) fn end(
        &mut self,
        frame: Frame,
        value: Box<dyn Any + Send>,
        equals: &dyn Fn(&dyn Any) -> bool,
    ) {
        let cause_of_result = self.note_run(&frame);
        let Frame { key, fact, subject, cause, reads, run } = frame;
        let changes = reads.iter().filter_map(|read| self.changes.get(read));
        let news = changes.filter(|it| it.at > self.explained_at && it.link.subject != subject);
        // A value that was never needed before has not changed.
        let news = news.filter(|change| change.cause.root != Root::NotCompiledBefore);
        self.build.spread.extend(news.filter_map(|change| change.link.subject));

        let old = self.memos.insert(key, Memo { at: self.clock, subject, reads, value });
        let is_same = old.is_some_and(|old| equals(&*old.value));
        if let Some(name) = run.map(|run| run.1).or(subject) {
            let rerun = self.build.reruns.entry(name).or_default();
            match (fact, is_same) {
                (Fact::Code, true) => rerun.same_after = rerun.same_after.or(run.map(|run| run.0)),
                (Fact::Code, false) => (rerun.same_after, rerun.is_different) = (None, true),
                (Fact::Input | Fact::Body | Fact::Analysis, _) | (_, false) => {}
                (_, true) => _ = rerun.same_facts.insert(fact),
            }
        }
        if !is_same {
            let own = || subject.filter(|_| fact == Fact::Code).zip(Some(cause.clone()));
            self.made.extend(cause_of_result.or_else(own));
            self.changes
                .insert(key, Change { at: self.clock, link: Link { fact, subject }, cause });
        }
    }

    /// If the query ran a pass, the function that it made and the cause as seen from there.
    pub(super) fn note_run(&mut self, frame: &Frame) -> Option<(Symbol, Cause)> {
        let ((_, result), mut cause) = (frame.run?, frame.cause.clone());
        if frame.subject != Some(result) && cause.root.is_edit() {
            cause = cause.through(Link { fact: Fact::Original, subject: frame.subject });
        }
        let first = self.build.ran.entry(result).or_insert_with(|| cause.clone());
        // After a hit in the cache, earlier passes run for a body that only this one inlines.
        if let Some(link @ Link { fact: Fact::Inlined, .. }) = cause.links().next()
            && first.links().next() == Some(Link { fact: Fact::Body, ..link })
        {
            *first = cause.clone();
        }
        Some((result, cause))
    }

    pub(super) fn take(&mut self) -> Build {
        let is_first = std::mem::replace(&mut self.explained_at, self.clock) == 0;
        self.inherited = None;
        Build { is_first, ..std::mem::take(&mut self.build) }
    }
}
