//! What the user tells clang about the device, which overrules its profile.

use std::sync::Arc;

use super::{Device, Profile};

impl Device {
    /// This device with an extension or a feature switched on or off, as `-cl-ext=+NAME` does. The
    /// name `all` stands for the portable device's extensions, or for the device's own.
    pub(crate) fn switched(&self, name: &str, is_on: bool) -> Arc<Device> {
        let portable = Device::portable();
        let names = match name {
            "all" if is_on => portable.extensions().collect(),
            "all" => self.extensions().collect(),
            _ => vec![name],
        };
        let mut profile = Profile::clone(&self.profile);
        if is_on {
            profile.add(&names);
            profile.add_synonyms();
        } else {
            for name in names {
                profile.remove_with_synonyms(name);
            }
        }
        Arc::new(Device::new(profile))
    }

    /// This device with pointers of whatever width the module has.
    pub(crate) fn with_any_address_width(&self) -> Arc<Device> {
        let mut profile = Profile::clone(&self.profile);
        profile.address_bits = None;
        Arc::new(Device::new(profile))
    }
}
