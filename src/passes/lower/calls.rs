//! Finding calls of builtins, and making new ones.

use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

/// The direct calls of the declarations that `recognize` knows by name, in layout order. A module
/// that defines such a function means its own.
pub fn builtin_calls<T>(
    function: &Function,
    cx: &dyn Context,
    recognize: impl Fn(&'static str) -> Option<T>,
) -> Vec<(InstId, T)> {
    if !function.mentions(|name| recognize(name.as_str()).is_some()) {
        return Vec::new();
    }
    let builtin = |(call, callee): (InstId, Symbol)| {
        let builtin = recognize(callee.as_str())?;
        let is_own = cx.header(callee).is_some_and(|header| header.is_definition)
            || cx.variable(callee).is_some();
        (!is_own).then_some((call, builtin))
    };
    function.direct_calls().filter_map(builtin).collect()
}

/// Whether `name` is the IGC intrinsic `stem`, with or without type suffixes.
pub fn is_genx(name: &str, stem: &str) -> bool {
    let rest = name.strip_prefix(GENX).and_then(|name| name.strip_prefix(stem));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub const GENX: &str = "llvm.genx.GenISA.";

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
        name: &str,
        wanted: &SignatureData,
        place: Place,
    ) -> Result<Callee, Box<Diagnostic>> {
        let symbol = Symbol::new(name);
        let known = match cx.header_unlike(symbol, wanted.intern()) {
            Some(header) if header.is_definition => cx.lowering().signature(symbol),
            header => header.map(|header| header.signature),
        };
        let signature = known.unwrap_or_else(|| wanted.intern());
        if signature.ty == wanted.ty && cx.variable(symbol).is_none() {
            return Ok(Callee {
                address: editor.introduce(symbol, signature, cx.target()),
                signature,
            });
        }
        let message = format!("`{name}` must be a function of type `{}`", wanted.ty);
        let error = Diagnostic::error("builtin-conflict", place, message)
            .related(Place::Global(symbol), "the module has something else of that name");
        Err(error.into())
    }

    pub fn call(self, builder: &mut Builder, arguments: &[Value]) -> InstId {
        builder.call(self.address, self.signature, arguments)
    }
}

/// What stands for one call, or why there is nothing.
pub type Expansion = Result<Value, Box<Diagnostic>>;

/// Replaces each call with its expansion. A call that has none is reported, and stays.
pub fn expand_calls<T>(
    function: &Function,
    cx: &dyn Context,
    calls: Vec<(InstId, T)>,
    mut expand: impl FnMut(&mut Builder, InstId, T) -> Expansion,
) -> Option<Function> {
    if calls.is_empty() {
        return None;
    }
    let mut editor = Editor::on_copy_of(function);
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

/// The error for a call whose types are not those of its builtin.
pub fn wrong_signature(function: &Function, call: InstId, expected: &str) -> Box<Diagnostic> {
    let place = Place::of(function, call);
    let mut error = Diagnostic::error("builtin-signature", place, "Unexpected function signature");
    if let (Some(name), Some(signature)) = (function.callee(call), function[call].op.signature()) {
        let name = crate::builtins::base_name(name.as_str());
        error = error.note(format!("`{name}` is called as `{}`", signature.ty));
    }
    error.help(format!("it takes {expected}")).into()
}
