//! The profiles that come with respin. Each is parsed only when it is asked for.

use std::sync::{Arc, LazyLock};

use super::{Device, Profile};

const PORTABLE: &str = "portable";

macro_rules! profiles {
    ($($name:literal),*) => {
        &[$(Bundled { name: $name, text: include_str!(concat!("profiles/", $name, ".toml")) }),*]
    };
}

pub const BUNDLED: &[Bundled] = profiles![
    "portable",
    "opencl1.2",
    "opencl2.0",
    "opencl3.0",
    "pocl",
    "pocl-3.1",
    "oclgrind",
    "intel-tgllp",
    "nvidia-h100"
];

pub struct Bundled {
    pub name: &'static str,
    /// The profile, with its comments.
    pub text: &'static str,
}

impl Bundled {
    pub fn find(name: &str) -> Option<&'static Bundled> {
        BUNDLED.iter().find(|bundled| bundled.name == name)
    }

    /// What it is, which the comment on its first line says.
    pub fn summary(&self) -> &'static str {
        let first_line = self.text.lines().next().unwrap_or_default();
        first_line.trim_start_matches("# ").trim_end_matches('.')
    }

    pub fn device(&self) -> Device {
        Device::new(Profile { is_portable: self.name == PORTABLE, ..self.profile().completed() })
    }

    fn profile(&self) -> Profile {
        let profile = toml::from_str(self.text).expect("the bundled profiles are valid");
        Profile { name: Some(self.name.to_owned()), ..profile }
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    BUNDLED.iter().map(|bundled| bundled.name)
}

impl Profile {
    pub fn bundled(name: &str) -> Option<Profile> {
        Bundled::find(name).map(Bundled::profile)
    }
}

impl Device {
    /// The device that is assumed when none is named. It has the Khronos extensions and no vendor's,
    /// and takes its version and its address width from the module.
    pub fn portable() -> Arc<Device> {
        static DEVICE: LazyLock<Arc<Device>> =
            LazyLock::new(|| Device::bundled(PORTABLE).expect("it is in the table"));
        DEVICE.clone()
    }

    /// One of those that `respin devices` lists as bundled.
    pub fn bundled(name: &str) -> Option<Arc<Device>> {
        Bundled::find(name).map(|bundled| Arc::new(bundled.device()))
    }
}
