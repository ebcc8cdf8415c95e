//! What the lowering passes share: finding calls of builtins, and making new ones.

use crate::builtins::{self, Builtin, Resolution};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::{Context, resolve_call};

/// The code that stands for something, or the error that says why there is none.
pub type Lowered<T> = Result<T, Box<Diagnostic>>;

/// The direct calls of the builtins that `select` picks, in layout order. Those of the wrong type
/// are among them, for the pass to report. Those that the module defines are not.
pub fn builtin_calls<T>(
    function: &Function,
    cx: &dyn Context,
    select: impl Fn(Builtin) -> Option<T>,
) -> Vec<(InstId, T)> {
    let mut calls = Vec::new();
    if !function.mentions(|name| name.builtin().and_then(&select).is_some()) {
        return calls;
    }
    for (call, callee) in function.direct_calls() {
        if let Some(selected) = callee.builtin().and_then(&select)
            && let Resolution::Provided(_) | Resolution::Mistyped(_) =
                resolve_call(function, call, cx)
        {
            calls.push((call, selected));
        }
    }
    calls
}

/// A signature with these function attributes. `readnone` is the one spelling for "touches no
/// memory" that every LLVM reads.
pub fn signature(result: Type, params: &[Type], attributes: &[&str]) -> SignatureData {
    SignatureData {
        attributes: Attributes::flags(attributes),
        ..SignatureData::new(result, params)
    }
}

/// A function that a pass is about to call.
#[derive(Clone, Copy)]
pub struct Callee {
    pub address: Value,
    /// That of the module's own declaration, if that is called differently.
    pub signature: Signature,
}

impl Callee {
    /// Finds or declares `name`. It is an error at `place` if the module means something else by it.
    pub fn declare(
        editor: &mut Editor,
        cx: &dyn Context,
        name: Symbol,
        wanted: &SignatureData,
        place: Place,
    ) -> Lowered<Callee> {
        let known = match cx.header_unlike(name, wanted.intern()) {
            Some(header) if header.is_definition => cx.lowering().signature(name),
            header => header.map(|header| header.signature),
        };
        let signature = known.unwrap_or_else(|| wanted.intern());
        if signature.ty != wanted.ty || cx.variable(name).is_some() {
            let message = format!("`{name}` must be a function of type `{}`", wanted.ty);
            let error = Diagnostic::error("builtin-conflict", place, message)
                .related(Place::Global(name), "the module has something else of that name");
            return Err(error.into());
        }
        Ok(Callee { address: editor.introduce(name, signature, cx.target()), signature })
    }

    pub fn call(self, builder: &mut Builder, arguments: &[Value]) -> InstId {
        builder.call(self.address, self.signature, arguments)
    }
}

/// Replaces each call with its expansion. A call that has none is reported, and stays.
pub fn expand_calls<T>(
    function: &Function,
    cx: &dyn Context,
    calls: Vec<(InstId, T)>,
    mut expand: impl FnMut(&mut Builder, InstId, T) -> Lowered<Value>,
) -> Option<Function> {
    if calls.is_empty() {
        return None;
    }
    let mut editor = Editor::on_copy_of(function);
    // An argument may be a call that is already replaced. An expansion only passes it on.
    editor.allow_stale_reads();
    let mut is_changed = false;
    for (call, builtin) in calls {
        match expand(&mut editor.before(call), call, builtin) {
            Ok(value) => {
                editor.replace(call, value);
                is_changed = true;
            }
            Err(error) => cx.report(*error),
        }
    }
    is_changed.then(|| editor.finish())
}

/// A builder for the start of a function, whose instructions belong to no line.
pub fn at_entry<'a>(editor: &'a mut Editor, original: &Function) -> Builder<'a> {
    let mut builder = editor.before(original[BlockId::ENTRY].insts[0]);
    builder.origin = Origin::NONE;
    builder
}

/// Whether an instruction calls `llvm.lifetime.start` or `llvm.lifetime.end`.
pub fn marks_lifetime(function: &Function, inst: InstId) -> bool {
    function.callee(inst).and_then(Symbol::builtin).is_some_and(Builtin::is_lifetime_marker)
}

/// The error for a call whose types are not those of its builtin.
pub fn wrong_signature(function: &Function, call: InstId, expected: &str) -> Box<Diagnostic> {
    let place = Place::of(function, call);
    let mut error = Diagnostic::error("builtin-signature", place, "Unexpected function signature");
    if let (Some(name), Some(signature)) = (function.callee(call), function[call].op.signature()) {
        let name = builtins::source_name(name);
        error = error.note(format!("`{name}` is called as `{}`", signature.ty));
    }
    error.help(format!("it takes {expected}")).into()
}
