//! Variables and declarations for 1.2, and the module that the lowered globals make up.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::calls::Lowered;
use super::debug::{Duplicator, restate_spaces};
use super::features::{in_const, noun};
use super::instance::{LoweredFunction, address_error};
use super::{advice, claims_opencl1, feature_error};
use crate::builtins::{Builtin, is_block, version2_type};
use crate::diagnostic::Place;
use crate::ir::*;
use crate::passes::spaces::{
    Reason, Retyper, Summaries, is_generic, is_program_scope, variable_error,
};

/// Lowers the globals that have no code.
pub struct Globals<'a> {
    target: &'a Target,
    summaries: Summaries<'a>,
    types: Retyper,
    /// The variables that go to constant memory.
    moved: FxHashSet<Symbol>,
}

/// What is left of a module's globals, by their names in the input.
#[derive(Default)]
pub struct Survivors<'a> {
    pub functions: FxHashMap<Symbol, Vec<&'a LoweredFunction>>,
    pub variables: FxHashMap<Symbol, Arc<Variable>>,
    pub declarations: FxHashSet<Symbol>,
}

/// Whether this is a list of globals for LLVM's own use, such as `llvm.used`.
pub fn is_list(variable: &Variable) -> bool {
    variable.placement.linkage == Linkage::Appending && variable.name.is_llvm_reserved()
}

/// Whether a declaration is of no use in 1.2.
pub fn is_version2(declaration: &Function, target: &Target) -> bool {
    let signature = declaration.signature;
    let spaces = target.spaces();
    let generic = spaces.number(SpaceKind::Generic).filter(|_| spaces.has_generic());
    let mut types = signature.params().iter().copied().chain([signature.result()]);
    declaration.name.builtin().and_then(Builtin::feature).is_some()
        || types.any(|ty| version2_type(ty, generic).is_some())
}

impl<'a> Globals<'a> {
    pub fn new(module: &'a Module, summaries: Summaries<'a>) -> Globals<'a> {
        let variables = module.variables.iter().map(|bound| &bound.item);
        let moved = variables.filter(|it| is_program_scope(it)).map(|it| it.name).collect();
        Globals { target: &module.target, summaries, types: Retyper::new(&module.target), moved }
    }

    pub fn variable(&mut self, variable: &Arc<Variable>) -> Lowered<Arc<Variable>> {
        let place = || Place::Global(variable.name);
        let feature_of = |ty| version2_type(ty, None);
        let in_value = || in_const(variable.value.as_ref()?, &feature_of);
        if let Some(feature) = feature_of(variable.ty).or_else(in_value) {
            return Err(feature_error(noun(feature), place()).help(advice(feature)).into());
        }
        self.check_addresses_in(variable)?;
        let spaces = self.target.spaces();
        if spaces.has_generic() && spaces.is(variable.placement.address_space, SpaceKind::Generic) {
            return Err(Reason::Memory.at(place()).into());
        }

        let mut lowered = Variable::clone(variable);
        if let Some(value) = &variable.value {
            lowered.value =
                Some(self.types.constant(value).ok_or_else(|| Reason::Memory.at(place()))?);
        }
        lowered.ty = self.types.ty(variable.ty);
        if self.moved.contains(&variable.name) {
            self.move_to_constant_memory(&mut lowered)?;
        }
        Ok(if lowered == **variable { variable.clone() } else { Arc::new(lowered) })
    }

    /// An initialiser cannot hold the address of a variable that moves, or of a function that exists
    /// only as copies.
    fn check_addresses_in(&self, variable: &Variable) -> Lowered<()> {
        let Some(value) = &variable.value else { return Ok(()) };
        let place = || Place::Global(variable.name);
        let mut verdict = Ok(());
        value.for_each_global(&mut |used| {
            if self.moved.contains(&used) {
                let why = format!("the address of this one is stored in `{}`", variable.name);
                verdict = Err(variable_error(Some(used), place(), &why).into());
            } else if !is_block(used)
                && (self.summaries)(used).is_some_and(|summary| summary.needs_callers())
            {
                verdict = Err(address_error(used, place()).into());
            }
        });
        verdict
    }

    fn move_to_constant_memory(&self, variable: &mut Variable) -> Lowered<()> {
        let name = variable.name;
        let refuse = |why| Err(variable_error(Some(name), Place::Global(name), why).into());
        let spaces = self.target.spaces();
        let Some(constant_space) =
            spaces.number(SpaceKind::Constant).filter(|_| spaces.has_generic())
        else {
            return refuse("respin moves them only on SPIR targets");
        };
        if variable.value.is_none() || variable.externally_initialized {
            return refuse("this one gets its value elsewhere");
        }
        variable.kind = VariableKind::Constant;
        variable.placement.address_space = constant_space;
        if variable.placement.linkage == Linkage::Common {
            variable.placement.linkage = Linkage::External;
        }
        Ok(())
    }

    /// The 1.2 module. Copies stand where their original did, in the order of their names.
    pub fn assemble(
        &mut self,
        input: &Module,
        mut survivors: Survivors,
        has_metadata_uses: bool,
    ) -> Module {
        let mut module = Module { functions: Vec::new(), variables: Vec::new(), ..input.clone() };
        for (_, ty) in &mut module.types {
            *ty = self.types.ty(*ty);
        }
        for Bound { item, binding } in &input.variables {
            if let Some(item) = survivors.variables.remove(&item.name) {
                module.variables.push(Bound { item, binding: binding.clone() });
            }
        }
        let builtins = self.add_functions(&mut module, input, survivors);
        if module.target.debug_info && self.target.spaces().has_generic() {
            restate_spaces(&mut module.metadata);
        }
        let mut present: FxHashSet<Symbol> = module.address_types().map(|(name, _)| name).collect();
        for (name, signature) in builtins {
            if present.insert(name) {
                declare(&mut module, name, signature);
            }
        }

        // The address of a variable that moved has another type, so its mentions go too.
        present.retain(|name| !self.moved.contains(name));
        for Bound { item, binding } in input.variables.iter().filter(|bound| is_list(&bound.item)) {
            if let Some(item) = self.list(item, &present) {
                module.variables.push(Bound { item, binding: binding.clone() });
            }
        }
        if has_metadata_uses {
            let nodes = module.metadata.nodes.iter();
            let nodes = nodes.map(|(number, node)| (*number, self.node(node, &present))).collect();
            module.metadata.nodes = Arc::new(nodes);
        }
        if !claims_opencl1(&module.target) {
            claim_version1(&mut module);
        }
        module
    }

    /// Adds the functions with their scratch variables and debug info. Returns the builtins that they
    /// call.
    fn add_functions(
        &mut self,
        module: &mut Module,
        input: &Module,
        mut survivors: Survivors,
    ) -> Vec<(Symbol, Signature)> {
        let mut duplicator = Duplicator::new(&input.metadata);
        let mut builtins = Vec::new();
        for Bound { item, binding } in &input.functions {
            if survivors.declarations.contains(&item.name) {
                let item = self.declaration(item);
                module.functions.push(Bound { item, binding: binding.clone() });
            }
            let mut copies = survivors.functions.remove(&item.name).unwrap_or_default();
            copies.sort_by_key(|copy| copy.function.name);
            for (index, copy) in copies.into_iter().enumerate() {
                // The first copy takes over the original's debug info.
                let binding = if index > 0 && item.subprogram().is_some() {
                    Arc::new(duplicator.duplicate(binding))
                } else {
                    binding.clone()
                };
                module.functions.push(Bound { item: copy.function.clone(), binding });
                if let Some(scratch) = &copy.scratch {
                    module.variables.push(Bound { item: scratch.clone(), binding: Arc::default() });
                }
                builtins.extend_from_slice(&copy.declarations);
            }
        }
        module.metadata = duplicator.finish();
        builtins
    }

    fn declaration(&mut self, function: &Arc<Function>) -> Arc<Function> {
        let signature = self.types.signature(function.signature).intern();
        if signature == function.signature
            || function.signature.params().iter().any(|&ty| is_generic(ty))
        {
            return function.clone();
        }
        let mut lowered = (**function).clone();
        lowered.signature = signature;
        Arc::new(lowered)
    }

    /// A constant that only describes the program, unless what it describes is gone.
    fn mention(&mut self, constant: &Const, present: &FxHashSet<Symbol>) -> Option<Const> {
        let mut is_present = true;
        constant.for_each_global(&mut |name| is_present &= present.contains(&name));
        self.types.constant(constant).filter(|_| is_present)
    }

    fn list(&mut self, list: &Variable, present: &FxHashSet<Symbol>) -> Option<Arc<Variable>> {
        let members = list.value.as_ref()?.children().iter();
        let members: Vec<Const> =
            members.filter_map(|member| self.mention(member, present)).collect();
        let ty = Type::array(members.first()?.ty, members.len() as u64);
        Some(Arc::new(Variable { ty, value: Some(Const::aggregate(ty, members)), ..list.clone() }))
    }

    fn node(&mut self, node: &MdNode, present: &FxHashSet<Symbol>) -> MdNode {
        let operand = |md: &Md| match md {
            Md::Const(constant) => self.mention(constant, present).map_or(Md::Null, Md::Const),
            Md::Node(inner) => Md::Node(Arc::new(self.node(inner, present))),
            _ => md.clone(),
        };
        node.with_operands(node.operands().iter().map(operand).collect())
    }
}

fn declare(module: &mut Module, name: Symbol, signature: Signature) {
    let mut declaration = Function::new(name, signature);
    declaration.placement.address_space = module.target.layout.program_space;
    module.functions.push(Bound { item: Arc::new(declaration), binding: Arc::default() });
}

fn claim_version1(module: &mut Module) {
    let version = Md::tuple([Md::i32(1), Md::i32(2)]);
    module.metadata.set_named("opencl.ocl.version", vec![version.clone()]);
    module.metadata.set_named("opencl.spir.version", vec![version]);
    module.target.opencl_version = Some((1, 2));
}
