; ARGS: -O0
; Sub-groups may come from an extension.
declare spir_func i32 @_Z18get_sub_group_sizev()

define spir_kernel void @k() {
  call spir_func i32 @_Z18get_sub_group_sizev()
  call spir_func void @_Z18work_group_barrierj(i32 1) ; error: ocl20-builtin: OCL 2.0 builtin work_group_barrier used in 1.2
  ret void
}

declare spir_func void @_Z18work_group_barrierj(i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
