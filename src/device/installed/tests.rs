//! Made-up drivers. The second tier asks real ones.

use super::*;

/// The device that comes of printing the profile and reading it again. One list answers for the
/// platform and the device.
fn described(answers: &[(Query, &[u8])]) -> Device {
    let ask = |query| answers.iter().find(|(known, _)| *known == query).map(|(_, it)| it.to_vec());
    let installed = Installed::described_by(Answers(&ask), Answers(&ask));
    let text = installed.profile_text();
    assert!(text.chars().all(|c| c == '\n' || crate::device::values::is_printable(c)), "{text:?}");
    let read = Device::new(toml::from_str::<Profile>(&text).expect(&text).completed());
    assert_eq!(read, installed.device());
    read
}

fn name_version(name: &str, major: u32) -> Vec<u8> {
    let mut entry = [&(major << 22).to_ne_bytes(), name.as_bytes()].concat();
    entry.resize(68, 0);
    entry
}

#[test]
fn a_device_of_opencl_3_says_what_it_has() {
    let sizes = [256, 128, 64].map(usize::to_ne_bytes).concat();
    let device = described(&[
        (Query::Name, b"  Some   GPU \0"),
        (Query::Version, b"OpenCL 3.0 NEO\0"),
        (Query::OpenClCVersion, b"OpenCL C 1.2 \0"),
        (Query::OpenClCAllVersions, &[1, 3].map(|it| name_version("OpenCL C", it)).concat()),
        (Query::OpenClCFeatures, &name_version("__opencl_c_fp64", 3)),
        (Query::Extensions, b"cl_khr_fp16   cl_khr_spir\0"),
        (Query::IlVersion, b"SPIR-V_1.0 SPIR-V_1.3 SPIR-V_1.2 SPIR-V_2.0\0"),
        (Query::PlatformVersion, b"OpenCL 3.0, LLVM 18.1.3, SLEEF\0"),
        (Query::AddressBits, &32_u32.to_ne_bytes()),
        (Query::LocalMemSize, &49152_u64.to_ne_bytes()),
        (Query::MaxGlobalVariableSize, &0_usize.to_ne_bytes()),
        (Query::MaxWorkItemSizes, &sizes),
    ]);
    assert_eq!((device.name(), device.opencl_version()), ("Some GPU", Some((3, 0))));
    assert_eq!(Vec::from_iter(device.opencl_c_versions()), [(1, 0), (3, 0)]);
    assert_eq!(Vec::from_iter(device.features()), ["__opencl_c_fp64", "__opencl_c_int64"]);
    assert!(device.has_fp64() && device.has_extension("cl_khr_fp16"));
    assert_eq!((device.max_spirv_version(), device.llvm_version()), (Some((1, 3)), Some(18)));
    assert_eq!((device.preferred_format(), device.address_bits()), (Format::SpirV, Some(32)));
    assert_eq!(
        (device.local_memory_size(), device.max_global_variable_size()),
        (Some(49152), None)
    );
    assert_eq!(device.max_work_item_sizes(), Some([256, 128, 64]));
}

#[test]
fn an_older_device_has_what_its_version_requires() {
    let device = described(&[
        (Query::Version, b"OpenCL 2.0 AMD-APP\0"),
        (Query::OpenClCVersion, b"OpenCL C 2.0\0"),
        (Query::Profile, b"EMBEDDED_PROFILE\0"),
        (Query::ImageSupport, &0_u32.to_ne_bytes()),
    ]);
    assert_eq!(Vec::from_iter(device.opencl_c_versions()), [(1, 0), (1, 1), (1, 2), (2, 0)]);
    assert!(device.has_feature("__opencl_c_pipes") && device.is_embedded());
    assert!(
        !device.has_feature("__opencl_c_int64") && !device.has_extension("cl_khr_depth_images")
    );
    assert_eq!((device.preferred_format(), device.max_spirv_version()), (Format::Ir, None));
}

#[test]
fn no_answer_of_a_driver_spoils_the_profile() {
    let device = described(&[
        (Query::Name, "a\"\nllvm = 3\x1b[2J\u{202e}é".as_bytes()),
        (Query::PlatformName, b"x\nabi = 'intel'\n\xff"),
        (Query::Version, b"OpenCL 1.999"),
        (Query::Extensions, b"cl_fine -load cl_a,+cl_b @file cl_\xff\0cl_after_the_end"),
        (Query::OpenClCFeatures, &name_version("__opencl_c_a b", 3)),
        (Query::IlVersion, b"SPIR-V_ SPIR-V_1.9"),
        (Query::AddressBits, &48_u32.to_ne_bytes()),
        (Query::LocalMemSize, &[0xff; 8]),
        (Query::MaxConstantArgs, &[1; 3]),
        (Query::MaxWorkItemSizes, &[1; 9]),
    ]);
    assert_eq!(device.name(), "a\" llvm = 3?[2J?é");
    assert_eq!(Vec::from_iter(device.extensions()), ["cl_fine"]);
    assert_eq!(Vec::from_iter(device.features()), ["__opencl_c_int64"]);
    assert_eq!((device.opencl_version(), device.address_bits()), (None, None));
    assert_eq!((device.max_spirv_version(), device.max_constant_args()), (Some((1, 6)), None));
    assert_eq!(described(&[]).name(), "unnamed");
}
