//! Conditions and loops. Each has one entry and one exit, where the code goes on.

use super::Emitter;
use crate::ir::*;

impl Emitter<'_> {
    /// Runs `body` if `condition` holds. The result is its value, or else `otherwise`.
    pub fn when(
        &mut self,
        condition: Value,
        otherwise: Value,
        body: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        match self.as_number(condition) {
            Some(0) => return otherwise,
            Some(_) => return body(self),
            None => {}
        }
        let before = self.block;
        let [taken, after] = self.new_blocks();
        self.inst(Op::CondBr, Type::VOID, &[condition, taken.into(), after.into()]);
        self.begin(taken);
        let value = body(self);
        let end_of_body = self.branch_to(after);
        self.begin(after);
        self.merge(&[(otherwise, before), (value, end_of_body)])
    }

    /// Runs `body` for the one of `cases` that `selector` is, and gives its value.
    pub fn dispatch(
        &mut self,
        selector: Value,
        cases: &[Value],
        mut body: impl FnMut(&mut Self, usize) -> Value,
    ) -> Value {
        let blocks: Vec<BlockId> = cases.iter().map(|_| self.editor.add_block()).collect();
        let [after] = self.new_blocks();
        // The first case serves as the default.
        let mut operands = vec![selector, blocks[0].into()];
        for (&case, &block) in cases.iter().zip(&blocks).skip(1) {
            operands.extend([case, block.into()]);
        }
        self.inst(Op::Switch, Type::VOID, &operands);
        let mut results = Vec::new();
        for (position, &block) in blocks.iter().enumerate() {
            self.begin(block);
            let value = body(self, position);
            results.push((value, self.branch_to(after)));
        }
        self.begin(after);
        self.merge(&results)
    }

    /// Runs `body` for each index from 0 up to `count`. It maps the carried values to those of the
    /// next iteration, and the result is the last of them.
    pub fn repeat<const N: usize>(
        &mut self,
        count: Value,
        initial: [Value; N],
        body: impl FnOnce(&mut Self, Value, [Value; N]) -> [Value; N],
    ) -> [Value; N] {
        let [header, iteration, after] = self.new_blocks();
        let before = self.branch_to(header);
        self.begin(header);
        let zero = self.int_like(count, 0);
        let index = self.phi(&[(zero, before)]);
        let carried = initial.map(|value| self.phi(&[(value, before)]));
        let goes_on = self.icmp(IntPredicate::Ult, index.into(), count);
        self.inst(Op::CondBr, Type::VOID, &[goes_on, iteration.into(), after.into()]);

        self.begin(iteration);
        let next = body(self, index.into(), carried.map(Value::from));
        let next_index = self.binary_with(BinaryOp::Add, index.into(), 1);
        let latch = self.branch_to(header);
        self.editor.add_incoming(index, &[(next_index, latch)]);
        for (phi, value) in carried.into_iter().zip(next) {
            self.editor.add_incoming(phi, &[(value, latch)]);
        }
        self.begin(after);
        carried.map(Value::from)
    }

    /// Runs `attempt` until it succeeds. It is given the value that the last attempt found, at first
    /// `initial`, and gives what it finds and whether it has succeeded. The result is the last find.
    pub fn retry(
        &mut self,
        initial: Value,
        attempt: impl FnOnce(&mut Self, Value) -> (Value, Value),
    ) -> Value {
        let [header, after] = self.new_blocks();
        let before = self.branch_to(header);
        self.begin(header);
        let expected = self.phi(&[(initial, before)]);
        let (found, has_succeeded) = attempt(self, expected.into());
        self.editor.add_incoming(expected, &[(found, self.block)]);
        self.inst(Op::CondBr, Type::VOID, &[has_succeeded, after.into(), header.into()]);
        self.begin(after);
        found
    }

    /// Returns from the function, with any value. What follows is unreachable.
    pub fn leave_function(&mut self) {
        match self.editor.signature.result() {
            Type::VOID => self.inst(Op::Ret, Type::VOID, &[]),
            ty => {
                let poison = self.poison(ty);
                let any = self.freeze(poison);
                self.inst(Op::Ret, Type::VOID, &[any])
            }
        };
        let [rest] = self.new_blocks();
        self.begin(rest);
    }

    fn new_blocks<const N: usize>(&mut self) -> [BlockId; N] {
        std::array::from_fn(|_| self.editor.add_block())
    }

    fn begin(&mut self, block: BlockId) {
        self.continuations[self.source].push(block);
        self.block = block;
    }

    /// Ends the current block, and returns it.
    fn branch_to(&mut self, target: BlockId) -> BlockId {
        self.editor.append_branch(self.block, target, self.origin);
        self.block
    }

    fn phi(&mut self, entries: &[(Value, BlockId)]) -> InstId {
        let (first, _) = entries[0];
        let phi = self.editor.create_phi(self.type_of(first), entries);
        self.place(phi);
        phi
    }

    fn merge(&mut self, entries: &[(Value, BlockId)]) -> Value {
        let (first, _) = entries[0];
        if self.type_of(first) == Type::VOID { first } else { self.phi(entries).into() }
    }
}
