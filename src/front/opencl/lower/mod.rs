//! From a checked [`Tree`] to the IR.
//!
//! The result is what clang would make without optimising: each variable is an `alloca`, so that the
//! lints see its reads. Where OpenCL C defines more than C does, the IR does too: a shift's count wraps,
//! no division traps, a float converts to some integer, and a store to a vector's component in shared
//! memory touches no other.

mod aggregates;
mod aliasing;
mod arithmetic;
mod assembly;
mod blocks;
mod calls;
mod conditions;
mod constants;
mod conversions;
mod debug;
mod kernels;
mod lanes;
mod places;
mod returns;
mod signatures;
mod statements;
mod values;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::debug::{DebugFacts, ScopeIndex, debug_attachment, with_own_slots};
pub use self::signatures::{kernel_body_symbol, without_kernel_convention};

use self::aliasing::Tags;
use self::debug::DebugRecorder;
use self::returns::OpenReturn;
use self::statements::JumpTarget;
use super::check::FunctionHeader;
use super::entities::{Callee, StaticVariable, Traits};
use super::environment::Environment;
use super::interned::Interned;
use super::messages::{self, Warning};
use super::preprocess::PragmaHistory;
use super::settings::{Contraction, Rules};
use super::text::Tokens;
use super::tree::{self, ExprId, ExprKind, Span, TokenIndex, Tree};
use super::types::{Layouts, Scalar, Ty};
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// Of expressions that the grammar does not nest, such as a long sum.
const MAX_DEPTH: usize = 16_384;

/// All that some code names outside itself.
#[derive(Default)]
pub struct Mentions {
    /// Its own strings, tables and static variables.
    pub variables: Vec<PlacedVariable>,
    /// The variables of others, as declarations.
    pub externs: Vec<Arc<Variable>>,
    /// As declarations.
    pub callees: Vec<Arc<Function>>,
    /// The types that are or hold named structs.
    pub types: Vec<Type>,
    /// The functions of its blocks, which are among the callees too.
    pub closures: Vec<LoweredFunction>,
    /// Whether some of the callees or the externs are as the body itself declares them.
    pub has_own_declarations: bool,
}

pub struct PlacedVariable {
    pub variable: Arc<Variable>,
    /// `None` for a string or a table.
    pub declared: Option<Interned<StaticVariable>>,
    /// From the first token.
    pub offset: u32,
}

pub struct LoweredFunction {
    pub function: Arc<Function>,
    /// For each instruction, the distance of its token from the body's `{`.
    pub offsets: Vec<u32>,
    pub mentions: Mentions,
    /// Only under `-g`.
    pub debug: Option<DebugFacts>,
}

struct Lowerer<'a> {
    environment: &'a Environment<'a>,
    rules: &'a Rules,
    tree: &'a Tree,
    tokens: Tokens<'a>,
    editor: Editor,
    /// `None` where no path leads.
    block: Option<BlockId>,
    /// The blocks that have been started, in order.
    order: Vec<BlockId>,
    is_reached: BlockSet,
    allocas: Vec<InstId>,
    /// The token that new instructions are blamed on. Until the end, it stands in their origins.
    token: TokenIndex,
    /// The address of each variable that has been met.
    locals: Vec<Option<Value>>,
    /// The values that a `Reuse` may ask for.
    reusable: Vec<(ExprId, Value)>,
    labels: Vec<Option<BlockId>>,
    jump_targets: Vec<JumpTarget>,
    open_returns: Vec<OpenReturn>,
    /// The variables whose lifetimes have started and not ended.
    alive: Vec<Value>,
    depth: usize,
    result: Ty,
    contraction: Contraction,
    /// Whether each instruction must fold to a constant, and whether one has not.
    wants_constant: bool,
    has_failed_to_fold: bool,
    /// `None` where no warnings are given.
    pragmas: Option<&'a PragmaHistory>,
    tags: Tags,
    debug: Option<DebugRecorder>,
    callees: FxHashMap<Callee, (Value, Signature)>,
    mentioned: rustc_hash::FxHashSet<Symbol>,
    mentions: Mentions,
    messages: &'a mut Vec<Diagnostic>,
}

/// The definitions of the variables that some declarations outside functions have.
pub fn variables(
    tree: &Tree,
    tokens: Tokens,
    environment: &Environment,
    messages: &mut Vec<Diagnostic>,
) -> Mentions {
    let nothing = Function::new(Symbol::new(""), SignatureData::new(Type::VOID, &[]).intern());
    let mut lowerer = Lowerer::new(nothing, tree, tokens, environment, messages);
    // This runs on the caller's thread, whose stack may be small.
    lowerer.depth = MAX_DEPTH - 512;
    lowerer.define_statics();
    lowerer.mentions
}

/// The body has been checked, and has no errors.
pub fn function(
    header: &FunctionHeader,
    body: &tree::Block,
    tree: &Tree,
    tokens: Tokens,
    environment: &Environment,
    pragmas: &PragmaHistory,
    messages: &mut Vec<Diagnostic>,
) -> LoweredFunction {
    let callee = header.callee;
    let mut function = Function::new(callee.symbol, signatures::of_definition(header, environment));
    function.placement.linkage = signatures::linkage(callee.traits);
    if callee.traits.contains(Traits::KERNEL) {
        function.attachments = kernels::metadata(header, environment.rules());
    }
    let mut lowerer = Lowerer::new(function, tree, tokens, environment, messages);
    (lowerer.result, lowerer.contraction) = (callee.ty.result, header.contraction);
    lowerer.start_debug_info(None);
    lowerer.editor.reserve(tree.exprs.len());
    lowerer.pragmas = Some(pragmas);
    lowerer.mentions.has_own_declarations = tree.declares_externally;
    if lowerer.rules.forbids_double {
        lowerer.refuse_double();
    }
    lowerer.define_statics();
    lowerer.token = 0;
    let entry = lowerer.editor.add_block();
    lowerer.force_start(entry);
    lowerer.receive_parameters(header);
    lowerer.block(body, true);
    lowerer.token = body.end;
    if lowerer.block.is_some() {
        if !callee.ty.result.is_void() && !callee.traits.contains(Traits::NO_RETURN) {
            let text = format!("`{}` may end without returning a value", callee.name);
            lowerer.warn(Warning::ReturnType, Span::of(body.end), text);
        }
        lowerer.fall_off_end();
    }
    let mut lowered = lowerer.finish();
    blocks::add_closures(&mut lowered, tree, tokens, environment, messages);
    lowered
}

impl<'a> Lowerer<'a> {
    fn new(
        function: Function,
        tree: &'a Tree,
        tokens: Tokens<'a>,
        environment: &'a Environment<'a>,
        messages: &'a mut Vec<Diagnostic>,
    ) -> Lowerer<'a> {
        Lowerer {
            environment,
            rules: environment.rules(),
            tree,
            tokens,
            editor: Editor::new(function),
            block: None,
            order: Vec::new(),
            is_reached: BlockSet::new(),
            allocas: Vec::new(),
            token: 0,
            locals: vec![None; tree.locals.len()],
            reusable: Vec::new(),
            labels: vec![None; tree.label_count as usize],
            jump_targets: Vec::new(),
            open_returns: Vec::new(),
            alive: Vec::new(),
            depth: 0,
            result: Ty::VOID,
            contraction: Contraction::Off,
            wants_constant: false,
            has_failed_to_fold: false,
            pragmas: None,
            tags: Tags::default(),
            debug: None,
            callees: FxHashMap::default(),
            mentioned: Default::default(),
            mentions: Mentions::default(),
            messages,
        }
    }

    fn finish(mut self) -> LoweredFunction {
        self.close_returns();
        self.editor.place_at_start(BlockId::ENTRY, &self.allocas);
        let mut function = self.editor.finish_in_order(&self.order);
        let start = self.tokens.site(0);
        let mut offsets = Vec::with_capacity(function.inst_count());
        for inst in function.inst_ids() {
            let origin = &mut function[inst].origin;
            offsets.push(self.tokens.site(origin.ordinal).relative_to(start));
            if let Some(recorder) = &mut self.debug {
                recorder.add_instruction(origin.ordinal);
            }
            origin.ordinal = inst.0;
        }
        let debug = self.debug.map(|recorder| recorder.finish(&self.environment.own_records));
        LoweredFunction { function: function.into(), offsets, mentions: self.mentions, debug }
    }

    /// For the warnings that hold only where some path leads.
    #[cold]
    fn warn(&mut self, warning: Warning, span: Span, text: String) {
        let place = self.tokens.place(span.first, span.last);
        let levels = self.pragmas.map(|pragmas| pragmas.at(span.main).warnings);
        self.messages.extend(levels.and_then(|levels| levels.message(warning, place, text)));
    }

    /// Reports the first `double` that is computed with, or kept in a variable.
    #[cold]
    fn refuse_double(&mut self) {
        let is_double =
            |ty: Ty| matches!(ty.innermost_element().lanes(), Some((Scalar::Double, _)));
        // A literal is a `double` for a moment, even where it ends up a `float`.
        let computed = self.tree.exprs.iter().filter(|it| !matches!(it.kind, ExprKind::Number(_)));
        let computed = computed.map(|it| (it.ty, it.span.main));
        let kept = self.tree.locals.iter().map(|it| (it.ty, it.token));
        if let Some((_, token)) = computed.chain(kept).find(|&(ty, _)| is_double(ty)) {
            let text = "`double` needs the extension `cl_khr_fp64`, which the device lacks";
            self.messages.push(messages::error(self.tokens.place(token, token), text));
        }
    }

    fn offset_of(&self, token: TokenIndex) -> u32 {
        self.tokens.site(token).relative_to(self.tokens.site(0))
    }

    #[inline]
    fn new_inst(&self, op: Op, ty: Type) -> Inst {
        Inst::new(op, ty).with_origin(Origin { site: 0, ordinal: self.token })
    }

    /// Appends an instruction. Where no path leads, it goes to a block that nothing reaches.
    #[inline]
    fn emit(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> InstId {
        self.has_failed_to_fold = true;
        let block = match self.block {
            Some(block) => block,
            None => {
                let block = self.editor.add_block();
                self.force_start(block);
                block
            }
        };
        self.editor.append(block, self.new_inst(op, ty).with_flags(flags), operands)
    }

    /// An instruction that only computes, or the constant that it gives.
    #[inline]
    fn compute(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        if operands.iter().all(|operand| operand.is_const())
            && let Some(folded) = self.fold(op, ty, flags, operands)
        {
            return self.editor.constant(folded);
        }
        if self.wants_constant {
            self.has_failed_to_fold = true;
            return self.editor.constant(Const::undef(ty));
        }
        self.emit(op, ty, flags, operands).into()
    }

    fn fold(&self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Option<Const> {
        let constants: SmallVec<[&Const; 3]> =
            operands.iter().filter_map(|&it| self.editor.as_const(it)).collect();
        let is_address = matches!(
            op,
            Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast | CastOp::PtrToInt | CastOp::IntToPtr)
        );
        fold::fold(op, ty, &constants, &self.environment.language.target).or_else(|| {
            (self.wants_constant && is_address)
                .then(|| Const::expr(ty, op, flags, constants.into_iter().cloned().collect()))
        })
    }

    fn type_of(&self, value: Value) -> Type {
        self.editor.type_of(value)
    }

    fn zero(&mut self, ty: Type) -> Value {
        self.editor.constant(Const::zero(ty))
    }

    fn undefined(&mut self, ty: Type) -> Value {
        self.editor.constant(Const::undef(ty))
    }

    /// Stands for the value of a `void` expression, which nothing uses.
    fn nothing(&mut self) -> Value {
        self.undefined(Type::I8)
    }

    fn size_type(&self) -> Type {
        Type::int(self.rules.address_bits)
    }

    /// The type of an object, which the module must then define.
    fn memory_type(&mut self, ty: Ty) -> Type {
        let memory = self.environment.memory_type(ty);
        if ty.is_aggregate() {
            self.mention_type(memory);
        }
        memory
    }

    fn mention_type(&mut self, ty: Type) {
        if !self.mentions.types.contains(&ty) {
            self.mentions.types.push(ty);
        }
    }

    fn alloca(&mut self, ty: Ty, align: u64) -> Value {
        let op = Op::Alloca(self.memory_type(ty), Align::new(align));
        let inst = self.editor.create(self.new_inst(op, Type::opaque_pointer(0)), &[]);
        self.allocas.push(inst);
        inst.into()
    }

    /// Runs a step that may come back to itself, unless that has gone too deep.
    #[inline]
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_DEPTH {
            let place = self.tokens.place(self.token, self.token);
            if !self.messages.iter().any(Diagnostic::is_error) {
                self.messages.push(messages::past_limit(
                    place,
                    MAX_DEPTH,
                    "operators within each other",
                ));
            }
            return None;
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        Some(result)
    }
}
