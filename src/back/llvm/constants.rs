//! Constants and metadata.

use num_bigint::{BigInt, BigUint};

use super::printer::{Hole, Printer};
use super::syntax::Pointers;
use super::versions::{debug_info, expressions, opaque, operations};
use crate::back::pointees;
use crate::ir::*;

impl Printer<'_> {
    pub fn typed_constant(&mut self, constant: &Const) -> &mut Self {
        self.ty(constant.ty).put(" ").constant(constant)
    }

    fn constants(&mut self, open: &str, constants: &[Const], close: &str) -> &mut Self {
        self.put(open)
            .list(constants, |printer, constant| _ = printer.typed_constant(constant))
            .put(close)
    }

    pub fn constant(&mut self, constant: &Const) -> &mut Self {
        if self.syntax.version.is_none() {
            return self.constant_as_it_is(constant);
        }
        self.note_lack(expressions::lacking(constant, self.syntax));
        if self.syntax.pointers == Pointers::MadeOpaque {
            match opaque::restate_constant(constant, self.target) {
                Ok(Some(restated)) => return self.constant(&restated),
                Ok(None) => {}
                Err(lack) => _ = self.note_lack(Some(lack)),
            }
        }
        self.constant_as_it_is(constant)
    }

    fn constant_as_it_is(&mut self, constant: &Const) -> &mut Self {
        let ty = constant.ty;
        match &constant.kind {
            ConstKind::Int(bits) => match ty.int_width().unwrap_or(64) {
                1 => self.put(if *bits == 0 { "false" } else { "true" }),
                width => self.number(sign_extend(*bits, width)),
            },
            ConstKind::Float(bits) => match ty {
                Type::HALF => self.format(format_args!("0xH{bits:04X}")),
                Type::BFLOAT => self.format(format_args!("0xR{bits:04X}")),
                Type::FLOAT => self.double(widen(*bits as u32)),
                _ => self.double(*bits),
            },
            ConstKind::Wide(bits) => self.wide(ty, bits),
            ConstKind::Declared { symbol, .. } => self.format(format_args!("declared(@{symbol})")),
            ConstKind::Zero if ty.is_pointer() => self.put("null"),
            ConstKind::Zero => self.put(if ty == Type::TOKEN { "none" } else { "zeroinitializer" }),
            ConstKind::Undef => self.put("undef"),
            ConstKind::Poison => self.put("poison"),
            ConstKind::Splat(lane) if self.syntax.dialect.splats => {
                self.put("splat (").typed_constant(lane).put(")")
            }
            // Before `splat`, this was the only way to spell a scalable vector.
            ConstKind::Splat(lane) => {
                self.put("shufflevector (").ty(ty).put(" insertelement (").ty(ty);
                self.put(" poison, ").typed_constant(lane).put(", i32 0), ").ty(ty);
                self.put(" poison, ").ty(ty.with_scalar(Type::I32)).put(" zeroinitializer)")
            }
            ConstKind::Aggregate(members) => {
                let is_number =
                    |lane: &&Const| matches!(lane.kind, ConstKind::Int(_) | ConstKind::Float(_));
                match (constant.repeated_lane().filter(is_number), ty.struct_body()) {
                    (Some(lane), _)
                        if self.syntax.dialect.splats && ty.lanes() <= Some(MAX_SPLAT_LANES) =>
                    {
                        self.put("splat (").typed_constant(lane).put(")")
                    }
                    (_, Some((_, true))) => self.constants("<{ ", members, " }>"),
                    (_, Some((_, false))) => self.constants("{ ", members, " }"),
                    _ if ty.is_vector() => self.constants("<", members, ">"),
                    _ => self.constants("[", members, "]"),
                }
            }
            ConstKind::Bytes(bytes) => self.put("c").quoted(&escape(bytes)),
            ConstKind::Global(name) if self.syntax.has_typed_pointers() => {
                self.hole(Hole::Global(*name, ty))
            }
            ConstKind::Global(name) => self.global_name(*name),
            ConstKind::Expr(expr) => self.expression(ty, expr),
            ConstKind::BlockAddress(function, label) => {
                self.hole(Hole::BlockAddress(*function, *label, ty))
            }
            ConstKind::Wrapped(wrapped) => match (&wrapped.0, &wrapped.1[..]) {
                (keyword, [global]) if *keyword != "ptrauth" => {
                    self.put(keyword.as_str()).put(" ").constant(global)
                }
                (keyword, operands) => self.put(keyword.as_str()).constants(" (", operands, ")"),
            },
            ConstKind::InlineAsm(text) => self.put(text),
            ConstKind::Metadata(md) => self.metadata(md),
        }
    }

    pub fn global_name(&mut self, name: Symbol) -> &mut Self {
        if name.as_str().contains(CONTENT_MARK) {
            self.hole(Hole::Name(name))
        } else {
            self.name("@", self.syntax.spelled_name(name).as_str())
        }
    }

    /// In decimal if six places give it exactly, as LLVM does.
    fn double(&mut self, bits: u64) -> &mut Self {
        let value = f64::from_bits(bits);
        let decimal = format!("{value:.6e}");
        let parts = decimal.split_once('e').filter(|_| decimal.parse() == Ok(value));
        match parts.and_then(|(mantissa, exponent)| Some((mantissa, exponent.parse::<i32>().ok()?)))
        {
            Some((mantissa, exponent)) => self.format(format_args!("{mantissa}e{exponent:+03}")),
            None => self.format(format_args!("0x{bits:X}")),
        }
    }

    fn wide(&mut self, ty: Type, bits: &BigUint) -> &mut Self {
        match ty.kind() {
            TypeKind::Int(width) if bits.bit(u64::from(width) - 1) => self.format(format_args!(
                "{}",
                BigInt::from(bits.clone()) - (BigInt::from(1) << width)
            )),
            TypeKind::Simple(Simple::X86Fp80) => self.format(format_args!("0xK{bits:020X}")),
            TypeKind::Simple(Simple::Fp128) => self.format(format_args!("0xL{bits:032X}")),
            TypeKind::Simple(Simple::PpcFp128) => self.format(format_args!("0xM{bits:032X}")),
            _ => self.format(format_args!("{bits}")),
        }
    }

    fn expression(&mut self, ty: Type, expr: &ConstExpr) -> &mut Self {
        let flags = operations::known_flags(expr.op, expr.flags, ty, self.syntax);
        self.operation(operations::known_operation(expr.op, self.syntax), flags);
        let in_range = expr.in_range.filter(|&it| operations::is_known_in_range(it, self.syntax));
        if let Some(InRange::Bytes(low, high)) = in_range {
            self.format(format_args!(" inrange({low}, {high})"));
        }
        self.put(" (");
        if let Op::Gep(source) = expr.op {
            self.ty(source).put(", ");
        }
        self.list(expr.operands.iter().zip(0..), |printer, (operand, index)| {
            printer.put_if(in_range == Some(InRange::Operand(index)), "inrange ");
            match (expr.op, index) {
                (Op::ExtractValue, 1..) | (Op::InsertValue, 2..) => printer.constant(operand),
                _ => printer.typed_constant(operand),
            };
        });
        if let Op::Cast(_) = expr.op {
            self.put(" to ").ty(ty);
        }
        self.put(")")
    }

    /// An operand of a tuple or of an instruction.
    pub fn metadata(&mut self, md: &Md) -> &mut Self {
        match md {
            Md::Null => self.put("null"),
            Md::String(text) => self.put("!").quoted(text),
            Md::Int(number) => self.number(*number),
            Md::Word(word) => self.put(word.as_str()),
            // Metadata follows a function whose type changed; it needs no cast.
            Md::Const(constant) => match constant.as_global().zip(self.numbering) {
                Some((name, numbering)) => match numbering.address_types.get(&name) {
                    Some(&ty) => self.ty(ty).put(" ").global_name(name),
                    None => self.put("null"),
                },
                None if self.syntax.pointers == Pointers::MadeTyped => {
                    self.typed_constant(&pointees::constant(constant, self.target))
                }
                None => self.typed_constant(constant),
            },
            Md::Node(node) if node.is("DIExpression") => self.node(node, 0),
            _ => match self.numbering {
                None => self.hole(Hole::Node(md.clone())),
                Some(numbering) => match numbering.canonical(md) {
                    Md::Node(node) if node.is("DIExpression") => self.node(node, 0),
                    md => self.put("!").number(numbering.number_of(md)),
                },
            },
        }
    }

    /// What follows `!number = `.
    pub fn node(&mut self, node: &MdNode, number: u32) -> &mut Self {
        let restated = debug_info::restate_node(node, self.syntax);
        let node = restated.as_ref().unwrap_or(node);
        self.put_if(node.distinct, "distinct ");
        let NodeKind::Special(name) = node.kind else {
            self.put("!{");
            if node.kind == NodeKind::LoopId {
                self.put("!").number(number).put_if(!node.operands().is_empty(), ", ");
            }
            let numbering = self.numbering;
            let shown =
                node.operands().iter().filter(|md| numbering.is_none_or(|n| n.is_shown(md)));
            return self.list(shown, |printer, operand| _ = printer.metadata(operand)).put("}");
        };
        self.put("!").put(name.as_str()).put("(");
        self.list(node.operands().iter().enumerate(), |printer, (index, operand)| {
            let field = node.fields().get(index).map(|field| field.as_str());
            if let Some(field) = field {
                printer.put(field).put(": ");
            }
            match operand {
                Md::String(text) => printer.quoted(text),
                _ if field == Some("operands") => printer
                    .put("{")
                    .list(operand.operands(), |printer, md| _ = printer.metadata(md))
                    .put("}"),
                _ => printer.metadata(operand),
            };
        });
        self.put(")")
    }

    /// `!name`, which has escapes but no quotes.
    pub fn metadata_name(&mut self, name: Symbol) -> &mut Self {
        self.put("!");
        for (index, byte) in unescape(name.as_str().as_bytes()).into_iter().enumerate() {
            match is_name_byte(byte) && !(index == 0 && byte.is_ascii_digit()) {
                true => self.template.text.push(byte.into()),
                false => _ = self.format(format_args!("\\{byte:02X}")),
            }
        }
        self
    }

    pub fn attachments(&mut self, separator: &str, attachments: &[Attachment]) -> &mut Self {
        for (kind, md) in attachments {
            self.put(separator).metadata_name(*kind).put(" ").metadata(md);
        }
        self
    }
}

/// The `double` that spells a `float`.
fn widen(float: u32) -> u64 {
    let (value, bits) = (f32::from_bits(float), u64::from(float));
    if value.is_nan() {
        return bits >> 31 << 63 | 0x7ff << 52 | (bits & ((1 << 23) - 1)) << 29;
    }
    f64::from(value).to_bits()
}
