//! `--reflect`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const KERNELS: &str = include_str!("../../testdata/reflect/kernels.ll");

fn kernel_in(sandbox: &Sandbox, name: &str) -> Value {
    let reflection: Value = serde_json::from_str(&sandbox.read("k.json")).unwrap();
    let mut kernels = reflection["kernels"].as_array().unwrap().iter();
    kernels.find(|kernel| kernel["name"] == name).expect(name).clone()
}

fn reflect(options: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("k.ll", KERNELS)]);
    sandbox.run(&format!("compile k.ll -o out.ll --reflect k.json --no-lints {options}")).ok();
    sandbox
}

fn columns(rows: &Value, fields: &[&str]) -> Value {
    let row = |row: &Value| fields.iter().map(|&field| row[field].clone()).collect::<Value>();
    rows.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn explicit_arguments_and_properties() {
    let sandbox = reflect("-O0");
    let main = kernel_in(&sandbox, "main");
    let fields = ["index", "name", "kind", "ir_type", "indirect", "address_space", "size", "align"];
    let expected = json!([
        [0, "out", "pointer", "ptr addrspace(1)", false, "global", 8, 8],
        [1, "settings", "value", "%pair", true, "private", 32, 16],
        [2, null, "value", "<3 x i16>", false, "private", 8, 8],
    ]);
    assert_eq!(columns(&main["arguments"], &fields), expected);
    assert_eq!(main["arguments"][0]["pointee_align"], 4);
    assert_eq!(main["implicit_arguments"], json!([]));
    assert_eq!(main["required_work_group_size"], json!([8, 2, 1]));
    assert_eq!(main["required_sub_group_size"], 16);
    assert_eq!(main["imports"], json!(["_Z12get_local_idj", "keep"]));

    let old = kernel_in(&sandbox, "spir\" 1.2");
    let expected = json!([["sampler", "private", []], ["pointer", "local", ["const", "volatile"]]]);
    assert_eq!(columns(&old["arguments"], &["kind", "address_space", "qualifiers"]), expected);
    assert_eq!(old["work_group_size_hint"], json!([4, 1, 1]));
    assert_eq!(old["required_work_group_size"], Value::Null);
}

#[test]
fn memory_covers_all_that_a_kernel_reaches() {
    let sandbox = reflect("-O0");
    let main = kernel_in(&sandbox, "main");
    let variables =
        columns(&main["local_memory"]["variables"], &["name", "offset", "size", "align"]);
    assert_eq!(variables, json!([["flags", 0, 3, 1], ["tile", 16, 64, 16], ["behind", 80, 8, 8]]));
    assert_eq!(main["local_memory"]["size"], 88);
    assert_eq!(main["private_memory"], json!({"size": 16 + 32 + 48, "unbounded": null}));
    for (name, reason) in [
        ("recursive", "recursion"),
        ("indirect", "indirect-call"),
        ("counted", "dynamic-allocation"),
        ("looping", "dynamic-allocation"),
        ("huge", "unknown-size"),
    ] {
        let kernel = kernel_in(&sandbox, name);
        assert_eq!(kernel["private_memory"], json!({"size": null, "unbounded": reason}));
        assert_eq!(kernel["local_memory"], json!({"size": 0, "variables": []}));
    }
    // It is the final code that counts.
    assert_eq!(kernel_in(&sandbox, "promoted")["private_memory"]["size"], 4);
    assert_eq!(kernel_in(&reflect("-O2"), "promoted")["private_memory"]["size"], 0);
}

#[test]
fn implicit_arguments_are_listed_once_they_are_parameters() {
    let sandbox = reflect("--abi intel");
    let main = kernel_in(&sandbox, "main");
    let expected = json!([
        [3, "r0", 0, "<8 x i32>", 32, 32],
        [4, "payloadHeader", 1, "<8 x i32>", 32, 32],
        [5, "localIdX", 8, "i16", 2, 2],
        [6, "localIdY", 9, "i16", 2, 2],
        [7, "localIdZ", 10, "i16", 2, 2],
    ]);
    let fields = ["index", "name", "id", "ir_type", "size", "align"];
    assert_eq!(columns(&main["implicit_arguments"], &fields), expected);
    assert_eq!(main["arguments"].as_array().unwrap().len(), 3);
    assert_eq!(main["imports"], json!(["keep"]));

    // A module that was lowered earlier.
    sandbox.run("compile out.ll --passes none --reflect k.json").ok();
    assert_eq!(kernel_in(&sandbox, "main"), main);

    let old = kernel_in(&reflect("--abi intel --implicit-ids 2022"), "main");
    assert_eq!(columns(&old["implicit_arguments"], &["name", "id"])[2], json!(["localIdX", 7]));
    let analysed = kernel_in(&reflect("--passes intel-bridge,igc-wi-func-analysis"), "main");
    assert_eq!(analysed["implicit_arguments"], json!([]));
    assert_eq!(analysed["arguments"], main["arguments"]);
}

#[test]
fn watch_keeps_it_current() {
    let sandbox = Sandbox::with(&[("k.ll", KERNELS)]);
    let mut watch = sandbox.watch("k.ll --reflect k.json");
    watch.outputs("[4 x <4 x float>]");
    let edited = KERNELS.replace("[4 x <4 x float>]", "[8 x <4 x float>]");
    sandbox.save("k.ll", &edited);
    watch.outputs("[8 x <4 x float>]");
    assert_eq!(kernel_in(&sandbox, "main")["local_memory"]["size"], 152);

    let good = sandbox.read("k.json");
    sandbox.save("k.ll", edited + "nonsense");
    watch.fails("nonsense");
    assert_eq!(sandbox.read("k.json"), good);
}
