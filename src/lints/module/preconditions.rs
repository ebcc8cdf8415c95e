//! Whether the precondition of a finding holds for some kernel that reaches its function.
//!
//! Most modules have no finding, so each fact is worked out when it is first needed.

use std::cell::OnceCell;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use petgraph::Direction::Incoming;
use petgraph::graph::NodeIndex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::LintedModule;
use crate::ir::Symbol;
use crate::lints::finding::Precondition;
use crate::lints::kernels::stated_sizes;
use crate::lints::uniformity::GroupSizes;

/// For how many different sizes of group one function is checked.
const MAX_SIZES: usize = 64;

pub(super) struct Preconditions<'a> {
    linted: &'a LintedModule<'a>,
    group_sizes: OnceCell<FxHashMap<NodeIndex, Vec<Rc<GroupSizes>>>>,
    users: OnceCell<FxHashMap<Symbol, Vec<NodeIndex>>>,
    sole_users: FxHashMap<Symbol, FxHashSet<NodeIndex>>,
    is_only_launched: FxHashMap<NodeIndex, bool>,
}

impl<'a> Preconditions<'a> {
    pub fn new(linted: &'a LintedModule<'a>) -> Preconditions<'a> {
        Preconditions {
            linted,
            group_sizes: OnceCell::new(),
            users: OnceCell::new(),
            sole_users: FxHashMap::default(),
            is_only_launched: FxHashMap::default(),
        }
    }

    pub fn holds(&mut self, precondition: &Precondition, function: NodeIndex) -> bool {
        let linted = self.linted;
        match precondition {
            Precondition::None => true,
            Precondition::WorkItemsDiffer { scope, observation, likely_sizes } => {
                let all = self.group_sizes.get_or_init(|| group_sizes(linted));
                all.get(&function).into_iter().flatten().any(|sizes| {
                    observation.as_ref().is_none_or(|it| it.differs(*scope, **sizes, *likely_sizes))
                })
            }
            Precondition::SoleUserOf(variable) => {
                let users = self.users.get_or_init(|| users_of_local_variables(linted));
                let find = || sole_users(linted, users.get(variable).map_or(&[], Vec::as_slice));
                self.sole_users.entry(*variable).or_insert_with(find).contains(&function)
            }
            Precondition::Launched => *self.is_only_launched.entry(function).or_insert_with(|| {
                let name = linted.calls[function].function.name;
                is_only_launched(linted, function) && !linted.called_kernels.contains(name.as_str())
            }),
        }
    }
}

fn is_only_launched(linted: &LintedModule, function: NodeIndex) -> bool {
    let mut callers = linted.calls.neighbors_directed(function, Incoming);
    callers.all(|caller| linted.stubs.contains(&caller))
}

/// For each function, the different sizes that the kernels which reach it state. Groups of one
/// work-item are left out, as nothing differs in them.
///
/// A search stops at a function that has its size already, or has no room: all below it are alike.
fn group_sizes(linted: &LintedModule) -> FxHashMap<NodeIndex, Vec<Rc<GroupSizes>>> {
    let mut all = FxHashMap::<NodeIndex, Vec<Rc<GroupSizes>>>::default();
    for kernel in linted.kernels() {
        let sizes = Rc::new(stated_sizes(linted.calls[kernel].function));
        if sizes[..3] == [Some(1); 3] {
            continue;
        }
        let mut work = vec![kernel];
        while let Some(function) = work.pop() {
            let known = all.entry(function).or_default();
            if known.len() < MAX_SIZES && !known.contains(&sizes) {
                known.push(sizes.clone());
                work.extend(linted.calls.neighbors(function));
            }
        }
    }
    all
}

/// The reached functions that mention each local variable. One whose address is in an initialiser
/// is left out, as any function may use it.
fn users_of_local_variables(linted: &LintedModule) -> FxHashMap<Symbol, Vec<NodeIndex>> {
    let mut users = FxHashMap::<Symbol, Vec<NodeIndex>>::default();
    for &function in &linted.reached {
        for &variable in &linted.calls[function].outline.local_variables {
            users.entry(variable).or_default().push(function);
        }
    }
    for initializer in linted.module.variables.iter().filter_map(|it| it.item.value.as_ref()) {
        initializer.for_each_global(&mut |name| _ = users.remove(&name));
    }
    users
}

/// Which users of a variable a function reaches.
#[derive(Clone, Copy, PartialEq)]
enum Reaches {
    One(NodeIndex),
    Several,
}

/// Those of a variable's users that some kernel reaches without any other; none if the search up
/// from them is too long.
fn sole_users(linted: &LintedModule, users: &[NodeIndex]) -> FxHashSet<NodeIndex> {
    if let [only] = users {
        return FxHashSet::from_iter([*only]);
    }
    let limit = linted.budget.search_limit() + users.len();
    let mut reaches = FxHashMap::default();
    let mut work: Vec<_> = users.iter().map(|&user| (user, Reaches::One(user))).collect();
    let mut steps = 0;
    while let Some((function, arriving)) = work.pop() {
        let label = match reaches.entry(function) {
            Entry::Vacant(entry) => *entry.insert(arriving),
            Entry::Occupied(old) if [arriving, Reaches::Several].contains(old.get()) => continue,
            Entry::Occupied(mut old) => {
                old.insert(Reaches::Several);
                Reaches::Several
            }
        };
        for caller in linted.calls.neighbors_directed(function, Incoming) {
            steps += 1;
            linted.budget.spend(1);
            if steps > limit {
                return FxHashSet::default();
            }
            work.push((caller, label));
        }
    }
    let sole_user = |(function, label): (NodeIndex, Reaches)| match label {
        Reaches::One(user) if super::is_kernel(linted.calls[function].function) => Some(user),
        _ => None,
    };
    reaches.into_iter().filter_map(sole_user).collect()
}
