//! OpenCL C is compiled for the device: its macros, its builtins, and drivers' leniency.

use std::collections::BTreeSet;

use crate::front_ends::{BuiltIn, FRONT_ENDS, FrontEnd};
use crate::sandbox::{Ran, Sandbox};
use crate::support::{Outcome, for_each, project, read, sample};

const DEVICES: [&str; 14] = [
    "--device portable",
    "--abi intel",
    "--target-env opencl1.2",
    "--device opencl1.2",
    "--device opencl2.0",
    "--device opencl3.0",
    "--device pocl",
    "--device pocl-3.1",
    "--device oclgrind",
    "--device intel-tgllp",
    "--device nvidia-h100",
    "--device vendors.toml",
    "--device sub-groups.toml",
    "--device embedded.toml",
];

/// Devices for what no bundled one has.
const PROFILES: [(&str, &str); 3] = [
    (
        "vendors.toml",
        "opencl = '1.2'\nextensions = ['cl_amd_media_ops', 'cl_amd_media_ops2', \
         'cl_arm_integer_dot_product_int8', 'cl_arm_integer_dot_product_accumulate_int8', \
         'cl_arm_integer_dot_product_accumulate_saturate_int8', 'cl_intel_subgroups', \
         'cl_intel_subgroups_long', 'cl_intel_subgroup_buffer_prefetch', \
         'cl_intel_device_side_avc_motion_estimation']\n[macros]\n__VENDOR__ = 7\n",
    ),
    (
        "sub-groups.toml",
        "opencl = '3.0'\nextensions = ['cl_khr_subgroup_extended_types']\n\
         features = ['__opencl_c_subgroups']\n",
    ),
    ("embedded.toml", "opencl = '1.2'\naddress-bits = 32\nembedded = true\n"),
];

/// One line of `testdata/extensions.txt`.
struct Probe {
    /// For `#if`.
    condition: String,
    kernel: String,
}

fn probes() -> Vec<Probe> {
    let text = String::from_utf8(read(&project("testdata/extensions.txt"))).unwrap();
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let probe = |(number, line): (usize, &str)| {
        let (macros, kernel) = line.split_once(": ").unwrap();
        let condition = format!("defined({})", macros.replace('|', ") || defined("));
        Probe { condition, kernel: format!("kernel void probe{number}{kernel}") }
    };
    lines.enumerate().map(probe).collect()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in PROFILES {
        sandbox.write(name, text);
    }
    sandbox
}

fn using(front_end: FrontEnd, sandbox: &Sandbox, line: &str) -> Ran {
    let (subcommand, rest) = line.split_once(' ').unwrap();
    Ran::of(front_end.select(&mut sandbox.command(subcommand)).args(rest.split_whitespace()))
}

/// The lines of the diagnostics of one severity, as `--message-format short` shows them.
fn lines_with(severity: &str, said: &str) -> BTreeSet<usize> {
    let lines = said.lines().filter(|line| line.contains(&format!(": {severity}[")));
    lines.map(|line| line.split(':').nth(1).unwrap().parse().unwrap()).collect()
}

/// Gives the probes whose macros are defined. Those must compile, and each other one must not.
fn offered(front_end: FrontEnd, options: &str) -> Outcome<BTreeSet<usize>> {
    const PRAGMAS: &str =
        "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n";
    let (sandbox, probes) = (sandbox(), probes());
    let compile = |source: String, command: &str| {
        sandbox.write("k.cl", format!("{PRAGMAS}{source}"));
        let line = format!("{command} k.cl {options} --no-lints --no-cache --message-format short");
        using(front_end, &sandbox, &line)
    };

    let guarded = probes.iter().map(|it| format!("#if {}\n{}\n#endif\n", it.condition, it.kernel));
    let ran = compile(guarded.collect(), "compile --emit ll -O0");
    if !ran.stderr.is_empty() {
        return Err(format!("a macro is defined without its builtins:\n{}", ran.stderr));
    }
    let is_defined = |number: &usize| ran.stdout.contains(&format!("@probe{number}("));
    let (defined, undefined): (BTreeSet<usize>, BTreeSet<usize>) =
        (0..probes.len()).partition(is_defined);

    // An error of one stage hides those of the next, so the rest are tried until none is left.
    let mut remaining = Vec::from_iter(undefined);
    while !remaining.is_empty() {
        let source = remaining.iter().map(|&number| format!("{}\n", probes[number].kernel));
        let failed = lines_with("error", &compile(source.collect(), "check").stderr);
        let first_line = PRAGMAS.lines().count() + 1;
        let numbered = remaining.iter().zip(first_line..);
        let accepted: Vec<usize> = numbered
            .filter(|(_, line)| !failed.contains(line))
            .map(|(&number, _)| number)
            .collect();
        if accepted == remaining {
            let names: Vec<_> = accepted.iter().map(|&number| &probes[number].condition).collect();
            return Err(format!("these are false, but their builtins are there: {names:?}"));
        }
        remaining = accepted;
    }
    Ok(defined)
}

#[test]
fn a_macro_is_defined_exactly_when_its_builtins_are_declared() {
    let mut cases = Vec::new();
    for device in DEVICES {
        cases.extend(["CL1.2", "CL2.0", "CL3.0"].map(|name| format!("{device} -cl-std={name}")));
    }
    for_each(&sample(cases, 5), |options| {
        let mut results = BTreeSet::new();
        for front_end in FRONT_ENDS {
            results
                .insert(offered(front_end, options).map_err(|it| format!("{front_end:?}: {it}"))?);
        }
        if results.len() == 1 { Ok(()) } else { Err(format!("the front ends differ: {results:?}")) }
    });
}

#[test]
fn the_predefined_macros_are_the_devices_unless_the_user_says_otherwise() {
    let cases = [
        ("", "__OPENCL_VERSION__ == 120 && __IMAGE_SUPPORT__ && __ENDIAN_LITTLE__ && __SPIR64__"),
        ("-cl-std=CL3.0", "__OPENCL_VERSION__ == 300 && CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE"),
        ("-cl-std=CL2.0 --target-env opencl1.2", "__OPENCL_VERSION__ == 120 && !__opencl_c_pipes"),
        ("--device pocl", "__OPENCL_VERSION__ == 300 && __OPENCL_C_VERSION__ == 120"),
        ("--device intel-tgllp", "FP_FAST_FMAF && !cl_khr_fp64 && !cl_amd_media_ops"),
        ("--device vendors.toml", "__VENDOR__ == 7 && !cl_intel_device_side_avc_motion_estimation"),
        ("--device embedded.toml", "__EMBEDDED_PROFILE__ && !__IMAGE_SUPPORT__ && __SPIR32__"),
        ("--no-fp64", "!cl_khr_fp64"),
        ("-D__OPENCL_VERSION__=110 -Werror", "__OPENCL_VERSION__ == 110"),
        ("-cl-std=CL2.0 -- -Ucl_khr_subgroup_ballot", "!cl_khr_subgroup_ballot"),
        (
            "--device embedded.toml -- -D__IMAGE_SUPPORT__ --target=spir64",
            "__IMAGE_SUPPORT__ && __SPIR64__",
        ),
        ("-cl-std=CL3.0 -- -Xclang -cl-ext=-cl_khr_fp64", "!cl_khr_fp64 && !__opencl_c_fp64"),
        ("--device opencl1.2 -cl-ext=+cl_intel_subgroups", "cl_intel_subgroups"),
    ];
    for_each(&cases, |(options, condition)| {
        let sandbox = sandbox();
        sandbox
            .write("k.cl", format!("#if !({condition})\n#error\n#endif\nkernel void k() {{}}\n"));
        for front_end in FRONT_ENDS {
            using(front_end, &sandbox, &format!("check k.cl {options}")).ok();
        }
        Ok(())
    });
}

#[test]
fn a_lack_is_one_error_on_its_line_and_none_where_nothing_reaches_it() {
    let source = "\
static double unused(double x) { return sin(x) + sub_group_elect(); }
static void stripe(write_only image3d_t volume) {
  write_imagef(volume, (int4)(0), (float4)(0));
  write_imagef(volume, (int4)(1), (float4)(0));
}
kernel void literal(global float *out) { out[0] = sin(out[1] * 0.5); }
#ifdef MISTAKES
kernel void images(write_only image3d_t volume) { stripe(volume); }
kernel void doubles(global float *out, double scale) {
  out[0] *= scale;
}
kernel void table(global int *global *rows) {}
#endif
";
    let sandbox = sandbox();
    sandbox.write("k.cl", source);
    for front_end in FRONT_ENDS {
        let check = "check k.cl --device opencl1.2 -cl-std=CL2.0 --allow unsupported-fp64 --message-format short";
        using(front_end, &sandbox, check).ok();
        let said = using(front_end, &sandbox, &format!("{check} -DMISTAKES")).stderr;
        assert_eq!(lines_with("error", &said), [3, 10, 12].into(), "{said}");
        assert_eq!(said.matches("error[device-lacks]").count(), 3, "{said}");
    }
}

#[test]
fn an_unused_function_does_not_change_the_code_that_kernels_reach() {
    let source = "\
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
static half unused_half(half x) { return x; }
static double unused_double(double x) { return x * 2.0; }
kernel void k(global float *out) {
#if defined(NAMED) && (defined(HALF_MAX) || defined(M_PI_H) || defined(as_double))
#error
#endif
  out[0] = out[1] * 0.1;
#ifdef PRINTS
  printf(\"%f\", out[2]);
#endif
#ifdef DOUBLES
  out[3] = (double)out[4] * 0.1;
#endif
}
";
    let sandbox = sandbox();
    sandbox.write("k.cl", source);
    for front_end in FRONT_ENDS {
        let compile = |options: &str| {
            let line = format!("compile k.cl --emit ll --message-format short {options}");
            using(front_end, &sandbox, &line)
        };
        for options in ["--device opencl1.2 -DNAMED", "--no-fp64", "--no-fp64 -DPRINTS"] {
            let Ran { stdout, stderr, .. } = compile(options);
            assert!(stdout.contains("fmul float") && !stdout.contains("fmul double"), "{stderr}");
        }
        let said = compile("--no-fp64").stderr;
        assert!(said.contains("k.cl:8:21: warning[unsupported-fp64]"), "{said}");

        let said = compile("--device opencl1.2 -DPRINTS").stderr;
        // With `double` declared, clang would pass `printf` one.
        let expected = if front_end == BuiltIn { [].into() } else { [2, 3].into() };
        assert_eq!(lines_with("error", &said), expected, "{said}");

        let Ran { stdout, stderr, .. } = compile("--no-fp64 -DDOUBLES");
        assert!(stdout.contains("fmul double") && stdout.contains("1.000000e-01"), "{stdout}");
        assert!(stderr.contains("warning[unsupported-fp64]"), "{stderr}");
    }
}

#[test]
fn another_device_gets_no_result_of_the_last() {
    let sandbox = sandbox();
    sandbox.write("version.h", "constant int version = __OPENCL_VERSION__ + 1000;\n");
    sandbox
        .write("k.cl", "#include \"version.h\"\nkernel void k(global int *p) { *p = version; }\n");
    let options = |device| respin::cli::parse_options(&["--device", device]).unwrap();
    let mut session = respin::Session::open(sandbox.path("k.cl"), options("portable")).unwrap();
    for (device, stored) in [("portable", "1120"), ("pocl", "1300"), ("opencl2.0", "1200")] {
        session.options_mut().recipe = options(device).recipe;
        for front_end in [respin::FrontEnd::Clang, respin::FrontEnd::BuiltIn] {
            session.options_mut().front_end = Some(front_end);
            let output = session.build().unwrap().output.unwrap().text();
            assert!(output.contains(&format!("store i32 {stored}")), "{output}");
        }
        let line = format!("compile k.cl --emit ll --cache cache --device {device}");
        assert!(sandbox.run(&line).ok().contains(&format!("store i32 {stored}")));
    }
}

#[test]
fn null_events_and_reservations_compile() {
    let sandbox = sandbox();
    let source = "\
kernel void k(global int *out) {
  clk_event_t event = CLK_NULL_EVENT;
  reserve_id_t reservation = CLK_NULL_RESERVE_ID;
  *out = is_valid_event(event) + is_valid_reserve_id(reservation);
}
";
    sandbox.write("k.cl", source);
    for front_end in FRONT_ENDS {
        using(front_end, &sandbox, "compile k.cl -cl-std=CL2.0 -o k.spv").ok();
    }
}

#[test]
fn what_drivers_only_warn_of_is_a_warning() {
    let sandbox = sandbox();
    let source = "\
static twice(int x) { return 2 * x; }
kernel void k(global float *data, global ulong *address) {
  global int *bits = data;
  *address = bits + twice(1);
}
";
    sandbox.write("k.cl", source);
    for front_end in FRONT_ENDS {
        let ran = using(front_end, &sandbox, "check k.cl --message-format short");
        assert_eq!(lines_with("warning", &ran.stderr), [1, 3, 4].into(), "{}", ran.stderr);
        assert_eq!(ran.status, 0);
        using(front_end, &sandbox, "check k.cl -Werror").fails(1, "incompatible-pointer-types]");
    }
}

#[test]
fn vendors_build_options_are_accepted_and_mistyped_ones_are_not() {
    let options = "-cl-intel-greater-than-4GB-buffer-required -cl-intel-num-thread-per-eu 4 \
                   -ze-opt-large-register-file -cl-nv-verbose -cl-nv-maxrregcount=32 -fno-bin-llvmir \
                   -cl-arm-non-uniform-work-group-size -qcom-accelerate-16-bit -cl-no-subgroup-ifp \
                   -cl-uniform-work-group-size -cl-strict-aliasing";
    let sandbox = sandbox();
    sandbox.write("k.cl", "kernel void k(global int *p) { *p = 1; }\n");
    for front_end in FRONT_ENDS {
        using(front_end, &sandbox, &format!("check k.cl {options} -- {options}")).ok();
        using(front_end, &sandbox, "check k.cl -cl-mad-enabel").fails(2, "-cl-mad-enabel");
    }
    sandbox.write(
        "respin.toml",
        format!("build-options = {:?}\n", Vec::from_iter(options.split(' '))),
    );
    sandbox.run("check k.cl").ok();
}
