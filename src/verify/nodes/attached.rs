//! The attachments of functions and variables.

use super::behind;
use crate::ir::*;
use crate::verify::attachments::{are_ranges, is_number};
use crate::verify::{Check, METADATA, require};

pub(super) fn check(
    module: &Module,
    name: Symbol,
    list: &[Attachment],
    binding: &Binding,
) -> Check {
    for (at, (kind, md)) in list.iter().enumerate() {
        let content = || module.metadata.operands(behind(binding, md).unwrap_or(md));
        let (fits, shape) = match kind.as_str() {
            "associated" | "implicit.ref" => {
                let fits = match content() {
                    [Md::Const(other)] => other.ty.is_pointer() && other.as_global() != Some(name),
                    // What older versions leave when they delete the other global.
                    other => other == [Md::Null],
                };
                (fits, "a pointer to another global")
            }
            "absolute_symbol" => {
                // LLVM 15 takes integers of any width.
                let ty = if let [Md::Const(first), ..] = content() { first.ty } else { Type::I64 };
                let is_full = content().len() == 2
                    && content().iter().all(|md| is_number(md, ty) && md.as_int() == Some(-1));
                (is_full || are_ranges(content(), ty), "ranges of integers")
            }
            "kcfi_type" => (matches!(content(), [md] if is_number(md, Type::I32)), "one `i32`"),
            _ => (true, ""),
        };
        require!(fits, METADATA, "`!{kind}` must hold {shape}");
        let is_single = matches!(kind.as_str(), "prof" | "kcfi_type");
        let fits = !is_single || list[..at].iter().all(|(earlier, _)| earlier != kind);
        require!(fits, METADATA, "a global has one `!{kind}` at most");
    }
    Ok(())
}
