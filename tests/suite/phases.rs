//! Phase signatures, and how far an edit reaches through the passes that look at other functions.

use respin::internal::passes::lower::PhaseSignature;
use respin::{Build, Options, Session};

use crate::support::{compile, options, output};

const INTRINSICS: &str = "
declare void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float, i32)
declare float @llvm.genx.GenISA.PHASE.INPUT.f32(i32)
declare half @llvm.genx.GenISA.PHASE.INPUT.f16(i32)
declare float @llvm.genx.GenISA.PHASE.INPUTVEC.f32(i32, i16, i16)
";
const FOLD: [&str; 2] = ["--passes", "igc-crossphaseconstprop"];
const SIGNATURE: &str = "respin-phase-signature 1\n0 float 0x3f000000\n1 float dynamic\nend\n";

/// Writes `constant` to slot 0, and something computed with `factor` to slot 1.
fn coarse(constant: &str, factor: &str) -> String {
    format!(
        "define void @coarse(float %v) {{
  %scaled = fmul float %v, {factor}
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float {constant}, i32 0)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float %scaled, i32 1)
  ret void
}}
"
    )
}

const PIXEL: &str = "define float @pixel() {
  %a = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 0)
  %b = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 1)
  %sum = fadd float %a, %b
  ret float %sum
}
";

/// A module in which the functions `coarse` and `pixel`, where defined, are the phases.
fn shader(functions: &str) -> String {
    let mut text = format!("{functions}{INTRINSICS}");
    for (number, phase) in ["coarse", "pixel"].into_iter().enumerate() {
        if functions.contains(&format!("@{phase}(")) {
            text += &format!("!{phase}_phase = !{{!{number}}}\n!{number} = !{{ptr @{phase}}}\n");
        }
    }
    let entries = ["!10", "!11"].into_iter().zip(["coarse", "pixel"]);
    let entries: Vec<_> =
        entries.filter(|(_, name)| functions.contains(&format!("@{name}("))).collect();
    for (node, name) in &entries {
        text += &format!("{node} = !{{ptr @{name}, !{{!{{!\"function_type\", i32 0}}}}}}\n");
    }
    let nodes: Vec<&str> = entries.iter().map(|entry| entry.0).collect();
    text + &format!("!igc.functions = !{{{}}}\n", nodes.join(", "))
}

fn session(words: &[&str]) -> Session {
    Session::open("test.ll", Options { threads: 2, ..options(words) }).unwrap()
}

fn build(session: &mut Session, text: &str) -> Build {
    session.set_text("test.ll", text);
    session.build().unwrap()
}

fn with_signature(signature: &str, module: &str) -> Build {
    let mut session = session(&FOLD);
    session.options_mut().recipe.lowering.phase_signature =
        Some(PhaseSignature::parse(signature).unwrap());
    build(&mut session, module)
}

fn codes(build: &Build) -> Vec<&str> {
    build.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

#[test]
fn a_signature_file_round_trips() {
    let text = "respin-phase-signature 1
0 float 0x80000000
1 half 0x7e01
2 double 0x0000000000000001
3 fp128 0x3fff0000000000000000000000000001
4 fp128 0x00000000000000000000000000000001
5 <4 x float> dynamic
6 i32 dynamic
4294967295 mixed dynamic
end
";
    assert_eq!(PhaseSignature::parse(text).unwrap().to_text(), text);
    assert_eq!(PhaseSignature::parse(&text.replace('\n', "\r\n")).unwrap().to_text(), text);
}

#[test]
fn a_bad_signature_file_is_an_error_at_its_line() {
    let body = |records: &str| format!("respin-phase-signature 1\n{records}\nend\n");
    let cases = [
        (String::new(), 1, "starts with"),
        ("respin-phase-signature 2\nend\n".into(), 1, "starts with"),
        ("respin-phase-signature 1\n0 float 0x3f".into(), 2, "cut short"),
        (body("end"), 3, "after `end`"),
        (body("0 float"), 2, "expected a slot"),
        (body("-1 float dynamic"), 2, "not a slot number"),
        (body("0 void dynamic"), 2, "not a type"),
        (body("0 <0 x float> dynamic"), 2, "not a type"),
        (body("0 float 1.0"), 2, "neither hexadecimal"),
        (body("0 float 0x"), 2, "neither hexadecimal"),
        (body("0 half 0x10000"), 2, "does not fit"),
        (body("0 i32 0x1"), 2, "floating-point scalar"),
        (body("0 float dynamic\n\n0 float 0x0"), 4, "listed twice"),
    ];
    for (text, line, part) in cases {
        let error = PhaseSignature::parse(&text).unwrap_err();
        assert!(error.line == line && error.message.contains(part), "{text:?}: {error:?}");
    }
}

#[test]
fn the_phases_compile_separately() {
    let mut exporting = options(&FOLD);
    exporting.recipe.lowering.exports_phase_signature = true;
    let mut writer = Session::open("test.ll", exporting).unwrap();
    let first = build(&mut writer, &shader(&coarse("0.5", "2.0")));
    assert_eq!(first.phase_signature.as_ref().unwrap().to_text(), SIGNATURE);
    assert!(!output(&first).unwrap().contains("i32 0)"));

    let second = with_signature(SIGNATURE, &shader(PIXEL));
    assert!(output(&second).unwrap().contains("fadd float 5.000000e-01, %b"));
    assert!(second.phase_signature.is_none());
    assert!(output(&compile(shader(PIXEL), &FOLD)).unwrap().contains("fadd float %a, %b"));
}

#[test]
fn a_separate_signature_reaches_every_reader() {
    let callee = PIXEL.replace("@pixel", "@callee");
    let text = output(&with_signature(SIGNATURE, &shader(&format!("{PIXEL}{callee}")))).unwrap();
    assert_eq!(text.matches("fadd float 5.000000e-01, %b").count(), 2);

    let reads = [
        ("float @llvm.genx.GenISA.PHASE.INPUTVEC.f32(i32 0, i16 0, i16 1)", "phase-reader"),
        ("half @llvm.genx.GenISA.PHASE.INPUT.f16(i32 0)", "phase-type"),
        ("half @llvm.genx.GenISA.PHASE.INPUT.f16(i32 1)", "phase-type"),
        ("float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 2)", "phase-unwritten"),
    ];
    for (read, code) in reads {
        let module = shader(&format!("define void @pixel() {{\n  call {read}\n  ret void\n}}\n"));
        let build = with_signature(SIGNATURE, &module);
        assert_eq!((codes(&build), output(&build)), (vec![code], None), "{read}");
    }
}

#[test]
fn a_second_run_keeps_the_first_run_s_constants() {
    let module = shader(&coarse("0.5", "2.0"));
    let twice = compile(&*module, &["--passes", "CrossPhaseConstProp,CrossPhaseConstProp"]);
    assert_eq!(twice.phase_signature.as_ref().unwrap().to_text(), SIGNATURE);
    let again = with_signature(SIGNATURE, &output(&twice).unwrap());
    assert_eq!(again.phase_signature.unwrap().to_text(), SIGNATURE);

    // What the coarse phase writes now wins over any old record.
    let edited = with_signature(SIGNATURE, &shader(&coarse("1.0", "2.0")));
    assert_eq!(edited.phase_signature.unwrap().to_text(), SIGNATURE.replace("3f0", "3f8"));
}

#[test]
fn the_pixel_phase_depends_only_on_the_signature() {
    let module = |constant, factor| shader(&(coarse(constant, factor) + PIXEL));
    let mut session = session(&["-O0"]);
    build(&mut session, &module("0.5", "2.0"));
    assert_eq!(build(&mut session, &module("0.5", "3.0")).stats.recompiled, ["coarse"]);

    for (constant, sum) in [("1.0", "fadd float 1.000000e+00, %b"), ("%v", "fadd float %a, %b")] {
        let changed = build(&mut session, &module(constant, "3.0"));
        assert_eq!(changed.stats.recompiled, ["coarse", "pixel"]);
        assert!(output(&changed).unwrap().contains(sum));
    }
}

const INTEL: [&str; 3] = ["-O0", "--abi", "intel"];

/// `k` calls `middle` and `sibling`, `middle` calls `leaf`, and `other` calls `sibling`.
fn kernels(leaf: &str, middle: &str) -> String {
    format!(
        "declare i64 @_Z12get_local_idj(i32)
declare i64 @_Z14get_num_groupsj(i32)
define void @leaf() {{\n  call i64 {leaf}\n  ret void\n}}
define void @middle() {{\n  call void @leaf()\n{middle}  ret void\n}}
define void @sibling() {{\n  call i64 @_Z12get_local_idj(i32 0)\n  ret void\n}}
define spir_kernel void @k() {{\n  call void @middle()\n  call void @sibling()\n  ret void\n}}
define spir_kernel void @other() {{\n  call void @sibling()\n  ret void\n}}
"
    )
}

#[test]
fn under_the_intel_abi_an_edit_reaches_only_callers() {
    let mut session = session(&INTEL);
    build(&mut session, &kernels("@_Z12get_local_idj(i32 0)", ""));
    let groups = "@_Z14get_num_groupsj(i32 0)";
    let edits = [
        // The same implicit arguments, then other ones.
        (kernels("@_Z12get_local_idj(i32 1)", ""), &["leaf"][..]),
        (kernels(groups, ""), &["leaf", "middle", "k"]),
        // Calls that leave `middle`'s list equal, and that change it.
        (kernels(groups, "  call void @leaf()\n"), &["middle"]),
        (kernels(groups, "  call void @sibling()\n"), &["middle", "k"]),
    ];
    for (text, recompiled) in edits {
        let edited = build(&mut session, &text);
        assert_eq!(edited.stats.recompiled, recompiled);
        assert_eq!(output(&edited).unwrap(), output(&compile(text, &INTEL)).unwrap());
    }
}

#[test]
fn a_long_chain_of_calls_does_not_overflow_the_stack() {
    const DEPTH: usize = 10_000;
    let module = |query: &str, last: &str| {
        let link =
            |i| format!("define void @f{i}() {{\n  call void @f{}()\n  ret void\n}}\n", i + 1);
        let chain: String = (0..DEPTH).map(link).collect();
        let coarse = coarse("0.5", "2.0").replace("  ret void", "  call void @f0()\n  ret void");
        shader(&format!(
            "{PIXEL}{coarse}{chain}define void @f{DEPTH}() {{\n  call i64 {query}(i32 0)\n{last}  ret void\n}}
declare i64 @_Z14get_local_sizej(i32)\ndeclare i64 @_Z14get_num_groupsj(i32)\n"
        ))
    };
    let mut session = session(&INTEL);
    let versions = [
        (module("@_Z14get_local_sizej", ""), "@f0(<3 x i32> %localSize)"),
        (module("@_Z14get_num_groupsj", ""), "@f0(<3 x i32> %numWorkGroups)"),
        (module("@_Z14get_local_sizej", "  call void @f0()\n"), "@f0(<3 x i32> %localSize)"),
    ];
    for (text, header) in versions {
        let text = output(&build(&mut session, &text)).unwrap();
        let first = text.lines().find(|line| line.starts_with("define void @f0(")).unwrap();
        assert!(first.contains(header), "{first}");
    }
}

#[test]
fn writes_stay_unless_every_reader_can_be_told() {
    let keeps_write =
        |text: &str| output(&compile(text, &FOLD)).unwrap().contains("5.000000e-01, i32 0)");
    let writer = coarse("0.5", "2.0");
    assert!(keeps_write(&shader(&writer)));
    assert!(keeps_write(&shader(&format!("{writer}declare float @pixel()\n"))));
    let both = shader(&format!("{writer}{PIXEL}"));
    assert!(!keeps_write(&both));
    assert!(keeps_write(&format!(
        "{both}declare void @sample()\n!sample_phase = !{{!20}}\n!20 = !{{ptr @sample}}\n"
    )));
}
