//! Random variables and accesses: arrays, structs, unions, copies and pointers.

use respin::internal::ir::{Symbol, Type, TypeKind};

use super::builder::{Builder, GENERIC, Operand, PRIVATE, PointerVariable, Purity, suffix};
use super::module::OUTPUT_SLOTS;

/// The size and the alignment of what pointer variables and parameters point to.
pub const SHARED_SIZE: u64 = 16;
pub const SHARED_ALIGN: u64 = 4;

/// Memory that the running work-item has to itself, or that nobody writes.
#[derive(Clone)]
pub struct Region {
    pub pointer: Operand,
    pub ty: Type,
    pub align: u64,
    /// A clean region has no poison or `undef` in any byte, so it can be read as any type.
    pub purity: Purity,
    pub is_writable: bool,
    /// Whether it lives for as long as the function runs.
    pub is_lasting: bool,
}

impl Region {
    /// A lasting, writable, clean one.
    pub fn new(pointer: Operand, ty: Type, align: u64) -> Region {
        Region { pointer, ty, align, purity: Purity::Clean, is_writable: true, is_lasting: true }
    }

    fn space(&self) -> u32 {
        self.pointer.ty.address_space().unwrap()
    }
}

pub fn shared_type() -> Type {
    Type::array(Type::I32, SHARED_SIZE / 4)
}

/// Room for the largest variable, and so for any access.
pub fn large_type() -> Type {
    Type::array(Type::I32, 16)
}

/// The structs and unions that every program defines.
pub fn named_types() -> Vec<Type> {
    let named = |stem: &str, fields: &[Type]| {
        let ty = Type::new(TypeKind::Named { stem: Symbol::new(stem), key: 0 });
        ty.define(Type::new(TypeKind::Struct { fields, packed: false }));
        ty
    };
    let pair = named("struct.pair", &[Type::I32, Type::I32]);
    let word = named("union.word", &[Type::I32]);
    vec![
        pair,
        word,
        named("union.wide", &[Type::I64]),
        named("struct.padded", &[Type::I8, Type::I32, Type::I16, Type::FLOAT]),
        named("struct.colour", &[Type::vector(Type::I8, 3), Type::I16]),
        named("struct.nested", &[Type::array(pair, 2), word, Type::vector(Type::I16, 2)]),
    ]
}

/// The alignment of `offset` bytes after an address with `align`.
fn align_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

impl Builder<'_> {
    fn variable_type(&mut self) -> Type {
        match self.below(8) {
            0 | 1 => self.pick(&named_types()),
            2 => Type::array(self.integer_type(), self.pick(&[2, 4, 8])),
            3 => shared_type(),
            _ => self.value_type(),
        }
    }

    /// Adds a variable. One that is not lasting has lifetime markers, and `end_lifetime` must follow.
    pub fn declare(&mut self, purity: Purity, is_lasting: bool) -> Region {
        let ty = self.variable_type();
        self.declare_as(ty, purity, is_lasting)
    }

    pub fn declare_as(&mut self, ty: Type, purity: Purity, is_lasting: bool) -> Region {
        let align = self.align_of(ty).max(self.pick(&[1, 1, 4, 16]));
        let region =
            Region { purity, is_lasting, ..Region::new(self.alloca(ty, align), ty, align) };
        if !is_lasting {
            self.lifetime_marker("start", &region);
        }
        if !ty.is_aggregate()
            && ty.lanes() != Some(3)
            && (purity == Purity::Clean || self.one_in(2))
        {
            let value = self.value(ty, purity, 1);
            self.line(format!("store {value}, {}", region.pointer));
        } else if purity == Purity::Clean || self.one_in(2) {
            let size = self.size_of(ty);
            if self.one_in(2) { self.fill(&region, size) } else { self.copy_into(&region, size) }
        }
        self.regions.push(region.clone());
        region
    }

    pub fn end_lifetime(&mut self, region: &Region) {
        self.lifetime_marker("end", region);
        self.regions.retain(|it| it.pointer.text != region.pointer.text);
    }

    fn lifetime_marker(&mut self, which: &str, region: &Region) {
        let bytes = self.repoint(&region.pointer, Type::I8);
        let name = format!("llvm.lifetime.{which}.{}", suffix(bytes.ty));
        let size = Operand::new(Type::I64, self.size_of(region.ty));
        let arguments = if self.program.is_typed { vec![&size, &bytes] } else { vec![&bytes] };
        self.call(Type::VOID, &name, &arguments, "");
    }

    /// One of the regions that `accepts` takes. Private ones are the likeliest.
    fn region_where(&mut self, accepts: impl Fn(&Builder, &Region) -> bool) -> Option<Region> {
        let mut found: Vec<Region> =
            self.regions.iter().filter(|it| accepts(self, it)).cloned().collect();
        if found.iter().any(|region| region.space() == PRIVATE) && self.one_in(2) {
            found.retain(|region| region.space() == PRIVATE);
        }
        self.program.rng.choice(found)
    }

    /// A region with room for `size` bytes, which may be reached through a generic pointer.
    fn region(&mut self, size: u64, accepts: impl Fn(&Region) -> bool) -> Region {
        if size <= SHARED_SIZE && !self.pointer_variables.is_empty() && self.one_in(8) {
            let variables = self.pointer_variables.clone();
            let variable = self.pick(&variables);
            let pointer =
                self.load(self.program.pointer(shared_type(), variable.space), &variable.address);
            let region = Region::new(pointer, shared_type(), SHARED_ALIGN);
            if accepts(&region) {
                return region;
            }
        }
        let fits = |builder: &Builder, it: &Region| builder.size_of(it.ty) >= size && accepts(it);
        let mut region =
            self.region_where(fits).expect("each function has a large region of each kind");
        if self.program.has_generic_space && region.is_writable && self.one_in(6) {
            region.pointer = self.in_space(&region.pointer, region.ty, GENERIC);
        }
        region
    }

    fn in_space(&mut self, pointer: &Operand, pointee: Type, space: u32) -> Operand {
        let pointer = self.repoint(pointer, pointee);
        self.cast("addrspacecast", &pointer, self.program.pointer(pointee, space))
    }

    /// A pointer in `space` to clean memory of the shared size, which lasts.
    pub fn shared_pointer(&mut self, space: u32) -> Operand {
        let fits = |builder: &Builder, it: &Region| {
            builder.size_of(it.ty) >= SHARED_SIZE
                && it.align >= SHARED_ALIGN
                && it.purity == Purity::Clean
                && it.is_writable
                && it.is_lasting
                && (it.space() == space || space == GENERIC)
        };
        let region = match self.region_where(fits) {
            Some(region) => region,
            None => {
                let pointer = self.alloca(shared_type(), SHARED_ALIGN);
                let region = Region::new(pointer, shared_type(), SHARED_ALIGN);
                self.fill(&region, SHARED_SIZE);
                region
            }
        };
        self.in_space(&region.pointer, shared_type(), space)
    }

    pub fn declare_pointer(&mut self, space: u32) {
        let pointer = self.shared_pointer(space);
        let address = self.variable(&pointer);
        self.pointer_variables.push(PointerVariable { address, space });
    }

    pub fn assign_pointer(&mut self) {
        let variables = self.pointer_variables.clone();
        let Some(variable) = self.program.rng.choice(variables) else { return };
        let mut pointer = self.shared_pointer(variable.space);
        if self.one_in(2) {
            let condition = self.condition(0);
            let other = self.shared_pointer(variable.space);
            pointer = self.select(&condition, &pointer, &other);
        }
        self.line(format!("store {pointer}, {}", variable.address));
    }

    /// An element of an array of `length`, by a constant, a loop's counter or a computed index.
    fn index(&mut self, length: u64) -> Operand {
        let counter = self.counters.iter().rfind(|counter| counter.most < length).cloned();
        match counter {
            Some(counter) if self.below(3) > 0 => {
                let count = self.load(counter.ty, &counter.address);
                self.resize(&count, Type::I64, "sext")
            }
            _ if self.one_in(4) => {
                let known = self.known.clone();
                let known = self.pick(&known);
                let index = self.binary("and", &known, (1 << length.ilog2()) - 1);
                self.cast("zext", &index, Type::I64)
            }
            _ => Operand::new(Type::I64, self.below(length)),
        }
    }

    /// A member at any depth that has room for `size` bytes, or the whole.
    fn member(&mut self, mut region: Region, size: u64) -> Region {
        while region.ty.is_aggregate() && !self.one_in(8) {
            let count = region.ty.member_count().unwrap();
            let field = self.below(count);
            let member = region.ty.member(field).unwrap();
            if self.size_of(member) < size {
                break;
            }
            let (index, offset) = match self.program.layout.field_offsets(region.ty) {
                Some(offsets) if !offsets.is_empty() => {
                    (Operand::new(Type::I32, field), offsets[field as usize])
                }
                _ => (self.index(count), self.size_of(member)),
            };
            let text =
                format!("getelementptr inbounds {}, {}, i32 0, {index}", region.ty, region.pointer);
            region.pointer = self.emit(region.pointer.ty.repoint(member), text);
            region.ty = member;
            region.align = align_at(region.align, offset);
        }
        region
    }

    /// Some `size` bytes of a region, whatever its type says that they are.
    fn part(&mut self, region: Region, size: u64) -> Region {
        let mut part = self.member(region, size);
        let step = if self.one_in(8) { 1 } else { size.next_power_of_two().min(4) };
        let offset = self.below((self.size_of(part.ty) - size) / step + 1) * step;
        if offset > 0 {
            let bytes = self.repoint(&part.pointer, Type::I8);
            part.pointer =
                self.emit(bytes.ty, format!("getelementptr inbounds i8, {bytes}, i64 {offset}"));
            part.align = align_at(part.align, offset);
        }
        part.ty = Type::array(Type::I8, size);
        part
    }

    /// A place for a value: mostly a variable of just that type, if there is one.
    fn place(&mut self, ty: Type, accepts: impl Fn(&Region) -> bool) -> Region {
        let exact = self.region_where(|_, it| it.ty == ty && accepts(it));
        match exact {
            Some(region) if self.below(3) > 0 => region,
            _ => {
                let size = self.size_of(ty);
                let region = self.region(size, accepts);
                self.part(region, size)
            }
        }
    }

    fn load_from(&mut self, place: &Region, ty: Type) -> Operand {
        if ty.lanes() == Some(3) && self.below(4) > 0 {
            let wide = self.load_from(place, Type::vector(ty.scalar(), 4));
            return self.unpadded(&wide);
        }
        let pointer = self.repoint(&place.pointer, ty);
        self.emit(ty, format!("load {ty}, {pointer}, align {}", place.align))
    }

    fn store_to(&mut self, place: &Region, value: &Operand) {
        let is_padded = value.ty.lanes() == Some(3) && place.purity == Purity::Tainted;
        let value = if is_padded { self.padded(value) } else { value.clone() };
        let pointer = self.repoint(&place.pointer, value.ty);
        let volatile = if self.one_in(60) { " volatile" } else { "" };
        self.line(format!("store{volatile} {value}, {pointer}, align {}", place.align));
    }

    pub fn read(&mut self, ty: Type, purity: Purity) -> Operand {
        // Only clean memory is sure to have room for a long vector.
        let may_be_tainted = self.one_in(2) && self.size_of(ty) <= SHARED_SIZE;
        let source = if may_be_tainted { purity } else { Purity::Clean };
        let place = self.place(ty, |it| it.purity == source);
        self.load_from(&place, ty)
    }

    pub fn write(&mut self, value: &Operand, purity: Purity) {
        let place = self.place(value.ty, |it| it.is_writable && it.purity == purity);
        self.store_to(&place, value);
    }

    /// `x op= y`, where `y` may be such that nothing changes.
    pub fn update(&mut self) {
        let ty = self.integer_type();
        let place = self.place(ty, |it| it.is_writable && it.purity == Purity::Clean);
        let old = self.load_from(&place, ty);
        let operand =
            if self.one_in(4) { Operand::new(ty, 0) } else { self.value(ty, Purity::Clean, 1) };
        let op = self.pick(&["add", "add", "xor", "or"]);
        let new = self.binary(op, &old, operand.text);
        self.store_to(&place, &new);
    }

    /// Shows a value to the world: in the work-item's own part of the output, or by a call.
    pub fn output(&mut self, value: &Operand) {
        if self.one_in(3) {
            let attributes = "inaccessiblememonly nounwind willreturn";
            self.call(Type::VOID, &format!("show.{}", suffix(value.ty)), &[value], attributes);
        } else {
            let slot = self.output_slot();
            self.store_to(&slot, value);
        }
    }

    fn output_slot(&mut self) -> Region {
        self.program.outputs += 1;
        let slot = self.program.outputs % OUTPUT_SLOTS;
        let pointer = self.program.output_pointer();
        let text = format!("getelementptr inbounds {}, {pointer}, i64 {slot}", shared_type());
        let pointer = self.emit(pointer.ty, text);
        Region { purity: Purity::Tainted, ..Region::new(pointer, shared_type(), SHARED_SIZE) }
    }

    /// Shows a part of a region.
    pub fn output_from(&mut self, region: &Region) {
        if self.one_in(6) {
            let size = self.size_of(region.ty).min(SHARED_SIZE);
            let slot = self.output_slot();
            return self.copy("memcpy", &slot, region, size);
        }
        let member = self.member(region.clone(), 1);
        let ty = if member.ty.is_aggregate() { Type::I8 } else { member.ty };
        let value = self.load_from(&member, ty);
        self.output(&value);
    }

    fn fill(&mut self, to: &Region, size: u64) {
        let byte = if self.one_in(2) {
            Operand::new(Type::I8, 0)
        } else {
            self.value(Type::I8, to.purity, 0)
        };
        let bytes = self.repoint(&to.pointer, Type::I8);
        let name = format!("llvm.memset.{}.i64", suffix(bytes.ty));
        let [size, volatile] = [Operand::new(Type::I64, size), Operand::new(Type::I1, false)];
        self.call(Type::VOID, &name, &[&bytes, &byte, &size, &volatile], "");
    }

    fn copy(&mut self, intrinsic: &str, to: &Region, from: &Region, size: u64) {
        let [to, from] = [to, from].map(|region| self.repoint(&region.pointer, Type::I8));
        let name = format!("llvm.{intrinsic}.{}.{}.i64", suffix(to.ty), suffix(from.ty));
        let [size, volatile] = [Operand::new(Type::I64, size), Operand::new(Type::I1, false)];
        self.call(Type::VOID, &name, &[&to, &from, &size, &volatile], "");
    }

    /// Initialises a region that is not yet among the others, and so overlaps none.
    fn copy_into(&mut self, to: &Region, size: u64) {
        let from = self.region(size, |it| it.purity == Purity::Clean);
        self.copy("memcpy", to, &from, size);
    }

    /// Sets or copies some bytes.
    pub fn bulk_write(&mut self) {
        let size = self.pick(&[2, 3, 4, 8, 8, 12, 16]);
        let to = self.region(size, |it| it.is_writable);
        let to = self.part(to, size);
        if self.one_in(3) {
            return self.fill(&to, size);
        }
        let from =
            self.region(size, |it| it.purity == Purity::Clean || to.purity == Purity::Tainted);
        let from = self.part(from, size);
        self.copy("memmove", &to, &from, size);
    }

    /// Sets the members of a struct, and copies it through a variable of another type. The members
    /// that are poison must not spoil the rest.
    pub fn copy_through(&mut self) {
        let ty = self.pick(&named_types());
        let size = self.size_of(ty);
        let first = self.declare_as(ty, Purity::Tainted, false);
        for _ in 0..3 {
            let member = self.member(first.clone(), 1);
            if !member.ty.is_aggregate() {
                let value = if self.one_in(3) {
                    self.poison(member.ty)
                } else {
                    self.value(member.ty, Purity::Tainted, 1)
                };
                self.store_to(&member, &value);
            }
        }
        let carrier = match size {
            4 | 8 if self.below(3) > 0 => Type::int(8 * size as u32),
            _ if size.is_multiple_of(8) => Type::array(Type::I64, size / 8),
            _ => Type::array(Type::I16, size / 2),
        };
        let middle = self.declare_as(carrier, Purity::Tainted, false);
        let last = self.declare_as(ty, Purity::Tainted, false);
        self.copy("memcpy", &middle, &first, size);
        self.copy("memcpy", &last, &middle, size);
        self.output_from(&last);
        self.output_from(&last);
        for region in [last, middle, first] {
            self.end_lifetime(&region);
        }
    }

    /// Room for an array anywhere in clean memory, so that it may overlap another.
    pub fn elements(&mut self, element: Type, length: u64, is_written: bool) -> Region {
        let size = self.size_of(element) * length;
        let region =
            self.region(size, |it| it.purity == Purity::Clean && (it.is_writable || !is_written));
        let part = self.part(region, size);
        let pointer = self.repoint(&part.pointer, element);
        Region { pointer, align: align_at(part.align, self.size_of(element)), ..part }
    }

    /// `to[i] = from[i]` or `to[i] = 0`, for the counter of the innermost loop.
    pub fn copy_element(&mut self, element: Type, to: &Region, from: Option<&Region>) {
        let counter = self.counters.last().unwrap().clone();
        let count = self.load(counter.ty, &counter.address);
        let at_count = |builder: &mut Builder, array: &Region| {
            let text = format!("getelementptr inbounds {element}, {}, {count}", array.pointer);
            Region { pointer: builder.emit(array.pointer.ty, text), ..array.clone() }
        };
        let value = match from {
            Some(from) => {
                let place = at_count(self, from);
                self.load_from(&place, element)
            }
            None => Operand::new(element, 0),
        };
        let place = at_count(self, to);
        self.store_to(&place, &value);
    }
}
