//! Pipes, as the calls that clang makes of their builtins.

use rspirv::spirv::{AccessQualifier, Op as Code};

use super::calls::SIGNED;
use super::*;
use crate::builtins::Handle;

impl BodyTranslator<'_> {
    pub(super) fn pipe(&mut self) -> Option<Yield> {
        use Code::*;
        yields(match self.inst.code {
            ReadPipe => self.pipe_call("read_pipe_2", 0, Some(1)),
            WritePipe => self.pipe_call("write_pipe_2", 0, Some(1)),
            ReservedReadPipe => self.pipe_call("read_pipe_4", 0, Some(3)),
            ReservedWritePipe => self.pipe_call("write_pipe_4", 0, Some(3)),
            ReserveReadPipePackets => self.pipe_call("reserve_read_pipe", 0, None),
            ReserveWritePipePackets => self.pipe_call("reserve_write_pipe", 0, None),
            CommitReadPipe => self.pipe_call("commit_read_pipe", 0, None),
            CommitWritePipe => self.pipe_call("commit_write_pipe", 0, None),
            GroupReserveReadPipePackets => self.group_pipe_call("reserve_read_pipe"),
            GroupReserveWritePipePackets => self.group_pipe_call("reserve_write_pipe"),
            GroupCommitReadPipe => self.group_pipe_call("commit_read_pipe"),
            GroupCommitWritePipe => self.group_pipe_call("commit_write_pipe"),
            GetNumPipePackets => self.pipe_query("get_pipe_num_packets"),
            GetMaxPipePackets => self.pipe_query("get_pipe_max_packets"),
            IsValidReserveId => self
                .operand(0)
                .and_then(|id| self.builtin("is_valid_reserve_id", Type::I1, &[(id, SIGNED)])),
            _ => return None,
        })
    }

    /// Passes the operands from `first` on. The one at `packet` is a generic `void *`.
    fn pipe_call(&mut self, name: &str, first: usize, packet: Option<usize>) -> Result<Value> {
        let mut arguments = self.operands(first)?;
        if let Some(index) = packet {
            arguments[index] = self.generic_operand(index)?;
        }
        let result = self.result_or_void()?;
        self.library(&format!("__{name}"), result, &arguments)
    }

    fn group_pipe_call(&mut self, name: &str) -> Result<Value> {
        let group = groups::prefix(self.execution_scope()?);
        self.pipe_call(&format!("{group}_{name}"), 1, None)
    }

    fn pipe_query(&mut self, name: &str) -> Result<Value> {
        let pipe = self.operand(0)?;
        let access = match Handle::of(self.type_of(pipe)) {
            Some(Handle::Pipe(AccessQualifier::WriteOnly)) => "wo",
            _ => "ro",
        };
        self.pipe_call(&format!("{name}_{access}"), 0, None)
    }
}
