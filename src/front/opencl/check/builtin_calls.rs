//! Finding the builtin that a call means, in the table of builtins.
//!
//! Nothing is declared in advance. Most calls have just the types of some overload, which their
//! mangled name shows at once. Only for the others are the name's overloads spelled out.
//!
//! A call that none of the device's overloads serves may get one that the device lacks. The pass
//! `check-device` reports that, if a kernel reaches it.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Checker;
use crate::builtins::{self, Availability, Declaration, Param, Requirement};
use crate::device::Device;
use crate::front::opencl::entities::{Callee, Entity, Traits};
use crate::front::opencl::interned::Interned;
use crate::front::opencl::text::Name;
use crate::front::opencl::tree::ExprId;
use crate::front::opencl::types::{FunctionType, Scalar, Shape, Space, Ty, from_param, mangled};

/// What has been found so far under one set of rules.
#[derive(Default)]
pub struct BuiltinCalls {
    overloads: Mutex<FxHashMap<(Name, Selection), Overloads>>,
    choices: Mutex<FxHashMap<CallShape, Callee>>,
}

type Overloads = Arc<[FunctionType]>;

/// All that decides which overload a call gets.
type CallShape = (Name, Box<[ArgumentShape]>);

#[derive(PartialEq, Eq, Hash)]
struct ArgumentShape {
    ty: Ty,
    /// It may then be a sampler.
    is_constant_integer: bool,
    /// It may then be any pointer.
    is_null: bool,
}

/// Which overloads count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Selection {
    Offered,
    WithLacked,
}

/// A builtin's name and one of its overloads, as a callee.
pub fn builtin_callee(name: Name, ty: Interned<FunctionType>) -> Option<Callee> {
    let mut traits = Traits::BUILTIN;
    traits.set(Traits::CONST, builtins::is_vendors_arithmetic(name.bytes()));
    Some(Callee { name, symbol: mangled(name, &ty.params, false)?, ty, traits })
}

pub fn is_builtin(name: &str) -> bool {
    !builtins::declarations_named(name, 64).is_empty()
}

/// A builtin whose name is one slip away. The table has templates of names, so each slip is tried.
pub fn builtin_near(typed: Name) -> Option<Name> {
    const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz_0123468";
    let typed = typed.bytes();
    if !(4..=64).contains(&typed.len()) {
        return None;
    }
    let mut spellings = Vec::new();
    for index in 0..=typed.len() {
        let (before, rest) = typed.split_at(index);
        if let [first, second, after @ ..] = rest {
            spellings.push([before, &[*second, *first], after].concat());
        }
        let after = rest.get(1..).unwrap_or_default();
        spellings.push([before, after].concat());
        for &letter in LETTERS {
            spellings.extend([rest, after].map(|end| [before, &[letter], end].concat()));
        }
    }
    spellings.into_iter().find(|it| str::from_utf8(it).is_ok_and(is_builtin)).map(Name::new)
}

impl Checker<'_> {
    /// Runs `choose`, unless a call like this has been seen or has an overload of just its types.
    pub(super) fn builtin_for(
        &mut self,
        name: Name,
        arguments: &[ExprId],
        choose: impl FnOnce(&mut Self) -> Option<Callee>,
    ) -> Option<Callee> {
        let shape = |&argument: &ExprId| ArgumentShape {
            ty: self.tree[argument].ty,
            is_constant_integer: self.integer_value(argument).is_some(),
            is_null: self.is_null(argument),
        };
        let key = (name, arguments.iter().map(shape).collect());
        let choices = &self.environment.language.builtin_calls.choices;
        if let Some(&known) = choices.lock().get(&key) {
            return Some(known);
        }
        let types: Vec<Ty> = arguments.iter().map(|&it| self.tree[it].ty).collect();
        let callee = self.exact_builtin(name, &types).or_else(|| choose(self))?;
        choices.lock().insert(key, callee);
        Some(callee)
    }

    fn exact_builtin(&self, name: Name, types: &[Ty]) -> Option<Callee> {
        // Which address spaces an overload has depends on the others.
        if types.iter().any(|ty| ty.pointee().is_some()) {
            return None;
        }
        let declaration =
            mangled(name, types, false)?.builtin()?.declaration(self.rules.address_bits)?;
        builtin_callee(name, self.type_if_selected(&declaration, Selection::Offered)?.intern())
    }

    /// All that the version of the language has of this name.
    pub(super) fn builtin_overloads(&self, name: Name, selection: Selection) -> Overloads {
        let known = &self.environment.language.builtin_calls.overloads;
        if let Some(overloads) = known.lock().get(&(name, selection)) {
            return overloads.clone();
        }
        let declarations = builtins::declarations_named(&name.text(), self.rules.address_bits);
        let mut types: Vec<FunctionType> =
            declarations.iter().filter_map(|it| self.type_if_selected(it, selection)).collect();
        types.retain(|it| !is_only_for_cpp(name, it) && !is_only_in_header(name, it));
        // Where there are generic pointers, an overload for them replaces those for named spaces.
        let generic: rustc_hash::FxHashSet<Box<[Ty]>> =
            types.iter().map(|it| it.params.clone()).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        types.retain(|it| {
            let widened: Box<[Ty]> =
                it.params.iter().map(|&param| in_generic_space(param)).collect();
            let is_replaced = widened != it.params && generic.contains(&widened);
            // clang declares `ndrange_2D` and `ndrange_3D` for private memory alone.
            let stays = is_float_atomic(name, it) || name.bytes().starts_with(b"ndrange_");
            (!is_replaced || stays) && seen.insert(it.params.clone())
        });
        known.lock().entry((name, selection)).or_insert(types.into()).clone()
    }

    fn type_if_selected(
        &self,
        declaration: &Declaration,
        selection: Selection,
    ) -> Option<FunctionType> {
        let (rules, takes_lacked) = (self.rules, selection == Selection::WithLacked);
        let is_selected = match declaration.availability {
            Availability::Since(major, minor) => (major, minor) <= rules.version,
            // The device is asked later which widths and spaces of these it has.
            Availability::Extension(name) if name.contains('*') => true,
            Availability::Extension(name) if takes_lacked && self.is_reported_later(name) => true,
            Availability::Extension("cl_khr_subgroups") => {
                ["cl_khr_subgroups", "cl_intel_subgroups", "__opencl_c_subgroups"]
                    .iter()
                    .any(|it| rules.offers(it))
                    || has_extended_types(&declaration.name)
                        && rules.offers("cl_khr_subgroup_extended_types")
            }
            Availability::Extension(name) => rules.offers(name),
        };
        if !is_selected {
            return None;
        }
        let is_usable = |ty: &Ty| {
            let is_generic = ty.pointee().is_some_and(|it| it.space == Space::Generic);
            (rules.has_generic_space || !is_generic) && (takes_lacked || !self.is_lacked(*ty))
        };
        let convert =
            |param: &Param| from_param(param, &|name| self.prelude_type(name)).filter(is_usable);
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

    /// Whether `check-device` refuses the builtins of an extension. The portable device has any vendor's.
    fn is_reported_later(&self, extension: &'static str) -> bool {
        let (requirement, device) = (Requirement(extension), &self.rules.device);
        let is_checked = !(device.is_portable() && requirement.is_of_vendor());
        is_checked
            && !requirement.is_met_by(device)
            && Device::may_offer(extension, self.rules.version)
    }

    /// Whether it is or points at a kind of number that the device cannot compute with.
    pub(super) fn is_lacked(&self, ty: Ty) -> bool {
        match ty.shape() {
            // Any device can point at a `half`.
            Shape::Pointer(pointee) => {
                pointee.scalar() != Some(Scalar::Half) && self.is_lacked(pointee)
            }
            Shape::Scalar(Scalar::Half) | Shape::Vector(Scalar::Half, _) => {
                !self.rules.offers("cl_khr_fp16")
            }
            Shape::Scalar(Scalar::Double) | Shape::Vector(Scalar::Double, _) => {
                !self.rules.has_fp64
            }
            _ => false,
        }
    }
}

/// Whether `cl_khr_subgroup_extended_types` adds overloads to a builtin of sub-groups.
fn has_extended_types(name: &str) -> bool {
    let starts = ["sub_group_broadcast", "sub_group_reduce_", "sub_group_scan_"];
    starts.iter().any(|start| name.starts_with(start))
}

/// `cl_ext_float_atomics` keeps its overloads for global and local memory, as a device may have only one.
fn is_float_atomic(name: Name, overload: &FunctionType) -> bool {
    let Some(object) = overload.params.first().and_then(|it| it.pointee()) else { return false };
    let is_of_extension = match object.shape() {
        Shape::Atomic(Scalar::Half) => true,
        // clang has none for `min` and `max`.
        Shape::Atomic(scalar) => scalar.is_float() && is_atomic_sum(name),
        _ => false,
    };
    is_of_extension && matches!(object.space, Space::Global | Space::Local)
}

/// Whether it updates an atomic integer with an operand of the other signedness.
pub fn mixes_signs(overload: &FunctionType) -> bool {
    let [object, operand, ..] = overload.params[..] else { return false };
    match (object.pointee().map(Ty::shape), operand.shape()) {
        (Some(Shape::Atomic(own)), Shape::Scalar(other)) => own != other,
        _ => false,
    }
}

/// `opencl-c.h` mixes signs in each `atomic_fetch_*`. The language only moves an address by an offset.
fn is_only_in_header(name: Name, overload: &FunctionType) -> bool {
    mixes_signs(overload)
        && !(is_atomic_sum(name) && overload.params[1].scalar().is_some_and(Scalar::is_signed))
}

fn is_atomic_sum(name: Name) -> bool {
    [b"atomic_fetch_add", b"atomic_fetch_sub"].iter().any(|start| name.bytes().starts_with(*start))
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
