//! After any edits of the source, output and diagnostics are those of a fresh compile.

use fastrand::Rng;
use respin::internal::diagnostic::INTERNAL_ERROR;
use respin::internal::driver::Resources;
use respin::{Build, Canceller, Session};

use super::{HEADER, MAIN, compile, options};
use crate::support::{output, seeds};

const EDITS: usize = 80;

/// In these texts, `«a¦b»` is a choice. Those that start with `✗` are mistakes.
const HEADER_TEXT: &str = "«#pragma once¦#pragma once\n\n¦#pragma once\n#warning old»
#define SCALE «2¦3¦(1 + 2)¦OFFSET¦__LINE__¦✗(1 +»
«#define OFFSET 1¦#define OFFSET 7¦enum { OFFSET = 4 };¦constant int OFFSET = 5;¦✗»
#define APPLY(f, ...) «f(__VA_ARGS__)¦f(__VA_ARGS__ + 1)¦-f(__VA_ARGS__)¦✗f(__VA_ARGS__, 0)»
#define JOIN(a, b) «a ## b¦b ## a»
«¦¦¦#define FAST¦#define OPEN {¦#define NEXT __COUNTER__»
typedef «int¦uint¦float¦long¦short¦✗nothing» number;
«¦¦#pragma pack(1)¦#pragma OPENCL FP_CONTRACT OFF»
«¦typedef struct { char unused; } *other;¦struct { int unused; };»
struct inner { «char tag;¦long tag;¦char tag, more[9];¦✗int tab;» };
typedef «struct¦union» { «¦char first;¦float4 first;» number value; struct inner inner; } item;
typedef enum { LOW«¦ = 3¦ = -1», HIGH } level;
«¦¦#pragma pack(push, 2)¦#pragma clang diagnostic push¦constant int count = __COUNTER__;¦#pragma push_macro(\"SCALE\")»
kernel void in_header(global int *out) { out[0] = «1¦1 / 0¦OFFSET¦__LINE__»; }
static int unsure(int x) { «return x;¦if (x) return 1;» }
constant int ab = «1¦2», ba[] = {«3¦3, 4»};
«static¦static inline¦¦__attribute__((overloadable))» number scaled(«number¦int» x) {
  «¦\n\n¦int unset; x += unset;¦x += 1 / 0;¦✗x +;¦✗#error stop»
  return x * SCALE«¦ + 1¦ + x * x¦ + __LINE__»;
}
";

const PREAMBLE: &str = r#"«¦\n¦/* a comment */¦#line 100¦#line 7 "other.cl"¦#define FAST¦int early(void) { return 1 / 0; }»
#if «1¦1 + 1¦!defined(SLOW)»
#include «"sub/header.h"¦"sub/../sub/header.h"¦✗"missing.h"»
«#endif¦#else\n#endif¦#pragma pack(pop)\n#endif¦✗»
«¦¦#pragma pop_macro("SCALE")¦constant int more = __COUNTER__;¦#if __has_include("other.h")\n#warning found\n#endif»
«¦¦kernel __attribute__((work_group_size_hint(4, 1, 1))) void in_header(global int *out);»
«¦¦int calls_unsure(void) { return unsure(1); }»
«¦#include "sub/header.h"¦#undef SCALE\n#define SCALE 9¦#define SCALE 9»
«¦¦#pragma clang diagnostic ignored "-Wdivision-by-zero"¦#define min max»
«¦¦constant int line = __LINE__;¦#define value inner.tag»
«int¦static int¦__attribute__((noinline)) int» helper(global item *p);
kernel void second(global item *p);
"#;

/// These may stand in any order.
const FUNCTIONS: [&str; 5] = [
    "int helper(global item *«p¦p¦✗q»)«¦\n» {
  «¦\n¦int kept[2] = {1, 2};¦struct inner { int tag; };¦typedef char number;¦✗}¦✗{¦✗/*»
#if «defined(FAST)¦SCALE > 2¦0»
  return p->value«¦ + 1¦ + sizeof(struct inner)»;
#else
  return p[1].inner.tag + (number)«1¦300¦HIGH¦sizeof(JOIN(b, a))»;
«#endif¦#endif¦#endif\n#undef FAST¦✗»
}",
    "kernel «¦__attribute__((reqd_work_group_size(8, 1, 1)))» void first(global int *out, global item *p) {
  «¦int unused;¦local int tile[4]; tile[0] = 1;¦printf(\"one\");¦printf(\"%s\", __FILE__);¦✗outt[0] = 1;»
  out[0] = min(out[1], (int)APPLY(scaled, out[2]))«¦ + helper(p)¦ + __LINE__¦ + (level)out[3] / 2»;
  «¦second(p);¦if (get_local_id(0))\n barrier(CLK_LOCAL_MEM_FENCE);»
}",
    "kernel void second(global item *p) {«¦ ¦\n\n»
  «¦printf(\"two\");¦p[2] = p[3];¦int small[2]; p->value = small[2];¦✗p->vaule = 1;»
«¦#pragma unroll¦#pragma unroll OFFSET¦#define LATE 1»
  for (int i = 0; i < «2¦OFFSET¦sizeof(item)»; i++) p[i].value = p[i].value * p[4].value + «1¦__LINE__»;
}",
    "static int idle(int x) { «return x;¦return x + OFFSET;¦x++;¦\nreturn 1 / 0;¦✗return y;» }",
    "«¦constant int table[] = {OFFSET, sizeof(item)};¦int later(void) { int unset; return unset; }¦✗int broken = ;»",
];

/// What is typed anywhere, and taken back with the next edit.
const KEYSTROKES: &[&str] = &[" ", "\n", "x", "1", ";", "{", "}", "(", "\"", "/*", "//", "#", "\\"];

const RECIPES: &[&str] = &["-O0", "-O0 -- -Wall", "-O0 -D FAST", "-O0 -cl-std=CL1.2", "-O1"];

/// A stretch of text, with the alternatives that it has.
struct Piece {
    alternatives: Vec<String>,
    chosen: usize,
}

impl Piece {
    fn is_mistake(&self) -> bool {
        self.alternatives[self.chosen].starts_with('✗')
    }
}

fn pieces(template: &str) -> Vec<Piece> {
    let piece = |text: &str| Piece {
        alternatives: text.split('¦').map(|it| it.replace("\\n", "\n")).collect(),
        chosen: 0,
    };
    template.split(['«', '»']).map(piece).collect()
}

fn text_of(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.alternatives[piece.chosen].trim_start_matches('✗')).collect()
}

pub struct Program {
    header: Vec<Piece>,
    preamble: Vec<Piece>,
    functions: Vec<Vec<Piece>>,
}

impl Default for Program {
    fn default() -> Program {
        Program {
            header: pieces(HEADER_TEXT),
            preamble: pieces(PREAMBLE),
            functions: FUNCTIONS.map(pieces).into(),
        }
    }
}

impl Program {
    pub fn edit(&mut self, rng: &mut Rng) {
        if rng.usize(..12) == 0 {
            return rng.shuffle(&mut self.functions);
        }
        let all = self.functions.iter_mut().chain([&mut self.header, &mut self.preamble]).flatten();
        let mut choices: Vec<&mut Piece> = all.filter(|it| it.alternatives.len() > 1).collect();
        let mended =
            choices.iter().position(|piece| piece.is_mistake()).filter(|_| rng.u8(..4) > 0);
        let index = mended.unwrap_or_else(|| rng.usize(..choices.len()));
        let piece = &mut choices[index];
        piece.chosen =
            (piece.chosen + rng.usize(1..piece.alternatives.len())) % piece.alternatives.len();
    }

    /// The main file and the header.
    pub fn texts(&self) -> [String; 2] {
        let functions: Vec<String> = self.functions.iter().map(|it| text_of(it)).collect();
        [text_of(&self.preamble) + &functions.join("\n"), text_of(&self.header)]
    }
}

#[track_caller]
pub fn assert_alike(build: &Build, fresh: &Build, context: &str) {
    assert_eq!(build.diagnostics, fresh.diagnostics, "{context}");
    assert_eq!(output(build), output(fresh), "{context}");
    assert!(build.dependencies.paths().eq(fresh.dependencies.paths()), "{context}");
    let fault = build.diagnostics.iter().find(|it| it.code == INTERNAL_ERROR);
    assert_eq!(fault, None, "{context}");
}

#[test]
fn edits_give_what_a_fresh_compile_gives() {
    let (mut succeeded, mut failed, mut partly_reused) = (0, 0, 0);
    for seed in seeds(4) {
        let mut rng = Rng::with_seed(seed);
        let mut program = Program::default();
        let (mut recipe, threads) = (RECIPES[0], rng.usize(1..4));
        let mut session = Session::open(MAIN, options(recipe, threads)).unwrap();
        for step in 0..EDITS {
            let kind = rng.usize(..20);
            if kind == 0 {
                recipe = rng.choice(RECIPES).unwrap();
                *session.options_mut() = options(recipe, threads);
            } else if kind > 3 {
                program.edit(&mut rng);
            }
            let mut texts = program.texts();
            if (1..=3).contains(&kind) {
                let text = &mut texts[rng.usize(..2)];
                text.insert_str(rng.usize(..=text.len()), rng.choice(KEYSTROKES).unwrap());
            }
            let [main, header] = texts;
            session.set_text(MAIN, &*main);
            session.set_text(HEADER, &*header);
            if rng.usize(..4) == 0 {
                session.check().unwrap();
            }
            let (build, fresh) = (session.build().unwrap(), compile(&*main, &*header, recipe));
            let context = format!("seed {seed}, edit {step}, `{recipe}`:\n{header}\n{main}");
            assert_alike(&build, &fresh, &context);
            succeeded += usize::from(build.output.is_some());
            failed += usize::from(build.output.is_none());
            partly_reused += usize::from((1..fresh.stats.parsed).contains(&build.stats.parsed));
        }
    }
    let counts = [succeeded, failed, partly_reused];
    assert!(counts.iter().all(|&count| count >= 20), "the edits reach too little: {counts:?}");
}

#[test]
fn the_modules_of_a_batch_give_what_each_gives_alone() {
    let mut partly_shared = 0;
    for seed in seeds(1) {
        let mut rng = Rng::with_seed(seed);
        let mut program = Program::default();
        let resources = Resources::for_batch(rng.usize(1..4), None).unwrap();
        for module in 0..EDITS {
            program.edit(&mut rng);
            let [main, header] = program.texts();
            let recipe = rng.choice(RECIPES).unwrap();
            let mut session =
                Session::with(MAIN, options(recipe, 1), resources.clone(), Canceller::default());
            session.set_text(MAIN, &*main);
            session.set_text(HEADER, &*header);
            let (build, alone) = (session.build().unwrap(), compile(&*main, &*header, recipe));
            let context = format!("seed {seed}, module {module}, `{recipe}`:\n{header}\n{main}");
            assert_alike(&build, &alone, &context);
            partly_shared += usize::from(build.stats.parsed < alone.stats.parsed);
        }
    }
    assert!(partly_shared >= 20, "only {partly_shared} modules shared a body");
}

/// Builds each version of the main file in one session, and returns how many bodies each parsed.
fn parsed_in_turn<const N: usize>(versions: [&str; N], header: &str) -> [usize; N] {
    let mut session = Session::open(MAIN, options("-O0", 1)).unwrap();
    session.set_text(HEADER, header);
    versions.map(|main| {
        session.set_text(MAIN, main);
        let build = session.build().unwrap();
        assert_alike(&build, &compile(main, header, "-O0"), main);
        build.stats.parsed
    })
}

#[test]
fn a_header_is_kept_with_its_warnings_while_the_text_after_it_changes() {
    let versions = [
        "#include \"sub/header.h\"\nint f(void) { return 1; }",
        "#include \"sub/header.h\"\nint f(void) { return 2; }",
        "#include \"sub/header.h\"\n#define N 1\nint f(void) { return 2; }",
        "\n#include \"sub/header.h\"\n#define N 1\nint f(void) { return 2; }",
    ];
    assert_eq!(parsed_in_turn(versions, "int warns(void) { return 1 / 0; }"), [2, 1, 0, 1]);
}

#[test]
fn code_that_is_no_longer_needed_leaves_no_message() {
    let functions = "static int user(void) { int scale(int); return scale(1); }
float scale(float x) { return x; }
";
    let with = |last: &str| format!("{functions}{last}");
    let called = with("int caller(void) { return user(); }");
    parsed_in_turn([&called, functions, &called, &with("int broken = ;")], "");
}

#[test]
fn text_that_joins_an_include_is_seen() {
    let include = "#include \"sub/header.h\"";
    let joined = format!("{include} constant int x = 1;\n");
    parsed_in_turn([include, &joined, &format!("{include}\n"), &joined], "");
}

#[test]
fn a_file_that_includes_itself_is_read_again() {
    let text = |value: u8| {
        format!(
            "#ifndef AGAIN\n#define AGAIN\n#include \"main.cl\"\n#else\nconstant int x = {value};\n#endif"
        )
    };
    parsed_in_turn([&text(1), &text(2)], "");
}

#[test]
fn a_parameter_from_another_file_keeps_its_place() {
    let text = |body| format!("void f(\n#include \"sub/header.h\"\n) {{ {body} }}\n");
    let mut session = Session::open(MAIN, options("", 1)).unwrap();
    session.set_text(HEADER, "int x");
    for body in ["", "int x;"] {
        session.set_text(MAIN, text(body));
        let fresh = compile(text(body), "int x", "");
        assert_eq!(session.build().unwrap().diagnostics, fresh.diagnostics);
    }
}
