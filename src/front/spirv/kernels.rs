//! The metadata of a kernel: its arguments and its execution modes.

use rspirv::spirv::{ExecutionMode, Op as Code};
use rustc_hash::FxHashMap;

use super::binary::{Id, Instruction};
use super::decorations::Marks;
use super::error::*;
use super::globals::Globals;
use super::types::{CONSTANT, handle_name};
use crate::ir::*;

/// The lists that `llvm-spirv` keeps in strings, by `kernel_arg_type.KERNEL` and the like.
pub type ArgumentStrings = FxHashMap<String, Vec<String>>;

impl Globals<'_> {
    pub fn argument_strings(&self) -> ArgumentStrings {
        let mut strings: Vec<_> = self.index.strings.iter().collect();
        strings.retain(|(_, text)| text.starts_with(b"kernel_arg_type"));
        strings.sort_unstable();
        let split = |(_, text): (_, &Vec<u8>)| {
            let text = escape(text);
            let (key, list) = text.split_at(text.match_indices('.').nth(1)?.0);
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
        let ids = |place: usize| parameters.map(|list| list[place]);
        let marks = |place| ids(place).map(|id| self.index.decorations(id).marks).into_iter();
        let arguments: Vec<Argument> = (params.iter().enumerate())
            .map(|(place, &ty)| Argument { ty, marks: marks(place).collect() })
            .collect();
        let list = |key: &str, text: fn(&Argument) -> String| {
            let given = strings.get(&format!("{key}.{}", kernel.name.as_str()));
            let given = given.filter(|given| given.len() == params.len()).cloned();
            let texts = given.unwrap_or_else(|| arguments.iter().map(text).collect());
            texts.iter().map(|text| Md::string(text)).collect::<Vec<_>>()
        };
        let mut lists = vec![
            ("kernel_arg_addr_space", arguments.iter().map(Argument::space).collect()),
            ("kernel_arg_access_qual", list("", |argument| argument.access().into())),
            ("kernel_arg_type", list("kernel_arg_type", Argument::type_name)),
            ("kernel_arg_base_type", list("", Argument::type_name)),
            ("kernel_arg_type_qual", list("kernel_arg_type_qual", Argument::qualifiers)),
        ];
        let name = |place| ids(place).iter().find_map(|id| self.index.names.get(id)).cloned();
        let names: Option<Vec<Md>> = (0..params.len()).map(|p| name(p).map(Md::String)).collect();
        lists.extend(names.filter(|names| !names.is_empty()).map(|all| ("kernel_arg_name", all)));
        for &inst in self.index.modes.get(&entry).into_iter().flatten() {
            if let Some(mode) = self.mode(inst).map_err(|error| error.at_word(inst.at))? {
                lists.retain(|list| list.0 != mode.0);
                lists.push(mode);
            }
        }
        let attachment = |(kind, operands)| (Symbol::new(kind), Md::tuple(operands));
        kernel.attachments = lists.into_iter().map(attachment).collect();
        Ok(())
    }

    fn mode(&self, inst: Instruction) -> Result<Option<(&'static str, Vec<Md>)>> {
        use ExecutionMode::*;
        let mode = inst.choice(1, ExecutionMode::from_u32)?;
        let (kind, count) = match mode {
            LocalSize | LocalSizeId => ("reqd_work_group_size", 3),
            LocalSizeHint | LocalSizeHintId => ("work_group_size_hint", 3),
            SubgroupSize => ("intel_reqd_sub_group_size", 1),
            SubgroupsPerWorkgroup | SubgroupsPerWorkgroupId => ("reqd_num_sub_groups", 1),
            VecTypeHint => return Ok(Some(("vec_type_hint", type_hint(inst.word(2)?)?))),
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
        Ok(Some((kind, (0..count).map(number).collect::<Result<_>>()?)))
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

struct Argument {
    ty: Type,
    marks: Marks,
}

impl Argument {
    fn space(&self) -> Md {
        let is_sampler = handle_name(self.ty) == Some("sampler");
        Md::i32(self.ty.address_space().filter(|_| !is_sampler).unwrap_or(0).into())
    }

    fn access(&self) -> &'static str {
        match handle_name(self.ty).and_then(|name| name.rsplit('_').next()) {
            Some("ro") => "read_only",
            Some("wo") => "write_only",
            Some("rw") => "read_write",
            _ => "none",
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
        let handle = handle_name(self.ty);
        if handle.is_some() || !self.ty.is_pointer() || self.marks.contains(Marks::BY_VAL) {
            return if handle.is_some_and(|name| name.starts_with("pipe")) { "pipe" } else { "" }
                .into();
        }
        let is_const = self.ty.address_space() == Some(CONSTANT);
        let words = [
            (self.marks.contains(Marks::NO_ALIAS), "restrict"),
            (self.marks.contains(Marks::NO_WRITE) || is_const, "const"),
            (self.marks.contains(Marks::VOLATILE), "volatile"),
        ];
        words.iter().filter(|word| word.0).map(|word| word.1).collect::<Vec<_>>().join(" ")
    }
}

/// A type's name in OpenCL C. SPIR-V does not say which integers are unsigned.
pub fn type_name(ty: Type) -> String {
    if let Some(name) = handle_name(ty) {
        let stem = ["_ro", "_wo", "_rw"].iter().find_map(|access| name.strip_suffix(access));
        return format!("{}_t", stem.unwrap_or(name));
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
