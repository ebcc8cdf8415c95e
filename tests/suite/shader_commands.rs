//! Vulkan shaders through the commands: formats, environments, reflection, batches and edits.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::spirv::assembler;

const LIT: &[u8] = include_bytes!("../../testdata/examples/lit.frag.spv");

fn with_shader() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/lit.frag.spv", LIT);
    sandbox
}

fn bytes(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    fs::read(sandbox.path(name)).unwrap()
}

fn compiled(sandbox: &Sandbox, options: &str) -> Vec<u8> {
    sandbox.run(&format!("compile in/lit.frag.spv -o fresh.spv {options}")).ok();
    bytes(sandbox, "fresh.spv")
}

fn reflection(options: &str) -> Value {
    let sandbox = with_shader();
    compiled(&sandbox, &format!("--reflect lit.json {options}"));
    serde_json::from_str::<Value>(&sandbox.read("lit.json")).unwrap()["shader"].take()
}

/// Each row's value at each of those JSON pointers.
fn columns(rows: &Value, pointers: &[&str]) -> Value {
    let cells = |row: &Value| pointers.iter().map(|it| row.pointer(it).unwrap().clone()).collect();
    Value::Array(rows.as_array().unwrap().iter().map(cells).collect())
}

/// The example, with `near * near` made `near + near` in the function `falloff`.
fn edited() -> Vec<u8> {
    const FMUL: u32 = 5 << 16 | 133;
    const FADD: u32 = 5 << 16 | 129;
    let mut words: Vec<u32> = LIT.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
    let product = words.iter().position(|&word| word == FMUL).unwrap();
    words[product] = FADD;
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn a_shader_is_written_as_spirv_unless_another_format_is_asked_for() {
    let sandbox = with_shader();
    let expected = compiled(&sandbox, "");
    assert!(expected.len() < LIT.len() * 3 / 4 && expected[..8] == LIT[..8]);
    sandbox.run("compile in/lit.frag.spv -o out.bin").ok();
    assert!(bytes(&sandbox, "out.bin") == expected);
    for line in ["compile -", "compile /dev/stdin"] {
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(LIT).unwrap();
        drop(writer);
        assert!(sandbox.command(line).stdin(reader).output().unwrap().stdout == expected);
    }

    let fails = |options: &str, message| {
        sandbox.run(&format!("compile in/lit.frag.spv {options}")).fails(1, message);
    };
    fails("-o out.ll", "a shader cannot be written as LLVM IR text");
    fails("-o out.bc", "a shader cannot be written as LLVM bitcode");
    fails("--passes sroa,legalize", "the pass `legalize` does not work on shaders");
    sandbox.run("check in/lit.frag.spv").ok();
}

#[test]
fn the_environment_must_load_the_module() {
    let sandbox = with_shader();
    assert!(compiled(&sandbox, "--target-env vulkan1.0") == compiled(&sandbox, ""));
    let mut newer = LIT.to_vec();
    newer[5] = 3;
    sandbox.write("newer.spv", newer);
    sandbox.run("compile newer.spv -o out.spv --target-env=vulkan1.1").ok();
    let ran = sandbox.run("compile newer.spv -o out.spv --target-env vulkan1.0");
    ran.fails(1, "`vulkan1.0` does not load SPIR-V 1.3");
    ran.fails(1, "pass `--target-env vulkan1.1`");
    let ran = sandbox.run("compile newer.spv -o out.spv --target-env opencl1.2");
    ran.fails(1, "this is a Vulkan shader, which an OpenCL device does not load");
    sandbox.write("k.cl", "kernel void k() {}");
    sandbox.run("compile k.cl -o k.spv --target-env vulkan1.3").fails(1, "loads only shaders");
}

#[test]
fn the_reflection_has_the_whole_interface() {
    let shader = reflection("");
    let main = &shader["entry_points"][0];
    assert_eq!(
        columns(&shader["entry_points"], &["/name", "/stage"]),
        json!([["main", "Fragment"]])
    );
    let fields = ["/name", "/type/name", "/location", "/used"];
    let inputs = json!([
        ["position", "vec3<f32>", 0, true],
        ["uv", "vec2<f32>", 2, true],
        ["normal", "vec3<f32>", 1, true],
    ]);
    assert_eq!(columns(&main["inputs"], &fields), inputs);
    assert_eq!(columns(&main["outputs"], &fields), json!([["color", "vec4<f32>", 0, true]]));

    let fields = ["/name", "/set", "/binding", "/kind", "/count", "/used_by"];
    let descriptors = json!([
        ["albedo", 1, 0, "combined_image_sampler", 1, [0]],
        ["scene", 0, 0, "uniform_buffer", 1, [0]],
        ["unused_detail", 1, 1, "combined_image_sampler", 1, []],
    ]);
    assert_eq!(columns(&shader["descriptors"], &fields), descriptors);
    let constants =
        columns(&shader["specialization_constants"], &["/name", "/id", "/default_bits"]);
    assert_eq!(constants, json!([["LIGHTS", 0, 4]]));

    let struct_of =
        |it: &Value| &shader["structs"][it["type"]["struct_index"].as_u64().unwrap() as usize];
    assert_eq!(struct_of(&shader["push_constants"][0])["size"], 8);
    let scene = struct_of(&shader["descriptors"][1]);
    let fields = ["/name", "/type/name", "/type/lengths", "/offset", "/array_stride"];
    let members = json!([["eye", "vec3<f32>", [], 0, null], ["lights", "Light", [8], 16, 32]]);
    assert_eq!((columns(&scene["members"], &fields), &scene["size"]), (members, &json!(272)));
    let light = struct_of(&scene["members"][1]);
    assert_eq!(columns(&light["members"], &["/offset"]), json!([[0], [12], [16]]));
}

#[test]
fn the_built_in_constant_alone_gives_the_size_of_work_groups() {
    let text = r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpDecorate %size BuiltIn WorkgroupSize
        OpDecorate %x SpecId 3
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %v3uint = OpTypeVector %uint 3
        %x = OpSpecConstant %uint 64
        %two = OpConstant %uint 2
        %size = OpSpecConstantComposite %v3uint %x %two %two
        %main = OpFunction %void None %function
        %entry = OpLabel
        OpReturn
        OpFunctionEnd"#;
    let sandbox = Sandbox::new();
    sandbox.write("in.spv", assembler::bytes(&assembler::assemble(text)));
    for (options, x) in [("", 64), ("--spec-constant 3=8", 8)] {
        sandbox.run(&format!("compile in.spv -o out.spv --reflect out.json {options}")).ok();
        let reflection: Value = serde_json::from_str(&sandbox.read("out.json")).unwrap();
        assert_eq!(reflection["shader"]["entry_points"][0]["work_group_size"], json!([x, 2, 2]));
    }
}

#[test]
fn options_strip_bindings_and_names_and_fix_constants() {
    let names = |options| columns(&reflection(options)["descriptors"], &["/name", "/binding"]);
    assert_eq!(names("--strip-unused-bindings"), json!([["albedo", 0], ["scene", 0]]));
    assert_eq!(names("--strip-debug"), json!([[null, 0], [null, 0], [null, 1]]));
    let fixed = reflection("--spec-constant 0=0 --strip-unused-bindings");
    assert_eq!(fixed["specialization_constants"], json!([]));
    assert_eq!(columns(&fixed["descriptors"], &["/name"]), json!([["albedo"]]));
}

#[test]
fn a_batch_writes_shaders_as_spirv_and_shares_their_functions() {
    let sandbox = with_shader();
    sandbox.write("in/kernel.cl", "kernel void k() {}");
    sandbox.write("respin.toml", "opt-level = 's'\nstrip-debug = true");
    sandbox.batch("in -o out");
    assert!(sandbox.read("out/kernel.ll").contains("spir_kernel"));
    assert!(bytes(&sandbox, "out/lit.frag.spv") == compiled(&sandbox, ""));

    sandbox.write("in/lit.frag.spv", edited());
    let stats = sandbox.batch("in -o out");
    assert_eq!((&stats["built"], &stats["module_hits"]), (&json!(1), &json!(1)));
    assert!(bytes(&sandbox, "out/lit.frag.spv") == compiled(&sandbox, ""));

    // From the cache, the reflection is read off the stored bytes.
    let reflect = |cache| {
        compiled(&sandbox, &format!("{cache} --reflect lit.json"));
        sandbox.read("lit.json")
    };
    assert_eq!([reflect("--cache cache"), reflect("--cache cache")], [(); 2].map(|()| reflect("")));
}

#[test]
fn watch_parses_only_the_edited_function() {
    let sandbox = with_shader();
    let mut watch = sandbox.watch("in/lit.frag.spv -o out.spv --why");
    assert_eq!(watch.next()["parsed"], 3);
    sandbox.save("in/lit.frag.spv", edited());
    assert_eq!(watch.next()["parsed"], 1);
    assert!(bytes(&sandbox, "out.spv") == compiled(&sandbox, ""));
    watch.expect(|| sandbox.read("stderr").contains("the body of `falloff").then_some(()));
}
