//! The host's promises about its launches: `--local-size`, `--specialize` and `--assume-no-alias`.
//!
//! They are written into the kernels before any pass or lint sees the module, as if the source had
//! said so. Nothing later knows of the options, and a function that a promise leaves equal is not
//! compiled again, in a session or from a cache.
//!
//! A promise is about launches. It does not hold where one kernel calls another, so code that can be
//! called that way gets none, and the user gets a warning.

mod arguments;
mod no_alias;

use std::str::FromStr;
use std::sync::Arc;

use crate::analysis::{KernelProperties, KernelTable, References, only_launched, other_user};
use crate::builtins::{is_block, source_name};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

pub const INVALID_PROMISE: &str = "invalid-promise";
pub const UNUSED_PROMISE: &str = "unused-promise";

const REQUIRED_SIZE: &str = "reqd_work_group_size";

/// What the host promises of every launch. A launch that breaks a promise is undefined.
///
/// A promise for one kernel wins over one for all, and otherwise the last one does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Promises {
    /// The size of every work-group.
    pub local_sizes: Vec<LocalSize>,
    /// The values of arguments.
    pub arguments: Vec<ArgumentValue>,
    /// What a kernel writes through a pointer argument, it reaches by no other pointer.
    pub no_alias: bool,
}

/// The size of work-groups, which parses from `[KERNEL:]X[,Y[,Z]]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalSize {
    kernel: Option<String>,
    size: [u32; 3],
}

/// The value of an argument, which parses from `[KERNEL:]ARG=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArgumentValue {
    kernel: Option<String>,
    /// Its name, or its position from 0.
    argument: String,
    value: String,
}

/// Splits `KERNEL:REST`. The name of a kernel in C++ may hold colons too.
fn split_kernel(text: &str) -> (Option<String>, &str) {
    match text.rsplit_once(':') {
        Some((kernel, rest)) => (Some(kernel.trim().to_owned()), rest),
        None => (None, text),
    }
}

impl FromStr for LocalSize {
    type Err = &'static str;

    fn from_str(given: &str) -> Result<LocalSize, &'static str> {
        const FORM: &str = "write one to three positive numbers, as in 256, 16,16 or blur:16,16";
        let (kernel, numbers) = split_kernel(given);
        let mut size = [1; 3];
        for (dimension, number) in numbers.split(',').enumerate() {
            let number = number.trim().parse::<i32>().ok().filter(|&number| number > 0);
            *size.get_mut(dimension).ok_or(FORM)? = number.ok_or(FORM)?.cast_unsigned();
        }
        Ok(LocalSize { kernel, size })
    }
}

impl FromStr for ArgumentValue {
    type Err = &'static str;

    fn from_str(given: &str) -> Result<ArgumentValue, &'static str> {
        const FORM: &str = "write an argument, `=` and a value, as in n=64 or blur:radius=3";
        let (target, value) = given.split_once('=').ok_or(FORM)?;
        let (kernel, argument) = split_kernel(target);
        let (argument, value) = (argument.trim().to_owned(), value.trim().to_owned());
        if argument.is_empty() || value.is_empty() {
            return Err(FORM);
        }
        Ok(ArgumentValue { kernel, argument, value })
    }
}

impl Promises {
    /// Whether a front end must record the names of arguments.
    pub(crate) fn names_arguments(&self) -> bool {
        self.arguments.iter().any(|promise| promise.position().is_none())
    }

    /// The module with the promises written into it; `None` if there are none, or if one is wrong.
    pub(crate) fn apply(&self, module: &Module, reports: &mut Vec<Diagnostic>) -> Option<Module> {
        if *self == Promises::default() {
            return None;
        }
        let references = References::new(module);
        let table = KernelTable::of(module);
        let kernels = Kernel::all(module, &references, &table);
        let mut errors = self.check_names(&kernels);
        let mut promised = module.clone();
        for kernel in &kernels {
            let results = [
                self.apply_local_size(kernel, &mut promised),
                arguments::specialize(&self.arguments, kernel, &mut promised),
            ];
            errors.extend(results.into_iter().filter_map(|result| Some(*result.err()?)));
            if self.no_alias {
                no_alias::mark(kernel, module, &references, &mut promised);
            }
        }
        if !errors.is_empty() {
            reports.extend(errors);
            return None;
        }
        reports.extend(kernels.iter().filter_map(|kernel| self.warn_if_unused(kernel)));
        Some(promised)
    }

    fn warn_if_unused(&self, kernel: &Kernel) -> Option<Diagnostic> {
        let user = kernel.other_user?;
        let has_pointer = kernel.function.signature.params().iter().any(|ty| ty.is_pointer());
        let options = [
            ("`--local-size`", self.local_sizes.iter().any(|it| kernel.is_meant_by(&it.kernel))),
            ("`--specialize`", self.arguments.iter().any(|it| it.is_about(kernel))),
            ("`--assume-no-alias`", self.no_alias && has_pointer),
        ];
        let unused: Vec<&str> =
            options.into_iter().filter_map(|(option, is_made)| is_made.then_some(option)).collect();
        if unused.is_empty() {
            return None;
        }
        let (name, options) = (kernel.name(), unused.join(" and "));
        let message = format!("`{name}` is not optimised for {options}, as other code may call it");
        let place = Place::Global(kernel.function.name);
        let warning = Diagnostic::warning(UNUSED_PROMISE, place, message);
        Some(match user.is_llvm_reserved() {
            true => warning.note("it is marked `used`, for the kernels of other modules"),
            false => warning
                .related(Place::Global(user), format!("`{}` uses it", source_name(user)))
                .help("move its code to a function that both call"),
        })
    }

    /// An error for each promise that names a kernel or an argument which is not there.
    fn check_names(&self, kernels: &[Kernel]) -> Vec<Diagnostic> {
        let sizes = self.local_sizes.iter();
        let of_sizes = sizes.filter_map(|it| missing_kernel("--local-size", &it.kernel, kernels));
        let of_arguments = self.arguments.iter().filter_map(|promise| {
            missing_kernel("--specialize", &promise.kernel, kernels)
                .or_else(|| promise.missing_argument(kernels))
        });
        of_sizes.chain(of_arguments).collect()
    }

    fn apply_local_size(
        &self,
        kernel: &Kernel,
        module: &mut Module,
    ) -> Result<(), Box<Diagnostic>> {
        let promises = self.local_sizes.iter().filter(|it| kernel.is_meant_by(&it.kernel));
        let Some(LocalSize { size, .. }) = promises.max_by_key(|it| it.kernel.is_some()) else {
            return Ok(());
        };
        let required = kernel.properties.numbers::<3>(REQUIRED_SIZE);
        if let Some([x, y, z]) = required.filter(|&required| required != size.map(u64::from)) {
            let (name, [a, b, c]) = (kernel.name(), size);
            let message = format!(
                "`{name}` requires the local size {x},{y},{z}, but {a},{b},{c} is promised"
            );
            let help = format!("give it its own, with `--local-size {name}:{x},{y},{z}`");
            return Err(kernel.error(message).help(help).into());
        }
        // The lints look for the size on the kernel's body.
        let bodies = kernel.launched.iter().filter(|&&index| index != kernel.index);
        for &index in bodies.chain([&kernel.index]).filter(|_| required.is_none()) {
            let node = Md::tuple(size.map(|count| Md::i32(count.into())));
            function_mut(module, index).attachments.push((Symbol::new(REQUIRED_SIZE), node));
        }
        let mut attributes = kernel.function.signature.attributes;
        attributes = attributes.with(quoted("uniform-work-group-size", "true"));
        // PTX cannot have both a required size and a greatest one.
        let has_bounds =
            ["nvvm.maxntid", "nvvm.reqntid"].iter().any(|it| attributes.string(it).is_some());
        if module.target.is_nvptx() && !has_bounds {
            let [x, y, z] = size;
            attributes = attributes.with(quoted("nvvm.reqntid", &format!("{x},{y},{z}")));
        }
        let function = function_mut(module, kernel.index);
        function.signature = SignatureData { attributes, ..function.signature.data() }.intern();
        Ok(())
    }
}

fn quoted(name: &str, value: &str) -> Attribute {
    Attribute { name: Symbol::new(name), value: AttributeValue::String(Symbol::new(value)) }
}

fn missing_kernel(option: &str, name: &Option<String>, kernels: &[Kernel]) -> Option<Diagnostic> {
    if kernels.iter().any(|kernel| kernel.is_meant_by(name)) {
        return None;
    }
    let message = format!("`{option}` names the kernel `{}`, which is not there", name.as_ref()?);
    let names: Vec<String> =
        kernels.iter().map(|kernel| format!("`{}`", kernel.function.name)).collect();
    let note = match names.is_empty() {
        true => "the module has no kernel".to_owned(),
        false => format!("the kernels are {}", names.join(", ")),
    };
    Some(Diagnostic::error(INVALID_PROMISE, Place::Module, message).note(note))
}

fn function_mut(module: &mut Module, index: usize) -> &mut Function {
    Arc::make_mut(&mut module.functions[index].item)
}

/// A kernel that the host can launch.
struct Kernel<'a> {
    /// Among the module's functions.
    index: usize,
    function: &'a Function,
    properties: KernelProperties<'a>,
    /// The functions that get its arguments, and only from the host.
    launched: Vec<usize>,
    /// A global that refers to its code, which the host is then not alone to run.
    other_user: Option<Symbol>,
}

impl<'a> Kernel<'a> {
    fn all(
        module: &'a Module,
        references: &References,
        table: &KernelTable<'a>,
    ) -> Vec<Kernel<'a>> {
        let mut kernels = Vec::new();
        for (index, function) in module.functions.iter().map(|bound| &*bound.item).enumerate() {
            if !function.is_definition()
                || !function.signature.is_kernel()
                || is_block(function.name)
            {
                continue;
            }
            let mut launched = only_launched(module, references, index).to_vec();
            launched.retain(|&it| module.functions[it].item.signature.ty == function.signature.ty);
            let properties = KernelProperties::of(function, table);
            let other_user = other_user(module, references, index);
            kernels.push(Kernel { index, function, properties, launched, other_user });
        }
        kernels
    }

    fn name(&self) -> String {
        source_name(self.function.name)
    }

    /// A promise that names no kernel is about all.
    fn is_meant_by(&self, name: &Option<String>) -> bool {
        name.as_ref().is_none_or(|name| self.function.name.as_str() == name || self.name() == *name)
    }

    fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error(INVALID_PROMISE, Place::Global(self.function.name), message)
    }
}
