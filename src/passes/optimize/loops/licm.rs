//! Moves loop-invariant code out of loops.

use super::{Nest, promote, run_on_loops};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::alias::{Aliases, Location, Object};
use crate::passes::optimize::effects::{Does, Effects};
use crate::passes::optimize::memory::{access_align, is_simple_access};
use crate::passes::optimize::{PassState, cfg};

/// A loop with more instructions that access memory keeps its loads and stores.
const MAX_ACCESSES: usize = 256;
/// How many loops one instruction may leave.
const MAX_LEVELS: usize = 16;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    run_on_loops(function, context, |pass| {
        let mut aliases = Aliases::new(&pass.editor, &pass.calls, context);
        hoist(pass, &mut aliases);
        promote::memory(pass, &mut aliases);
        if pass.has_changed() {
            cfg::tidy(pass);
        }
    })
}

/// What loops do to memory, and which of their blocks are sure to run.
pub(super) struct Survey {
    /// For each loop, with those inside it; `None` if there are too many.
    pub accesses: Vec<Option<Vec<(InstId, Effects)>>>,
    /// By [`InstId`]: whether it runs whenever its innermost loop is entered.
    pub is_certain: Vec<bool>,
    /// For each loop: whether it is entered whenever the loop around it is.
    is_always_entered: Vec<bool>,
}

impl Survey {
    /// Lists the instructions whose effects `is_listed` accepts.
    pub fn new(pass: &PassState, nest: &Nest, is_listed: impl Fn(&Effects) -> bool) -> Survey {
        let (editor, loops, cfg) = (&pass.editor, &nest.loops, &nest.cfg);
        let mut survey = Survey {
            accesses: vec![Some(Vec::new()); loops.all.len()],
            is_certain: vec![false; editor.inst_count()],
            is_always_entered: vec![false; loops.all.len()],
        };
        for number in (0..loops.all.len()).rev() {
            // Control is sure to get to the furthest target so far, until something may stop it.
            let (mut furthest, mut flows) = (loops.all[number].header, true);
            let own = loops
                .blocks(number)
                .iter()
                .take_while(|&&block| loops.around(block) == Some(number));
            for (&block, next_position) in own.zip(cfg.position(furthest)..) {
                flows &= cfg.position(block) == next_position;
                for inst in pass.code(block) {
                    let effects = pass.calls.effects_of(editor, inst);
                    survey.is_certain[inst.index()] = flows && block == furthest;
                    flows &= !effects.does.contains(Does::ACT);
                    survey.accesses[number]
                        .iter_mut()
                        .filter(|_| is_listed(&effects))
                        .for_each(|list| list.push((inst, effects)));
                }
                if let (Op::Br, Some(next)) =
                    (editor[editor.terminator(block)].op, editor.successors(block).next())
                    && let Some(inner) =
                        loops.around(next).filter(|&inner| loops.all[inner].parent == Some(number))
                {
                    survey.is_always_entered[inner] = flows && block == furthest;
                }
                for next in editor.successors(block) {
                    flows &= loops.around(next) == Some(number)
                        && cfg.position(next) > cfg.position(block);
                    furthest = std::cmp::max_by_key(furthest, next, |&block| cfg.position(block));
                }
            }
            survey.accesses[number].take_if(|list| list.len() > MAX_ACCESSES);
            if let Some(parent) = loops.all[number].parent {
                let both = survey.accesses[parent].take().zip(survey.accesses[number].as_ref());
                survey.accesses[parent] = both
                    .map(|(outer, inner)| [&outer[..], inner].concat())
                    .filter(|all| all.len() <= MAX_ACCESSES);
            }
        }
        survey
    }
}

fn hoist(pass: &mut PassState, aliases: &mut Aliases) {
    let nest = Nest::new(&pass.editor);
    let loops = &nest.loops;
    let survey = Survey::new(pass, &nest, Effects::writes_memory);
    let editor = &mut pass.editor;
    // The innermost loop that computes each value, as things move.
    let mut homes: Vec<Option<usize>> =
        editor.inst_blocks().into_iter().map(|block| loops.around(block)).collect();
    let mut hoisted: Vec<Vec<InstId>> = vec![Vec::new(); loops.all.len()];
    for &block in nest.cfg.order.iter().filter(|&&block| loops.around(block).is_some()) {
        pass.context.poll();
        let mut insts = editor[block].insts.clone();
        insts.retain(|&inst| {
            let is_invariant = |editor: &Editor, number: usize| {
                let is_inside = |operand: &Value| {
                    operand
                        .as_inst()
                        .and_then(|inst| homes[inst.index()])
                        .is_some_and(|home| loops.encloses(number, home))
                };
                !editor.operands(inst).iter().any(is_inside)
            };
            if !homes[inst.index()].is_some_and(|home| is_invariant(editor, home)) {
                return true;
            }
            let mut is_safe = pass.calls.is_speculatable(editor, inst);
            let mut location: Option<Location> = None;
            match editor[inst].op {
                Op::Load(access) if is_simple_access(&editor[inst]) => {
                    let accessed = location.insert(aliases.accessed(editor, inst));
                    let align = access_align(pass.layout, access, editor[inst].ty);
                    let space = editor.type_of(editor.operands(inst)[0]).address_space();
                    is_safe = aliases.is_always_loadable(editor, accessed, space, align);
                }
                Op::Binary(_) => {}
                Op::Call(_) if pass.calls.effects_of(editor, inst).is_pure() => {}
                _ if is_safe => {}
                _ => return true,
            }
            let (mut is_certain, mut left) = (survey.is_certain[inst.index()], None);
            let mut was_certain = true;
            for number in
                std::iter::successors(homes[inst.index()], |&number| loops.all[number].parent)
                    .take(MAX_LEVELS)
            {
                let mut is_unchanged = |location: &Location| match &survey.accesses[number] {
                    Some(writers) => !writers.iter().any(|(writer, effects)| {
                        aliases.may_write(editor, *writer, effects, location)
                    }),
                    None => location.object == Object::Constant,
                };
                if !((is_safe || is_certain)
                    && is_invariant(editor, number)
                    && location.as_ref().is_none_or(&mut is_unchanged))
                {
                    break;
                }
                (left, was_certain) = (Some(number), is_certain);
                is_certain &= survey.is_always_entered[number];
            }
            let Some(number) = left else { return true };
            if !was_certain {
                // The others may state what only the branches around it made true.
                editor.retain_attachments(inst, |attachment| attachment.0 == "fpmath");
                aliases.forget(inst);
            }
            homes[inst.index()] = loops.all[number].parent;
            hoisted[number].push(inst);
            false
        });
        editor.set_insts(block, &insts);
    }
    for (number, insts) in hoisted.into_iter().enumerate().filter(|entry| !entry.1.is_empty()) {
        let preheader = nest.add_preheader(editor, number);
        let end = editor[preheader].insts.len() - 1;
        editor[preheader].insts.splice(end..end, insts);
    }
}
