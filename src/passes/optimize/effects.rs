//! What a call may do: from names and attributes for a declaration, and from the body otherwise.

use serde::{Deserialize, Serialize};

use super::Session;
use crate::analysis::{Addresses, Root, derives_pointer, may_have_cycle};
use crate::ir::*;
use crate::opencl::{self, Builtin};
use crate::passes::Context;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Does: u8 {
        /// Reads memory other than through its arguments.
        const READ = 1;
        const WRITE = 1 << 1;
        /// Has an effect that is not on memory, or may not return.
        const ACT = 1 << 2;
        /// Must be reached by the same work-items as before, and may not be copied.
        const CONVERGE = 1 << 3;
        /// May be undefined for some arguments, so it may not run where it did not.
        const FAULT = 1 << 4;
    }
}

/// A set of argument positions. The last bit stands for all later ones too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arguments(u32);

impl Arguments {
    const NONE: Arguments = Arguments(0);
    const ALL: Arguments = Arguments(u32::MAX);

    #[inline]
    pub fn has(self, position: usize) -> bool {
        self.0 >> position.min(31) & 1 != 0
    }

    fn add(&mut self, position: usize) {
        self.0 |= 1 << position.min(31);
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// The intrinsics that passes treat specially.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intrinsic {
    /// `memcpy` or `memmove`: `[to, from, length, is_volatile]`
    Copy,
    /// `memset`: `[to, byte, length, is_volatile]`
    Fill,
    /// The pointer is the last argument.
    LifetimeStart,
    LifetimeEnd,
    Assume,
    ScopeDeclaration,
}

/// An upper bound on what a call does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effects {
    pub does: Does,
    pub reads: Arguments,
    pub writes: Arguments,
    /// The pointers that may be used after the call, or in ways that the other fields omit.
    pub keeps: Arguments,
    pub intrinsic: Option<Intrinsic>,
}

const PURE_INTRINSICS: &str = "abs acos asin atan atan2 bitreverse bswap canonicalize ceil copysign \
    cos cosh ctlz ctpop cttz exp exp10 exp2 expect fabs floor fma fmuladd fptosi fptoui frexp fshl \
    fshr is ldexp llrint llround log log10 log2 lrint lround maximum maximumnum maxnum minimum \
    minimumnum minnum nearbyint pow powi rint round roundeven sadd scmp sin sincos sinh smax smin \
    sqrt sshl ssub tan tanh trunc uadd ucmp umax umin ushl usub";

impl Effects {
    pub const UNKNOWN: Effects = Effects {
        does: Does::all(),
        reads: Arguments::ALL,
        writes: Arguments::ALL,
        keeps: Arguments::ALL,
        intrinsic: None,
    };

    fn only(does: Does) -> Effects {
        Effects { does, ..Effects::default() }
    }

    pub fn reads_memory(&self) -> bool {
        self.does.contains(Does::READ) || !self.reads.is_empty()
    }

    pub fn writes_memory(&self) -> bool {
        self.does.contains(Does::WRITE) || !self.writes.is_empty()
    }

    /// Whether a call whose result is unused may go.
    pub fn is_removable(&self) -> bool {
        !self.writes_memory() && !self.does.contains(Does::ACT)
    }

    /// Whether the result depends on the arguments alone, and nothing else happens.
    pub fn is_pure(&self) -> bool {
        self.is_removable() && !self.reads_memory() && !self.does.contains(Does::CONVERGE)
    }

    /// Of a function whose body is not known, or is not the one that will run.
    pub fn of_declaration(name: Symbol, signature: Signature, target: &Target) -> Effects {
        let name = name.as_str();
        if opencl::is_collective(name) {
            return Effects::UNKNOWN;
        }
        if let Some(effects) = name.strip_prefix("llvm.").and_then(Effects::of_intrinsic) {
            return effects;
        }
        let (faults, pointers) = (Effects::only(Does::FAULT), pointer_params(signature));
        // A CPU's calling convention passes and returns long vectors through further pointers.
        let is_direct = !signature.param_attributes.iter().any(|p| p.has("byval") || p.has("sret"));
        let has_one_pointer = pointers.0.is_power_of_two();
        match opencl::builtin(name).filter(|_| target.is_opencl()) {
            Some(Builtin::Pure) if pointers.is_empty() => Effects::default(),
            Some(Builtin::ReadsImage) if is_direct => faults,
            Some(Builtin::Loads) if has_one_pointer => Effects { reads: pointers, ..faults },
            Some(Builtin::Stores) if has_one_pointer => Effects { writes: pointers, ..faults },
            Some(Builtin::Memory) => {
                Effects { does: Does::all() - Does::CONVERGE, ..Effects::UNKNOWN }
            }
            _ => {
                let mut effects = Effects::of_attributes(signature);
                // LLVM knows by itself which of a target's intrinsics are convergent.
                let targets = [
                    "llvm.amdgcn.",
                    "llvm.nvvm.",
                    "llvm.genx.",
                    "llvm.spv.",
                    "llvm.experimental.convergence.",
                ];
                if targets.iter().any(|prefix| name.starts_with(prefix))
                    && !signature.attributes.has("speculatable")
                {
                    effects.does |= Does::CONVERGE;
                }
                effects
            }
        }
    }

    fn of_intrinsic(name: &str) -> Option<Effects> {
        let special = |intrinsic, does, reads, writes| Effects {
            does,
            reads: Arguments(reads),
            writes: Arguments(writes),
            keeps: Arguments::NONE,
            intrinsic: Some(intrinsic),
        };
        let parts: Vec<&str> = name.split('.').collect();
        Some(match parts[..] {
            [_, "element", ..] => return None,
            ["memcpy" | "memmove", ..] => special(Intrinsic::Copy, Does::FAULT, 2, 1),
            ["memset", ..] => special(Intrinsic::Fill, Does::FAULT, 0, 1),
            ["lifetime", "start", ..] => special(Intrinsic::LifetimeStart, Does::FAULT, 0, 3),
            ["lifetime", "end", ..] => special(Intrinsic::LifetimeEnd, Does::FAULT, 0, 3),
            ["assume"] => special(Intrinsic::Assume, Does::ACT | Does::FAULT, 0, 0),
            ["experimental", "noalias", "scope", "decl"] => {
                special(Intrinsic::ScopeDeclaration, Does::ACT | Does::FAULT, 0, 0)
            }
            ["genx", "GenISA", "dummyInstID", ..] => Effects::only(Does::ACT | Does::FAULT),
            ["is", "constant", ..] => return None,
            ["smul" | "umul", "with", ..] | ["vector", "reduce", ..] => Effects::default(),
            [first, ..] if PURE_INTRINSICS.split(' ').any(|pure| pure == first) => {
                Effects::default()
            }
            _ => return None,
        })
    }

    fn of_attributes(signature: Signature) -> Effects {
        let attributes = signature.attributes;
        let mut effects = Effects { does: Does::FAULT, ..Effects::default() };
        let [on_arguments, hidden, elsewhere] = memory_attribute(attributes);
        effects.does |= elsewhere;
        let returns = attributes.has("willreturn") && attributes.has("nounwind");
        effects.does.set(Does::ACT, !returns || !hidden.is_empty());
        effects.does.set(Does::FAULT, !attributes.has("speculatable"));
        if ["convergent", "noduplicate", "returns_twice"].iter().any(|name| attributes.has(name)) {
            // Whatever state work-items share, they may synchronise through it.
            effects.does |= if hidden.is_empty() { Does::CONVERGE } else { Does::all() };
        }
        let params = signature
            .param_attributes
            .iter()
            .copied()
            .chain(signature.is_variadic().then_some(Attributes::NONE));
        for (position, param) in params.enumerate() {
            let is_released = param.has("nocapture")
                || param.has("byval")
                || param.get("captures") == Some(AttributeValue::Arguments(Symbol::new("none")));
            let may = |access: Does, unless: &str| {
                on_arguments.contains(access) && !param.has("readnone") && !param.has(unless)
            };
            let facts = [
                (&mut effects.reads, may(Does::READ, "writeonly") || param.has("byval")),
                (&mut effects.writes, may(Does::WRITE, "readonly")),
                (&mut effects.keeps, !is_released),
            ];
            match signature.params().get(position) {
                Some(ty) if ty.scalar().is_float() || ty.scalar().is_int() => {}
                Some(_) => {
                    facts.into_iter().filter(|fact| fact.1).for_each(|fact| fact.0.add(position))
                }
                None => facts
                    .into_iter()
                    .filter(|fact| fact.1)
                    .for_each(|fact| fact.0.0 |= u32::MAX << position.min(31)),
            }
        }
        // Only plain pointers are followed to their objects.
        if signature
            .params()
            .iter()
            .any(|ty| ty.is_aggregate() || ty.is_vector() && ty.scalar().is_pointer())
        {
            effects.does |= on_arguments;
        }
        effects
    }

    pub fn of_definition(function: &Function, context: &dyn Context) -> Effects {
        let attributes = function.signature.attributes;
        // The linker may pick another copy, which was optimised less and so may do more.
        let is_exact = function.placement.linkage == Linkage::External
            || function.placement.linkage.is_local();
        let is_odd = function.signature.is_variadic()
            || ["noduplicate", "returns_twice"].iter().any(|name| attributes.has(name))
            || opencl::is_collective(function.name.as_str());
        if is_exact && !is_odd && super::may_change(function) {
            return Effects::of_body(&Session::new(function, context));
        }
        Effects::UNKNOWN
    }

    fn of_body(session: &Session) -> Effects {
        let mut effects = Effects::only(Does::FAULT);
        let (editor, layout) = (&session.editor, session.layout);
        let mut addresses = Addresses::default();
        let attributes = editor.signature.attributes;
        let is_finite = attributes.has("willreturn");
        effects.does.set(Does::ACT, !is_finite && may_have_cycle(editor));
        for (position, param) in editor.signature.param_attributes.iter().enumerate() {
            if param.has("byval") {
                effects.reads.add(position);
            }
        }
        for inst in editor.blocks.iter().flat_map(|block| &block.insts).copied() {
            let (op, operands) = (editor[inst].op, editor.operands(inst));
            let own = session.calls.effects_of(editor, inst);
            effects.does |= own.does;
            if op.is_debug() || derives_pointer(editor, inst) || matches!(op, Op::ICmp(_)) {
                continue;
            }
            let first = usize::from(op.signature().is_some());
            for (position, &operand) in operands.iter().skip(first).enumerate() {
                if !editor.type_of(operand).is_pointer() {
                    continue;
                }
                let (reads, writes) = (own.reads.has(position), own.writes.has(position));
                let object = match addresses.get(editor, layout, operand).object {
                    Root::Value(object) => Some(object.kind()),
                    Root::Global(name) if session.calls.is_constant(name) => continue,
                    Root::Global(_) => None,
                };
                match object {
                    Some(ValueKind::Inst(object)) if editor[object].op.is_alloca() => {}
                    Some(ValueKind::Param(param))
                        if editor.signature.param_attributes[param as usize].has("byval") => {}
                    Some(ValueKind::Param(param)) => {
                        let keeps = own.keeps.has(position);
                        let facts = [
                            (&mut effects.reads, reads),
                            (&mut effects.writes, writes),
                            (&mut effects.keeps, keeps),
                        ];
                        facts
                            .into_iter()
                            .filter(|fact| fact.1)
                            .for_each(|fact| fact.0.add(param as usize));
                    }
                    _ => {
                        effects.does.set(Does::READ, reads || effects.does.contains(Does::READ));
                        effects.does.set(Does::WRITE, writes || effects.does.contains(Does::WRITE));
                    }
                }
            }
        }
        effects
    }

    /// Of an instruction other than a call. Positions count operands.
    #[inline]
    pub(super) fn of_plain(inst: &Inst) -> Effects {
        let is_simple =
            |access: Access| access.ordering.is_none() && !inst.flags.contains(Flags::VOLATILE);
        let faults = Effects::only(Does::FAULT);
        let ordered = Effects { does: Does::all() - Does::CONVERGE, ..Effects::UNKNOWN };
        let keeps = Arguments::ALL;
        match inst.op {
            Op::Load(access) if is_simple(access) => Effects { reads: Arguments(1), ..faults },
            Op::Store(access) if is_simple(access) => {
                Effects { writes: Arguments(2), keeps: Arguments(1), ..faults }
            }
            // A volatile access stays, but orders no other.
            Op::Load(Access { ordering: None, .. }) => Effects {
                does: Does::ACT | Does::FAULT,
                reads: Arguments(1),
                writes: Arguments(1),
                ..faults
            },
            Op::Store(Access { ordering: None, .. }) => Effects {
                does: Does::ACT | Does::FAULT,
                reads: Arguments(2),
                writes: Arguments(2),
                keeps: Arguments(1),
                ..faults
            },
            Op::Load(_)
            | Op::Store(_)
            | Op::AtomicRmw(..)
            | Op::CmpXchg(..)
            | Op::Fence(_)
            | Op::VaArg => ordered,
            _ => Effects { keeps, ..Effects::default() },
        }
    }
}

fn pointer_params(signature: Signature) -> Arguments {
    let mut pointers = Arguments::NONE;
    signature
        .params()
        .iter()
        .enumerate()
        .filter(|param| param.1.is_pointer())
        .for_each(|param| pointers.add(param.0));
    pointers
}

/// What may happen to argument memory, to memory that the module cannot see, and to the rest.
fn memory_attribute(attributes: Attributes) -> [Does; 3] {
    let both = Does::READ | Does::WRITE;
    if let Some(AttributeValue::Arguments(text)) = attributes.get("memory") {
        let mut kinds = [Does::empty(); 3];
        for clause in text.as_str().split(',') {
            let (place, access) = clause.split_once(':').unwrap_or(("", clause));
            let access = match access.trim() {
                "none" => Does::empty(),
                "read" => Does::READ,
                "write" => Does::WRITE,
                _ => both,
            };
            match place.trim() {
                "" => kinds = [access; 3],
                "argmem" => kinds[0] = access,
                "inaccessiblemem" => kinds[1] = access,
                _ => kinds[2] |= access,
            }
        }
        return kinds;
    }
    let has = |name| attributes.has(name);
    let mut access = both;
    access.set(Does::READ, !has("readnone") && !has("writeonly"));
    access.set(Does::WRITE, !has("readnone") && !has("readonly"));
    let none = Does::empty();
    match () {
        _ if has("argmemonly") => [access, none, none],
        _ if has("inaccessiblememonly") => [none, access, none],
        _ if has("inaccessiblemem_or_argmemonly") => [access, access, none],
        _ => [access; 3],
    }
}
