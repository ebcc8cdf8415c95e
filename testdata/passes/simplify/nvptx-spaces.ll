; ARGS: --passes simplify

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @disjoint(
; CHECK: ret i32 1
define i32 @disjoint(ptr addrspace(1) %global, ptr addrspace(3) %shared) {
  store i32 1, ptr addrspace(1) %global
  store i32 2, ptr addrspace(3) %shared
  %x = load i32, ptr addrspace(1) %global
  ret i32 %x
}

; CHECK-LABEL: @generic(
; CHECK: ret i32 %x
define i32 @generic(ptr addrspace(1) %global, ptr %any) {
  store i32 1, ptr addrspace(1) %global
  store i32 2, ptr %any
  %x = load i32, ptr addrspace(1) %global
  ret i32 %x
}
