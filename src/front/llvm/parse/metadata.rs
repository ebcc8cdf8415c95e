//! Metadata nodes and attachments.

use std::sync::Arc;

use super::*;
use crate::front::llvm::nodes::{HeldAs, classify, for_each_reference};

impl Parser<'_> {
    /// `!12 = ...`
    pub fn node_definition(&mut self) -> Parsed<(u32, MdNode)> {
        self.knows_nodes = false;
        let number = self.id()?;
        self.expect(b'=')?;
        let distinct = self.eat_word("distinct");
        Ok((number, self.node(distinct)?))
    }

    /// `!name = !{...}`
    pub fn named_metadata(&mut self) -> Parsed<(Symbol, Vec<Md>)> {
        let name = self.metadata_name()?;
        self.expect(b'=')?;
        self.expect(b'!')?;
        self.expect(b'{')?;
        let mut operands = Vec::new();
        self.list(b'}', |parser| parser.node_or_reference().map(|operand| operands.push(operand)))?;
        Ok((name, operands))
    }

    fn metadata_name(&mut self) -> Parsed<Symbol> {
        Ok(symbol_of(&self.take(Kind::MetadataName, "a name such as `!dbg`")?[1..]))
    }

    fn node_or_reference(&mut self) -> Parsed<Md> {
        if self.token.kind == Kind::MetadataNumber {
            return self.reference().map(Md::Ref);
        }
        Ok(Md::Node(Arc::new(self.nested(|parser| parser.node(false))?)))
    }

    #[inline]
    fn reference(&mut self) -> Parsed<u32> {
        let span = self.token.span();
        let number = self.id()?;
        if self.knows_nodes && self.scope.module.metadata.position(number).is_none() {
            self.errors.push(undefined(self.lexer.text, span));
        }
        Ok(number)
    }

    fn node(&mut self, distinct: bool) -> Parsed<MdNode> {
        if !self.eat(b'!') {
            return self.special_node(distinct);
        }
        self.expect(b'{')?;
        Ok(MdNode::new(NodeKind::Tuple, distinct, [].into(), self.operands()?.into()))
    }

    /// What follows the `{` of a tuple.
    pub(super) fn operands(&mut self) -> Parsed<Vec<Md>> {
        let mut operands = Vec::new();
        self.list(b'}', |parser| parser.metadata().map(|operand| operands.push(operand)))?;
        Ok(operands)
    }

    /// An operand of a tuple.
    pub(super) fn metadata(&mut self) -> Parsed<Md> {
        match self.token.kind {
            Kind::Mark(b'!') if self.peek().kind == Kind::String => {
                self.advance();
                Ok(Md::String(self.string()?.into()))
            }
            Kind::Mark(b'!') | Kind::MetadataNumber | Kind::MetadataName => {
                self.node_or_reference()
            }
            _ if self.word() == b"null" => {
                self.advance();
                Ok(Md::Null)
            }
            _ if self.word() == b"token" => {
                Err(self.error(SYNTAX, self.token.span(), "a node cannot hold a token"))
            }
            _ => self.typed_constant().map(Md::Const),
        }
    }

    pub(super) fn starts_metadata(&self) -> bool {
        matches!(self.token.kind, Kind::Mark(b'!') | Kind::MetadataNumber | Kind::MetadataName)
    }

    /// A string or a node, in the form that a function or variable holds.
    pub(super) fn held_metadata(&mut self) -> Parsed<Md> {
        match self.metadata()? {
            md @ (Md::Ref(_) | Md::Node(_)) => Ok(self.hold(md)),
            md => Ok(md),
        }
    }

    pub(super) fn held_node(&mut self) -> Parsed<Md> {
        self.node_or_reference().map(|md| self.hold(md))
    }

    /// The node's content, or a slot that stands for it.
    fn hold(&mut self, md: Md) -> Md {
        let Md::Ref(number) = md else { return self.hold_inline(md) };
        if let Some(held) = self.known_nodes.get(&number) {
            return held.clone();
        }
        let Some(held_as) = classify(&self.scope.module.metadata, &md) else { return Md::Null };
        self.lookups.nodes.push(NodeLookup { number, held_as: held_as.clone() });
        let held = self.content_or_slot(md, held_as);
        self.known_nodes.insert(number, held.clone());
        held
    }

    fn hold_inline(&mut self, md: Md) -> Md {
        let Some(held_as) = classify(&self.scope.module.metadata, &md) else { return Md::Null };
        if let Md::Node(node) = &md {
            for_each_reference(node, &mut |_| self.lookups.is_partial = true);
        }
        self.content_or_slot(md, held_as)
    }

    fn content_or_slot(&mut self, md: Md, held_as: HeldAs) -> Md {
        match held_as {
            HeldAs::Content(content) => content,
            HeldAs::Opaque(facts) => self.slot(md, facts),
        }
    }

    fn slot(&mut self, md: Md, facts: SlotFacts) -> Md {
        let index = self.binding.slots.len() as u32;
        self.binding.slots.push(md);
        Md::Slot(Arc::new(Slot { owner: self.owner, index, facts }))
    }

    /// The location of the instruction with that ordinal.
    #[inline]
    pub(super) fn location(&mut self, ordinal: u32) -> Parsed<()> {
        match self.node_or_reference()? {
            Md::Ref(number) => {
                // A second `!dbg` replaces the first, whose node must still be defined.
                self.lookups.is_partial |= self.binding.locations.len() > ordinal as usize;
                self.binding.locations.resize(ordinal as usize, None);
                self.binding.locations.push(Some(number));
            }
            inline => {
                self.lookups.is_partial = true;
                self.binding.inline_locations.insert(ordinal, inline);
            }
        }
        Ok(())
    }

    /// `!kind !node`; nothing if it is there only because of hidden line tables.
    pub(super) fn attachment(&mut self) -> Parsed<Option<Attachment>> {
        let kind = self.metadata_name()?;
        let md = self.node_or_reference()?;
        let is_hidden = self.scope.module.hidden_lines;
        if kind == "dbg" {
            let replaced = self.binding.subprogram.replace(md.clone());
            self.lookups.is_partial |= matches!(md, Md::Node(_)) || is_hidden && replaced.is_some();
            if is_hidden {
                return Ok(None);
            }
        }
        if is_hidden && kind == "llvm.loop" {
            let bare_loop = HeldAs::Opaque(SlotFacts::Loop(Vec::new()));
            if let Md::Ref(number) = md
                && classify(&self.scope.module.metadata, &md).as_ref() == Some(&bare_loop)
            {
                self.lookups.nodes.push(NodeLookup { number, held_as: bare_loop });
                return Ok(None);
            }
        }
        // An offset in the source, which any edit above it changes.
        if kind == "srcloc" {
            self.lookups.is_partial = true;
            return Ok(Some((kind, self.slot(md, SlotFacts::None))));
        }
        Ok(Some((kind, self.hold(md))))
    }
}
