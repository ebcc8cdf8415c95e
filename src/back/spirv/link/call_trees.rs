//! What each kernel reaches through its calls, which its entry point must describe.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::functions::FunctionPlan;
use super::variables::Variables;
use crate::back::spirv::environment::Version;
use crate::back::spirv::fragment::{Item, Unfused};
use crate::back::spirv::piece::LinkedFunction;
use crate::back::spirv::refusal::{Refusal, Refusals};
use crate::diagnostic::Place;

/// The sum of a function and all that it calls.
#[derive(Clone, Default)]
pub struct CallTree {
    /// The ids of its built-in variables and, from SPIR-V 1.4, of all its others too. A function
    /// that adds none shares its callee's set.
    pub interface: Rc<BTreeSet<u32>>,
    pub unfused: Unfused,
}

#[derive(Clone)]
enum Progress {
    Unseen,
    /// The search is within its callees.
    Open,
    Done(CallTree),
}

pub struct CallTrees<'a> {
    plan: &'a FunctionPlan<'a>,
    functions: &'a [LinkedFunction],
    lists_all_variables: bool,
    /// For each unit.
    progress: Vec<Progress>,
}

impl<'a> CallTrees<'a> {
    pub fn new(
        plan: &'a FunctionPlan<'a>,
        functions: &'a [LinkedFunction],
        version: Version,
    ) -> CallTrees<'a> {
        let progress = vec![Progress::Unseen; functions.len()];
        CallTrees { plan, functions, lists_all_variables: version >= (1, 4), progress }
    }

    /// Sums up each function once, callees first. It also reports recursion, which OpenCL forbids.
    pub fn of(&mut self, root: usize, variables: &Variables, refusals: &mut Refusals) -> CallTree {
        let plan = self.plan;
        let calls_of = |unit: usize| plan.units[unit].fragment.calls();
        let mut path = Vec::new();
        if let Progress::Unseen = self.progress[root] {
            self.progress[root] = Progress::Open;
            path.push((root, calls_of(root)));
        }
        while let Some((caller, calls)) = path.last_mut() {
            let caller = *caller;
            let Some(call) = calls.next() else {
                self.progress[caller] = Progress::Done(self.sum_up(caller, variables));
                path.pop();
                continue;
            };
            let Some(callee) = plan.callee(call.callee, call.signature.ty) else { continue };
            match self.progress[callee] {
                Progress::Unseen => {
                    self.progress[callee] = Progress::Open;
                    path.push((callee, calls_of(callee)));
                }
                Progress::Open => {
                    let place = Place::at(plan.units[caller].source, call.origin);
                    refusals.add(Refusal::lacks("recursion"), place);
                }
                Progress::Done(_) => {}
            }
        }
        self.finished(root).cloned().unwrap_or_default()
    }

    fn finished(&self, unit: usize) -> Option<&CallTree> {
        if let Progress::Done(tree) = &self.progress[unit] { Some(tree) } else { None }
    }

    fn sum_up(&self, unit: usize, variables: &Variables) -> CallTree {
        let function = &self.functions[unit];
        let mut tree = CallTree { unfused: function.fragment.unfused, ..CallTree::default() };
        for call in function.fragment.calls() {
            let Some(callee) = self.plan.callee(call.callee, call.signature.ty) else {
                // An imported function may do anything.
                tree.unfused = Unfused::all();
                continue;
            };
            let Some(callee) = self.finished(callee) else { continue };
            tree.unfused |= callee.unfused;
            if tree.interface.is_empty() {
                tree.interface = callee.interface.clone();
            } else if !callee.interface.is_subset(&tree.interface) {
                Rc::make_mut(&mut tree.interface).extend(callee.interface.iter());
            }
        }
        let mut used = Vec::new();
        for (hole, &id) in function.fragment.holes.iter().zip(&function.numbering.holes) {
            match hole.item {
                Item::BuiltIn(..) => used.push(id),
                Item::Table(_) if self.lists_all_variables => used.push(id),
                // The hole's own id may be that of a cast.
                Item::Variable(name, _) if self.lists_all_variables => {
                    used.extend(variables.id(name))
                }
                _ => {}
            }
        }
        while let Some(id) = used.pop() {
            if !tree.interface.contains(&id) {
                Rc::make_mut(&mut tree.interface).insert(id);
                used.extend(variables.mentions.get(&id).into_iter().flatten());
            }
        }
        tree
    }
}
