//! SPIR-V input: the cases in `testdata/spirv`, errors, incremental builds and damaged files.

pub mod assembler;

use assembler::{arguments, assemble, bytes, case, cases};
use rayon::prelude::*;
use respin::{Build, Options, Session};
use serde_json::json;

use crate::files::check::check;
use crate::sandbox::{Ran, Sandbox};
use crate::support::{compile, options, output, seeds};

fn session(words: &[&str], threads: usize) -> Session {
    Session::open("test.spv", Options { threads, ..options(words) }).unwrap()
}

fn build_in(session: &mut Session, words: &[u32]) -> Build {
    session.set_text("test.spv", bytes(words));
    session.build().unwrap()
}

fn build(words: &[u32], arguments: &[&str]) -> Build {
    build_in(&mut session(arguments, 1), words)
}

fn messages(build: &Build) -> String {
    build.diagnostics.iter().map(|own| format!("{}: {}\n", own.code, own.message)).collect()
}

fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replace(old, new)
}

#[test]
fn cases_give_their_output() {
    let failure = |(name, text): &(String, String)| {
        let build = build(&assemble(text), &arguments(text));
        let verdict = match output(&build).filter(|_| build.diagnostics.is_empty()) {
            Some(output) => {
                let again = compile(&*output, &["--passes", "none"]);
                assert_eq!(messages(&again), "", "{name}");
                check(text, &output).map_err(|error| format!("{error}\n{output}"))
            }
            None => Err(messages(&build)),
        };
        verdict.map(|checks| assert!(checks > 0)).err().map(|error| format!("--- {name}: {error}"))
    };
    let failures: Vec<String> = cases().par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn errors_name_their_cause() {
    let text = case("program");
    for (old, new, message) in [
        ("OpCapability Kernel", "OpCapability Shader", "kernels nor a shader: it has the Shader"),
        ("Physical64 OpenCL", "Logical GLSL450", "its memory model is GLSL450"),
        ("OpEntryPoint Kernel", "OpEntryPoint GLCompute", "it has a GLCompute entry point"),
        ("OpCapability Int8", "OpCapability NamedBarrier", "the capability NamedBarrier is not"),
        ("OpCapability Int8", "OpCapability 77777", "the unknown capability 77777"),
        ("OpCapability Int8", "OpExtension \"SPV_NEW_thing\"", "the extension `SPV_NEW_thing`"),
        ("%std = ", "%glsl = OpExtInstImport \"GLSL.std.450\"\n%std = ", "set `GLSL.std.450`"),
        ("OpMemoryModel Physical64 OpenCL", "", "it has no OpMemoryModel"),
        (
            "OpIMul %int %x %int_3",
            "OpIMul %int %x %nothing",
            "is not defined (in `triple`, at word",
        ),
        ("OpIMul %int %x %int_3", "OpIMul %int %x %long_1", "has a `i64` where it needs a `i32`"),
        ("OpIMul %int %x %int_3", "OpFMod %int %x %int_3", "OpFMod needs a float, not a `i32`"),
        ("OpIMul %int %x %int_3", "OpIMul %int %x", "OpIMul has too few operands"),
        ("OpIMul %int %x %int_3", "OpIMul %int %x %y", "is used where it is not defined"),
        ("OpIMul %int %x %int_3", "OpCopyObject %int %product", "defined as itself"),
        ("OpIMul %int %x %int_3", "OpIMul %int %x %product", "undominated-use"),
        ("OpIMul %int %x %int_3", "OpDPdx %int %x", "OpDPdx is not supported (in `triple`"),
        ("OpName %out", "%late = OpExtInstImport \"GLSL.std.450\"\nOpName %out", "at the start"),
        ("; DECORATIONS", "OpDecorate %int_3 BuiltIn WorkDim", "a built-in that is no variable"),
        ("OpLoad %long3 %id", "OpLoad %int4 %id", "GlobalInvocationId as a `<4 x i32>` is not"),
        ("%product = ", "%x = ", "is defined twice"),
        ("OpReturnValue %product", "", "the last block has no terminator"),
        ("OpTypeInt 16 0", "OpTypeInt 4000000000 0", "an integer of 4000000000 bits"),
        ("OpTypeVector %int 4", "OpTypeVector %int 4000000000", "no vector of 4000000000"),
    ] {
        let build = build(&assemble(&edited(&text, old, new)), &[]);
        assert!(
            build.output.is_none() && messages(&build).contains(message),
            "{}",
            messages(&build)
        );
    }
    let words = assemble(&text);
    for (at, word, message) in [
        (0, 0, "magic number"),
        (1, 0x0001_0700, "SPIR-V 1.7 is not supported"),
        (1, 0x0002_0000, "SPIR-V 2.0 is not supported"),
        (3, u32::MAX, "id bound, 4294967295, is too large"),
        (3, 5, "beyond the header's id bound"),
        (5, 0, "a length of 0 (at word 5)"),
        (5, 0x0001_fffe, "65534 is not an opcode"),
    ] {
        let mut words = words.clone();
        words[at] = word;
        assert!(messages(&build(&words, &[])).contains(message), "{message}");
    }
}

/// No case can show this, as Debian's `spirv-as` lacks the capability.
#[test]
fn float_controls_leave_contraction_to_each_instruction() {
    let text = edited(&case("program"), "OpCapability Groups", "OpCapability FloatControls2");
    assert!(!output(&build(&assemble(&text), &[])).unwrap().contains("FP_CONTRACT"));
}

/// Not a case either, as Debian's `spirv-as` lacks most of these extensions.
#[test]
fn hints_change_nothing() {
    let module = |declarations: &str, hints: &str, scopes: &str, operands: &str| {
        format!(
            "OpCapability Kernel\nOpCapability Addresses\nOpCapability Linkage\n{declarations}
            OpMemoryModel Physical64 OpenCL
            OpDecorate %copy LinkageAttributes \"copy\" Export\n{hints}
            %void = OpTypeVoid\n%int = OpTypeInt 32 0
            %pointer = OpTypePointer CrossWorkgroup %int
            %type = OpTypeFunction %void %pointer %pointer
            %copy = OpFunction %void None %type
            %to = OpFunctionParameter %pointer\n%from = OpFunctionParameter %pointer
            %entry = OpLabel\n{scopes}
            %value = OpLoad %int %from {operands}
            OpStore %to %value {operands}
            OpCopyMemory %to %from {operands} Volatile|Aligned 1
            OpReturn\nOpFunctionEnd"
        )
    };
    let hinted = module(
        "OpCapability MemoryAccessAliasingINTEL\nOpCapability CacheControlsINTEL
        OpExtension \"SPV_INTEL_memory_access_aliasing\"\nOpExtension \"SPV_INTEL_cache_controls\"",
        "OpDecorate %from CacheControlLoadINTEL 0 1\nOpDecorateId %value NoAliasINTEL %list
        %domain = OpAliasDomainDeclINTEL",
        "%scope = OpAliasScopeDeclINTEL %domain\n%list = OpAliasScopeListDeclINTEL %scope",
        "Aligned|AliasScopeINTELMask|NoAliasINTELMask 2 %list %list",
    );
    let [plain, hinted] = [module("", "", "", "Aligned 2"), hinted].map(|text| {
        let build = build(&assemble(&text), &["--passes", "none"]);
        output(&build).unwrap_or_else(|| panic!("{}", messages(&build)))
    });
    assert!(plain.contains("align 2") && plain.contains("align 1"), "{plain}");
    assert_eq!(hinted, plain);
}

#[test]
fn a_few_words_cannot_make_a_huge_constant() {
    let mut text = case("program");
    let mut doubling =
        String::from("%t0 = OpTypeStruct %int\n%c0 = OpConstantComposite %t0 %int_1\n");
    for (inner, level) in (0..60).zip(1..) {
        doubling += &format!("%t{level} = OpTypeArray %t{inner} %int_2\n");
        doubling += &format!("%c{level} = OpConstantComposite %t{level} %c{inner} %c{inner}\n");
    }
    text = edited(&text, "%unary = ", &format!("{doubling}%unary = "));
    assert!(messages(&build(&assemble(&text), &[])).contains("parts is not supported"));
}

#[test]
fn forward_pointers_cannot_hide_deep_nesting() {
    let (mut arrays, mut pointers) = (String::from("%t0 = OpTypeStruct %int\n"), String::new());
    for (inner, level) in (0..200).zip(1..) {
        arrays += &format!("%t{level} = OpTypeArray %p{inner} %int_1\n");
        pointers += &format!("%p{inner} = OpTypePointer CrossWorkgroup %t{inner}\n");
    }
    let text = edited(&case("program"), "%unary = ", &format!("{arrays}{pointers}%unary = "));
    assert!(messages(&build(&assemble(&text), &[])).contains("more than 256 levels deep"));
}

#[test]
fn structs_linked_by_forward_pointers_have_a_limit() {
    let linked = |count: usize, last: &str| {
        let mut types = String::new();
        for (level, next) in (0..count).zip(1..) {
            types += &format!("%s{level} = OpTypeStruct %p{next}\n");
            types += &format!("%p{level} = OpTypePointer CrossWorkgroup %s{level}\n");
        }
        types += &format!("%p{count} = OpTypePointer CrossWorkgroup {last}\n%unary = ");
        build(&assemble(&edited(&case("program"), "%unary = ", &types)), &["--passes", "none"])
    };
    for last in ["%int", "%s0"] {
        let text = output(&linked(660, last)).unwrap();
        assert_eq!(messages(&compile(text, &["--passes", "none"])), "");
        let said = messages(&linked(670, last));
        assert!(said.contains("more than 2000 levels deep is not supported (at word"), "{said}");
    }
}

#[test]
fn diagnostics_have_a_line_or_else_a_word() {
    let text = edited(&case("program"), "OpIMul %int %x %int_3", "OpDPdx %int %x");
    let error = build(&assemble(&with_lines(&text, 7)), &[]).diagnostics.remove(0);
    let span = &error.place.span;
    assert_eq!((span.file.to_str(), span.line, span.column), (Some("k.cl"), 7, 5));
    assert_eq!(error.message, "OpDPdx is not supported");

    // One from a pass.
    let text = edited(
        &case("program"),
        "OpReturnValue %product",
        "OpMemoryBarrier %int_0 %all\nOpReturnValue %x",
    );
    let words = assemble(&edited(&text, "%unary = ", "%all = OpConstant %int 528\n%unary = "));
    let at = words.iter().position(|&word| word == 3 << 16 | 225).unwrap();
    let said = messages(&build(&words, &["--target-env", "opencl1.2"]));
    assert!(said.contains(&format!("used in 1.2 (in `triple`, at word {at})")), "{said}");
}

fn with_lines(text: &str, line: u32) -> String {
    let text = edited(text, "OpSource", "%file = OpString \"k.cl\"\nOpSource");
    let text = edited(&text, "%product =", &format!("OpLine %file {line} 5\n%product ="));
    edited(&text, "%tripled =", &format!("OpLine %file {} 1\n%tripled =", line + 10))
}

#[test]
fn specialisation_constants_are_checked() {
    let words = assemble(&case("specialised"));
    for (setting, message) in [
        ("9=1", "no specialisation constant 9"),
        ("1=4294967296", "cannot be `4294967296`"),
        ("1=-2147483649", "cannot be"),
        ("1=0.5", "cannot be"),
        ("2=2", "cannot be"),
        ("3=1e40", "cannot be"),
        ("3=one", "cannot be"),
    ] {
        let said = messages(&build(&words, &["--spec-constant", setting]));
        assert!(said.starts_with("invalid-spec-constant") && said.contains(message), "{said}");
    }
    let mut session = session(&["-O0"], 1);
    let defaults = output(&build_in(&mut session, &words)).unwrap();
    assert!(defaults.contains("global [5 x i32]") && defaults.contains("float 1.5"), "{defaults}");
    session.options_mut().spec_constants.insert(1, "0x10".into());
    assert!(output(&build_in(&mut session, &words)).unwrap().contains("global [17 x i32]"));
}

#[test]
fn an_edit_recompiles_its_function_and_at_most_the_callers() {
    let (text, mut session) = (with_lines(&case("program"), 7), session(&[], 2));
    let mut step = |text: &str, parsed: usize, recompiled: &[&str]| {
        let (words, fresh) = (assemble(text), build(&assemble(text), &[]));
        let build = build_in(&mut session, &words);
        assert_eq!((output(&build), messages(&build)), (output(&fresh), String::new()));
        assert_eq!(
            (build.stats.parsed, build.stats.recompiled),
            (parsed, Vec::from_iter(recompiled.iter().map(|name| name.to_string())))
        );
    };
    step(&text, 3, &["triple", "greet", "k"]);
    step(&text, 0, &[]);
    step(&with_lines(&case("program"), 70), 0, &[]);
    // This renumbers every id, and takes the names of the string and the struct for others.
    let text = edited(
        &text,
        "OpCapability Int8\n",
        "OpCapability Int8\n%new = OpExtInstImport \"NonSemantic.X\"\n",
    );
    let text =
        edited(&edited(&text, "\".str\"", "\".str.1\""), "\"struct.anon\"", "\"struct.anon.4\"");
    step(&text, 0, &[]);
    let text = edited(&text, "OpIMul %int %x %int_3", "OpIMul %int %x %int_2");
    step(&text, 1, &["triple", "k"]);
    let text = edited(&text, "OpConstant %char 72", "OpConstant %char 104");
    step(&text, 1, &["greet"]);
    step(&edited(&text, "; DECORATIONS", "OpDecorate %sum NoSignedWrap"), 1, &["k"]);
}

#[test]
fn the_command_line_takes_either_byte_order_under_any_name() {
    let (sandbox, words) = (Sandbox::new(), assemble(&case("program")));
    let swapped: Vec<u32> = words.iter().map(|word| word.swap_bytes()).collect();
    sandbox.write("in.spv", bytes(&words));
    sandbox.write("big-endian", bytes(&swapped));
    let expected = sandbox.run("compile in.spv").ok();
    assert!(expected.contains("define spir_kernel void @k("));
    assert_eq!(sandbox.run("compile big-endian").ok(), expected);
    let input = std::fs::File::open(sandbox.path("in.spv")).unwrap();
    assert_eq!(Ran::of(sandbox.command("compile -").stdin(input)).ok(), expected);
    sandbox.write("cut.spv", &bytes(&words)[..202]);
    sandbox.run("compile cut.spv").fails(1, "truncated");
    sandbox.write("empty.spv", "");
    sandbox.run("compile empty.spv").fails(1, "magic number");
}

#[cfg(unix)]
#[test]
fn watch_follows_a_module() {
    let (sandbox, text) = (Sandbox::new(), case("program"));
    sandbox.write("in.spv", bytes(&assemble(&text)));
    let mut watch = sandbox.watch("in.spv");
    assert_eq!(watch.next()["parsed"], json!(3));
    sandbox.save("in.spv", bytes(&assemble(&edited(&text, "%char 72", "%char 104"))));
    assert_eq!(watch.next()["recompiled"], json!(["greet"]));
}

#[test]
fn every_truncation_is_an_error() {
    let (words, mut session) = (assemble(&case("program")), session(&[], 1));
    // Before its entry point, the module is a valid empty library.
    let entry_point = words.iter().position(|word| word & 0xffff == 15 && word >> 16 > 2).unwrap();
    for length in (0..words.len()).filter(|&length| length != entry_point) {
        let build = build_in(&mut session, &words[..length]);
        assert!(messages(&build).starts_with("invalid-spirv"), "{length}: {}", messages(&build));
    }
}

/// One session sees all the damage, so that a stale result shows as well.
#[test]
fn damage_gives_an_error_or_valid_output() {
    cases().par_iter().for_each(|(name, text)| {
        let (whole, arguments) = (assemble(text), arguments(text));
        let mut session = session(&arguments, 1);
        // Most of what comes before is the same in every case.
        let first_function = whole.iter().position(|&word| word == 5 << 16 | 54).unwrap_or(0);
        for seed in seeds(40) {
            let (mut random, mut words) = (fastrand::Rng::with_seed(seed), whole.clone());
            for _ in 0..random.usize(1..3) {
                let first = if random.u8(..4) == 0 { 0 } else { first_function };
                let at = random.usize(first..words.len());
                words[at] = match random.u8(..6) {
                    0 => words[at] ^ 1 << random.u32(..32),
                    1 => words[at] & 0xffff_0000 | random.u32(..404),
                    2 => words[at].wrapping_add_signed(random.i32(-3..4)),
                    3 => words[random.usize(..words.len())],
                    4 => [0, 1, u32::MAX, 1 << 31][random.usize(..4)],
                    _ => random.u32(..whole[3]),
                };
            }
            let (case, fresh) = (format!("{name}, seed {seed}"), build(&words, &arguments));
            let build = build_in(&mut session, &words);
            assert_eq!(
                (output(&build), messages(&build)),
                (output(&fresh), messages(&fresh)),
                "{case}"
            );
            assert!(!messages(&build).contains("internal-error"), "{case}: {}", messages(&build));
            match output(&build).map(|text| compile(text, &["--passes", "none"])) {
                Some(again) => assert!(again.output.is_some(), "{case}: {}", messages(&again)),
                None => assert!(!build.diagnostics.is_empty(), "{case}"),
            }
        }
    });
}
