; HIP's pointers are generic, in space 0, and AMDGPU's back end does not infer their spaces.
; ARGS: -O2
target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-i64:64-A5-G1"
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [4 x i32] undef

; CHECK-LABEL: @arguments(
; CHECK-NOT: alloca
; CHECK: load i32, ptr addrspace(1)
; CHECK: store i32 {{.*}}, ptr addrspace(3)
; CHECK: load i32, ptr addrspace(3)
; CHECK: store i32 {{.*}}, ptr addrspace(1)
define amdgpu_kernel void @arguments(ptr addrspace(1) %buffer, i32 %n) {
  %slot = alloca ptr, addrspace(5)
  %slot.generic = addrspacecast ptr addrspace(5) %slot to ptr
  store ptr addrspace(1) %buffer, ptr %slot.generic
  %p = load ptr, ptr %slot.generic
  %i = and i32 %n, 3
  %from = getelementptr inbounds i32, ptr %p, i32 %i
  %v = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %i
  store i32 %v, ptr %to
  %first = load i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  store i32 %first, ptr %p
  ret void
}

; CHECK-LABEL: @in_struct(
; CHECK: store i32 1, ptr addrspace(1)
; NOT-RUN @in_struct: the interpreter's buffers hold no pointers
define amdgpu_kernel void @in_struct(ptr addrspace(4) byref({ ptr }) %view) {
  %p = load ptr, ptr addrspace(4) %view
  store i32 1, ptr %p
  ret void
}

; A pointer from any other memory may be to local memory.
; CHECK-LABEL: @in_buffer(
; CHECK: store i32 1, ptr %p
define amdgpu_kernel void @in_buffer(ptr addrspace(1) %buffer) {
  %p = load ptr, ptr addrspace(1) %buffer
  store i32 1, ptr %p
  ret void
}

@parameters = addrspace(4) externally_initialized global { i32, ptr } zeroinitializer

; CHECK-LABEL: @in_variable(
; CHECK: store i32 1, ptr addrspace(1)
; NOT-RUN @in_variable: the host sets the pointer
define amdgpu_kernel void @in_variable() {
  %member = getelementptr { i32, ptr }, ptr addrspacecast (ptr addrspace(4) @parameters to ptr), i32 0, i32 1
  %p = load ptr, ptr %member
  store i32 1, ptr %p
  ret void
}

; The back end has no atomic load from constant memory.
; CHECK-LABEL: @atomic_constant(
; CHECK: load atomic i32, ptr %p
define amdgpu_kernel void @atomic_constant(ptr addrspace(4) %table, ptr addrspace(1) %out) {
  %p = addrspacecast ptr addrspace(4) %table to ptr
  %v = load atomic i32, ptr %p seq_cst, align 4
  store i32 %v, ptr addrspace(1) %out
  ret void
}
