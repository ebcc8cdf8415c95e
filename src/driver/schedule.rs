//! Running a job for each function: callees first, and the longest chain of work before others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{EntityRef, entity_impl};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::fork::Fork;
use crate::analysis::References;
use crate::ir::{ListMap, Module, SecondaryMap, Symbol, filled_map};

/// One of the [components](References::components): a global, or a cycle of them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct ComponentId(u32);
entity_impl!(ComponentId);

/// Works on the function with that index.
pub type Job<'a, S> = &'a (dyn Fn(&S, usize) + Sync);

struct Schedule<'a, S> {
    module: &'a Module,
    components: &'a [Vec<usize>],
    users: ListMap<ComponentId, ComponentId>,
    /// The work on the longest chain that starts with each component.
    priorities: SecondaryMap<ComponentId, usize>,
    jobs: &'a [Job<'a, S>],
    fork: &'a Fork,
    queue: Mutex<Queue<S>>,
}

struct Queue<S> {
    /// For each job, how many references of each component it has not finished.
    waiting: Vec<SecondaryMap<ComponentId, u32>>,
    /// The job, the priority and the component.
    ready: BinaryHeap<(Reverse<usize>, usize, ComponentId)>,
    handle: S,
}

/// Calls `job` with a clone of `handle` and the index of each function, on the current pool.
pub fn callees_first<S: Clone + Send>(
    module: &Module,
    references: &References,
    handle: S,
    job: impl Fn(&S, usize) + Sync,
) {
    by_urgency(module, references, handle, &[&job]);
}

/// Calls `job` with a clone of `handle` on each item, in parallel. A profile counts the work
/// towards the function that `subject` names.
pub fn each_function<T: Sync, S: Clone + Send, R: Send>(
    items: &[T],
    handle: S,
    subject: impl Fn(&T) -> Symbol + Sync,
    job: impl Fn(&S, &T) -> R + Sync,
) -> Vec<R> {
    Fork::run(|fork| {
        let run = |handle: &mut S, item: &T| fork.function(subject(item), || job(handle, item));
        items.par_iter().with_max_len(1).map_with(handle, run).collect()
    })
}

/// [`callees_first`] for jobs that do not wait for each other. A thread takes up a later one only
/// while the earlier ones have no function ready.
pub fn by_urgency<S: Clone + Send>(
    module: &Module,
    references: &References,
    handle: S,
    jobs: &[Job<S>],
) {
    let components = references.components();
    let ids = (0..components.len()).map(ComponentId::new);
    let mut component_of = vec![ComponentId::default(); references.node_count()];
    for (component, id) in components.iter().zip(ids.clone()) {
        for &node in component {
            component_of[node] = id;
        }
    }
    let mut edges = Vec::new();
    let mut waiting = filled_map(components.len(), 0);
    for (node, &user) in component_of.iter().enumerate() {
        for used in references
            .referenced_by(node)
            .map(|node| component_of[node])
            .filter(|&used| used != user)
        {
            edges.push((used, user));
            waiting[user] += 1;
        }
    }
    let users = ListMap::new(components.len(), edges.iter().copied());
    let mut priorities = filled_map(components.len(), 0);
    for (component, id) in components.iter().zip(ids.clone()).rev() {
        let functions = component.iter().filter_map(|&node| module.functions.get(node));
        let above = users[id].iter().map(|&user| priorities[user]).max().unwrap_or(0);
        priorities[id] =
            above + functions.map(|function| function.item.inst_count() + 1).sum::<usize>();
    }
    let leaves = || ids.clone().filter(|&id| waiting[id] == 0);
    let ready: BinaryHeap<_> = (0..jobs.len())
        .flat_map(|job| leaves().map(move |id| (job, id)))
        .map(|(job, id)| (Reverse(job), priorities[id], id))
        .collect();

    let count = ready.len();
    let queue = Mutex::new(Queue { waiting: vec![waiting; jobs.len()], ready, handle });
    Fork::run(|fork| {
        let schedule = Schedule { module, components, users, priorities, jobs, fork, queue };
        rayon::scope(|scope| {
            for _ in 0..count {
                scope.spawn(|scope| schedule.run_one(scope));
            }
        });
    });
}

impl<S: Clone + Send> Schedule<'_, S> {
    /// There is one task for each entry that is ready, but a task takes the most urgent of them.
    fn run_one<'s>(&'s self, scope: &rayon::Scope<'s>) {
        let mut queue = self.queue.lock();
        let Some((Reverse(job), _, component)) = queue.ready.pop() else { return };
        let handle = queue.handle.clone();
        drop(queue);
        for &node in &self.components[component.index()] {
            let run = || self.jobs[job](&handle, node);
            match self.module.functions.get(node) {
                // A profile counts each function once.
                Some(function) if job == 0 => self.fork.function(function.item.name, run),
                Some(_) => self.fork.job(run),
                None => {}
            }
        }
        let mut queue = self.queue.lock();
        for &user in &self.users[component] {
            let waiting = &mut queue.waiting[job][user];
            *waiting -= 1;
            if *waiting == 0 {
                queue.ready.push((Reverse(job), self.priorities[user], user));
                scope.spawn(|scope| self.run_one(scope));
            }
        }
    }
}
