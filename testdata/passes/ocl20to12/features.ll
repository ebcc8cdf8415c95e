; ARGS: --passes ocl20to12 --target-env opencl1.2
@counter = addrspace(1) global i32 0 ; error: ocl20-feature: program-scope global variable `counter`
@pointer = addrspace(2) constant ptr addrspace(4) null ; error: ocl20-feature: generic pointer
@shared = internal addrspace(3) global i32 undef

define spir_func i32 @parameter(ptr addrspace(4) %g) { ; error: ocl20-feature: OCL 2.0 generic pointer used in 1.2
  %v = load i32, ptr addrspace(4) %g
  ret i32 %v
}

define spir_kernel void @once(ptr addrspace(1) %p) {
  %variable = alloca ptr addrspace(4)
  %g = addrspacecast ptr addrspace(1) %p to ptr addrspace(4) ; error: ocl20-feature: generic pointer
  store ptr addrspace(4) %g, ptr %variable
  store i32 1, ptr addrspace(4) %g
  ret void
}

define spir_kernel void @in_constant(ptr addrspace(1) %p) {
  store i64 ptrtoint (ptr addrspace(4) addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4)) to i64), ptr addrspace(1) %p ; error: ocl20-feature: generic pointer
  ret void
}

define spir_kernel void @pipe(target("spirv.Pipe", 0) %p) { ; error: ocl20-feature: OCL 2.0 pipe used in 1.2
  call spir_func void @__clang_ocl_kern_imp_pipe(target("spirv.Pipe", 0) %p)
  ret void
}

define spir_func void @__clang_ocl_kern_imp_pipe(target("spirv.Pipe", 0) %p) {
  ret void
}

define spir_kernel void @image(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 2) %i) { ; error: ocl20-feature: read_write image
  ret void
}

define spir_kernel void @opaque_image(ptr addrspace(1) %i) !kernel_arg_access_qual !1 { ; error: ocl20-feature: read_write image
  ret void
}

define spir_kernel void @instructions(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 seq_cst ; error: ocl20-feature: atomic operation `atomicrmw`
  %now = load atomic i32, ptr addrspace(1) %p acquire, align 4 ; error: ocl20-feature: atomic operation `load`
  call spir_func void @_Z7barrierj(i32 3)
  call spir_func void @_Z7barrierj(i32 4) ; error: ocl20-feature: image fence
  ret void
}

define internal spir_func void @__k_block_invoke(ptr addrspace(4) %captures) { ; error: ocl20-feature: OCL 2.0 block used in 1.2
  ret void
}

define spir_kernel void @__k_block_invoke_kernel(ptr addrspace(4) %captures) {
  call spir_func void @__k_block_invoke(ptr addrspace(4) %captures)
  ret void
}

declare spir_func void @_Z7barrierj(i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
!1 = !{!"read_write"}
