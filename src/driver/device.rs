//! What the choice of a device means for a session's other options.

use std::path::Path;
use std::sync::Arc;

use super::{Format, Located, Location, Options};
use crate::device::Device;

/// The code for an output format that the device does not load.
pub const DEVICE_FORMAT: &str = "device-format";

impl Options {
    /// Compiles for `device`, to the format that it prefers and in the dialect that it reads.
    pub fn set_device(&mut self, device: Arc<Device>) {
        self.format = device.preferred_format();
        self.recipe.llvm_version = device.llvm_version();
        self.recipe.device = device;
    }

    /// Why `input` cannot be built for the device, whatever it holds.
    pub(super) fn device_errors(&self, input: &Path) -> Vec<Located> {
        let device = &self.recipe.device;
        // Text is for people and for other tools, too.
        if self.format == Format::Ir || device.loads(self.format) {
            return self.profile_errors.clone();
        }
        let title = self.format.language().title();
        let message = format!("the device `{}` does not load {title}", device.name());
        let help = match device.preferred_format() {
            Format::Ir => "write text, with `--emit ll`".to_owned(),
            format => {
                format!("write {}, with `--emit {}`", format.language().title(), format.extension())
            }
        };
        vec![Located::error(DEVICE_FORMAT, Location::file(input), message).help(help)]
    }
}
