//! Random statements and control flow. Every loop ends.

use respin::internal::ir::Type;

use super::builder::{Builder, Counter, GENERIC, GLOBAL, LOCAL, Operand, PRIVATE, Purity, suffix};
use super::module::ITEMS;
use super::storage::{large_type, shared_type};

/// What a statement may do where it stands.
#[derive(Clone)]
pub struct Scope {
    /// Whether all work-items come here together, as a barrier needs.
    pub is_uniform: bool,
    /// False within `goto`s, where LLVM does not say which lanes are active.
    pub is_structured: bool,
    /// The labels that `break`, `continue` and `return` may jump to.
    pub exits: Vec<String>,
    pub depth: u32,
}

impl Scope {
    /// The scope within a branch. Work-items that part there must meet again after it.
    fn inner(&self, is_uniform: bool) -> Scope {
        let parts = self.is_uniform && !is_uniform;
        let exits = if parts { Vec::new() } else { self.exits.clone() };
        Scope { is_uniform, exits, depth: self.depth + 1, ..*self }
    }
}

impl Builder<'_> {
    pub fn statements(&mut self, scope: &Scope, most: u64) {
        let known = self.known.len();
        let local = (scope.depth > 0 && self.one_in(5)).then(|| {
            let purity = self.pick(&[Purity::Clean, Purity::Tainted]);
            self.declare(purity, false)
        });
        for _ in 0..=self.below(most) {
            if self.budget > 0 {
                self.budget -= 1;
                self.statement(scope);
            }
        }
        if let Some(local) = local {
            self.output_from(&local);
            self.end_lifetime(&local);
        }
        self.known.truncate(known);
    }

    pub fn statement(&mut self, scope: &Scope) {
        let may_nest = scope.depth < 3;
        let may_cooperate = self.program.is_collective && scope.is_structured;
        match self.below(36) {
            0..4 if may_nest => self.conditional(scope),
            4..7 if may_nest => self.counted_loop(scope),
            7 if may_nest => self.switch(scope),
            8 if may_nest && self.one_in(2) => self.gotos(scope),
            9 | 10 if !scope.exits.is_empty() => self.exit(scope),
            11 if may_nest => self.impossible_branch(scope),
            12..15 => self.call_helper(scope),
            15 | 16 if may_cooperate && scope.is_uniform => self.work_group_statement(),
            17..20 if may_cooperate => self.sub_group_statement(),
            20 => self.bulk_write(),
            21 if self.one_in(2) => self.copy_through(),
            21 => self.array_loop(),
            22 => self.assign_pointer(),
            23 | 24 => self.update(),
            25 => self.external_statement(),
            26 => {
                let value = self.clean_int(2);
                self.known.push(value);
            }
            27 => self.guarded_operation(),
            28 => self.builtin_shuffle(),
            29 => self.short_array(),
            30 => self.neighbours(),
            31 if may_nest => self.repeated_conditional(scope),
            _ => {
                let ty = self.value_type();
                let purity = self.pick(&[Purity::Clean, Purity::Clean, Purity::Tainted]);
                let value = self.value(ty, purity, 2);
                if self.one_in(3) { self.output(&value) } else { self.write(&value, purity) }
            }
        }
    }

    fn test(&mut self, is_uniform: bool) -> Operand {
        if !is_uniform {
            return self.condition(1);
        }
        let number = self.uniform_number();
        let limit = 1 + self.below(3);
        self.compare("icmp ult", &number, limit)
    }

    fn conditional(&mut self, scope: &Scope) {
        let inner = scope.inner(scope.is_uniform && self.one_in(2));
        let [then, otherwise, end] = ["then", "else", "endif"].map(|stem| self.name(stem));
        let has_else = self.one_in(2);
        let if_false = if has_else { &otherwise } else { &end };
        // `a && b` and `a || b`. Work-items that part at an `||` need not run its arm together.
        for _ in 0..self.below(5) / 2 {
            let next = self.name("and");
            let condition = self.test(inner.is_uniform);
            match inner.is_uniform && self.one_in(2) {
                true => self.branch(&condition, &then, &next),
                false => self.branch(&condition, &next, if_false),
            }
            self.start_block(&next);
        }
        let condition = self.test(inner.is_uniform);
        self.branch(&condition, &then, if_false);
        self.block(&then, &inner, &end);
        if has_else {
            self.block(&otherwise, &inner, &end);
        }
        self.start_block(&end);
    }

    /// `if (a) ...; if (a) ...;`
    fn repeated_conditional(&mut self, scope: &Scope) {
        let inner = scope.inner(scope.is_uniform && self.one_in(2));
        let condition = self.test(inner.is_uniform);
        for _ in 0..2 {
            let [then, end] = ["then", "endif"].map(|stem| self.name(stem));
            self.branch(&condition, &then, &end);
            self.block(&then, &inner, &end);
            self.start_block(&end);
        }
    }

    fn block(&mut self, label: &str, scope: &Scope, next: &str) {
        self.start_block(label);
        self.statements(scope, 3);
        self.jump(next);
    }

    fn exit(&mut self, scope: &Scope) {
        let target = self.pick(&scope.exits);
        let [leave, stay] = ["leave", "stay"].map(|stem| self.name(stem));
        let condition = self.test(scope.is_uniform);
        self.branch(&condition, &leave, &stay);
        self.start_block(&leave);
        if self.one_in(2) {
            self.statements(&scope.inner(scope.is_uniform), 1);
        }
        self.jump(&target);
        self.start_block(&stay);
    }

    /// Code that never runs: it ends in `unreachable`, or no edge leads to it.
    fn impossible_branch(&mut self, scope: &Scope) {
        let [dead, end] = ["dead", "alive"].map(|stem| self.name(stem));
        let has_edge = self.below(4) > 0;
        if has_edge {
            let never = if self.one_in(4) { Operand::new(Type::I1, false) } else { self.never() };
            self.branch(&never, &dead, &end);
        } else {
            self.jump(&end);
        }
        self.start_block(&dead);
        match self.below(4) {
            0 => self.statements(&scope.inner(false), 2),
            1 => self.idle_store(),
            2 => self.line("call void @fail()"),
            _ => {}
        }
        if has_edge {
            self.line("unreachable")
        } else {
            self.jump(&end)
        }
        self.start_block(&end);
    }

    /// `*out += 0`, which goes only late in a pass, and so leaves work for the next.
    fn idle_store(&mut self) {
        let out = self.program.output_pointer();
        let address = self.repoint(&out, Type::I32);
        let old = self.load(Type::I32, &address);
        let new = self.binary("add", &old, 0);
        self.line(format!("store {new}, {address}"));
    }

    /// Cases may fall through, be empty or share a block.
    fn switch(&mut self, scope: &Scope) {
        let inner = scope.inner(scope.is_uniform && self.one_in(2));
        let number =
            if inner.is_uniform { self.uniform_number() } else { self.masked(Type::I32, 3, 1) };
        let labels: Vec<String> = (0..2 + self.below(3)).map(|_| self.name("case")).collect();
        let [end, impossible] = ["endswitch", "impossible"].map(|stem| self.name(stem));
        let targets = [&labels[..], std::slice::from_ref(&end)].concat();
        let is_complete = self.one_in(3);
        let mut cases = String::new();
        for case in 0..4 {
            if is_complete || self.below(4) > 0 {
                cases += &format!(" i32 {case}, label %{}", self.pick(&targets));
            }
        }
        let default = if is_complete { impossible.clone() } else { self.pick(&targets) };
        self.line(format!("switch {number}, label %{default} [{cases} ]"));
        if is_complete {
            self.start_block(&impossible);
            self.line("unreachable");
        }
        // If each case only sets a variable, the switch can become a computation.
        let result = self.one_in(3).then(|| self.alloca(Type::I32, 4));
        for (index, label) in labels.iter().enumerate() {
            self.start_block(label);
            match &result {
                Some(result) => self.line(format!("store i32 {}, {result}", 3 * index + 1)),
                None => self.statements(&inner, 2),
            }
            let next = if self.one_in(4) { &targets[index + 1] } else { &end };
            self.jump(next);
        }
        self.start_block(&end);
        if let Some(result) = result {
            let value = self.load(Type::I32, &result);
            self.output(&value);
        }
    }

    fn counted_loop(&mut self, scope: &Scope) {
        let is_uniform = scope.is_uniform && self.one_in(2);
        let (limit, most) = match self.below(3) {
            0 if is_uniform => (self.uniform_number(), 3),
            0 => (self.masked(Type::I32, 3, 1), 3),
            _ => {
                let limit = self.below(5);
                (Operand::new(Type::I32, limit), limit)
            }
        };
        let mut inner = scope.inner(is_uniform);
        let is_irregular = self.one_in(2);
        self.repeat(&limit, most, is_uniform, is_irregular, |builder, exits| {
            inner.exits.extend(exits);
            builder.statements(&inner, 4);
        });
    }

    /// A loop that only copies or clears an array.
    fn array_loop(&mut self) {
        let array = self.declare_as(large_type(), Purity::Clean, false);
        let element = self.pick(&[Type::I8, Type::I16]);
        let length = self.pick(&[4, 17, 24]);
        let to = self.elements(element, length, true);
        let from = self.one_in(2).then(|| self.elements(element, length, false));
        self.repeat(&Operand::new(Type::I32, length), length, false, false, |builder, _| {
            builder.copy_element(element, &to, from.as_ref());
        });
        self.output_from(&array);
        self.end_lifetime(&array);
    }

    /// `shuffle` or `shuffle2`, by a constant mask or by any.
    fn builtin_shuffle(&mut self) {
        let ty = Type::vector(Type::I32, 4);
        let [a, b] = [(); 2].map(|()| self.value(ty, Purity::Clean, 1));
        let lanes = [(); 4].map(|()| format!("i32 {}", self.below(12)));
        let mask = match self.one_in(2) {
            true => Operand::new(ty, format!("<{}>", lanes.join(", "))),
            false => self.value(ty, Purity::Clean, 1),
        };
        let result = match self.one_in(2) {
            true => self.call(ty, "_Z7shuffleDv4_jS_", &[&a, &mask], "convergent nounwind"),
            false => self.call(ty, "_Z8shuffle2Dv4_jS_S_", &[&a, &b, &mask], "convergent nounwind"),
        };
        self.output(&result);
    }

    /// Two loads of adjacent halves of the output, at a place that depends on the kernel's number.
    fn neighbours(&mut self) {
        let out = self.program.output_pointer();
        let halves = self.repoint(&out, Type::I16);
        let number = self.uniform_number();
        let factor = self.pick(&[1, 2]);
        let index = self.binary("mul", &number, factor);
        let first = self.emit(halves.ty, format!("getelementptr i16, {halves}, {index}"));
        let second = if self.one_in(2) {
            self.emit(halves.ty, format!("getelementptr i16, {first}, i32 1"))
        } else {
            let add = self.pick(&["add", "add nsw"]);
            let next = self.binary(add, &index, 1);
            self.emit(halves.ty, format!("getelementptr i16, {halves}, {next}"))
        };
        let [a, b] = [first, second].map(|address| self.load(Type::I16, &address));
        let product = self.call(Type::I32, "_Z5mul24ii", &[&number, &index], "convergent nounwind");
        let difference = self.binary("sub", &a, b.text);
        self.output(&difference);
        self.output(&product);
    }

    /// An array that a loop fills, and that is then accessed by `vload2` and by any index.
    fn short_array(&mut self) {
        let ty = Type::array(Type::I32, 4);
        let array = self.alloca(ty, 4);
        let element = |builder: &mut Self, index: &Operand| {
            let text = format!("getelementptr inbounds {ty}, {array}, i32 0, {index}");
            builder.emit(array.ty.repoint(Type::I32), text)
        };
        self.repeat(&Operand::new(Type::I32, 4), 4, false, false, |builder, _| {
            let Counter { address, ty, .. } = builder.counters.last().unwrap();
            let (address, ty) = (address.clone(), *ty);
            let index = builder.load(ty, &address);
            let value = builder.clean_int(1);
            let address = element(builder, &index);
            builder.line(format!("store {value}, {address}"));
        });
        let [to, from] = [(); 2].map(|()| self.masked(Type::I32, 3, 1));
        let [to, from] = [to, from].map(|index| element(self, &index));
        let value = self.clean_int(1);
        self.line(format!("store {value}, {to}"));
        let loaded = if self.one_in(2) {
            self.load(Type::I32, &from)
        } else {
            let first = element(self, &Operand::new(Type::I32, 0));
            let offset = Operand::new(Type::I64, self.below(2));
            let pair = Type::vector(Type::I32, 2);
            self.call(pair, "_Z6vload2mPKi", &[&offset, &first], "convergent nounwind")
        };
        self.output(&loaded);
    }

    /// An operation that is defined only behind its test, and so must not be speculated.
    fn guarded_operation(&mut self) {
        let known = self.known.clone();
        let number = self.pick(&known);
        let is_division = self.one_in(2);
        let is_safe = match is_division {
            true => self.compare("icmp ne", &number, 0),
            false => self.compare("icmp ult", &number, 4),
        };
        let array = self.shared_pointer(PRIVATE);
        let result = self.variable(&Operand::new(Type::I32, 1));
        let [guarded, end] = ["guarded", "endguard"].map(|stem| self.name(stem));
        self.branch(&is_safe, &guarded, &end);
        self.start_block(&guarded);
        let value = if is_division {
            self.binary("udiv", &Operand::new(Type::I32, 1000), number.text)
        } else {
            let text =
                format!("getelementptr inbounds {}, {array}, i32 0, {number}", shared_type());
            let address = self.emit(array.ty.repoint(Type::I32), text);
            self.load(Type::I32, &address)
        };
        self.line(format!("store {value}, {result}"));
        self.jump(&end);
        self.start_block(&end);
        let value = self.load(Type::I32, &result);
        self.write(&value, Purity::Clean);
    }

    /// A loop whose counter runs from 0 to below `limit`, which is at most `most`. An irregular one
    /// may count down, skip numbers or test at the bottom. `body` gets `break` and `continue`.
    fn repeat(
        &mut self,
        limit: &Operand,
        most: u64,
        is_uniform: bool,
        is_irregular: bool,
        body: impl FnOnce(&mut Self, [String; 2]),
    ) {
        let ty = self.integer_type();
        let limit = self.resize(limit, ty, "zext");
        let zero = Operand::new(ty, 0);
        let tests_first = !is_irregular || self.one_in(2);
        let (start, step, predicate, end) = match self.below(3) {
            0 if is_irregular => (limit, -1, "sgt", zero),
            1 if is_irregular => (zero, 2, self.pick(&["slt", "ule"]), limit),
            _ if tests_first => (zero, 1, self.pick(&["slt", "ult", "ne"]), limit),
            _ => (zero, 1, self.pick(&["slt", "sle"]), limit),
        };
        let address = self.variable(&start);
        let [head, first, next, done] =
            ["head", "body", "next", "done"].map(|stem| self.name(stem));
        let test = |builder: &mut Self| {
            let count = builder.load(ty, &address);
            builder.compare(&format!("icmp {predicate}"), &count, &end.text)
        };
        self.jump(&head);
        self.start_block(&head);
        if tests_first {
            let goes_on = test(self);
            self.branch(&goes_on, &first, &done);
            self.start_block(&first);
        }

        let most = if is_irregular { most } else { most.saturating_sub(1) };
        self.counters.push(Counter { address: address.clone(), ty, most, is_uniform });
        body(self, [done.clone(), next.clone()]);
        self.counters.pop();
        self.jump(&next);

        self.start_block(&next);
        let count = self.load(ty, &address);
        let add = self.pick(&["add nsw", "add"]);
        let count = self.binary(add, &count, step);
        self.line(format!("store {count}, {address}"));
        let id = self.loop_id();
        if tests_first {
            self.line(format!("br label %{head}{id}"));
        } else {
            let goes_on = test(self);
            self.line(format!("br {goes_on}, label %{head}, label %{done}{id}"));
        }
        self.start_block(&done);
        if self.one_in(4) {
            let count = self.load(ty, &address);
            self.output(&count);
        }
    }

    fn loop_id(&mut self) -> String {
        let property = match self.below(8) {
            0 | 1 => r#"!"llvm.loop.mustprogress""#,
            2 => r#"!"llvm.loop.unroll.enable""#,
            3 => r#"!"llvm.loop.unroll.disable""#,
            4 => r#"!"llvm.loop.unroll.count", i32 2"#,
            _ => return String::new(),
        };
        self.program.loop_ids.push(property.into());
        format!(", !llvm.loop !{}", self.program.loop_ids.len())
    }

    /// Blocks that jump to one another at random, until a counter runs out.
    fn gotos(&mut self, scope: &Scope) {
        let mut inner = Scope { is_structured: false, ..scope.inner(false) };
        let labels: Vec<String> = (0..2 + self.below(3)).map(|_| self.name("label")).collect();
        let end = self.name("endgoto");
        inner.exits.push(end.clone());
        let fuel = self.variable(&Operand::new(Type::I32, 4));
        let branch_at_random = |builder: &mut Self| {
            let condition = builder.condition(0);
            let [a, b] = [(); 2].map(|()| builder.pick(&labels));
            builder.branch(&condition, &a, &b);
        };
        branch_at_random(self);
        for label in &labels {
            self.start_block(label);
            self.statements(&inner, 2);
            let left = self.load(Type::I32, &fuel);
            let left = self.binary("sub", &left, 1);
            self.line(format!("store {left}, {fuel}"));
            let is_spent = self.compare("icmp eq", &left, 0);
            let again = self.name("again");
            self.branch(&is_spent, &end, &again);
            self.start_block(&again);
            branch_at_random(self);
        }
        self.start_block(&end);
    }

    fn external_statement(&mut self) {
        match self.below(4) {
            0 => {
                let never = self.never();
                let always = self.binary("xor", &never, true);
                self.call(Type::VOID, "llvm.assume", &[&always], "");
            }
            1 => {
                let counter = Operand::new(self.program.pointer(Type::I32, GLOBAL), "@total");
                let amount = self.clean_int(1);
                if self.one_in(2) {
                    self.emit(Type::I32, format!("atomicrmw add {counter}, {amount} monotonic"));
                } else {
                    self.call(
                        Type::I32,
                        "_Z10atomic_addPU3AS1Vii",
                        &[&counter, &amount],
                        "convergent nounwind",
                    );
                }
            }
            _ => {
                let space = if self.program.has_generic_space && self.one_in(2) {
                    GENERIC
                } else {
                    PRIVATE
                };
                let pointer = self.shared_pointer(space);
                let bytes = self.repoint(&pointer, Type::I8);
                let (name, attributes) = self.pick(&[
                    ("unknown", "nounwind willreturn"),
                    ("change", "argmemonly nounwind willreturn"),
                    ("inspect", "argmemonly readonly nounwind willreturn"),
                ]);
                let name = format!("{name}.{}", suffix(bytes.ty));
                let result = self.call(Type::I32, &name, &[&bytes], attributes);
                self.write(&result, Purity::Tainted);
            }
        }
    }

    /// Passes a value on to a neighbour through local memory, or sums over the work-group.
    fn work_group_statement(&mut self) {
        self.has_collectives = true;
        let value = self.clean_int(1);
        if self.one_in(4) {
            let name =
                self.pick(&["_Z21work_group_reduce_addi", "_Z29work_group_scan_inclusive_maxj"]);
            let result = self.call(Type::I32, name, &[&value], "convergent nounwind");
            return self.write(&result, Purity::Clean);
        }
        let id = self.local_id();
        let own = self.mailbox(&id);
        self.line(format!("store {value}, {own}"));
        self.barrier();
        let distance = self.below(ITEMS);
        let neighbour = self.binary("xor", &id, distance);
        let other = self.mailbox(&neighbour);
        let received = self.load(Type::I32, &other);
        self.barrier();
        self.write(&received, Purity::Clean);
    }

    fn mailbox(&mut self, item: &Operand) -> Operand {
        let array = Type::array(Type::I32, ITEMS);
        let mailboxes = self.program.pointer(array, LOCAL);
        let text = format!("getelementptr inbounds {array}, {mailboxes} @mailboxes, i64 0, {item}");
        self.emit(mailboxes.repoint(Type::I32), text)
    }

    fn barrier(&mut self) {
        self.call(Type::VOID, "_Z7barrierj", &[&Operand::new(Type::I32, 1)], "convergent nounwind");
    }

    /// A call whose result depends on which lanes are active, often with an invariant argument.
    fn sub_group_statement(&mut self) {
        self.has_collectives = true;
        let value = if self.one_in(2) { Operand::new(Type::I32, 1) } else { self.clean_int(1) };
        let (name, attributes) = self.pick(&[
            ("_Z32sub_group_non_uniform_reduce_addi", "convergent nounwind"),
            ("_Z40sub_group_non_uniform_scan_inclusive_addi", "convergent nounwind"),
            ("_Z25sub_group_non_uniform_alli", "convergent nounwind"),
            ("vote", "convergent nounwind readnone speculatable willreturn"),
        ]);
        let result = self.call(Type::I32, name, &[&value], attributes);
        if self.one_in(2) { self.output(&result) } else { self.write(&result, Purity::Clean) }
    }
}
