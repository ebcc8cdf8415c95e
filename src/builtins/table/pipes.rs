//! Pipes.

use super::*;

rows! {
    ReadPipe: opaque(&[runtime("__[read_pipe]_2").needs(Feature::Pipes)]).core(&[Op::ReadPipe]),
    ReservedReadPipe: opaque(&[runtime("__[read_pipe]_4").needs(Feature::Pipes)])
        .core(&[Op::ReservedReadPipe]),
    ReserveReadPipe: opaque(&[runtime("__[reserve_read_pipe]").needs(Feature::Pipes)])
        .core(&[Op::ReserveReadPipePackets]),
    GroupReserveReadPipe: collective(SharedByScope, &[
        runtime("__[{work_group}_reserve_read_pipe]").needs(Feature::Pipes),
        runtime("__[{sub_group}_reserve_read_pipe]").needs(Feature::Pipes),
    ]).core(&[Op::GroupReserveReadPipePackets]),
    CommitReadPipe: opaque(&[runtime("__[commit_read_pipe]").needs(Feature::Pipes)])
        .core(&[Op::CommitReadPipe]),
    GroupCommitReadPipe: collective(SharedByScope, &[
        runtime("__[{work_group}_commit_read_pipe]").needs(Feature::Pipes),
        runtime("__[{sub_group}_commit_read_pipe]").needs(Feature::Pipes),
    ]).core(&[Op::GroupCommitReadPipe]),
    WritePipe: opaque(&[runtime("__[write_pipe]_2").needs(Feature::Pipes)]).core(&[Op::WritePipe]),
    ReservedWritePipe: opaque(&[runtime("__[write_pipe]_4").needs(Feature::Pipes)])
        .core(&[Op::ReservedWritePipe]),
    ReserveWritePipe: opaque(&[runtime("__[reserve_write_pipe]").needs(Feature::Pipes)])
        .core(&[Op::ReserveWritePipePackets]),
    GroupReserveWritePipe: collective(SharedByScope, &[
        runtime("__[{work_group}_reserve_write_pipe]").needs(Feature::Pipes),
        runtime("__[{sub_group}_reserve_write_pipe]").needs(Feature::Pipes),
    ]).core(&[Op::GroupReserveWritePipePackets]),
    CommitWritePipe: opaque(&[runtime("__[commit_write_pipe]").needs(Feature::Pipes)])
        .core(&[Op::CommitWritePipe]),
    GroupCommitWritePipe: collective(SharedByScope, &[
        runtime("__[{work_group}_commit_write_pipe]").needs(Feature::Pipes),
        runtime("__[{sub_group}_commit_write_pipe]").needs(Feature::Pipes),
    ]).core(&[Op::GroupCommitWritePipe]),
    PipeNumPackets: opaque(&[runtime("__[get_pipe_num_packets]{/_ro/_wo}").needs(Feature::Pipes)])
        .core(&[Op::GetNumPipePackets]),
    PipeMaxPackets: opaque(&[runtime("__[get_pipe_max_packets]{/_ro/_wo}").needs(Feature::Pipes)])
        .core(&[Op::GetMaxPipePackets]),
    IsValidReserveId: opaque(&[
        opencl("is_valid_reserve_id", "bool (ocl_reserveid)").needs(Feature::Pipes),
    ]).core(&[Op::IsValidReserveId]),
}
