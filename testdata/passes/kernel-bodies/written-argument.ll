; The stub only reads its struct, but the body writes to its copy.
; ARGS: -O1
; NOT-RUN @__clang_ocl_kern_imp_k: it is gone
target triple = "spir64"

%pair = type { i32, i32 }

; CHECK: define spir_kernel void @k(ptr addrspace(1) %p, ptr byval(%pair) align 4 %s)
; CHECK: store i32 7
define spir_kernel void @k(ptr addrspace(1) %p, ptr readonly byval(%pair) align 4 %s) noinline {
  call spir_func void @__clang_ocl_kern_imp_k(ptr addrspace(1) %p, ptr byval(%pair) align 4 %s)
  ret void
}

define spir_func void @__clang_ocl_kern_imp_k(ptr addrspace(1) %p, ptr byval(%pair) align 4 %s) noinline {
  %index = load i32, ptr addrspace(1) %p
  %bit = and i32 %index, 1
  %at = getelementptr i32, ptr %s, i32 %bit
  store i32 7, ptr %at
  %first = load i32, ptr %s
  store i32 %first, ptr addrspace(1) %p
  ret void
}
