//! Each overload that PoCL has gives the same values from respin's SPIR-V as from source.
//!
//! One kernel calls many overloads. Each work-item takes its arguments from tables of edge values,
//! and has a slot of its own for each result and for the memory behind each pointer.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use regex::Regex;

use super::numbers::{Domain, Kind, Numeric, Scalar, bits};
use super::{constant_argument, overloads};
use crate::header::{Header, Overload};
use crate::host::Runtime;
use crate::support::*;

const ITEMS: usize = 256;
const GROUP: usize = 8;
/// The most that a builtin has.
const PARAMS: usize = 5;
const LANES: usize = 16;
/// The bytes behind a pointer: two of the widest vectors.
const MEMORY: usize = 256;

/// What PoCL's CPU device lacks, and what leaves nothing to compare.
const NOT_RUN: &str = "^(bitfield_|bit_reverse|dot_|clock_|prefetch|printf|get_sub_group_.._mask|\
    sub_group_(non_uniform|clustered|ballot|inverse|elect|rotate|broadcast_first|shuffle_(up|down)))|\
    barrier|fence";

#[test]
fn the_builtins_of_1_2_give_the_same_values() {
    check_values("CL1.2", sample(runnable("CL1.2"), 13), 150);
}

#[test]
fn the_builtins_of_3_0_give_the_same_values() {
    let old: HashSet<Overload> = runnable("CL1.2").into_iter().collect();
    let new = runnable("CL3.0").into_iter().filter(|overload| !old.contains(overload));
    let (collectives, others): (Vec<_>, Vec<_>) = new.partition(is_collective);
    check_values("CL3.0", sample(others, 7), 150);
    // PoCL's time grows steeply with the number of barriers in a kernel.
    check_values("CL3.0", sample(collectives, 7), 12);
}

fn is_collective(overload: &Overload) -> bool {
    overload.name.starts_with("work_group_") || overload.name.starts_with("sub_group_")
}

fn is_vote(overload: &Overload) -> bool {
    overload.name.ends_with("group_all") || overload.name.ends_with("group_any")
}

fn runnable(standard: &'static str) -> Vec<Overload> {
    let not_run = Regex::new(NOT_RUN).unwrap();
    let mut overloads = overloads(Header { clang: 22, triple: "spir64", standard });
    overloads.retain(|overload| !not_run.is_match(&overload.name) && has_pocl_s_types(overload));
    overloads
}

fn has_pocl_s_types(overload: &Overload) -> bool {
    let is_number = |ty: &str| Parameter::of(ty).is_some_and(|it| pocl_has(overload, &it));
    let has_result = ["void", "bool"].contains(&&*overload.result) || is_number(&overload.result);
    let mut params = overload.params.iter().enumerate();
    has_result && params.all(|(at, ty)| constant_argument(overload, at).is_some() || is_number(ty))
}

fn pocl_has(overload: &Overload, parameter: &Parameter) -> bool {
    let Numeric { scalar, lanes } = parameter.numeric;
    if parameter.name.contains("half") {
        // Only as a format in memory.
        return overload.name.contains("_half") && parameter.space.is_some();
    }
    if overload.name.starts_with("atomic_compare_exchange") && !parameter.name.contains("atomic") {
        // The expected value is in private memory.
        return !matches!(parameter.space, Some("__global" | "__local"));
    }
    if is_collective(overload) {
        return lanes == 1 && scalar.bytes >= 4;
    }
    overload.name != "dot" || scalar.kind == Kind::Float
}

/// A number, or a pointer to one.
struct Parameter<'a> {
    /// Of the number's type.
    name: &'a str,
    numeric: Numeric,
    /// The address space, if it is a pointer.
    space: Option<&'a str>,
}

impl Parameter<'_> {
    fn of(ty: &str) -> Option<Parameter<'_>> {
        let (value, is_pointer) = ty.split_once(" *").map_or((ty, false), |(it, _)| (it, true));
        let mut words = value.rsplit(' ');
        let name = words.next()?;
        let space = words.next().filter(|_| is_pointer);
        Some(Parameter { name, numeric: Numeric::named(name)?, space })
    }
}

fn check_values(standard: &str, overloads: Vec<Overload>, in_a_kernel: usize) {
    let folder = scratch();
    let profile = Runtime::Pocl.save_profile(folder.path());
    let firsts: Vec<usize> = (0..overloads.len()).step_by(in_a_kernel).collect();
    for_each(&firsts, |&first| {
        let mut kernel = Kernel::new(first as u64);
        for overload in overloads.iter().skip(first).take(in_a_kernel) {
            kernel.call(overload);
        }
        kernel.check(standard, &profile)
    });
    println!("{} overloads of {standard} give the same values", overloads.len());
}

/// Part of the output, where each work-item has `count` numbers.
struct Slot<'a> {
    overload: &'a Overload,
    start: usize,
    numeric: Numeric,
    count: usize,
}

struct Kernel<'a> {
    rng: Rng,
    body: String,
    /// The tables of arguments, and where each starts.
    input: Vec<u8>,
    tables: HashMap<(Scalar, Domain), usize>,
    /// What the pointers to constant memory see.
    constants: Vec<u8>,
    /// The slots, as they are before the launch.
    output: Vec<u8>,
    slots: Vec<Slot<'a>>,
}

impl<'a> Kernel<'a> {
    fn new(seed: u64) -> Kernel<'a> {
        Kernel {
            rng: Rng::with_seed(seed),
            body: String::new(),
            input: vec![0; MEMORY],
            tables: HashMap::new(),
            constants: vec![0; MEMORY],
            output: Vec::new(),
            slots: Vec::new(),
        }
    }

    fn call(&mut self, overload: &'a Overload) {
        let mut call = Statements::default();
        let arguments: Vec<String> =
            (0..overload.params.len()).map(|at| self.argument(overload, at, &mut call)).collect();
        let mut statement = format!("{}({})", overload.name, arguments.join(", "));
        let result = if overload.result == "bool" { "int" } else { &overload.result };
        if let Some(numeric) = Numeric::named(result) {
            let slot = self.slot(overload, numeric, 1, Domain::Flag);
            // Any value but 0 may stand for true.
            let truth = if is_vote(overload) { "!!" } else { "" };
            statement = format!("*(global {result} *){slot} = {truth}{statement}");
        }
        _ = writeln!(self.body, "  {{ {}{statement}; {}}}", call.before, call.after);
    }

    fn argument(&mut self, overload: &'a Overload, at: usize, call: &mut Statements) -> String {
        if let Some(constant) = constant_argument(overload, at) {
            return constant.into();
        }
        let parameter = Parameter::of(&overload.params[at]).unwrap();
        let Parameter { name, numeric, space } = parameter;
        match space {
            Some(space) => self.pointer(overload, at, &parameter, space, call),
            // The place of a work-item, in a group of one dimension.
            None if overload.name.ends_with("_broadcast") && at > 0 => {
                format!("({name}){}", if at == 1 { 3 } else { 0 })
            }
            None if overload.name.contains("_shuffle") && at > 0 => {
                format!("(uint)(i * 5 % {GROUP})")
            }
            None if name == "size_t" => "(i & 1)".into(),
            None => {
                let table = self.table(numeric.scalar, domain(overload, numeric.scalar));
                let step = LANES * numeric.scalar.bytes;
                format!("*(global const {name} *)(in + {table} + (i * {PARAMS} + {at}) * {step})")
            }
        }
    }

    /// A pointer to the work-item's slot, or to a copy of that in another address space.
    fn pointer(
        &mut self,
        overload: &'a Overload,
        at: usize,
        &Parameter { name, numeric, .. }: &Parameter,
        space: &str,
        call: &mut Statements,
    ) -> String {
        let count = MEMORY / numeric.size();
        if space == "__constant" {
            let start = self.constants.len();
            let lanes = MEMORY / numeric.scalar.bytes;
            self.constants.extend(numeric.scalar.edge_values(Domain::All, lanes, &mut self.rng));
            return format!("(constant {name} *)(fixed + {start})");
        }
        let domain = if name == "atomic_flag" { Domain::Flag } else { Domain::All };
        let slot = self.slot(overload, numeric, count, domain);
        let copy = match space {
            "__global" => return format!("(global {name} *){slot}"),
            "__generic" => return format!("({name} *)(global {name} *){slot}"),
            "__local" => format!("shared[get_local_id(0)][{at}]"),
            _ => {
                _ = write!(call.before, "Memory own{at}; ");
                format!("own{at}")
            }
        };
        _ = write!(call.before, "{copy} = *(global Memory *){slot}; ");
        _ = write!(call.after, "*(global Memory *){slot} = {copy}; ");
        format!("({space} {name} *)&{copy}")
    }

    fn table(&mut self, scalar: Scalar, domain: Domain) -> usize {
        *self.tables.entry((scalar, domain)).or_insert_with(|| {
            let start = self.input.len();
            self.input.extend(scalar.edge_values(domain, ITEMS * PARAMS * LANES, &mut self.rng));
            start
        })
    }

    /// Adds a slot, and gives the address of the work-item's part.
    fn slot(
        &mut self,
        overload: &'a Overload,
        numeric: Numeric,
        count: usize,
        domain: Domain,
    ) -> String {
        let (start, size) = (self.output.len(), count * numeric.size());
        let lanes = ITEMS * size / numeric.scalar.bytes;
        self.output.extend(numeric.scalar.edge_values(domain, lanes, &mut self.rng));
        self.slots.push(Slot { overload, start, numeric, count });
        format!("(out + {start} + i * {size})")
    }

    fn source(&self) -> String {
        format!(
            "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
typedef union __attribute__((aligned(128))) {{ char bytes[{MEMORY}]; }} Memory;
kernel void k(global char *out, global const char *in, constant char *fixed) {{
  local Memory shared[{GROUP}][{PARAMS}];
  size_t i = get_global_id(0);
{}}}
",
            self.body
        )
    }

    fn check(&self, standard: &str, profile: &str) -> Outcome {
        let folder = scratch();
        let path = |name: &str| folder.path().join(name);
        fs::write(path("k.cl"), self.source()).unwrap();
        for (name, bytes) in
            [("out", &self.output), ("in", &self.input), ("fixed", &self.constants)]
        {
            fs::write(path(name), bytes).unwrap();
        }
        self.compare_launches(folder.path(), standard, profile)
            .map_err(|why| format!("in {}:\n{why}", folder.keep().display()))
    }

    fn compare_launches(&self, folder: &Path, standard: &str, profile: &str) -> Outcome {
        let standard = format!("-cl-std={standard}");
        let mut respin = respin();
        respin.current_dir(folder).args(["compile", "k.cl", "-o", "k.spv", &standard]);
        run(respin.args(["--device", profile]))?;
        let launch = |program: &str| {
            let mut host = Runtime::Pocl.host("launch.py");
            host.current_dir(folder).args([program, &ITEMS.to_string(), &GROUP.to_string()]);
            pipe_bytes(host.args([&format!("{standard} -w"), "out", "in", "fixed"]), "")
        };
        let (expected, found) = (launch("k.cl")?, launch("k.spv")?);
        assert!(expected != self.output, "the kernel has not run");
        let differences: Vec<String> =
            self.slots.iter().filter_map(|slot| slot.difference(&expected, &found)).collect();
        if differences.is_empty() { Ok(()) } else { Err(differences.join("\n")) }
    }
}

/// What stands around one call.
#[derive(Default)]
struct Statements {
    before: String,
    after: String,
}

/// The values of a type for which OpenCL C defines an overload's result.
fn domain(overload: &Overload, scalar: Scalar) -> Domain {
    let name = &overload.name;
    let is_wrapping_conversion = name.starts_with("convert_") && !name.contains("_sat");
    let result = Numeric::named(&overload.result).map(|it| it.scalar.kind);
    match result {
        Some(Kind::Signed) if is_wrapping_conversion && scalar.kind == Kind::Float => Domain::Small,
        Some(Kind::Unsigned) if is_wrapping_conversion && scalar.kind == Kind::Float => {
            Domain::SmallPositive
        }
        // Unlike `fmax` and `fmin`, these are undefined for an infinity or a NaN. And from source,
        // PoCL's `max(0.0, -0.0)` is the second zero, where the specification has the first.
        Some(Kind::Float) if ["max", "min"].contains(&name.as_str()) => Domain::SmallPositive,
        _ if name.ends_with("24") => Domain::Small,
        _ if is_vote(overload) => Domain::Flag,
        _ => Domain::All,
    }
}

impl Slot<'_> {
    /// The first lane in which two outputs differ.
    fn difference(&self, expected: &[u8], found: &[u8]) -> Option<String> {
        let Numeric { scalar, lanes } = self.numeric;
        for index in 0..ITEMS * self.count {
            for lane in 0..lanes {
                let start = self.start + index * self.numeric.size() + lane * scalar.bytes;
                let place = start..start + scalar.bytes;
                let (expected, found) = (&expected[place.clone()], &found[place]);
                if !scalar.agree(expected, found) {
                    let (overload, item) = (self.overload, index / self.count);
                    let (expected, found) = (bits(expected), bits(found));
                    return Some(format!(
                        "{overload:?} gives {found:#x} for {expected:#x}, in lane {lane} of work-item {item}"
                    ));
                }
            }
        }
        None
    }
}
