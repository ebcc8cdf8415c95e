//! What each clang makes of C, C++ and OpenCL C round-trips through its own LLVM.

use std::process::Command;

use crate::round_trip::{round_trip, same_dialect};
use crate::support::*;

const HOST: &[&str] = &[
    "-target x86_64-linux-gnu -O0 -g -fdebug-macro -fcommon -fexceptions",
    "-target x86_64-linux-gnu -O2 -g -fno-discard-value-names -ffast-math -mavx512f",
    "-target x86_64-linux-gnu -O2 -flto=thin -fvisibility=hidden -fwhole-program-vtables",
    "-target x86_64-linux-gnu -O1 -fsanitize=address,undefined -ffp-model=strict",
    "-target x86_64-linux-gnu -O1 -fprofile-instr-generate -fstack-protector-all -fPIC",
    "-target x86_64-windows-msvc -O0 -g -gcodeview",
    "-target i686-windows-msvc -O2",
    "-target aarch64-linux-gnu -O2 -g -march=armv8-a+sve",
    "-target arm64-apple-macos12 -O1 -g",
    "-target powerpc64-linux-gnu -O0",
    "-target wasm32 -O2 -fwasm-exceptions",
];
const DEVICE: &[&str] = &[
    "-target spir -O0 -g",
    "-target spir64 -O2 -g -cl-kernel-arg-info",
    "-target amdgcn-amd-amdhsa -nogpulib -O2 -g",
    "-target nvptx64-nvidia-nvcl -O1 -Xclang -cl-ext=+all",
];

#[test]
fn features_of_each_clang() {
    let languages = [
        ("features.c", "-std=gnu17", HOST),
        ("features.cpp", "-std=c++20", HOST),
        ("features.cl", "-cl-std=CL2.0", DEVICE),
    ];
    let mut cases = Vec::new();
    for (file, standard, settings) in languages {
        for version in [14, 15, 19, 22] {
            cases.extend(settings.iter().map(|&flags| (version, file, standard, flags)));
        }
    }
    for_each(&cases, |&(version, file, standard, flags)| {
        let mut clang = Command::new(format!("clang-{version}"));
        clang.arg(project("testdata/languages").join(file)).args(flags.split(' '));
        let input = run(clang.args([standard, "-w", "-S", "-emit-llvm", "-o", "-"]))?;
        let output = round_trip(version, &input)?;
        llvm_accepts(version, &output)?;
        same_dialect(&input, &output)?;
        let compiled = pipe(respin().args(["compile", "-", "--verify-each"]), &input)?;
        llvm_accepts(version, compiled)
    });
}
