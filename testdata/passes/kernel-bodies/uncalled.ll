; Even -O0 drops a body that clang's own optimiser has inlined, unless it is marked as used.
; ARGS: -O0
; NOT-RUN @__clang_ocl_kern_imp_k: it is gone
; CHECK-NOT: imp_k
; CHECK: define spir_func void @__clang_ocl_kern_imp_linked(
; CHECK: define internal void @unused(
target triple = "spir64"

@llvm.compiler.used = appending global [1 x ptr] [ptr @__clang_ocl_kern_imp_linked], section "llvm.metadata"

define spir_kernel void @k(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}

define spir_func void @__clang_ocl_kern_imp_k(ptr addrspace(1) %p) alwaysinline {
  store i32 1, ptr addrspace(1) %p
  ret void
}

define spir_func void @__clang_ocl_kern_imp_linked(ptr addrspace(1) %p) alwaysinline {
  store i32 2, ptr addrspace(1) %p
  ret void
}

define internal void @unused() {
  ret void
}
