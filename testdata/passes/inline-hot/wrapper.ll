; ARGS: --passes inline-hot
target triple = "spir64"

define internal spir_func void @store(ptr addrspace(1) %p, i32 %v) {
  store i32 %v, ptr addrspace(1) %p
  ret void
}

define internal spir_func void @work(ptr addrspace(1) %p, i32 %variant) {
  call spir_func void @store(ptr addrspace(1) %p, i32 %variant)
  ret void
}

; CHECK-LABEL: @wrapper(
; CHECK-NOT: call
; CHECK: store i32 1,
define spir_kernel void @wrapper(ptr addrspace(1) %p) {
  call spir_func void @work(ptr addrspace(1) %p, i32 1)
  ret void
}

; CHECK-LABEL: @calls_twice(
; CHECK-NEXT: call spir_func void @work(
; CHECK-NEXT: call spir_func void @work(
define spir_kernel void @calls_twice(ptr addrspace(1) %p) {
  call spir_func void @work(ptr addrspace(1) %p, i32 1)
  call spir_func void @work(ptr addrspace(1) %p, i32 2)
  ret void
}
