//! Random selections, switches and loops, in the forms that front ends give them.

use super::builder::{Builder, Exits, Value};
use super::types::{BOOL, INT, Scalar, UINT};

const MOST_TRIPS: u32 = 3;

/// Where a loop tests its counter.
#[derive(Clone, Copy, PartialEq)]
enum LoopForm {
    /// In a block after the header, as glslang writes `for`.
    For,
    /// In the header, which has a phi for the counter.
    InHeader,
    /// In the continue construct.
    DoWhile,
    /// In a selection that breaks.
    Forever,
}

impl Builder<'_> {
    pub fn return_now(&mut self) {
        match self.result.clone() {
            Some(ty) => {
                let value = self.expression(&ty, 1);
                self.emit(format!("OpReturnValue {value}"));
            }
            None => self.emit("OpReturn"),
        }
    }

    /// Some statements, and then a branch to `next` or perhaps another way out.
    fn arm(&mut self, label: &str, next: &str, exit_odds: u32) {
        self.start_block(label);
        self.scoped(|builder| {
            for _ in 0..builder.rng.u32(..4).min(builder.budget.max(1)) {
                builder.statement();
            }
            if !(builder.one_in(exit_odds) && builder.exit()) {
                builder.emit(format!("OpBranch {next}"));
            }
        });
    }

    /// Ends the block with a break, a continue, a return or a kill, if it may.
    fn exit(&mut self) -> bool {
        let Exits { blocks, may_return } = self.exits.clone();
        if !blocks.is_empty() && !self.one_in(3) {
            let target = self.pick(&blocks);
            self.emit(format!("OpBranch {target}"));
        } else if !may_return || self.is_main && !self.one_in(3) {
            return false;
        } else if self.program.style.is_fragment && self.one_in(5) {
            let kill = self.pick(&["OpKill", "OpTerminateInvocation"]);
            self.emit(kill);
        } else {
            self.return_now();
        }
        true
    }

    /// A selection with one arm, which does not end its block.
    pub fn when(&mut self, condition: &str, write: impl FnOnce(&mut Self)) {
        self.one_armed(condition, |builder| {
            write(builder);
            false
        });
    }

    /// `write` says whether it has ended its block.
    fn one_armed(&mut self, condition: &str, write: impl FnOnce(&mut Self) -> bool) {
        let [then, merge] = [(); 2].map(|()| self.new_id());
        self.emit(format!("OpSelectionMerge {merge} None"));
        self.emit(format!("OpBranchConditional {condition} {then} {merge}"));
        self.start_block(&then);
        if !self.scoped(write) {
            self.emit(format!("OpBranch {merge}"));
        }
        self.start_block(&merge);
    }

    pub fn conditional_exit(&mut self) {
        let condition = self.expression(&BOOL, 1);
        if self.exits.blocks.is_empty() || self.rng.bool() {
            return self.one_armed(&condition, Builder::exit);
        }
        // A break or a continue needs no selection.
        let mut targets = [self.pick(&self.exits.blocks.clone()), self.new_id()];
        let next = targets[1].clone();
        self.rng.shuffle(&mut targets);
        self.emit(format!("OpBranchConditional {condition} {}", targets.join(" ")));
        self.start_block(&next);
    }

    pub fn if_statement(&mut self) {
        let condition = self.expression(&BOOL, 2);
        let merge = self.new_id();
        let mut targets =
            [self.new_id(), if self.rng.bool() { self.new_id() } else { merge.clone() }];
        self.rng.shuffle(&mut targets);
        let control = self.pick(&["None", "None", "None", "Flatten", "DontFlatten"]);
        self.emit(format!("OpSelectionMerge {merge} {control}"));
        self.emit(format!("OpBranchConditional {condition} {}", targets.join(" ")));
        for target in targets.iter().filter(|&target| *target != merge) {
            self.arm(target, &merge, 3);
        }
        self.start_block(&merge);
    }

    pub fn switch_statement(&mut self) {
        let scalar = self.pick(&[Scalar::Int, Scalar::Uint]);
        let selector = self.masked(scalar, 1, 3);
        let merge = self.new_id();
        let labels: Vec<String> = (0..self.rng.u8(1..=3)).map(|_| self.new_id()).collect();
        let default = if self.one_in(3) { merge.clone() } else { self.pick(&labels) };
        let mut numbers = vec![0, 1, 2, 3, 4, 9];
        self.rng.shuffle(&mut numbers);
        let mut cases = String::new();
        for label in &labels {
            for _ in 0..self.rng.u8(u8::from(*label != default)..=2) {
                cases += &format!(" {} {label}", numbers.pop().unwrap());
            }
        }
        self.emit(format!("OpSelectionMerge {merge} None"));
        self.emit(format!("OpSwitch {selector} {default}{cases}"));

        // Only the innermost switch can be left, but the innermost loop can be too.
        let outer = self.exits.clone();
        self.exits.blocks.retain(|block| self.loop_exits.contains(block));
        self.exits.blocks.push(merge.clone());
        for (position, label) in labels.iter().enumerate() {
            let next = labels.get(position + 1).filter(|_| self.one_in(3));
            self.arm(label, next.unwrap_or(&merge), 4);
        }
        self.exits = outer;
        self.start_block(&merge);
    }

    /// A loop of one block, which is its own continue target.
    fn tight_loop(&mut self) {
        let bound = self.masked(Scalar::Int, 1, MOST_TRIPS);
        let first = self.expression(&UINT, 0);
        let [header, merge, next, new_sum] = [(); 4].map(|()| self.new_id());
        let before = self.block.clone();
        self.emit(format!("OpBranch {header}"));
        self.start_block(&header);
        let counter = self.op("Phi", INT, format!("{bound} {before} {next} {header}"));
        let sum = self.op("Phi", UINT, format!("{first} {before} {new_sum} {header}"));
        let step = self.subgroup_operation(&UINT, &sum);
        let term = if self.program.style.has_switches { &counter } else { &step };
        self.emit(format!("{new_sum} = OpIAdd %uint {sum} {term}"));
        self.emit(format!("{next} = OpISub %int {counter} %int_1"));
        let again = self.op("SGreaterThanEqual", BOOL, format!("{next} %int_0"));
        self.emit(format!("OpLoopMerge {merge} {header} None"));
        self.emit(format!("OpBranchConditional {again} {header} {merge}"));
        self.start_block(&merge);
        self.values.push(Value { id: step, ty: UINT, is_risky: true });
        self.values.push(Value { id: sum, ty: UINT, is_risky: false });
    }

    pub fn loop_statement(&mut self) {
        if self.one_in(8) {
            return self.tight_loop();
        }
        let form = self.pick(&[
            LoopForm::For,
            LoopForm::For,
            LoopForm::InHeader,
            LoopForm::DoWhile,
            LoopForm::Forever,
        ]);
        let bound = self.masked(Scalar::Uint, 1, MOST_TRIPS);
        let [header, body, continue_target, back_edge, merge, next] =
            [(); 6].map(|()| self.new_id());
        let variable = self.new_variable(&UINT, "");
        self.emit(format!("OpStore {variable} %uint_0"));
        let before = self.block.clone();
        self.emit(format!("OpBranch {header}"));

        self.start_block(&header);
        let counter = match form {
            LoopForm::InHeader => {
                self.op("Phi", UINT, format!("%uint_0 {before} {next} {back_edge}"))
            }
            _ => self.op("Load", UINT, &variable),
        };
        self.values.push(Value { id: counter.clone(), ty: UINT, is_risky: false });
        let goes_on = self.op("ULessThan", BOOL, format!("{counter} {bound}"));
        let control = self.pick(&["None", "None", "Unroll", "Unroll", "DontUnroll"]);
        self.emit(format!("OpLoopMerge {merge} {continue_target} {control}"));
        if matches!(form, LoopForm::For | LoopForm::Forever) {
            let test = self.new_id();
            self.emit(format!("OpBranch {test}"));
            self.start_block(&test);
        }
        if form == LoopForm::Forever {
            let is_done = self.op("LogicalNot", BOOL, &goes_on);
            self.one_armed(&is_done, |builder| {
                builder.show_something();
                if builder.exits.may_return && !builder.is_main && builder.one_in(3) {
                    builder.return_now();
                } else {
                    builder.emit(format!("OpBranch {merge}"));
                }
                true
            });
        }
        self.emit(match form {
            LoopForm::For | LoopForm::InHeader => {
                format!("OpBranchConditional {goes_on} {body} {merge}")
            }
            LoopForm::DoWhile | LoopForm::Forever => format!("OpBranch {body}"),
        });

        self.trips *= MOST_TRIPS;
        let own_exits = vec![merge.clone(), continue_target.clone()];
        let outer_exits = std::mem::replace(&mut self.exits.blocks, own_exits.clone());
        let outer_loop_exits = std::mem::replace(&mut self.loop_exits, own_exits);
        self.arm(&body, &continue_target, 10);
        self.exits.blocks = outer_exits;
        self.loop_exits = outer_loop_exits;

        self.start_block(&continue_target);
        if self.one_in(3) {
            self.scoped(Builder::plain_statement);
        }
        self.emit(format!("OpBranch {back_edge}"));
        self.start_block(&back_edge);
        self.emit(format!("{next} = OpIAdd %uint {counter} %uint_1"));
        self.emit(format!("OpStore {variable} {next}"));
        if form == LoopForm::DoWhile {
            let again = self.op("ULessThan", BOOL, format!("{next} {bound}"));
            self.emit(format!("OpBranchConditional {again} {header} {merge}"));
        } else {
            self.emit(format!("OpBranch {header}"));
        }
        self.trips /= MOST_TRIPS;
        self.start_block(&merge);
    }
}
