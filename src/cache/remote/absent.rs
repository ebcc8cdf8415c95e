//! Takes the place of `server` in a build without the feature, where no address is valid.

use std::fmt;
use std::str::FromStr;

use super::RemoteOptions;
use super::uploads::Round;
use crate::cache::Key;

const ABSENT: &str = "this respin was built without remote caches; in its source folder, run \
                      `cargo install --locked --path . --features remote-cache`";

/// Where a remote cache is. Making one needs the feature `remote-cache`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(());

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(_: &str) -> Result<Address, &'static str> {
        Err(ABSENT)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

pub enum Server {}

impl Server {
    pub fn connect(_: &RemoteOptions) -> Result<Server, String> {
        Err(ABSENT.into())
    }

    pub fn read(&self, _: Vec<Key>) -> Result<Vec<Option<Vec<u8>>>, String> {
        match *self {}
    }

    pub fn write(&self, _: Round) -> Result<(), String> {
        match *self {}
    }
}
