//! `respin devices` on real drivers, and the bundled profiles against the drivers that they describe.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use respin::{Device, Format};

use crate::host::Runtime;
use crate::support::{compile, respin, run, scratch};

/// Each runtime, with its bundled profile.
const RUNTIMES: [(Runtime, &str); 3] =
    [(Runtime::Pocl, "pocl"), (Runtime::DebianPocl, "pocl-3.1"), (Runtime::Oclgrind, "oclgrind")];

#[test]
fn bundled_profiles_say_what_their_drivers_report() {
    for (runtime, name) in RUNTIMES {
        let folder = scratch();
        let profile = runtime.save_profile(folder.path());
        let reported = respin::cli::parse_options(&["--device", &profile]).unwrap().recipe.device;
        let bundled = Device::bundled(name).unwrap();
        // The sizes of memories follow the machine, and the host's extensions are left out.
        let facts = |device: &Device| {
            let versions = (device.opencl_version(), Vec::from_iter(device.opencl_c_versions()));
            let loads =
                (device.preferred_format(), device.max_spirv_version(), device.llvm_version());
            let limits = (device.max_constant_args(), device.max_work_item_sizes());
            let features = Vec::from_iter(device.features());
            format!("{versions:?} {:?} {loads:?} {limits:?} {features:?}", device.address_bits())
        };
        assert_eq!(facts(&bundled), facts(&reported), "{name}");
        for extension in bundled.extensions() {
            assert!(reported.has_extension(extension), "{name} lacks {extension}");
        }
        assert_ne!(reported.preferred_format(), Format::Ir);
    }
}

#[test]
fn a_saved_profile_gives_a_kernel_the_devices_macros() {
    let folder = scratch();
    let source = folder.path().join("k.cl");
    let text = "#ifdef cl_khr_subgroup_shuffle\n#define EXTRA 1\n#else\n#define EXTRA 0\n#endif\n\
                kernel void k(global int *out) { *out = __OPENCL_VERSION__ + EXTRA; }\n";
    fs::write(&source, text).unwrap();
    for (runtime, stored) in
        [(Runtime::Pocl, 301), (Runtime::DebianPocl, 300), (Runtime::Oclgrind, 120)]
    {
        let profile = runtime.save_profile(folder.path());
        let module = compile(&source, &["--device", &profile, "--emit", "ll"]).unwrap();
        assert!(module.contains(&format!("store i32 {stored},")), "{runtime:?}: {module}");
    }
}

#[test]
fn the_devices_of_all_platforms_are_numbered_and_a_broken_driver_hides_none() {
    let vendors = scratch();
    fs::write(vendors.path().join("broken.icd"), "/no/such/driver.so").unwrap();
    for runtime in [Runtime::Pocl, Runtime::Oclgrind] {
        let library = runtime.library();
        let file = vendors.path().join(format!("{runtime:?}.icd"));
        fs::write(file, library.as_os_str().as_encoded_bytes()).unwrap();
    }
    let devices = |arguments: &[&str]| {
        let mut command = respin();
        Runtime::Pocl.offer_to(&mut command).env("OCL_ICD_VENDORS", vendors.path());
        run(command.arg("devices").args(arguments))
    };
    let listing = devices(&[]).unwrap();
    let rows: Vec<&str> = listing.split("Installed").nth(1).unwrap().lines().skip(1).collect();
    assert_eq!(rows.len(), 2, "{listing}");
    for (number, row) in rows.iter().enumerate() {
        let profile = devices(&["--profile", &number.to_string()]).unwrap();
        assert!(row.starts_with(&format!("  {number} ")), "{listing}");
        assert_eq!(row.contains("Oclgrind"), profile.contains("Oclgrind"), "{row}\n{profile}");
    }
    assert!(devices(&["--profile", "2"]).unwrap_err().contains("the last is 1"));
}

#[test]
fn intels_profile_has_what_ocloc_defines() {
    let (intel, portable) = (Device::bundled("intel-tgllp").unwrap(), Device::portable());
    let names = |device: &Device| -> BTreeSet<String> {
        let macros = device.macros().keys().map(String::as_str);
        device.extensions().chain(device.features()).chain(macros).map(String::from).collect()
    };
    let (own, mut probe) = (names(&intel), String::from("kernel void k(void) {}\n"));
    for name in own.union(&names(&portable)) {
        let is_wrong = if own.contains(name) { "ifndef" } else { "ifdef" };
        probe += &format!("#{is_wrong} {name}\n#error {name}\n#endif\n");
    }
    let folder = scratch();
    fs::write(folder.path().join("probe.cl"), probe).unwrap();
    let mut ocloc = Command::new("ocloc");
    ocloc.args(["compile", "-file", "probe.cl", "-device", "tgllp", "-options", "-cl-std=CL3.0"]);
    let output = ocloc.current_dir(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
