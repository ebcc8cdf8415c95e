//! A function's blocks and instructions.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;

use super::printer::{Hole, Printer, Stretch, Template};
use super::syntax::Syntax;
use super::versions;
use crate::diagnostic::Place;
use crate::ir::*;

impl Template {
    /// Prints a function in canonical form, in the input's own language.
    pub fn new(function: &Function, target: &Target, dialect: Dialect) -> Template {
        Template::for_version(function, target, dialect, None)
    }

    /// The same for that version of LLVM, if one is given.
    pub fn for_version(
        function: &Function,
        target: &Target,
        dialect: Dialect,
        version: Option<u32>,
    ) -> Template {
        let syntax = Syntax::new(target, dialect, version);
        if version.is_none() {
            return Template::print(function, target, syntax);
        }
        let Some(mut restated) = versions::restate(function, target, syntax) else {
            return Template::default();
        };
        let mut template = Template::print(&restated.function, target, syntax);
        template.errors.append(&mut restated.errors);
        template.called_kernels = restated.called_kernels;
        template
    }

    /// Prints a function that is already in the terms of `syntax`.
    pub(super) fn print(function: &Function, target: &Target, syntax: Syntax) -> Template {
        let mut printer = Printer::new(target, syntax);
        printer.template.introduced.clone_from(&function.introduced);
        if function.is_definition() {
            printer.template.text.reserve(function.inst_count() * 56);
            BodyPrinter::new(&mut printer, function).definition();
        } else {
            printer.put("\n").header(function, |_, _| {});
            printer.put("\n");
        }
        printer.template.text.shrink_to_fit();
        printer.template.gaps.shrink_to_fit();
        printer.template
    }
}

struct BodyPrinter<'w, 'a> {
    printer: &'w mut Printer<'a>,
    function: &'w Function,
    /// The number of each unnamed value.
    params: Vec<u32>,
    blocks: BlockMap<u32>,
    insts: InstMap<u32>,
    /// Where the text of each constant, list of attachments and type already stands.
    consts: ConstMap<Option<Stretch>>,
    attachments: Vec<Option<Stretch>>,
    types: FxHashMap<Type, Option<Stretch>>,
}

impl<'w, 'a> BodyPrinter<'w, 'a> {
    fn new(printer: &'w mut Printer<'a>, function: &'w Function) -> Self {
        let mut next = 0;
        let mut number = |is_numbered: bool| {
            next += u32::from(is_numbered);
            next.wrapping_sub(1)
        };
        let params = function.param_names.iter().map(|&name| number(name == NameId(0))).collect();
        let mut blocks = function.block_map(0);
        let mut insts = function.inst_map(0);
        for block in function.block_ids() {
            blocks[block] = number(function[block].name == NameId(0));
            for &id in &function[block].insts {
                insts[id] = number(function[id].name == NameId(0) && function[id].ty != Type::VOID);
            }
        }
        let consts = function.const_map(None);
        let attachments = vec![None; function.attachment_list_count()];
        BodyPrinter {
            printer,
            function,
            params,
            blocks,
            insts,
            consts,
            attachments,
            types: FxHashMap::default(),
        }
    }

    fn definition(&mut self) {
        let (function, params) = (self.function, &self.params);
        self.printer.put("\n").header(function, |printer, index| {
            local(
                printer.put(" "),
                function,
                "%",
                function.param_names[index as usize],
                params[index as usize],
            );
        });
        self.put(" {\n");
        for (id, block) in function.block_ids().zip(&function.blocks) {
            let number = self.blocks[id];
            let is_entry = id == BlockId::ENTRY;
            if !is_entry || block.name != NameId(0) {
                local(self.put_if(!is_entry, "\n"), function, "", block.name, number).put(":\n");
            }
            if let Some(ordinal) = block.ordinal.filter(|_| block.name == NameId(0)) {
                self.template.block_numbers.push((ordinal, number));
            }
            for &inst in &block.insts {
                self.instruction(inst);
                self.report_lacks(|| Place::of(function, inst));
            }
        }
        self.put("}\n");
    }

    #[inline]
    fn ty(&mut self, ty: Type) -> &mut Self {
        if ty == Type::I32 {
            self.put("i32");
        } else if ty == Type::opaque_pointer(0) {
            self.put("ptr");
        } else {
            self.printer.cached(self.types.entry(ty).or_default(), |printer| _ = printer.ty(ty));
        }
        self
    }

    #[inline(always)]
    fn put(&mut self, text: &str) -> &mut Self {
        self.printer.put(text);
        self
    }

    #[inline]
    fn value(&mut self, value: Value) -> &mut Self {
        let function = self.function;
        let (name, number) = match value.kind() {
            ValueKind::Inst(inst) => (function[inst].name, self.insts[inst]),
            ValueKind::Param(index) => {
                (function.param_names[index as usize], self.params[index as usize])
            }
            ValueKind::Block(block) => (function[block].name, self.blocks[block]),
            ValueKind::Const(id) => {
                self.printer
                    .cached(&mut self.consts[id], |printer| _ = printer.constant(&function[id]));
                return self;
            }
        };
        local(self.printer, function, "%", name, number);
        self
    }

    #[inline]
    fn typed(&mut self, value: Value) -> &mut Self {
        self.ty(self.function.type_of(value)).put(" ").value(value)
    }

    #[inline]
    fn typed_list(&mut self, values: &[Value]) -> &mut Self {
        for (index, &value) in values.iter().enumerate() {
            self.put_if(index > 0, ", ");
            self.typed(value);
        }
        self
    }

    #[inline]
    fn align(&mut self, align: Align) -> &mut Self {
        if let Some(bytes) = align.bytes() {
            self.put(", align ").number(bytes);
        }
        self
    }

    #[inline]
    fn atomicity(&mut self, access: Access) -> &mut Self {
        if let Some(ordering) = access.ordering {
            if let Some(scope) = access.scope.name() {
                self.put(" syncscope(").quoted(scope.as_str()).put(")");
            }
            self.put(" ").put(ordering.keyword());
        }
        self
    }

    fn instruction(&mut self, id: InstId) {
        let function = self.function;
        let (inst, operands) = (&function[id], function.operands(id));
        self.put("  ");
        if inst.ty != Type::VOID {
            self.value(id.into()).put(" = ");
        }
        match inst.op {
            Op::Debug(kind, _) if self.target.is_shader() => return self.shader_record(id, kind),
            Op::Debug(kind, attributes) => return self.debug(id, kind, attributes),
            Op::Load(access) | Op::Store(access) => {
                self.put(inst.op.keyword())
                    .put_if(access.ordering.is_some(), " atomic")
                    .flags(inst.flags)
                    .put(" ");
                if inst.ty != Type::VOID {
                    self.ty(inst.ty).put(", ");
                }
                self.typed_list(operands).atomicity(access).align(access.align);
            }
            Op::Call(signature) | Op::Invoke(signature) | Op::CallBr(signature) => {
                self.call(inst, signature, operands)
            }
            _ => {
                self.operation(inst.op, inst.flags);
                self.operands(inst, operands);
            }
        }
        self.end_line(inst, |_| true);
    }

    #[inline]
    fn end_line(&mut self, inst: &Inst, is_shown: impl Fn(&&Attachment) -> bool) {
        if self.syntax.dialect.locations && inst.origin != Origin::NONE {
            self.hole(Hole::Location(inst.origin));
        }
        if inst.attachments != AttachmentsId(0) {
            let list = self.function.attachment_list(inst.attachments);
            self.printer.cached(&mut self.attachments[inst.attachments.index()], |printer| {
                printer
                    .attachments(", ", &list.iter().filter(is_shown).cloned().collect::<Vec<_>>());
            });
        }
        self.put("\n");
    }

    /// What follows the keyword and the flags.
    #[inline]
    fn operands(&mut self, inst: &Inst, operands: &[Value]) -> &mut Self {
        match (inst.op, operands) {
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                self.put(" ").typed(left).put(", ").value(right)
            }
            (Op::Gep(source), _) => self.put(" ").ty(source).put(", ").typed_list(operands),
            (Op::Cast(_), _) => self.put(" ").typed_list(operands).put(" to ").ty(inst.ty),
            (Op::Phi, _) => {
                self.put(" ").ty(inst.ty);
                for (index, pair) in operands.chunks_exact(2).enumerate() {
                    self.put(if index == 0 { " [ " } else { ", [ " });
                    self.value(pair[0]).put(", ").value(pair[1]).put(" ]");
                }
                self
            }
            (Op::Alloca(ty, align), _) => {
                self.put_if(inst.flags.contains(Flags::INALLOCA), " inalloca");
                self.put_if(inst.flags.contains(Flags::SWIFTERROR), " swifterror");
                self.put(" ").ty(ty).put_if(!operands.is_empty(), ", ");
                self.typed_list(operands).align(align);
                if let Some(space @ 1..) = inst.ty.address_space() {
                    self.put(", addrspace(").number(space).put(")");
                }
                self
            }
            (Op::ExtractValue | Op::InsertValue, _) => {
                let (values, indices) =
                    operands.split_at(if inst.op == Op::InsertValue { 2 } else { 1 });
                self.put(" ").typed_list(values);
                for &index in indices {
                    self.put(", ").value(index);
                }
                self
            }
            (Op::AtomicRmw(op, access), _) => self
                .put(" ")
                .put(op.keyword())
                .put(" ")
                .typed_list(operands)
                .atomicity(access)
                .align(access.align),
            (Op::CmpXchg(failure, access), _) => self
                .put(" ")
                .typed_list(operands)
                .atomicity(access)
                .put(" ")
                .put(failure.keyword())
                .align(access.align),
            (Op::Fence(access), _) => self.atomicity(access),
            (Op::VaArg, _) => self.put(" ").typed_list(operands).put(", ").ty(inst.ty),
            (Op::Shader(_, op), _) => self.shader_operation(inst.ty, op, operands),
            (Op::SelectionMerge | Op::LoopMerge, _) => self.marker(inst.op, operands),
            (Op::Ret, []) => self.put(" void"),
            (Op::Switch, _) => {
                self.put(" ").typed_list(&operands[..2]).put(" [\n");
                for case in operands[2..].chunks_exact(2) {
                    self.put("    ").typed_list(case).put("\n");
                }
                self.put("  ]")
            }
            (Op::IndirectBr, [address, targets @ ..]) => {
                self.put(" ").typed(*address).put(", [").typed_list(targets).put("]")
            }
            (Op::LandingPad, clauses) => {
                self.put(" ")
                    .ty(inst.ty)
                    .put_if(inst.flags.contains(Flags::CLEANUP), "\n          cleanup");
                for &clause in clauses {
                    let is_filter = self.function.type_of(clause).is_aggregate();
                    self.put(if is_filter { "\n          filter " } else { "\n          catch " })
                        .typed(clause);
                }
                self
            }
            (Op::CatchPad | Op::CleanupPad, [parent, arguments @ ..]) => {
                self.put(" within ").value(*parent).put(" [").typed_list(arguments).put("]")
            }
            (Op::CatchSwitch, [parent, targets @ ..]) => {
                let unwinds = usize::from(!inst.flags.contains(Flags::TO_CALLER));
                let (handlers, unwind) = targets.split_at(targets.len() - unwinds);
                self.put(" within ")
                    .value(*parent)
                    .put(" [")
                    .typed_list(handlers)
                    .put("]")
                    .unwind(unwind)
            }
            (Op::CatchRet, &[pad, target]) => {
                self.put(" from ").value(pad).put(" to ").typed(target)
            }
            (Op::CleanupRet, [pad, unwind @ ..]) => self.put(" from ").value(*pad).unwind(unwind),
            (_, []) => self,
            _ => self.put(" ").typed_list(operands),
        }
    }

    /// Its literals stand among its operands, as bare numbers.
    fn shader_operation(&mut self, ty: Type, op: ShaderOp, operands: &[Value]) -> &mut Self {
        self.put_if(op.is_result_signed, " signed");
        self.put(" ").ty(ty).put(" ").shader_operation_name(op).put("(");
        let mut operands = operands.iter();
        for (index, &word) in op.words.iter().enumerate() {
            self.put_if(index > 0, ", ");
            if let shader::OperandWord::Literal(bits) = word {
                self.number(bits);
            } else if let Some(&operand) = operands.next() {
                self.typed(operand);
            }
        }
        self.put(")").shader_decorations(op);
        self
    }

    /// `debug_value main#3[2], float %5` is about member 2 of the variable of `main`'s third record.
    fn shader_record(&mut self, id: InstId, kind: DebugKind) {
        let function = self.function;
        let held = |role: DebugOperand| function.attachment(id, role.keyword());
        self.put("debug_").put(kind.keyword());
        if let Some(Md::Slot(slot)) = held(DebugOperand::Variable) {
            self.format(format_args!(" {}#{}", slot.owner, slot.index));
        }
        let member = held(DebugOperand::Expression).map_or(&[][..], Md::operands);
        for index in member.iter().filter_map(Md::as_int) {
            self.put("[").number(index).put("]");
        }
        let values = function.operands(id);
        self.put_if(!values.is_empty(), ", ");
        self.typed_list(values).put("\n");
    }

    /// A merge block or a continue target that nothing reaches is `none`.
    fn marker(&mut self, op: Op, operands: &[Value]) -> &mut Self {
        let roles: &[&str] = match op {
            Op::LoopMerge => &[" ", ", continue ", ", control "],
            _ => &[" ", ", control "],
        };
        for (index, &operand) in operands.iter().enumerate() {
            self.put(roles.get(index).unwrap_or(&", "));
            match self.function.as_const(operand) {
                Some(constant) if constant.is_undefined() => self.put("none"),
                _ => self.value(operand),
            };
        }
        self
    }

    fn unwind(&mut self, target: &[Value]) -> &mut Self {
        self.put(if target.is_empty() { " unwind to caller" } else { " unwind " })
            .typed_list(target)
    }

    fn tail(&mut self, flags: Flags) -> &mut Self {
        self.put_if(flags.contains(Flags::TAIL), "tail ")
            .put_if(flags.contains(Flags::MUSTTAIL), "musttail ");
        self.put_if(flags.contains(Flags::NOTAIL), "notail ");
        self
    }

    fn call(&mut self, inst: &Inst, signature: Signature, operands: &[Value]) {
        let function = self.function;
        let (signature, callee) = (&*signature, operands[0]);
        let (arguments, mut rest) = operands[1..].split_at(signature.param_attributes.len());
        self.tail(inst.flags).operation(inst.op, inst.flags).convention(signature.convention);
        self.value_attributes(inst.ty, signature.result_attributes);
        self.code_space(function.type_of(callee).address_space().unwrap_or(0));
        // A result that is a function pointer would read as the callee's type in old parsers.
        let result = signature.result();
        let needs_type = signature.is_variadic()
            || result.pointee().is_some_and(|ty| ty.as_function().is_some());
        self.put(" ")
            .ty(if needs_type { signature.ty } else { result })
            .put(" ")
            .value(callee)
            .put("(");
        for (index, (&argument, &attributes)) in
            arguments.iter().zip(&signature.param_attributes).enumerate()
        {
            let ty = function.type_of(argument);
            let is_wrapped =
                signature.params().get(index) == Some(&Type::METADATA) && ty != Type::METADATA;
            self.put_if(index > 0, ", ").put_if(is_wrapped, "metadata ");
            self.ty(ty).value_attributes(ty, attributes);
            self.put(" ").value(argument);
        }
        if inst.flags.contains(Flags::MUSTTAIL) && function.signature.is_variadic() {
            self.put_if(!arguments.is_empty(), ", ").put("...");
        }
        self.put(")").group(signature.attributes);
        for (index, &(tag, count)) in signature.bundles.iter().enumerate() {
            self.put(if index == 0 { " [ " } else { ", " }).quoted(tag.as_str());
            self.put("(").typed_list(rest.split_off(..count as usize).unwrap_or_default()).put(")");
        }
        self.put_if(!signature.bundles.is_empty(), " ]");
        if let [first, others @ ..] = rest {
            self.put("\n          to ").typed(*first);
            match inst.op {
                Op::Invoke(_) => self.unwind(others),
                _ => self.put(" [").typed_list(others).put("]"),
            };
        }
    }

    fn debug(&mut self, id: InstId, kind: DebugKind, attributes: Attributes) {
        let function = self.function;
        let (inst, mut values) = (&function[id], function.operands(id));
        let is_call = !self.syntax.dialect.debug_records;
        if is_call && !self.template.debug_intrinsics.contains(&kind) {
            self.template.debug_intrinsics.push(kind);
        }
        match is_call {
            true => self.tail(inst.flags).put("call void @llvm.dbg."),
            false => self.put("  #dbg_"),
        };
        self.put(kind.keyword());
        let held = |role: DebugOperand| function.attachment(id, role.keyword());
        let has_address = kind == DebugKind::Assign && held(DebugOperand::NoAddress).is_none();
        let address =
            values.split_off(values.len() - usize::from(has_address)..).unwrap_or_default();
        for (index, &role) in kind.operands().iter().enumerate() {
            self.put(if index == 0 { "(" } else { ", " }).put_if(is_call, "metadata ");
            match held(role) {
                Some(md) => _ = self.metadata(md),
                None if role == DebugOperand::NoAddress => _ = self.typed_list(address),
                None if inst.flags.contains(Flags::ARG_LIST) => {
                    _ = self.put("!DIArgList(").typed_list(values).put(")")
                }
                None => _ = self.typed_list(values),
            }
        }
        if is_call {
            self.put(")").group(attributes);
            self.end_line(inst, |attachment| !attachment.0.as_str().starts_with('#'));
        } else {
            self.put(", ").hole(Hole::RecordLocation(inst.origin)).put(")\n");
        }
    }
}

#[inline]
fn local<'w, 'a>(
    printer: &'w mut Printer<'a>,
    function: &Function,
    sigil: &str,
    name: NameId,
    number: u32,
) -> &'w mut Printer<'a> {
    match function.name_text(name) {
        Some(name) => printer.name(sigil, name),
        None => printer.put(sigil).number(number),
    }
}

impl<'a> Deref for BodyPrinter<'_, 'a> {
    type Target = Printer<'a>;

    #[inline(always)]
    fn deref(&self) -> &Printer<'a> {
        self.printer
    }
}

impl<'a> DerefMut for BodyPrinter<'_, 'a> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Printer<'a> {
        self.printer
    }
}
