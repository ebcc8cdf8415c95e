; A return from the helper would let its caller run the guarded code.
; ARGS: --emit spv -O0
target triple = "spir64"

define internal spir_func void @guard(i32 %i) {
  %is_outside = icmp ugt i32 %i, 7
  br i1 %is_outside, label %bad, label %good
bad:
  call void @llvm.trap() ; error: not-in-spirv: llvm.trap
  unreachable
good:
  ret void
}

define internal spir_func void @sanitizer() {
  call void @llvm.ubsantrap(i8 1) ; error: not-in-spirv: llvm.ubsantrap
  unreachable
}

define spir_kernel void @k(i32 %i) {
  call spir_func void @__clang_ocl_kern_imp_k(i32 %i)
  ret void
}

define spir_func void @__clang_ocl_kern_imp_k(i32 %i) {
  call spir_func void @guard(i32 %i)
  call spir_func void @sanitizer()
  call void @llvm.trap()
  unreachable
}

declare void @llvm.trap()
declare void @llvm.ubsantrap(i8)
