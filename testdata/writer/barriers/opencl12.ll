; ARGS: --emit spv -O0 --target-env opencl1.2
; A 1.2 environment has only the work-group's scope (2) and sequential consistency (16), for local
; memory (256) and global memory (512).
; CHECK-NOT: Import
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"
%opencl.event_t = type opaque

; CHECK-LABEL: @barriers = OpFunction
; CHECK: OpControlBarrier 2:i32 2:i32 272:i32
; CHECK: OpControlBarrier 2:i32 2:i32 528:i32
; CHECK: OpControlBarrier 2:i32 2:i32 16:i32
; CHECK: OpControlBarrier 2:i32 2:i32 784:i32
; BACK: @_Z7barrierj(i32 1)
; BACK: @_Z7barrierj(i32 2)
; BACK: @_Z7barrierj(i32 0)
; BACK: @_Z7barrierj(i32 3)
define spir_kernel void @barriers(i32 %flags) {
entry:
  call spir_func void @_Z7barrierj(i32 1)
  call spir_func void @_Z7barrierj(i32 2)
  call spir_func void @_Z7barrierj(i32 0)
  call spir_func void @_Z7barrierj(i32 %flags)
  ret void
}

; CHECK-LABEL: @fences = OpFunction
; CHECK: OpMemoryBarrier 2:i32 784:i32
; CHECK: OpMemoryBarrier 2:i32 272:i32
; CHECK: OpMemoryBarrier 2:i32 528:i32
; BACK: @_Z9mem_fencej(i32 3)
; BACK: @_Z9mem_fencej(i32 1)
; BACK: @_Z9mem_fencej(i32 2)
define spir_kernel void @fences() {
entry:
  call spir_func void @_Z9mem_fencej(i32 3)
  call spir_func void @_Z14read_mem_fencej(i32 1)
  call spir_func void @_Z15write_mem_fencej(i32 2)
  ret void
}

; CHECK-LABEL: @copies = OpFunction
; CHECK: [[FIRST:%.+]] = OpGroupAsyncCopy event 2:i32 %l %g %n 1:i64 null:event
; CHECK: OpGroupAsyncCopy event 2:i32 %g %l 2:i64 %n [[FIRST]]
; CHECK: OpGroupWaitEvents 2:i32 1:i32
; BACK: @_Z21async_work_group_copyPU3AS3Dv3_f
; BACK: @_Z29async_work_group_strided_copyPU3AS1Dv3_f{{.*}}, i64 2, i64 %n,
; BACK: @_Z17wait_group_events
define spir_kernel void @copies(<3 x float> addrspace(1)* %g, <3 x float> addrspace(3)* %l, i64 %n) {
entry:
  %e = alloca %opencl.event_t*, align 8
  %0 = bitcast %opencl.event_t** %e to i8*
  call void @llvm.lifetime.start.p0i8(i64 8, i8* %0)
  %call = call spir_func %opencl.event_t* @_Z21async_work_group_copyPU3AS3Dv3_fPU3AS1KS_m9ocl_event(<3 x float> addrspace(3)* %l, <3 x float> addrspace(1)* %g, i64 %n, %opencl.event_t* null)
  store %opencl.event_t* %call, %opencl.event_t** %e, align 8
  %call1 = call spir_func %opencl.event_t* @_Z29async_work_group_strided_copyPU3AS1Dv3_fPU3AS3KS_mm9ocl_event(<3 x float> addrspace(1)* %g, <3 x float> addrspace(3)* %l, i64 2, i64 %n, %opencl.event_t* %call)
  store %opencl.event_t* %call1, %opencl.event_t** %e, align 8
  call spir_func void @_Z17wait_group_eventsiP9ocl_event(i32 1, %opencl.event_t** %e)
  call void @llvm.lifetime.end.p0i8(i64 8, i8* %0)
  ret void
}

declare spir_func void @_Z7barrierj(i32) convergent
declare spir_func void @_Z9mem_fencej(i32)
declare spir_func void @_Z14read_mem_fencej(i32)
declare spir_func void @_Z15write_mem_fencej(i32)
declare void @llvm.lifetime.start.p0i8(i64 immarg, i8*)
declare spir_func %opencl.event_t* @_Z21async_work_group_copyPU3AS3Dv3_fPU3AS1KS_m9ocl_event(<3 x float> addrspace(3)*, <3 x float> addrspace(1)*, i64, %opencl.event_t*) convergent
declare spir_func %opencl.event_t* @_Z29async_work_group_strided_copyPU3AS1Dv3_fPU3AS3KS_mm9ocl_event(<3 x float> addrspace(1)*, <3 x float> addrspace(3)*, i64, i64, %opencl.event_t*) convergent
declare spir_func void @_Z17wait_group_eventsiP9ocl_event(i32, %opencl.event_t**) convergent
declare void @llvm.lifetime.end.p0i8(i64 immarg, i8*)

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
