; ARGS: --passes none --no-lints --llvm-version 22
; LLVM: 22
target triple = "spir64"

; CHECK: define spir_kernel void @inner(
define spir_kernel void @inner(i32 addrspace(1)* %p) !kernel_arg_addr_space !{i32 1} {
  store i32 1, i32 addrspace(1)* %p
  ret void
}

; CHECK-LABEL: @outer(
; CHECK-NEXT: call spir_func void @inner..callable(ptr addrspace(1) %p)
define spir_kernel void @outer(i32 addrspace(1)* %p) {
  call spir_kernel void @inner(i32 addrspace(1)* %p)
  ret void
}

; CHECK: define internal spir_func void @inner..callable(ptr addrspace(1) %p) {
; CHECK-NEXT: store i32 1

; What clang makes of `local int callable;` in that kernel.
@inner.callable = addrspace(3) global i32 undef
