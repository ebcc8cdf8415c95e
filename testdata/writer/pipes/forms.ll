; ARGS: --emit spv -O0
; NOT-RUN: the interpreter has no pipes
; CHECK: OpCapability Pipes
; CHECK-NOT: Import
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"
%opencl.pipe_ro_t = type opaque
%opencl.pipe_wo_t = type opaque
%struct.S = type { [3 x i32] }
%opencl.reserve_id_t = type opaque

; CHECK-LABEL: @plain = OpFunction
; CHECK: OpReadPipe i32 %in {{%.+}} 12:i32 4:i32
; CHECK: OpWritePipe i32 %out {{%.+}} 12:i32 4:i32
; CHECK: OpGetNumPipePackets i32 %in 12:i32 4:i32
; CHECK: OpGetMaxPipePackets i32 %out 12:i32 4:i32
; BACK: @__read_pipe_2(
; BACK: @__write_pipe_2(
; BACK: @__get_pipe_num_packets_ro(
; BACK: @__get_pipe_max_packets_wo(
define spir_func i32 @plain(%opencl.pipe_ro_t addrspace(1)* %in, %opencl.pipe_wo_t addrspace(1)* %out, %struct.S addrspace(4)* %p) {
entry:
  %0 = bitcast %struct.S addrspace(4)* %p to i8 addrspace(4)*
  %1 = call spir_func i32 @__read_pipe_2(%opencl.pipe_ro_t addrspace(1)* %in, i8 addrspace(4)* %0, i32 12, i32 4)
  %2 = call spir_func i32 @__write_pipe_2(%opencl.pipe_wo_t addrspace(1)* %out, i8 addrspace(4)* %0, i32 12, i32 4)
  %3 = call spir_func i32 @__get_pipe_num_packets_ro(%opencl.pipe_ro_t addrspace(1)* %in, i32 12, i32 4)
  %4 = call spir_func i32 @__get_pipe_max_packets_wo(%opencl.pipe_wo_t addrspace(1)* %out, i32 12, i32 4)
  %sub = sub i32 %3, %4
  ret i32 %sub
}

; CHECK-LABEL: @reserved = OpFunction
; CHECK: [[ID:%.+]] = OpReserveReadPipePackets {{.*}} %in 2:i32 8:i32 8:i32
; CHECK: OpReservedReadPipe i32 %in [[ID]] 1:i32 {{%.+}} 8:i32 8:i32
; CHECK: OpCommitReadPipe %in [[ID]] 8:i32 8:i32
; CHECK: OpIsValidReserveId bool [[ID]]
; BACK: @__read_pipe_4(
define spir_func zeroext i1 @reserved(%opencl.pipe_ro_t addrspace(1)* %in, i64 addrspace(4)* %p) {
entry:
  %0 = call spir_func %opencl.reserve_id_t* @__reserve_read_pipe(%opencl.pipe_ro_t addrspace(1)* %in, i32 2, i32 8, i32 8)
  %1 = bitcast i64 addrspace(4)* %p to i8 addrspace(4)*
  %2 = call spir_func i32 @__read_pipe_4(%opencl.pipe_ro_t addrspace(1)* %in, %opencl.reserve_id_t* %0, i32 1, i8 addrspace(4)* %1, i32 8, i32 8)
  call spir_func void @__commit_read_pipe(%opencl.pipe_ro_t addrspace(1)* %in, %opencl.reserve_id_t* %0, i32 8, i32 8)
  %call = call spir_func zeroext i1 @_Z19is_valid_reserve_id13ocl_reserveid(%opencl.reserve_id_t* %0)
  ret i1 %call
}

; CHECK-LABEL: @groups = OpFunction
; CHECK: [[ID:%.+]] = OpGroupReserveWritePipePackets {{.*}} 2:i32 %out 5:i32 4:i32 4:i32
; CHECK: OpGroupCommitWritePipe 3:i32 %out [[ID]] 4:i32 4:i32
; BACK: @__work_group_reserve_write_pipe(
; BACK: @__sub_group_commit_write_pipe(
define spir_func void @groups(%opencl.pipe_wo_t addrspace(1)* %out) {
entry:
  %0 = call spir_func %opencl.reserve_id_t* @__work_group_reserve_write_pipe(%opencl.pipe_wo_t addrspace(1)* %out, i32 5, i32 4, i32 4)
  call spir_func void @__sub_group_commit_write_pipe(%opencl.pipe_wo_t addrspace(1)* %out, %opencl.reserve_id_t* %0, i32 4, i32 4)
  ret void
}

declare spir_func i32 @__read_pipe_2(%opencl.pipe_ro_t addrspace(1)*, i8 addrspace(4)*, i32, i32)
declare spir_func i32 @__write_pipe_2(%opencl.pipe_wo_t addrspace(1)*, i8 addrspace(4)*, i32, i32)
declare spir_func i32 @__get_pipe_num_packets_ro(%opencl.pipe_ro_t addrspace(1)*, i32, i32)
declare spir_func i32 @__get_pipe_max_packets_wo(%opencl.pipe_wo_t addrspace(1)*, i32, i32)
declare spir_func %opencl.reserve_id_t* @__reserve_read_pipe(%opencl.pipe_ro_t addrspace(1)*, i32, i32, i32)
declare spir_func i32 @__read_pipe_4(%opencl.pipe_ro_t addrspace(1)*, %opencl.reserve_id_t*, i32, i8 addrspace(4)*, i32, i32)
declare spir_func void @__commit_read_pipe(%opencl.pipe_ro_t addrspace(1)*, %opencl.reserve_id_t*, i32, i32)
declare spir_func zeroext i1 @_Z19is_valid_reserve_id13ocl_reserveid(%opencl.reserve_id_t*)
declare spir_func %opencl.reserve_id_t* @__work_group_reserve_write_pipe(%opencl.pipe_wo_t addrspace(1)*, i32, i32, i32) convergent
declare spir_func void @__sub_group_commit_write_pipe(%opencl.pipe_wo_t addrspace(1)*, %opencl.reserve_id_t*, i32, i32) convergent

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
