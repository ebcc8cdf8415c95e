//! Variables and declarations for 1.2, and the module that the lowered globals make up.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::debug::{Duplicator, restate_spaces};
use super::features::{in_const, noun};
use super::instance::{LoweredFunction, address_error};
use super::{advice, claims_version1, feature_error};
use crate::builtins::{GENERIC_SPACE, Space, version2_builtin, version2_type};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::spaces::{
    Reason, Retyper, Summaries, has_spir_spaces, is_block, is_generic, is_program_scope,
    variable_error,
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
    variable.placement.linkage == Linkage::Appending && variable.name.as_str().starts_with("llvm.")
}

/// Whether a declaration is of no use in 1.2.
pub fn is_version2(declaration: &Function, target: &Target) -> bool {
    let (signature, generic) =
        (declaration.signature, has_spir_spaces(target).then_some(GENERIC_SPACE));
    let mut types = signature.params().iter().copied().chain([signature.result()]);
    version2_builtin(declaration.name.as_str()).is_some()
        || types.any(|ty| version2_type(ty, generic).is_some())
}

impl<'a> Globals<'a> {
    pub fn new(module: &'a Module, summaries: Summaries<'a>) -> Globals<'a> {
        let variables = module.variables.iter().map(|bound| &bound.item);
        let moved = variables.filter(|it| is_program_scope(it)).map(|it| it.name).collect();
        Globals { target: &module.target, summaries, types: Retyper::new(&module.target), moved }
    }

    pub fn variable(&mut self, variable: &Arc<Variable>) -> Result<Arc<Variable>, Box<Diagnostic>> {
        let (name, place) = (variable.name, Place::Global(variable.name));
        let rejected = |feature| feature_error(noun(feature), place.clone()).help(advice(feature));
        let generic = || Reason::Memory.at(place.clone());
        let feature_of = |ty| version2_type(ty, None);
        if let Some(feature) =
            feature_of(variable.ty).or_else(|| in_const(variable.value.as_ref()?, &feature_of))
        {
            return Err(rejected(feature).into());
        }
        let mut error = None;
        variable.value.iter().for_each(|value| {
            value.for_each_global(&mut |used| {
                if self.moved.contains(&used) {
                    let why = format!("the address of this one is stored in `{name}`");
                    error = Some(variable_error(Some(used), place.clone(), &why));
                } else if !is_block(used)
                    && (self.summaries)(used).is_some_and(|summary| summary.needs_callers())
                {
                    error = Some(address_error(used, place.clone()));
                }
            });
        });
        error.map_or(Ok(()), Err)?;
        if has_spir_spaces(self.target) && variable.placement.address_space == GENERIC_SPACE {
            return Err(generic().into());
        }

        let value =
            variable.value.as_ref().map(|value| self.types.constant(value).ok_or_else(generic));
        let mut lowered = Variable {
            ty: self.types.ty(variable.ty),
            value: value.transpose()?,
            ..(**variable).clone()
        };
        if self.moved.contains(&name) {
            if !has_spir_spaces(self.target) {
                return Err(variable_error(
                    Some(name),
                    place,
                    "respin moves them only on SPIR targets",
                )
                .into());
            } else if variable.value.is_none() || variable.externally_initialized {
                return Err(
                    variable_error(Some(name), place, "this one gets its value elsewhere").into()
                );
            }
            (lowered.kind, lowered.placement.address_space) =
                (VariableKind::Constant, Space::Constant as u32);
            if lowered.placement.linkage == Linkage::Common {
                lowered.placement.linkage = Linkage::External;
            }
        }
        Ok(if lowered == **variable { variable.clone() } else { Arc::new(lowered) })
    }

    /// The 1.2 module. Copies stand where their original did, in the order of their names.
    pub fn assemble(
        &mut self,
        input: &Module,
        mut survivors: Survivors,
        has_metadata_uses: bool,
    ) -> Module {
        let mut module = Module { functions: Vec::new(), variables: Vec::new(), ..input.clone() };
        module.types.iter_mut().for_each(|entry| entry.1 = self.types.ty(entry.1));
        for Bound { item, binding } in &input.variables {
            let lowered = survivors.variables.remove(&item.name);
            module.variables.extend(lowered.map(|item| Bound { item, binding: binding.clone() }));
        }
        let (mut duplicator, mut wanted) = (Duplicator::new(&input.metadata), Vec::new());
        for Bound { item, binding } in &input.functions {
            if survivors.declarations.contains(&item.name) {
                module
                    .functions
                    .push(Bound { item: self.declaration(item), binding: binding.clone() });
            }
            let mut copies = survivors.functions.remove(&item.name).unwrap_or_default();
            copies.sort_by_key(|copy| copy.function.name);
            for (index, copy) in copies.into_iter().enumerate() {
                let binding = match index > 0 && item.subprogram().is_some() {
                    true => Arc::new(duplicator.duplicate(binding)),
                    false => binding.clone(),
                };
                module.functions.push(Bound { item: copy.function.clone(), binding });
                module.variables.extend(
                    copy.scratch.clone().map(|item| Bound { item, binding: Arc::default() }),
                );
                wanted.extend_from_slice(&copy.declarations);
            }
        }
        module.metadata = duplicator.finish();
        if module.target.debug_info && has_spir_spaces(self.target) {
            restate_spaces(&mut module.metadata);
        }
        let mut present: FxHashSet<Symbol> = module.address_types().map(|entry| entry.0).collect();
        for (name, signature) in wanted.into_iter().filter(|entry| present.insert(entry.0)) {
            let mut declaration = Function::new(name, signature);
            declaration.placement.address_space = input.target.layout.program_space;
            module.functions.push(Bound { item: Arc::new(declaration), binding: Arc::default() });
        }

        present.retain(|name| !self.moved.contains(name));
        for Bound { item, binding } in input.variables.iter().filter(|bound| is_list(&bound.item)) {
            module.variables.extend(
                self.list(item, &present).map(|item| Bound { item, binding: binding.clone() }),
            );
        }
        if has_metadata_uses {
            let nodes = module.metadata.nodes.iter();
            let nodes = nodes.map(|(number, node)| (*number, self.node(node, &present))).collect();
            module.metadata.nodes = Arc::new(nodes);
        }
        if !claims_version1(&module.target) {
            let node = Md::tuple([Md::i32(1), Md::i32(2)]);
            module.metadata.set_named("opencl.ocl.version", vec![node.clone()]);
            module.metadata.set_named("opencl.spir.version", vec![node]);
            module.target.opencl_version = Some((1, 2));
        }
        module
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
