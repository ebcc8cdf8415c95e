//! Gives each named struct an identity that does not depend on the number in its name.
//!
//! clang calls the second `struct S` that it meets `%struct.S.0`, so an edit to one function can
//! rename the types of all others. A struct is therefore known by the stem of its name and a key:
//! a digest of its tokens and of all the types that it reaches. Structs that are alike in all that
//! are told apart by [serial numbers](super::type_serials).

use std::collections::hash_map::Entry;
use std::hash::Hash;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::split::{Item, ItemKind};
use super::type_serials::{NamedType, TypeSerials};
use super::{ParsedText, name_in};
use crate::diagnostic::Diagnostic;
use crate::front::definition_graph::{BufferedHasher, DefinitionGraph};
use crate::front::llvm::lexer::{Kind, Lexer, Token};
use crate::front::llvm::parse::{LIMIT, Parser, REDEFINED, SYNTAX, error_at, shown};
use crate::front::stem;
use crate::ir::{Symbol, Target, Type, TypeKind};

/// How deep types may nest through names.
const MAX_DEPTH: usize = 2000;

/// What the tokens of `%name = type ...` tell, before it can be parsed.
struct TypeDefinition<'a> {
    item: &'a Item,
    spelling: &'a [u8],
    name: Symbol,
    /// If not, the name is only an alias.
    is_struct: bool,
    /// Of the tokens, without the names of other types.
    digest: u128,
    /// How deep it nests in place.
    nesting: usize,
    mentions: Vec<Symbol>,
}

/// A struct whose fields are parsed, and not yet given to it.
struct PendingStruct<'a> {
    definition: &'a TypeDefinition<'a>,
    ty: Type,
    body: Type,
}

impl ParsedText {
    /// Adds the module's named types to the scope. `serials` has those of the last revision, and
    /// gets this one's.
    pub(super) fn read_named_types(&mut self, serials: &mut TypeSerials) {
        let text = self.text.clone();
        let items = self.items.clone();
        let (definitions, graph) = scan(&text, &items, &mut self.diagnostics);
        let keys = self.type_keys(&definitions, &graph, serials);

        let mut depths = vec![0; definitions.len()];
        for component in graph.components() {
            let members = || component.iter().map(|&index| &definitions[index]);
            let inner = component.iter().flat_map(|&index| graph.references(index));
            let depth = members().map(|member| member.nesting + 1).max().unwrap_or(0)
                + inner.map(|&index| depths[index]).max().unwrap_or(0);
            if depth > MAX_DEPTH {
                let what = format!("is nested more than {MAX_DEPTH} levels deep");
                self.diagnostics.push(definitions[component[0]].error(LIMIT, &what));
                return;
            }
            // The structs get their identities first, as they may mention each other.
            for &index in component {
                depths[index] = depth;
                let definition = &definitions[index];
                if definition.is_struct {
                    let stem = Symbol::new(stem(definition.name.as_str()));
                    let ty = Type::new(TypeKind::Named { stem, key: keys[index] });
                    self.scope.types.insert(definition.name, ty);
                }
            }
            self.define_component(members());
        }
        for definition in definitions.iter().filter(|definition| definition.is_struct) {
            self.scope.module.types.push((definition.name, self.scope.types[&definition.name]));
        }
    }

    /// A key for each definition, which no other has.
    fn type_keys(
        &self,
        definitions: &[TypeDefinition],
        graph: &DefinitionGraph,
        serials: &mut TypeSerials,
    ) -> Vec<u128> {
        // The tokens of a type can name the layout's address spaces.
        let Target { typed_pointers, layout, .. } = &self.module().target;
        let context = (typed_pointers, layout.space_names());
        let contents = graph.digests(|index| {
            let definition = &definitions[index];
            (stem(definition.name.as_str()), context, definition.digest)
        });
        let types = definitions.iter().zip(&contents);
        let types =
            types.map(|(definition, &content)| NamedType { name: definition.name, content });
        *serials = serials.next_revision(&self.text, &self.items, types.collect());
        graph.digests(|index| (contents[index], serials.get(index), definitions[index].digest))
    }

    /// Parses types that may refer to each other, and gives the structs among them their fields.
    fn define_component<'a>(&mut self, members: impl Iterator<Item = &'a TypeDefinition<'a>>) {
        let mut structs = Vec::new();
        for definition in members {
            let mut parser = Parser::new(&self.text, definition.item.span.clone(), &self.scope);
            let body = parser.item(Parser::type_definition).flatten();
            self.diagnostics.append(&mut parser.errors);
            let Some(body) = body else { continue };
            if definition.is_struct {
                let ty = self.scope.types[&definition.name];
                structs.push(PendingStruct { definition, ty, body });
            } else {
                self.scope.types.insert(definition.name, body);
            }
        }
        if let Some(endless) = find_self_containing(&structs) {
            self.diagnostics.push(endless.definition.error(SYNTAX, "contains itself"));
            return;
        }
        for pending in &structs {
            pending.ty.define(pending.body);
        }
    }
}

/// A struct that holds itself, other than through a pointer.
fn find_self_containing<'s, 'a>(structs: &'s [PendingStruct<'a>]) -> Option<&'s PendingStruct<'a>> {
    let mut containment = DiGraph::<(), ()>::new();
    let nodes: FxHashMap<Type, NodeIndex> =
        structs.iter().map(|pending| (pending.ty, containment.add_node(()))).collect();
    for outer in structs {
        let mut members = vec![outer.body];
        while let Some(member) = members.pop() {
            match member.kind() {
                TypeKind::Struct { fields, .. } => members.extend(fields),
                TypeKind::Array { element, .. } => members.push(element),
                _ => {
                    if let Some(&inner) = nodes.get(&member) {
                        containment.add_edge(nodes[&outer.ty], inner, ());
                    }
                }
            }
        }
    }
    let cycle = petgraph::algo::toposort(&containment, None).err()?;
    Some(&structs[cycle.node_id().index()])
}

/// The first definition of each name, and which of them mention which.
fn scan<'a>(
    text: &'a [u8],
    items: &'a [Item],
    errors: &mut Vec<Diagnostic>,
) -> (Vec<TypeDefinition<'a>>, DefinitionGraph) {
    let mut definitions = Vec::new();
    let mut index_of = FxHashMap::default();
    let mut hasher = BufferedHasher::default();
    for item in items.iter().filter(|item| item.kind == ItemKind::Type) {
        let definition = TypeDefinition::scan(text, item, &mut hasher);
        if let Entry::Vacant(slot) = index_of.entry(definition.name) {
            slot.insert(definitions.len());
            definitions.push(definition);
        } else {
            errors.push(definition.error(REDEFINED, "is defined twice"));
        }
    }
    let mut references = Vec::with_capacity(definitions.len());
    for definition in &mut definitions {
        let defined: Vec<usize> =
            definition.mentions.iter().filter_map(|name| index_of.get(name).copied()).collect();
        // A definition that names an undefined type must not share a key with one that parses.
        definition.digest ^= (definition.mentions.len() - defined.len()) as u128;
        references.push(defined);
    }
    (definitions, DefinitionGraph::new(references))
}

impl<'a> TypeDefinition<'a> {
    fn scan(text: &'a [u8], item: &'a Item, hasher: &mut BufferedHasher) -> TypeDefinition<'a> {
        let tokens: Vec<Token> = Lexer::new(text, item.span.clone()).collect();
        // What follows `%name = type`.
        let body = tokens.get(3..).unwrap_or_default();
        let mut mentions = Vec::new();
        for &token in body {
            if matches!(token.kind, Kind::Local | Kind::LocalNumber) {
                mentions.push(name_in(text, token));
                b"%".hash(hasher);
            } else {
                text[token.span()].hash(hasher);
            }
        }
        let word = |token: Option<&Token>| token.map_or(&[][..], |token| &text[token.span()]);
        let is_struct = matches!(
            (word(body.first()), word(body.get(1)), word(body.last())),
            (b"opaque", ..) | (b"{", _, b"}") | (b"<", b"{", b">")
        );
        TypeDefinition {
            item,
            spelling: &text[tokens[0].span()],
            name: name_in(text, tokens[0]),
            is_struct,
            digest: hasher.take_digest(),
            nesting: nesting(body),
            mentions,
        }
    }

    fn error(&self, code: &'static str, what: &str) -> Diagnostic {
        let span = self.item.span.start..self.item.span.start + self.spelling.len();
        error_at(code, span, format!("the type `{}` {what}", shown(self.spelling)))
    }
}

/// About how deep a type's tokens nest. A `*` is a level too, which the next comma closes.
fn nesting(tokens: &[Token]) -> usize {
    let mut open = 0usize;
    let mut deepest = 0;
    for token in tokens {
        match token.kind {
            Kind::Mark(b'{' | b'[' | b'(' | b'*') => open += 1,
            Kind::Mark(b'}' | b']' | b')' | b',') => open = open.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(open);
    }
    deepest
}
