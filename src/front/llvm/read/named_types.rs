//! Gives each named struct an identity that does not depend on the number in its name.

use std::hash::Hash;
use std::sync::Arc;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::split::{Item, ItemKind};
use super::stem;
use super::twins::Twins;
use crate::diagnostic::Diagnostic;
use crate::front::llvm::lexer::{Kind, Lexer};
use crate::front::llvm::parse::{
    LIMIT, Parser, REDEFINED, SYNTAX, Scope, error_at, shown, symbol_of,
};
use crate::ir::{Symbol, Target, Type, TypeKind};

/// How deep types may nest through names.
const MAX_DEPTH: usize = 2000;

struct Definition<'a> {
    item: &'a Item,
    spelling: &'a [u8],
    name: Symbol,
    is_struct: bool,
    /// Of the tokens, without the names of other types.
    digest: u128,
    nesting: usize,
    references: Vec<usize>,
}

impl Definition<'_> {
    fn error(&self, code: &'static str, what: &str) -> Diagnostic {
        let span = self.item.span.start..self.item.span.start + self.spelling.len();
        error_at(code, span, format!("the type `{}` {what}", shown(self.spelling)))
    }
}

/// Adds the module's named types to `scope`.
pub fn define(
    text: &Arc<Vec<u8>>,
    items: &Arc<Vec<Item>>,
    scope: &mut Scope,
    twins: &mut Twins,
) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let definitions = scan(text, items, &mut errors);
    let mut graph = DiGraph::<(), ()>::new();
    definitions.iter().for_each(|_| _ = graph.add_node(()));
    for (from, definition) in definitions.iter().enumerate() {
        let edges = definition.references.iter().map(|&to| (from as u32, to as u32));
        graph.extend_with_edges(edges);
    }
    let sorted = |group: Vec<NodeIndex>| {
        let mut members: Vec<usize> = group.into_iter().map(NodeIndex::index).collect();
        members.sort_unstable();
        members
    };
    let groups: Vec<Vec<usize>> =
        petgraph::algo::kosaraju_scc(&graph).into_iter().map(sorted).collect();

    let stem_of = |index: usize| Symbol::new(stem(definitions[index].name.as_str()));
    // The tokens of a type can name the layout's address spaces.
    let Target { typed_pointers, layout, .. } = &scope.module.target;
    let meaning = (typed_pointers, layout.space_names());
    let contents = keys(&definitions, &groups, |index| (stem_of(index).as_str(), meaning));
    let types = definitions
        .iter()
        .map(|definition| definition.name)
        .zip(contents.iter().copied())
        .collect();
    let previous = std::mem::replace(
        twins,
        Twins { text: text.clone(), items: items.clone(), types, serials: Vec::new() },
    );
    twins.number(&previous);
    let keys = keys(&definitions, &groups, |index| (contents[index], twins.serials[index]));

    let mut depths = vec![0; definitions.len()];
    for group in &groups {
        let below = group.iter().flat_map(|&index| &definitions[index].references);
        let own: usize =
            group.iter().map(|&index| definitions[index].nesting + 1).max().unwrap_or(0);
        let depth = own + below.map(|&index| depths[index]).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            let what = format!("is nested more than {MAX_DEPTH} levels deep");
            errors.push(definitions[group[0]].error(LIMIT, &what));
            return errors;
        }
        for &index in group {
            depths[index] = depth;
            if definitions[index].is_struct {
                let ty = Type::new(TypeKind::Named { stem: stem_of(index), key: keys[index] });
                scope.types.insert(definitions[index].name, ty);
            }
        }
        define_group(text, group.iter().map(|&index| &definitions[index]), scope, &mut errors);
    }
    for definition in definitions.iter().filter(|definition| definition.is_struct) {
        scope.module.types.push((definition.name, scope.types[&definition.name]));
    }
    errors
}

/// Parses types that may refer to each other, and gives the structs among them their fields.
fn define_group<'a>(
    text: &[u8],
    group: impl Iterator<Item = &'a Definition<'a>>,
    scope: &mut Scope,
    errors: &mut Vec<Diagnostic>,
) {
    let mut structs = Vec::new();
    for definition in group {
        let mut parser = Parser::new(text, definition.item.span.clone(), scope);
        let body = parser.item(Parser::type_definition).flatten();
        errors.append(&mut parser.errors);
        match body {
            Some(body) if definition.is_struct => {
                structs.push((definition, scope.types[&definition.name], body))
            }
            Some(body) => drop(scope.types.insert(definition.name, body)),
            None => {}
        }
    }
    let mut containment = DiGraph::<(), ()>::new();
    let nodes: FxHashMap<Type, NodeIndex> =
        structs.iter().map(|entry| (entry.1, containment.add_node(()))).collect();
    for &(_, ty, body) in &structs {
        let mut members = vec![body];
        while let Some(member) = members.pop() {
            match member.kind() {
                TypeKind::Struct { fields, .. } => members.extend(fields),
                TypeKind::Array { element, .. } => members.push(element),
                _ => containment
                    .extend_with_edges(nodes.get(&member).map(|&inner| (nodes[&ty], inner))),
            }
        }
    }
    match petgraph::algo::toposort(&containment, None) {
        Ok(_) => structs.iter().for_each(|&(_, ty, body)| ty.define(body)),
        Err(cycle) => {
            errors.push(structs[cycle.node_id().index()].0.error(SYNTAX, "contains itself"))
        }
    }
}

fn scan<'a>(
    text: &'a [u8],
    items: &'a [Item],
    errors: &mut Vec<Diagnostic>,
) -> Vec<Definition<'a>> {
    let (mut definitions, mut mentions, mut index_of) =
        (Vec::new(), Vec::new(), FxHashMap::default());
    for item in items.iter().filter(|item| item.kind == ItemKind::Type) {
        let tokens: Vec<_> = Lexer::new(text, item.span.clone()).collect();
        let spelling = &text[tokens[0].span()];
        let body = tokens.get(3..).unwrap_or_default();
        let word = |index: usize| body.get(index).map_or(&[][..], |token| &text[token.span()]);
        let is_struct = matches!(
            (word(0), word(1), word(body.len().wrapping_sub(1))),
            (b"opaque", ..) | (b"{", _, b"}") | (b"<", b"{", b">")
        );
        let (mut hasher, mut names, mut open, mut nesting) =
            (Xxh3Default::new(), Vec::new(), 0usize, 0);
        for token in body {
            match token.kind {
                Kind::Local | Kind::LocalNumber => names.push(symbol_of(&text[token.span()][1..])),
                Kind::Mark(b'{' | b'[' | b'(' | b'*') => open += 1,
                Kind::Mark(b'}' | b']' | b')' | b',') => open = open.saturating_sub(1),
                _ => {}
            }
            nesting = nesting.max(open);
            let is_name = matches!(token.kind, Kind::Local | Kind::LocalNumber);
            (if is_name { b"%" } else { &text[token.span()] }).hash(&mut hasher);
        }
        let (name, digest) = (symbol_of(&spelling[1..]), hasher.digest128());
        let definition =
            Definition { item, spelling, name, is_struct, digest, nesting, references: Vec::new() };
        if *index_of.entry(name).or_insert(definitions.len()) != definitions.len() {
            errors.push(definition.error(REDEFINED, "is defined twice"));
            continue;
        }
        definitions.push(definition);
        mentions.push(names);
    }
    for (definition, names) in definitions.iter_mut().zip(mentions) {
        definition.references =
            names.iter().filter_map(|name| index_of.get(name).copied()).collect();
        // A definition that names an undefined type must not share a key with one that parses.
        definition.digest ^= (names.len() - definition.references.len()) as u128;
    }
    definitions
}

/// A digest of each type's `own` data, its tokens, and all that it reaches. The disk cache relies
/// on it, so `own` must hold no interned handle.
fn keys<T: Hash>(
    definitions: &[Definition],
    groups: &[Vec<usize>],
    own: impl Fn(usize) -> T,
) -> Vec<u128> {
    let mut keys = vec![0; definitions.len()];
    for group in groups {
        let mut hasher = Xxh3Default::new();
        for &index in group {
            (own(index), definitions[index].digest).hash(&mut hasher);
            for reference in &definitions[index].references {
                (group.binary_search(reference).ok(), keys[*reference]).hash(&mut hasher);
            }
        }
        let digest = hasher.digest128();
        group.iter().zip(0..).for_each(|(&index, place)| keys[index] = digest.wrapping_add(place));
    }
    keys
}
