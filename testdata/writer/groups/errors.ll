; ARGS: --emit spv -O0
target triple = "spir64"

define spir_func i32 @cluster(i32 %x, i32 %size) {
  %sum = call spir_func i32 @_Z30sub_group_clustered_reduce_addij(i32 %x, i32 %size) ; error: not-in-spirv: must be a constant power of two
  ret i32 %sum
}

define spir_func void @copy_fence() {
  call spir_func void @_Z27async_work_group_copy_fencej(i32 1) ; error: not-in-spirv: no instruction for `async_work_group_copy_fence`
  ret void
}

declare spir_func i32 @_Z30sub_group_clustered_reduce_addij(i32, i32)
declare spir_func void @_Z27async_work_group_copy_fencej(i32)
