//! Numbers the metadata that the output uses, as LLVM does: each node before its operands.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::syntax::{Pointers, Syntax};
use crate::ir::*;

const UNNUMBERED: u32 = u32::MAX;
/// The reader keeps the input's numbers below this.
const FIRST_ADDED: u32 = 1 << 31;

pub struct Numbering<'a> {
    metadata: &'a Metadata,
    hidden_lines: bool,
    /// LLVM 17 moved the `using` directives in functions to another list, and each LLVM rejects
    /// them in the wrong one.
    hides_local_imports: bool,
    pub bindings: FxHashMap<Symbol, &'a Binding>,
    /// The type that the output gives each global's address.
    pub address_types: FxHashMap<Symbol, Type>,
    /// Nodes made while printing. A [`Md::Ref`] from `FIRST_ADDED` on means one of these.
    added: Vec<Arc<MdNode>>,
    /// The output's number for each node of the input, and then for each added one.
    numbers: Vec<u32>,
    trees: FxHashMap<Md, u32>,
    /// The nodes, by their numbers in the output.
    pub order: Vec<Md>,
    stack: Vec<Md>,
}

impl<'a> Numbering<'a> {
    pub fn new(program: &'a Program, syntax: Syntax) -> Numbering<'a> {
        let output = &*program.module;
        Numbering {
            metadata: &output.metadata,
            hidden_lines: output.hidden_lines,
            hides_local_imports: matches!(
                syntax.pointers,
                Pointers::MadeTyped | Pointers::MadeOpaque
            ),
            bindings: program.bindings(),
            address_types: FxHashMap::default(),
            added: Vec::new(),
            numbers: vec![UNNUMBERED; output.metadata.nodes.len()],
            trees: FxHashMap::default(),
            order: Vec::new(),
            stack: Vec::new(),
        }
    }

    /// Gives a node an identity of its own, whatever its content.
    pub fn add(&mut self, node: MdNode) -> Md {
        self.added.push(Arc::new(node));
        self.numbers.push(UNNUMBERED);
        Md::Ref(FIRST_ADDED + self.added.len() as u32 - 1)
    }

    /// The place in `numbers` of a reference.
    fn position(&self, number: u32) -> usize {
        match number.checked_sub(FIRST_ADDED) {
            Some(index) => self.metadata.nodes.len() + index as usize,
            None => self.metadata.position(number).expect("the reader checks every reference"),
        }
    }

    /// The one form of a node: its tree if it has one, and otherwise a reference.
    pub fn canonical<'m>(&'m self, md: &'m Md) -> &'m Md {
        match md {
            Md::Slot(slot) => {
                self.canonical(&self.bindings[&slot.owner].slots[slot.index as usize])
            }
            Md::Ref(number @ ..FIRST_ADDED) => {
                self.metadata.contents[self.position(*number)].as_ref().unwrap_or(md)
            }
            _ => md,
        }
    }

    pub fn node<'m>(&'m self, md: &'m Md) -> Option<&'m MdNode> {
        match self.canonical(md) {
            Md::Ref(number @ FIRST_ADDED..) => Some(&self.added[(number - FIRST_ADDED) as usize]),
            md => self.metadata.node(md),
        }
    }

    /// False for the locations that hidden line tables add to loop ids, and for hidden imports.
    pub fn is_shown(&self, operand: &Md) -> bool {
        let is_location = || self.node(operand).is_some_and(|node| node.is("DILocation"));
        let is_hidden = self.hidden_lines && is_location()
            || self.hides_local_imports && self.is_local_import(operand);
        !is_hidden
    }

    fn is_local_import(&self, md: &Md) -> bool {
        let import = self.node(md).filter(|node| node.is("DIImportedEntity"));
        let scope = import.and_then(|import| self.node(import.field("scope")?));
        let local_scopes = ["DISubprogram", "DILexicalBlock", "DILexicalBlockFile"];
        scope.is_some_and(|scope| local_scopes.iter().any(|kind| scope.is(kind)))
    }

    /// The number of a canonical node, if it has one yet.
    pub fn number_of(&self, md: &Md) -> u32 {
        match md {
            Md::Ref(number) => self.numbers[self.position(*number)],
            _ => self.trees.get(md).copied().unwrap_or(UNNUMBERED),
        }
    }

    /// Numbers a node and all that it reaches, and returns its number. An expression has none.
    pub fn visit(&mut self, root: &Md) -> u32 {
        let mut stack = std::mem::take(&mut self.stack);
        stack.push(self.canonical(root).clone());
        while let Some(md) = stack.pop() {
            if self.number_of(&md) != UNNUMBERED {
                continue;
            }
            let Some(node) = self.node(&md).filter(|node| !node.is("DIExpression")) else {
                continue;
            };
            for operand in node.operands().iter().rev() {
                if matches!(operand, Md::Ref(_) | Md::Node(_) | Md::Slot(_))
                    && self.is_shown(operand)
                {
                    stack.push(self.canonical(operand).clone());
                }
            }
            let number = self.order.len() as u32;
            match md {
                Md::Ref(reference) => {
                    let position = self.position(reference);
                    self.numbers[position] = number;
                }
                _ => drop(self.trees.insert(md.clone(), number)),
            }
            self.order.push(md);
        }
        self.stack = stack;
        self.number_of(self.canonical(root))
    }
}
