//! Legalisation of resources: takes handles and logical pointers out of phis and arrays.
//!
//! ```text
//! %a = load &@textures[%i]                      %k = phi [%i, %left], [%j, %right]
//! %b = load &@textures[%j]                =>    %t = load &@textures[%k]
//! %t = phi [%a, %left], [%b, %right]
//! ```
//!
//! Phis that feed each other form a *web*. If all that enters a web comes from one variable by chains
//! of one form, the phis choose between the indices, and each is followed by a new chain. Any other web
//! goes through variables, as it did in the input. A later run may yet resolve it, once constants have
//! decided the branches.

use petgraph::unionfind::UnionFind;
use rspirv::spirv::StorageClass;
use rustc_hash::FxHashMap;

use super::is_resource;
use super::phis::first_code;
use crate::ir::shader::{ShaderType, storage_class_of};
use crate::ir::*;
use crate::passes::optimize::PassState;

pub fn legalize(pass: &mut PassState) {
    let webs = find_webs(pass);
    for web in &webs {
        pass.editor.allow_stale_reads();
        match Recipe::common_to(pass, web) {
            Some(recipe) => recipe.rebuild(&mut pass.editor, web),
            None => demote(&mut pass.editor, web),
        }
        pass.editor.flush();
    }
    read_copied_arrays_in_place(pass);
}

/// A phi and its block.
#[derive(Clone, Copy)]
struct PlacedPhi {
    phi: InstId,
    block: BlockId,
}

/// With variable pointers, a phi may hold those into buffers and shared memory.
fn is_illegal_in_phi(capabilities: &Capabilities, ty: Type) -> bool {
    let class = ty.address_space().map(storage_class_of).and_then(StorageClass::from_u32);
    let may_vary = matches!(class, Some(StorageClass::StorageBuffer | StorageClass::Workgroup));
    is_resource(ty) && !(may_vary && capabilities.allows_phi(ty))
}

fn find_webs(pass: &PassState) -> Vec<Vec<PlacedPhi>> {
    let function: &Function = &pass.editor;
    let mut illegal = Vec::new();
    for block in function.live_blocks() {
        let phis = function.phis(block);
        let phis = phis.filter(|&phi| is_illegal_in_phi(pass.capabilities(), function[phi].ty));
        illegal.extend(phis.map(|phi| PlacedPhi { phi, block }));
    }
    let positions: FxHashMap<Value, usize> =
        illegal.iter().enumerate().map(|(position, it)| (it.phi.into(), position)).collect();
    let mut sets = UnionFind::new(illegal.len());
    for (position, placed) in illegal.iter().enumerate() {
        for other in function.incoming(placed.phi).filter_map(|(value, _)| positions.get(&value)) {
            sets.union(position, *other);
        }
    }
    let mut webs = vec![Vec::new(); illegal.len()];
    for (position, &placed) in illegal.iter().enumerate() {
        webs[sets.find_mut(position)].push(placed);
    }
    webs.retain(|web| !web.is_empty());
    webs
}

/// What enters a web from outside, but for `undef`.
fn sources<'a>(function: &'a Function, web: &'a [PlacedPhi]) -> impl Iterator<Item = Value> + 'a {
    let incoming = web.iter().flat_map(|placed| function.incoming(placed.phi));
    incoming.map(|(value, _)| value).filter(|&value| is_source(function, value))
}

fn is_source(function: &Function, value: Value) -> bool {
    match value.as_inst() {
        Some(inst) => !function[inst].op.is_phi(),
        None => !function.as_const(value).is_some_and(Const::is_undefined),
    }
}

/// How to get a resource from something that is there throughout the function.
#[derive(PartialEq)]
struct Recipe {
    /// A variable or a parameter.
    start: Value,
    /// The type of the chain, and its indices. `None` stands for one that differs within the web.
    chain: Option<(Type, Vec<Option<Value>>)>,
    is_loaded: bool,
    flags: Flags,
}

impl Recipe {
    fn of(pass: &PassState, resource: Value) -> Option<Recipe> {
        let function: &Function = &pass.editor;
        let flags_of =
            |value: Value| value.as_inst().map_or(Flags::empty(), |it| function[it].flags);
        let loaded_from = resource.as_inst().and_then(|inst| function.as_load(inst));
        let pointer = loaded_from.map_or(resource, |load| load.pointer);
        let spaces = pass.context.target().spaces();
        if loaded_from.is_some()
            && !spaces.is_never_written(function.type_of(pointer).address_space()?)
        {
            return None;
        }
        let gep = pointer.as_inst().and_then(|inst| function.as_gep(inst));
        let start = gep.map_or(pointer, |gep| gep.base);
        let as_chain =
            |gep: Gep| (function.type_of(pointer), gep.indices.iter().copied().map(Some).collect());
        start.as_inst().is_none_or(|inst| function[inst].op.is_alloca()).then(|| Recipe {
            start,
            chain: gep.map(as_chain),
            is_loaded: loaded_from.is_some(),
            flags: flags_of(resource) | flags_of(pointer) & Flags::NON_UNIFORM,
        })
    }

    fn common_to(pass: &PassState, web: &[PlacedPhi]) -> Option<Recipe> {
        let function: &Function = &pass.editor;
        let mut recipes = sources(function, web).map(|source| Recipe::of(pass, source));
        let first = recipes.next()??;
        let mut common = recipes.try_fold(first, |common, next| common.join(function, next?))?;
        // An index that is computed may not be there where the phis are.
        for index in common.chain.iter_mut().flat_map(|(_, indices)| indices) {
            index.take_if(|index| index.as_inst().is_some());
        }
        Some(common)
    }

    fn join(mut self, function: &Function, other: Recipe) -> Option<Recipe> {
        if self.start != other.start || self.is_loaded != other.is_loaded {
            return None;
        }
        self.flags |= other.flags & Flags::NON_UNIFORM;
        let (indices, others) = match (&mut self.chain, other.chain) {
            (None, None) => return Some(self),
            (Some((_, indices)), Some((_, others))) if indices.len() == others.len() => {
                (indices, others)
            }
            _ => return None,
        };
        let mut container = function.type_of(self.start).pointee()?;
        for (index, other) in indices.iter_mut().zip(others).skip(1) {
            let other = other?;
            if *index != Some(other) {
                let may_vary = container.struct_body().is_none()
                    && function.type_of(other) == Type::I32
                    && index.is_none_or(|index| function.type_of(index) == Type::I32);
                if !may_vary {
                    return None;
                }
                *index = None;
            }
            container = container.member(function.as_int(other).unwrap_or(0))?;
        }
        Some(self)
    }

    fn rebuild(&self, editor: &mut Editor, web: &[PlacedPhi]) {
        let mut indices_of = vec![Vec::new(); web.len()];
        for (position, &index) in self.chain.iter().flat_map(|(_, indices)| indices).enumerate() {
            let chosen = match index {
                Some(index) => vec![index; web.len()],
                None => phis_of_index(editor, web, position),
            };
            for (indices, index) in indices_of.iter_mut().zip(chosen) {
                indices.push(index);
            }
        }
        for (&PlacedPhi { phi, block }, indices) in web.iter().zip(indices_of) {
            let mut builder = editor.before(first_code(editor, block));
            let mut value = self.start;
            if let Some((ty, _)) = self.chain
                && let Some(element) = builder.type_of(value).pointee()
            {
                let chain = builder.inst(Op::Gep(element), ty, &[&[value], &indices[..]].concat());
                builder.editor[chain].flags = self.flags & Flags::NON_UNIFORM;
                value = chain.into();
            }
            if self.is_loaded {
                let load =
                    builder.inst(Op::Load(Access::default()), builder.editor[phi].ty, &[value]);
                builder.editor[load].flags = self.flags;
                value = load.into();
            }
            editor.replace(phi, value);
        }
    }
}

/// For each phi of a web, one that chooses between the indices at that position of its chains.
fn phis_of_index(editor: &mut Editor, web: &[PlacedPhi], position: usize) -> Vec<Value> {
    let index_in = |function: &Function, source: Value| {
        let loaded_from = source.as_inst().and_then(|inst| function.as_load(inst));
        let chain = loaded_from.map_or(source, |load| load.pointer).as_inst()?;
        Some(function.as_gep(chain)?.indices[position])
    };
    let some_index = sources(editor, web).find_map(|source| index_in(editor, source));
    let ty = some_index.map_or(Type::I32, |index| editor.type_of(index));
    // Where the resource was undefined, the new load must still be in range.
    let zero = editor.int(ty, 0);
    let twins: FxHashMap<Value, InstId> =
        web.iter().map(|placed| (placed.phi.into(), editor.create_phi(ty, &[]))).collect();
    let mut phis = Vec::new();
    for placed in web {
        let twin = twins[&Value::from(placed.phi)];
        let entry = |(value, source)| match twins.get(&value) {
            Some(&other) => (other.into(), source),
            None => (index_in(editor, value).unwrap_or(zero), source),
        };
        let entries: Vec<(Value, BlockId)> = editor.incoming(placed.phi).map(entry).collect();
        editor.set_incoming(twin, &entries);
        editor.insert_before(placed.phi, twin);
        phis.push(twin.into());
    }
    phis
}

pub fn add_variable(editor: &mut Editor, ty: Type) -> InstId {
    let alloca = Inst::new(Op::Alloca(ty, Align::UNSTATED), ShaderType::from(ty).pointer(0));
    let alloca = editor.create(alloca, &[]);
    editor.place_at_start(BlockId::ENTRY, &[alloca]);
    alloca
}

/// Gives each phi of a web a variable, which its predecessors store to.
fn demote(editor: &mut Editor, web: &[PlacedPhi]) {
    // The loads come first, as a block may both start with one and end with a store of it.
    let mut stores = Vec::new();
    for &PlacedPhi { phi, block } in web {
        let ty = editor[phi].ty;
        let alloca = add_variable(editor, ty);
        stores.extend(editor.incoming(phi).map(|(value, source)| (source, [value, alloca.into()])));
        let mut builder = editor.before(first_code(editor, block));
        let load = builder.inst(Op::Load(Access::default()), ty, &[alloca.into()]);
        editor.replace(phi, load.into());
    }
    for (source, operands @ [value, _]) in stores {
        if !editor.as_const(value).is_some_and(Const::is_undefined) {
            let mut builder = editor.before(editor.terminator(source));
            builder.inst(Op::Store(Access::default()), Type::VOID, &operands);
        }
    }
}

/// Has a local array of handles that is only a copy of a descriptor array be that array.
///
/// A load that comes before the copy would give `undef`, so it may as well give the descriptor.
fn read_copied_arrays_in_place(pass: &mut PassState) {
    let editor = &mut pass.editor;
    let holds_handles = |inst: &InstId| match editor[*inst].op {
        Op::Alloca(ty, _) => ValueClasses::of(ty) == ValueClasses::HANDLES,
        _ => false,
    };
    let arrays: Vec<InstId> = editor.code(BlockId::ENTRY).filter(holds_handles).collect();
    for array in arrays {
        let Some(copy) = CopiedArray::of(editor, array) else { continue };
        let Some(space) = editor.type_of(copy.original).address_space() else { continue };
        if !pass.context.target().spaces().is_never_written(space) {
            continue;
        }
        for chain in copy.chains {
            if let Some(pointee) = ShaderType::from(editor[chain].ty).pointee() {
                editor[chain].ty = pointee.pointer(space);
            }
        }
        for store in copy.stores {
            editor.remove(store);
        }
        editor.replace(array, copy.original);
        editor.flush();
    }
}

/// A local array that is only read, but for stores of one global's contents.
struct CopiedArray {
    original: Value,
    /// Those stores, and the debug records of its address.
    stores: Vec<InstId>,
    chains: Vec<InstId>,
}

impl CopiedArray {
    fn of(function: &Function, array: InstId) -> Option<CopiedArray> {
        let leads_in = |mut pointer: Value| {
            while let Some(gep) = pointer.as_inst().and_then(|inst| function.as_gep(inst)) {
                pointer = gep.base;
            }
            pointer == array.into()
        };
        let mut original = None;
        let mut stores = Vec::new();
        let mut chains = Vec::new();
        for inst in function.placed_insts() {
            match (function[inst].op, function.operands(inst)) {
                (_, operands) if !operands.iter().copied().any(leads_in) => {}
                (Op::Load(_), _) => {}
                (Op::Gep(_), _) => chains.push(inst),
                (Op::Debug(..), _) => stores.push(inst),
                (Op::Store(_), &[value, pointer]) if pointer == array.into() => {
                    let source = function.as_load(value.as_inst()?)?.pointer;
                    if !source.is_const() || *original.get_or_insert(source) != source {
                        return None;
                    }
                    stores.push(inst);
                }
                _ => return None,
            }
        }
        Some(CopiedArray { original: original?, stores, chains })
    }
}
