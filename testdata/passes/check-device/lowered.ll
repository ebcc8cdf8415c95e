; A device of 3.0 without generic pointers gets 1.2's code, and keeps the sub-groups that it has.
; ARGS: --device %S/small.toml
; CHECK-NOT: addrspace(4)
; CHECK: call spir_func i32 @_Z16get_sub_group_idv()
; CHECK: store i32 %id, ptr addrspace(1) %out
target triple = "spir64"

declare spir_func i32 @_Z16get_sub_group_idv()

define spir_kernel void @k(ptr addrspace(1) %out) {
  %generic = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  %id = call spir_func i32 @_Z16get_sub_group_idv()
  store i32 %id, ptr addrspace(4) %generic
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 3, i32 0}
