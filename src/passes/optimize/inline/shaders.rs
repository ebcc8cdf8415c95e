//! What inlining asks of a shader's functions.
//!
//! A driver inlines every call anyway, so the aim is few words, and what the driver cannot take:
//!
//! | The callee | Is inlined |
//! |--|--|
//! | Has images, samplers or pointers in variables, or is given a buffer or an access chain | Always, as HLSL's front ends need |
//! | Is called once | Always |
//! | Is marked `Inline` | Always, but for `-Os` |
//! | Is called `n` times | If a copy costs at most the call and `1/n` of the function, and some more at `-O2` |
//!
//! So a decision depends on [how often](crate::passes::lower::Uses::call_count) the callee is called.

use rspirv::spirv::StorageClass;
use serde::{Deserialize, Serialize};

use super::returns::returns_at_its_end;
use crate::analysis::{Cfg, ConstructKind, ConstructTree};
use crate::ir::shader::{space_of_class, storage_class_of};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::cfg::markers::split_block;
use crate::passes::optimize::cost::cost;

/// What each copy may add to the module at `-O2`, for the sake of what then folds in the caller.
const GROWTH_PER_CALL: usize = 8;
/// What a function costs beside its code and parameters: its header, its type and its name.
const FUNCTION_COST: usize = 10;
/// A call takes fewer words than its cost says, as its arguments need no moves.
const CALL_DISCOUNT: usize = 2;
/// SPIR-V lets constructs nest 1,023 deep, and the caller has some of its own.
const MAX_DEPTH: u32 = 255;

/// What callers learn of a shader's function that can be inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShaderCallee {
    /// Only inlining can get its resources out of variables.
    holds_resources: bool,
    /// Every path through it gets to its end. Folding a loop's test or a break may change that, which is
    /// risked only for the sake of resources.
    pub fits_continue_construct: bool,
}

impl ShaderCallee {
    /// `None` if its returns could not be [merged](super::returns), or it nests too deep.
    pub fn of(function: &Function) -> Option<ShaderCallee> {
        let holds_resources = holds_resources(function);
        let mut fits_continue_construct =
            function.terminators().all(|end| function[end].op != Op::Unreachable);
        if function.blocks.len() > 1 {
            let tree = ConstructTree::new(function, &Cfg::new(function)).ok()?;
            if !returns_at_its_end(function, &tree) || tree.depth() > MAX_DEPTH {
                return None;
            }
            fits_continue_construct &= tree.ids().all(|id| {
                tree[id].merge.is_some()
                    && (holds_resources || tree[id].kind == ConstructKind::Selection)
            });
        }
        Some(ShaderCallee { holds_resources, fits_continue_construct })
    }

    /// Whether a call is inlined whatever it costs.
    pub fn is_forced(self, pass: &PassState, call: InstId, callee: Symbol) -> bool {
        let is_asked_for = || {
            let header = pass.context.header(callee);
            header.is_some_and(|header| header.signature.attributes.has("inlinehint"))
        };
        self.holds_resources
            || pass.editor.passes_access_chain(call)
            || pass.context.lowering().uses(callee).call_count == Some(1)
            || !pass.context.target().wants_small_code && is_asked_for()
    }
}

fn holds_resources(function: &Function) -> bool {
    const LOCAL_SPACES: [u32; 2] = [
        space_of_class(StorageClass::Function as u32),
        space_of_class(StorageClass::Private as u32),
    ];
    let is_resource =
        |ty| ValueClasses::of(ty).intersects(ValueClasses::HANDLES | ValueClasses::POINTERS);
    let is_variable_of_resource = |ty: Type| {
        ty.pointee().is_some_and(is_resource)
            && ty.address_space().is_some_and(|space| LOCAL_SPACES.contains(&space))
    };
    let passes_resource = |&ty: &Type| match ty.address_space() {
        Some(space) if may_be_argument(space) => is_variable_of_resource(ty),
        _ => is_resource(ty),
    };
    let variables = function.code(BlockId::ENTRY).filter(|&inst| function[inst].op.is_alloca());
    is_resource(function.signature.result())
        || function.signature.params().iter().any(passes_resource)
        || function.consts().iter().any(|constant| is_variable_of_resource(constant.ty))
        || variables.map(|inst| function[inst].ty).any(is_variable_of_resource)
}

/// Whether every shader may pass a logical pointer into that space to a function.
fn may_be_argument(space: u32) -> bool {
    use StorageClass::*;
    let class = StorageClass::from_u32(storage_class_of(space));
    matches!(class, Some(UniformConstant | Function | Private | Workgroup))
}

/// What a copy of a callee may cost beyond its call.
pub fn threshold(pass: &PassState, callee: &Function) -> usize {
    let code: usize = callee.inst_ids().map(|inst| cost(callee, inst)).sum();
    let whole = FUNCTION_COST + callee.signature.params().len() + code;
    let call_count = pass.context.lowering().uses(callee.name).call_count;
    let share = call_count.map_or(0, |count| whole / usize::from(count.max(1)));
    let growth = if pass.context.target().wants_small_code { 0 } else { GROWTH_PER_CALL };
    (share + growth).saturating_sub(CALL_DISCOUNT)
}

/// A loop's header can be its continue target only as long as it is the whole loop. This gives such a
/// loop another, if it has a call.
pub fn separate_continue_targets(editor: &mut Editor) {
    for header in editor.block_ids() {
        if !editor[header].insts.is_empty()
            && editor.successors(header).any(|next| next == header)
            && editor.code(header).any(|inst| editor.callee(inst).is_some())
            && let Some(marker) = editor.loop_of(header).map(|it| it.marker)
        {
            let latch = split_block(editor, header, |_| false);
            editor.set_continue_target(marker, Some(latch));
        }
    }
}
