//! Running a job for each function: callees first, and the longest chain of work before others.

use std::collections::BinaryHeap;

use parking_lot::Mutex;

use super::fork::Fork;
use crate::analysis::{Adjacency, References};
use crate::ir::Module;

struct Schedule<'a, S, F> {
    components: &'a [Vec<usize>],
    users: Adjacency<u32>,
    /// The work on the longest chain that starts with each component.
    priorities: Vec<usize>,
    function_count: usize,
    state: Mutex<State<S>>,
    job: F,
}

struct State<S> {
    /// How many references of each component are not finished.
    waiting: Vec<u32>,
    ready: BinaryHeap<(usize, u32)>,
    handle: S,
}

/// Calls `job` with a clone of `handle` and the index of each function, on the current pool.
pub fn callees_first<S: Clone + Send>(
    module: &Module,
    references: &References,
    handle: S,
    job: impl Fn(&S, usize) + Sync,
) {
    let components = &references.components[..];
    let mut component_of = vec![0; references.node_count()];
    for (component, index) in components.iter().zip(0..) {
        component.iter().for_each(|&node| component_of[node] = index);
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
    let is_ready = |&index: &usize| waiting[index] == 0;
    let ready: BinaryHeap<_> =
        (0..components.len()).filter(is_ready).map(|i| (priorities[i], i as u32)).collect();

    let (count, function_count) = (ready.len(), module.functions.len());
    let state = Mutex::new(State { waiting, ready, handle });
    Fork::run(|fork| {
        let job = |handle: &S, index: usize| {
            fork.function(module.functions[index].item.name, || job(handle, index))
        };
        let schedule = Schedule { components, users, priorities, function_count, state, job };
        rayon::scope(|scope| (0..count).for_each(|_| scope.spawn(|scope| schedule.run_one(scope))));
    });
}

impl<S: Clone + Send, F: Fn(&S, usize) + Sync> Schedule<'_, S, F> {
    /// There is one task for each ready component, but a task takes the most urgent of them.
    fn run_one<'s>(&'s self, scope: &rayon::Scope<'s>) {
        let mut state = self.state.lock();
        let (Some((_, component)), handle) = (state.ready.pop(), state.handle.clone()) else {
            return;
        };
        drop(state);
        let functions =
            self.components[component as usize].iter().filter(|&&node| node < self.function_count);
        functions.for_each(|&function| (self.job)(&handle, function));
        let mut state = self.state.lock();
        for &user in &self.users[component as usize] {
            state.waiting[user as usize] -= 1;
            if state.waiting[user as usize] == 0 {
                state.ready.push((self.priorities[user as usize], user));
                scope.spawn(|scope| self.run_one(scope));
            }
        }
    }
}
