//! The lints on the awkward shapes of `benches/scaling`.

#[path = "../../benches/scaling/lint_shapes.rs"]
mod lint_shapes;

use respin::{Options, Session};

use crate::support::options;

/// The code of each diagnostic on a shape, to which `extra` is added.
fn codes(shape: &str, size: usize, extra: &str) -> Vec<&'static str> {
    let (_, generate) = lint_shapes::ALL.iter().find(|(name, _)| *name == shape).expect(shape);
    let mut session =
        Session::open("test.ll", Options { threads: 1, ..options(&["-O0"]) }).unwrap();
    session.set_text("test.ll", [lint_shapes::DECLARATIONS, &generate(size), extra].concat());
    session.check().unwrap().diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

const BARRIER: &str = "divergent-barrier";
const UNWRITTEN: &str = "uninitialized-read";

#[test]
fn at_an_ordinary_size_no_finding_is_lost() {
    const N: usize = 40;
    type Counts = &'static [(&'static str, usize)];
    let expected: &[(&str, usize, Counts)] = &[
        ("kernels-share-chain", N, &[(BARRIER, 1)]),
        ("kernels-of-many-sizes", N, &[(BARRIER, 1)]),
        ("kernels-share-cycles", N, &[("recursion", N)]),
        ("kernels-with-locals", N, &[("local-memory-limit", N)]),
        ("kernels-share-locals", N, &[(UNWRITTEN, N)]),
        ("index-chain", N, &[(BARRIER, 1)]),
        ("variable-copy-chain", N, &[(BARRIER, 1)]),
        ("unwritten-variables", N, &[(UNWRITTEN, N)]),
        ("reads-before-writes", N, &[(UNWRITTEN, N)]),
        ("array-reads-and-writes", N, &[]),
        ("variables-in-nested-ifs", N, &[]),
        ("variables-in-switch", N, &[]),
        ("exits-through-cleanup", N, &[]),
        ("loads-into-phi", N, &[]),
        ("barriers-on-one-phi", N, &[(BARRIER, N)]),
        ("invariants-leave-loop", N, &[]),
        ("barriers-under-long-tests", N, &[]),
        // Each call passes the id to 256 tests, and a line is reported once.
        ("calls-of-guarded-barriers", 2, &[(BARRIER, 256)]),
        ("fields-decide-barriers", N, &[]),
        ("many-parameters", N, &[(UNWRITTEN, 1)]),
    ];
    assert_eq!(expected.len(), lint_shapes::ALL.len());
    for &(shape, size, counts) in expected {
        let wanted: Vec<_> = counts.iter().flat_map(|&(code, count)| vec![code; count]).collect();
        assert_eq!(codes(shape, size, ""), wanted, "{shape}");
    }
}

/// Each of these findings takes a search through most of the function, so their number counts the
/// work. It must not keep up with the size.
#[test]
fn long_searches_do_not_multiply() {
    for shape in ["reads-before-writes", "barriers-on-one-phi"] {
        let found = codes(shape, 1200, "").len();
        assert!((50..600).contains(&found), "{shape}: {found}");
    }
}

/// In SSA form this would have 100 million phis.
#[test]
fn a_function_that_is_passed_over_hides_nothing_in_others() {
    let other = "define spir_kernel void @other() {\n%x = alloca i64\n%v = load i64, ptr %x\n\
                 call void @use(i64 %v)\nret void\n}\n";
    assert_eq!(codes("variables-in-nested-ifs", 10_000, other), [UNWRITTEN]);
}

#[test]
fn an_id_is_followed_to_the_end_of_long_chains() {
    assert_eq!(codes("index-chain", 800, ""), [BARRIER]);
    assert_eq!(codes("variable-copy-chain", 30_000, ""), [BARRIER]);
}
