//! The OpenCL runtimes that the tests start, and the programs in `host/` that drive them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// conda-forge's PoCL, which loads SPIR-V.
    Pocl,
    /// Debian's PoCL, which loads bitcode with typed pointers.
    DebianPocl,
    /// It loads LLVM 14's bitcode, and interprets it.
    Oclgrind,
}

impl Runtime {
    /// Its installable client driver.
    pub fn library(self) -> PathBuf {
        match self {
            Runtime::Pocl => conda("lib/libpocl.so.2"),
            Runtime::DebianPocl => "/usr/lib/x86_64-linux-gnu/libpocl.so.2".into(),
            Runtime::Oclgrind => "/usr/lib/oclgrind/liboclgrind-rt-icd.so".into(),
        }
    }

    /// A folder for `OCL_ICD_VENDORS`, with which the loader finds this runtime and no other.
    pub fn vendors(self) -> PathBuf {
        let library = self.library();
        assert!(library.exists(), "{library:?} is missing: use tests/external/run");
        let folder = self.folder("vendors");
        // Other tests may be reading the file, so it is replaced whole.
        let draft = tempfile::NamedTempFile::new_in(&folder).unwrap();
        fs::write(&draft, library.as_os_str().as_encoded_bytes()).unwrap();
        draft.persist(folder.join("only.icd")).unwrap();
        folder
    }

    /// Makes this the only runtime that a command finds, and keeps its caches below `target`.
    pub fn offer_to(self, command: &mut Command) -> &mut Command {
        command.env("OCL_ICD_VENDORS", self.vendors()).env_remove("OCL_ICD_FILENAMES");
        command.env("POCL_CACHE_DIR", self.folder("cache")).env("PYOPENCL_NO_CACHE", "1")
    }

    /// Python with PyOpenCL, on this runtime.
    pub fn python(self) -> Command {
        let mut python = Command::new(project("target/python/bin/python"));
        self.offer_to(&mut python).env("PYTHONDONTWRITEBYTECODE", "1");
        python
    }

    /// One of the programs in `host/`, on this runtime.
    pub fn host(self, program: &str) -> Command {
        let mut python = self.python();
        python.arg(project("tests/external/host").join(program));
        python
    }

    /// Saves the profile that `respin devices` reads from it, for `--device`.
    pub fn save_profile(self, folder: &Path) -> String {
        let profile = run(self.offer_to(respin().args(["devices", "--profile", "0"]))).unwrap();
        let path = folder.join(format!("{self:?}.toml"));
        fs::write(&path, profile).unwrap();
        path.to_str().unwrap().to_owned()
    }

    fn folder(self, name: &str) -> PathBuf {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{self:?}")).join(name);
        fs::create_dir_all(&folder).unwrap();
        folder
    }
}
