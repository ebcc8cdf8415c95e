; ARGS: --passes ocl20to12 --target-env opencl1.2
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

declare spir_func void @_Z7barrierj(i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
!1 = !{!"read_write"}
