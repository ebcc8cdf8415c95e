//! The metadata with which a kernel describes itself to a runtime.

use crate::front::opencl::check::{FunctionHeader, Parameter};
use crate::front::opencl::settings::Rules;
use crate::front::opencl::types::{Qualifiers, Shape, Space, Ty};
use crate::ir::*;

pub fn metadata(header: &FunctionHeader, rules: &Rules) -> Vec<Attachment> {
    let mut all = Vec::new();
    let mut add =
        |kind: &str, operands: Vec<Md>| all.push((Symbol::new(kind), Md::tuple(operands)));
    let texts = |text: fn(&Parameter) -> String| {
        header.parameters.iter().map(|it| Md::string(&escape(text(it).as_bytes()))).collect()
    };
    add(
        "kernel_arg_addr_space",
        header.parameters.iter().map(|it| Md::i32(space(it.ty).number().into())).collect(),
    );
    add("kernel_arg_access_qual", texts(|it| it.ty.access_keyword().unwrap_or("none").into()));
    add("kernel_arg_type", texts(|it| it.ty.argument_name(true)));
    add("kernel_arg_base_type", texts(|it| it.ty.argument_name(false)));
    add("kernel_arg_type_qual", texts(|it| qualifiers(it.ty)));
    if rules.names_kernel_arguments {
        add(
            "kernel_arg_name",
            texts(|it| it.name.map(|name| name.to_string()).unwrap_or_default()),
        );
    }
    let kernel = header.kernel;
    let numbers = |values: &[u32]| values.iter().map(|&value| Md::i32(value.into())).collect();
    if let Some((element, lanes)) = kernel.type_hint.and_then(Ty::lanes) {
        let ty = if lanes == 1 { element.ir() } else { Type::vector(element.ir(), lanes.into()) };
        add(
            "vec_type_hint",
            vec![Md::Const(Const::poison(ty)), Md::i32(element.is_signed().into())],
        );
    }
    if let Some(size) = kernel.size_hint {
        add("work_group_size_hint", numbers(&size));
    }
    if let Some(size) = kernel.required_size {
        add("reqd_work_group_size", numbers(&size));
    }
    if let Some(size) = kernel.sub_group_size {
        add("intel_reqd_sub_group_size", numbers(&[size]));
    }
    all
}

fn space(ty: Ty) -> Space {
    match ty.pointee() {
        Some(pointee) => pointee.space,
        None if ty.access_keyword().is_some() => Space::Global,
        None => Space::Private,
    }
}

fn qualifiers(ty: Ty) -> String {
    match ty.shape() {
        Shape::Pipe(..) => "pipe".into(),
        Shape::Pointer(mut pointee) => {
            pointee
                .qualifiers
                .set(Qualifiers::RESTRICT, ty.qualifiers.contains(Qualifiers::RESTRICT));
            if pointee.space == Space::Constant {
                pointee.qualifiers |= Qualifiers::CONST;
            }
            pointee.qualifier_words().collect::<Vec<_>>().join(" ")
        }
        _ => String::new(),
    }
}
