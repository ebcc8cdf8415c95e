//! Shaders as input: errors, incremental builds and damaged files.

use respin::internal::driver::Resources;
use respin::{Build, Canceller, Format, Options, Session};

use crate::files::case::{Case, cases};
use crate::spirv::assembler::{assemble, bytes};
use crate::support::{compile_shader, options, seeds};

const PROGRAM: &str = "; INCLUDE: fragment
; DECLARATIONS
OpName %triple \"triple\"
OpName %shade \"shade\"
%Pair = OpTypeStruct %int %float
%main = OpFunction %void None %_
%entry = OpLabel
  %n = OpLoad %int %in_int
  %tripled = OpFunctionCall %int %triple %n
  OpStore %out_int %tripled
  %shaded = OpFunctionCall %void %shade
  OpReturn
OpFunctionEnd
%triple = OpFunction %int None %_
%x = OpFunctionParameter %int
%start = OpLabel
  ; LINE
  %product = OpIMul %int %x %int_3
  OpReturnValue %product
OpFunctionEnd
%shade = OpFunction %void None %_
%first = OpLabel
  %place = OpAccessChain %_ptr_Uniform_float %uniforms %int_1
  %level = OpLoad %float %place
  %root = OpExtInst %float %glsl Sqrt %level
  OpStore %out_float %root
  OpReturn
OpFunctionEnd";

fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replace(old, new)
}

fn with_line(text: &str, line: u32) -> String {
    let text = edited(text, "; DECLARATIONS", "; DECLARATIONS\n%file = OpString \"a.frag\"");
    edited(&text, "; LINE", &format!("OpLine %file {line} 5"))
}

fn session(arguments: &[String], threads: usize) -> Session {
    let options = Options { threads, format: Format::SpirV, ..options(arguments) };
    Session::open("test.spv", options).unwrap()
}

fn build_in(session: &mut Session, words: &[u32]) -> Build {
    session.set_text("test.spv", bytes(words));
    session.build().unwrap()
}

fn build(words: &[u32]) -> Build {
    build_in(&mut session(&[], 1), words)
}

fn module_of(build: &Build) -> Option<Vec<u8>> {
    build.output.as_ref().map(|output| output.bytes().to_vec())
}

fn messages(build: &Build) -> String {
    build.diagnostics.iter().map(|own| format!("{}: {}\n", own.code, own.message)).collect()
}

#[test]
fn errors_name_their_cause_and_their_word() {
    let (product, declarations) = ("OpIMul %int %x %int_3", "; DECLARATIONS");
    for (old, new, message) in [
        (product, "OpIMul %int %x %nothing", "is not defined (in `triple`"),
        (product, "OpIMul %int %x %float_1", "`mul` mixes `i32` and `float`"),
        (product, "OpFMul %int %x %x", "OpFMul cannot make a `i32` of a `i32`"),
        (product, "OpIMul %int %x", "OpIMul has too few operands"),
        (product, "OpIMul %int %x %n", "is used where it is not defined"),
        (product, "OpIMul %int %x %product", "uses a value that is not defined there"),
        (product, "OpIMul %int %x %int", "has something else where it needs a value"),
        (product, "OpCompositeExtract %int %undef_Pair 2", "has no member 2"),
        (product, "OpSatConvertSToU %int %x", "is only for kernels"),
        (product, "OpVariable %int Function", "variable cannot have type `i32`"),
        ("OpReturnValue %product", "", "the last block has no terminator"),
        ("OpReturnValue %product", "OpBranch %x", "where it needs a label"),
        ("%triple %n", "%triple %n %n", "`triple` takes 1 arguments, not 2"),
        ("%uniforms %int_1", "%uniforms %int_9", "names no member"),
        ("%_ptr_Uniform_float", "%_ptr_Function_float", "changes the storage class"),
        ("Sqrt %level", "Sqrt %int_1", "has a `i32` where it needs a `float`"),
        ("Sqrt %level", "Sqrt %level %level", "Sqrt takes 1 operands, not 2"),
        (declarations, "OpMemberDecorate %Pair 2 Offset 0", "not a struct with a member 2"),
        (declarations, "OpDecorate %Pair Binding 0", "cannot have the decoration Binding"),
        (declarations, "OpDecorate %Pair !99", "has an unknown Decoration, 99"),
        (declarations, "OpExecutionMode %triple DepthReplacing", "is not an entry point"),
        (declarations, "%Empty = OpTypeArray %int %int_0", "an array has the length 0"),
        (declarations, "%odd = OpConstantComposite %v2int %int_1", "does not have 1 members"),
    ] {
        let build = build(&assemble(&edited(PROGRAM, old, new)));
        let said = messages(&build);
        let is_right = build.output.is_none() && said.contains(message) && said.contains("at word");
        assert!(is_right, "{new}: {said}");
    }
}

#[test]
fn an_error_stands_on_its_line() {
    let text = edited(&with_line(PROGRAM, 7), "%x %int_3", "%x %float_1");
    let error = build(&assemble(&text)).diagnostics.remove(0);
    let span = &error.place.span;
    assert_eq!((span.file.to_str(), span.line, span.column), (Some("a.frag"), 7, 5));
}

#[test]
fn a_few_words_cannot_make_a_huge_constant_or_a_deep_type() {
    let nested = |levels| {
        let mut text =
            String::from("%t0 = OpTypeStruct %int\n%c0 = OpConstantComposite %t0 %int_1\n");
        for (inner, level) in (0..levels).zip(1..) {
            text += &format!("%t{level} = OpTypeArray %t{inner} %int_2\n");
            text += &format!("%c{level} = OpConstantComposite %t{level} %c{inner} %c{inner}\n");
        }
        messages(&build(&assemble(&edited(PROGRAM, "; DECLARATIONS", &text))))
    };
    assert_eq!(nested(200), "");
    assert!(nested(300).contains("more than 256 levels deep"));
}

#[test]
fn an_edit_recompiles_its_function_and_at_most_the_callers() {
    let mut session = session(&[], 2);
    let mut step = |text: &str, parsed: usize, recompiled: &[&str]| {
        let words = assemble(text);
        let again = build_in(&mut session, &words);
        assert_eq!((module_of(&again), messages(&again)), (module_of(&build(&words)), "".into()));
        assert_eq!(again.stats.parsed, parsed);
        assert_eq!(again.stats.recompiled, recompiled);
    };
    step(PROGRAM, 3, &["main", "triple", "shade"]);
    step(&with_line(PROGRAM, 7), 0, &[]);
    step(&with_line(PROGRAM, 70), 0, &[]);
    // This renumbers every id.
    let more = "; DECLARATIONS\n%new = OpExtInstImport \"NonSemantic.X\"\n%New = OpTypeStruct %int";
    let text = edited(PROGRAM, "; DECLARATIONS", more);
    step(&text, 0, &[]);
    let text = edited(&text, "%x %int_3", "%x %int_5");
    step(&text, 1, &["main", "triple"]);
    let text = edited(&text, "; DECLARATIONS", "OpDecorate %root RelaxedPrecision");
    step(&text, 1, &["main", "shade"]);
}

#[test]
fn an_unknown_instruction_after_the_functions_stays_there() {
    let unknown = [2 << 16 | 60_000, 1_000_000];
    let build = build(&[&assemble(PROGRAM), &unknown[..]].concat());
    assert!(messages(&build).starts_with("unknown-spirv: the opcode 60000"));
    assert!(module_of(&build).unwrap().ends_with(&bytes(&unknown)));
}

#[test]
fn the_sessions_of_a_batch_share_equal_functions() {
    let resources = Resources::for_batch(1, None).unwrap();
    let parsed = |text: &str| {
        let options = Options { format: Format::SpirV, ..Options::default() };
        let mut session =
            Session::with("test.spv", options, resources.clone(), Canceller::default());
        let words = assemble(text);
        let shared = build_in(&mut session, &words);
        assert_eq!(module_of(&shared).unwrap(), module_of(&build(&words)).unwrap());
        shared.stats.parsed
    };
    assert_eq!(parsed(PROGRAM), 3);
    assert_eq!(parsed(&with_line(PROGRAM, 7)), 0);
    // The stencil is the same, but one of its ids means something else.
    assert_eq!(parsed(&edited(PROGRAM, "%x %int_3", "%x %int_5")), 1);
    assert_eq!(parsed(&edited(PROGRAM, "; DECLARATIONS", "OpDecorate %out_float Invariant")), 3);
}

#[test]
fn every_truncation_is_an_error() {
    let (words, mut session) = (assemble(PROGRAM), session(&[], 1));
    for length in 0..words.len() {
        let said = messages(&build_in(&mut session, &words[..length]));
        assert!(said.starts_with("invalid-spirv"), "{length}: {said}");
    }
}

#[test]
fn either_byte_order_gives_the_same_output() {
    let words = assemble(PROGRAM);
    let swapped: Vec<u32> = words.iter().map(|word| word.swap_bytes()).collect();
    assert_eq!(module_of(&build(&swapped)).unwrap(), module_of(&build(&words)).unwrap());
}

/// One session sees all the damage to a case, so that a stale result shows as well.
#[test]
fn damage_gives_an_error_or_output_that_can_be_read() {
    let check = |(index, case): (usize, &Case)| {
        let (whole, arguments) = (assemble(&case.text), case.arguments());
        let mut session = session(&arguments, 1);
        let mut rejected = 0;
        for seed in seeds(4) {
            let words = damaged(&whole, &mut fastrand::Rng::with_seed(seed << 16 | index as u64));
            let build = build_in(&mut session, &words);
            let said = messages(&build);
            let context = format!("{case:?}, seed {seed}: {said}");
            assert!(!said.contains("internal-error"), "{context}");
            let fresh = compile_shader(&bytes(&words), &arguments);
            assert_eq!(
                (module_of(&build), &said),
                (module_of(&fresh), &messages(&fresh)),
                "{context}"
            );
            let Some(module) = module_of(&build) else {
                assert!(build.diagnostics.iter().any(|it| it.is_error()), "{context}");
                rejected += 1;
                continue;
            };
            let again = compile_shader(&module, &["--passes", "none"]);
            // What is copied as it is has not been checked.
            assert!(
                again.output.is_some() || said.contains("unknown-spirv"),
                "{context}{}",
                messages(&again)
            );
        }
        rejected
    };
    let rejected: usize = cases("shaders").iter().enumerate().map(check).sum();
    assert!(rejected > 0, "no damage was noticed");
}

/// The module with one instruction dropped, moved or changed in one word.
fn damaged(whole: &[u32], random: &mut fastrand::Rng) -> Vec<u32> {
    let (header, mut rest) = whole.split_at(5);
    let mut code: Vec<Vec<u32>> = Vec::new();
    while let Some(first) = rest.first() {
        // Some cases are damaged already.
        let length = ((first >> 16) as usize).clamp(1, rest.len());
        code.extend(rest.split_off(..length).map(<[u32]>::to_vec));
    }
    let chosen = random.usize(..code.len());
    let (first, length) = (code[chosen][0], code[chosen].len());
    let at = random.usize(..length);
    match random.u8(..8) {
        0 => _ = code.remove(chosen),
        1 => {
            let moved = code.remove(chosen);
            code.insert(random.usize(..=code.len()), moved);
        }
        2 => code[chosen][0] = first & 0xffff_0000 | random.u32(..404),
        3 => code[chosen][at] ^= 1 << random.u32(..32),
        4 => code[chosen][at] = [0, 1, u32::MAX, 1 << 31][random.usize(..4)],
        5 => code[chosen][at] = random.u32(..header[3]),
        // The same operand of another such instruction often fits, and so gets past the reader.
        _ => {
            let alike: Vec<u32> =
                code.iter().filter(|it| it[0] == first).map(|it| it[at]).collect();
            code[chosen][at] = alike[random.usize(..alike.len())];
        }
    }
    [header, &code.concat()].concat()
}
