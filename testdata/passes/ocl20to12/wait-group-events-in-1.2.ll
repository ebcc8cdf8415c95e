; ARGS: --passes ocl20to12 --target-env opencl1.2
; clang 14 and 15 pass a generic pointer here even for 1.2.
; UNCHANGED
define spir_kernel void @k() {
  %events = alloca ptr
  %1 = addrspacecast ptr %events to ptr addrspace(4)
  call spir_func void @_Z17wait_group_eventsiPU3AS49ocl_event(i32 1, ptr addrspace(4) %1)
  ret void
}

declare spir_func void @_Z17wait_group_eventsiPU3AS49ocl_event(i32, ptr addrspace(4))

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
