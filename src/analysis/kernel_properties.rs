//! The metadata with which a front end describes a kernel.

use rustc_hash::FxHashMap;

use crate::ir::{Function, Md, Module, Symbol, plain};

#[derive(Clone, Copy)]
struct Property<'a> {
    name: &'a str,
    operands: &'a [Md],
}

/// SPIR 1.2 attaches nothing to a kernel, but has one table for the module, `!opencl.kernels`. Its
/// rows are `!{kernel, !{!"property", operands...}, ...}`.
pub struct KernelTable<'a>(FxHashMap<Symbol, Vec<Property<'a>>>);

impl<'a> KernelTable<'a> {
    pub fn of(module: &'a Module) -> KernelTable<'a> {
        let metadata = &module.metadata;
        let mut table = FxHashMap::<Symbol, Vec<Property>>::default();
        for row in metadata.named("opencl.kernels") {
            let [Md::Const(kernel), cells @ ..] = metadata.operands(row) else { continue };
            let Some(kernel) = kernel.as_global() else { continue };
            let properties = cells.iter().filter_map(|cell| {
                let (name, operands) = metadata.operands(cell).split_first()?;
                Some(Property { name: name.as_str()?, operands })
            });
            table.entry(kernel).or_default().extend(properties);
        }
        KernelTable(table)
    }
}

/// What is said of one kernel, in either place.
pub struct KernelProperties<'a>(Vec<Property<'a>>);

impl<'a> KernelProperties<'a> {
    pub fn of(kernel: &'a Function, table: &KernelTable<'a>) -> KernelProperties<'a> {
        let attached = kernel.attachments.iter();
        let attached =
            attached.map(|(kind, md)| Property { name: kind.as_str(), operands: md.operands() });
        let listed = table.0.get(&kernel.name).into_iter().flatten().copied();
        KernelProperties(attached.chain(listed).collect())
    }

    /// The operands of a property; none if it is absent.
    pub fn get(&self, name: &str) -> &'a [Md] {
        self.0.iter().find(|it| it.name == name).map_or(&[], |it| it.operands)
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
