//! Turns a module into a 1.2 program: finds, from the kernels down, the copies that it needs.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fork::Fork;
use super::schedule;
use crate::analysis::References;
use crate::builtins::base_name;
use crate::db::Db;
use crate::diagnostic::{Diagnostic, INTERNAL_ERROR, Place};
use crate::ir::{Function, Module, Symbol, Variable};
use crate::passes::Recipe;
use crate::passes::lower::ocl20to12::{self, Globals, LoweredFunction, Survivors};
use crate::passes::spaces::{self, Instance, Purpose};

/// How many calls an error shows of the chain that leads to it.
const MAX_CHAIN: usize = 16;

pub struct Program {
    pub module: Module,
    /// The function of the input that each copy stands for.
    originals: FxHashMap<Symbol, Symbol>,
}

impl Program {
    pub fn original(&self, name: Symbol) -> Symbol {
        self.originals.get(&name).copied().unwrap_or(name)
    }

    /// A place in the program as a place in the input.
    pub fn in_input(&self, place: Place) -> Place {
        let original = |name| self.original(name);
        match place {
            Place::Global(name) => Place::Global(original(name)),
            Place::Inst { function, ordinal } => {
                Place::Inst { function: original(function), ordinal }
            }
            _ => place,
        }
    }
}

/// `db` serves only the inference of spaces. `has_metadata_uses` says whether any metadata
/// mentions a global.
pub fn lower(
    db: &mut Db,
    module: &Module,
    recipe: &Recipe,
    has_metadata_uses: bool,
) -> Result<Program, Vec<Diagnostic>> {
    let references = References::new(module);
    let recipe = Recipe { passes: Some(Vec::new()), ..recipe.clone() };
    db.load(module, &recipe, &references);
    let db = &*db;
    schedule::callees_first(module, &references, db.clone(), |db, index| {
        db.pointer_summary(module.functions[index].item.name, Purpose::Lower);
    });

    let summaries = |name| db.pointer_summary(name, Purpose::Lower);
    let mut search = Search {
        db,
        globals: Globals::new(module, &summaries),
        variables: module.variables.iter().map(|it| (it.item.name, &it.item)).collect(),
        nodes: Vec::new(),
        numbers: FxHashMap::default(),
    };
    // clang wraps an enqueued block in a kernel, under a reserved name.
    let is_for_enqueue = |name: Symbol| name.as_str().starts_with("__") && spaces::is_block(name);
    // Everything that could stay in the module without a caller.
    let functions = module.functions.iter().map(|bound| &*bound.item);
    let functions = functions.filter(|function| match summaries(function.name) {
        Some(summary) => !summary.needs_callers() && !is_for_enqueue(function.name),
        None => !ocl20to12::is_version2(function, &module.target),
    });
    let is_kernel =
        |function: &&Function| function.is_definition() && function.signature.is_kernel();
    let mut roots: Vec<Symbol> = functions.clone().filter(is_kernel).map(|it| it.name).collect();
    let is_library = roots.is_empty();
    if is_library {
        let is_exported =
            |it: &&Function| it.is_definition() && !it.placement.linkage.is_discardable();
        roots.extend(functions.clone().filter(is_exported).map(|function| function.name));
    }
    let mut roots = search.explore(roots);
    let errors = search.errors(if is_library { "function" } else { "kernel" }, module.hidden_lines);
    if !errors.is_empty() {
        return Err(errors);
    }

    let variables = module.variables.iter().filter(|bound| !ocl20to12::is_list(&bound.item));
    let others = functions.map(|function| function.name).chain(variables.map(|it| it.item.name));
    roots.extend(search.explore(others.collect()));
    // A function that no kernel reaches may be dropped for its own errors, but not for respin's.
    let mut errors = search.nodes.iter().flat_map(Node::errors);
    if let Some(fault) = errors.find(|error| error.code == INTERNAL_ERROR) {
        return Err(vec![fault.clone()]);
    }
    let (mut survivors, mut originals) = (Survivors::default(), FxHashMap::default());
    for node in search.survivors(roots).into_iter().map(|number| &search.nodes[number]) {
        let name = node.instance.original;
        match &node.content {
            Content::Function(lowered) => {
                survivors.functions.entry(name).or_default().push(&**lowered);
                originals.insert(lowered.function.name, name);
            }
            Content::Variable(variable) => drop(survivors.variables.insert(name, variable.clone())),
            Content::Declaration => drop(survivors.declarations.insert(name)),
            Content::Rejected(_) => {}
        }
    }
    Ok(Program { module: search.globals.assemble(module, survivors, has_metadata_uses), originals })
}

/// The globals that were reached so far, breadth first.
struct Search<'a> {
    db: &'a Db,
    globals: Globals<'a>,
    variables: FxHashMap<Symbol, &'a Arc<Variable>>,
    nodes: Vec<Node>,
    numbers: FxHashMap<Instance, usize>,
}

struct Node {
    instance: Instance,
    /// The node that first referred to this one, and where.
    user: Option<(usize, Place)>,
    content: Content,
    uses: Vec<usize>,
}

enum Content {
    Function(Arc<LoweredFunction>),
    Variable(Arc<Variable>),
    Declaration,
    Rejected(Diagnostic),
}

impl Node {
    fn errors(&self) -> &[Diagnostic] {
        match &self.content {
            Content::Function(lowered) => &lowered.errors,
            Content::Rejected(error) => std::slice::from_ref(error),
            _ => &[],
        }
    }
}

impl Search<'_> {
    fn add(&mut self, instance: Instance, user: Option<(usize, Place)>) -> usize {
        *self.numbers.entry(instance).or_insert_with_key(|instance| {
            let (instance, content) = (instance.clone(), Content::Declaration);
            self.nodes.push(Node { instance, user, content, uses: Vec::new() });
            self.nodes.len() - 1
        })
    }

    /// Lowers the roots and all that they reach, a level at a time. Returns the roots' numbers.
    fn explore(&mut self, roots: Vec<Symbol>) -> Vec<usize> {
        let mut done = self.nodes.len();
        let roots = roots.into_iter().map(|name| self.add(Instance::plain(name), None)).collect();
        while done < self.nodes.len() {
            let level = self.nodes[done..].par_iter().with_max_len(1);
            let functions: Vec<_> = Fork::run(|fork| {
                let lower = |db: &mut Db, Node { instance, .. }: &Node| {
                    fork.function(instance.original, || db.lowered_function(instance))
                };
                level.map_with(self.db.clone(), lower).collect()
            });
            for function in functions {
                self.fill(done, function);
                done += 1;
            }
        }
        roots
    }

    fn fill(&mut self, number: usize, function: Option<Arc<LoweredFunction>>) {
        let (name, mut uses) = (self.nodes[number].instance.original, Vec::new());
        self.nodes[number].content = match (function, self.variables.get(&name)) {
            (Some(lowered), _) => {
                uses.clone_from(&lowered.uses);
                Content::Function(lowered)
            }
            (None, Some(variable)) => match self.globals.variable(variable) {
                Ok(lowered) => {
                    let mut add = |used| uses.push((Instance::plain(used), Place::Global(name)));
                    lowered.value.iter().for_each(|value| value.for_each_global(&mut add));
                    Content::Variable(lowered)
                }
                Err(error) => Content::Rejected(*error),
            },
            // The module defines a 1.2 builtin itself, and does so with 2.0's means.
            (None, None) if self.db.pointer_summary(name, Purpose::Lower).is_some() => {
                Content::Rejected(ocl20to12::address_error(name, Place::Global(name)))
            }
            (None, None) => Content::Declaration,
        };
        self.nodes[number].uses =
            uses.into_iter().map(|(used, place)| self.add(used, Some((number, place)))).collect();
    }

    /// Each error once, although copies share it, with the shortest chain of calls to it.
    fn errors(&self, root_kind: &str, hidden_lines: bool) -> Vec<Diagnostic> {
        let (mut errors, mut seen) = (Vec::new(), FxHashSet::default());
        for node in &self.nodes {
            for error in node.errors().iter().filter(|it| seen.insert((&it.place, &it.message))) {
                let mut error = error.clone();
                // Line tables do not say where a variable is declared.
                if let (Content::Rejected(_), Some((_, place)), true) =
                    (&node.content, &node.user, hidden_lines)
                {
                    error.place = place.clone();
                }
                errors.push(self.with_chain(error, node, root_kind));
            }
        }
        errors
    }

    fn with_chain(&self, mut error: Diagnostic, node: &Node, root_kind: &str) -> Diagnostic {
        let source_name = |node: &Node| {
            let name = node.instance.original.to_string();
            base_name(name.trim_start_matches(ocl20to12::KERNEL_BODY)).to_owned()
        };
        let (mut names, mut node) = (vec![source_name(node)], node);
        while let Some((user, place)) = &node.user {
            let verb = if matches!(node.content, Content::Function(_)) { "calls" } else { "uses" };
            let is_body = node.instance.original.as_str().starts_with(ocl20to12::KERNEL_BODY);
            let callee = source_name(node);
            node = &self.nodes[*user];
            let caller = source_name(node);
            if !(is_body && caller == callee) {
                if names.len() <= MAX_CHAIN && *place != error.place {
                    error =
                        error.related(place.clone(), format!("`{caller}` {verb} `{callee}` here"));
                }
                names.push(caller);
            }
        }
        if names.len() > MAX_CHAIN {
            names.splice(MAX_CHAIN / 2..names.len() - MAX_CHAIN / 2, ["...".to_owned()]);
        }
        names.reverse();
        let note = match &names[..] {
            [root] => format!("in {root_kind} `{root}`"),
            _ => format!("reached from {root_kind} `{}`: {}", names[0], names.join(" -> ")),
        };
        let advice = error.notes.iter().position(|note| note.starts_with("help: "));
        error.notes.insert(advice.unwrap_or(error.notes.len()), note);
        error
    }

    /// The nodes that are reached from those roots which lead to no error.
    fn survivors(&self, mut roots: Vec<usize>) -> Vec<usize> {
        let mut users = vec![Vec::new(); self.nodes.len()];
        for (number, node) in self.nodes.iter().enumerate() {
            node.uses.iter().for_each(|&used| users[used].push(number));
        }
        let failed =
            (0..self.nodes.len()).filter(|&number| !self.nodes[number].errors().is_empty());
        let is_lost = reached(failed.collect(), users.len(), |number| &users[number]);
        roots.retain(|&root| !is_lost[root]);
        let is_kept = reached(roots, users.len(), |number| &self.nodes[number].uses);
        (0..self.nodes.len()).filter(|&number| is_kept[number]).collect()
    }
}

fn reached<'a>(
    mut pending: Vec<usize>,
    count: usize,
    next: impl Fn(usize) -> &'a Vec<usize>,
) -> Vec<bool> {
    let mut is_reached = vec![false; count];
    while let Some(number) = pending.pop() {
        if !std::mem::replace(&mut is_reached[number], true) {
            pending.extend(next(number));
        }
    }
    is_reached
}
