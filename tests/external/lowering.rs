//! The lowering passes on what clang really emits.

use std::fs;
use std::process::Command;

use regex::Regex;

use crate::front_ends::{FRONT_ENDS, FrontEnd};
use crate::support::{
    compile, corpus, files, for_each, llvm_accepts, pipe, respin, scratch, spawn,
};

const CLANGS: [u32; 4] = [14, 15, 19, 22];

#[test]
fn the_intel_abi_lowers_real_kernels() {
    let modules = ["apps", "debug", "dialects"].map(|set| files(&corpus(set), "ll")).concat();
    let query =
        r"call .*@(__builtin_IB_|_Z\d+(__intel_|get_(global|local|group|num_groups|work_dim)))";
    let query = Regex::new(query).unwrap();
    for_each(&modules, |module| {
        let name = module.file_name().unwrap().to_string_lossy();
        let version =
            CLANGS.into_iter().find(|v| name.contains(&format!("clang{v}"))).unwrap_or(22);
        let arguments = ["-O0", "--abi", "intel", "--verify-each"];
        let output = compile(module, &arguments)?;
        llvm_accepts(version, &output)?;
        if let Some(call) = query.find(&output) {
            return Err(format!("a query is left: {}", call.as_str()));
        }
        let again = pipe(respin().args(["compile", "-"]).args(arguments), &output)?;
        if again == output { Ok(()) } else { Err("a second run changes the output".into()) }
    });
}

/// What respin makes of OpenCL C 2.0 through a front end: the output, and each error's line and text.
fn lower(source: &str, front_end: FrontEnd, arguments: &[&str]) -> (String, Vec<(u64, String)>) {
    let folder = scratch();
    let file = folder.path().join("k.cl");
    fs::write(&file, source).unwrap();
    let mut command = respin();
    front_end.select(command.arg("compile")).arg(&file);
    command.args(["-O0", "--cl-std", "CL2.0", "--verify-each", "--message-format", "json"]);
    let ran = spawn(command.args(arguments), b"");
    let error = |line: &str| {
        let error: serde_json::Value = serde_json::from_str(line).unwrap();
        assert!(error["notes"].to_string().contains("help: "), "{error}");
        (error["line"].as_u64().unwrap_or(0), error["message"].as_str().unwrap().to_owned())
    };
    let mut errors: Vec<_> = String::from_utf8(ran.stderr).unwrap().lines().map(error).collect();
    errors.sort();
    (String::from_utf8(ran.stdout).unwrap(), errors)
}

#[test]
fn a_module_without_such_uses_becomes_1_2() {
    let source = "\
struct pair { int a[8]; };
struct pair twice(struct pair p) { p.a[0] *= 2; return p; }
kernel void k(global struct pair *p, local int *l, read_only image2d_t i) {
  l[get_local_id(0)] = atomic_inc(&p->a[1]) + get_image_width(i);
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group);
  p[1] = twice(p[0]);
}
";
    for front_end in FRONT_ENDS {
        let (output, errors) = lower(source, front_end, &["--target-env", "opencl1.2"]);
        assert_eq!(errors, [], "{front_end:?}");
        assert!(
            output.contains("@_Z9mem_fencej(") && output.contains("!{i32 1, i32 2}"),
            "{output}"
        );
        assert!(!output.contains("work_item_fence"), "{output}");
        llvm_accepts(front_end.llvm(), output).unwrap();
    }
}

#[test]
fn the_intel_abi_lowers_blocks_and_queues() {
    let source = "\
kernel void k(global uint *p) {
  p[0] = get_kernel_work_group_size(^{ p[1] = 2; });
  enqueue_kernel(get_default_queue(), 0, ndrange_1D(4), ^{ p[get_global_id(0)] = 1; });
}
";
    for front_end in FRONT_ENDS {
        let (output, errors) = lower(source, front_end, &["--abi", "intel", "-g"]);
        assert_eq!(errors, [], "{front_end:?}");
        let kernel = output.lines().find(|line| line.contains("spir_kernel void @k(")).unwrap();
        assert!(
            kernel.contains("%deviceEnqueueDefaultDeviceQueue, i32 %deviceEnqueueMaxWorkgroupSize")
        );
        llvm_accepts(front_end.llvm(), output).unwrap();
    }
}

/// Launches one work-item by hand, with a different number in every field.
#[test]
fn queries_give_opencl_s_values_in_every_dimension() {
    let (group, local, offset) = ([3, 70_000, 5], [1, 2, 40_000], [100, 200, 300]);
    let (groups, global, size, enqueued) =
        ([11, 12, 13], [21, 22, 23], [31, 32, 33], [41, 80_000, 43]);
    let id = [0, 1, 2].map(|d| group[d] * enqueued[d] + local[d]);
    let queries: [(&str, [u64; 3], u64); 8] = [
        ("get_global_id", [0, 1, 2].map(|d| id[d] + offset[d]), 0),
        ("get_local_id", local, 0),
        ("get_group_id", group, 0),
        ("get_global_offset", offset, 0),
        ("get_num_groups", groups, 1),
        ("get_global_size", global, 1),
        ("get_local_size", size, 1),
        ("get_enqueued_local_size", enqueued, 1),
    ];
    let mut declarations = String::new();
    let mut body = String::new();
    let mut expected = Vec::new();
    let mut show = |callee: String, argument: &str, value: u64| {
        let n = expected.len();
        body += &format!("  %v{n} = call i64 {callee}({argument})\n");
        body += &format!("  call i32 (ptr, ...) @printf(ptr @format, i64 %v{n})\n");
        expected.push(value.to_string());
    };
    for (name, values, outside) in queries {
        let callee = format!("@_Z{}{name}j", name.len());
        declarations += &format!("declare i64 {callee}(i32)\n");
        for d in 0..4 {
            let value = *values.get(d).unwrap_or(&outside);
            show(callee.clone(), &format!("i32 {d}"), value);
            show(callee.clone(), &format!("i32 %d{d}"), value);
        }
    }
    for (name, id, size) in
        [("get_global_linear_id", id, global), ("get_local_linear_id", local, size)]
    {
        let callee = format!("@_Z{}{name}v", name.len());
        declarations += &format!("declare i64 {callee}()\n");
        show(callee, "", (id[2] * size[1] + id[1]) * size[0] + id[0]);
    }
    let module = format!(
        "@format = constant [5 x i8] c\"%lu\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n{declarations}\
         define void @k(i32 %d0, i32 %d1, i32 %d2, i32 %d3) {{\n{body}  ret void\n}}\n"
    );
    let lowered = pipe(respin().args(["compile", "-", "-O0", "--abi", "intel"]), module).unwrap();

    let vector = |lanes: &[u64]| {
        let values: Vec<String> = lanes.iter().map(|lane| format!("i32 {lane}")).collect();
        format!("<{} x i32> <{}>", lanes.len(), values.join(", "))
    };
    let r0 = [9, group[0], 9, 9, 9, 9, group[1], group[2]];
    let header = [offset[0], offset[1], offset[2], 9, 9, 9, 9, 9];
    let vectors = [&r0[..], &header, &groups, &global, &size, &enqueued].map(vector).join(", ");
    let [x, y, z] = local;
    let main = format!(
        "define i32 @main() {{\n  call void @k(i32 0, i32 1, i32 2, i32 3, {vectors}, \
         i16 {x}, i16 {y}, i16 {z})\n  ret i32 0\n}}\n"
    );
    let printed = pipe(&mut Command::new("lli-22"), lowered + &main).unwrap();
    assert_eq!(printed.lines().collect::<Vec<_>>(), expected);
}
