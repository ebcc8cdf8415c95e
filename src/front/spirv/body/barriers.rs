//! Barriers and fences: OpenCL 1.2's builtins where they promise as much, else 2.0's.

use rspirv::spirv::Op as Code;

use super::calls::{ORDER, SCOPE, UNSIGNED};
use super::ordering::OrderingArguments;
use super::*;
use crate::builtins::Scope;
use crate::builtins::ordering::*;

impl BodyTranslator<'_> {
    pub(super) fn barrier(&mut self) -> Option<Yield> {
        match self.inst.code {
            Code::ControlBarrier => done(self.control_barrier()),
            Code::MemoryBarrier => done(self.memory_barrier()),
            _ => None,
        }
    }

    fn control_barrier(&mut self) -> Result<Value> {
        let group = self.execution_scope()?;
        let OrderingArguments { scope, flags, .. } = self.ordering(1, 2)?;
        // Local memory ends with the work-group, so no scope is wider for it.
        let is_local = self.editor.as_int(flags).is_some_and(|flags| flags & !LOCAL_FENCE == 0);
        let is_within_group = matches!(self.editor.as_int(scope), Some(SUB_GROUP | WORK_GROUP));
        if group == Scope::WorkGroup && (is_local || is_within_group && self.lacks_images(flags)) {
            return self.builtin("barrier", Type::VOID, &[(flags, UNSIGNED)]);
        }
        let name = format!("{}_barrier", groups::prefix(group));
        self.builtin(&name, Type::VOID, &[(flags, UNSIGNED), (scope, SCOPE)])
    }

    fn memory_barrier(&mut self) -> Result<Value> {
        let ordering = self.ordering(0, 1)?;
        self.fence(ordering)
    }

    pub(super) fn fence(&mut self, ordering: OrderingArguments) -> Result<Value> {
        let OrderingArguments { scope, order, flags } = ordering;
        if let Some(name) = self.legacy_fence(ordering) {
            return self.builtin(name, Type::VOID, &[(flags, UNSIGNED)]);
        }
        let arguments = [(flags, UNSIGNED), (order, ORDER), (scope, SCOPE)];
        self.builtin("atomic_work_item_fence", Type::VOID, &arguments)
    }

    /// The fence of OpenCL 1.2 that promises as much, if there is one.
    fn legacy_fence(&self, ordering: OrderingArguments) -> Option<&'static str> {
        if self.editor.as_int(ordering.scope)? != WORK_GROUP || !self.lacks_images(ordering.flags) {
            return None;
        }
        match self.editor.as_int(ordering.order)? {
            ACQUIRE => Some("read_mem_fence"),
            RELEASE => Some("write_mem_fence"),
            ACQ_REL => Some("mem_fence"),
            // The 1.2 environment writes its one fence as sequentially consistent.
            _ if self.context.source.is_opencl1 => Some("mem_fence"),
            _ => None,
        }
    }

    fn lacks_images(&self, flags: Value) -> bool {
        match self.editor.as_int(flags) {
            Some(flags) => flags & IMAGE_FENCE == 0,
            None => self.context.source.is_opencl1,
        }
    }
}
