//! One function of a 1.2 program, made from a function of the input and a choice of spaces.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::emit::{Outcome, expand_all};
use super::{atomics, builtins, claims_opencl1, collectives, feature_error, features};
use crate::builtins::{Builtin, Feature, is_block, source_name};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::spaces::{
    self, Analysis, Instance, Rewritten, Summaries, adopt_metadata, copy_name, internal,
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
        LoweredFunction {
            function: original.clone(),
            declarations: Vec::new(),
            scratch: None,
            uses: Vec::new(),
            errors,
        }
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
    let builtin_calls = builtins::version2_calls(function, cx);
    let lowered =
        LoweredFunction::rejected(original, features::check(function, cx, &builtin_calls));
    let Rewritten { editor, calls, overloads, errors } =
        spaces::rewrite(analysis, &instance.spaces, cx);
    let mut lowering = Lowering {
        function,
        instance,
        cx,
        callees,
        builtin_calls,
        editor,
        known_uses: FxHashSet::default(),
        lowered,
    };
    lowering.report_pointers(&calls, analysis.errors.iter().cloned().chain(errors));
    let scratch = lowering.provide_scratch(&calls);
    lowering.redirect_calls(calls, scratch);
    let order = lowering.expand_builtins(&overloads, scratch);
    lowering.finish(&order)
}

/// The steps that follow once each pointer has its space.
struct Lowering<'a, 's> {
    /// As it was before that.
    function: &'a Function,
    instance: &'a Instance,
    cx: &'a dyn Context,
    callees: Summaries<'s>,
    /// Of 2.0 builtins, in the order of their ids.
    builtin_calls: Vec<(InstId, Builtin)>,
    editor: Editor,
    /// The globals that need no further entry in [`LoweredFunction::uses`].
    known_uses: FxHashSet<Symbol>,
    lowered: LoweredFunction,
}

impl Lowering<'_, '_> {
    fn uses_feature(&self, feature: Feature) -> bool {
        self.builtin_calls.iter().any(|(_, builtin)| builtin.feature() == Some(feature))
    }

    fn takes_scratch(&self, callee: Symbol) -> bool {
        (self.callees)(callee).is_some_and(|summary| summary.takes_scratch)
    }

    /// clang passes blocks by generic pointers that the user never wrote, so an error about a block
    /// stands for those about pointers.
    fn report_pointers(
        &mut self,
        calls: &[(InstId, Instance)],
        pointer_errors: impl Iterator<Item = Diagnostic>,
    ) {
        if self.uses_feature(Feature::DeviceEnqueue) {
            return;
        }
        let mut has_block = false;
        for (name, place) in taken_addresses(self.function, calls, self.callees) {
            has_block |= is_block(name);
            self.lowered.errors.push(address_error(name, place));
        }
        if !has_block {
            self.lowered.errors.extend(pointer_errors);
        }
    }

    /// The local memory for collectives, if the function reaches one. A kernel owns it, and a
    /// subroutine is passed it.
    fn provide_scratch(&mut self, calls: &[(InstId, Instance)]) -> Option<Value> {
        let reaches_collective = self.uses_feature(Feature::Collectives)
            || calls.iter().any(|(_, callee)| self.takes_scratch(callee.original));
        if self.instance.takes_scratch {
            return Some(add_scratch_parameter(&mut self.editor, self.cx.target()));
        }
        if !reaches_collective {
            return None;
        }
        let (variable, start) = collectives::scratch_variable(self.function.name, self.cx.target());
        self.claim(variable.name);
        self.known_uses.insert(variable.name);
        self.lowered.scratch = Some(Arc::new(variable));
        self.editor.set_signature(touching_memory(self.editor.signature));
        Some(self.editor.constant(start))
    }

    /// Makes each call of a definition name the copy that it needs.
    fn redirect_calls(&mut self, calls: Vec<(InstId, Instance)>, scratch: Option<Value>) {
        for (call, mut callee) in calls {
            callee.takes_scratch = self.takes_scratch(callee.original);
            let name = copy_name(&callee);
            let scratch = scratch.filter(|_| callee.takes_scratch);
            redirect(&mut self.editor, call, name, scratch, self.cx.target());
            if self.known_uses.insert(name) {
                self.lowered.uses.push((callee, Place::of(self.function, call)));
            }
        }
    }

    /// `overloads` are the calls of other builtins whose pointers have changed their spaces. Returns
    /// the order of the blocks.
    fn expand_builtins(&mut self, overloads: &[InstId], scratch: Option<Value>) -> Vec<BlockId> {
        let is_version1 = claims_opencl1(self.cx.target());
        let errors = &mut self.lowered.errors;
        expand_all(&mut self.editor, self.cx, |out| {
            let is_overload = overloads.binary_search(&out.inst).is_ok();
            let outcome =
                match self.builtin_calls.binary_search_by_key(&out.inst, |&(call, _)| call) {
                    Ok(index) => {
                        let (_, builtin) = self.builtin_calls[index];
                        builtins::lower(out, builtin, scratch)
                    }
                    Err(_) if is_overload => builtins::choose_overload(out),
                    // In a 1.x module, atomic instructions come from `__sync_*`.
                    Err(_) if is_version1 => Ok(Outcome::Kept),
                    Err(_) => atomics::lower_instruction(out),
                };
            outcome.unwrap_or_else(|error| {
                // A pointer of no known space has its error already.
                let is_reported = is_overload && errors.iter().any(|it| it.place == error.place);
                if !is_reported {
                    errors.push(*error);
                }
                Outcome::Kept
            })
        })
    }

    fn finish(mut self, order: &[BlockId]) -> LoweredFunction {
        let name = copy_name(self.instance);
        let is_copy = name != self.function.name;
        if is_copy {
            self.claim(name);
        }
        let Lowering { mut editor, mut lowered, .. } = self;
        if !lowered.errors.is_empty() {
            return lowered;
        }
        if self.instance.takes_scratch && self.function.signature.is_kernel() {
            demote(&mut editor, self.cx.target());
        }
        if !claims_opencl1(self.cx.target()) {
            mark_uniform(&mut editor);
        }
        if is_copy {
            adopt_metadata(&mut editor, name);
        }
        let mut result = editor.finish_in_order(order);
        lowered.declarations = std::mem::take(&mut result.introduced);
        lowered.uses.extend(other_uses(&result, self.known_uses));
        if is_copy {
            result.name = name;
            result.placement = internal(&result.placement);
        }
        if result != *lowered.function {
            lowered.function = Arc::new(result);
        }
        lowered
    }

    /// Reports a name that the lowering needs, if the module has it already.
    fn claim(&mut self, name: Symbol) {
        if self.cx.header(name).is_none() && self.cx.variable(name).is_none() {
            return;
        }
        let function = self.function.name;
        let message = format!("lowering `{function}` needs the name `{name}`");
        let error = Diagnostic::error("builtin-conflict", Place::Global(function), message)
            .related(Place::Global(name), "the module has something else of that name");
        self.lowered.errors.push(error);
    }
}

/// The error for the address of a function that exists only as copies.
pub fn address_error(function: Symbol, place: Place) -> Diagnostic {
    if is_block(function) {
        return feature_error("block", place)
            .help("use a function, and pass it what the block captures");
    }
    let name = source_name(function);
    feature_error("function pointer", place)
        .note(format!("`{name}` has generic pointers or collectives, so its callers must be known"))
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
            && calls.binary_search_by_key(&inst, |&(call, _)| call).is_ok();
        // The first operand of a call is its callee.
        let operands = function.operands(inst).iter().skip(usize::from(is_call));
        for constant in operands.filter_map(|&operand| function.as_const(operand)) {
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
    const PROMISES: [&str; 9] = [
        "memory",
        "readnone",
        "readonly",
        "writeonly",
        "argmemonly",
        "inaccessiblememonly",
        "inaccessiblemem_or_argmemonly",
        "nosync",
        "speculatable",
    ];
    let attributes = signature.attributes.filter(|it| !PROMISES.contains(&it.name.as_str()));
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
    let is_stated = |signature: Signature| signature.attributes.string(UNIFORM).is_some();
    let marked = |signature: Signature| {
        let attributes = signature.attributes.with(Attribute { name: Symbol::new(UNIFORM), value });
        SignatureData { attributes, ..signature.data() }.intern()
    };
    if editor.signature.is_kernel() || is_stated(editor.signature) {
        editor.set_signature(marked(editor.signature));
    }
    for inst in editor.inst_ids() {
        if let Op::Call(signature) = editor[inst].op
            && is_stated(signature)
        {
            editor[inst].op = Op::Call(marked(signature));
        }
    }
}

/// Makes a subroutine of a kernel's copy.
fn demote(editor: &mut Editor, target: &Target) {
    editor.set_signature(as_subroutine(editor.signature, target));
    editor.attachments_mut().retain(|(kind, _)| *kind == "dbg");
    *editor.role_mut() = Role::default();
}

fn as_subroutine(signature: Signature, target: &Target) -> Signature {
    if !signature.is_kernel() {
        return signature;
    }
    SignatureData { convention: target.function_convention(), ..signature.data() }.intern()
}

/// The globals that a function refers to, beyond those in `seen`.
fn other_uses(function: &Function, mut seen: FxHashSet<Symbol>) -> Vec<(Instance, Place)> {
    let mut uses = Vec::new();
    let mut add = |constant: &Const, place: &dyn Fn() -> Place| {
        constant.for_each_global(&mut |name| {
            if seen.insert(name) {
                uses.push((Instance::plain(name), place()));
            }
        });
    };
    let mut is_searched = function.const_map(false);
    for inst in function.inst_ids() {
        for constant in function.operands(inst).iter().filter_map(|value| value.as_const()) {
            if !is_searched[constant] {
                is_searched[constant] = true;
                add(&function[constant], &|| spaces::place(function, inst));
            }
        }
    }
    for constant in function.placement.constants() {
        add(constant, &|| Place::Global(function.name));
    }
    uses
}
