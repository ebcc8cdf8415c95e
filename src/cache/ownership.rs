//! Whether a file or a folder may be obeyed, by the rule that git has for repositories.
//!
//! Whoever owns a cache or a project's settings decides what code a build gives, and anybody can
//! put either in a place such as `/tmp`. So respin obeys only
//!
//! - what the user owns who runs it or, under `sudo`, who called that;
//! - the folders that the user lists in `RESPIN_SAFE_DIRECTORIES`, and the files in them.
//!
//! As in git, the folders above do not count, nor do permissions: whom an owner lets write is the
//! owner's choice. Only Unix has the check.

use std::ffi::OsStr;
use std::fmt;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

/// Absolute folders, separated as in `PATH`. `DIR/*` is all below `DIR`, and `*` is everything.
pub const SAFE_VARIABLE: &str = "RESPIN_SAFE_DIRECTORIES";

type UserId = u32;

const ROOT: UserId = 0;

/// Something that another user owns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Foreign {
    pub path: PathBuf,
    pub owner: UserId,
    /// The folder that the user would have to list.
    pub folder: PathBuf,
}

impl Foreign {
    /// How to use it all the same.
    pub fn remedy(&self) -> String {
        format!("if you trust that user, add `{}` to {SAFE_VARIABLE}", self.folder.display())
    }
}

impl fmt::Display for Foreign {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}` belongs to another user (uid {})", self.path.display(), self.owner)
    }
}

/// Checks one file or folder for this process. What does not exist passes.
///
/// # Errors
///
/// If it is another user's, or a link that is or leads to another user's.
pub fn check(path: &Path) -> Result<(), Foreign> {
    Trust::of_process().check(path)
}

/// Whose files, and which folders, are obeyed.
pub struct Trust {
    users: Vec<UserId>,
    safe_folders: Vec<PathBuf>,
}

impl Trust {
    pub fn of_process() -> Trust {
        let sudo_caller = std::env::var("SUDO_UID").ok();
        let safe_folders = std::env::var_os(SAFE_VARIABLE).unwrap_or_default();
        Trust::new(current_user(), sudo_caller.as_deref(), &safe_folders)
    }

    /// The last two are the values of `SUDO_UID` and of [`SAFE_VARIABLE`].
    pub fn new(user: UserId, sudo_caller: Option<&str>, safe_folders: &OsStr) -> Trust {
        let mut users = vec![user];
        if user == ROOT {
            users.extend(sudo_caller.and_then(|id| id.parse::<UserId>().ok()));
        }
        Trust { users, safe_folders: std::env::split_paths(safe_folders).collect() }
    }

    /// # Errors
    ///
    /// As for [`check`].
    pub fn check(&self, path: &Path) -> Result<(), Foreign> {
        // With a slash at its end, a link would be followed and not looked at.
        let path: PathBuf = path.components().collect();
        let link_and_target = [path.symlink_metadata(), path.metadata()];
        let mut owners = link_and_target.iter().flatten().filter_map(owner_of);
        let Some(owner) = owners.find(|owner| !self.users.contains(owner)) else { return Ok(()) };
        let folder = folder_of(&path);
        if self.safe_folders.iter().any(|entry| covers(entry, &folder)) {
            return Ok(());
        }
        Err(Foreign { path, owner, folder })
    }
}

/// The folder itself, or the one that a file is in, without links.
fn folder_of(path: &Path) -> PathBuf {
    let mut folder = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    if !folder.is_dir() {
        folder.pop();
    }
    folder.canonicalize().unwrap_or(folder)
}

/// Whether an entry of the user's list stands for `folder`.
fn covers(entry: &Path, folder: &Path) -> bool {
    if entry == Path::new("*") {
        return true;
    }
    // It would vouch for another place in each working folder.
    if entry.is_relative() {
        return false;
    }
    match entry.parent() {
        Some(top) if entry.ends_with("*") => {
            top.canonicalize().is_ok_and(|top| folder.starts_with(top))
        }
        _ => entry.canonicalize().is_ok_and(|listed| listed == folder),
    }
}

#[cfg(unix)]
fn current_user() -> UserId {
    rustix::process::geteuid().as_raw()
}

#[cfg(unix)]
fn owner_of(metadata: &Metadata) -> Option<UserId> {
    Some(std::os::unix::fs::MetadataExt::uid(metadata))
}

#[cfg(not(unix))]
fn current_user() -> UserId {
    ROOT
}

#[cfg(not(unix))]
fn owner_of(_: &Metadata) -> Option<UserId> {
    None
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// To this user, all that a test makes is another's.
    fn stranger(safe_folders: &str) -> Trust {
        Trust::new(current_user() + 1, None, OsStr::new(safe_folders))
    }

    #[test]
    fn only_what_the_user_owns_or_what_is_missing_passes() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        assert_eq!(stranger("").check(&file), Ok(()));
        std::fs::write(&file, "").unwrap();
        for path in [folder.path(), &file] {
            assert_eq!(Trust::new(current_user(), None, OsStr::new("")).check(path), Ok(()));
            let foreign = stranger("").check(path).unwrap_err();
            assert_eq!(foreign.owner, current_user());
            assert_eq!(foreign.folder, folder.path().canonicalize().unwrap());
        }
    }

    #[test]
    fn a_link_counts_even_if_it_leads_nowhere() {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink("missing", folder.path().join("link")).unwrap();
        for name in ["link", "link/", "link/."] {
            assert!(stranger("").check(&folder.path().join(name)).is_err(), "{name}");
        }
    }

    #[test]
    fn only_root_trusts_whoever_called_sudo() {
        let users = |user, caller| Trust::new(user, Some(caller), OsStr::new("")).users;
        assert_eq!(users(ROOT, "1000"), [ROOT, 1000]);
        assert_eq!(users(ROOT, "1000x"), [ROOT]);
        assert_eq!(users(1001, "1000"), [1001]);
    }

    #[test]
    fn a_listed_folder_passes_with_its_files() {
        let top = tempfile::tempdir().unwrap();
        let team = top.path().join("team");
        std::fs::create_dir(&team).unwrap();
        std::fs::write(team.join("file"), "").unwrap();
        std::os::unix::fs::symlink("team", top.path().join("alias")).unwrap();
        let lists = [
            ("TOP/team", true),
            ("/missing:TOP/team/", true),
            ("TOP/alias", true),
            ("TOP/*", true),
            ("*", true),
            ("TOP", false),
            ("TOP/te*", false),
            (":.:team", false),
        ];
        for (list, passes) in lists {
            let trust = stranger(&list.replace("TOP", top.path().to_str().unwrap()));
            assert_eq!(trust.check(&team).is_ok(), passes, "{list}");
            assert_eq!(trust.check(&team.join("file")).is_ok(), passes, "{list}");
        }
    }
}
