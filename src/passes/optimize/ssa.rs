//! Turns values into variables and variables into values, as LLVM's `reg2mem` and `mem2reg` do.
//!
//! ```text
//! entry: write x, 1; br c, then, join          entry: br c, then, join
//! then:  write x, 2; br join             =>    then:  br join
//! join:  ret (read x)                          join:  ret (phi [1, entry], [2, then])
//! ```
//!
//! A variable exists only while a pass runs, and has no `alloca`. SROA's variables are the parts of
//! `alloca`s. A pass that copies code first *demotes* the values that are used outside it, and
//! *promotes* them when it is done, and so needs no SSA repair of its own. Where the phis go is
//! decided by [`SsaOverlay`]. No block or edge changes, so convergent code is safe.

use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use crate::analysis::ssa::{Def, PhiId, SsaOverlay, VarAccess, VarId};
use crate::analysis::{Dominators, FlowGraph};
use crate::ir::*;

/// A set of variables, and the instructions that access them. A read is a load and a write is a
/// store; their pointers do not matter, and may be missing.
#[derive(Default)]
pub struct Variables {
    types: PrimaryMap<VarId, Type>,
    accessed: InstMap<PackedOption<VarId>>,
}

/// A phi that [`Variables::promote_along`] made.
pub struct NewPhi {
    pub var: VarId,
    pub block: BlockId,
    pub inst: InstId,
}

/// An operand that is defined in a region and used outside it.
struct OutsideUse {
    user: InstId,
    position: usize,
    definition: InstId,
    /// The instruction before which the value is needed.
    needed_at: InstId,
}

impl Variables {
    pub fn add(&mut self, ty: Type) -> VarId {
        self.types.push(ty)
    }

    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }

    /// Makes a load or a store an access of the variable.
    #[inline]
    pub fn mark(&mut self, access: InstId, var: VarId) {
        if self.accessed.get(access).is_none() {
            // Growing by one entry at a time is slow.
            self.accessed.resize((access.index() + 1).next_power_of_two());
        }
        self.accessed[access] = var.into();
    }

    #[inline]
    pub fn accessed_by(&self, inst: InstId) -> Option<VarId> {
        self.accessed[inst].expand()
    }

    /// Creates a read that is in no block yet.
    pub fn read(&mut self, editor: &mut Editor, var: VarId) -> InstId {
        let read = editor.create(Inst::new(Op::Load(Access::default()), self.types[var]), &[]);
        self.mark(read, var);
        read
    }

    /// Creates a write that is in no block yet.
    pub fn write(&mut self, editor: &mut Editor, var: VarId, value: Value) -> InstId {
        let write = editor.create(Inst::new(Op::Store(Access::default()), Type::VOID), &[value]);
        self.mark(write, var);
        write
    }

    /// Makes a variable of each value that is defined in a region and used outside it. `region_of`
    /// gives a block's region, if it is in one.
    pub fn demote<R: PartialEq>(
        editor: &mut Editor,
        region_of: impl Fn(BlockId) -> Option<R>,
    ) -> Variables {
        let blocks = editor.parent_blocks();
        let uses = outside_uses(editor, &blocks, region_of);

        // In order of definition, which uses by debug records cannot change.
        let mut definitions: Vec<InstId> = uses.iter().map(|each| each.definition).collect();
        definitions.sort_unstable();
        definitions.dedup();
        let mut variables = Variables::default();
        let mut var_of = editor.inst_map(VarId::default());
        for definition in definitions {
            var_of[definition] = variables.add(editor[definition].ty);
            let write = variables.write(editor, var_of[definition], definition.into());
            editor.insert_before(editor.terminator(blocks[definition]), write);
        }

        // A phi's entries for one block must stay equal, so they share a read.
        let mut reads = FxHashMap::default();
        for OutsideUse { user, position, definition, needed_at } in uses {
            let read = *reads.entry((needed_at, definition)).or_insert_with(|| {
                let read = variables.read(editor, var_of[definition]);
                editor.insert_before(needed_at, read);
                read
            });
            editor.operands_mut(user)[position] = read.into();
        }
        editor.flush_blocks();
        variables
    }

    /// Replaces all reads and writes by SSA values. It may leave phis that nothing uses. The
    /// function has no unreachable blocks, and no insertion is pending.
    pub fn promote_along(&self, editor: &mut Editor, graph: &FlowGraph) -> Vec<NewPhi> {
        let accesses = self.accesses(editor, graph.dominators());
        let overlay = SsaOverlay::new(&graph.cfg, graph.dominators(), self.types.len(), &accesses);
        let phis = self.insert_phis(editor, &overlay);

        let value_of = |editor: &mut Editor, var: VarId, def: Def| match def {
            Def::Entry => editor.constant(Const::undef(self.types[var])),
            Def::Write(write) => written_value(editor, write),
            Def::Phi(phi) => phis[phi].inst.into(),
        };
        let mut operands = Vec::new();
        for (id, phi) in &phis {
            operands.clear();
            for edge in overlay.incoming(id) {
                operands.extend([value_of(editor, phi.var, edge.def), edge.from.into()]);
            }
            editor.set_operands(phi.inst, &operands);
        }
        for (access, &reaching) in accesses.iter().zip(&overlay.reaching) {
            if let Some(def) = reaching {
                let value = value_of(editor, access.var, def);
                editor.replace(access.inst, value);
            }
        }
        // The writes go last, as they hold the values.
        for access in accesses.iter().filter(|access| access.writes) {
            editor.remove(access.inst);
        }
        editor.flush();
        phis.into()
    }

    /// All reads and writes, in the order that [`SsaOverlay`] needs.
    fn accesses(&self, function: &Function, dominators: &Dominators) -> Vec<VarAccess> {
        let mut accesses = Vec::with_capacity(function.inst_count() / 2);
        for &block in &dominators.preorder {
            for &inst in &function[block].insts {
                if let Some(var) = self.accessed_by(inst) {
                    let writes = function[inst].ty == Type::VOID;
                    accesses.push(VarAccess { block, inst, var, reads: !writes, writes });
                }
            }
        }
        accesses
    }

    /// Puts an instruction, as yet without operands, at the top of its block for each phi.
    fn insert_phis(&self, editor: &mut Editor, overlay: &SsaOverlay) -> PrimaryMap<PhiId, NewPhi> {
        let mut phis = PrimaryMap::with_capacity(overlay.phis.len());
        for phi in overlay.phis.values() {
            let inst = editor.create(Inst::new(Op::Phi, self.types[phi.var]), &[]);
            phis.push(NewPhi { var: phi.var, block: phi.block, inst });
        }
        let mut insts = Vec::new();
        for block in editor.block_ids().filter(|&block| !overlay.phis_in(block).is_empty()) {
            insts.clear();
            insts.extend(overlay.phis_in(block).iter().map(|&phi| phis[phi].inst));
            editor.place_at_start(block, &insts);
        }
        phis
    }
}

/// A write may lack its pointer, so [`Function::as_store`] cannot be asked.
#[inline]
fn written_value(function: &Function, write: InstId) -> Value {
    function.operands(write)[0]
}

fn outside_uses<R: PartialEq>(
    function: &Function,
    blocks: &InstMap<BlockId>,
    region_of: impl Fn(BlockId) -> Option<R>,
) -> Vec<OutsideUse> {
    let mut uses = Vec::new();
    for block in function.block_ids() {
        for &user in &function[block].insts {
            let operands = function.operands(user);
            for (position, operand) in operands.iter().enumerate() {
                let Some(definition) = operand.as_inst() else { continue };
                // A debug record may still mention what was removed.
                if function[definition].op.is_nop() {
                    continue;
                }
                let Some(region) = region_of(blocks[definition]) else { continue };
                // A phi uses a value at the end of the block that follows it among the operands.
                let (place, needed_at) = match operands.get(position + 1).and_then(|o| o.as_block())
                {
                    Some(from) if function[user].op.is_phi() => (from, function.terminator(from)),
                    _ => (block, user),
                };
                if region_of(place) != Some(region) {
                    uses.push(OutsideUse { user, position, definition, needed_at });
                }
            }
        }
    }
    uses
}
