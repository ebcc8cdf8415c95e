//! OpenCL 2.0 kernels on a real runtime that lacks their builtins: Oclgrind.

use std::process::Command;

use crate::sandbox::{Ran, Sandbox};
use crate::support::*;

fn compile_for_oclgrind(sandbox: &Sandbox, name: &str, options: &str) {
    // Oclgrind calls each buffer by its name in the IR.
    let line = format!(
        "compile {name}.cl -cl-std=CL2.0 -o {name}.bc {options} -- -fno-discard-value-names"
    );
    Ran::of(sandbox.command(&line).env("RESPIN_CLANG", "clang-14")).ok();
}

/// Oclgrind reports bad accesses, races and divergent barriers on standard error.
fn simulate(sandbox: &Sandbox, launch: &str) -> Ran {
    let mut command = Command::new("oclgrind-kernel");
    Ran::of(command.current_dir(sandbox.path("")).args(["--data-races", launch]))
}

/// The elements of a buffer that Oclgrind dumped.
fn buffer(dump: &str, name: &str) -> Vec<i64> {
    let start = format!("  {name}[");
    let lines = dump.lines().filter(|line| line.starts_with(&start));
    lines.map(|line| line.split_once(" = ").unwrap().1.parse().unwrap()).collect()
}

#[test]
fn the_documented_example_runs_only_after_lowering() {
    let sandbox = Sandbox::new();
    for name in ["histogram.cl", "histogram.sim"] {
        sandbox.write(name, read(&project("testdata/examples").join(name)));
    }
    compile_for_oclgrind(&sandbox, "histogram", "");
    simulate(&sandbox, "histogram.sim").fails(1, "Undefined external function");

    for level in ["-O0", "-O2"] {
        compile_for_oclgrind(&sandbox, "histogram", &format!("{level} --target-env opencl1.2"));
        let dump = simulate(&sandbox, "histogram.sim").ok();
        assert_eq!(buffer(&dump, "bins"), [3, 2, 4, 3]);
        assert_eq!(buffer(&dump, "running"), [1, 4, 6, 6, 6, 9, 2, 4, 7, 8, 8, 10]);
        assert_eq!(buffer(&dump, "totals"), [[9; 6], [10; 6]].concat());
    }
}

#[test]
fn a_kernel_may_call_one_with_a_collective() {
    let source =
        "kernel void inner(global int *out) { out[get_global_id(0)] = work_group_reduce_add(1); }
kernel void outer(global int *out) { inner(out); }";
    let sandbox = Sandbox::with(&[("k.cl", source)]);
    for level in ["-O0", "-O2"] {
        compile_for_oclgrind(&sandbox, "k", &format!("{level} --target-env opencl1.2"));
        for kernel in ["inner", "outer"] {
            sandbox.write(
                "k.sim",
                format!("k.bc\n{kernel}\n4 1 1\n4 1 1\n<size=16 int fill=0 dump>\n"),
            );
            assert_eq!(
                buffer(&simulate(&sandbox, "k.sim").ok(), "out"),
                [4; 4],
                "{level} {kernel}"
            );
        }
    }
}

#[test]
fn collectives_are_right_and_free_of_races() {
    let source = "\
kernel void k(global long *out) {
  size_t group = get_group_id(0), size = get_local_size(0) * get_local_size(1) * get_local_size(2);
  size_t i = group * size + get_local_linear_id();
  int x = (int)(i * 37 % 23) - 9;
  out += 10 * i;
  out[0] = work_group_reduce_add(x);
  out[1] = work_group_reduce_add(2 * x);
  out[2] = work_group_reduce_min((long)x);
  out[3] = work_group_reduce_max((float)x);
  out[4] = work_group_scan_inclusive_add((double)x);
  out[5] = work_group_scan_exclusive_add(x);
  out[6] = work_group_scan_inclusive_max(x);
  out[7] = work_group_all(x > -9) != 0;
  out[8] = work_group_any(x > 11) != 0;
  out[9] = work_group_broadcast(x, get_local_size(0) - 1, get_local_size(1) - 1, get_local_size(2) - 1);
}
";
    let sandbox = Sandbox::with(&[("k.cl", source)]);
    for level in ["-O0", "-O2"] {
        compile_for_oclgrind(&sandbox, "k", &format!("{level} --target-env opencl1.2"));
        for [x, y, z] in [[1, 1, 1], [7, 1, 1], [64, 1, 1], [3, 5, 2], [300, 1, 1]] {
            let size: i64 = x * y * z;
            let bytes = 2 * size * 10 * 8;
            let launch = format!(
                "k.bc\nk\n{} {y} {z}\n{x} {y} {z}\n<size={bytes} long fill=0 dump>\n",
                2 * x
            );
            sandbox.write("k.sim", launch);
            let dump = simulate(&sandbox, "k.sim").ok();

            let values: Vec<i64> = (0..2 * size).map(|i| i * 37 % 23 - 9).collect();
            let mut expected = Vec::new();
            for group in values.chunks(size as usize) {
                let sum = |values: &[i64]| values.iter().sum::<i64>();
                let max = |values: &[i64]| *values.iter().max().unwrap();
                let min = *group.iter().min().unwrap();
                for i in 0..group.len() {
                    expected.extend([sum(group), 2 * sum(group), min, max(group)]);
                    expected.extend([sum(&group[..=i]), sum(&group[..i]), max(&group[..=i])]);
                    expected.extend([
                        (min > -9).into(),
                        (max(group) > 11).into(),
                        group[group.len() - 1],
                    ]);
                }
            }
            assert_eq!(buffer(&dump, "out"), expected, "{level} {x}x{y}x{z}");
        }
    }
}
