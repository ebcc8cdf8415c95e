//! `--abi intel` and `--reflect` on clang's output: launched, and compared with Intel's compiler.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::front_ends::{Clang, FRONT_ENDS, FrontEnd};
use crate::support::*;

static QUERY: LazyLock<Regex> = LazyLock::new(|| {
    let queries = "global|local|group|num_groups|work_dim|enqueued|default_queue";
    let others = r"__builtin_IB_|__get_kernel_|llvm\.genx\.GenISA\.get";
    Regex::new(&format!(r"call .*@({others}|_Z\d+(__intel_|get_({queries})))")).unwrap()
});

/// The module, in which no query is left, and its kernels' reflection.
fn lower(input: &Path, front_end: FrontEnd, arguments: &[&str]) -> Outcome<(String, Vec<Value>)> {
    let folder = scratch();
    let file = folder.path().join("reflection.json");
    let mut command = respin();
    front_end.select(command.arg("compile")).arg(input);
    let module = run(command.args(["--abi", "intel", "--reflect"]).arg(&file).args(arguments))?;
    if let Some(call) = QUERY.find(&module) {
        return Err(format!("a query is left: {}", call.as_str()));
    }
    let reflection: Value = serde_json::from_slice(&read(&file)).unwrap();
    Ok((module, list(&reflection["kernels"]).to_vec()))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn real_kernels_lower_with_the_same_arguments_at_every_level() {
    let modules =
        [sample(files(&corpus("apps"), "ll"), 2), sample(files(&corpus("hashcat"), "ll"), 4)];
    for_each(&modules.concat(), |module| {
        let mut interfaces = Vec::new();
        for level in ["-O0", "-O1", "-O2"] {
            let (output, kernels) = lower(module, Clang(22), &[level])?;
            llvm_accepts(22, output)?;
            let interface = |k: &Value| json!([k["name"], k["arguments"], k["implicit_arguments"]]);
            interfaces.push(kernels.iter().map(interface).collect::<Vec<_>>());
            if kernels.iter().any(|kernel| kernel["private_memory"]["size"].is_null()) {
                return Err(format!("{level}: unbounded private memory"));
            }
        }
        let agree = interfaces.iter().all(|interface| *interface == interfaces[0]);
        if agree { Ok(()) } else { Err("the levels give different arguments".into()) }
    });
}

/// Plays the runtime: gives each kernel's name to a function with only the explicit arguments,
/// which fills in the implicit ones as the reflection lists them.
fn with_launchers(module: &str, kernels: &[Value], enqueued_size: &str) -> String {
    let mut module = module.replace("spir_kernel ", "spir_func ");
    let mut launchers = String::new();
    for kernel in kernels {
        let name = text(&kernel["name"]);
        let start = format!(" @{name}(");
        let header = module.lines().find(|l| l.starts_with("define ") && l.contains(&start));
        let params = header.unwrap().split_once(&start).unwrap().1;
        let explicit =
            params.split_once("<8 x i32> %r0").unwrap().0.trim_end_matches(", ").to_owned();
        for end in ['(', ',', ' '] {
            module = module.replace(&format!("@{name}{end}"), &format!("@{name}.lowered{end}"));
        }

        let mut body = String::new();
        let mut arguments = vec![explicit.clone()];
        for argument in list(&kernel["implicit_arguments"]) {
            let (name, ty) = (text(&argument["name"]), text(&argument["ir_type"]));
            body += &implicit_value(name, ty, enqueued_size);
            arguments.push(format!("{ty} %{name}"));
        }
        arguments.retain(|argument| !argument.is_empty());
        let arguments = arguments.join(", ");
        launchers += &format!(
            "define spir_kernel void @{name}({explicit}) {{\nentry:\n{body}  \
             call spir_func void @{name}.lowered({arguments})\n  ret void\n}}\n"
        );
    }
    static CALL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"call spir_func (i\d+ (@\w+)\((?:i32)?)").unwrap());
    for callee in CALL.captures_iter(&launchers) {
        if !module.contains(&format!("{}(", &callee[2])) {
            module += &format!("declare spir_func {})\n", &callee[1]);
        }
    }
    module + &launchers
}

/// Code that computes `%name` from the host's own work-item functions. Unused lanes hold rubbish.
fn implicit_value(name: &str, ty: &str, enqueued_size: &str) -> String {
    let query = |result: &str, query: &str, d: usize, ty: &str| {
        format!(
            "  %{result}.wide = call spir_func i64 @_Z{}{query}j(i32 {d})\n  \
             %{result} = trunc i64 %{result}.wide to {ty}\n",
            query.len()
        )
    };
    let (source, lanes) = match name {
        "workDim" => return "  %workDim = call spir_func i32 @_Z12get_work_dimv()\n".into(),
        "localIdX" => return query(name, "get_local_id", 0, ty),
        "localIdY" => return query(name, "get_local_id", 1, ty),
        "localIdZ" => return query(name, "get_local_id", 2, ty),
        "r0" => ("get_group_id", [1, 6, 7]),
        "payloadHeader" => ("get_global_offset", [0, 1, 2]),
        "numWorkGroups" => ("get_num_groups", [0, 1, 2]),
        "globalSize" => ("get_global_size", [0, 1, 2]),
        "localSize" => ("get_local_size", [0, 1, 2]),
        "enqueuedLocalSize" => (enqueued_size, [0, 1, 2]),
        _ => panic!("the tests cannot supply {name}"),
    };
    let mut code = String::new();
    let mut vector = "splat (i32 -559038737)".to_owned();
    for (d, lane) in lanes.into_iter().enumerate() {
        let next = if d == 2 { format!("%{name}") } else { format!("%{name}.to{d}") };
        code += &query(&format!("{name}.{d}"), source, d, "i32");
        code += &format!("  {next} = insertelement {ty} {vector}, i32 %{name}.{d}, i32 {lane}\n");
        vector = next;
    }
    code
}

/// What `host.c` prints for a module: its results, and its count of each of the debugger's ids.
fn launch(module: &str) -> Outcome<(String, Vec<usize>)> {
    let folder = scratch();
    let (file, program) = (folder.path().join("k.ll"), folder.path().join("host"));
    // An anchor becomes a call of the host's function that is named after its variable.
    let anchor = Regex::new(r"@llvm.genx.GenISA.dummyInstID.i64(\(.*!(__ocl_dbg_\w+))").unwrap();
    let mut module = anchor.replace_all(module, "@$2$1").into_owned();
    for (name, d) in ["gid", "lid", "grid"].iter().flat_map(|name| [0, 1, 2].map(|d| (name, d))) {
        module += &format!("declare void @__ocl_dbg_{name}{d}(i64)\n");
    }
    let for_spir = Regex::new(r"(?m)^target .*|spir_(func|kernel) |cc: DW_CC_LLVM_\w+, ").unwrap();
    fs::write(&file, &*for_spir.replace_all(&module, "")).unwrap();
    let mut clang = Command::new("clang-22");
    run(clang.arg("-w").arg(project("testdata/intel/host.c")).arg(&file).arg("-o").arg(&program))?;
    let printed = run(&mut Command::new(program))?;
    let (results, anchors) = printed.split_once("anchors:").unwrap();
    Ok((results.into(), anchors.split_whitespace().map(|count| count.parse().unwrap()).collect()))
}

#[test]
fn launched_kernels_give_the_original_results_and_the_debugger_its_ids() {
    const WORK_ITEMS: usize = 7 * 5 * 4;
    let source = project("testdata/intel/launch.cl");
    let original = compile(&source, &["-cl-std=CL2.0", "--passes", "none"]).unwrap();
    let (expected, _) = launch(&original).unwrap();
    assert!(expected.lines().collect::<std::collections::BTreeSet<_>>().len() > WORK_ITEMS);

    let options: [&[&str]; 5] = [&["-O0"], &["-O1"], &["-O2"], &["-O0", "-g"], &["-O2", "-g"]];
    let cases: Vec<_> = FRONT_ENDS.iter().flat_map(|&c| options.map(|o| (c, o))).collect();
    for_each(&cases, |&(front_end, options)| {
        let arguments = [options, &["-cl-std=CL2.0", "--verify-each"]].concat();
        let (module, kernels) = lower(&source, front_end, &arguments)?;
        llvm_accepts(front_end.llvm(), &module)?;
        let (results, anchors) =
            launch(&with_launchers(&module, &kernels, "get_enqueued_local_size"))?;
        if results != expected {
            return Err("the results differ".into());
        }
        if !options.contains(&"-g") {
            return if anchors == [0; 9] { Ok(()) } else { Err("anchors without -g".into()) };
        }
        if anchors.iter().any(|&count| count < WORK_ITEMS) {
            return Err(format!("some anchor did not run: {anchors:?}"));
        }
        debugger_sees_anchored_values(&module)
    });
}

/// In each function with debug info, each of the nine variables is described by a marked value
/// that its anchor holds.
fn debugger_sees_anchored_values(module: &str) -> Outcome {
    let all = |pattern: &str, text: &str| -> Vec<(String, String)> {
        let pair = |found: Captures| (found[1].to_owned(), found[2].to_owned());
        Regex::new(pattern).unwrap().captures_iter(text).map(pair).collect()
    };
    let variables = all(r#"(!\d+) = !DILocalVariable\(name: "(__ocl_dbg_\w+)""#, module);
    for function in module.split("\ndefine ").skip(1) {
        let function = function.split("\n}\n").next().unwrap();
        let header = function.lines().next().unwrap();
        let records =
            all(r"dbg.value\((?:metadata )?i64 (%[\w.]+), (?:metadata )?(!\d+)", function);
        let anchors = all(r"dummyInstID.i64\(i64 (%[\w.]+)\).*!(__ocl_dbg_\w+)", function);
        for (value, name) in &anchors {
            let is_named = |node: &String| variables.contains(&(node.clone(), name.clone()));
            let is_described =
                records.iter().any(|(described, node)| described == value && is_named(node));
            let definition =
                function.lines().find(|line| line.starts_with(&format!("  {value} = ")));
            if !is_described || !definition.is_some_and(|line| line.contains("!implicitGlobalID")) {
                return Err(format!("{name} is lost in {header}"));
            }
        }
        let ids: std::collections::BTreeSet<_> = anchors.iter().map(|(_, name)| name).collect();
        if header.contains("!dbg") && ids.len() != 9 {
            return Err(format!("{} ids in {header}", ids.len()));
        }
    }
    Ok(())
}

#[test]
fn the_execution_corpus_passes_through_implicit_arguments() {
    let (inputs, outputs) = (corpus("exec"), scratch());
    for_each(&files(&inputs, "ll"), |input| {
        let (module, kernels) = lower(input, Clang(22), &[])?;
        // The oracle's groups are all of one size, and it knows only OpenCL 1.2.
        let module = with_launchers(&module, &kernels, "get_local_size");
        fs::write(outputs.path().join(input.file_name().unwrap()), module).unwrap();
        Ok(())
    });
    let mut oracle = Command::new("python3");
    let verdict = run(oracle.arg(shared("corpus/execute")).arg(inputs).arg(outputs.path()));
    assert_eq!(verdict.unwrap_or_else(|error| panic!("{error}")).trim(), "2625 passed, 0 failed");
}

#[test]
fn a_block_may_enqueue_another() {
    let folder = scratch();
    let file = folder.path().join("k.cl");
    let source = "\
void spawn(global uint *p) {
  enqueue_kernel(get_default_queue(), 0, ndrange_1D(4), ^{ p[get_global_id(0)] = 1; });
}
kernel void k(global uint *p) {
  void (^child)(void) = ^{ spawn(p + get_local_id(0)); };
  p[0] = get_kernel_preferred_work_group_size_multiple(child);
  enqueue_kernel(get_default_queue(), 0, ndrange_1D(get_kernel_work_group_size(child)), child);
}
";
    fs::write(&file, source).unwrap();
    let cases: Vec<_> = FRONT_ENDS.iter().flat_map(|&c| [(c, "-O0"), (c, "-O2")]).collect();
    for_each(&cases, |&(front_end, level)| {
        let (module, kernels) =
            lower(&file, front_end, &[level, "-cl-std=CL2.0", "--verify-each"])?;
        let kernel =
            |start: &str| kernels.iter().find(|k| text(&k["name"]).starts_with(start)).unwrap();
        let ids =
            |start| list(&kernel(start)["implicit_arguments"]).iter().map(|a| a["id"].clone());
        assert_eq!(ids("k").collect::<Vec<_>>(), [0, 1, 37, 39, 41]);
        assert_eq!(ids("__k_block").collect::<Vec<_>>(), [0, 1, 8, 9, 10, 37]);
        assert!(list(&kernel("k")["imports"]).contains(&json!("__enqueue_kernel_basic")));
        llvm_accepts(front_end.llvm(), module)
    });
}

/// `docs/intel-abi.md` explains each difference that this allows.
#[test]
fn the_lists_agree_with_intel_s_compiler() {
    let (source, folder) = (project("testdata/intel/lists.cl"), scratch());
    let mut ocloc = Command::new("ocloc");
    ocloc
        .current_dir(&folder)
        .env("IGC_ShaderDumpEnable", "1")
        .env("IGC_DumpToCustomDir", folder.path());
    run(ocloc
        .args(["compile", "-device", "tgllp", "-options", "-cl-std=CL2.0", "-file"])
        .arg(&source))
    .unwrap();
    let is_unified =
        |file: &&std::path::PathBuf| file.to_string_lossy().ends_with("afterUnification.ll");
    let dump = read(files(folder.path(), "ll").iter().find(is_unified).unwrap());
    let dump = String::from_utf8(dump).unwrap();
    let node = |reference: &str| {
        let start = format!("{reference} = !{{");
        let line = dump.lines().find_map(|line| line.strip_prefix(&start)).unwrap();
        line.trim_end_matches('}').to_owned()
    };

    let (_, kernels) =
        lower(&source, Clang(14), &["-cl-std=CL2.0", "--implicit-ids", "2022"]).unwrap();
    assert_eq!(kernels.len(), 7);
    for kernel in kernels {
        let name = text(&kernel["name"]);
        let header =
            Regex::new(&format!(r"define .* @{name}\((.*)\) #")).unwrap().captures(&dump).unwrap();
        let params = header[1].split(", ").skip(list(&kernel["arguments"]).len());
        let entry = Regex::new(&format!(r"@{name}, (!\d+)\}}")).unwrap().captures(&dump).unwrap();
        let properties = node(&entry[1]);
        let ids =
            properties.split(", ").map(node).find(|p| p.contains("implicit_arg_desc")).unwrap();
        let id = |entry| node(entry).split(", ").next().unwrap().to_owned();
        let theirs =
            params.zip(ids.split(", ").skip(1).map(id)).map(|(param, id)| format!("{param}: {id}"));

        let from_back_end: &[&str] = match name {
            "array" => &["%constBase", "%privateBase", "%printfBuffer", "%bufferOffset"],
            _ => &["%constBase", "%bufferOffset"],
        };
        let (extra, theirs): (Vec<String>, Vec<String>) =
            theirs.partition(|param| from_back_end.iter().any(|known| param.contains(known)));
        assert_eq!(extra.len(), from_back_end.len(), "{name}: {extra:?}");
        let ours = list(&kernel["implicit_arguments"]).iter();
        let ours =
            ours.map(|a| format!("{} %{}: i32 {}", text(&a["ir_type"]), text(&a["name"]), a["id"]));
        assert_eq!(ours.collect::<Vec<_>>(), theirs, "{name}");
    }
}

#[test]
fn every_clang_gives_the_same_reflection() {
    let folder = scratch();
    let file = folder.path().join("k.cl");
    let source = "\
typedef struct { char tag; float4 v; } Params;
typedef sampler_t Filter;
__attribute__((noinline)) float pick(global const float *p, int i) {
  float copy[10];
  for (int j = 0; j < 10; j++) copy[j] = p[j];
  return copy[i];
}
__attribute__((reqd_work_group_size(8, 2, 1)))
kernel void k(global const float *restrict in, local int *spare, constant short *table, Params params,
              float3 colour, char flag, write_only image2d_t image, Filter filter,
              read_only pipe int input, queue_t queue) {
  local char bytes[3];
  local float4 tile[16];
  bytes[get_local_id(1)] = flag;
  tile[get_local_id(0)] = pick(in, flag);
  barrier(CLK_LOCAL_MEM_FENCE);
  write_imagef(image, (int2)(bytes[2], 0), tile[5]);
}
";
    fs::write(&file, source).unwrap();
    let expected = json!([
        ["in", "pointer", "float*", "global", null, 8, 8],
        ["spare", "pointer", "int*", "local", null, 8, 8],
        ["table", "pointer", "short*", "constant", null, 8, 8],
        ["params", "value", "Params", "private", null, 32, 16],
        ["colour", "value", "float3", "private", null, 16, 16],
        ["flag", "value", "char", "private", null, 1, 1],
        ["image", "image", "image2d_t", "global", "write_only", 8, 8],
        ["filter", "sampler", "Filter", "private", null, 8, 8],
        ["input", "pipe", "int", "global", "read_only", 8, 8],
        ["queue", "queue", "queue_t", "global", null, 8, 8],
    ]);
    for front_end in FRONT_ENDS {
        let (_, kernels) = lower(&file, front_end, &["-cl-std=CL2.0"]).unwrap();
        let [kernel] = &kernels[..] else { panic!("{kernels:?}") };
        let fields = ["name", "kind", "type", "address_space", "access", "size", "align"];
        let arguments: Vec<_> =
            list(&kernel["arguments"]).iter().map(|a| fields.map(|f| &a[f])).collect();
        assert_eq!(json!(arguments), expected, "{front_end:?}");
        assert_eq!(kernel["local_memory"]["size"], 16 + 16 * 16, "{front_end:?}");
        assert_eq!(kernel["private_memory"]["size"], 40, "{front_end:?}");
        assert_eq!(kernel["required_work_group_size"], json!([8, 2, 1]));
    }
}
