; ARGS: --passes sroa

target datalayout = "e-p5:32:32-i64:64-A5-G1"
target triple = "amdgcn-amd-amdhsa"

; clang stores a global pointer, and loads it as a flat one.
; CHECK-LABEL: @k(
; CHECK-NEXT: [[P:%.*]] = addrspacecast ptr addrspace(1) %out to ptr
; CHECK-NEXT: store i32 1, ptr [[P]]
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %slot = alloca ptr, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  store ptr addrspace(1) %out, ptr %flat
  %p = load ptr, ptr %flat
  store i32 1, ptr %p
  ret void
}
