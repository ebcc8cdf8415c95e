; ARGS: --passes infer-address-spaces,globaldce
; NOT-RUN @k: it stores through an address made of an arbitrary integer
target triple = "spir64"

; CHECK-LABEL: define spir_func void @move(
; CHECK-NEXT: load i32, ptr addrspace(4) %from
; CHECK-LABEL: define internal spir_func void @move.generic.global(
; CHECK: load i32, ptr addrspace(1)
; CHECK-NEXT: store i32 %v, ptr addrspace(4) %to
; CHECK-LABEL: define internal spir_func void @move.local.global(
; CHECK: load i32, ptr addrspace(1)
; CHECK-NEXT: store i32 %v, ptr addrspace(3)
define spir_func void @move(ptr addrspace(4) %to, ptr addrspace(4) %from, ptr addrspace(4) %unused) {
  %v = load i32, ptr addrspace(4) %from
  store i32 %v, ptr addrspace(4) %to
  ret void
}

; CHECK-NOT: @open(
; CHECK-LABEL: define internal spir_func ptr addrspace(4) @open.local(
; CHECK: store i32 1, ptr addrspace(3)
define internal spir_func ptr addrspace(4) @open(ptr %box) {
  %p = load ptr addrspace(4), ptr %box
  store i32 1, ptr addrspace(4) %p
  ret ptr addrspace(4) %p
}

; Its own pointer is local, but a caller's need not be.
; CHECK-LABEL: define spir_func void @either(
; CHECK: store i32 2, ptr addrspace(4)
define spir_func void @either(ptr addrspace(4) %p, ptr addrspace(3) %l, i1 %c) {
  %q = addrspacecast ptr addrspace(3) %l to ptr addrspace(4)
  %r = select i1 %c, ptr addrspace(4) %p, ptr addrspace(4) %q
  store i32 2, ptr addrspace(4) %r
  ret void
}

define weak spir_func void @replaceable(ptr addrspace(4) %p) {
  store i32 3, ptr addrspace(4) %p
  ret void
}

define spir_func void @untouched(ptr addrspace(4) %p) noinline optnone {
  store i32 4, ptr addrspace(4) %p
  ret void
}

; CHECK-LABEL: @k(
; CHECK: call spir_func void @move.local.global(
; CHECK: call spir_func void @move.generic.global(
; CHECK: call spir_func ptr addrspace(4) @open.local(
; CHECK: store i32 5, ptr addrspace(3)
; CHECK: call spir_func void @replaceable(
; CHECK: call spir_func void @untouched(
define spir_kernel void @k(ptr addrspace(1) %g, ptr addrspace(3) %l, i64 %bits) {
  %box = alloca ptr addrspace(4)
  %global = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
  %local = addrspacecast ptr addrspace(3) %l to ptr addrspace(4)
  %unknown = inttoptr i64 %bits to ptr addrspace(4)
  call spir_func void @move(ptr addrspace(4) %local, ptr addrspace(4) %global, ptr addrspace(4) %local)
  call spir_func void @move(ptr addrspace(4) %unknown, ptr addrspace(4) %global, ptr addrspace(4) null)
  store ptr addrspace(4) %local, ptr %box
  %result = call spir_func ptr addrspace(4) @open(ptr %box)
  store i32 5, ptr addrspace(4) %result
  call spir_func void @replaceable(ptr addrspace(4) %global)
  call spir_func void @untouched(ptr addrspace(4) %global)
  ret void
}

; CHECK-LABEL: @mixed(
; CHECK: call spir_func void @either(
; CHECK: store i32 6, ptr addrspace(4)
define spir_kernel void @mixed(ptr addrspace(1) %g, ptr addrspace(3) %l, i1 %c, <2 x float> %bits) {
  %box = alloca ptr addrspace(4)
  %global = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
  call spir_func void @either(ptr addrspace(4) %global, ptr addrspace(3) %l, i1 %c)
  %local = addrspacecast ptr addrspace(3) %l to ptr addrspace(4)
  store ptr addrspace(4) %local, ptr %box
  store <2 x float> %bits, ptr %box
  %p = load ptr addrspace(4), ptr %box
  store i32 6, ptr addrspace(4) %p
  ret void
}
