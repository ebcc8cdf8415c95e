//! On a 2.0 device, no access is given a space that its pointer is not in.
//!
//! Each cell holds the number of its own space, so a load can be checked on a host that has none.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use regex::Regex;

use crate::support::*;

const HELPERS: usize = 5;

const PRELUDE: &str = "\
#define KEEP __attribute__((noinline))
typedef struct S { int *a; int n[2]; int *b[2]; struct S *next; } S;
#define COPY(T) KEEP void copy_##T(void *to, void *from, int size) { \
  for (int i = 0; i < size / sizeof(T); i++) ((T *)to)[i] = ((T *)from)[i]; }
COPY(char) COPY(uint) COPY(ulong)
KEEP void set(S *s, int *a, int *b, S *next) { s->a = a, s->b[0] = s->b[1] = b, s->next = next; }
";

const RUNTIME: &str = "
@global = addrspace(1) global i32 1
@local = addrspace(3) global i32 3
@shared = addrspace(3) global [8 x i64] zeroinitializer
define void @check(i32 %found, i32 %claimed) {
  %is_right = icmp eq i32 %found, %claimed
  br i1 %is_right, label %right, label %wrong
wrong:
  call void @exit(i32 1)
  unreachable
right:
  ret void
}
declare void @exit(i32)
define i32 @main() {
  br label %again
again:
  %c = phi i32 [ 0, %0 ], [ %next, %again ]
  call void @k(ptr addrspace(1) @global, ptr addrspace(3) @local, ptr addrspace(3) @shared, i32 %c)
  %next = add i32 %c, 1
  %is_done = icmp eq i32 %next, 16
  br i1 %is_done, label %done, label %again
done:
  ret i32 0
}
";

fn holder(rng: &mut Rng) -> &'static str {
    ["s", "s", "s", "t", "t", "t", "s->next", "(c & 8 ? s : t)"][rng.usize(..8)]
}

fn place(rng: &mut Rng) -> String {
    match rng.u32(..7) {
        0 | 1 => "p".into(),
        2 | 3 => "q".into(),
        _ => format!("{}->{}", holder(rng), ["a", "a", "b[0]", "b[c & 1]"][rng.usize(..4)]),
    }
}

fn body(rng: &mut Rng, first_callee: usize) -> String {
    let statement = |_| {
        let [a, b, c] = [(); 3].map(|()| place(rng));
        let (s, t) = (holder(rng), holder(rng));
        let callee = first_callee + rng.usize(..2);
        match rng.u32(..40) {
            0 => format!("if (c & {}) {a} = {b};", 1 << rng.u32(..4)),
            1 => format!("{a} = {b};"),
            2 => format!("*{s} = *{t};"),
            3 => {
                let unit = ["char", "uint", "ulong"][rng.usize(..3)];
                format!("copy_{unit}({s}, {t}, sizeof(S));")
            }
            4 => format!("((S *)(ulong){s})->a = {a};"),
            5 => format!("*(float2 *)&{s}->a = *(float2 *)&{t}->a;"),
            6 => format!("{s}->n[c & 1] = c;"),
            7 => format!("{s}->next = {t};"),
            8..=10 if callee < HELPERS => format!("{a} = f{callee}({b}, {c}, {s}, {t}, c);"),
            11..=22 if callee < HELPERS => format!("f{callee}({b}, {c}, {s}, {t}, c);"),
            _ => format!("*(volatile int *){a};"),
        }
    };
    (0..4).map(statement).collect::<Vec<_>>().join("\n  ")
}

fn program(rng: &mut Rng) -> String {
    let mut text = PRELUDE.to_owned();
    for index in (0..HELPERS).rev() {
        let linkage = ["KEEP", "static KEEP", "static"][rng.usize(..3)];
        let (body, result) = (body(rng, index + 1), place(rng));
        text += &format!(
            "{linkage} int *f{index}(int *p, int *q, S *s, S *t, int c) {{\n  {body}\n  return {result};\n}}\n"
        );
    }
    let [p, q, a, b, c, d] = [(); 6].map(|()| ["g", "l", "&own"][rng.usize(..3)]);
    let t = ["&two", "&two", "&one", "shared"][rng.usize(..4)];
    text + &format!(
        "kernel void k(global int *g, local int *l, local void *shared, int c) {{
  int own = 0, *p = {p}, *q = {q};
  S one, two, three, *s = &one, *t = {t};
  set(&three, {a}, {b}, &three), set(s, {a}, {b}, &three), set(t, {c}, {d}, &three);
  f0(p, q, s, t, c);
  {}
}}\n",
        body(rng, 0)
    )
}

#[test]
fn random_programs_access_each_cell_in_its_own_space() {
    let load = r"(%[\w.]+) = load volatile i32, ptr (?:addrspace\(([13])\) )?[%@].*";
    let (load, named) = (Regex::new(load).unwrap(), AtomicUsize::new(0));
    let all = seeds(30);
    for_each(&all, |&seed| {
        let source = program(&mut Rng::with_seed(seed));
        let (version, debug) = [(22, "-g"), (19, "-g0"), (22, "-g0")][seed as usize % 3];
        let options = ["-cl-std=CL2.0", "-fno-strict-aliasing", debug];
        let input = pipe(opencl_clang(version).args(options), &source)?;
        let output = pipe(respin().args(["compile", "-", "--verify-each", "--no-lints"]), input)?;
        llvm_accepts(version, &output)?;
        let checked = load.replace_all(&output, |found: &regex::Captures| {
            named.fetch_add(1, Ordering::Relaxed);
            let space = found.get(2).map_or("0", |space| space.as_str());
            format!("{}\n  call void @check(i32 {}, i32 {space})", &found[0], &found[1])
        });
        let module = for_host(&checked).replace("spir_kernel ", "").replace("spir_func ", "");
        pipe(Command::new("lli-22").arg("-O0"), module + RUNTIME)
            .map(drop)
            .map_err(|error| format!("{error}\n{source}"))
    });
    assert!(named.into_inner() > all.len());
}
