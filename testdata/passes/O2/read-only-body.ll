; A buffer that only the body of a kernel reads is read-only, also where -O3 tests its address.
; ARGS: -O3
; NOT-RUN @__clang_ocl_kern_imp_k: it is gone
; CHECK: @k(ptr addrspace(1) noalias noundef readonly %in, ptr addrspace(1) noundef %out)
; CHECK: ptrtoint
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) noalias noundef %in, ptr addrspace(1) noundef %out) {
  call spir_func void @__clang_ocl_kern_imp_k(ptr addrspace(1) %in, ptr addrspace(1) %out)
  ret void
}

define spir_func void @__clang_ocl_kern_imp_k(ptr addrspace(1) noalias %in, ptr addrspace(1) %out) {
  %second = getelementptr i32, ptr addrspace(1) %in, i64 1
  %a = load i32, ptr addrspace(1) %in, align 4
  %b = load i32, ptr addrspace(1) %second, align 4
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out, align 4
  ret void
}
