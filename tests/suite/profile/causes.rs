//! `--why` is exact.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use respin::Recipe;
use respin::internal::analysis::References;
use respin::internal::driver::{
    Canceller, Cause, Compiled, Engine, Fact, Goal, Input, IrText, Root, Stop,
};
use respin::internal::front::{Validity, llvm::Reader};
use respin::internal::ir::{Function, Module, Symbol, Variable};
use respin::internal::passes::{Context, Header, Kind, Needs, Part, Pass, Stage};
use respin::internal::workers::Workers;

use super::program;
use crate::incremental::program::Program;
use crate::incremental::{RECIPES, edits};
use crate::sandbox::{Sandbox, json_lines};
use crate::support::{self, seeds};

fn recipe(options: &str) -> Recipe {
    support::options(&options.split_whitespace().collect::<Vec<_>>()).recipe
}

fn input(text: &str) -> IrText {
    IrText { bytes: Arc::new(text.into()), hidden_lines: false }
}

fn recording(threads: usize) -> Engine {
    let mut engine = Engine::new(threads).unwrap();
    engine.record_causes();
    engine
}

/// The causes, and then the stops.
fn sentences(compiled: &Compiled) -> Vec<String> {
    let why = compiled.why.as_ref().unwrap();
    let causes = why.causes.iter().map(|(function, cause)| cause.sentence(*function));
    causes.chain(why.stops.iter().map(|(function, stop)| stop.sentence(*function))).collect()
}

#[track_caller]
fn check(before: (&str, &str), after: (&str, &str), expected: &[&str]) {
    let mut engine = recording(2);
    assert!(engine.build(&input(before.0), &recipe(before.1)).unwrap().output.is_some());
    assert_eq!(sentences(&engine.build(&input(after.0), &recipe(after.1)).unwrap()), expected);
}

#[test]
fn a_chain_leads_through_what_was_inlined() {
    check(
        (&program(3, 5), ""),
        (&program(4, 5), ""),
        &[
            "the body of `rot` changed",
            "`mix` inlines `rot`, whose body changed",
            "`k` inlines `mix`, which inlines `rot`, whose body changed",
        ],
    );
}

#[test]
fn an_edit_stops_at_a_summary_or_at_a_pass() {
    let old = program(3, 5);
    let stop =
        "`wide` changed, but not what its callers use: its memory effects and inlining summary";
    check((&old, ""), (&program(3, 7), ""), &["the body of `wide` changed", stop]);
    let spelled =
        |zero| old.replace("%r = shl i32 %x, 3", &format!("%y = {zero}\n  %r = shl i32 %y, 3"));
    check(
        (&spelled("add i32 %x, 0"), ""),
        (&spelled("or i32 %x, 0"), ""),
        &["the body of `rot` changed", "`rot` comes out of `simplify` as it did before"],
    );
    check((&old, ""), (&format!("; a comment\n{old}"), ""), &[]);
}

#[test]
fn summaries_variables_and_options_are_causes() {
    let old = program(3, 5) + "@g = global i32 0\n";
    let writes = old.replace("%r = mul", "store i32 1, ptr @g\n  %r = mul");
    let effects = "`k` uses the memory effects of `wide`, whose body changed";
    let stop = "`k` comes out of `simplify` as it did before";
    check((&old, ""), (&writes, ""), &["the body of `wide` changed", effects, stop]);

    let reads = |value| {
        format!(
            "@c = constant i32 {value}\ndefine i32 @f() {{\n  %v = load i32, ptr @c\n  ret i32 %v\n}}\n"
        )
    };
    let (one, two) = (reads(1), reads(2));
    check((&one, ""), (&two, ""), &["`f` refers to `c`, whose definition changed"]);
    check(
        (&one, "--passes sroa"),
        (&one, "--passes sroa,dce"),
        &["`f` depends on the list of passes (now with dce), which changed"],
    );
    check(
        (&one, ""),
        (&format!("{one}define void @g() {{\n  ret void\n}}\n"), ""),
        &["`g` is new"],
    );
}

#[test]
fn a_chain_leads_through_the_copies_for_address_spaces() {
    let module = |returned: &str| {
        format!(
            "target triple = \"spir64\"
            define internal spir_func GENERIC @pick(GENERIC %a, GENERIC %b) noinline {{
              store volatile i32 0, GENERIC %b
              ret GENERIC {returned}
            }}
            define spir_kernel void @k(ptr addrspace(1) %g, ptr addrspace(3) %l) {{
              %a = addrspacecast ptr addrspace(1) %g to GENERIC
              %b = addrspacecast ptr addrspace(3) %l to GENERIC
              %p = call spir_func GENERIC @pick(GENERIC %a, GENERIC %b)
              store i32 1, GENERIC %p
              ret void
            }}
            !opencl.ocl.version = !{{!0}}
            !0 = !{{i32 2, i32 0}}"
        )
        .replace("GENERIC", "ptr addrspace(4)")
    };
    let (old, new, lowers) = (module("%a"), module("%b"), "--target-env opencl1.2");
    let copy = "`pick.global.local` is a copy of `pick`, whose body changed";
    let summary = "`k` uses the pointer summary of `pick`, whose body changed";
    check((&old, lowers), (&new, lowers), &[copy, summary]);
    // The pipeline leaves `k` as it was, but the step after it does not: nothing has stopped.
    let effects = "`k` uses the memory effects of `pick`, whose body changed";
    check((&old, ""), (&new, ""), &["the body of `pick` changed", effects]);
}

#[test]
fn a_pass_that_panicked_is_a_cause() {
    let run = |function: &Function, _: &dyn Context| {
        assert!(function.name != "alone", "this pass is meant to panic");
        None
    };
    let pass = Pass {
        name: "faulty",
        aliases: &[],
        summary: "",
        kind: Kind::Lower,
        parts: vec![Part::Function(run)].leak(),
        needs: Needs::NOTHING,
    };
    let recipe = Recipe { passes: Some(vec![Box::leak(Box::new(pass))]), ..Recipe::default() };
    let mut engine = recording(1);
    engine.build(&input(&program(3, 5)), &recipe).unwrap();
    let again = sentences(&engine.build(&input(&program(4, 5)), &recipe).unwrap());
    assert_eq!(again, ["the body of `rot` changed", "`alone` made a pass panic"]);
}

#[test]
fn the_work_of_a_cancelled_build_is_explained_with_the_next() {
    static CANCELLER: Mutex<Option<Canceller>> = Mutex::new(None);
    let run = |_: &Function, context: &dyn Context| {
        CANCELLER.lock().unwrap().take().inspect(Canceller::cancel);
        context.poll();
        None
    };
    let pass = Pass {
        name: "cancels",
        aliases: &[],
        summary: "",
        kind: Kind::Lower,
        parts: vec![Part::Function(run)].leak(),
        needs: Needs::NOTHING,
    };
    let recipe = Recipe { passes: Some(vec![Box::leak(Box::new(pass))]), ..Recipe::default() };
    let mut engine = recording(1);
    engine.build(&input(&program(3, 5)), &recipe).unwrap();
    *CANCELLER.lock().unwrap() = Some(engine.canceller());
    assert!(engine.build(&input(&program(4, 5)), &recipe).is_err());
    engine.canceller().reset();
    let next = sentences(&engine.build(&input(&program(4, 7)), &recipe).unwrap());
    assert_eq!(next, ["the body of `rot` changed", "the body of `wide` changed"]);
}

#[test]
fn a_long_chain_is_shortened_in_words() {
    let chain = |value: u32| {
        let link = |n: u32| {
            format!("define i32 @f{}() {{\n  %r = call i32 @f{n}()\n  ret i32 %r\n}}\n", n + 1)
        };
        format!("define i32 @f0() {{\n  ret i32 {value}\n}}\n")
            + &String::from_iter((0..50).map(link))
    };
    let mut engine = recording(1);
    engine.build(&input(&chain(1)), &recipe("")).unwrap();
    let why = engine.build(&input(&chain(2)), &recipe("")).unwrap().why.unwrap();
    let (function, cause) = why.causes.last().unwrap();
    assert_eq!(cause.links().count(), 50);
    let end = "which inlines `f44`, which depends through 43 more on `f0`, whose body changed";
    assert!(cause.sentence(*function).ends_with(end), "{}", cause.sentence(*function));
}

#[test]
fn a_build_after_a_check_had_not_got_so_far() {
    let (mut engine, text) = (recording(1), input("define void @f() {\n  ret void\n}\n"));
    let checked =
        engine.run(&Input::LlvmText(text.clone()), &recipe(""), Goal::Diagnostics).unwrap();
    assert_eq!(sentences(&checked), ["`f` is in the first build"]);
    let built = engine.build(&text, &recipe("")).unwrap();
    assert_eq!(sentences(&built), ["`f` was not compiled this far before"]);
}

#[test]
fn watch_explains_each_build() {
    let sandbox = Sandbox::with(&[("in.ll", &program(3, 5))]);
    let mut watch = sandbox.watch("in.ll --why --message-format json");
    watch.next();
    sandbox.save("in.ll", program(4, 7));
    let stats = watch.next();
    assert!(watch.stop("INT").success());
    let lines = json_lines(&sandbox.read("stderr"));
    assert_eq!(lines[0]["why"]["recompiled"][0]["cause"], "first-build");
    let why = &lines[1]["why"];
    let names = why["recompiled"].as_array().unwrap().iter().map(|cause| &cause["function"]);
    assert!(names.eq(stats["recompiled"].as_array().unwrap()));
    let k = &why["recompiled"][3];
    assert_eq!(
        [&k["function"], &k["via"], &k["culprit"], &k["cause"]],
        ["k", "mix", "rot", "body"]
    );
    assert_eq!(why["stops"][0]["function"], "wide");

    let said = sandbox.run("compile in.ll -o out.ll --why").stderr;
    assert_eq!(
        said,
        "why in.ll: recompiled 5 functions: the first build\n  rot, mix, wide, k, alone\n"
    );
}

struct Serial;

impl Workers for Serial {
    fn map<T: Sync, R: Send>(&self, items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
        items.iter().map(job).collect()
    }
}

/// What the engine was given, as the test reads it for itself.
struct Version {
    module: Module,
    recipe: Recipe,
}

impl Version {
    fn function(&self, name: Symbol) -> Option<&Function> {
        self.module.functions.iter().map(|it| &*it.item).find(|it| it.name == name)
    }

    fn variable(&self, name: Symbol) -> Option<&Variable> {
        self.module.variables.iter().map(|it| &*it.item).find(|it| it.name == name)
    }

    fn has(&self, name: Symbol) -> bool {
        self.function(name).is_some() || self.variable(name).is_some()
    }

    fn is_lowered(&self) -> bool {
        matches!(self.recipe.stages(&self.module)[0], Stage::Module(..))
    }

    fn cycle(&self, name: Symbol) -> Option<Arc<[Symbol]>> {
        References::new(&self.module).cycles(self.module.functions.len()).remove(&name)
    }

    fn reaches(&self, from: Symbol, to: Symbol) -> bool {
        let functions = self.module.functions.iter().map(|it| it.item.name);
        let names: Vec<_> =
            functions.chain(self.module.variables.iter().map(|it| it.item.name)).collect();
        let roots = names.iter().position(|&name| name == from).into_iter();
        let is_reached = References::new(&self.module).reached_from(roots);
        names.iter().zip(is_reached).any(|(&name, is_reached)| is_reached && name == to)
    }
}

/// Whether the root of `cause` is a true difference between two versions.
fn is_real(cause: &Cause, old: &Version, new: &Version) -> bool {
    let differs = |part: &dyn Fn(&Version) -> String| part(old) != part(new);
    if let Root::Setting(words) = &cause.root {
        let lowering = |it: &Version| it.recipe.lowering.clone();
        let has_functions =
            |it: &Version| it.module.functions.iter().map(|f| f.item.clone()).collect::<Vec<_>>();
        return match &**words {
            words if words.starts_with("the list of passes") => {
                differs(&|it| format!("{:?}", it.recipe.stages(&it.module)))
            }
            words if words.starts_with("`--verify-each`") => {
                old.recipe.verify_each != new.recipe.verify_each
            }
            words if words.starts_with("`--") => lowering(old) != lowering(new),
            words
                if words.contains("shader")
                    || words.contains("phase")
                    || words.contains("implicit") =>
            {
                has_functions(old) != has_functions(new)
            }
            _ => old.module.target != new.module.target,
        };
    }
    let Some(name) = cause.culprit else { return false };
    let functions = old.function(name).zip(new.function(name));
    let is_any_different = || {
        let items =
            |it: &Version| it.module.functions.iter().map(|f| f.item.clone()).collect::<Vec<_>>();
        items(old) != items(new) || differs(&|it| format!("{:?}", it.module.variables))
    };
    match cause.root {
        Root::Added => !old.has(name) && new.has(name),
        Root::Removed => old.has(name) && !new.has(name),
        Root::Body => functions.is_some_and(|(old, new)| old != new),
        Root::Header => functions.is_some_and(|(old, new)| Header::of(old) != Header::of(new)),
        Root::Role => functions.is_some_and(|(old, new)| old.role != new.role),
        Root::Definition => {
            old.variable(name).zip(new.variable(name)).is_some_and(|it| it.0 != it.1)
        }
        Root::Cycle => old.cycle(name) != new.cycle(name) || new.is_lowered() && is_any_different(),
        // These follow from what other globals do.
        Root::Uses | Root::Program => is_any_different() || old.recipe != new.recipe,

        _ => false,
    }
}

#[test]
fn each_recompiled_function_and_no_other_has_a_chain_to_a_real_cause() {
    let mut seen = BTreeMap::new();
    seeds(24).for_each(|seed| edit_session(seed, &mut seen));
    for wanted in ["body", "added", "header", "setting", "Inlined", "Effects", "stop"] {
        assert!(seen.contains_key(wanted), "no `{wanted}` among {seen:?}");
    }
}

fn edit_session(seed: u64, seen: &mut BTreeMap<String, usize>) {
    let rng = &mut Rng::with_seed(seed);
    let mut program = Program::random(rng);
    let mut options = RECIPES[seed as usize % RECIPES.len()];
    let (mut engine, mut serial) = (recording(rng.usize(2..=4)), recording(1));
    let mut reader = Reader::new(None);
    // The last version that went through the whole pipeline, and those since.
    let (mut versions, mut is_warm) = (Vec::<Version>::new(), false);
    let mut history = Vec::new();
    for _ in 0..30 {
        history.push(match rng.u8(..16) {
            0 => {
                options = rng.choice(RECIPES).unwrap();
                options
            }
            1 => edits::cosmetic(&mut program, rng),
            _ => edits::real(&mut program, rng),
        });
        let (text, recipe) = (input(&program.text()), recipe(options));
        let compiled = engine.build(&text, &recipe).unwrap();
        let context = format!("seed {seed} with `{options}` after {history:?}");
        assert_eq!(
            sentences(&compiled),
            sentences(&serial.build(&text, &recipe).unwrap()),
            "{context}"
        );
        let why = compiled.why.as_ref().unwrap();
        let explained: Vec<_> = why.causes.iter().map(|entry| entry.0.to_string()).collect();
        assert_eq!(explained, compiled.recompiled, "{context}");

        let revision = reader.read(&text, false, &Serial);
        if revision.validity != Validity::Valid {
            continue;
        }
        let mut module = (*revision.module).clone();
        module.target.device = recipe.device.clone();
        versions.push(Version { module, recipe });
        let mut count = |what: &str| *seen.entry(what.into()).or_default() += 1;
        for (function, cause) in &why.causes {
            let context = format!("{}\n{context}", cause.sentence(*function));
            let is_true = match cause.root {
                Root::FirstBuild => !is_warm,
                Root::NotCompiledBefore => {
                    !is_warm || versions.len() > 2 || versions[1].is_lowered()
                }
                _ => versions.windows(2).any(|pair| is_real(cause, &pair[0], &pair[1])),
            };
            assert!(is_true, "{context}");
            count(cause.root.code());

            let mut from = Some(*function);
            for link in cause.links() {
                // Copies for 1.2, and the builtins that lowering calls, are not in the input.
                let known = |name: &Symbol| versions.iter().any(|version| version.has(*name));
                if let Some((from, to)) = from.filter(known).zip(link.subject.filter(known))
                    && !matches!(link.fact, Fact::Input | Fact::Original)
                {
                    assert!(versions.iter().any(|version| version.reaches(from, to)), "{context}");
                }
                from = link.subject;
                count(&format!("{:?}", link.fact));
            }
            assert_eq!(from, cause.culprit, "{context}");
        }
        let links = why.causes.iter().flat_map(|entry| entry.1.links());
        let passed: BTreeSet<_> = links
            .filter(|link| link.fact != Fact::Original)
            .filter_map(|link| link.subject)
            .collect();
        for (function, stop) in &why.stops {
            assert!(
                versions.len() > 2 || !passed.contains(function),
                "{}\n{context}",
                stop.sentence(*function)
            );
            count(if matches!(stop, Stop::SameAfter(_)) { "same" } else { "stop" });
        }
        if compiled.output.is_some() {
            (versions, is_warm) = (versions.split_off(versions.len() - 1), true);
        }
    }
}
