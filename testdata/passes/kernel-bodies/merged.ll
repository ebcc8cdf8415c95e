; ARGS: -O1
; NOT-RUN @__clang_ocl_kern_imp_plain @__clang_ocl_kern_imp_slow: they are gone
target triple = "spir64"

%pair = type { i32, i32 }

; The body gets the kernel's own copy of a struct.
; CHECK-LABEL: define spir_kernel void @plain(
; CHECK-NOT: {{alloca|call}}
; CHECK: ret void
; CHECK-NOT: imp_plain
define spir_kernel void @plain(ptr addrspace(1) %p, ptr byval(%pair) align 4 %s) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %p, ptr %slot
  %again = load ptr addrspace(1), ptr %slot
  call spir_func void @__clang_ocl_kern_imp_plain(ptr addrspace(1) %again, ptr byval(%pair) align 4 %s)
  ret void
}

define spir_func void @__clang_ocl_kern_imp_plain(ptr addrspace(1) %p, ptr byval(%pair) align 4 %s) alwaysinline {
  %index = load i32, ptr addrspace(1) %p
  %bit = and i32 %index, 1
  %at = getelementptr i32, ptr %s, i32 %bit
  store i32 7, ptr %at
  %first = load i32, ptr %s
  store i32 %first, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: define spir_kernel void @slow(
; CHECK: add i32 1, 2
; CHECK-NOT: imp_slow
define spir_kernel void @slow(ptr addrspace(1) %p) noinline optnone {
  call spir_func void @__clang_ocl_kern_imp_slow(ptr addrspace(1) %p)
  ret void
}

define spir_func void @__clang_ocl_kern_imp_slow(ptr addrspace(1) %p) noinline optnone {
  %sum = add i32 1, 2
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

; A body that another kernel calls stays.
; CHECK-LABEL: define spir_kernel void @shared(
; CHECK: define spir_func void @__clang_ocl_kern_imp_shared(
; CHECK: call spir_func void @__clang_ocl_kern_imp_shared(
define spir_kernel void @shared(ptr addrspace(1) %p) noinline {
  call spir_func void @__clang_ocl_kern_imp_shared(ptr addrspace(1) %p)
  ret void
}

define spir_func void @__clang_ocl_kern_imp_shared(ptr addrspace(1) %p) noinline {
  store i32 5, ptr addrspace(1) %p
  ret void
}

define spir_kernel void @caller(ptr addrspace(1) %p) {
  call spir_func void @__clang_ocl_kern_imp_shared(ptr addrspace(1) %p)
  ret void
}
