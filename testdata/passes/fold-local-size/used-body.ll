; The kernels of other modules may call this body, in work-groups of their own.
; ARGS: --passes fold-local-size
; UNCHANGED
target triple = "spir64"

@llvm.used = appending global [2 x ptr] [ptr @k, ptr @__clang_ocl_kern_imp_k], section "llvm.metadata"

define spir_kernel void @k(ptr %out) "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  call spir_func void @__clang_ocl_kern_imp_k(ptr %out)
  ret void
}

define spir_func void @__clang_ocl_kern_imp_k(ptr %out) {
  %size = call spir_func i64 @_Z14get_local_sizej(i32 0)
  store i64 %size, ptr %out
  ret void
}

declare spir_func i64 @_Z14get_local_sizej(i32)

!0 = !{i32 4, i32 1, i32 1}
