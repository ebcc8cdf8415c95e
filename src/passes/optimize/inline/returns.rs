//! Merges a shader function's returns into one, outside all constructs, so that it can be inlined.
//!
//! ```text
//! for (...) { if (c) return a; }         scope {
//! return b;                        =>        for (...) { if (c) { r = a; done = true; break; } }
//!                                            if (done) break;
//!                                            r = b;
//!                                        }
//!                                        return r;
//! ```
//!
//! A break leaves only one loop, so each loop that holds a return gets a *guard* for its merge block,
//! which breaks again. Tidying then nests what it can of the scope into plain selections.
//!
//! Invocations meet again after a call, and now do so at the end of the scope. One that returns
//! runs no more code on its way there, so no convergent operation can tell.

use cranelift_entity::EntitySet;

use crate::analysis::{Cfg, ConstructId, ConstructTree};
use crate::ir::shader::ShaderType;
use crate::ir::shader::attributes::RELAXED;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::cfg::markers::split_block;
use crate::passes::optimize::copier::UnmergeableUses;
use crate::passes::optimize::ssa::Variables;
use crate::passes::optimize::{PassState, cfg};

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let may_be_inlined = context.target().is_shader()
        && function.placement.linkage.is_local()
        && !function.signature.attributes.has("noinline");
    if !may_be_inlined || function.blocks.len() == 1 {
        return None;
    }
    PassState::run(function, context, |pass| {
        if pass.step(merge_returns) {
            cfg::tidy(pass);
        }
    })
}

fn returning_blocks(function: &Function) -> impl Iterator<Item = BlockId> {
    function.live_blocks().filter(|&block| function[function.terminator(block)].op == Op::Ret)
}

/// Whether a function has at most one return, and that in no construct.
pub(super) fn returns_at_its_end(function: &Function, tree: &ConstructTree) -> bool {
    let mut blocks = returning_blocks(function);
    blocks.next().is_none_or(|block| tree.around(block).is_none()) && blocks.next().is_none()
}

/// An edge that takes returning invocations to a guard, or to the one return.
#[derive(Clone, Copy)]
struct Arrival {
    source: BlockId,
    /// Unless the function has no result, or that is in a variable.
    result: Option<Value>,
}

/// The new merge block of a loop that holds a return.
struct Guard {
    of: ConstructId,
    block: BlockId,
    /// The sources of the loop's own breaks.
    breaks: Vec<BlockId>,
}

/// For each construct, some loop around it or none.
type LoopAround = SecondaryMap<ConstructId, Option<ConstructId>>;

fn merge_returns(pass: &mut PassState) {
    let structure = pass.structure();
    let Some(tree) = structure.constructs() else { return };
    if returns_at_its_end(&pass.editor, tree) {
        return;
    }
    let returns: Vec<BlockId> = returning_blocks(&pass.editor).collect();
    let guarded_loops = find_guarded_loops(tree, &returns);
    let loop_around = |block| guarded_loops[tree.around(block)?];
    if !has_the_phis(pass, loop_around) {
        return;
    }

    let graph = pass.graph();
    let result_type = pass.editor.signature.result();
    let needs_variable = !pass.capabilities().allows_phi(result_type);
    let editor = &mut pass.editor;
    let result_variable = needs_variable.then(|| return_through_variable(editor, &returns));
    let origin = editor[editor.terminator(returns[returns.len() - 1])].origin;
    let guarded = tree.ids().filter(|&id| guarded_loops[id] == Some(id));
    let guards: Vec<Guard> =
        guarded.map(|id| Guard::add(editor, tree, &graph.cfg, id, origin)).collect();
    // The new breaks pass by some of the code that came before all others.
    let variables = Variables::demote(editor, loop_around);

    let exit = editor.add_block();
    let mut routes = ReturnRoutes { exit, guards: SecondaryMap::new(), arrivals: BlockMap::new() };
    for guard in &guards {
        routes.guards[guard.of] = Some(guard.block);
    }
    for source in returns {
        let terminator = editor.terminator(source);
        let result = editor.returned_value(terminator);
        editor
            .make_branch(terminator, routes.leave(loop_around(source), Arrival { source, result }));
    }
    for guard in guards.iter().rev() {
        let outer = tree[guard.of].parent.and_then(|parent| guarded_loops[parent]);
        guard.connect(editor, &mut routes, outer);
    }
    let result = match result_variable {
        Some(variable) => {
            let load = Inst::new(Op::Load(Access::default()), result_type).with_origin(origin);
            Some(editor.append(exit, load, &[variable]).into())
        }
        None => merge_results(editor, exit, &routes.arrivals[exit], &[]),
    };
    editor.append(exit, Inst::new(Op::Ret, Type::VOID).with_origin(origin), result.as_slice());
    let header = split_block(editor, BlockId::ENTRY, |inst| !inst.op.is_alloca());
    editor.add_scope(header, Some(exit));

    if !variables.is_empty() {
        let graph = pass.graph();
        variables.promote_along(&mut pass.editor, &graph);
    }
}

/// For each construct, the innermost loop that holds both it and a return.
fn find_guarded_loops(tree: &ConstructTree, returns: &[BlockId]) -> LoopAround {
    let mut holds_return = EntitySet::<ConstructId>::new();
    holds_return.extend(returns.iter().filter_map(|&block| tree.around(block)));
    for id in tree.ids().rev() {
        if holds_return.contains(id) {
            holds_return.extend(tree[id].parent);
        }
    }
    let mut guarded = LoopAround::new();
    for id in tree.ids() {
        let is_guarded = holds_return.contains(id) && tree[id].innermost_loop == Some(id);
        guarded[id] =
            if is_guarded { Some(id) } else { tree[id].parent.and_then(|it| guarded[it]) };
    }
    guarded
}

/// Whether each value that leaves a guarded loop may pass through a phi.
fn has_the_phis(pass: &PassState, loop_around: impl Fn(BlockId) -> Option<ConstructId>) -> bool {
    let unmergeable = std::cell::LazyCell::new(|| UnmergeableUses::find(pass));
    let mut guarded = pass.editor.live_blocks().filter(|&block| loop_around(block).is_some());
    !guarded.any(|block| {
        unmergeable.any_leaves(&[block], |user| loop_around(user) == loop_around(block))
    })
}

/// Makes each `ret` store its result instead, as no phi can take an image. Returns the variable.
fn return_through_variable(editor: &mut Editor, returns: &[BlockId]) -> Value {
    let ty = editor.signature.result();
    let variable = Inst::new(Op::Alloca(ty, Align::UNSTATED), ShaderType::from(ty).pointer(0));
    let variable = editor.create(variable, &[]);
    editor.place_at_start(BlockId::ENTRY, &[variable]);
    for &block in returns {
        let terminator = editor.terminator(block);
        let result = editor.returned_value(terminator).expect("the function has a result");
        let store = Op::Store(Access::default());
        editor.before(terminator).inst(store, Type::VOID, &[result, variable.into()]);
        editor.set_operands(terminator, &[]);
    }
    editor.flush_blocks();
    variable.into()
}

struct ReturnRoutes {
    exit: BlockId,
    guards: SecondaryMap<ConstructId, Option<BlockId>>,
    arrivals: BlockMap<Vec<Arrival>>,
}

impl ReturnRoutes {
    /// Notes an edge out of a loop, or out of the scope, and returns where it leads.
    fn leave(&mut self, left: Option<ConstructId>, arrival: Arrival) -> BlockId {
        let target = left.and_then(|id| self.guards[id]).unwrap_or(self.exit);
        self.arrivals[target].push(arrival);
        target
    }
}

impl Guard {
    /// As yet it only goes on to the old merge block, if there is one.
    fn add(
        editor: &mut Editor,
        tree: &ConstructTree,
        cfg: &Cfg,
        of: ConstructId,
        origin: Origin,
    ) -> Guard {
        let mut breaks = Vec::new();
        let block = if let Some(merge) = tree[of].merge {
            breaks
                .extend(cfg.predecessors(merge).iter().filter(|&&it| !cfg.is_back_edge(it, merge)));
            cfg::split_predecessors(editor, &breaks, merge)
        } else {
            let block = editor.add_block();
            editor.append(block, Inst::new(Op::Unreachable, Type::VOID).with_origin(origin), &[]);
            block
        };
        editor.set_merge(tree[of].marker, Some(block));
        Guard { of, block, breaks }
    }

    /// Sends the invocations that return on, out of the loop `outer`. All of them have arrived.
    fn connect(&self, editor: &mut Editor, routes: &mut ReturnRoutes, outer: Option<ConstructId>) {
        let arrivals = std::mem::take(&mut routes.arrivals[self.block]);
        for phi in editor.phi_list(self.block) {
            let undefined = editor.constant(Const::undef(editor[phi].ty));
            let entries: Vec<_> = arrivals.iter().map(|it| (undefined, it.source)).collect();
            editor.add_incoming(phi, &entries);
        }
        let result = merge_results(editor, self.block, &arrivals, &self.breaks);
        let onward = routes.leave(outer, Arrival { source: self.block, result });
        let branch = editor.terminator(self.block);
        let Some(after_loop) = editor.as_br(branch) else {
            return editor.make_branch(branch, onward);
        };
        let [yes, no] = [true, false].map(|value| editor.constant(Const::bool(value)));
        let mut entries: Vec<_> = arrivals.iter().map(|it| (yes, it.source)).collect();
        entries.extend(self.breaks.iter().map(|&source| (no, source)));
        let has_returned = editor.create_phi(Type::I1, &entries);
        editor.place_at_start(self.block, &[has_returned]);
        let condition = has_returned.into();
        editor.make_cond_br(branch, CondBr { condition, if_true: onward, if_false: after_loop });
    }
}

/// Gives a block a phi of the results that arrive, which is undefined on the edges from `others`.
fn merge_results(
    editor: &mut Editor,
    block: BlockId,
    arrivals: &[Arrival],
    others: &[BlockId],
) -> Option<Value> {
    let entries = arrivals.iter().map(|arrival| Some((arrival.result?, arrival.source)));
    let mut entries: Vec<_> = entries.collect::<Option<_>>()?;
    let ty = editor.signature.result();
    let undefined = editor.constant(Const::undef(ty));
    entries.extend(others.iter().map(|&source| (undefined, source)));
    let phi = editor.create_phi(ty, &entries);
    if ty.scalar().is_float() && editor.signature.result_attributes.string(RELAXED).is_some() {
        editor[phi].flags |= Flags::RELAXED;
    }
    editor.place_at_start(block, &[phi]);
    Some(phi.into())
}
