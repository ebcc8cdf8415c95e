//! Branches, phis and loop controls.

use rspirv::spirv::{LoopControl, Op as Code};

use super::*;

/// What can be finished only when all the function's edges are known.
#[derive(Default)]
pub struct PendingEdges {
    phis: Vec<PendingPhi>,
    /// The loop id for the back edges to each header.
    headers: FxHashMap<BlockId, Md>,
    /// The loop id for a block's own terminator.
    latches: Vec<(BlockId, Md)>,
}

struct PendingPhi {
    inst: InstId,
    block: BlockId,
    /// A value and a label, for each predecessor.
    pairs: Vec<Id>,
}

/// Where a depth-first walk stands with a block.
#[derive(Clone, Copy)]
enum Visit {
    NotYet,
    OnPath,
    Finished,
}

/// Each loop control, the property `llvm.loop.*` that it becomes, and whether it has a parameter.
/// They are in the order of their bits, which is that of their parameters.
const LOOP_CONTROLS: [(LoopControl, &str, bool); 9] = [
    (LoopControl::UNROLL, "unroll.enable", false),
    (LoopControl::DONT_UNROLL, "unroll.disable", false),
    (LoopControl::DEPENDENCY_INFINITE, "ivdep.enable", false),
    (LoopControl::DEPENDENCY_LENGTH, "ivdep.safelen", true),
    (LoopControl::MIN_ITERATIONS, "intel.loopcount_min", true),
    (LoopControl::MAX_ITERATIONS, "intel.loopcount_max", true),
    (LoopControl::ITERATION_MULTIPLE, "iteration_multiple", true),
    (LoopControl::PEEL_COUNT, "peel.count", true),
    (LoopControl::PARTIAL_COUNT, "unroll.count", true),
];

impl BodyTranslator<'_> {
    pub(super) fn flow(&mut self) -> Option<Yield> {
        use Code::*;
        match self.inst.code {
            Phi => yields(self.phi()),
            SelectionMerge => Some(Ok(None)),
            LoopMerge | LoopControlINTEL => done(self.loop_control()),
            Branch | BranchConditional | Switch | Return | ReturnValue | Unreachable => {
                done(self.terminator())
            }
            _ => None,
        }
    }

    fn label(&self, id: Id) -> Result<Value> {
        let value = self.values.get(id as usize).copied().flatten();
        let label = value.filter(|value| value.as_block().is_some());
        label.ok_or_else(|| invalid!("{} has something else where it needs a label", self.inst))
    }

    fn phi(&mut self) -> Result<Value> {
        let phi = self.emit(Op::Phi, self.value_type(self.inst.ty)?, &[]);
        let block = self.block.unwrap_or_default();
        self.flow.phis.push(PendingPhi { inst: phi, block, pairs: self.inst.operands.to_vec() });
        Ok(phi.into())
    }

    fn terminator(&mut self) -> Result {
        let inst = self.inst;
        let label = |body: &Self, index| body.label(inst.word(index)?);
        let (op, operands) = match inst.code {
            Code::Branch => (Op::Br, vec![label(self, 0)?]),
            Code::BranchConditional => {
                (Op::CondBr, vec![self.operand(0)?, label(self, 1)?, label(self, 2)?])
            }
            Code::Switch => (Op::Switch, self.switch_operands()?),
            Code::Return => (Op::Ret, Vec::new()),
            Code::ReturnValue => {
                (Op::Ret, vec![self.operand_as(0, self.editor.signature.result())?])
            }
            _ => (Op::Unreachable, Vec::new()),
        };
        let terminator = self.emit(op, Type::VOID, &operands);
        if let (Op::CondBr, &[taken, other]) = (op, inst.rest(3)) {
            let weights =
                [Md::string("branch_weights"), Md::i32(taken.into()), Md::i32(other.into())];
            self.editor.attach(terminator, Symbol::new("prof"), Md::tuple(weights));
        }
        self.block = None;
        Ok(())
    }

    fn switch_operands(&mut self) -> Result<Vec<Value>> {
        let selector = self.operand(0)?;
        let ty = self.type_of(selector);
        require!(ty.is_int(), "OpSwitch needs an integer, not a `{ty}`");
        let mut operands = vec![selector, self.label(self.inst.word(1)?)?];
        for case in self.inst.rest(2).chunks(if ty.int_width() > Some(32) { 3 } else { 2 }) {
            let (value, label) = match *case {
                [value, label] => (u64::from(value), label),
                [low, high, label] => (u64::from(high) << 32 | u64::from(low), label),
                _ => return Err(invalid!("a case of OpSwitch has no label")),
            };
            operands.extend([self.int(ty, value as i64)?, self.label(label)?]);
        }
        Ok(operands)
    }

    fn loop_control(&mut self) -> Result {
        let is_header = self.inst.code == Code::LoopMerge;
        let mut next = if is_header { 2 } else { 0 };
        let control = LoopControl::from_bits_retain(self.inst.word(next)?);
        let mut properties = Vec::new();
        for (bit, name, has_parameter) in LOOP_CONTROLS {
            let is_superseded =
                bit == LoopControl::UNROLL && control.contains(LoopControl::PARTIAL_COUNT);
            if control.contains(bit) && !is_superseded {
                let mut property = vec![Md::string(&format!("llvm.loop.{name}"))];
                if has_parameter {
                    next += 1;
                    property.push(Md::i32(self.inst.word(next)?.into()));
                }
                properties.push(Md::tuple(property));
            }
        }
        if let Some(block) = self.block
            && !properties.is_empty()
        {
            let id = Md::loop_id(properties);
            if is_header {
                self.flow.headers.insert(block, id);
            } else {
                self.flow.latches.push((block, id));
            }
        }
        Ok(())
    }

    pub(super) fn complete_flow(&mut self) -> Result {
        let PendingEdges { phis, headers, mut latches } = std::mem::take(&mut self.flow);
        if !phis.is_empty() {
            let edge_counts = self.edge_counts();
            for phi in &phis {
                self.fill_phi(phi, &edge_counts)?;
            }
        }
        // LLVM has a loop's id on its back edges, and SPIR-V on its header.
        if !headers.is_empty() {
            for (from, to) in self.back_edges() {
                latches.extend(headers.get(&to).map(|id| (from, id.clone())));
            }
        }
        for (block, id) in latches {
            let terminator = self.editor.terminator(block);
            self.editor.attach(terminator, Symbol::new("llvm.loop"), id);
        }
        Ok(())
    }

    /// How many edges lead from one block to another. A switch may have several.
    fn edge_counts(&self) -> FxHashMap<(BlockId, BlockId), usize> {
        let mut counts = FxHashMap::default();
        for from in self.editor.block_ids() {
            for to in self.editor.successors(from) {
                *counts.entry((from, to)).or_default() += 1;
            }
        }
        counts
    }

    /// SPIR-V has a pair for each predecessor, and LLVM for each edge.
    fn fill_phi(
        &mut self,
        phi: &PendingPhi,
        edge_counts: &FxHashMap<(BlockId, BlockId), usize>,
    ) -> Result {
        let Inst { ty, origin, .. } = self.editor[phi.inst];
        self.move_to(Instruction { code: Code::Phi, ..Instruction::NOP }, origin.ordinal);
        let mut operands = Vec::new();
        let mut seen = FxHashSet::default();
        for &[value, parent] in phi.pairs.as_chunks().0 {
            let label = self.label(parent)?;
            let Some(from) = label.as_block() else { continue };
            if !seen.insert(from) {
                continue;
            }
            let value = self.value(value)?;
            let value = self.coerce_at_end_of(from, value, ty)?;
            for _ in 0..edge_counts.get(&(from, phi.block)).copied().unwrap_or(1) {
                operands.extend([value, label]);
            }
        }
        self.editor.set_operands(phi.inst, &operands);
        Ok(())
    }

    /// Like `coerce`, with any cast before the terminator of a finished block.
    fn coerce_at_end_of(&mut self, block: BlockId, value: Value, ty: Type) -> Result<Value> {
        let terminator = self.editor[block].insts.pop();
        self.block = Some(block);
        let value = self.coerce(value, ty)?;
        self.block = None;
        self.editor[block].insts.extend(terminator);
        Ok(value)
    }

    /// The edges to a block that a depth-first walk has entered and not left.
    fn back_edges(&self) -> Vec<(BlockId, BlockId)> {
        let mut visits = self.editor.block_map(Visit::NotYet);
        let mut back_edges = Vec::new();
        visits[BlockId::ENTRY] = Visit::OnPath;
        let mut path = vec![(BlockId::ENTRY, self.editor.successors(BlockId::ENTRY))];
        while let Some((from, successors)) = path.last_mut() {
            let Some(to) = successors.next() else {
                visits[*from] = Visit::Finished;
                path.pop();
                continue;
            };
            match visits[to] {
                Visit::NotYet => {
                    visits[to] = Visit::OnPath;
                    path.push((to, self.editor.successors(to)));
                }
                Visit::OnPath => back_edges.push((*from, to)),
                Visit::Finished => {}
            }
        }
        back_edges
    }
}
