//! The intrinsics that came after LLVM 14, or have changed their names or parameters since.
//!
//! `legalize` has expanded those that compute something. LLVM itself reads the old forms of those
//! that have changed, so a newer version needs nothing but its own form of lifetime markers.

use rustc_hash::FxHashMap;

use super::{Lack, Lacks};
use crate::back::llvm::syntax::{Additions, Syntax};
use crate::back::pointees::bypass;
use crate::builtins::{Operation, intrinsic_symbol};
use crate::ir::*;

/// Without `llvm.`. Those of targets are not listed.
const ADDED: &Additions = &[
    (
        15,
        "fptrunc.round is.fpclass public.type.test experimental.vp.strided.load \
         experimental.vp.strided.store vp.fcmp vp.fma vp.fneg vp.fpext vp.fptosi vp.fptoui \
         vp.fptrunc vp.icmp vp.inttoptr vp.ptrtoint vp.sext vp.sitofp vp.trunc vp.uitofp vp.zext",
    ),
    (
        16,
        "vp.abs vp.bitreverse vp.bswap vp.ceil vp.copysign vp.ctlz vp.ctpop vp.cttz vp.fabs \
         vp.floor vp.fmuladd vp.fshl vp.fshr vp.maxnum vp.minnum vp.nearbyint vp.rint vp.round \
         vp.roundeven vp.roundtozero vp.smax vp.smin vp.sqrt vp.umax vp.umin",
    ),
    (
        17,
        "frexp ldexp vector.reduce.fmaximum vector.reduce.fminimum callbr.landingpad get.fpenv \
         reset.fpenv set.fpenv instrprof.timestamp type.checked.load.relative \
         experimental.constrained.ldexp experimental.convergence.anchor \
         experimental.convergence.entry experimental.convergence.loop \
         experimental.get.vector.length",
    ),
    (
        18,
        "exp10 get.fpmode reset.fpmode set.fpmode preserve.static.offset coro.end.results \
         instrprof.mcdc.parameters instrprof.mcdc.tvbitmap.update experimental.cttz.elts \
         experimental.vp.reverse vp.is.fpclass vp.maximum vp.minimum",
    ),
    (
        19,
        "acos asin atan cosh sinh tan tanh scmp ucmp vector.deinterleave2 vector.interleave2 \
         allow.runtime.check allow.ubsan.check readsteadycounter instrprof.callsite \
         coro.await.suspend.bool coro.await.suspend.handle coro.await.suspend.void \
         hwasan.check.memaccess.fixedshadow hwasan.check.memaccess.shortgranules.fixedshadow \
         experimental.constrained.acos experimental.constrained.asin \
         experimental.constrained.atan experimental.constrained.cosh \
         experimental.constrained.sinh experimental.constrained.tan \
         experimental.constrained.tanh experimental.patchpoint experimental.vector.compress \
         experimental.vector.histogram.add experimental.vector.partial.reduce.add \
         experimental.vp.splat vp.cttz.elts vp.llrint vp.lrint vp.reduce.fmaximum \
         vp.reduce.fminimum vp.sadd.sat vp.ssub.sat vp.uadd.sat vp.usub.sat",
    ),
    (
        20,
        "atan2 maximumnum minimumnum sincos coro.begin.custom.abi experimental.constrained.atan2 \
         experimental.memset.pattern experimental.vector.extract.last.active \
         experimental.vector.match",
    ),
    (
        21,
        "modf sincospi objc.claimAutoreleasedReturnValue experimental.vector.histogram.uadd.sat \
         experimental.vector.histogram.umax experimental.vector.histogram.umin \
         vector.deinterleave3 vector.deinterleave4 vector.deinterleave5 vector.deinterleave6 \
         vector.deinterleave7 vector.deinterleave8 vector.interleave3 vector.interleave4 \
         vector.interleave5 vector.interleave6 vector.interleave7 vector.interleave8",
    ),
    (
        22,
        "clmul stackaddress alloc.token.id allow.sanitize.address allow.sanitize.hwaddress \
         allow.sanitize.memory allow.sanitize.thread coro.is_in_ramp reloc.none \
         protected.field.ptr loop.dependence.raw.mask loop.dependence.war.mask \
         vector.partial.reduce.add vector.partial.reduce.fadd vector.splice.left \
         vector.splice.right vp.load.ff",
    ),
];

/// An intrinsic, the first version that calls it so, and what it was called before.
const RENAMED: &[(&str, u32, &str)] = &[
    // The older one may become a call of the C library's function.
    ("memset.inline", 15, "memset"),
    ("vector.extract", 15, "experimental.vector.extract"),
    ("vector.insert", 15, "experimental.vector.insert"),
    ("get.rounding", 16, "flt.rounds"),
    ("vector.reverse", 19, "experimental.vector.reverse"),
    ("vector.splice", 19, "experimental.vector.splice"),
    ("stepvector", 20, "experimental.stepvector"),
];

/// Those whose names have gained the type of a pointer. Before, it had to be in address space 0.
const GAINED_SUFFIX: &Additions =
    &[(18, "stacksave stackrestore"), (19, "va_start va_end va_copy"), (21, "thread.pointer")];

/// The first version whose lifetime markers have no size, and whose masked accesses state their
/// alignment as an attribute.
const FIRST_WITH_FEWER_PARAMETERS: u32 = 22;

/// What becomes of each call of an intrinsic.
#[derive(Clone, Copy, PartialEq)]
enum CallChange {
    Rename(Symbol),
    /// It is a hint.
    Remove,
    /// It is a hint that returns its first argument.
    PassThrough,
    AddSize,
    DropSize,
    /// The alignment goes after the pointer at this position.
    AddAlignment(usize),
    Lacking {
        name: &'static str,
        since: u32,
    },
}

/// Whether no call of this declaration is left. The writer declares what is called in its place.
pub fn is_superseded(name: Symbol, signature: Signature, syntax: Syntax) -> bool {
    name.as_str().starts_with("llvm.dbg.") || call_change(name, signature, syntax).is_some()
}

fn call_change(symbol: Symbol, signature: Signature, syntax: Syntax) -> Option<CallChange> {
    let name = KnownIntrinsic::find(symbol)?.name;
    let suffix = &symbol.as_str()["llvm.".len() + name.len()..];
    let wants_more = syntax.is_before(FIRST_WITH_FEWER_PARAMETERS);
    let renamed = RENAMED.iter().find(|&&(new, first, _)| new == name && syntax.is_before(first));
    if let Some((_, _, old)) = renamed {
        return Some(CallChange::Rename(Symbol::new(&format!("llvm.{old}{suffix}"))));
    }
    Some(match (name, signature.params().len()) {
        ("lifetime.start" | "lifetime.end", 1) if wants_more => CallChange::AddSize,
        ("lifetime.start" | "lifetime.end", 2) if !wants_more => CallChange::DropSize,
        ("masked.load" | "masked.gather", 3) if wants_more => CallChange::AddAlignment(0),
        ("masked.store" | "masked.scatter", 3) if wants_more => CallChange::AddAlignment(1),
        ("fake.use", _) if syntax.is_before(20) => CallChange::Remove,
        ("threadlocal.address", _) if syntax.is_before(16) => CallChange::PassThrough,
        // Since LLVM 16 their strings may be in any address space, which a further suffix tells.
        ("var.annotation", _) if syntax.is_before(16) && !suffix.is_empty() => CallChange::Remove,
        ("annotation" | "ptr.annotation", _)
            if syntax.is_before(16)
                && suffix.matches('.').count() == 2
                && suffix.contains(".p") =>
        {
            CallChange::PassThrough
        }
        _ => match syntax.lacks(name, GAINED_SUFFIX) {
            Some(_) if suffix.is_empty() => return None,
            Some(_) if suffix == ".p0" => CallChange::Rename(intrinsic_symbol(name, &[])),
            Some(since) => CallChange::Lacking { name, since },
            None => CallChange::Lacking { name, since: syntax.lacks(name, ADDED)? },
        },
    })
}

/// Returns the intrinsics that are now called in another form.
pub fn restate_calls(
    editor: &mut Editor,
    target: &Target,
    syntax: Syntax,
    lacks: &mut Lacks,
) -> Vec<(Symbol, Signature)> {
    let mut known = FxHashMap::default();
    let mut calls = Vec::new();
    for (inst, callee) in editor.direct_calls().filter(|(_, callee)| callee.is_llvm_reserved()) {
        let signature = editor[inst].op.signature().expect("a call has a signature");
        let entry = known.entry((callee, signature));
        if let Some(change) = *entry.or_insert_with(|| call_change(callee, signature, syntax)) {
            calls.push(IntrinsicCall { inst, callee, signature, change });
        }
    }
    // One marker is only right together with the others, so they all stay or all go.
    let mut markers = calls.iter().filter(|call| call.change == CallChange::DropSize);
    let keeps_markers = markers.all(|call| whole_variable(editor, call.inst, target).is_some());

    let mut rewriter = CallRewriter { editor, target, declared: Vec::new() };
    for call in calls {
        rewriter.editor.refresh(call.inst);
        match call.change {
            CallChange::Rename(name) => {
                let arguments = rewriter.editor.arguments(call.inst).to_vec();
                rewriter.call(&call, name, &arguments);
            }
            CallChange::AddSize => rewriter.add_size(&call),
            CallChange::DropSize if keeps_markers => rewriter.drop_size(&call),
            CallChange::Remove | CallChange::DropSize => rewriter.editor.remove(call.inst),
            CallChange::PassThrough => {
                let argument = rewriter.editor.arguments(call.inst)[0];
                bypass(rewriter.editor, call.inst, argument);
            }
            CallChange::AddAlignment(pointer) => rewriter.add_alignment(&call, pointer),
            CallChange::Lacking { name, since } => {
                let lack = Lack::new(format!("intrinsic `llvm.{name}`"), Some(since));
                lacks.push((call.inst, lack));
            }
        }
    }
    rewriter.editor.flush();
    rewriter.declared
}

struct IntrinsicCall {
    inst: InstId,
    callee: Symbol,
    signature: Signature,
    change: CallChange,
}

struct CallRewriter<'a> {
    editor: &'a mut Editor,
    target: &'a Target,
    declared: Vec<(Symbol, Signature)>,
}

impl CallRewriter<'_> {
    /// Has the instruction call `callee`. LLVM knows an intrinsic's attributes, so none are stated.
    fn call(&mut self, call: &IntrinsicCall, callee: Symbol, arguments: &[Value]) {
        let params: Vec<Type> = arguments.iter().map(|&it| self.editor.type_of(it)).collect();
        let declared = SignatureData::new(call.signature.result(), &params);
        if !self.declared.iter().any(|&(name, _)| name == callee) {
            self.declared.push((callee, declared.intern()));
        }
        let ty = self.target.pointer(declared.ty, self.target.layout.program_space);
        let address = self.editor.constant(Const::global(ty, callee));
        // The alignment of a `memset`'s pointer, for one, is only here.
        let signature = match params == call.signature.params() {
            true => SignatureData { bundles: Vec::new(), ..call.signature.data() },
            false => declared,
        };
        self.editor[call.inst].op = Op::Call(signature.intern());
        self.editor.set_operands(call.inst, &[&[address], arguments].concat());
    }

    /// `lifetime.start(p)` => `lifetime.start(size, p)`
    fn add_size(&mut self, call: &IntrinsicCall) {
        let pointer = self.editor.arguments(call.inst)[0];
        let size = variable_size(self.editor, pointer, self.target);
        let size = self.editor.int(Type::I64, size.map_or(WHOLE_VARIABLE, |size| size as i64));
        self.call(call, call.callee, &[size, pointer]);
    }

    /// `lifetime.start(size, p)` => `lifetime.start(p)`
    fn drop_size(&mut self, call: &IntrinsicCall) {
        let variable = whole_variable(self.editor, call.inst, self.target);
        let variable = variable.expect("the markers stay only if each has a variable");
        let space = self.editor.type_of(variable).address_space().unwrap_or(0);
        let is_start = call.callee.operation() == Some(Operation::LifetimeStart);
        let stem = if is_start { "lifetime.start" } else { "lifetime.end" };
        self.call(call, intrinsic_symbol(stem, &[Type::opaque_pointer(space)]), &[variable]);
    }

    /// `masked.load(align 4 p, mask, rest)` => `masked.load(p, 4, mask, rest)`
    fn add_alignment(&mut self, call: &IntrinsicCall, pointer: usize) {
        let align = call.signature.param_attributes[pointer].align();
        let mut arguments = self.editor.arguments(call.inst).to_vec();
        arguments.insert(pointer + 1, self.editor.int(Type::I32, align.min(1 << 30) as i64));
        self.call(call, call.callee, &arguments);
    }
}

/// What a lifetime marker states in place of a size that is not constant.
const WHOLE_VARIABLE: i64 = -1;

fn variable_size(function: &Function, pointer: Value, target: &Target) -> Option<u64> {
    let alloca = pointer.as_inst()?;
    let Op::Alloca(ty, _) = function[alloca].op else { return None };
    let count = function.operands(alloca).first().map_or(Some(1), |&it| function.as_int(it))?;
    target.layout.alloc_size(ty)?.checked_mul(count)
}

/// The `alloca` that a marker with a size is about, if it is about all of it.
fn whole_variable(function: &Function, marker: InstId, target: &Target) -> Option<Value> {
    let &[size, pointer] = function.arguments(marker) else { return None };
    let is_zero = |&index: &Value| function.as_int(index) == Some(0);
    let variable = match function.as_gep(pointer.as_inst()?) {
        Some(gep) if gep.indices.iter().all(is_zero) => gep.base,
        _ => pointer,
    };
    let size = function.as_int(size)?;
    let is_whole =
        size == WHOLE_VARIABLE as u64 || Some(size) == variable_size(function, variable, target);
    (is_whole && function[variable.as_inst()?].op.is_alloca()).then_some(variable)
}
