//! Images, copies by a group and `printf` do the same on PoCL from respin's SPIR-V as from source.

use std::fs;
use std::path::Path;

use crate::host::Runtime;
use crate::support::*;

/// `launch` runs a program, and gives all that it does as text.
fn check(name: &str, launch: impl Fn(&Path) -> Outcome<String> + Sync) {
    let source = project("testdata/runtime").join(name);
    let expected = launch(&source).unwrap_or_else(|error| panic!("{error}"));
    assert!(expected.lines().count() > 2, "{expected}");
    let folder = scratch();
    let profile = Runtime::Pocl.save_profile(folder.path());
    for_each(&sample(vec![(22, "-O2"), (14, "-O0")], 2), |(clang, level)| {
        let output = folder.path().join(format!("{clang}.spv"));
        let mut respin = respin();
        respin.env("RESPIN_CLANG", format!("clang-{clang}")).arg("compile").arg(&source);
        run(respin.args([level, "--device", &profile, "-o"]).arg(&output))?;
        let found = launch(&output)?;
        let pairs = found.lines().zip(expected.lines());
        let differences = pairs.filter(|(found, expected)| found != expected);
        let shown: Vec<String> = differences.map(|(a, b)| format!("{a}\nis not\n{b}")).collect();
        if found == expected { Ok(()) } else { Err(shown.join("\n")) }
    });
}

#[test]
fn images_give_the_same_values() {
    check("images.cl", |program| run(Runtime::Pocl.host("images.py").arg(program)));
}

#[test]
fn copies_and_printf_do_the_same() {
    let folder = scratch();
    let data = folder.path().join("data");
    fs::write(&data, Vec::from_iter(0..128u8)).unwrap();
    check("effects.cl", |program| {
        let mut host = Runtime::Pocl.host("launch.py");
        let printed = pipe_bytes(host.arg(program).args(["4", "4", ""]).arg(&data), "")?;
        Ok(printed.escape_ascii().to_string().replace("\\n", "\n"))
    });
}
