; ARGS: -O0 --abi intel
; CHECK: %1 = ptrtoint i8 addrspace(1)* %deviceEnqueueDefaultDeviceQueue to i64
; CHECK-NEXT: %2 = inttoptr i64 %1 to %opencl.queue_t*
%opencl.queue_t = type opaque

define spir_func %opencl.queue_t* @f() {
  %queue = call spir_func %opencl.queue_t* @_Z17get_default_queuev()
  ret %opencl.queue_t* %queue
}

declare spir_func %opencl.queue_t* @_Z17get_default_queuev()
