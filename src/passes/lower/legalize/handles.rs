//! Images and samplers, which SPIR-V lets through neither a phi nor a select.
//!
//! ```text
//! %i = select %c, %a, %b              %n = select %c, 0, 1
//! %v = read_imagef(%i, ...)     =>    switch %n: read_imagef(%a, ...), read_imagef(%b, ...)
//! ```
//!
//! Drivers must see which argument each builtin works on. So the merge chooses a number instead, and
//! the call is repeated for each *source*. Those builtins are not convergent. A merge that something
//! else uses, or whose sources are not arguments and constants, goes through a variable, as it does
//! in code that was not optimised.

use rustc_hash::FxHashMap;

use super::emitter::Emitter;
use super::limits::Limits;
use super::memory::Location;
use crate::builtins::{Convergence, Handle, Operation, Param};
use crate::ir::*;
use crate::passes::Context;

pub fn run(function: &Function, context: &dyn Context, limits: Limits) -> Option<Function> {
    let mut result: Option<Function> = None;
    // Each round settles one argument of each call.
    while let Some(next) = repeat_calls(result.as_ref().unwrap_or(function), context, limits) {
        result = Some(next);
    }
    demote(result.as_ref().unwrap_or(function), context, limits).or(result)
}

fn cannot_merge(handle: Option<Handle>) -> bool {
    matches!(handle, Some(Handle::Image(_) | Handle::SampledImage(_) | Handle::Sampler))
}

#[inline]
pub fn is_image_or_sampler(ty: Type) -> bool {
    ValueClasses::of(ty) == ValueClasses::HANDLES && cannot_merge(Handle::of(ty))
}

fn as_merge(function: &Function, value: Value) -> Option<InstId> {
    value.as_inst().filter(|&inst| matches!(function[inst].op, Op::Phi | Op::Select))
}

/// The positions of the images and samplers that a builtin gets from a phi or a select. Up to
/// clang 16 their type may be any pointer, and only the builtin's name tells.
fn merged_arguments(function: &Function, call: InstId) -> impl Iterator<Item = usize> {
    let builtin = function.callee(call).and_then(Symbol::builtin);
    let params = builtin.filter(|it| it.convergence() == Convergence::None).map(|it| it.params());
    let pairs = params.unwrap_or_default().iter().zip(function.arguments(call)).enumerate();
    let is_merged_handle = |param: &Param, argument: Value| match param {
        Param::Named(name) if as_merge(function, argument).is_some() => {
            cannot_merge(name.strip_prefix("ocl_").and_then(Handle::from_name))
        }
        _ => false,
    };
    pairs
        .filter(move |&(_, (param, &it))| is_merged_handle(param, it))
        .map(|(position, _)| position)
}

/// The first of the [`merged_arguments`].
pub fn merged_argument(function: &Function, call: InstId) -> Option<usize> {
    merged_arguments(function, call).next()
}

/// The phis and selects that a value comes through, and the sources that it may be.
struct Web {
    merges: Vec<InstId>,
    sources: Vec<Value>,
}

impl Web {
    /// `None` unless each source can be had anywhere in the function.
    fn of(function: &Function, value: Value) -> Option<Web> {
        let mut web = Web { merges: Vec::new(), sources: Vec::new() };
        let mut seen = rustc_hash::FxHashSet::default();
        let mut worklist = vec![value];
        while let Some(value) = worklist.pop() {
            if !seen.insert(value) || function.as_const(value).is_some_and(Const::is_undefined) {
                continue;
            }
            if let Some(merge) = as_merge(function, value) {
                web.merges.push(merge);
                let merged = function.operands(merge).iter().rev().copied();
                worklist.extend(merged.filter(|&it| function.type_of(it) == function[merge].ty));
            } else if value.as_inst().is_none_or(|inst| is_constant_sampler(function, inst)) {
                web.sources.push(value);
            } else {
                return None;
            }
        }
        (!web.sources.is_empty()).then_some(web)
    }
}

fn is_constant_sampler(function: &Function, inst: InstId) -> bool {
    function.callee(inst).and_then(Symbol::operation) == Some(Operation::SamplerInitializer)
        && function.arguments(inst).iter().all(|argument| argument.is_const())
}

/// For each source its number, and for each merge the twin that chooses among those numbers.
#[derive(Default)]
struct Selectors {
    of_values: FxHashMap<Value, Value>,
}

impl Selectors {
    /// Creates the twins of a web's merges, in no block yet.
    fn add(&mut self, editor: &mut Editor, web: &Web) {
        for &source in &web.sources {
            let number = self.of_values.len() as i64;
            self.of_values.entry(source).or_insert_with(|| editor.int(Type::I32, number));
        }
        let mut twins = Vec::new();
        for &merge in &web.merges {
            self.of_values.entry(merge.into()).or_insert_with(|| {
                let twin = editor.create(Inst::new(editor[merge].op, Type::I32), &[]);
                twins.push((merge, twin));
                twin.into()
            });
        }
        // An undefined handle may be any.
        let any = editor.int(Type::I32, 0);
        for (merge, twin) in twins {
            let mut operands = editor.operands(merge).to_vec();
            for operand in &mut operands {
                if editor.type_of(*operand) == editor[merge].ty {
                    *operand = self.of_values.get(operand).copied().unwrap_or(any);
                }
            }
            editor.set_operands(twin, &operands);
        }
    }

    fn twin(&self, merge: InstId) -> Option<InstId> {
        self.of_values.get(&merge.into())?.as_inst()
    }
}

fn repeat_calls(function: &Function, context: &dyn Context, limits: Limits) -> Option<Function> {
    let mut e = Emitter::new(function, context, limits);
    let mut selectors = Selectors::default();
    let mut repeated = FxHashMap::default();
    for (call, _) in function.direct_calls() {
        let arguments = function.arguments(call);
        let with_web = |position: usize| Some((position, Web::of(function, arguments[position])?));
        if let Some((position, web)) = merged_arguments(function, call).find_map(with_web) {
            selectors.add(&mut e.editor, &web);
            repeated.insert(call, (position, web.sources));
        }
    }
    if repeated.is_empty() {
        return None;
    }
    e.rewrite(|e, inst| {
        if let Some(twin) = selectors.twin(inst) {
            e.place(twin);
        }
        let (position, sources) = repeated.get(&inst)?;
        let selector = selectors.of_values[&function.arguments(inst)[*position]];
        let cases: Vec<Value> = sources.iter().map(|source| selectors.of_values[source]).collect();
        Some(e.dispatch(selector, &cases, |e, case| {
            let source = match sources[case].as_inst() {
                Some(sampler) => e.copy(sampler, function.operands(sampler)).into(),
                None => sources[case],
            };
            let copy = e.copy(inst, &e.operands(inst));
            e.editor.set_argument(copy, *position, source);
            copy.into()
        }))
    });
    Some(e.finish())
}

/// Gives each merge that is left a variable, which its sources are stored in.
fn demote(function: &Function, context: &dyn Context, limits: Limits) -> Option<Function> {
    let mut e = Emitter::new(function, context, limits);
    let mut variables = function.inst_map(None);
    let mut stores_at_end = function.inst_map(Vec::new());
    for merge in function.inst_ids().filter_map(|inst| as_merge(function, inst.into())) {
        let ty = function[merge].ty;
        if !is_image_or_sampler(ty) {
            continue;
        }
        let align = limits.layout.align(ty)?;
        let variable = Location::plain(e.temporary(ty, align), align);
        variables[merge] = Some(variable);
        if function[merge].op.is_phi() {
            for (value, source) in function.incoming(merge) {
                stores_at_end[function.terminator(source)].push((variable, value));
            }
        }
    }

    // A block's loads wait until its last phi is past.
    let mut waiting_loads = Vec::new();
    let is_changed = e.rewrite(|e, inst| {
        let Inst { op, ty, .. } = e.editor[inst];
        if op.is_phi() {
            let Location { pointer, access, .. } = variables[inst]?;
            let load = e.editor.create(Inst::new(Op::Load(access), ty), &[pointer]);
            waiting_loads.push(load);
            return Some(load.into());
        }
        for load in waiting_loads.drain(..) {
            e.place(load);
        }
        for &(variable, value) in &stores_at_end[inst] {
            variable.store(e, e.editor.resolve(value));
        }
        let variable = variables[inst]?;
        let Select { condition, if_true, if_false } = e.editor.as_select(inst)?;
        variable.store(e, if_false);
        let condition = e.freeze(condition);
        let nothing = e.nothing();
        e.when(condition, nothing, |e| {
            variable.store(e, if_true);
            nothing
        });
        Some(variable.load(e, ty))
    });
    is_changed.then(|| e.finish())
}
