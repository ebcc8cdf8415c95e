//! Running a job for each function: callees first, and the longest chain of work before others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::fork::Fork;
use crate::analysis::{Adjacency, References};
use crate::ir::{Module, Symbol};

/// Works on the function with that index.
pub type Job<'a, S> = &'a (dyn Fn(&S, usize) + Sync);

struct Schedule<'a, S> {
    module: &'a Module,
    components: &'a [Vec<usize>],
    users: Adjacency<u32>,
    /// The work on the longest chain that starts with each component.
    priorities: Vec<usize>,
    jobs: &'a [Job<'a, S>],
    fork: &'a Fork,
    queue: Mutex<Queue<S>>,
}

struct Queue<S> {
    /// For each job, how many references of each component it has not finished.
    waiting: Vec<Vec<u32>>,
    /// The job, the priority and the component.
    ready: BinaryHeap<(Reverse<usize>, usize, u32)>,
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
    let mut component_of = vec![0; references.node_count()];
    for (component, index) in components.iter().zip(0..) {
        for &node in component {
            component_of[node] = index;
        }
    }
    let (mut edges, mut waiting) = (Vec::new(), vec![0; components.len()]);
    for (node, &user) in component_of.iter().enumerate() {
        for used in references
            .referenced_by(node)
            .map(|node| component_of[node])
            .filter(|&used| used != user)
        {
            edges.push((used, user));
            waiting[user as usize] += 1;
        }
    }
    let users = Adjacency::new(components.len(), &edges);
    let mut priorities = vec![0; components.len()];
    for (index, component) in components.iter().enumerate().rev() {
        let functions = component.iter().filter_map(|&node| module.functions.get(node));
        let above = users[index].iter().map(|&user| priorities[user as usize]).max().unwrap_or(0);
        priorities[index] =
            above + functions.map(|function| function.item.inst_count() + 1).sum::<usize>();
    }
    let leaves = || (0..components.len()).filter(|&index| waiting[index] == 0);
    let ready: BinaryHeap<_> = (0..jobs.len())
        .flat_map(|job| leaves().map(move |index| (job, index)))
        .map(|(job, index)| (Reverse(job), priorities[index], index as u32))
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
        for &node in &self.components[component as usize] {
            let run = || self.jobs[job](&handle, node);
            match self.module.functions.get(node) {
                // A profile counts each function once.
                Some(function) if job == 0 => self.fork.function(function.item.name, run),
                Some(_) => self.fork.job(run),
                None => {}
            }
        }
        let mut queue = self.queue.lock();
        for &user in &self.users[component as usize] {
            let waiting = &mut queue.waiting[job][user as usize];
            *waiting -= 1;
            if *waiting == 0 {
                queue.ready.push((Reverse(job), self.priorities[user as usize], user));
                scope.spawn(|scope| self.run_one(scope));
            }
        }
    }
}
