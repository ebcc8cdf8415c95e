//! What a function may do, from its name and attributes.

use super::{Arguments, Does, Effects, Intrinsic};
use crate::builtins::{self, Builtin};
use crate::ir::*;

const PURE_INTRINSICS: &str = "abs acos asin atan atan2 bitreverse bswap canonicalize ceil copysign \
    cos cosh ctlz ctpop cttz exp exp10 exp2 expect fabs floor fma fmuladd fptosi fptoui frexp fshl \
    fshr is ldexp llrint llround log log10 log2 lrint lround maximum maximumnum maxnum minimum \
    minimumnum minnum nearbyint pow powi rint round roundeven sadd scmp sin sincos sinh smax smin \
    sqrt sshl ssub tan tanh trunc uadd ucmp umax umin ushl usub";

impl Effects {
    /// Of a function whose body is not known, or is not the one that will run.
    pub fn of_declaration(name: Symbol, signature: Signature, target: &Target) -> Effects {
        let name = name.as_str();
        if builtins::is_collective(name) {
            return Effects::UNKNOWN;
        }
        if let Some(effects) = name.strip_prefix("llvm.").and_then(Effects::of_intrinsic) {
            return effects;
        }
        let (faults, pointers) = (Effects::only(Does::FAULT), pointer_params(signature));
        // A CPU's calling convention passes and returns long vectors through further pointers.
        let is_direct = !signature.param_attributes.iter().any(|p| p.has("byval") || p.has("sret"));
        let has_one_pointer = pointers.0.is_power_of_two();
        match builtins::builtin(name).filter(|_| target.is_opencl()) {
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
                let targets =
                    ["llvm.amdgcn.", "llvm.nvvm.", "llvm.genx.", "llvm.spv.", CONVERGENCE];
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
