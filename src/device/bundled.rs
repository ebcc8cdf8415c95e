//! The profiles that come with respin. Each is parsed only when it is asked for.

use std::sync::{Arc, LazyLock};

use super::{Device, Profile};

const PROFILES: &[(&str, &str)] = &[("portable", include_str!("profiles/portable.toml"))];

impl Device {
    /// The device that is assumed when none is named. It has the Khronos extensions and no vendor's,
    /// and takes its version and its address width from the module.
    pub fn portable() -> Arc<Device> {
        static PORTABLE: LazyLock<Arc<Device>> =
            LazyLock::new(|| Device::bundled("portable").expect("it is in the table"));
        PORTABLE.clone()
    }

    /// One of those that `respin devices` lists as bundled.
    pub fn bundled(name: &str) -> Option<Arc<Device>> {
        let (_, text) = PROFILES.iter().find(|&&(known, _)| known == name)?;
        let profile: Profile = toml::from_str(text).expect("the bundled profiles are valid");
        Some(Arc::new(Device::new(profile)))
    }
}
