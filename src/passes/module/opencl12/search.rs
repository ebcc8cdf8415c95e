//! The breadth-first search for the globals, and the copies of functions, that some roots need.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::reachable;
use crate::diagnostic::{Diagnostic, LIMIT, Place};
use crate::ir::{Module, Symbol, Variable};
use crate::passes::lower::ocl20to12::{self, Globals, LoweredFunction};
use crate::passes::module::Pointers;
use crate::passes::spaces::{Instance, Summaries};

/// Each level of calls can multiply the choices of spaces. Together the copies may have this many
/// times the module's instructions, or else as many as the floor.
const GROWTH_FACTOR: usize = 16;
const GROWTH_FLOOR: usize = 250_000;
/// What a copy costs beside its body, in instructions.
const COPY_OVERHEAD: usize = 16;

pub struct Search<'a> {
    pointers: &'a dyn Pointers,
    pub globals: Globals<'a>,
    variables: FxHashMap<Symbol, &'a Arc<Variable>>,
    /// What one copy of each function costs.
    costs: FxHashMap<Symbol, usize>,
    cost_so_far: usize,
    cost_limit: usize,
    /// In the order in which they were found.
    pub nodes: Vec<Node>,
    numbers: FxHashMap<Instance, usize>,
}

/// A global, or one copy of a function.
pub struct Node {
    pub instance: Instance,
    /// Where it was first referred to, unless it is a root.
    pub first_use: Option<Use>,
    pub content: Content,
    /// The nodes that it refers to.
    uses: Vec<usize>,
}

pub struct Use {
    pub user: usize,
    pub place: Place,
}

pub enum Content {
    Function(Arc<LoweredFunction>),
    Variable(Arc<Variable>),
    Declaration,
    Rejected(Diagnostic),
}

impl Node {
    pub fn errors(&self) -> &[Diagnostic] {
        match &self.content {
            Content::Function(lowered) => &lowered.errors,
            Content::Rejected(error) => std::slice::from_ref(error),
            Content::Variable(_) | Content::Declaration => &[],
        }
    }
}

impl<'a> Search<'a> {
    pub fn new(module: &'a Module, pointers: &'a dyn Pointers, summaries: Summaries<'a>) -> Self {
        let functions = module.functions.iter().map(|bound| &bound.item);
        let costs: FxHashMap<Symbol, usize> =
            functions.map(|it| (it.name, it.code_size() + COPY_OVERHEAD)).collect();
        Search {
            pointers,
            globals: Globals::new(module, summaries),
            variables: module.variables.iter().map(|it| (it.item.name, &it.item)).collect(),
            cost_so_far: 0,
            cost_limit: (costs.values().sum::<usize>() * GROWTH_FACTOR).max(GROWTH_FLOOR),
            costs,
            nodes: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }

    /// Lowers the roots and all that they reach, a level at a time. Returns the roots' numbers.
    pub fn explore(&mut self, roots: Vec<Symbol>) -> Result<Vec<usize>, Box<Diagnostic>> {
        let mut done = self.nodes.len();
        let roots = roots.into_iter().map(|name| self.add(Instance::plain(name), None)).collect();
        while done < self.nodes.len() {
            if self.cost_so_far > self.cost_limit {
                return Err(self.too_many_copies().into());
            }
            let level: Vec<&Instance> = self.nodes[done..].iter().map(|it| &it.instance).collect();
            for function in self.pointers.lower(&level) {
                self.fill(done, function);
                done += 1;
            }
        }
        Ok(roots)
    }

    /// The number of an instance's node. A new one has no content yet.
    fn add(&mut self, instance: Instance, first_use: Option<Use>) -> usize {
        if let Some(&number) = self.numbers.get(&instance) {
            return number;
        }
        let number = self.nodes.len();
        self.cost_so_far += self.costs.get(&instance.original).copied().unwrap_or(0);
        self.numbers.insert(instance.clone(), number);
        self.nodes.push(Node {
            instance,
            first_use,
            content: Content::Declaration,
            uses: Vec::new(),
        });
        number
    }

    /// Gives a node its content, and adds what that refers to.
    fn fill(&mut self, number: usize, function: Option<Arc<LoweredFunction>>) {
        let name = self.nodes[number].instance.original;
        let mut uses = Vec::new();
        let content = if let Some(lowered) = function {
            uses.clone_from(&lowered.uses);
            Content::Function(lowered)
        } else if let Some(variable) = self.variables.get(&name) {
            match self.globals.variable(variable) {
                Ok(lowered) => {
                    if let Some(value) = &lowered.value {
                        value.for_each_global(&mut |used| {
                            uses.push((Instance::plain(used), Place::Global(name)));
                        });
                    }
                    Content::Variable(lowered)
                }
                Err(error) => Content::Rejected(*error),
            }
        } else if self.pointers.summary(name).is_some() {
            // The module defines a 1.2 builtin itself, and does so with 2.0's means.
            Content::Rejected(ocl20to12::address_error(name, Place::Global(name)))
        } else {
            Content::Declaration
        };
        self.nodes[number].content = content;
        for (instance, place) in uses {
            let used = self.add(instance, Some(Use { user: number, place }));
            self.nodes[number].uses.push(used);
        }
    }

    /// Blames the function whose copies take the most.
    fn too_many_copies(&self) -> Diagnostic {
        let mut counts = FxHashMap::<Symbol, usize>::default();
        for node in &self.nodes {
            *counts.entry(node.instance.original).or_default() += 1;
        }
        let size = |name, count| self.costs.get(&name).map_or(0, |cost| cost * count);
        let (name, count) = (counts.into_iter())
            .max_by_key(|&(name, count)| (size(name, count), name))
            .expect("there are copies");
        let limit = self.cost_limit;
        let message = format!("lowering to OpenCL 1.2 needs too many copies of `{name}`");
        Diagnostic::error(LIMIT, Place::Global(name), message)
            .note(format!(
                "it is called with at least {count} choices of address spaces, and the copies of \
                 all functions may have {limit} instructions"
            ))
            .help("give some of its pointer parameters a named address space")
    }

    /// The nodes that are reached from those roots which lead to no error.
    pub fn survivors(&self, mut roots: Vec<usize>) -> Vec<usize> {
        let count = self.nodes.len();
        let mut users = vec![Vec::new(); count];
        for (number, node) in self.nodes.iter().enumerate() {
            for &used in &node.uses {
                users[used].push(number);
            }
        }
        let failed = (0..count).filter(|&number| !self.nodes[number].errors().is_empty());
        let leads_to_error = reachable(count, failed, |number| users[number].iter().copied());
        roots.retain(|&root| !leads_to_error[root]);
        let is_kept = reachable(count, roots, |number| self.nodes[number].uses.iter().copied());
        (0..count).filter(|&number| is_kept[number]).collect()
    }
}
