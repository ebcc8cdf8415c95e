//! `check-device`: reports what a module needs and its device lacks.
//!
//! ```text
//! call @sub_group_ballot(%vote)   =>   error: `sub_group_ballot` needs `cl_khr_subgroup_ballot`
//! ```
//!
//! It looks at all that the kernels and the exported functions reach. It follows the lowering to 1.2,
//! so it accepts what that has replaced, and precedes the optimiser, so the verdict does not depend
//! on `-O`. It changes nothing.
//!
//! Builtins are judged by their declarations, so bodies are searched only for an error's place, and
//! for a type of number or an atomic instruction that the device lacks. Local memory is left to a lint.

mod constant_memory;
mod kernels;
mod numbers;
mod uses;

use rustc_hash::FxHashSet;

use super::{ModuleContext, ModuleResult};
use crate::analysis::{KernelProperties, KernelTable, References};
use crate::builtins::{Requirement, kernel_of_body};
use crate::device::Device;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Function, InstId, Module, Program, SpaceKind, Symbol, Target};
use crate::passes::lower::ocl20to12;

const LACKS: &str = "device-lacks";
const PAST_LIMIT: &str = "device-limit";

/// Whether the pass can find anything. The portable device has all that it asks about, until an
/// option takes something away. `double` is then left to its lint.
pub fn applies(target: &Target) -> bool {
    let (device, whole) = (&target.device, Device::portable());
    let is_lost = |name: &str| !device.has(name) && !name.contains("_fp64");
    target.is_opencl() && *device != whole && (!device.is_portable() || whole.names().any(is_lost))
}

pub fn run(program: &Program, context: &mut dyn ModuleContext) -> ModuleResult {
    let module = &*program.module;
    if !applies(&module.target) {
        return Ok(None);
    }
    if let Some(error) = wrong_address_width(&module.target) {
        return Err(vec![error]);
    }
    let mut check = DeviceCheck::new(module);
    uses::check_calls(&mut check);
    uses::check_atomic_instructions(&mut check);
    uses::check_variables(&mut check);
    numbers::check(&mut check, context);
    // A parameter's line is the last resort for what no body was found to use.
    uses::check_parameters(&mut check);
    kernels::check(&mut check);
    constant_memory::check(&mut check);
    if check.errors.is_empty() { Ok(None) } else { Err(check.errors) }
}

fn wrong_address_width(target: &Target) -> Option<Diagnostic> {
    let device = &target.device;
    let wanted = device.address_bits()?;
    let found = target.layout.pointer_bits(target.spaces().number(SpaceKind::Global)?);
    if found == wanted {
        return None;
    }
    let name = device.name();
    let message = format!(
        "the module has {found}-bit addresses, but the device `{name}` has {wanted}-bit ones"
    );
    let help = format!("compile the source for `{}`", if wanted == 32 { "spir" } else { "spir64" });
    Some(Diagnostic::error("device-address-width", Place::Module, message).help(help))
}

/// What the parts of the pass share.
struct DeviceCheck<'a> {
    module: &'a Module,
    device: &'a Device,
    kernel_table: KernelTable<'a>,
    references: References,
    /// For each node of the references, whether a kernel or an exported function leads to it.
    is_reached: Vec<bool>,
    /// The reached definitions, but for the stubs that only call a kernel's body.
    bodies: Vec<&'a Function>,
    /// The lowering to 1.2 is the judge of all that came with 2.0.
    is_lowered: bool,
    /// What the errors so far say is lacking.
    reported: FxHashSet<Requirement>,
    /// Where they stand. One call may lack several things, but is one mistake.
    places: FxHashSet<Place>,
    errors: Vec<Diagnostic>,
}

impl<'a> DeviceCheck<'a> {
    fn new(module: &'a Module) -> DeviceCheck<'a> {
        let functions = || module.functions.iter().map(|bound| &*bound.item);
        let is_root = |function: &Function| {
            let is_exported = !function.placement.linkage.is_discardable();
            function.is_definition() && (is_exported || function.signature.is_kernel())
        };
        let references = References::new(module);
        let roots = functions().enumerate().filter(|(_, function)| is_root(function));
        let is_reached = references.reached_from(roots.map(|(node, _)| node));

        let stubs: FxHashSet<&str> = functions().filter_map(|it| kernel_of_body(it.name)).collect();
        let mut bodies = Vec::new();
        for (function, &is_reached) in functions().zip(&is_reached) {
            if is_reached && function.is_definition() && !stubs.contains(function.name.as_str()) {
                bodies.push(function);
            }
        }
        DeviceCheck {
            module,
            device: &module.target.device,
            kernel_table: KernelTable::of(module),
            references,
            is_reached,
            bodies,
            is_lowered: ocl20to12::lowers(module),
            reported: FxHashSet::default(),
            places: FxHashSet::default(),
            errors: Vec::new(),
        }
    }

    fn kernels(&self) -> impl Iterator<Item = &'a Function> + use<'a> {
        let functions = self.module.functions.iter().map(|bound| &*bound.item);
        functions.filter(|function| function.is_definition() && function.signature.is_kernel())
    }

    fn properties(&self, kernel: &'a Function) -> KernelProperties<'a> {
        KernelProperties::of(kernel, &self.kernel_table)
    }

    /// Whether it is for this pass to report that the device lacks something.
    fn misses(&self, requirement: Requirement) -> bool {
        const OF_LOWERING: [Requirement; 3] =
            [Requirement::DEVICE_ENQUEUE, Requirement::PIPES, Requirement::READ_WRITE_IMAGES];
        let is_left_to_lowering = self.is_lowered && OF_LOWERING.contains(&requirement);
        // A module that calls a vendor's builtins says by that whose device it is for.
        let is_assumed = self.device.is_portable() && requirement.is_of_vendor();
        !is_left_to_lowering && !is_assumed && !requirement.is_met_by(self.device)
    }

    /// Reports that `subject`, such as "`double`", needs what the device lacks.
    fn report(&mut self, subject: &str, requirement: Requirement, place: Place) {
        let Requirement(name) = requirement;
        self.reported.insert(requirement);
        let device = self.device_in_words();
        let message = format!("{subject} needs `{name}`, which {device} does not have");
        let macro_name = if name == "__opencl_c_images" { "__IMAGE_SUPPORT__" } else { name };
        let help = format!("put it under `#ifdef {macro_name}`, or name another `--device`");
        if self.places.insert(place.clone()) {
            self.errors.push(Diagnostic::error(LACKS, place, message).help(help));
        }
    }

    fn device_in_words(&self) -> String {
        match self.device.opencl_version() {
            Some((major, minor)) if self.device.is_portable() => {
                format!("a portable device of OpenCL {major}.{minor}")
            }
            _ => format!("the device `{}`", self.device.name()),
        }
    }

    /// Where to report a variable. Line tables do not say where one is declared, so its first use
    /// stands in then.
    fn place_of_variable(&self, variable: Symbol) -> Place {
        let is_it = |name| name == variable;
        let user = self.bodies.iter().find(|function| function.mentions(is_it));
        let Some(function) = user.filter(|_| self.module.hidden_lines) else {
            return Place::Global(variable);
        };
        let mentions_it = |&inst: &InstId| {
            let mut is_found = false;
            for constant in function.operands(inst).iter().filter_map(|&it| function.as_const(it)) {
                constant.for_each_global(&mut |name| is_found |= is_it(name));
            }
            is_found
        };
        match function.inst_ids().find(mentions_it) {
            Some(inst) => Place::of(function, inst),
            None => Place::Global(function.name),
        }
    }
}
