//! Versioning for alignment: a second copy of a kernel, for launches whose buffers are well aligned.
//!
//! ```text
//! x = in[y * w]; z = in[y * w + 1];    =>    if (in % 16 == 0 && w % 4 == 0) { the same, with align 16 }
//!                                            else { the same }
//! ```
//!
//! A back end merges neighbouring loads or stores into one wide access only if that is aligned. OpenCL
//! promises no more of a buffer than its element's alignment, though nearly all have far more. So the
//! kernel tests the arguments that it takes, and [congruences](Congruences) prove the rest.
//!
//! The copy holds the kernel's barriers too. That is safe because all work-items of a launch have the
//! same arguments, and so run the same version. A kernel that another one calls is left alone.

use rustc_hash::FxHashSet;

use super::copier::Copier;
use super::cost::frequency;
use super::memory::{access_align, is_plain_bits, is_simple_access};
use super::{PassState, cfg, is_kernel_code, wants_small_code};
use crate::analysis::{Address, Addresses, Congruences, FlowGraph, Residue, Root};
use crate::ir::*;
use crate::passes::Context;

/// In instructions.
const MAX_SIZE: usize = 4_000;
/// What a stride or an offset is tested to be a multiple of.
const INTEGER_FACTOR: u64 = 4;
/// A copy is worth it if merging saves one access for so many instructions that run.
const INSTRUCTIONS_PER_SAVING: u64 = 256;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let capabilities = &context.target().capabilities;
    let may_version = is_kernel_code(function)
        && !wants_small_code(function, context.target())
        && capabilities.has_physical_addresses()
        && capabilities.has_free_control_flow()
        && function.code_size() <= MAX_SIZE
        && context.lowering().uses(function.name).is_only_launched;
    if !may_version {
        return None;
    }
    PassState::run(function, context, |pass| {
        let graph = pass.graph();
        let leaders = accesses_with_neighbour(pass, &graph);
        if !leaders.is_empty()
            && can_copy_body(pass)
            && let Some(assumptions) = choose_assumptions(pass, &graph, &leaders)
        {
            add_version(pass, &graph, &assumptions);
        }
    })
}

/// A plain load or store of numbers.
#[derive(Clone, Copy)]
struct PlainAccess {
    pointer: Value,
    size: u64,
    align: u64,
}

impl PlainAccess {
    fn of(pass: &PassState, inst: InstId) -> Option<PlainAccess> {
        let editor = &pass.editor;
        let (ty, access) = match editor[inst].op {
            Op::Load(access) => (editor[inst].ty, access),
            Op::Store(access) => (editor.type_of(editor.as_store(inst)?.value), access),
            _ => return None,
        };
        if !is_simple_access(&editor[inst]) || !is_plain_bits(ty) {
            return None;
        }
        let (pointer, size) = (editor.accessed_pointer(inst)?, pass.layout.store_size(ty)?);
        Some(PlainAccess { pointer, size, align: access_align(pass.layout, access, ty) })
    }

    /// How many accesses go if it has that alignment, and is merged with those after it in memory.
    fn saving(self, alignment: u64) -> u64 {
        if alignment > self.align { (alignment / self.size).saturating_sub(1) } else { 0 }
    }
}

/// An access whose block has another of the same kind, just after it in memory.
struct Leader {
    access: PlainAccess,
    frequency: u64,
}

fn accesses_with_neighbour(pass: &PassState, graph: &FlowGraph) -> Vec<Leader> {
    let editor = &pass.editor;
    let mut addresses = Addresses::default();
    let mut leaders = Vec::new();
    for &block in &graph.cfg.order {
        let mut accesses = Vec::new();
        let mut places = FxHashSet::default();
        for inst in editor.code(block) {
            let Some(access) = PlainAccess::of(pass, inst) else { continue };
            let address = addresses.get(editor, pass.layout, access.pointer);
            if matches!(address.object, Root::Global(_)) || address.alloca(editor).is_some() {
                continue;
            }
            let is_store = editor.as_store(inst).is_some();
            places.insert((address, is_store));
            let next =
                Address { offset: address.offset.wrapping_add(access.size as i64), ..address };
            accesses.push((access, (next, is_store)));
        }
        accesses.retain(|(_, neighbour)| places.contains(neighbour));
        let frequency = frequency(graph, block);
        leaders.extend(accesses.into_iter().map(|(access, _)| Leader { access, frequency }));
    }
    leaders
}

fn can_copy_body(pass: &PassState) -> bool {
    let editor = &pass.editor;
    editor.live_blocks().all(|block| {
        let stays_in_entry = |inst| block == BlockId::ENTRY && editor.is_fixed_alloca(inst);
        editor.code(block).all(|inst| stays_in_entry(inst) || pass.calls.can_repeat(editor, inst))
    })
}

/// What to test of each parameter: no more than it takes for the most merges. `None` if there are few.
fn choose_assumptions(
    pass: &PassState,
    graph: &FlowGraph,
    leaders: &[Leader],
) -> Option<Vec<Residue>> {
    let gain = |assumptions: &[Residue]| -> u64 {
        let congruences = Congruences::new(&pass.editor, &graph.cfg, pass.layout, assumptions);
        let saving =
            |access: PlainAccess| access.saving(congruences.of(access.pointer).alignment());
        leaders.iter().map(|leader| leader.frequency * saving(leader.access)).sum()
    };
    let signature = pass.editor.signature;
    let hope = |(ty, attributes): (&Type, &Attributes)| match ty.int_width() {
        Some(32 | 64) => Residue::multiple_of(INTEGER_FACTOR),
        None if ty.is_pointer() && !attributes.has("byval") && !attributes.has("byref") => {
            Residue::multiple_of(Residue::MAX_MODULUS)
        }
        _ => Residue::UNKNOWN,
    };
    let mut assumptions: Vec<Residue> =
        signature.params().iter().zip(&signature.param_attributes).map(hope).collect();
    let best = gain(&assumptions);
    let blocks = graph.cfg.order.iter();
    let work: u64 = blocks.map(|&it| frequency(graph, it) * pass.code(it).count() as u64).sum();
    if best * INSTRUCTIONS_PER_SAVING < work {
        return None;
    }
    let mut is_used = vec![false; assumptions.len()];
    let code = pass.editor.live_blocks().flat_map(|block| pass.code(block));
    for position in code.flat_map(|inst| pass.editor.operands(inst)).filter_map(|it| it.as_param())
    {
        is_used[position as usize] = true;
    }
    for (position, is_used) in is_used.into_iter().enumerate() {
        let hoped = std::mem::replace(&mut assumptions[position], Residue::UNKNOWN);
        if is_used && hoped != Residue::UNKNOWN && gain(&assumptions) < best {
            assumptions[position] = hoped;
        }
    }
    assumptions.iter().any(|&assumed| assumed != Residue::UNKNOWN).then_some(assumptions)
}

/// The original code becomes the aligned version, and a copy the one for all other launches.
fn add_version(pass: &mut PassState, graph: &FlowGraph, assumptions: &[Residue]) {
    let congruences = Congruences::new(&pass.editor, &graph.cfg, pass.layout, assumptions);
    let mut raised = Vec::new();
    for inst in pass.editor.placed_insts() {
        let Some(access) = PlainAccess::of(pass, inst) else { continue };
        let alignment = congruences.of(access.pointer).alignment();
        if alignment > access.align {
            raised.push((inst, Align::new(alignment)));
        }
    }

    let editor = &mut pass.editor;
    let body = split_after_allocas(editor);
    let region: Vec<BlockId> =
        std::iter::once(body).chain(graph.cfg.order[1..].iter().copied()).collect();
    let mut copier = Copier::new(editor, |block| (block != BlockId::ENTRY).then_some(()));
    let general = copier.copy(editor, &region, None);
    let branch = editor.terminator(BlockId::ENTRY);
    let holds = test_arguments(&mut editor.before(branch), pass.layout, assumptions);
    editor.make_cond_br(branch, CondBr { condition: holds, if_true: body, if_false: general.head });
    editor.flush_blocks();
    copier.finish(pass);
    for (inst, align) in raised {
        if let Op::Load(access) | Op::Store(access) = &mut pass.editor[inst].op {
            access.align = align;
        }
    }
}

/// Leaves only the `alloca`s in the entry block, and returns the block that has the rest.
fn split_after_allocas(editor: &mut Editor) -> BlockId {
    let body = editor.add_block();
    for inst in editor.take_insts(BlockId::ENTRY) {
        let block = if editor.is_fixed_alloca(inst) { BlockId::ENTRY } else { body };
        editor.place_at_end(block, inst);
    }
    editor.append_branch(BlockId::ENTRY, body, Origin::FUNCTION_LINE);
    cfg::rename_source(editor, BlockId::ENTRY, body);
    body
}

fn test_arguments(builder: &mut Builder, layout: &DataLayout, assumptions: &[Residue]) -> Value {
    let mut remainders = Vec::new();
    for (position, assumed) in (0..).zip(assumptions).filter(|(_, it)| **it != Residue::UNKNOWN) {
        let mut value = Value::param(position);
        if let Some(space) = builder.type_of(value).address_space() {
            value = builder.cast(CastOp::PtrToInt, value, Type::int(layout.pointer_bits(space)));
        }
        let narrow = builder.type_of(value).int_width() < Some(32);
        let value =
            builder.cast(if narrow { CastOp::ZExt } else { CastOp::Trunc }, value, Type::I32);
        let mask = builder.int(Type::I32, assumed.alignment() as i64 - 1);
        remainders.push(builder.binary(BinaryOp::And, value, mask));
    }
    let any = remainders.into_iter().reduce(|a, b| builder.binary(BinaryOp::Or, a, b));
    let any = builder.inst(Op::Freeze, Type::I32, &[any.expect("something is assumed")]);
    let zero = builder.int(Type::I32, 0);
    builder.icmp(IntPredicate::Eq, any.into(), zero)
}
