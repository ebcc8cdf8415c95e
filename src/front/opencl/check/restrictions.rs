//! What OpenCL C forbids of the types of variables and of kernels' parameters.

use super::Checker;
use super::declarators::DeclaredParameter;
use crate::builtins::Handle;
use crate::front::opencl::tree::Span;
use crate::front::opencl::types::{Layouts, Scalar, Shape, Space, Ty};

/// Whether nothing may point at it, hold it in an array, or return it.
pub fn is_only_named_directly(ty: Ty) -> bool {
    matches!(ty.handle(), Some(Handle::Image(_) | Handle::Sampler | Handle::Pipe(_)))
        || ty.is_closure()
}

pub fn can_be_member(handle: Handle) -> bool {
    matches!(handle, Handle::DeviceEvent | Handle::Queue | Handle::ReserveId)
}

/// The host cannot know their widths.
const ADDRESS_SIZED_NAMES: [&str; 4] = ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"];

impl Checker<'_> {
    /// Without its extension, `half` is only something to point at, or a member. Its vectors need no pragma.
    #[inline]
    pub(super) fn check_half(&mut self, ty: Ty, span: Span) {
        if !self.pragmas.at(span.main).enables_half
            && ty.innermost_element().scalar() == Some(Scalar::Half)
        {
            let help = match self.rules.offers("cl_khr_fp16") {
                true => {
                    "add `#pragma OPENCL EXTENSION cl_khr_fp16 : enable`, or use `vload_half` and `vstore_half`"
                }
                false => "the device lacks it; use `vload_half` and `vstore_half`",
            };
            let message =
                self.message(span, "a value of type `half` needs the extension `cl_khr_fp16`");
            self.report(message.help(help), span.main);
        }
    }

    pub(super) fn check_kernel_parameter(
        &mut self,
        parameter: &DeclaredParameter,
        earlier: &[DeclaredParameter],
    ) {
        let ty = parameter.ty;
        let problem = match ty.shape() {
            Shape::Pointer(_) => self.pointer_problem(ty),
            Shape::Record(_) => {
                self.held_by_value(ty, earlier).map(|inner| format!("it holds {}", inner.quoted()))
            }
            _ => is_private_to_device(ty).then(|| "the host has no such type".into()),
        };
        if let Some(problem) = problem {
            let text =
                format!("a kernel's parameter cannot have the type {}: {problem}", ty.quoted());
            self.error_at(parameter.token, text);
        }
    }

    fn pointer_problem(&self, pointer: Ty) -> Option<String> {
        let pointee = pointer.pointee()?;
        if !matches!(pointee.space, Space::Global | Space::Constant | Space::Local) {
            return Some("it must point at `global`, `constant` or `local` memory".into());
        }
        if pointee.pointee().is_some() && self.rules.version < (2, 0) {
            return Some("a pointer to a pointer needs OpenCL C 2.0".into());
        }
        self.pointer_problem(pointee)
    }

    /// The first type within a struct that the host cannot pass.
    fn held_by_value(&self, ty: Ty, earlier: &[DeclaredParameter]) -> Option<Ty> {
        let mut pending = vec![ty];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(ty) = pending.pop() {
            let ty = ty.innermost_element();
            match ty.shape() {
                Shape::Record(id) if seen.insert(id) => {
                    let fields =
                        self.environment.record(id).map_or(&[][..], |record| &record.get().fields);
                    pending.extend(fields.iter().rev().map(|field| field.ty));
                }
                // clang lets a member have the type of an earlier parameter.
                Shape::Pointer(_) if earlier.iter().any(|it| it.ty.is(ty)) => {}
                Shape::Pointer(_) if self.rules.version < (2, 0) => return Some(ty),
                Shape::Scalar(Scalar::Half) if !self.pragma_state().enables_half => {
                    return Some(ty);
                }
                _ if is_private_to_device(ty) => return Some(ty),
                _ => {}
            }
        }
        None
    }
}

fn is_private_to_device(ty: Ty) -> bool {
    ty.is(Ty::BOOL)
        || matches!(ty.handle(), Some(Handle::Event | Handle::ReserveId))
        || ty.aliases().any(|name| ADDRESS_SIZED_NAMES.iter().any(|known| name == *known))
}
