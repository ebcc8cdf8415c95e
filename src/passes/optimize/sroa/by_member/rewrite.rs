//! Turns each access of an `alloca` into accesses of its parts, and those into SSA values.

use rspirv::spirv::Op as Opcode;
use smallvec::SmallVec;

use super::plan::Fate;
use super::survey::{Indexing, MemberAccess, MemberId, Survey};
use super::{put_together, take_apart};
use crate::analysis::ssa::VarId;
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::marks::{PRECISION, pure_operation};
use crate::passes::optimize::sroa::debug_info::DebugValues;
use crate::passes::optimize::ssa::Variables;

type Operands = SmallVec<[Value; 6]>;

pub fn run(pass: &mut PassState, survey: &Survey) {
    if survey.members.values().all(|member| member.fate == Fate::Stays) {
        return;
    }
    // A store may be of a load that is already replaced. Its value is only passed on.
    pass.editor.allow_stale_reads();
    let mut rewriter = AccessRewriter {
        editor: &mut pass.editor,
        survey,
        variables: Variables::default(),
        vars: SecondaryMap::new(),
        precisions: SecondaryMap::new(),
        allocas: SecondaryMap::new(),
        debug_values: DebugValues::default(),
    };
    for &(alloca, root) in &survey.roots {
        rewriter.add_parts(alloca, root);
    }
    for &(record, root) in &survey.declarations {
        rewriter.declare(record, root, root);
    }
    for access in &survey.accesses {
        rewriter.rewrite_access(access);
    }
    for indexing in &survey.indexings {
        rewriter.rewrite_indexing(indexing);
    }
    let AccessRewriter { variables, precisions, debug_values, .. } = rewriter;
    for &(alloca, root) in &survey.roots {
        if survey.members[root].fate != Fate::Stays {
            // The chains into it are dead too.
            let undef = pass.editor.constant(Const::undef(pass.editor[alloca].ty));
            pass.editor.replace(alloca, undef);
        }
    }
    let graph = pass.graph();
    pass.editor.flush_blocks();
    let phis = variables.promote_along(&mut pass.editor, &graph);
    for phi in &phis {
        pass.editor[phi.inst].flags = precisions[phi.var].of_phis();
    }
    debug_values.describe_phis(&mut pass.editor, &phis);
}

/// What tells whether a variable is relaxed. A field of a struct shows it only by its loads.
#[derive(Clone, Copy, Default)]
struct PrecisionHints {
    of_alloca: Flags,
    /// What all reads so far have in common.
    of_reads: Option<Flags>,
}

impl PrecisionHints {
    fn add_read(&mut self, flags: Flags) {
        self.of_reads = Some(self.of_reads.unwrap_or(PRECISION) & flags);
    }

    fn of_phis(self) -> Flags {
        self.of_reads.filter(|flags| flags.contains(Flags::RELAXED)).unwrap_or(self.of_alloca)
    }
}

struct AccessRewriter<'a> {
    editor: &'a mut Editor,
    survey: &'a Survey,
    variables: Variables,
    /// For each part that becomes SSA values.
    vars: SecondaryMap<MemberId, VarId>,
    precisions: SecondaryMap<VarId, PrecisionHints>,
    /// For each part that stays in memory.
    allocas: SecondaryMap<MemberId, InstId>,
    debug_values: DebugValues,
}

impl AccessRewriter<'_> {
    fn add_parts(&mut self, alloca: InstId, id: MemberId) {
        let member = &self.survey.members[id];
        let flags = match self.editor[alloca].flags & Flags::RELAXED {
            relaxed if relaxed.is_empty() || !member.ty.ty.scalar().is_int() => relaxed,
            relaxed if member.ty.is_signed => relaxed | Flags::SIGNED,
            relaxed => relaxed | Flags::UNSIGNED,
        };
        match member.fate {
            Fate::Stays => {}
            Fate::Split => {
                for &child in &member.children {
                    self.add_parts(alloca, child);
                }
            }
            Fate::InValue(_) => {
                self.vars[id] = self.variables.add(member.ty.ty);
                self.precisions[self.vars[id]].of_alloca = flags;
            }
            Fate::InMemory(_) => {
                let op = Op::Alloca(member.ty.ty, Align::UNSTATED);
                self.allocas[id] = self.editor.before(alloca).inst(op, member.ty.pointer(0), &[]);
                self.editor[self.allocas[id]].flags = flags;
            }
        }
    }

    /// Has the parts of a member describe the source variable that a record puts at `root`.
    fn declare(&mut self, record: InstId, root: MemberId, id: MemberId) {
        let member = &self.survey.members[id];
        match member.fate {
            Fate::Stays => return,
            Fate::Split => {
                for &child in &member.children {
                    self.declare(record, root, child);
                }
            }
            Fate::InValue(_) => {
                let path = self.survey.path(root, id);
                self.debug_values.declare_member(self.editor, record, self.vars[id], &path);
            }
            Fate::InMemory(_) => {}
        }
        if id == root {
            self.editor.remove(record);
        }
    }

    #[inline]
    fn rewrite_access(&mut self, &MemberAccess { inst, member, lane }: &MemberAccess) {
        let fate = self.survey.members[member].fate;
        let flags = self.editor[inst].flags;
        let stored = self.editor.as_store(inst).map(|store| store.value);
        let is_plain = lane.is_none() && !flags.contains(Flags::NON_UNIFORM);
        match stored {
            _ if fate == Fate::Stays => {}
            // Most accesses are of a whole variable, and need no new instruction.
            _ if is_plain && fate == Fate::InValue(member) => {
                let var = self.vars[member];
                self.variables.mark(inst, var);
                match stored {
                    Some(value) => self.debug_values.describe(self.editor, inst, var, value),
                    None => self.precisions[var].add_read(flags),
                }
            }
            Some(value) => {
                self.write(inst, member, lane, value);
                self.editor.remove(inst);
            }
            None => {
                let mut value = self.read(inst, member, lane);
                if flags.contains(Flags::NON_UNIFORM) {
                    let copy = pure_operation(Opcode::CopyObject, 1);
                    value = self.emit(inst, copy, self.editor[inst].ty, flags, &[value]);
                }
                self.editor.replace(inst, value);
            }
        }
    }

    /// Reads a member, or a lane of it, before `load`.
    fn read(&mut self, load: InstId, id: MemberId, lane: Option<Value>) -> Value {
        let survey = self.survey;
        let ty = survey.members[id].ty.ty;
        let flags = self.editor[load].flags & PRECISION;
        match survey.members[id].fate {
            Fate::Stays => unreachable!("its accesses stay too"),
            Fate::Split => {
                let children = survey.members[id].children.iter();
                let members: Operands =
                    children.map(|&child| self.read(load, child, None)).collect();
                put_together(&mut self.editor.before(load), ty, &members)
            }
            Fate::InMemory(part) => {
                let pointer = self.address(load, part, id, lane);
                let ty = if lane.is_some() { ty.scalar() } else { ty };
                self.emit(load, Op::Load(Access::default()), ty, flags, &[pointer])
            }
            Fate::InValue(part) => {
                // The load of one field says nothing of the others.
                let says_all = part == id || survey.members[part].ty.ty.struct_body().is_none();
                self.precisions[self.vars[part]].add_read(if says_all {
                    flags
                } else {
                    Flags::empty()
                });
                let whole = self.read_part(load, part);
                let member = self.extract(load, whole, part, id, flags);
                match lane {
                    Some(lane) => {
                        self.emit(load, Op::ExtractElement, ty.scalar(), flags, &[member, lane])
                    }
                    None => member,
                }
            }
        }
    }

    /// Writes a member, or a lane of it, before `store`.
    fn write(&mut self, store: InstId, id: MemberId, lane: Option<Value>, value: Value) {
        let survey = self.survey;
        match survey.members[id].fate {
            Fate::Stays => unreachable!("its accesses stay too"),
            Fate::Split => {
                let members = take_apart(&mut self.editor.before(store), value);
                for (&child, member) in survey.members[id].children.iter().zip(members) {
                    self.write(store, child, None, member);
                }
            }
            Fate::InMemory(part) => {
                let operands = [value, self.address(store, part, id, lane)];
                self.editor.before(store).inst(Op::Store(Access::default()), Type::VOID, &operands);
            }
            Fate::InValue(part) => {
                let whole = self.with_member(store, part, id, lane, value);
                let write = self.variables.write(self.editor, self.vars[part], whole);
                self.editor.insert_before(store, write);
                self.debug_values.describe(self.editor, store, self.vars[part], whole);
            }
        }
    }

    /// What a part is once a member of it, or a lane of that, is `value`.
    fn with_member(
        &mut self,
        store: InstId,
        part: MemberId,
        id: MemberId,
        lane: Option<Value>,
        mut value: Value,
    ) -> Value {
        if part == id && lane.is_none() {
            return value;
        }
        let flags = self.precisions[self.vars[part]].of_alloca;
        let whole = self.read_part(store, part);
        if let Some(lane) = lane {
            let vector = self.extract(store, whole, part, id, flags);
            let ty = self.editor.type_of(vector);
            value = self.emit(store, Op::InsertElement, ty, flags, &[vector, value, lane]);
        }
        if part == id {
            return value;
        }
        let operands = self.with_path(&[whole, value], part, id);
        self.emit(store, Op::InsertValue, self.editor.type_of(whole), flags, &operands)
    }

    fn read_part(&mut self, anchor: InstId, part: MemberId) -> Value {
        let read = self.variables.read(self.editor, self.vars[part]);
        self.editor.insert_before(anchor, read);
        read.into()
    }

    /// A member of a part whose value is `whole`.
    fn extract(
        &mut self,
        anchor: InstId,
        whole: Value,
        part: MemberId,
        id: MemberId,
        flags: Flags,
    ) -> Value {
        if part == id {
            return whole;
        }
        let operands = self.with_path(&[whole], part, id);
        self.emit(anchor, Op::ExtractValue, self.survey.members[id].ty.ty, flags, &operands)
    }

    /// A pointer to a member of a part that stays in memory, or to a lane of it.
    fn address(
        &mut self,
        anchor: InstId,
        part: MemberId,
        id: MemberId,
        lane: Option<Value>,
    ) -> Value {
        if part == id {
            return self.allocas[part].into();
        }
        let mut pointee = self.survey.members[id].ty;
        let mut operands = self.chain_to(part, id);
        if let Some(lane) = lane {
            pointee.ty = pointee.ty.scalar();
            operands.push(lane);
        }
        let op = Op::Gep(self.survey.members[part].ty.ty);
        self.emit(anchor, op, pointee.pointer(0), Flags::empty(), &operands)
    }

    /// Has a chain start at the new `alloca` of the part that it leads into.
    fn rewrite_indexing(&mut self, &Indexing { chain, array, position }: &Indexing) {
        let Fate::InMemory(part) = self.survey.members[array].fate else { return };
        let mut operands = self.chain_to(part, array);
        let gep = self.editor.as_gep(chain).expect("an indexing is a chain");
        operands.extend_from_slice(&gep.indices[position..]);
        self.editor.set_operands(chain, &operands);
        self.editor[chain].op = Op::Gep(self.survey.members[part].ty.ty);
    }

    /// The operands of a chain from a part's `alloca` to a member.
    fn chain_to(&mut self, part: MemberId, id: MemberId) -> Operands {
        let start = [self.allocas[part].into(), self.editor.int(Type::I32, 0)];
        self.with_path(&start, part, id)
    }

    /// `values`, and then the indices that lead from a part to a member.
    fn with_path(&mut self, values: &[Value], part: MemberId, id: MemberId) -> Operands {
        let path = self.survey.path(part, id).into_iter();
        values
            .iter()
            .copied()
            .chain(path.map(|index| self.editor.int(Type::I32, index.into())))
            .collect()
    }

    fn emit(
        &mut self,
        anchor: InstId,
        op: Op,
        ty: Type,
        flags: Flags,
        operands: &[Value],
    ) -> Value {
        let inst = self.editor.before(anchor).inst(op, ty, operands);
        self.editor[inst].flags = flags;
        inst.into()
    }
}
