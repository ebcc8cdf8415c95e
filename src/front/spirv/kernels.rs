//! The metadata of a kernel: its arguments and its execution modes.
//!
//! clang describes a kernel's arguments in attachments such as `!kernel_arg_type`. SPIR-V has no
//! place for them, so they are rebuilt from the types and decorations, unless `llvm-spirv` has left
//! the original text in an `OpString`.

use std::sync::Arc;

use rspirv::spirv::{AccessQualifier, ExecutionMode, Op as Code};
use rustc_hash::FxHashMap;

use super::binary::{Id, Instruction};
use super::decorations::Marks;
use super::error::*;
use super::globals::GlobalScope;
use super::types::CONSTANT;
use crate::builtins::Handle;
use crate::ir::*;

/// The lists that `llvm-spirv` keeps in strings, by `kernel_arg_type.KERNEL` and the like.
pub type ArgumentStrings = FxHashMap<String, Vec<String>>;

/// An attachment of a kernel, which is always a tuple.
struct KernelAttachment {
    kind: &'static str,
    operands: Vec<Md>,
}

impl GlobalScope<'_> {
    pub fn argument_strings(&self) -> ArgumentStrings {
        let mut strings: Vec<_> = self.index.strings.iter().collect();
        strings.retain(|(_, text)| text.starts_with(b"kernel_arg_type"));
        strings.sort_unstable();
        let split = |(_, text): (_, &Vec<u8>)| {
            let text = escape(text);
            let (second_dot, _) = text.match_indices('.').nth(1)?;
            let (key, list) = text.split_at(second_dot);
            Some((key.to_owned(), list[1..].split_terminator(',').map(String::from).collect()))
        };
        strings.into_iter().filter_map(split).collect()
    }

    /// `parameters` has those of the entry point, and those of the function that it wraps.
    pub fn describe_kernel(
        &self,
        kernel: &mut Function,
        entry: Id,
        parameters: [&[Id]; 2],
        strings: &ArgumentStrings,
    ) -> Result {
        let params = kernel.signature.params();
        require!(
            kernel.signature.result() == Type::VOID && parameters[0].len() == params.len(),
            "the entry point `{}` returns a value, or does not match its type",
            kernel.name
        );
        let param = |(place, &ty): (usize, &Type)| {
            let ids = parameters.map(|list| list[place]);
            KernelParam {
                ty,
                marks: ids.iter().map(|&id| self.index.decorations(id).marks).collect(),
                name: ids.iter().find_map(|id| self.index.names.get(id)).cloned(),
            }
        };
        let params: Vec<KernelParam> = params.iter().enumerate().map(param).collect();
        let mut attachments = describe_params(kernel.name, &params, strings);
        for &inst in self.index.modes.get(&entry).into_iter().flatten() {
            if let Some(mode) = self.mode(inst).map_err(|error| error.at_word(inst.at))? {
                attachments.retain(|earlier| earlier.kind != mode.kind);
                attachments.push(mode);
            }
        }
        let finished = |it: KernelAttachment| (Symbol::new(it.kind), Md::tuple(it.operands));
        kernel.attachments = attachments.into_iter().map(finished).collect();
        Ok(())
    }

    /// What an `OpExecutionMode` becomes, if it needs saying.
    fn mode(&self, inst: Instruction) -> Result<Option<KernelAttachment>> {
        use ExecutionMode::*;
        let mode = inst.choice(1, ExecutionMode::from_u32)?;
        let (kind, count) = match mode {
            LocalSize | LocalSizeId => ("reqd_work_group_size", 3),
            LocalSizeHint | LocalSizeHintId => ("work_group_size_hint", 3),
            SubgroupSize => ("intel_reqd_sub_group_size", 1),
            SubgroupsPerWorkgroup | SubgroupsPerWorkgroupId => ("reqd_num_sub_groups", 1),
            VecTypeHint => {
                let operands = type_hint(inst.word(2)?)?;
                return Ok(Some(KernelAttachment { kind: "vec_type_hint", operands }));
            }
            // What the IR does anyway, or permission to do less.
            ContractionOff
            | DenormPreserve
            | SignedZeroInfNanPreserve
            | RoundingModeRTE
            | FPFastMathDefault => return Ok(None),
            // Hints to the register allocator.
            MaximumRegistersINTEL | MaximumRegistersIdINTEL | NamedMaximumRegistersINTEL => {
                return Ok(None);
            }
            _ => return Err(unsupported!("the execution mode {mode:?}")),
        };
        let are_ids = inst.code == Code::ExecutionModeId
            || matches!(mode, LocalSizeId | LocalSizeHintId | SubgroupsPerWorkgroupId);
        let number = |place: usize| {
            let word = inst.word(2 + place)?;
            Ok(Md::i32(if are_ids { self.integer(word)? as i64 } else { word.into() }))
        };
        let operands = (0..count).map(number).collect::<Result<_>>()?;
        Ok(Some(KernelAttachment { kind, operands }))
    }

    /// Whether nothing forbids fusing a multiplication with an addition.
    pub fn allows_contraction(&self) -> bool {
        let forbids = |inst: &Instruction| {
            inst.operands.get(1) == Some(&(ExecutionMode::ContractionOff as u32))
        };
        !self.index.features.states_contraction
            && !self.index.modes.values().flatten().any(forbids)
            && !self.index.decorations.values().any(|own| own.has(Marks::NO_CONTRACTION))
    }
}

/// The `!kernel_arg_*` lists, in clang's order.
fn describe_params(
    kernel: Symbol,
    params: &[KernelParam],
    strings: &ArgumentStrings,
) -> Vec<KernelAttachment> {
    let rebuilt = |kind, text: fn(&KernelParam) -> String| {
        let operands = params.iter().map(|param| Md::string(&text(param))).collect();
        KernelAttachment { kind, operands }
    };
    let original = |kind: &'static str| {
        let texts = strings.get(&format!("{kind}.{}", kernel.as_str()))?;
        let operands = texts.iter().map(|text| Md::string(text)).collect();
        (texts.len() == params.len()).then_some(KernelAttachment { kind, operands })
    };
    let original_or_rebuilt = |kind, text| original(kind).unwrap_or_else(|| rebuilt(kind, text));
    let spaces = params.iter().map(KernelParam::space).collect();
    let mut lists = vec![
        KernelAttachment { kind: "kernel_arg_addr_space", operands: spaces },
        rebuilt("kernel_arg_access_qual", |param| param.access().into()),
        original_or_rebuilt("kernel_arg_type", KernelParam::type_name),
        rebuilt("kernel_arg_base_type", KernelParam::type_name),
        original_or_rebuilt("kernel_arg_type_qual", KernelParam::qualifiers),
    ];
    let names: Option<Vec<Md>> = params.iter().map(|it| it.name.clone().map(Md::String)).collect();
    if let Some(operands) = names.filter(|names| !names.is_empty()) {
        lists.push(KernelAttachment { kind: "kernel_arg_name", operands });
    }
    lists
}

/// The operand of `VecTypeHint` has the element type in its low half, and the lanes in its high one.
fn type_hint(word: u32) -> Result<Vec<Md>> {
    use Type as T;
    let scalars = [T::I8, T::I16, T::I32, T::I64, T::HALF, T::FLOAT, T::DOUBLE];
    let ty = match (scalars.get(word as usize & 0xffff), word >> 16) {
        (Some(&scalar), 0 | 1) => scalar,
        (Some(&scalar), lanes @ ..=16) => Type::vector(scalar, lanes),
        _ => return Err(invalid!("{word:#x} is not a vector type hint")),
    };
    Ok(vec![Md::Const(Const::undef(ty)), Md::i32(ty.scalar().is_int().into())])
}

struct KernelParam {
    ty: Type,
    marks: Marks,
    name: Option<Arc<str>>,
}

impl KernelParam {
    fn space(&self) -> Md {
        let is_sampler = Handle::of(self.ty) == Some(Handle::Sampler);
        Md::i32(self.ty.address_space().filter(|_| !is_sampler).unwrap_or(0).into())
    }

    fn access(&self) -> &'static str {
        match Handle::of(self.ty).and_then(Handle::access) {
            Some(AccessQualifier::ReadOnly) => "read_only",
            Some(AccessQualifier::WriteOnly) => "write_only",
            Some(AccessQualifier::ReadWrite) => "read_write",
            None => "none",
        }
    }

    fn type_name(&self) -> String {
        match self.ty.pointee() {
            Some(pointee) if self.marks.contains(Marks::BY_VAL) => type_name(pointee),
            _ if self.marks.contains(Marks::ZEXT) && matches!(self.ty, Type::I8 | Type::I16) => {
                format!("u{}", type_name(self.ty))
            }
            _ => type_name(self.ty),
        }
    }

    fn qualifiers(&self) -> String {
        if let Some(handle) = Handle::of(self.ty) {
            return if matches!(handle, Handle::Pipe(_)) { "pipe".into() } else { String::new() };
        }
        if !self.ty.is_pointer() || self.marks.contains(Marks::BY_VAL) {
            return String::new();
        }
        let is_const = self.ty.address_space() == Some(CONSTANT);
        let words = [
            (self.marks.contains(Marks::NO_ALIAS), "restrict"),
            (self.marks.contains(Marks::NO_WRITE) || is_const, "const"),
            (self.marks.contains(Marks::VOLATILE), "volatile"),
        ];
        let present = words.into_iter().filter_map(|(applies, word)| applies.then_some(word));
        present.collect::<Vec<_>>().join(" ")
    }
}

/// A type's name in OpenCL C. SPIR-V does not say which integers are unsigned.
pub fn type_name(ty: Type) -> String {
    if let Some(handle) = Handle::of(ty) {
        return format!("{}_t", handle.stem());
    }
    match ty.kind() {
        TypeKind::Int(1) => "bool".into(),
        TypeKind::Int(8) => "char".into(),
        TypeKind::Int(16) => "short".into(),
        TypeKind::Int(32) => "int".into(),
        TypeKind::Int(64) => "long".into(),
        TypeKind::Vector { element, lanes, .. } => format!("{}{lanes}", type_name(element)),
        TypeKind::Array { element, length } => format!("{}[{length}]", type_name(element)),
        TypeKind::Pointer { pointee: Some(pointee), .. } => format!("{}*", type_name(pointee)),
        TypeKind::Named { stem, .. } => stem.as_str().replacen('.', " ", 1),
        _ => ty.to_string(),
    }
}
