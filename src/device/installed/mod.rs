//! The devices of this machine, as their drivers describe them.
//!
//! Only `respin devices` comes here. No build depends on what is installed.

mod answers;
mod loader;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use self::answers::{Answers, Query};
use self::loader::{Found, Loader};
use super::requirements::required_languages;
use super::values::{FEATURE_PREFIX, LLVM_VERSIONS, SPIRV_VERSIONS, is_identifier};
use super::{Device, Format, Profile, Version};

/// How the names of some platforms begin, and the bundled profile that has their macros. No query
/// tells of those.
const KNOWN_PLATFORMS: [(&str, &str); 2] =
    [("Intel(R) OpenCL HD Graphics", "intel-tgllp"), ("NVIDIA CUDA", "nvidia-h100")];

/// The last LLVM in which a driver's library of builtins may have typed pointers.
const LAST_LLVM_WITH_TYPED_POINTERS: u32 = 16;

pub struct Installed {
    /// The platform's name, and the version of the device's driver.
    pub driver: String,
    profile: Profile,
}

impl Installed {
    /// In the loader's order. `None` if there is no loader.
    pub fn all() -> Option<Vec<Installed>> {
        let describe = |Found { platform, device }| {
            let of_platform = |query: Query| platform.info(query as u32);
            let of_device = |query: Query| device.info(query as u32);
            Installed::described_by(Answers(&of_platform), Answers(&of_device))
        };
        Some(Loader::open()?.devices().into_iter().map(describe).collect())
    }

    pub fn device(&self) -> Device {
        Device::new(self.profile.clone().completed())
    }

    /// The text of a file that `--device` takes.
    pub fn profile_text(&self) -> String {
        format!("# As reported by {}.\n{}", self.driver, self.profile.to_text())
    }

    fn described_by(platform: Answers, device: Answers) -> Installed {
        let name = device.title(Query::Name);
        let opencl = device.versions_after("OpenCL ", Query::Version).into_iter().next();
        let address_bits = device.number(Query::AddressBits).filter(|bits| matches!(bits, 32 | 64));
        let mut profile = Profile {
            version: Some(Profile::VERSION),
            name: Some(if name.is_empty() { "unnamed".into() } else { name }),
            opencl: opencl.filter(|version| version.is_of_opencl()),
            opencl_c: languages(device, opencl),
            embedded: (device.title(Query::Profile) == "EMBEDDED_PROFILE").then_some(true),
            address_bits: address_bits.map(|bits| bits as u32),
            ..Profile::default()
        };
        add_extensions_and_features(&mut profile, device);
        add_limits(&mut profile, device);
        add_formats(&mut profile, platform, device);

        let platform_name = platform.title(Query::PlatformName);
        let known = KNOWN_PLATFORMS.iter().find(|(start, _)| platform_name.starts_with(start));
        if let Some(bundled) = known.and_then(|(_, name)| Profile::bundled(name)) {
            profile.macros = bundled.macros;
        }
        let driver_version = device.title(Query::DriverVersion);
        let driver = match driver_version.starts_with(&platform_name) {
            true => driver_version,
            false => format!("{platform_name} {driver_version}"),
        };
        Installed { driver, profile }
    }
}

/// A device before OpenCL 3.0 names only the highest version of OpenCL C that it compiles.
fn languages(device: Answers, opencl: Option<Version>) -> Option<BTreeSet<Version>> {
    let listed = device.name_versions(Query::OpenClCAllVersions);
    // Oclgrind answers this query too, and with a version that it does not claim.
    if !listed.is_empty() && opencl >= Some(Version::new(3, 0)) {
        return Some(listed.iter().map(|language| language.version).collect());
    }
    let highest = device.versions_after("OpenCL C ", Query::OpenClCVersion).into_iter().next()?;
    Some(required_languages(highest))
}

fn add_extensions_and_features(profile: &mut Profile, device: Answers) {
    for name in device.names(Query::Extensions) {
        profile.add(&[&name]);
    }
    let features = device.name_versions(Query::OpenClCFeatures).into_iter().map(|it| it.name);
    let is_feature = |name: &String| name.starts_with(FEATURE_PREFIX) && is_identifier(name);
    profile.features.extend(features.filter(is_feature));
    if device.number(Query::ImageSupport).is_some_and(|support| support != 0) {
        profile.add(&["__opencl_c_images"]);
    }
}

fn add_limits(profile: &mut Profile, device: Answers) {
    // Zero is the answer of a device that lacks the thing altogether.
    let limit = |query| device.number(query).filter(|&limit| limit != 0);
    profile.local_memory_size = device.number(Query::LocalMemSize);
    profile.max_constant_buffer_size = limit(Query::MaxConstantBufferSize);
    profile.max_constant_args = limit(Query::MaxConstantArgs);
    profile.max_parameter_size = limit(Query::MaxParameterSize);
    profile.max_global_variable_size = limit(Query::MaxGlobalVariableSize);
    profile.max_work_group_size = limit(Query::MaxWorkGroupSize);
    profile.max_work_item_sizes = device.sizes(Query::MaxWorkItemSizes).first_chunk().copied();
}

fn add_formats(profile: &mut Profile, platform: Answers, device: Answers) {
    let mut formats = Vec::new();
    let loaded = device.versions_after("SPIR-V_", Query::IlVersion).into_iter();
    if let Some(highest) = loaded.filter(|version| version.major == 1).max() {
        formats.push(Format::SpirV);
        profile.spirv = Some(highest.min(*SPIRV_VERSIONS.end()));
    }
    // SPIR is the bitcode of an old LLVM, but drivers read it with their own.
    if profile.mentions("cl_khr_spir") {
        formats.push(Format::Bitcode);
        let (oldest, newest) = LLVM_VERSIONS.into_inner();
        let own = platform.versions_after("LLVM ", Query::PlatformVersion).into_iter().next();
        profile.llvm = Some(match own.map(|version| u32::from(version.major)) {
            Some(own) if own > LAST_LLVM_WITH_TYPED_POINTERS => own.min(newest),
            _ => oldest,
        });
    }
    profile.formats = Some(formats);
}
