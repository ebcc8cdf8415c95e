//! Finding the builtin that a call means, in the table of builtins.
//!
//! Nothing is declared in advance. Most calls have just the types of some overload, which their
//! mangled name shows at once. Only for the others are the name's overloads spelled out.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Checker;
use crate::builtins::{self, Availability, Declaration, Param};
use crate::front::opencl::entities::{Callee, Entity, Traits};
use crate::front::opencl::interned::Interned;
use crate::front::opencl::text::Name;
use crate::front::opencl::tree::ExprId;
use crate::front::opencl::types::{FunctionType, Scalar, Shape, Space, Ty, from_param, mangled};

/// What has been found so far under one set of rules.
#[derive(Default)]
pub struct BuiltinCalls {
    overloads: Mutex<FxHashMap<Name, Arc<[FunctionType]>>>,
    /// By the name and the types of the arguments, where nothing else decides.
    choices: Mutex<FxHashMap<CallShape, Callee>>,
}

type CallShape = (Name, Box<[Ty]>);

/// A builtin's name and one of its overloads, as a callee.
pub fn builtin_callee(name: Name, ty: Interned<FunctionType>) -> Option<Callee> {
    Some(Callee { name, symbol: mangled(name, &ty.params, false)?, ty, traits: Traits::BUILTIN })
}

impl Checker<'_> {
    /// Runs `choose`, unless a call like this has been seen or has an overload of just its types.
    pub(super) fn builtin_for(
        &mut self,
        name: Name,
        arguments: &[ExprId],
        choose: impl FnOnce(&mut Self) -> Option<Callee>,
    ) -> Option<Callee> {
        let key = (name, arguments.iter().map(|&it| self.tree[it].ty).collect::<Box<[Ty]>>());
        let choices = &self.environment.language.builtin_calls.choices;
        if let Some(&known) = choices.lock().get(&key) {
            return Some(known);
        }
        let callee = self.exact_builtin(name, &key.1).or_else(|| choose(self))?;
        // Whether an integer can be a sampler or a pointer depends on its value too.
        let goes_by_type =
            |(argument, param): (&Ty, &Ty)| argument.scalar().is_none() || param.lanes().is_some();
        if key.1.iter().zip(&callee.ty.params).all(goes_by_type)
            && !arguments.iter().any(|&it| self.is_null_pointer(it))
        {
            choices.lock().insert(key, callee);
        }
        Some(callee)
    }

    fn is_null_pointer(&self, argument: ExprId) -> bool {
        self.tree[argument].ty.pointee().is_some() && self.is_null(argument)
    }

    fn exact_builtin(&self, name: Name, types: &[Ty]) -> Option<Callee> {
        // Which address spaces an overload has depends on the others.
        if types.iter().any(|ty| ty.pointee().is_some()) {
            return None;
        }
        let declaration =
            mangled(name, types, false)?.builtin()?.declaration(self.rules.address_bits)?;
        builtin_callee(name, self.type_if_offered(&declaration)?.intern())
    }

    /// All that the device and the version of the language have of this name.
    pub(super) fn builtin_overloads(&self, name: Name) -> Arc<[FunctionType]> {
        let known = &self.environment.language.builtin_calls.overloads;
        if let Some(overloads) = known.lock().get(&name) {
            return overloads.clone();
        }
        let declarations = builtins::declarations_named(&name.text(), self.rules.address_bits);
        let mut types: Vec<FunctionType> =
            declarations.iter().filter_map(|it| self.type_if_offered(it)).collect();
        types.retain(|it| !is_only_for_cpp(name, it));
        // Where there are generic pointers, an overload for them replaces those for named spaces.
        let generic: rustc_hash::FxHashSet<Box<[Ty]>> =
            types.iter().map(|it| it.params.clone()).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        types.retain(|it| {
            let widened: Box<[Ty]> =
                it.params.iter().map(|&param| in_generic_space(param)).collect();
            (widened == it.params || !generic.contains(&widened)) && seen.insert(it.params.clone())
        });
        known.lock().entry(name).or_insert(types.into()).clone()
    }

    fn type_if_offered(&self, declaration: &Declaration) -> Option<FunctionType> {
        let rules = self.rules;
        let is_offered = match declaration.availability {
            Availability::Since(major, minor) => (major, minor) <= rules.version,
            // The device is asked later which widths and spaces of these it has.
            Availability::Extension(name) if name.contains('*') => true,
            Availability::Extension("cl_khr_subgroups") => {
                ["cl_khr_subgroups", "cl_intel_subgroups", "__opencl_c_subgroups"]
                    .iter()
                    .any(|it| rules.offers(it))
            }
            Availability::Extension(name) => rules.offers(name),
        };
        if !is_offered {
            return None;
        }
        let convert = |param: &Param| {
            from_param(param, &|name| self.prelude_type(name)).filter(|&ty| self.is_offered(ty))
        };
        let params = declaration.params.iter().map(convert).collect::<Option<_>>()?;
        Some(FunctionType { result: convert(&declaration.result)?, params, is_variadic: false })
    }

    /// What the prelude first meant by a name, whatever the program has done with it since.
    pub(super) fn prelude_type(&self, name: &str) -> Option<Ty> {
        let (scope, _) = self.environment.scope();
        match scope.names.first(Name::new(name)).filter(|it| scope.is_in_prelude(it.loc))?.meaning {
            Entity::Typedef(ty) => Some(ty),
            _ => None,
        }
    }

    fn is_offered(&self, ty: Ty) -> bool {
        match ty.shape() {
            Shape::Pointer(pointee)
                if pointee.space == Space::Generic && !self.rules.has_generic_space =>
            {
                false
            }
            // Any device can point at a `half`.
            Shape::Pointer(pointee) => {
                pointee.scalar() == Some(Scalar::Half) || self.is_offered(pointee)
            }
            Shape::Scalar(Scalar::Half) | Shape::Vector(Scalar::Half, _) => {
                self.rules.offers("cl_khr_fp16")
            }
            Shape::Scalar(Scalar::Double) | Shape::Vector(Scalar::Double, _) => self.rules.has_fp64,
            _ => true,
        }
    }
}

/// Only C++ for OpenCL lets the atomics of 1.2 take a generic pointer.
fn is_only_for_cpp(name: Name, overload: &FunctionType) -> bool {
    let object = overload.params.first().and_then(|it| it.pointee());
    // The flags of 2.0 are atomic types too, so only the older functions point at a plain number.
    name.bytes().starts_with(b"atom")
        && object.is_some_and(|it| it.space == Space::Generic && it.scalar().is_some())
}

fn in_generic_space(ty: Ty) -> Ty {
    match ty.pointee() {
        Some(pointee) if pointee.space != Space::Constant => {
            pointee.in_space(Space::Generic).pointer()
        }
        _ => ty,
    }
}
