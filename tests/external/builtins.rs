//! The table of builtins against clang's `opencl-c.h`: it has each overload, and no other.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use regex::Regex;
use respin::internal::builtins::{self, Operation};
use respin::internal::front::llvm::Reader;
use respin::internal::front::{IrText, Validity};
use respin::internal::ir::Module;
use respin::internal::workers::Workers;

use crate::header::{Header, Overload};
use crate::support::{Outcome, for_each};

/// Vendors' functions that have no row, and so are taken as they are declared.
const WITHOUT_ROWS: &str =
    "^(amd_|arm_|intel_convert_|intel_sub_group_(avc_|ime_|block_prefetch_))";

/// What clang 14 declares for `half` by mistake. The specification and later clangs lack it.
const MISTAKES: &str = r"^_Z\d+(fast_\w+Dh|vloadm|vstoreDh)";

/// What the table has although the header does not, by the symbol.
const NOT_IN_THE_HEADER: &[&str] = &[
    // Intel's extensions are taken for every type and length.
    r"^_Z\d+intel_",
    // cl_khr_work_group_uniform_arithmetic
    r"^_Z\d+work_group_\w+_(mul|and|or|xor)\w+$",
    // Older clangs declared these as functions.
    r"^_Z\d+to_(global|local|private)P",
    // clang has these when it declares the builtins without the header.
    r"^_Z\d+atomic_store\w+U7_AtomicDhS_",
    // The specification has these.
    r"^_Z\d+atomic_fetch_\w+U7_Atomic(lm|ml)",
    r"^_Z11atomic_init\w+Dh$",
    r"^_Z17wait_group_events",
    r"^_Z\d+async_work_group_copy_(2D2D|3D3D|fence)",
    r"^_Z\d+v(load|store)a_half(_rt.)?[mfd]",
    // C++ for OpenCL has the atomics of 1.2 for generic pointers.
    r"^_Z\d+atom(ic)?_[a-z]+PU3AS4V[ijlmf]",
    // SPIR 2.0 mangles these arrays as generic pointers.
    r"^_Z10ndrange_[23]DPU3AS4",
];

struct Serial;

impl Workers for Serial {
    fn map<T: Sync, R: Send>(&self, items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
        items.iter().map(job).collect()
    }
}

/// A module that declares every overload.
fn declarations(header: &Header) -> Outcome<Arc<Module>> {
    let without_row = Regex::new(WITHOUT_ROWS).unwrap();
    let mut source = String::new();
    for (number, Overload { name, params, .. }) in header.overloads()?.iter().enumerate() {
        if without_row.is_match(name) {
            continue;
        }
        let params: Vec<_> =
            params.iter().enumerate().map(|(i, ty)| format!("{ty} p{i}")).collect();
        let arguments: Vec<_> = (0..params.len()).map(|i| format!("p{i}")).collect();
        let (params, arguments) = (params.join(", "), arguments.join(", "));
        _ = writeln!(source, "void f{number}({params}) {{ {name}({arguments}); }}");
    }
    let text = header.compile(&source)?;
    let declarations = text.lines().filter(|line| {
        ["declare", "target", "%", "attributes"].iter().any(|start| line.starts_with(start))
    });
    let text = declarations.collect::<Vec<_>>().join("\n").into_bytes();
    let input = IrText { bytes: Arc::new(text), hidden_lines: false };
    let revision = Reader::new(None).read(&input, false, &Serial);
    assert_eq!(revision.validity, Validity::Valid, "{:?}", revision.diagnostics);
    Ok(revision.module)
}

fn expect_none(what: &str, symbols: &[impl AsRef<str>]) -> Outcome {
    let shown: Vec<&str> = symbols.iter().take(100).map(AsRef::as_ref).collect();
    if shown.is_empty() { Ok(()) } else { Err(format!("{} {what}: {shown:#?}", symbols.len())) }
}

#[test]
fn every_overload_in_the_header_is_a_builtin() {
    let headers = [
        (22, "spir64", "CL3.0"),
        (22, "spir64", "CL2.0"),
        (22, "spir", "CL1.2"),
        (14, "spir64", "CL2.0"),
        (22, "nvptx64", "CL1.2"),
        (22, "amdgcn", "CL2.0"),
        (22, "x86_64", "CL2.0"),
    ];
    let headers = headers.map(|(clang, triple, standard)| Header { clang, triple, standard });
    let mistakes = Regex::new(MISTAKES).unwrap();
    for_each(&headers, |header| {
        let module = declarations(header)?;
        assert!(module.functions.len() > 7000, "{header:?}");
        let mut lost = Vec::new();
        for function in module.functions.iter().map(|function| &function.item) {
            let found =
                builtins::resolve(function.name, &function.signature, &module.target, || false);
            if found.provided().is_none() && !mistakes.is_match(function.name.as_str()) {
                lost.push(format!("{}: {found:?}", function.name));
            }
        }
        expect_none("overloads are lost", &lost)
    });
}

#[test]
fn every_overload_in_the_table_is_in_the_header() {
    let module = declarations(&Header { clang: 22, triple: "spir64", standard: "CL3.0" }).unwrap();
    let real: BTreeSet<&str> = module.functions.iter().map(|it| it.item.name.as_str()).collect();
    let excused = Regex::new(&NOT_IN_THE_HEADER.join("|")).unwrap();
    let declarations = Operation::ALL.iter().flat_map(|operation| operation.declarations(64));
    let symbols = declarations.map(|it| builtins::mangle(&it.name, &it.params));
    let invented: Vec<String> =
        symbols.filter(|it| !real.contains(it.as_str()) && !excused.is_match(it)).collect();
    expect_none("overloads are invented", &invented).unwrap_or_else(|error| panic!("{error}"));
}
