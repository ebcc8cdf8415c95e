//! Random counted loops keep their meaning when they are unrolled.
//!
//! The other programs count from 0 to at most 4. These have every predicate, step and flag, bounds
//! near the ends of their types, and values that the optimiser cannot see. A second exit ends each.

use fastrand::Rng;

use super::check;
use super::module::Generated;
use crate::evaluator::Verdict;
use crate::support::{compile, output, seeds};

const DECLARATIONS: &str = "
@byte = addrspace(1) constant i8 0
declare i64 @_Z12get_local_idj(i32) nounwind readnone willreturn
declare void @_Z7barrierj(i32) convergent nounwind
declare i32 @_Z32sub_group_non_uniform_reduce_addi(i32) convergent nounwind
";

#[test]
fn unrolling_keeps_the_meaning_of_counted_loops() {
    let (mut total, mut decided, mut unrolled) = (0, 0, 0);
    for seed in seeds(600) {
        let mut rng = Rng::with_seed(seed);
        let program = LoopWriter::new(&mut rng).program();
        let passes = rng.choice([
            "loop-unroll",
            "loop-unroll-speed",
            "loop-rotate,loop-unroll-speed",
            "loop-unroll-tiles,loop-unroll",
        ]);
        let options = ["--verify-each", "--passes", passes.unwrap()].map(String::from);
        total += 1;
        match check(&program, &options) {
            Verdict::Refines => decided += 1,
            Verdict::Undecided(_) => continue,
            Verdict::Wrong(why) | Verdict::Unsupported(why) => {
                panic!("seed {seed}: {why}\n; ARGS: {}\n{}", options.join(" "), program.text)
            }
        }
        let text = output(&compile(&*program.text, &options)).unwrap();
        unrolled += usize::from(text.matches(", 31\n").count() > 1);
    }
    assert!(decided >= total * 2 / 3, "only {decided} of {total} loops are defined");
    assert!(unrolled >= total / 4, "only {unrolled} of {total} loops are unrolled");
}

struct LoopWriter<'a> {
    rng: &'a mut Rng,
    width: u32,
    /// The entry block so far.
    entry: String,
    values: usize,
}

impl<'a> LoopWriter<'a> {
    fn new(rng: &'a mut Rng) -> LoopWriter<'a> {
        let width = rng.choice([8, 8, 32]).unwrap();
        LoopWriter { rng, width, entry: String::new(), values: 0 }
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *self.rng.choice(items).unwrap()
    }

    fn emit(&mut self, text: String) -> String {
        self.values += 1;
        self.entry += &format!("  %v{} = {text}\n", self.values);
        format!("%v{}", self.values)
    }

    fn constant(&self, number: i64) -> String {
        (number << (64 - self.width) >> (64 - self.width)).to_string()
    }

    /// A number that the optimiser cannot know.
    fn hidden(&mut self, number: i64) -> String {
        let (width, number) = (self.width, self.constant(number));
        let slot = self.emit(format!("alloca i{width}"));
        self.entry += &format!("  store volatile i{width} {number}, ptr {slot}\n");
        self.emit(format!("load volatile i{width}, ptr {slot}"))
    }

    /// `base + offset` in one of several disguises, or something near it.
    fn near(&mut self, base: i64, hidden_base: &str, offset: i64, form: u8) -> String {
        let width = self.width;
        match form {
            0 => self.constant(base + offset),
            1 => self.hidden(base + offset),
            2 => self.emit(format!("add i{width} {hidden_base}, {offset}")),
            3 => {
                let any = self.rng.i64(0..256);
                let any = self.hidden(any);
                self.emit(format!("and i{width} {any}, 7"))
            }
            _ => {
                let forms = [self.rng.u8(..3), self.rng.u8(..3)];
                let other_offset = offset + self.rng.i64(-3..4);
                let a = self.near(base, hidden_base, offset, forms[0]);
                let b = self.near(base, hidden_base, other_offset, forms[1]);
                let which = self.pick(&["smin", "umin", "smax", "umax"]);
                self.emit(format!(
                    "call i{width} @llvm.{which}.i{width}(i{width} {a}, i{width} {b})"
                ))
            }
        }
    }

    fn program(mut self) -> Generated {
        let width = self.width;
        let ty = format!("i{width}");
        let base = self.pick(&[0, 0, 20, 1 << (width - 1)]) + self.rng.i64(-12..12);
        let hidden_base = self.hidden(base);
        let stride = self.pick(&[1, 1, 1, 2, 3, 17, -1, -1, -2]);
        let distance = (stride * self.rng.i64(-1..20) + self.pick(&[0, 0, 1, -1])).clamp(-120, 120);
        let start_form = self.rng.u8(..5);
        let bound_form = if self.rng.bool() { start_form } else { self.rng.u8(..5) };
        let mut start = self.near(base, &hidden_base, 0, start_form);
        let mut bound = self.near(base, &hidden_base, distance, bound_form);
        let step = if self.rng.u8(..4) == 0 { self.hidden(stride) } else { stride.to_string() };
        let fuel = self.hidden(40);

        let collective = self.pick(&[
            "",
            "",
            "",
            "",
            "call void @_Z7barrierj(i32 1)",
            "%vote = call i32 @_Z32sub_group_non_uniform_reduce_addi(i32 %mixed)",
        ]);
        let votes = collective.contains("%vote");
        if votes && self.rng.bool() {
            let id = self.emit(format!("trunc i64 %id to {ty}"));
            start = self.emit(format!("add {ty} {start}, {id}"));
        }
        let result = if votes { "%vote" } else { "%mixed" };

        let is_backwards = (stride < 0) != (self.rng.u8(..10) == 0);
        let predicate = match is_backwards {
            false => self.pick(&["slt", "slt", "ult", "ult", "sle", "ule", "ne"]),
            true => self.pick(&["sgt", "sgt", "ugt", "sge", "uge", "ne"]),
        };
        let flags = self.pick(&["", "", "nsw", if stride > 0 { "nuw" } else { "nsw" }]);
        let tests_at_top = self.rng.u8(..4) == 0;
        let counter = if tests_at_top || self.rng.u8(..6) == 0 { "%i" } else { "%next" };
        let mut test = format!("%go = icmp {predicate} {ty} {counter}, {bound}");
        if self.rng.u8(..5) == 0 {
            let [of_counter, of_bound] = [(); 2].map(|()| self.pick(&["sext", "zext"]));
            bound = self.emit(format!("{of_bound} {ty} {bound} to i64"));
            test = format!(
                "%wide = {of_counter} {ty} {counter} to i64\n  %go = icmp {predicate} i64 %wide, {bound}"
            );
        }
        let (top, bottom) = match tests_at_top {
            true => {
                (format!("{test}\n  br i1 %go, label %body, label %done"), "br label %head".into())
            }
            false => {
                ("br label %body".into(), format!("{test}\n  br i1 %go, label %head, label %done"))
            }
        };
        let exiting =
            if tests_at_top { "[ %sum, %head ]".into() } else { format!("[ {result}, %latch ]") };
        let hint = self.pick(&[
            r#"!"llvm.loop.mustprogress""#,
            r#"!"llvm.loop.unroll.enable""#,
            r#"!"llvm.loop.unroll.count", i32 2"#,
            r#"!"llvm.loop.unroll.count", i32 3"#,
            r#"!"llvm.loop.unroll.count", i32 4"#,
        ]);
        let extrema = ["smin", "umin", "smax", "umax"]
            .map(|which| format!("declare {ty} @llvm.{which}.{ty}({ty}, {ty})\n"))
            .concat();
        let entry = self.entry;
        let text = format!(
            r#"target triple = "spir64"
define spir_kernel void @k(ptr addrspace(1) %out) convergent {{
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
{entry}  br label %head
head:
  %i = phi {ty} [ {start}, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 1, %entry ], [ {result}, %latch ]
  %left = phi {ty} [ {fuel}, %entry ], [ %less, %latch ]
  {top}
body:
  %unused = load i8, ptr addrspace(1) @byte
  %byte = zext {ty} %i to i64
  %word = trunc i64 %byte to i32
  %scaled = mul i32 %sum, 31
  %mixed = add i32 %scaled, %word
  {collective}
  %less = add {ty} %left, -1
  %is.spent = icmp eq {ty} %less, 0
  br i1 %is.spent, label %done, label %latch
latch:
  %next = add {flags} {ty} %i, {step}
  {bottom}, !llvm.loop !0
done:
  %result = phi i32 {exiting}, [ 7, %body ]
  %own = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %result, ptr addrspace(1) %own
  ret void
}}
{DECLARATIONS}{extrema}
!0 = distinct !{{!0, !{{{hint}}}}}
"#
        );
        Generated { text, is_collective: !collective.is_empty() }
    }
}
