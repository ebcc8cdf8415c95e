//! Devices: the bundled ones, their adjustments, profiles in files, and `respin devices`.

use std::io::Write;
use std::process::Stdio;
use std::sync::Arc;

use respin::internal::device::BUNDLED;
use respin::{Abi, Device, Format, Options, PartialOptions, Session};
use serde_json::json;

use crate::editor::{Editor, capable, uri};
use crate::sandbox::{Ran, Sandbox, json_lines, place};

/// A kernel with 4,096 bytes of local memory.
const TILE: &str = r#"target triple = "spir64"
@tile = internal addrspace(3) global [1024 x i32] undef, align 4
define spir_kernel void @k(i64 %i) {
  %p = getelementptr [1024 x i32], ptr addrspace(3) @tile, i64 0, i64 %i
  store volatile i32 1, ptr addrspace(3) %p
  ret void
}
"#;

const SPIRV_MAGIC: &[u8] = b"\x03\x02\x23\x07";

fn with_local_memory(bytes: u32) -> String {
    format!("opencl = '1.2'\nlocal-memory-size = {bytes}\n")
}

fn options(line: &str) -> Options {
    respin::cli::parse_options(&Vec::from_iter(line.split_whitespace())).unwrap()
}

fn device(line: &str) -> Arc<Device> {
    options(line).recipe.device
}

fn device_of(profile: impl AsRef<[u8]>) -> Arc<Device> {
    let sandbox = Sandbox::new();
    sandbox.write("gpu.toml", profile);
    let path = sandbox.path("gpu.toml");
    respin::cli::parse_options(&["--device", path.to_str().unwrap()]).unwrap().recipe.device
}

/// The line and the message of each mistake in a profile.
fn mistakes(profile: &str) -> Vec<String> {
    let sandbox = Sandbox::with(&[("k.ll", TILE), ("gpu.toml", profile)]);
    let ran = sandbox.run("compile k.ll --device gpu.toml --message-format json");
    ran.fails(2, "invalid-config");
    let describe = |found: &serde_json::Value| {
        format!("{} {} {}", place(found), found["message"].as_str().unwrap(), found["notes"])
    };
    ran.diagnostics().iter().map(describe).collect()
}

#[test]
fn the_portable_device_is_the_default_and_has_nothing_of_a_vendors() {
    let portable = device("");
    assert!(portable == Device::portable() && portable == device("--device portable"));
    assert_eq!((portable.opencl_version(), portable.address_bits()), (None, None));
    assert_eq!(portable.max_spirv_version(), Some((1, 6)));
    for name in portable.extensions() {
        assert!(name.starts_with("cl_khr_") || name.starts_with("cl_ext_"), "{name}");
        assert!(!name.starts_with("cl_khr_spirv_"), "{name}");
    }
    assert!(portable.macros().is_empty() && device("--no-fp64").is_portable());
    assert!(!device_of("base = 'portable'\nname = 'portable'").is_portable());
}

#[test]
fn each_bundled_profile_is_a_valid_file_and_in_the_manual() {
    let manual = include_str!("../../docs/devices.md");
    for bundled in BUNDLED {
        let name = bundled.name;
        assert!(manual.contains(&format!("`{name}`")), "{name}");
        let printed = Sandbox::new().run(&format!("devices --profile {name}")).ok();
        let (read, known) = (device_of(printed), Device::bundled(name).unwrap());
        assert!(read.extensions().eq(known.extensions()) && read.features().eq(known.features()));
        assert_eq!(read.max_spirv_version(), known.max_spirv_version(), "{name}");
    }
    let example = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(device_of(example).name(), "old laptop");
}

#[test]
fn a_version_of_opencl_decides_spirv_and_features() {
    let versions = [("1.0", 0), ("1.2", 0), ("2.0", 0), ("2.1", 0), ("2.2", 2), ("3.0", 6)];
    for (version, spirv) in versions {
        let adjusted = device(&format!("--target-env opencl{version}"));
        assert_eq!(adjusted.max_spirv_version(), Some((1, spirv)), "{version}");
        let is_modern = version >= "2";
        for name in ["cl_khr_subgroups", "cl_khr_depth_images", "cl_khr_3d_image_writes"] {
            assert_eq!(adjusted.has_extension(name), is_modern, "{version} {name}");
        }
        assert_eq!(adjusted.has_feature("__opencl_c_generic_address_space"), is_modern);
        assert!(adjusted.has_fp64() && adjusted.has_feature("__opencl_c_images"));
    }
    // A real device keeps what 1.2 allows.
    let intel = device("--device intel-tgllp --target-env opencl1.2");
    assert!(
        intel.has_extension("cl_khr_depth_images") && intel.has_extension("cl_intel_subgroups")
    );
    assert!(!intel.has_extension("cl_khr_subgroups") && !intel.has_feature("__opencl_c_subgroups"));
    assert_eq!(intel.opencl_c_versions().last(), Some((1, 2)));
    assert_eq!(device("--device pocl --target-env opencl3.0"), device("--device pocl"));
    assert!(device("--device opencl2.0").has_feature("__opencl_c_pipes"));
    assert!(!device("--device opencl3.0").has_feature("__opencl_c_pipes"));
}

#[test]
fn options_adjust_the_chosen_device() {
    let adjusted = device("--device pocl --no-fp64 --local-memory-limit 9 --assume-device-fences");
    assert!(!adjusted.extensions().chain(adjusted.features()).any(|name| name.contains("fp64")));
    assert!(adjusted.has_device_fences() && adjusted.local_memory_size() == Some(9));
    assert_eq!((adjusted.name(), adjusted.max_spirv_version()), ("pocl", Some((1, 4))));

    assert!(device("--abi intel --target-env opencl1.2").has_extension("cl_intel_subgroups"));
    let named = device("--abi intel --device oclgrind");
    assert!(named.abi() == Abi::Intel && !named.has_extension("cl_intel_subgroups"));

    let dialect = |line| options(line).recipe.llvm_version;
    assert_eq!([dialect(""), dialect("--device oclgrind")], [None, Some(14)]);
    assert_eq!(dialect("--device oclgrind --llvm-version 19"), Some(19));
    assert!(respin::cli::parse_options(&["--llvm-version", "13"]).unwrap_err().contains("14"));
}

#[test]
fn a_profile_adds_to_its_base_and_takes_from_it() {
    let own = device_of(
        "base = 'pocl'\nspirv = '1.1'\nextensions = ['cl_khr_fp16']\n\
         without = ['__opencl_c_fp64', '__opencl_c_images']\nmacros = { A = 1, B = 'x y' }",
    );
    assert_eq!((own.name(), own.max_spirv_version()), ("gpu", Some((1, 1))));
    assert!(own.has_extension("cl_khr_fp16") && own.has_extension("cl_khr_subgroups"));
    let lost = |name: &str| name.contains("fp64") || name.contains("image");
    assert!(!own.extensions().chain(own.features()).any(lost));
    assert_eq!(json!(own.macros()), json!({"A": "1", "B": "x y"}));
    assert!(!device_of("base = 'pocl'\nopencl = '1.2'").has_extension("cl_khr_subgroups"));
}

#[test]
fn profiles_read_alike_however_they_were_saved() {
    let text = "opencl = \"2.0\" # Müller's\nextensions = [\n  \"cl_khr_fp64\",\n]\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = text.chars().map(|character| character as u8).collect();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    for saved in [utf16, latin1, windows] {
        assert_eq!(device_of(saved), device_of(text));
    }
    assert_eq!(device_of("name = 'Mu\u{308}ller\u{a0}GPU'").name(), "Mu\u{308}ller\u{a0}GPU");
}

#[test]
fn every_mistake_in_a_profile_is_reported_in_its_place() {
    let found = mistakes(
        "opencl = 1.2\nadress-bits = 64\nspirv = '1.7'\nformats = ['spv', 'ptx']\nllvm = 3\n\
         extensions = ['cl_a', '-load', '__opencl_c_images']\nfeatures = ['images']\nbase = 'nv'\n\
         max-work-item-sizes = [1]\nclang = '/bin/sh'\n[macros]\n'@file' = 1\nA = \"\\n\"\n",
    );
    let expected = [
        "1:10 expected a version in quotes",
        "2:1 unknown key `adress-bits` [\"help: did you mean `address-bits`?",
        "3:9 `spirv` cannot be `1.7`",
        "4:19 expected one of `ll`, `bc`, `spv`",
        "5:8 `llvm` cannot be `3`",
        "6:23 `-load` cannot be the name of a macro",
        "6:32 `__opencl_c_images` belongs in `features`",
        "7:13 the name of a feature begins with",
        "8:8 `base` cannot be `nv`",
        "9:23 expected three numbers",
        "10:1 unknown key `clang`",
        "12:11 `@file` cannot be the name of a macro",
        "13:5 this must be one line",
    ];
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (found, expected) in found.iter().zip(expected) {
        assert!(found.starts_with(&format!("gpu.toml:{expected}")), "{found}");
    }
    for (profile, expected) in [
        ("", "says nothing of a device"),
        ("version = 2\nnew = 1", "1:11 this respin reads only version 1"),
        ("opencl = '1.2'\nwithout = ['a']", "2:11 `without` needs a `base`"),
        ("base = 'pocl'\nwithout = ['cl_khr_fp46']", "Did you mean `cl_khr_fp64`"),
        (
            "base = 'opencl2.0'\nwithout = ['__opencl_c_pipes']",
            "2:12 this device cannot be without",
        ),
    ] {
        let found = mistakes(profile);
        assert!(found.len() == 1 && found[0].contains(expected), "{found:?}");
    }
}

#[test]
fn a_device_that_cannot_be_had_is_never_replaced_by_the_default() {
    let sandbox = Sandbox::with(&[("k.ll", TILE), ("a/respin.toml", "device = 'pocll'")]);
    sandbox.write("a/k.ll", TILE);
    sandbox.run("compile k.ll --device oclgind").fails(2, "Did you mean `oclgrind`?");
    sandbox.run("compile k.ll --device 0").fails(2, "respin devices --profile 0");
    sandbox.run("check k.ll --device gone.toml").fails(2, "cannot read `gone.toml`");
    sandbox.run("check a/k.ll --message-format short").fails(2, "a/respin.toml:1:10");
    assert!(respin::cli::parse_options(&["--device", "gone.toml"]).is_err());

    let options = PartialOptions::from_words(&["--device", "gone.toml"]).unwrap().resolve();
    let build = Session::open(sandbox.path("k.ll"), options).unwrap().build().unwrap();
    assert!(build.output.is_none() && build.diagnostics[0].code == "invalid-config");
}

#[test]
fn the_device_chooses_the_format_unless_the_user_does() {
    assert_eq!(options("--device oclgrind").format, Format::Bitcode);
    let sandbox = Sandbox::with(&[("k.ll", TILE)]);
    sandbox.run("compile k.ll --device pocl -o out").ok();
    assert!(std::fs::read(sandbox.path("out")).unwrap().starts_with(SPIRV_MAGIC));
    assert!(sandbox.run("compile k.ll --device pocl --emit ll").ok().contains("define"));
    assert!(sandbox.run("compile k.ll --device nvidia-h100").ok().contains("define"));
    sandbox.run("compile k.ll --device oclgrind -o k.spv").fails(2, "does not load SPIR-V");
    sandbox.run("compile k.ll --device pocl -o k.bc").fails(2, "--emit spv");
    assert_eq!(sandbox.names(), ["k.ll", "out"]);
}

#[test]
fn each_module_of_a_batch_has_its_own_device() {
    let config = "device = 'pocl'\n[[override]]\nfiles = ['small']\ndevice = 'gpus/small.toml'";
    let sandbox = Sandbox::with(&[("in/respin.toml", config), ("in/k.ll", TILE)]);
    sandbox.write("in/small/k.ll", TILE);
    for (bytes, is_enough) in [(4096, true), (4095, false), (4096, true)] {
        sandbox.write("in/gpus/small.toml", with_local_memory(bytes));
        let ran = sandbox.run("batch in -o out --cache cache --deny all");
        assert_eq!(ran.status == 0, is_enough, "{ran:#?}");
        assert_eq!(ran.stderr.contains("local-memory-limit"), !is_enough, "{ran:#?}");
    }
    assert!(sandbox.path("out/k.spv").exists() && sandbox.path("out/small/k.ll").exists());
}

#[test]
fn the_cache_goes_by_what_a_profile_says() {
    let sandbox = Sandbox::with(&[("k.ll", TILE)]);
    let recompiles = |profile: &str| {
        sandbox.write("gpu.toml", profile);
        sandbox.run("compile k.ll --device gpu.toml --cache cache --stats stats").ok();
        json_lines(&sandbox.read("stats")).pop().unwrap()["recompiled"] == json!(["k"])
    };
    assert!(recompiles("opencl = '3.0'"));
    assert!(!recompiles("# The same.\nopencl = \"3.0\""));
    assert!(recompiles("opencl = '3.0'\nextensions = ['cl_khr_fp16']"));
}

#[cfg(unix)]
#[test]
fn watch_follows_the_profile_wherever_it_was_named() {
    for (config, option) in [("device = 'gpu.toml'", ""), ("", "--device gpu.toml")] {
        let sandbox = Sandbox::with(&[("k.ll", TILE), ("respin.toml", config)]);
        let mut watch = sandbox.watch(&format!("k.ll --deny all {option}"));
        watch.fails("cannot read `gpu.toml`");
        sandbox.save("gpu.toml", with_local_memory(4096));
        watch.outputs("@tile");
        sandbox.save("gpu.toml", with_local_memory(1024));
        watch.fails("local-memory-limit");
    }
}

#[test]
fn the_editor_follows_the_profile() {
    let sandbox = Sandbox::with(&[("gpu.toml", &with_local_memory(4096))]);
    let mut editor = Editor::start(&mut sandbox.command("lsp --device gpu.toml"), capable());
    let document = uri(&sandbox.path("k.ll"));
    editor.open(&document, TILE);
    editor.expect(&document, &[]);
    sandbox.save("gpu.toml", with_local_memory(1024));
    editor.expect(&document, &["local-memory-limit 2"]);
    sandbox.save("gpu.toml", "opencl = 1");
    editor.expect(&document, &["invalid-config 0"]);
}

#[test]
fn a_profile_is_not_written_over() {
    let sandbox = Sandbox::with(&[("k.ll", TILE), ("gpu", "opencl = '1.2'")]);
    sandbox.run("compile k.ll --device gpu -o gpu").fails(2, "the settings in `gpu`");
    assert_eq!(sandbox.read("gpu"), "opencl = '1.2'");
}

#[cfg(unix)]
#[test]
fn a_profile_may_come_through_a_pipe() {
    let sandbox = Sandbox::with(&[("a.ll", TILE), ("b.ll", TILE)]);
    let mut command = sandbox.command("check a.ll b.ll --device /dev/stdin --message-format json");
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(with_local_memory(16).as_bytes()).unwrap();
    let stderr = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    let codes: Vec<_> = json_lines(&stderr).iter().map(|found| found["code"].clone()).collect();
    assert_eq!(codes, ["local-memory-limit"; 2]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_machine_without_devices_lists_the_bundled_ones() {
    let sandbox = Sandbox::with(&[("vendors/none", "")]);
    let run = |line| {
        let mut command = sandbox.command(line);
        command.env("OCL_ICD_VENDORS", sandbox.path("vendors")).env_remove("OCL_ICD_FILENAMES");
        Ran::of(&mut command)
    };
    let listing = run("devices").ok();
    assert!(BUNDLED.iter().all(|bundled| listing.contains(&format!("  {} ", bundled.name))));
    assert!(listing.contains("  None: "), "{listing}");
    run("devices --profile 0").fails(2, "there is no installed device 0");
    run("devices --profile intel").fails(2, "Did you mean `intel-tgllp`?");
}
