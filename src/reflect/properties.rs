//! The metadata with which a front end describes a kernel.

use crate::ir::{Function, Md, Module, unescape};

/// Each property's name and operands.
pub struct Properties<'a>(Vec<(&'a str, &'a [Md])>);

impl<'a> Properties<'a> {
    pub fn of(kernel: &'a Function, module: &'a Module) -> Properties<'a> {
        let attached = kernel.attachments.iter().map(|(kind, md)| (kind.as_str(), md.operands()));
        // SPIR 1.2 has a table instead: `!{kernel, !{!"property", operands...}, ...}`.
        let metadata = &module.metadata;
        let rows = metadata.named("opencl.kernels").iter().map(|row| metadata.operands(row));
        let is_own =
            |row: &&[Md]| matches!(row, [Md::Const(c), ..] if c.as_global() == Some(kernel.name));
        let listed = rows.filter(is_own).flatten().filter_map(|property| {
            let (name, operands) = metadata.operands(property).split_first()?;
            Some((name.as_str()?, operands))
        });
        Properties(attached.chain(listed).collect())
    }

    fn get(&self, name: &str) -> &'a [Md] {
        self.0.iter().find(|property| property.0 == name).map_or(&[], |property| property.1)
    }

    pub fn numbers<const N: usize>(&self, name: &str) -> Option<[u64; N]> {
        let numbers = (0..self.get(name).len()).map(|index| self.number(name, index));
        numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    pub fn number(&self, name: &str, index: usize) -> Option<u64> {
        self.get(name).get(index)?.as_int()?.try_into().ok()
    }

    /// `None` for an empty string too.
    pub fn text(&self, name: &str, index: usize) -> Option<String> {
        self.get(name).get(index)?.as_str().filter(|text| !text.is_empty()).map(plain)
    }
}

/// IR text without its escapes.
pub fn plain(text: &str) -> String {
    String::from_utf8_lossy(&unescape(text.as_bytes())).into_owned()
}
