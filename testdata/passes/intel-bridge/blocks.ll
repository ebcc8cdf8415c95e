; A block's address is only stored, so its body can take parameters, even those without a getter.
; ARGS: -O0 --abi intel
target triple = "spir64"

%literal = type { i32, i32, i8 addrspace(4)* }
%opencl.queue_t = type opaque

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func %opencl.queue_t* @_Z17get_default_queuev()
declare spir_func void @use(i64, %opencl.queue_t*)

; CHECK: @literal = {{.*}} bitcast (void (i8 addrspace(4)*, i16, i16, i16, i8 addrspace(1)*)* @__k_block_invoke to
@literal = addrspace(1) constant %literal { i32 16, i32 8, i8 addrspace(4)* addrspacecast (i8* bitcast (void (i8 addrspace(4)*)* @__k_block_invoke to i8*) to i8 addrspace(4)*) }

; CHECK: define internal spir_func void @__k_block_invoke(i8 addrspace(4)* %captures, i16 %localIdX, i16 %localIdY, i16 %localIdZ, i8 addrspace(1)* %deviceEnqueueDefaultDeviceQueue)
; CHECK-NOT: GenISA
define internal spir_func void @__k_block_invoke(i8 addrspace(4)* %captures) {
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %queue = call spir_func %opencl.queue_t* @_Z17get_default_queuev()
  call spir_func void @use(i64 %id, %opencl.queue_t* %queue)
  ret void
}

; CHECK: call spir_func void @__k_block_invoke(i8 addrspace(4)* %captures, i16 %localIdX, i16 %localIdY, i16 %localIdZ, i8 addrspace(1)* %deviceEnqueueDefaultDeviceQueue)
define spir_kernel void @__k_block_invoke_kernel(i8 addrspace(4)* %captures) {
  call spir_func void @__k_block_invoke(i8 addrspace(4)* %captures)
  ret void
}
