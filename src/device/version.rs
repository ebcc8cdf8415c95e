//! Versions of OpenCL, OpenCL C and SPIR-V.

use std::fmt::{self, Display};

use serde::de::{self, Deserialize, Deserializer, Unexpected, Visitor};
use serde::{Serialize, Serializer};

/// A profile writes it as a string, such as `"1.2"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u8,
    pub minor: u8,
}

impl Version {
    pub const fn new(major: u8, minor: u8) -> Version {
        Version { major, minor }
    }

    pub fn parse(text: &str) -> Option<Version> {
        let (major, minor) = text.split_once('.')?;
        Some(Version::new(major.parse().ok()?, minor.parse().ok()?))
    }

    /// Whether OpenCL has had this version, or may come to have it.
    pub fn is_of_opencl(self) -> bool {
        matches!((self.major, self.minor), (1 | 2, 0..=2) | (3..=9, 0..=9))
    }

    /// As a module's metadata has it.
    pub fn pair(self) -> (u32, u32) {
        (self.major.into(), self.minor.into())
    }
}

impl Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Version, D::Error> {
        deserializer.deserialize_str(VersionVisitor)
    }
}

struct VersionVisitor;

impl Visitor<'_> for VersionVisitor {
    type Value = Version;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a version in quotes, such as \"1.2\"")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Version, E> {
        Version::parse(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}
