//! The simplifier's rules and the constant folder, against the reference evaluator.

pub mod capabilities;
mod folding;
mod intervals;
mod known_bits;
mod loads;
mod mutate;
mod notation;
mod walk;

use std::collections::BTreeMap;
use std::path::Path;

use fastrand::Rng;
use respin::internal::ir::*;
use respin::internal::passes::optimize::rules::Rule;

use self::notation::{Setting, Tree};
use crate::evaluator::{self, Machine, Reading, Val};
use crate::support::seeds;

/// A line `Rule [setting...]: before => after` of a file in `testdata/rules`.
struct Example {
    place: String,
    /// `None` if no rule may fire.
    rule: Option<Rule>,
    setting: Setting,
    before: Tree,
    after: String,
}

fn examples() -> Vec<Example> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/rules");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut examples = Vec::new();
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        for (number, line) in (1..).zip(text.lines()) {
            if !line.is_empty() && !line.starts_with(';') {
                examples.push(parse_example(line, format!("{}:{number}", path.display())));
            }
        }
    }
    examples
}

fn parse_example(line: &str, place: String) -> Example {
    let (label, rest) = line.split_once(": ").expect(&place);
    let (before, after) = rest.split_once(" => ").unwrap_or((rest, ""));
    let mut words = label.split(' ');
    let name = words.next().unwrap();
    let rule = Rule::ALL.iter().copied().find(|rule| format!("{rule:?}") == name);
    assert!(rule.is_some() || name == "Unchanged", "{place}: no rule is called {name}");
    let mut setting = Setting::default();
    for word in words {
        match word.split_once('=') {
            None if word == "typed" => setting.target.typed_pointers = true,
            None if word == "limited" => setting.target.narrow_to(capabilities::LEAST),
            None if word == "tiny" => setting.widths = [2, 8, 16],
            None if word == "vectors" => setting.lanes = Some(2),
            None => setting.attributes = setting.attributes.with(Attribute::flag(word)),
            Some((name, value)) => {
                let value = AttributeValue::String(Symbol::new(value));
                setting.attributes =
                    setting.attributes.with(Attribute { name: Symbol::new(name), value });
            }
        }
    }
    Example { place, rule, setting, before: Tree::parse(before), after: after.into() }
}

/// Every input if there are at most `limit`, or else edge and random ones; then some that are
/// partly poison or `undef`.
fn inputs(function: &Function, limit: u64, rng: &mut Rng) -> Vec<Vec<Val>> {
    let (params, promises) = (function.signature.params(), &function.signature.param_attributes);
    let make = |scalar: &mut dyn FnMut(Type, bool) -> Val| -> Vec<Val> {
        let params = params.iter().zip(promises);
        params
            .map(|(&ty, promise)| evaluator::fill(ty, &mut |ty| scalar(ty, promise.is_empty())))
            .collect()
    };
    let mut total = 0;
    make(&mut |ty, _| {
        total += evaluator::width(ty);
        Val::Poison
    });
    let mut all = Vec::new();
    if total <= limit.ilog2() {
        for mut rest in 0..1u64 << total {
            all.push(make(&mut |ty, _| {
                let bits = rest % (1 << evaluator::width(ty));
                rest >>= evaluator::width(ty);
                Val::Bits(bits)
            }));
        }
    } else {
        all.extend(
            (0..limit / 8).map(|_| make(&mut |ty, _| Val::Bits(evaluator::interesting(ty, rng)))),
        );
    }
    all.extend((0..limit / 32).map(|_| {
        make(&mut |ty, may_be_undefined| match rng.u8(..4) {
            0 if may_be_undefined => Val::Poison,
            1 if may_be_undefined && evaluator::width(ty) <= 2 => Val::Undef,
            _ => Val::Bits(evaluator::interesting(ty, rng)),
        })
    }));
    all
}

fn has_poison(value: &Val) -> bool {
    match value {
        Val::List(members) => members.iter().any(has_poison),
        _ => *value == Val::Poison,
    }
}

/// The flags that LLVM 14 lacks.
fn new_flags(function: &Function) -> Flags {
    let flags = |inst: InstId| match function[inst].op {
        Op::Cast(_) | Op::ICmp(_) | Op::Binary(BinaryOp::Or) => function[inst].flags,
        Op::Gep(_) => function[inst].flags - Flags::INBOUNDS,
        _ => Flags::empty(),
    };
    function.inst_ids().map(flags).collect()
}

struct Checked {
    result: Tree,
    fired: Vec<Rule>,
    /// On how many inputs the evaluator could compare the two functions.
    decided: usize,
}

/// Simplifies an expression, unless it is ill-typed, and checks all that the rules promise.
fn check(
    tree: &Tree,
    setting: &Setting,
    limit: u64,
    rng: &mut Rng,
) -> Result<Option<Checked>, String> {
    let Some((before, names)) = notation::build(tree, setting) else { return Ok(None) };
    let (after, fired) = walk::simplify(&before, &setting.target);
    let result = notation::show(&after, &names, setting);
    let fail = |why: String| {
        let Setting { widths, lanes, .. } = setting;
        Err(format!(
            "{tree} => {result}\n  widths {widths:?}, lanes {lanes:?}, by {fired:?}: {why}"
        ))
    };
    if let Some(error) = respin::internal::verify::function(&after, &setting.target).first() {
        return fail(error.message.to_string());
    }
    if let Some(lack) = capabilities::introduced(&before, &after, &setting.target) {
        return fail(format!("the target lacks {lack}"));
    }
    // Only this rule pays for a right result with an instruction.
    let shields = fired.iter().filter(|&&rule| rule == Rule::PoisonBeforeCast).count();
    if after.inst_count() > before.inst_count() + shields {
        return fail("there are more instructions".into());
    }
    if !new_flags(&before).contains(new_flags(&after)) {
        return fail("LLVM 14 lacks a flag".into());
    }
    // OpenCL C has no poison, and LLVM's readings cover the lanes that a mask leaves open.
    let has_open_value = ["undef", "poison"].iter().any(|word| tree.to_string().contains(word));
    let readings = [Reading::Llvm, Reading::OldLlvm, Reading::OpenCl];
    let mut decided = 0;
    for input in if fired.is_empty() { Vec::new() } else { inputs(&before, limit, rng) } {
        let is_opencl = !has_open_value && !input.iter().any(has_poison);
        let reading = readings[rng.usize(..if is_opencl { 3 } else { 2 })];
        let machine = Machine { layout: &setting.target.layout, reading };
        match evaluator::refines(machine, &before, &after, &input) {
            Some(false) => {
                return fail(format!("no refinement in {reading:?} for {names:?} = {input:x?}"));
            }
            verdict => decided += usize::from(verdict.is_some()),
        }
    }
    Ok(Some(Checked { result, fired, decided }))
}

#[test]
fn each_example_gives_its_result_by_its_rule() {
    let mut failures = Vec::new();
    for Example { place, rule, setting, before, after } in examples() {
        let failure = match check(&before, &setting, 512, &mut Rng::with_seed(0)) {
            Err(failure) => failure,
            Ok(None) => "it is ill-typed".into(),
            Ok(Some(Checked { result, fired, .. })) => match rule {
                None if fired.is_empty() => continue,
                Some(rule) if fired.contains(&rule) && result.to_string() == after => continue,
                Some(rule) if fired.contains(&rule) => format!("it gives {result}"),
                _ => format!("{fired:?} fired, and gave {result}"),
            },
        };
        failures.push(format!("{place}: {failure}"));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn each_rule_has_an_example() {
    let examples = examples();
    let lacks = |rule: &&Rule| examples.iter().all(|example| example.rule != Some(**rule));
    assert_eq!(Rule::ALL.iter().filter(lacks).collect::<Vec<_>>(), [] as [&Rule; 0]);
}

#[test]
fn debug_records_change_nothing() {
    for Example { place, setting, before, .. } in examples() {
        let [plain, described] = [false, true].map(|debug| {
            let (function, _) =
                notation::build(&before, &Setting { debug, ..setting.clone() }).unwrap();
            walk::simplify(&function, &setting.target)
        });
        assert!(plain == described, "{place}");
    }
}

#[test]
fn rules_refine_random_variants_of_the_examples() {
    let examples = examples();
    // The evaluator knows only some of what these flags allow.
    let is_loose =
        |tree: &Tree| ["reassoc", "arcp"].iter().any(|flag| tree.to_string().contains(flag));
    let trees: Vec<&Tree> =
        examples.iter().map(|e| &e.before).filter(|tree| !is_loose(tree)).collect();
    let mut checked: BTreeMap<Rule, usize> = Rule::ALL.iter().map(|&rule| (rule, 0)).collect();
    let mut failures = Vec::new();
    let seeds = seeds(12);
    for seed in seeds.clone() {
        let rng = &mut Rng::with_seed(seed);
        for example in &examples {
            let (mut tree, mut setting) = (example.before.clone(), example.setting.clone());
            // Some rules need exact widths and constants, so the first round keeps them.
            if seed != seeds.start && !is_loose(&tree) {
                setting = mutate::setting(&setting, rng);
                for _ in 0..rng.u32(..5) {
                    let mutant = mutate::mutate(&tree, &trees, &setting, rng);
                    if notation::build(&mutant, &setting).is_some() {
                        tree = mutant;
                    }
                }
            }
            match check(&tree, &setting, 256, rng) {
                Ok(Some(Checked { fired, decided: 1.., .. })) => {
                    fired.iter().for_each(|rule| *checked.get_mut(rule).unwrap() += 1);
                }
                Ok(_) => {}
                Err(failure) => failures.push(format!("seed {seed}: {failure}")),
            }
        }
    }
    failures.sort_by_key(String::len);
    let shortest = &failures[..failures.len().min(25)];
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), shortest.join("\n"));
    checked.retain(|_, count| *count == 0);
    assert!(checked.is_empty(), "never checked: {:?}", checked.keys());
}
