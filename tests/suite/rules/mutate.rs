//! Random expressions near the rules' examples, where a wrong condition would show.

use fastrand::Rng;
use respin::internal::ir::{DataLayout, Type};

use super::notation::{Setting, Tree, VARIABLES};
use crate::evaluator::{floats, interesting};

/// Operations that take the same operands, and the flags that one of them may have.
const FAMILIES: &[(&str, &str)] = &[
    ("add sub mul", "nsw nuw"),
    ("and or xor", ""),
    ("shl lshr ashr", ""),
    ("udiv sdiv urem srem", ""),
    ("add sub mul and or xor shl lshr ashr udiv sdiv urem srem smin smax umin umax", ""),
    ("eq ne ult ule ugt uge slt sle sgt sge", "samesign"),
    ("zext sext", ""),
    ("sitofp uitofp", ""),
    ("fptosi fptoui", ""),
    ("fshl fshr", ""),
    ("fma fmuladd", "nnan ninf nsz"),
    ("fneg fabs", "nnan ninf nsz"),
    ("fadd fsub fmul fdiv", "nnan ninf nsz"),
    (
        "ffalse foeq fogt foge folt fole fone ford funo fueq fugt fuge fult fule fune ftrue",
        "nnan ninf",
    ),
    ("shl", "nsw nuw"),
    ("trunc", "nsw nuw"),
    ("lshr ashr udiv sdiv", "exact"),
    ("or", "disjoint"),
    ("zext", "nneg"),
    ("gep", "inbounds nuw"),
];

fn pick<'a>(words: &'a str, rng: &mut Rng) -> Option<&'a str> {
    rng.choice(words.split_whitespace().collect::<Vec<_>>())
}

pub fn setting(home: &Setting, rng: &mut Rng) -> Setting {
    let narrow = [[1, 2, 3], [2, 3, 4], [2, 4, 8], [3, 4, 5], [4, 8, 16]];
    let wide = [[8, 16, 32], [8, 32, 64], [8, 32, 64], [16, 32, 64], [32, 64, 64]];
    let mut setting = home.clone();
    let widths = if rng.u8(..3) == 0 { wide } else { narrow };
    setting.widths = rng.choice(widths).unwrap();
    setting.lanes = (rng.u8(..6) == 0).then_some(2);
    if rng.u8(..4) == 0 {
        setting.target.layout = DataLayout::parse("E").unwrap();
    }
    if rng.u8(..5) == 0 {
        setting.target.narrow_to(super::capabilities::LEAST);
    }
    setting
}

fn nodes<'a>(tree: &'a Tree, all: &mut Vec<&'a Tree>) {
    all.push(tree);
    tree.operands.iter().for_each(|operand| nodes(operand, all));
}

/// Replaces each `old`, or each with some chance.
fn substitute(tree: &Tree, old: &Tree, new: &Tree, take: &mut impl FnMut() -> bool) -> Tree {
    if tree == old && take() {
        return new.clone();
    }
    let operands = tree.operands.iter().map(|operand| substitute(operand, old, new, take));
    Tree { head: tree.head.clone(), operands: operands.collect() }
}

pub fn mutate(tree: &Tree, examples: &[&Tree], setting: &Setting, rng: &mut Rng) -> Tree {
    let mut all = Vec::new();
    nodes(tree, &mut all);
    let old = all[rng.usize(..all.len())];
    let mut new = old.clone();
    let random_int =
        |rng: &mut Rng| Tree::leaf(interesting(Type::int(setting.widths[1]), rng) as i64);
    if old.operands.is_empty() {
        let ty =
            VARIABLES.iter().find(|variable| variable.0 == old.head).map(|variable| variable.1);
        let alike: Vec<_> = VARIABLES.iter().filter(|variable| Some(variable.1) == ty).collect();
        new = match (rng.u8(..12), ty) {
            (0, _) => Tree::leaf(pick("undef poison", rng).unwrap()),
            (_, None) if old.head.contains('.') => {
                let number = floats::decode(Type::FLOAT, interesting(Type::FLOAT, rng));
                Tree::leaf(format!("{number:?}"))
            }
            (1, None) if setting.lanes.is_some() => {
                let other = [Tree::leaf("undef"), Tree::leaf("poison"), random_int(rng)];
                Tree { head: "vector".into(), operands: vec![new, rng.choice(other).unwrap()] }
            }
            (2..=5, None) => Tree::leaf(rng.u32(..=setting.widths[1].max(7))),
            (_, None) | (1 | 2, _) => random_int(rng),
            (3..=5, _) => Tree::leaf(rng.choice(alike).unwrap().0),
            (6, _) => all[rng.usize(..all.len())].clone(),
            _ => {
                let mut parts = Vec::new();
                nodes(examples[rng.usize(..examples.len())], &mut parts);
                parts.retain(|part| !part.operands.is_empty());
                rng.choice(parts).unwrap_or(old).clone()
            }
        };
    } else {
        let (head, ty) = old.head.split_at(old.head.find(':').unwrap_or(old.head.len()));
        let name = head.split('.').next().unwrap();
        let families: Vec<_> =
            FAMILIES.iter().filter(|f| f.0.split(' ').any(|op| op == name)).collect();
        let flags: String = families.iter().map(|family| format!("{} ", family.1)).collect();
        match rng.u8(..8) {
            0 if !old.is_constant() => new = Tree { head: "keep".into(), operands: vec![new] },
            1..3 if name != "gep" => {
                let count = old.operands.len();
                new.operands.swap(count - 1, count.saturating_sub(2));
            }
            3..6 if let Some(flag) = pick(&flags, rng) => new.head = format!("{head}.{flag}{ty}"),
            _ if let Some(family) = rng.choice(families) => {
                new.head = format!("{}{ty}", pick(family.0, rng).unwrap());
            }
            _ => {}
        }
    }
    let everywhere = rng.u8(..3) > 0;
    substitute(tree, old, &new, &mut || everywhere || rng.bool())
}
