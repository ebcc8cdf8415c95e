//! Decoration groups, spelled out. Linking can then drop each decoration with its target.

use rspirv::spirv::Op as Code;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::front::spirv::binary::{Id, RawInstruction, raw_instructions};
use crate::front::spirv::error::*;

/// A few words can give each of many targets many decorations.
const MAX_WORDS: usize = 1 << 22;

/// Appends an instruction for each decoration that a group gives an id or a member.
pub fn append_expansion(words: &mut Vec<u32>) -> Result {
    // Decorations stand before the first type.
    let is_type = |opcode| (Code::TypeVoid as u32..=Code::TypeFunction as u32).contains(&opcode);
    let start = || raw_instructions(words).take_while(|inst| !is_type(inst.opcode));
    if !start().any(|inst| inst.opcode == Code::DecorationGroup as u32) {
        return Ok(());
    }
    let mut by_target = FxHashMap::<Id, Vec<RawInstruction>>::default();
    let mut expansion = Vec::<u32>::new();
    // Groups may repeat a decoration, but no other instruction may.
    let mut known: FxHashSet<Vec<u32>> = start().map(|it| words[it.at..it.end()].into()).collect();
    let mut budget = MAX_WORDS;
    for inst in start() {
        let Some((first, targets)) = inst.operands.split_first() else { continue };
        let target_words = match Code::from_u32(inst.opcode) {
            Some(Code::Decorate | Code::DecorateId | Code::DecorateString) => {
                by_target.entry(*first).or_default().push(inst);
                continue;
            }
            Some(Code::GroupDecorate) => 1,
            Some(Code::GroupMemberDecorate) => 2,
            _ => continue,
        };
        for decoration in by_target.get(first).into_iter().flatten() {
            for target in targets.chunks_exact(target_words) {
                let applied = apply(decoration, target);
                if applied.len() > budget.min(0xffff) {
                    return Err(unsupported!("a decoration group of this size").at_word(inst.at));
                }
                budget -= applied.len();
                if !known.contains(&applied) {
                    expansion.extend(&applied);
                    known.insert(applied);
                }
            }
        }
    }
    words.extend(expansion);
    Ok(())
}

/// `target` is an id, or a struct and the number of its member.
fn apply(decoration: &RawInstruction, target: &[u32]) -> Vec<u32> {
    let opcode = match (target.len(), Code::from_u32(decoration.opcode)) {
        (1, _) => decoration.opcode,
        (_, Some(Code::DecorateString)) => Code::MemberDecorateString as u32,
        (_, Some(Code::DecorateId)) => Code::MemberDecorateIdEXT as u32,
        _ => Code::MemberDecorate as u32,
    };
    let length = target.len() + decoration.operands.len();
    [&[(length as u32) << 16 | opcode], target, &decoration.operands[1..]].concat()
}
