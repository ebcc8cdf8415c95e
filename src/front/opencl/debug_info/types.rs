//! Types, as DWARF describes them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Line, NodeTable, boolean, string};
use crate::front::opencl::bodies::{Body, BodySource};
use crate::front::opencl::edits::Unit;
use crate::front::opencl::entities::{Declared, ScopeMoment, TypePart, TypeSource};
use crate::front::opencl::interned::Interned;
use crate::front::opencl::outline::Outline;
use crate::front::opencl::text::{Loc, Name, Sources};
use crate::front::opencl::types::{
    FunctionType, Layouts, Qualifiers, Record, RecordId, Scalar, Shape, Space, Ty,
};
use crate::ir::{DataLayout, Md, MdNode};

pub struct TypeNodes<'a> {
    outline: &'a Outline,
    sources: &'a Sources,
    /// `None` where several have one name.
    definitions: FxHashMap<TypePart, Option<Declared<&'a TypeSource>>>,
    /// The structs and unions that functions define.
    inner_records: FxHashMap<RecordId, Interned<Record>>,
    known: FxHashMap<Ty, Md>,
    record_numbers: FxHashMap<RecordId, u32>,
    /// Those that have a number and no node yet. Pointers may join them in cycles and long chains.
    pending: Vec<(RecordId, u32)>,
}

impl Layouts for TypeNodes<'_> {
    fn record(&self, id: RecordId) -> Option<Interned<Record>> {
        let inner = self.inner_records.get(&id).copied();
        inner.or_else(|| self.outline.scope.record(id, ScopeMoment::NOW))
    }

    fn data_layout(&self) -> &DataLayout {
        &self.outline.language.target.layout
    }
}

fn tag(name: &str) -> (&'static str, Md) {
    ("tag", Md::word(name))
}

fn bits(bytes: u64) -> Md {
    Md::Int(8 * i128::from(bytes))
}

impl<'a> TypeNodes<'a> {
    pub fn new(unit: &'a Unit, bodies: &'a [Arc<Body>]) -> TypeNodes<'a> {
        let mut types = TypeNodes {
            outline: &unit.outline,
            sources: &unit.sources,
            inner_records: FxHashMap::default(),
            definitions: FxHashMap::default(),
            known: FxHashMap::default(),
            record_numbers: FxHashMap::default(),
            pending: Vec::new(),
        };
        for declared in &unit.outline.scope.type_sources {
            types.add_definition(&declared.meaning, declared.loc);
        }
        for (index, body) in bodies.iter().enumerate() {
            let Some(facts) = body.lowered.as_ref().and_then(|it| it.debug.as_ref()) else {
                continue;
            };
            types.inner_records.extend(&facts.records);
            for (source, offset) in &facts.type_sources {
                types.add_definition(source, BodySource::new(unit, index).start() + *offset);
            }
        }
        types
    }

    fn add_definition(&mut self, meaning: &'a TypeSource, loc: Loc) {
        let entry = self.definitions.entry(meaning.part);
        entry.and_modify(|it| *it = None).or_insert(Some(Declared { meaning, loc }));
    }

    /// The fields that say where it is defined, if that is known and in a file.
    fn position(&self, part: TypePart, nodes: &mut NodeTable) -> Vec<(&'static str, Md)> {
        match self.definitions.get(&part) {
            Some(Some(Declared { loc, .. })) if !self.outline.scope.is_in_prelude(*loc) => {
                let Line { file, line, .. } = nodes.line(self.sources, *loc);
                vec![("file", file), ("line", line)]
            }
            _ => Vec::new(),
        }
    }

    fn enumeration(&mut self, name: Name, scalar: Scalar, nodes: &mut NodeTable) -> Md {
        let part = TypePart::Enum(name);
        let mut fields = vec![tag("DW_TAG_enumeration_type")];
        fields.push(("name", string(name.bytes().strip_prefix(b"enum ").unwrap_or(name.bytes()))));
        fields.extend(self.position(part, nodes));
        fields.extend([
            ("baseType", self.node(scalar.into(), nodes)),
            ("size", bits(scalar.bytes())),
        ]);
        if let Some(Some(definition)) = self.definitions.get(&part) {
            let mut enumerators = Vec::new();
            for &(name, value) in &definition.meaning.constants {
                let mut own =
                    vec![("name", string(name.bytes())), ("value", Md::Int(scalar.wrap(value)))];
                if !scalar.is_signed() {
                    own.push(("isUnsigned", boolean(true)));
                }
                enumerators.push(nodes.add("DIEnumerator", own));
            }
            fields.push(("elements", Md::tuple(enumerators)));
        }
        nodes.add("DICompositeType", fields)
    }

    pub fn node(&mut self, ty: Ty, nodes: &mut NodeTable) -> Md {
        // Only a pointer says which space an object is in.
        let ty = ty.in_space(Space::Unstated);
        if let Some(known) = self.known.get(&ty) {
            return known.clone();
        }
        let node = if ty.qualifiers.is_empty() {
            self.with_typedefs(ty, nodes)
        } else {
            self.with_qualifiers(ty, nodes)
        };
        self.known.insert(ty, node.clone());
        node
    }

    pub fn function(&mut self, function: &FunctionType, nodes: &mut NodeTable) -> Md {
        let all = std::iter::once(&function.result).chain(&function.params);
        let types: Vec<Md> = all.map(|&ty| self.node(ty, nodes)).collect();
        nodes.add("DISubroutineType", [("types", Md::tuple(types))])
    }

    /// Defines the structs and unions that have been met.
    pub fn finish(&mut self, nodes: &mut NodeTable) {
        while let Some((id, number)) = self.pending.pop() {
            let node = self.record_node(id, number, nodes);
            nodes.define(number, node);
        }
    }

    fn with_qualifiers(&mut self, ty: Ty, nodes: &mut NodeTable) -> Md {
        let mut node = self.node(ty.unqualified(), nodes);
        for (qualifier, name) in [
            (Qualifiers::RESTRICT, "DW_TAG_restrict_type"),
            (Qualifiers::VOLATILE, "DW_TAG_volatile_type"),
            (Qualifiers::CONST, "DW_TAG_const_type"),
        ] {
            if ty.qualifiers.contains(qualifier) {
                node = nodes.add("DIDerivedType", [tag(name), ("baseType", node)]);
            }
        }
        node
    }

    fn with_typedefs(&mut self, ty: Ty, nodes: &mut NodeTable) -> Md {
        let mut node = self.plain(ty, nodes);
        let aliases: Vec<_> = ty.aliases().collect();
        for alias in aliases.into_iter().rev() {
            let mut fields = vec![tag("DW_TAG_typedef"), ("name", string(alias.bytes()))];
            fields.extend(self.position(TypePart::Typedef(alias), nodes));
            fields.push(("baseType", node));
            node = nodes.add("DIDerivedType", fields);
        }
        node
    }

    /// Without its qualifiers and its other names.
    fn plain(&mut self, ty: Ty, nodes: &mut NodeTable) -> Md {
        let size = ("size", bits(self.size(ty).unwrap_or(0)));
        match ty.shape() {
            Shape::Error | Shape::Void => Md::Null,
            Shape::Scalar(scalar) => {
                let name = ("name", Md::string(scalar.name()));
                nodes.add("DIBasicType", [name, size, ("encoding", Md::word(encoding(scalar)))])
            }
            Shape::Atomic(scalar) => {
                let base = ("baseType", self.node(scalar.into(), nodes));
                nodes.add("DIDerivedType", [tag("DW_TAG_atomic_type"), base])
            }
            Shape::Enum(name, scalar) => self.enumeration(name, scalar, nodes),
            Shape::Vector(element, lanes) => {
                let base = ("baseType", self.node(element.into(), nodes));
                let flags = ("flags", Md::word("DIFlagVector"));
                let fields = [tag("DW_TAG_array_type"), base, size, flags, extent(lanes.into())];
                nodes.add("DICompositeType", fields)
            }
            Shape::Array(element, length) => {
                let base = ("baseType", self.node(element, nodes));
                let count = extent(length.map_or(-1, i128::from));
                nodes.add("DICompositeType", [tag("DW_TAG_array_type"), base, size, count])
            }
            Shape::Pointer(pointee) => {
                let base = ("baseType", self.node(pointee, nodes));
                let space = ("dwarfAddressSpace", Md::Int(pointee.space.number().into()));
                nodes.add("DIDerivedType", [tag("DW_TAG_pointer_type"), base, size, space])
            }
            Shape::Function(function) => self.function(&function, nodes),
            Shape::Record(id) => Md::Ref(self.record_number(id, nodes)),
            // An image or its like is a pointer to something unknown.
            _ => {
                let name = ("name", string(ty.argument_name(false).as_bytes()));
                let fields = [tag("DW_TAG_structure_type"), name, declared_only()];
                let base = ("baseType", nodes.add("DICompositeType", fields));
                nodes.add("DIDerivedType", [tag("DW_TAG_pointer_type"), base, size])
            }
        }
    }

    fn record_number(&mut self, id: RecordId, nodes: &mut NodeTable) -> u32 {
        if let Some(&known) = self.record_numbers.get(&id) {
            return known;
        }
        let number = nodes.reserve();
        self.record_numbers.insert(id, number);
        self.pending.push((id, number));
        number
    }

    fn record_node(&mut self, id: RecordId, number: u32, nodes: &mut NodeTable) -> MdNode {
        let mut fields =
            vec![tag(if id.is_union { "DW_TAG_union_type" } else { "DW_TAG_structure_type" })];
        fields.extend(id.name.filter(|_| id.has_tag).map(|name| ("name", string(name.bytes()))));
        fields.extend(self.position(TypePart::Record(id), nodes));
        let Some(record) = self.record(id) else {
            fields.push(declared_only());
            return MdNode::special("DICompositeType", false, fields);
        };
        let mut members = Vec::new();
        for (index, field) in record.fields.iter().enumerate() {
            let mut member = vec![tag("DW_TAG_member")];
            member.extend(field.name.map(|name| ("name", string(name.bytes()))));
            member.push(("scope", Md::Ref(number)));
            member.extend(self.position(TypePart::Member(id, index), nodes));
            member.extend([
                ("baseType", self.node(field.ty, nodes)),
                ("size", bits(self.size(field.ty).unwrap_or(0))),
                ("offset", bits(field.offset)),
            ]);
            members.push(nodes.add("DIDerivedType", member));
        }
        fields.extend([("size", bits(record.size)), ("elements", Md::tuple(members))]);
        MdNode::special("DICompositeType", true, fields)
    }
}

fn declared_only() -> (&'static str, Md) {
    ("flags", Md::word("DIFlagFwdDecl"))
}

/// Of an array or a vector. It is -1 if unknown.
fn extent(count: i128) -> (&'static str, Md) {
    ("elements", Md::tuple([Md::special("DISubrange", [("count", Md::Int(count))])]))
}

fn encoding(scalar: Scalar) -> &'static str {
    match (scalar.bytes(), scalar.is_signed()) {
        _ if scalar == Scalar::Bool => "DW_ATE_boolean",
        _ if scalar.is_float() => "DW_ATE_float",
        (1, true) => "DW_ATE_signed_char",
        (1, false) => "DW_ATE_unsigned_char",
        (_, true) => "DW_ATE_signed",
        (_, false) => "DW_ATE_unsigned",
    }
}
