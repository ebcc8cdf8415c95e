//! One function of a 1.2 program, made from a function of the input and a choice of spaces.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::calls::builtin_calls;
use super::emit::{Outcome, expand_all, subroutine_convention};
use super::{atomics, builtins, claims_version1, collectives, feature_error, features};
use crate::builtins::{Feature, base_name, version2_builtin};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::spaces::{
    self, Analysis, Instance, Rewritten, Summaries, adopt_metadata, copy_name, internal, is_block,
};

const UNIFORM: &str = "uniform-work-group-size";

#[derive(Debug, PartialEq, Eq)]
pub struct LoweredFunction {
    /// Good for nothing if there are errors.
    pub function: Arc<Function>,
    /// The builtins that it calls now.
    pub declarations: Vec<(Symbol, Signature)>,
    /// The local memory of a kernel that reaches a collective.
    pub scratch: Option<Arc<Variable>>,
    /// What it refers to, and where it first does.
    pub uses: Vec<(Instance, Place)>,
    pub errors: Vec<Diagnostic>,
}

impl LoweredFunction {
    pub fn rejected(original: &Arc<Function>, errors: Vec<Diagnostic>) -> LoweredFunction {
        let (declarations, scratch, uses) = Default::default();
        LoweredFunction { function: original.clone(), declarations, scratch, uses, errors }
    }
}

pub fn lower_function(
    original: &Arc<Function>,
    analysis: &Analysis,
    instance: &Instance,
    cx: &dyn Context,
    callees: Summaries,
) -> LoweredFunction {
    let function = &*analysis.function;
    let found = builtin_calls(function, cx, version2_builtin);
    let mut lowered = LoweredFunction::rejected(original, features::check(function, cx, &found));
    let Rewritten { mut editor, calls, overloads, errors } =
        spaces::rewrite(analysis, &instance.spaces, cx);
    // clang passes blocks by generic pointers that the user never wrote.
    if found.iter().all(|(_, (_, feature))| *feature != Feature::DeviceEnqueue) {
        let taken = taken_addresses(function, &calls, callees);
        let has_block = taken.iter().any(|&(name, _)| is_block(name));
        lowered.errors.extend(taken.into_iter().map(|(name, place)| address_error(name, place)));
        if !has_block {
            lowered.errors.extend(analysis.errors.iter().cloned().chain(errors));
        }
    }

    let takes_scratch = |name| callees(name).is_some_and(|summary| summary.takes_scratch);
    let has_collective = found.iter().any(|(_, (_, feature))| *feature == Feature::Collectives)
        || calls.iter().any(|(_, callee)| takes_scratch(callee.original));
    let scratch = if instance.takes_scratch {
        Some(add_scratch_parameter(&mut editor, cx.target()))
    } else if has_collective {
        let (variable, start) = collectives::scratch_variable(function.name, cx.target());
        lowered.errors.extend(conflict(variable.name, function.name, cx));
        editor.set_signature(touching_memory(editor.signature));
        lowered.scratch = Some(Arc::new(variable));
        Some(editor.constant(start))
    } else {
        None
    };
    let mut copies = FxHashSet::default();
    for (call, mut callee) in calls {
        callee.takes_scratch = takes_scratch(callee.original);
        let (name, scratch) = (copy_name(&callee), scratch.filter(|_| callee.takes_scratch));
        redirect(&mut editor, call, name, scratch, cx.target());
        if copies.insert(name) {
            lowered.uses.push((callee, Place::of(function, call)));
        }
    }

    let (found, is_version1): (FxHashMap<_, _>, _) =
        (found.into_iter().collect(), claims_version1(cx.target()));
    let order = expand_all(&mut editor, cx, |out| {
        let outcome = match found.get(&out.inst) {
            Some(&(name, feature)) => builtins::lower(out, name, feature, scratch),
            None if overloads.binary_search(&out.inst).is_ok() => builtins::choose_overload(out),
            // In a 1.x module, atomic instructions come from `__sync_*`.
            None if is_version1 => Ok(Outcome::Kept),
            None => atomics::lower_instruction(out),
        };
        outcome.unwrap_or_else(|error| {
            // A pointer of no known space has its error already.
            if !overloads.contains(&out.inst)
                || lowered.errors.iter().all(|it| it.place != error.place)
            {
                lowered.errors.push(*error);
            }
            Outcome::Kept
        })
    });
    let name = copy_name(instance);
    if name != function.name {
        lowered.errors.extend(conflict(name, function.name, cx));
    }
    if !lowered.errors.is_empty() {
        return lowered;
    }

    if instance.takes_scratch && function.signature.is_kernel() {
        demote(&mut editor, cx.target());
    }
    if !is_version1 {
        mark_uniform(&mut editor);
    }
    if name != function.name {
        adopt_metadata(&mut editor, name);
    }
    let mut result = editor.finish_in_order(&order);
    lowered.declarations = std::mem::take(&mut result.introduced);
    copies.extend(lowered.scratch.as_ref().map(|variable| variable.name));
    lowered.uses.extend(other_uses(&result, copies));
    if name != function.name {
        (result.name, result.placement) = (name, internal(&result.placement));
    }
    if result != **original {
        lowered.function = Arc::new(result);
    }
    lowered
}

fn conflict(name: Symbol, function: Symbol, cx: &dyn Context) -> Option<Diagnostic> {
    (cx.header(name).is_some() || cx.variable(name).is_some()).then(|| {
        let message = format!("lowering `{function}` needs the name `{name}`");
        Diagnostic::error("builtin-conflict", Place::Global(function), message)
            .related(Place::Global(name), "the module has something else of that name")
    })
}

/// The error for the address of a function that exists only as copies.
pub fn address_error(function: Symbol, place: Place) -> Diagnostic {
    if is_block(function) {
        return feature_error("block", place)
            .help("use a function, and pass it what the block captures");
    }
    let name = function.to_string();
    feature_error("function pointer", place)
        .note(format!(
            "`{}` has generic pointers or collectives, so its callers must be known",
            base_name(&name)
        ))
        .help("call the function by name")
}

/// Each mention, other than in a call, of a function that exists only as copies.
fn taken_addresses(
    function: &Function,
    calls: &[(InstId, Instance)],
    callees: Summaries,
) -> Vec<(Symbol, Place)> {
    let mut taken = Vec::new();
    for inst in function.inst_ids().filter(|&inst| !function[inst].op.is_debug()) {
        let is_call = function[inst].op.signature().is_some()
            && calls.binary_search_by_key(&inst, |call| call.0).is_ok();
        for constant in function.operands(inst)[usize::from(is_call)..]
            .iter()
            .filter_map(|&it| function.as_const(it))
        {
            constant.for_each_global(&mut |name| {
                if callees(name).is_some_and(|summary| summary.needs_callers()) {
                    taken.push((name, spaces::place(function, inst)));
                }
            });
        }
    }
    taken
}

/// The signature with the scratch memory as one more parameter, before any variable arguments.
fn with_scratch(signature: Signature, target: &Target) -> Signature {
    let params = &[signature.params(), &[collectives::scratch_type(target)]].concat();
    let mut data = touching_memory(signature).data();
    data.param_attributes.insert(params.len() - 1, Attributes::NONE);
    data.ty = Type::new(TypeKind::Function {
        result: data.result(),
        params,
        variadic: data.is_variadic(),
    });
    data.intern()
}

/// A function may be `const` or `pure` with a collective, but not with the code that stands for it.
fn touching_memory(signature: Signature) -> Signature {
    const PROMISES: &str = "memory readnone readonly writeonly argmemonly inaccessiblememonly \
        inaccessiblemem_or_argmemonly nosync speculatable";
    let attributes =
        signature.attributes.filter(|it| PROMISES.split(' ').all(|name| it.name != name));
    SignatureData { attributes, ..signature.data() }.intern()
}

fn add_scratch_parameter(editor: &mut Editor, target: &Target) -> Value {
    editor.set_signature(with_scratch(editor.signature, target));
    let name = editor.unique_name("scratch");
    editor.param_names_mut().push(name);
    Value::param(editor.param_names.len() as u32 - 1)
}

/// Makes a call name a copy of its callee.
fn redirect(
    editor: &mut Editor,
    call: InstId,
    name: Symbol,
    scratch: Option<Value>,
    target: &Target,
) {
    let Op::Call(mut signature) = editor[call].op else { return };
    if editor.callee(call) == Some(name) {
        return;
    }
    let mut operands = editor.operands(call).to_vec();
    if let Some(scratch) = scratch {
        operands.insert(1 + signature.params().len(), scratch);
        signature = as_subroutine(with_scratch(signature, target), target);
    }
    operands[0] =
        editor.constant(Const::global(editor.type_of(operands[0]).repoint(signature.ty), name));
    editor.set_operands(call, &operands);
    editor[call].op = Op::Call(signature);
    editor[call].flags.remove(Flags::MUSTTAIL);
}

/// 1.2 has no smaller groups at the edges of a range.
fn mark_uniform(editor: &mut Editor) {
    let value = AttributeValue::String(Symbol::new("true"));
    let marked = |signature: Signature, always: bool| {
        let attributes = signature.attributes;
        if !always && attributes.string(UNIFORM).is_none() {
            return signature;
        }
        let attributes = attributes.with(Attribute { name: Symbol::new(UNIFORM), value });
        SignatureData { attributes, ..signature.data() }.intern()
    };
    editor.set_signature(marked(editor.signature, editor.signature.is_kernel()));
    for inst in editor.inst_ids() {
        if let Op::Call(signature) = &mut editor[inst].op {
            *signature = marked(*signature, false);
        }
    }
}

/// Makes a subroutine of a kernel's copy.
fn demote(editor: &mut Editor, target: &Target) {
    editor.set_signature(as_subroutine(editor.signature, target));
    editor.attachments_mut().retain(|attachment| attachment.0 == "dbg");
    *editor.role_mut() = Role::default();
}

fn as_subroutine(signature: Signature, target: &Target) -> Signature {
    match signature.is_kernel() {
        true => {
            let convention = subroutine_convention(target);
            SignatureData { convention, ..signature.data() }.intern()
        }
        false => signature,
    }
}

/// The globals that a function refers to, beyond those in `seen`.
fn other_uses(function: &Function, mut seen: FxHashSet<Symbol>) -> Vec<(Instance, Place)> {
    let (mut uses, mut is_new) = (Vec::new(), vec![true; function.consts().len()]);
    let mut add = |constant: &Const, place: &dyn Fn() -> Place| {
        constant.for_each_global(&mut |name| {
            uses.extend(seen.insert(name).then(|| (Instance::plain(name), place())))
        });
    };
    for inst in function.inst_ids() {
        let constants = function.operands(inst).iter().filter_map(|value| value.as_const());
        for id in constants.filter(|id| std::mem::take(&mut is_new[id.index()])) {
            add(&function[id], &|| spaces::place(function, inst));
        }
    }
    function.placement.constants().for_each(|it| add(it, &|| Place::Global(function.name)));
    uses
}
