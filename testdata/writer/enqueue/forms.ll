; ARGS: --emit spv -O0
; NOT-RUN: the interpreter has no queues
; CHECK: OpCapability DeviceEnqueue
; CHECK: OpEntryPoint Kernel @__captures_block_invoke_kernel
; CHECK-NOT: Import
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"
%struct.ndrange_t = type { i32, [3 x i64], [3 x i64], [3 x i64] }
%opencl.queue_t = type opaque
%opencl.clk_event_t = type opaque
@__block_literal_global = internal addrspace(1) constant { i32, i32, i8 addrspace(4)* } { i32 16, i32 8, i8 addrspace(4)* addrspacecast (i8* bitcast (void (i8 addrspace(4)*, i8 addrspace(3)*)* @__with_sizes_block_invoke to i8*) to i8 addrspace(4)*) }, align 8
@__block_literal_global.1 = internal addrspace(1) constant { i32, i32, i8 addrspace(4)* } { i32 16, i32 8, i8 addrspace(4)* addrspacecast (i8* bitcast (void (i8 addrspace(4)*)* @__queries_block_invoke to i8*) to i8 addrspace(4)*) }, align 8

; SPIR-V has the offset last, and zeros for what is left out.
; CHECK-LABEL: @ranges = OpFunction
; CHECK: OpBuildNDRange {{.*}} %n {{0|null}}:i64 {{0|null}}:i64
; CHECK: OpBuildNDRange {{.*}} %n 2:i64 1:i64
; CHECK: [[SIZES:%.+]] = OpLoad [3 x i64]
; CHECK: OpBuildNDRange {{.*}} [[SIZES]] null:[3 x i64] null:[3 x i64]
; BACK: @_Z10ndrange_1Dm(
; BACK: @_Z10ndrange_1Dmmm({{.*}}, i64 1, i64 %n, i64 2)
; BACK: @_Z10ndrange_3DPKm(
define spir_func void @ranges(i64 %n, i64* %sizes) {
entry:
  %tmp = alloca %struct.ndrange_t, align 8
  %tmp1 = alloca %struct.ndrange_t, align 8
  %tmp2 = alloca %struct.ndrange_t, align 8
  %0 = bitcast %struct.ndrange_t* %tmp to i8*
  call void @llvm.lifetime.start.p0i8(i64 80, i8* %0)
  call spir_func void @_Z10ndrange_1Dm(%struct.ndrange_t* sret(%struct.ndrange_t) align 8 %tmp, i64 %n)
  call void @llvm.lifetime.end.p0i8(i64 80, i8* %0)
  %1 = bitcast %struct.ndrange_t* %tmp1 to i8*
  call void @llvm.lifetime.start.p0i8(i64 80, i8* %1)
  call spir_func void @_Z10ndrange_1Dmmm(%struct.ndrange_t* sret(%struct.ndrange_t) align 8 %tmp1, i64 1, i64 %n, i64 2)
  call void @llvm.lifetime.end.p0i8(i64 80, i8* %1)
  %2 = bitcast %struct.ndrange_t* %tmp2 to i8*
  call void @llvm.lifetime.start.p0i8(i64 80, i8* %2)
  call spir_func void @_Z10ndrange_3DPKm(%struct.ndrange_t* sret(%struct.ndrange_t) align 8 %tmp2, i64* %sizes)
  call void @llvm.lifetime.end.p0i8(i64 80, i8* %2)
  ret void
}

; CHECK-LABEL: @captures = OpFunction
; CHECK: [[QUEUE:%.+]] = OpGetDefaultQueue
; CHECK: OpEnqueueKernel i32 [[QUEUE]] 1:i32 {{%.+}} 0:i32 null:{{.*}} @__captures_block_invoke_kernel {{%.+}} 24:i32 8:i32
; BACK: @__captures_block_invoke_kernel to
; BACK: @__enqueue_kernel_basic(
define spir_func void @captures(i32 addrspace(1)* %p, %struct.ndrange_t* byval(%struct.ndrange_t) align 8 %range) {
entry:
  %tmp = alloca %struct.ndrange_t, align 8
  %block = alloca <{ i32, i32, i8 addrspace(4)*, i32 addrspace(1)* }>, align 8
  %call = call spir_func %opencl.queue_t* @_Z17get_default_queuev()
  %0 = bitcast %struct.ndrange_t* %tmp to i8*
  %1 = bitcast %struct.ndrange_t* %range to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 8 dereferenceable(80) %0, i8* align 8 dereferenceable(80) %1, i64 80, i1 false)
  %block.size = getelementptr inbounds <{ i32, i32, i8 addrspace(4)*, i32 addrspace(1)* }>, <{ i32, i32, i8 addrspace(4)*, i32 addrspace(1)* }>* %block, i64 0, i32 0
  store i32 24, i32* %block.size, align 8
  %block.align = getelementptr inbounds <{ i32, i32, i8 addrspace(4)*, i32 addrspace(1)* }>, <{ i32, i32, i8 addrspace(4)*, i32 addrspace(1)* }>* %block, i64 0, i32 1
  store i32 8, i32* %block.align, align 4
  %block.invoke = getelementptr inbounds <{ i32, i32, i8 addrspace(4)*, i32 addrspace(1)* }>, <{ i32, i32, i8 addrspace(4)*, i32 addrspace(1)* }>* %block, i64 0, i32 2
  store i8 addrspace(4)* addrspacecast (i8* bitcast (void (i8 addrspace(4)*)* @__captures_block_invoke to i8*) to i8 addrspace(4)*), i8 addrspace(4)** %block.invoke, align 8
  %block.captured = getelementptr inbounds <{ i32, i32, i8 addrspace(4)*, i32 addrspace(1)* }>, <{ i32, i32, i8 addrspace(4)*, i32 addrspace(1)* }>* %block, i64 0, i32 3
  store i32 addrspace(1)* %p, i32 addrspace(1)** %block.captured, align 8
  %2 = bitcast <{ i32, i32, i8 addrspace(4)*, i32 addrspace(1)* }>* %block to i8*
  %3 = addrspacecast i8* %2 to i8 addrspace(4)*
  %4 = call spir_func i32 @__enqueue_kernel_basic(%opencl.queue_t* %call, i32 1, %struct.ndrange_t* byval(%struct.ndrange_t) %tmp, i8 addrspace(4)* addrspacecast (i8* bitcast (void (i8 addrspace(4)*)* @__captures_block_invoke_kernel to i8*) to i8 addrspace(4)*), i8 addrspace(4)* %3)
  ret void
}

define internal spir_func void @__captures_block_invoke(i8 addrspace(4)* %.block_descriptor) {
entry:
  %block.capture.addr = getelementptr inbounds i8, i8 addrspace(4)* %.block_descriptor, i64 16
  %0 = bitcast i8 addrspace(4)* %block.capture.addr to i32 addrspace(1)* addrspace(4)*
  %1 = load i32 addrspace(1)*, i32 addrspace(1)* addrspace(4)* %0, align 8
  store i32 1, i32 addrspace(1)* %1, align 4
  ret void
}

define spir_kernel void @__captures_block_invoke_kernel(i8 addrspace(4)* %0) {
entry:
  %block.capture.addr.i = getelementptr inbounds i8, i8 addrspace(4)* %0, i64 16
  %1 = bitcast i8 addrspace(4)* %block.capture.addr.i to i32 addrspace(1)* addrspace(4)*
  %2 = load i32 addrspace(1)*, i32 addrspace(1)* addrspace(4)* %1, align 8
  store i32 1, i32 addrspace(1)* %2, align 4
  ret void
}

; The literal of a block that captures nothing is a variable, which holds the address of its body.
; CHECK-LABEL: @with_sizes = OpFunction
; CHECK: [[SIZE:%.+]] = OpUConvert i32
; CHECK: OpEnqueueKernel i32 %queue 0:i32 {{%.+}} 1:i32 %list %event @__with_sizes_block_invoke_kernel {{%.+}} 16:i32 8:i32 [[SIZE]]
; BACK: @__enqueue_kernel_events_varargs(
define spir_func void @with_sizes(%opencl.queue_t* %queue, %struct.ndrange_t* byval(%struct.ndrange_t) align 8 %range, %opencl.clk_event_t* addrspace(4)* %list, %opencl.clk_event_t* addrspace(4)* %event, i32 %n) {
entry:
  %tmp = alloca %struct.ndrange_t, align 8
  %block_sizes = alloca [1 x i64], align 8
  %0 = bitcast %struct.ndrange_t* %tmp to i8*
  %1 = bitcast %struct.ndrange_t* %range to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 8 dereferenceable(80) %0, i8* align 8 dereferenceable(80) %1, i64 80, i1 false)
  %2 = bitcast [1 x i64]* %block_sizes to i8*
  call void @llvm.lifetime.start.p0i8(i64 8, i8* %2)
  %3 = getelementptr inbounds [1 x i64], [1 x i64]* %block_sizes, i64 0, i64 0
  %4 = zext i32 %n to i64
  store i64 %4, i64* %3, align 8
  %5 = call spir_func i32 @__enqueue_kernel_events_varargs(%opencl.queue_t* %queue, i32 0, %struct.ndrange_t* %tmp, i32 1, %opencl.clk_event_t* addrspace(4)* %list, %opencl.clk_event_t* addrspace(4)* %event, i8 addrspace(4)* addrspacecast (i8* bitcast (void (i8 addrspace(4)*, i8 addrspace(3)*)* @__with_sizes_block_invoke_kernel to i8*) to i8 addrspace(4)*), i8 addrspace(4)* addrspacecast (i8 addrspace(1)* bitcast ({ i32, i32, i8 addrspace(4)* } addrspace(1)* @__block_literal_global to i8 addrspace(1)*) to i8 addrspace(4)*), i32 1, i64* %3)
  call void @llvm.lifetime.end.p0i8(i64 8, i8* %2)
  ret void
}

define internal spir_func void @__with_sizes_block_invoke(i8 addrspace(4)* %.block_descriptor, i8 addrspace(3)* %p) {
entry:
  %0 = bitcast i8 addrspace(3)* %p to i32 addrspace(3)*
  store i32 1, i32 addrspace(3)* %0, align 4
  ret void
}

define spir_kernel void @__with_sizes_block_invoke_kernel(i8 addrspace(4)* %0, i8 addrspace(3)* %1) {
entry:
  %2 = bitcast i8 addrspace(3)* %1 to i32 addrspace(3)*
  store i32 1, i32 addrspace(3)* %2, align 4
  ret void
}

; CHECK-LABEL: @queries = OpFunction
; CHECK: OpGetKernelWorkGroupSize i32 @__queries_block_invoke_kernel {{%.+}} 16:i32 8:i32
; CHECK: OpGetKernelNDrangeSubGroupCount i32 {{%.+}} @__queries_block_invoke_kernel
; BACK: @__get_kernel_work_group_size_impl(
; BACK: @__get_kernel_sub_group_count_for_ndrange_impl(
define spir_func i32 @queries(%struct.ndrange_t* byval(%struct.ndrange_t) align 8 %range) {
entry:
  %tmp = alloca %struct.ndrange_t, align 8
  %0 = call spir_func i32 @__get_kernel_work_group_size_impl(i8 addrspace(4)* addrspacecast (i8* bitcast (void (i8 addrspace(4)*)* @__queries_block_invoke_kernel to i8*) to i8 addrspace(4)*), i8 addrspace(4)* addrspacecast (i8 addrspace(1)* bitcast ({ i32, i32, i8 addrspace(4)* } addrspace(1)* @__block_literal_global.1 to i8 addrspace(1)*) to i8 addrspace(4)*))
  %1 = bitcast %struct.ndrange_t* %tmp to i8*
  %2 = bitcast %struct.ndrange_t* %range to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 8 dereferenceable(80) %1, i8* align 8 dereferenceable(80) %2, i64 80, i1 false)
  %3 = call spir_func i32 @__get_kernel_sub_group_count_for_ndrange_impl(%struct.ndrange_t* %tmp, i8 addrspace(4)* addrspacecast (i8* bitcast (void (i8 addrspace(4)*)* @__queries_block_invoke_kernel to i8*) to i8 addrspace(4)*), i8 addrspace(4)* addrspacecast (i8 addrspace(1)* bitcast ({ i32, i32, i8 addrspace(4)* } addrspace(1)* @__block_literal_global.1 to i8 addrspace(1)*) to i8 addrspace(4)*))
  %sub = sub i32 %0, %3
  ret i32 %sub
}

define internal spir_func void @__queries_block_invoke(i8 addrspace(4)* %.block_descriptor) {
entry:
  ret void
}

define spir_kernel void @__queries_block_invoke_kernel(i8 addrspace(4)* %0) {
entry:
  ret void
}

; CHECK-LABEL: @events = OpFunction
; CHECK: [[EVENT:%.+]] = OpCreateUserEvent
; CHECK: OpSetUserEventStatus [[EVENT]] 0:i32
; CHECK: OpCaptureEventProfilingInfo [[EVENT]] 1:i32 %times
; CHECK: OpEnqueueMarker i32 %queue 1:i32 %list null:
; CHECK: OpReleaseEvent [[EVENT]]
; CHECK: OpIsValidEvent bool null:
; BACK: @_Z14is_valid_event12ocl_clkevent(%opencl.clk_event_t* inttoptr (i64 -1 to
define spir_func zeroext i1 @events(%opencl.queue_t* %queue, i8 addrspace(1)* %times, %opencl.clk_event_t* addrspace(4)* %list) {
entry:
  %call = call spir_func %opencl.clk_event_t* @_Z17create_user_eventv()
  call spir_func void @_Z21set_user_event_status12ocl_clkeventi(%opencl.clk_event_t* %call, i32 0)
  call spir_func void @_Z28capture_event_profiling_info12ocl_clkeventiPU3AS1v(%opencl.clk_event_t* %call, i32 1, i8 addrspace(1)* %times)
  %call1 = call spir_func i32 @_Z14enqueue_marker9ocl_queuejPU3AS4K12ocl_clkeventPU3AS4S0_(%opencl.queue_t* %queue, i32 1, %opencl.clk_event_t* addrspace(4)* %list, %opencl.clk_event_t* addrspace(4)* null)
  call spir_func void @_Z13release_event12ocl_clkevent(%opencl.clk_event_t* %call)
  %call2 = call spir_func zeroext i1 @_Z14is_valid_event12ocl_clkevent(%opencl.clk_event_t* inttoptr (i64 -1 to %opencl.clk_event_t*))
  ret i1 %call2
}

declare spir_func void @_Z10ndrange_1Dm(%struct.ndrange_t* sret(%struct.ndrange_t) align 8, i64)
declare void @llvm.lifetime.start.p0i8(i64 immarg, i8*)
declare void @llvm.lifetime.end.p0i8(i64 immarg, i8*)
declare spir_func void @_Z10ndrange_1Dmmm(%struct.ndrange_t* sret(%struct.ndrange_t) align 8, i64, i64, i64)
declare spir_func void @_Z10ndrange_3DPKm(%struct.ndrange_t* sret(%struct.ndrange_t) align 8, i64*)
declare spir_func %opencl.queue_t* @_Z17get_default_queuev()
declare void @llvm.memcpy.p0i8.p0i8.i64(i8* noalias, i8* noalias, i64, i1 immarg)
declare spir_func i32 @__enqueue_kernel_basic(%opencl.queue_t*, i32, %struct.ndrange_t*, i8 addrspace(4)*, i8 addrspace(4)*)
declare spir_func i32 @__enqueue_kernel_events_varargs(%opencl.queue_t*, i32, %struct.ndrange_t*, i32, %opencl.clk_event_t* addrspace(4)*, %opencl.clk_event_t* addrspace(4)*, i8 addrspace(4)*, i8 addrspace(4)*, i32, i64*)
declare spir_func i32 @__get_kernel_work_group_size_impl(i8 addrspace(4)*, i8 addrspace(4)*) convergent
declare spir_func i32 @__get_kernel_sub_group_count_for_ndrange_impl(%struct.ndrange_t*, i8 addrspace(4)*, i8 addrspace(4)*) convergent
declare spir_func %opencl.clk_event_t* @_Z17create_user_eventv()
declare spir_func void @_Z21set_user_event_status12ocl_clkeventi(%opencl.clk_event_t*, i32)
declare spir_func void @_Z28capture_event_profiling_info12ocl_clkeventiPU3AS1v(%opencl.clk_event_t*, i32, i8 addrspace(1)*)
declare spir_func i32 @_Z14enqueue_marker9ocl_queuejPU3AS4K12ocl_clkeventPU3AS4S0_(%opencl.queue_t*, i32, %opencl.clk_event_t* addrspace(4)*, %opencl.clk_event_t* addrspace(4)*)
declare spir_func void @_Z13release_event12ocl_clkevent(%opencl.clk_event_t*)
declare spir_func zeroext i1 @_Z14is_valid_event12ocl_clkevent(%opencl.clk_event_t*)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
