; ARGS: --passes infer-address-spaces
; A pointer in memory keeps its space only if nothing can have changed any of its bytes.
target triple = "spir64"
@shared = internal addrspace(3) global i32 undef

; CHECK-LABEL: @untouched(
; CHECK: store i32 1, ptr addrspace(3)
define void @untouched() {
  %slot = alloca [2 x ptr addrspace(4)], align 8
  store ptr addrspace(4) addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4)), ptr %slot, align 8
  %beside = getelementptr i8, ptr %slot, i64 8
  store i8 1, ptr %beside, align 1
  %p = load ptr addrspace(4), ptr %slot, align 8
  store i32 1, ptr addrspace(4) %p
  ret void
}

; CHECK-LABEL: @high_half(
; CHECK: store i32 1, ptr addrspace(4)
define void @high_half() {
  %slot = alloca ptr addrspace(4), align 8
  store ptr addrspace(4) addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4)), ptr %slot, align 8
  %high = getelementptr i8, ptr %slot, i64 4
  store i32 0, ptr %high, align 4
  %p = load ptr addrspace(4), ptr %slot, align 8
  store i32 1, ptr addrspace(4) %p
  ret void
}

; CHECK-LABEL: @filled(
; CHECK: store i32 1, ptr addrspace(4)
define void @filled(i8 %tag) {
  %slot = alloca ptr addrspace(4), align 8
  store ptr addrspace(4) addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4)), ptr %slot, align 8
  %top = getelementptr i8, ptr %slot, i64 7
  call void @llvm.memset.p0.i64(ptr %top, i8 %tag, i64 1, i1 false)
  %p = load ptr addrspace(4), ptr %slot, align 8
  store i32 1, ptr addrspace(4) %p
  ret void
}

; The global pointer travels at offset 4 of a message, which is copied in whole words.
; CHECK-LABEL: @packed(
; CHECK: store i32 1, ptr addrspace(4)
define void @packed(ptr addrspace(1) %g) {
  %a = alloca ptr addrspace(4), align 8
  %b = alloca ptr addrspace(4), align 8
  %m = alloca [2 x i64], align 8
  %n = alloca [2 x i64], align 8
  %generic = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
  store ptr addrspace(4) %generic, ptr %a, align 8
  store ptr addrspace(4) addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4)), ptr %b, align 8
  %m4 = getelementptr i8, ptr %m, i64 4
  %n4 = getelementptr i8, ptr %n, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %m4, ptr align 8 %a, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %n, ptr align 8 %m, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %b, ptr align 4 %n4, i64 8, i1 false)
  %p = load ptr addrspace(4), ptr %b, align 8
  store i32 1, ptr addrspace(4) %p
  ret void
}

; CHECK-LABEL: @by_value(
; CHECK: load volatile i32, ptr addrspace(4)
; CHECK-NOT: @by_value.global
define internal void @by_value(ptr addrspace(4) byval(i32) %p) {
  %v = load volatile i32, ptr addrspace(4) %p
  ret void
}

define void @caller(ptr addrspace(1) %g) {
  %p = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
  call void @by_value(ptr addrspace(4) byval(i32) %p)
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
