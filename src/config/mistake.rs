//! Errors in a project's files.

use std::ops::Range;
use std::path::Path;

use super::paths::shown;
use crate::diagnostic::{Message, Position};
use crate::driver::Located;
use crate::driver::files::Unsaved;
use crate::driver::locate::Locator;

/// The code for a mistake in `respin.toml`, `compile_commands.json` or a device profile.
pub const INVALID_CONFIG: &str = "invalid-config";

/// An error at some bytes of the file.
pub type Mistake = Message<Range<usize>>;

pub fn mistake(place: Range<usize>, message: impl Into<String>) -> Mistake {
    Mistake::error(INVALID_CONFIG, place, message)
}

/// Gives `mistakes` their lines in the file at `path`, which holds `text`.
pub fn locate(mistakes: Vec<Mistake>, path: &Path, text: String) -> Vec<Located> {
    let path = shown(path);
    let mut texts = Unsaved::default();
    texts.insert(&path, text.into_bytes().into());
    let mut locator = Locator::new(&path, &texts);
    let position = |span| Position { ir: Some(span), ..Position::default() };
    mistakes.into_iter().map(|mistake| locator.in_ir(mistake.map_places(position))).collect()
}
