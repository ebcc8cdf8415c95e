//! The copies for each choice of address spaces stay incremental, for 1.2 and for 2.0 devices.

use respin::{Build, Options, Session};

use crate::support::{compile, options, output, seeds};

const FUNCTIONS: usize = 6;
const GENERIC: &str = "ptr addrspace(4)";

/// A program as the statements of each function. Function 0 is the kernel.
#[derive(Clone)]
struct Program {
    bodies: Vec<Vec<Statement>>,
    /// Shifts the numbers of the debug info, as an edit elsewhere would.
    first_node: usize,
}

/// Pointers are numbered: the two parameters, then a private, a local and a program-scope one.
#[derive(Clone, Copy)]
enum Statement {
    Write(usize, u32),
    Call(usize, usize, usize),
    Either(usize, usize),
    /// Stores the second pointer where the first points.
    Keep(usize, usize),
    Follow(usize),
    Reduce,
    Atomic(usize),
}

impl Statement {
    fn random(rng: &mut fastrand::Rng, caller: usize) -> Statement {
        let mut pointer =
            || [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 0, 1, 2, 3, 3, 4][rng.usize(..18)];
        let (first, second) = (pointer(), pointer());
        match rng.u32(..40) {
            0 => Statement::Either(first, second),
            1 => Statement::Keep(2, second),
            2 => Statement::Follow(first),
            3 => Statement::Atomic(first),
            4..=6 => Statement::Reduce,
            7..=9 => Statement::Call(rng.usize(1..FUNCTIONS), first, second),
            10..=29 if caller + 1 < FUNCTIONS => {
                Statement::Call(rng.usize(caller + 1..FUNCTIONS), first, second)
            }
            _ => Statement::Write(first, rng.u32(..9)),
        }
    }

    fn text(self, n: usize, at: &str) -> String {
        let p = |index: usize| format!("{GENERIC} %p{index}");
        match self {
            Statement::Write(to, value) => format!("store volatile i32 {value}, {}{at}", p(to)),
            Statement::Call(f, a, b) => {
                format!("call spir_func void @f{f}({}, {}){at}", p(a), p(b))
            }
            Statement::Either(a, b) => format!(
                "%v{n} = select i1 undef, {}, {}{at}\n  store i32 0, {GENERIC} %v{n}{at}",
                p(a),
                p(b)
            ),
            Statement::Keep(to, value) => format!("store {}, {}{at}", p(value), p(to)),
            Statement::Follow(from) => format!(
                "%v{n} = load {GENERIC}, {}{at}\n  store i32 0, {GENERIC} %v{n}{at}",
                p(from)
            ),
            Statement::Reduce => {
                format!("%v{n} = call spir_func i32 @_Z21work_group_reduce_addi(i32 1){at}")
            }
            Statement::Atomic(on) => format!(
                "%v{n} = call spir_func i32 @_Z11atomic_loadPU3AS4VU7_Atomici({}){at}",
                p(on)
            ),
        }
    }
}

impl Program {
    fn edited(&self, rng: &mut fastrand::Rng) -> Program {
        let mut program = Program { first_node: rng.usize(4..8), ..self.clone() };
        for _ in 0..2 {
            let function = rng.usize(..FUNCTIONS);
            let body = &mut program.bodies[function];
            if body.len() > 2 {
                body.remove(rng.usize(..body.len()));
            }
            body.push(Statement::random(rng, function));
        }
        program
    }

    fn text(&self) -> String {
        let cast = |name, space, from: &str| {
            format!("  %p{name} = addrspacecast ptr addrspace({space}) {from} to {GENERIC}\n")
        };
        let mut text =
            "target triple = \"spir64\"\n@shared = internal addrspace(3) global i64 undef\n\
            @table = addrspace(1) global i64 1\n"
                .to_owned();
        let mut nodes = String::new();
        for (index, body) in self.bodies.iter().enumerate() {
            let [scope, location] = [0, 1].map(|n| self.first_node + 2 * index + n);
            text += &match index {
                0 => format!(
                    "define spir_kernel void @k(ptr addrspace(1) %g, ptr addrspace(3) %l) !dbg !{scope} {{\n{}{}",
                    cast(0, 1, "%g"),
                    cast(1, 3, "%l")
                ),
                _ => format!(
                    "define spir_func void @f{index}({GENERIC} %p0, {GENERIC} %p1) noinline !dbg !{scope} {{\n"
                ),
            };
            text += &format!(
                "  %own = alloca i64\n{}{}{}",
                cast(2, 0, "%own"),
                cast(3, 3, "@shared"),
                cast(4, 1, "@table")
            );
            for (n, statement) in body.iter().enumerate() {
                text += &format!("  {}\n", statement.text(n, &format!(", !dbg !{location}")));
            }
            text += "  ret void\n}\n";
            nodes += &format!(
                "!{scope} = distinct !DISubprogram(name: \"f{index}\", file: !1, line: {scope}, spFlags: DISPFlagDefinition, unit: !0)\n\
                 !{location} = !DILocation(line: {location}, scope: !{scope})\n"
            );
        }
        format!(
            "{text}declare spir_func i32 @_Z21work_group_reduce_addi(i32)\n\
             declare spir_func i32 @_Z11atomic_loadPU3AS4VU7_Atomici({GENERIC})\n\
             !llvm.dbg.cu = !{{!0}}\n!llvm.module.flags = !{{!2}}\n!opencl.ocl.version = !{{!3}}\n\
             !0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)\n\
             !1 = !DIFile(filename: \"k.cl\", directory: \"\")\n\
             !2 = !{{i32 2, !\"Debug Info Version\", i32 3}}\n!3 = !{{i32 2, i32 0}}\n{nodes}"
        )
    }
}

fn open(words: &[&str]) -> Session {
    Session::open("test.ll", Options { threads: 3, ..options(words) }).unwrap()
}

fn build(session: &mut Session, program: &Program) -> Build {
    session.set_text("test.ll", program.text());
    session.build().unwrap()
}

#[test]
fn edits_give_what_a_fresh_compile_gives() {
    let (mut succeeded, mut failed) = (0, 0);
    for seed in seeds(12) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let extra = [&["-O0"][..], &["-O2"], &["--abi", "intel"]][seed as usize % 3];
        let words =
            [&["--target-env", "opencl1.2", "--assume-device-fences", "--verify-each"], extra]
                .concat();
        let mut session = open(&words);
        let mut good = Program { bodies: vec![Vec::new(); FUNCTIONS], first_node: 4 };
        good.bodies[0].push(Statement::Call(1, 0, 1));
        for step in 0..25 {
            let program = good.edited(&mut rng);
            let (warm, fresh) = (build(&mut session, &program), compile(program.text(), &words));
            let context = format!("seed {seed}, step {step}:\n{}", program.text());
            assert_eq!(
                (output(&warm), &warm.diagnostics),
                (output(&fresh), &fresh.diagnostics),
                "{context}"
            );
            let Some(text) = output(&warm) else {
                assert!(
                    warm.diagnostics.iter().all(|it| it.code.starts_with("ocl20-")),
                    "{:?}\n{context}",
                    warm.diagnostics
                );
                failed += 1;
                continue;
            };
            assert!(!text.contains("addrspace(4)"), "{context}");
            assert_eq!(compile(text, &["--passes", "none"]).diagnostics, [], "{context}");
            (good, succeeded) = (program, succeeded + 1);
        }
    }
    assert!(succeeded > failed && failed > 0, "{succeeded} succeeded, {failed} failed");
}

#[test]
fn an_edit_recompiles_only_the_copies_that_it_touches() {
    use Statement::{Call, Write};
    let bodies = vec![
        vec![Call(1, 0, 0), Call(1, 1, 1), Call(3, 0, 1)],
        vec![Call(2, 0, 1)],
        vec![Write(0, 1)],
        vec![Write(1, 2)],
    ];
    let mut program = Program { bodies, first_node: 4 };
    let mut session = open(&["--target-env", "opencl1.2", "-O0"]);
    let mut recompiled = |program: &Program| build(&mut session, program).stats.recompiled;
    assert_eq!(recompiled(&program).len(), 6);

    program.first_node = 9;
    assert_eq!(recompiled(&program), [""; 0]);
    program.bodies[2][0] = Write(0, 5);
    assert_eq!(recompiled(&program), ["f2.global.global", "f2.local.local"]);
    program.bodies[0].push(Call(3, 2, 2));
    assert_eq!(recompiled(&program), ["k", "f3.private.private"]);
}

#[test]
fn on_a_2_0_device_edits_give_what_a_fresh_compile_gives() {
    let mut with_copies = 0;
    for seed in seeds(6) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let extra = [&["-O1"][..], &["-O2"], &["--abi", "intel"]][seed as usize % 3];
        let words = [&["--verify-each"], extra].concat();
        let mut session = open(&words);
        let mut program = Program { bodies: vec![Vec::new(); FUNCTIONS], first_node: 4 };
        program.bodies[0].push(Statement::Call(1, 0, 1));
        for step in 0..20 {
            program = program.edited(&mut rng);
            let (warm, fresh) = (build(&mut session, &program), compile(program.text(), &words));
            let context = format!("seed {seed}, step {step}:\n{}", program.text());
            let text = output(&warm).unwrap_or_else(|| panic!("{:?}\n{context}", warm.diagnostics));
            assert_eq!(Some(&text), output(&fresh).as_ref(), "{context}");
            with_copies += usize::from(text.contains("define internal"));
            assert_eq!(compile(text, &["--passes", "none"]).diagnostics, [], "{context}");
        }
    }
    assert!(with_copies > 0);
}

#[test]
fn on_a_2_0_device_an_edit_recompiles_only_what_it_touches() {
    use Statement::{Call, Write};
    let bodies = vec![
        vec![Call(1, 0, 0), Call(3, 0, 1)],
        vec![Call(2, 0, 1)],
        vec![Write(0, 1)],
        vec![Write(1, 2)],
    ];
    let mut program = Program { bodies, first_node: 4 };
    let mut session = open(&["-O2"]);
    assert!(output(&build(&mut session, &program)).unwrap().contains("@f2.global("));
    let mut recompiled = |program: &Program| build(&mut session, program).stats.recompiled;

    program.first_node = 9;
    assert_eq!(recompiled(&program), [""; 0]);
    program.bodies[2][0] = Write(0, 5);
    assert_eq!(recompiled(&program), ["f2"]);
}

#[test]
fn a_ring_of_structs_is_lowered_without_recursion() {
    const STRUCTS: usize = 20_000;
    let link = |index| format!("%s{index} = type {{ %s{}* }}\n", index + 1);
    let text = (0..STRUCTS).map(link).collect::<String>()
        + &format!("%s{STRUCTS} = type {{ %s0*, i8 addrspace(4)* }}\n")
        + "define spir_kernel void @k() {\n  alloca %s0\n  ret void\n}\n";
    let lowered = output(&compile(text, &["-O0", "--target-env", "opencl1.2"])).unwrap();
    assert!(lowered.contains("%s0 = type { %s1* }") && lowered.contains("= type { %s0*, i8* }"));
}

/// Each of `levels` functions calls the next twice, once with another of its pointers private.
fn doubling_choices(levels: usize) -> String {
    let list = |private: Option<usize>| {
        let name = |at| if private == Some(at) { "%own".to_owned() } else { format!("%p{at}") };
        (0..levels).map(|at| format!("{GENERIC} {}", name(at))).collect::<Vec<_>>().join(", ")
    };
    let mut text =
        format!("target triple = \"spir64\"\ndefine internal void @f0({}) {{\n", list(None));
    for at in (0..levels).cycle().take(500) {
        text += &format!("store volatile i32 1, {GENERIC} %p{at}\n");
    }
    text += "ret void\n}\n";
    for level in 0..levels {
        let (all, changed) = (list(None), list(Some(level)));
        text += &format!(
            "define internal void @f{}({all}) {{
              %slot = alloca i32
              %own = addrspacecast ptr %slot to {GENERIC}
              call void @f{level}({all})
              call void @f{level}({changed})
              ret void\n}}\n",
            level + 1
        );
    }
    let arguments = vec![format!("{GENERIC} %generic"); levels].join(", ");
    text + &format!(
        "define spir_kernel void @k(ptr addrspace(1) %out) {{
          %generic = addrspacecast ptr addrspace(1) %out to {GENERIC}
          call void @f{levels}({arguments})
          ret void\n}}\n"
    )
}

#[test]
fn copies_that_multiply_are_refused() {
    let words = ["--passes", "ocl20to12", "--target-env", "opencl1.2"];
    let few = output(&compile(doubling_choices(4), &words)).unwrap();
    assert_eq!(few.matches("define internal void @f0.").count(), 16);

    let refused = compile(doubling_choices(10), &words);
    let [error] = &refused.diagnostics[..] else { panic!("{:?}", refused.diagnostics) };
    assert_eq!((error.code, error.place.span.line), ("limit", 2));
    assert_eq!(error.message, "lowering to OpenCL 1.2 needs too many copies of `f0`");
    assert!(refused.output.is_none());
}
