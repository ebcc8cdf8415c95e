//! Branches, phis and loop controls.

use rspirv::spirv::{LoopControl, Op as Code};

use super::*;

#[derive(Default)]
pub struct Flow {
    /// Each phi, with its block and its pairs of ids. They are filled in at the end.
    phis: Vec<(InstId, BlockId, Vec<Id>)>,
    /// The loop id for the back edges to each header.
    headers: FxHashMap<BlockId, Md>,
    /// The loop id for a block's own terminator.
    latches: Vec<(BlockId, Md)>,
}

impl Body<'_> {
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
        self.flow.phis.push((phi, self.block.unwrap_or_default(), self.inst.operands.to_vec()));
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
        // In the order of their bits, which is that of their parameters.
        for (bit, name, has_parameter) in [
            (LoopControl::UNROLL, "unroll.enable", false),
            (LoopControl::DONT_UNROLL, "unroll.disable", false),
            (LoopControl::DEPENDENCY_INFINITE, "ivdep.enable", false),
            (LoopControl::DEPENDENCY_LENGTH, "ivdep.safelen", true),
            (LoopControl::MIN_ITERATIONS, "intel.loopcount_min", true),
            (LoopControl::MAX_ITERATIONS, "intel.loopcount_max", true),
            (LoopControl::ITERATION_MULTIPLE, "iteration_multiple", true),
            (LoopControl::PEEL_COUNT, "peel.count", true),
            (LoopControl::PARTIAL_COUNT, "unroll.count", true),
        ] {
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
        match self.block.filter(|_| !properties.is_empty()) {
            Some(block) if is_header => {
                _ = self.flow.headers.insert(block, Md::loop_id(properties))
            }
            Some(block) => self.flow.latches.push((block, Md::loop_id(properties))),
            None => {}
        }
        Ok(())
    }

    pub(super) fn complete_flow(&mut self) -> Result {
        let Flow { phis, headers, mut latches } = std::mem::take(&mut self.flow);
        if !phis.is_empty() {
            let mut edges = FxHashMap::<(BlockId, BlockId), usize>::default();
            for from in self.editor.block_ids() {
                self.editor
                    .successors(from)
                    .for_each(|to| *edges.entry((from, to)).or_default() += 1);
            }
            for (phi, block, pairs) in phis {
                self.ordinal = self.editor[phi].origin.ordinal;
                self.inst = Instruction { code: Code::Phi, ..Instruction::NOP };
                self.fill_phi(phi, &pairs, |from| edges.get(&(from, block)).copied().unwrap_or(1))?;
            }
        }
        if !headers.is_empty() {
            let back_edges = self.back_edges().into_iter();
            latches.extend(
                back_edges.filter_map(|(from, to)| Some((from, headers.get(&to)?.clone()))),
            );
        }
        for (block, id) in latches {
            let terminator = self.editor.terminator(block);
            self.editor.attach(terminator, Symbol::new("llvm.loop"), id);
        }
        Ok(())
    }

    /// SPIR-V has a pair for each predecessor, and LLVM for each edge.
    fn fill_phi(&mut self, phi: InstId, pairs: &[Id], edges: impl Fn(BlockId) -> usize) -> Result {
        let (mut operands, mut seen) = (Vec::new(), FxHashSet::default());
        for &[value, parent] in pairs.as_chunks().0 {
            let label = self.label(parent)?;
            let Some(from) = label.as_block().filter(|&from| seen.insert(from)) else { continue };
            let (value, ty) = (self.value(value)?, self.editor[phi].ty);
            // Any cast goes before the predecessor's terminator.
            let terminator = self.editor[from].insts.pop();
            self.block = Some(from);
            let value = self.coerce(value, ty)?;
            self.block = None;
            self.editor[from].insts.extend(terminator);
            (0..edges(from)).for_each(|_| operands.extend([value, label]));
        }
        self.editor.set_operands(phi, &operands);
        Ok(())
    }

    /// The edges to a block that a depth-first walk has entered and not left.
    fn back_edges(&self) -> Vec<(BlockId, BlockId)> {
        let mut is_open: Vec<Option<bool>> = vec![None; self.editor.blocks.len()];
        let (mut found, mut path) = (Vec::new(), Vec::new());
        let mut next = Some(BlockId(0));
        loop {
            if let Some(block) = next.take() {
                is_open[block.index()] = Some(true);
                path.push((block, self.editor.successors(block)));
            }
            let Some((from, successors)) = path.last_mut() else { return found };
            match successors.next().map(|to| (to, is_open[to.index()])) {
                Some((to, None)) => next = Some(to),
                Some((to, Some(true))) => found.push((*from, to)),
                Some(_) => {}
                None => {
                    is_open[from.index()] = Some(false);
                    path.pop();
                }
            }
        }
    }
}
