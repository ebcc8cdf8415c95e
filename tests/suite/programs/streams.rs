//! Random loops over buffers keep their meaning when they load ahead.
//!
//! They read up to the very end of a buffer, so a load too many is undefined, and they store to
//! elements that this iteration or the next one loads.

use fastrand::Rng;

use super::check;
use super::module::{BUFFER_SIZE, Generated};
use crate::evaluator::Verdict;
use crate::support::{compile, output, seeds};

const MOST_OFFSET: u64 = 2;

#[test]
fn loading_ahead_keeps_the_meaning_of_loops() {
    let (mut total, mut changed) = (0, 0);
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let program = program(&mut rng);
        let passes = ["loop-prefetch", "loop-prefetch", "loop-unroll-speed,simplify,loop-prefetch"];
        let options = ["--verify-each", "--passes", rng.choice(passes).unwrap()].map(String::from);
        match check(&program, &options) {
            Verdict::Refines => {}
            Verdict::Undecided(why) | Verdict::Wrong(why) | Verdict::Unsupported(why) => {
                panic!("seed {seed}: {why}\n; ARGS: {}\n{}", options.join(" "), program.text)
            }
        }
        total += 1;
        let text = output(&compile(&*program.text, &options)).unwrap();
        changed += usize::from(text.contains(" = select "));
    }
    assert!(changed >= total / 4, "only {changed} of {total} loops load ahead");
}

fn program(rng: &mut Rng) -> Generated {
    let trips = rng.u64(3..40);
    let scale = rng.u64(1..3);
    let scaling = if rng.bool() {
        format!("mul i32 @, {scale}")
    } else {
        format!("shl i32 @, {}", scale - 1)
    };
    let first = BUFFER_SIZE / 4 - 1 - (trips - 1 + MOST_OFFSET) * scale;
    let extension = rng.choice(["sext", "zext"]).unwrap();
    let mut body = String::new();
    let mut sum = "%sum".to_owned();
    for n in 0..rng.u8(2..8) {
        let buffer = rng.choice(["%in", "%out", "%out"]).unwrap();
        let scaled = scaling.replace('@', &format!("%row{n}"));
        body += &format!(
            "  %row{n} = add i32 %i, {}
  %scaled{n} = {scaled}
  %index{n} = add i32 %scaled{n}, %first
  %wide{n} = {extension} i32 %index{n} to i64
  %at{n} = getelementptr i32, ptr addrspace(1) {buffer}, i64 %wide{n}
",
            rng.u64(..=MOST_OFFSET)
        );
        if buffer == "%out" && rng.bool() {
            body += &format!("  store i32 {sum}, ptr addrspace(1) %at{n}\n");
            continue;
        }
        body += &format!(
            "  %x{n} = load i32, ptr addrspace(1) %at{n}
  %mixed{n} = mul i32 {sum}, 31
  %sum{n} = add i32 %mixed{n}, %x{n}
"
        );
        sum = format!("%sum{n}");
    }
    let barrier = rng.choice(["", "", "call void @_Z7barrierj(i32 2)"]).unwrap();
    let last = rng.u64(..90);
    let test = rng.choice([
        "icmp slt i32 %next, %trips\n  br i1 %test, label %head, label %done",
        "icmp eq i32 %next, %trips\n  br i1 %test, label %done, label %head",
    ]);
    let test = test.unwrap().replace("%trips", &trips.to_string());
    let of_input = rng.choice(["", "noalias", "noalias readonly"]).unwrap();
    let text = format!(
        r#"target triple = "spir64"
define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) {of_input} %in) convergent {{
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  %zero = trunc i64 %id to i32
  %first = add i32 %zero, {first}
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 1, %entry ], [ {sum}, %latch ]
{body}  {barrier}
  %is.last = icmp eq i32 %i, {last}
  br i1 %is.last, label %done, label %latch
latch:
  %next = add nsw i32 %i, 1
  %test = {test}
done:
  store i32 {sum}, ptr addrspace(1) %out
  ret void
}}
declare i64 @_Z12get_local_idj(i32) nounwind readnone willreturn
declare void @_Z7barrierj(i32) convergent nounwind
"#
    );
    Generated { text, is_collective: false }
}
