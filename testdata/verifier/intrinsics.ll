; The intrinsics that passes rely on have their own types, and cannot stand as values.
; ARGS: --passes none

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare void @llvm.memcpy.p0.p1.i32(ptr, ptr addrspace(1), i32, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i32, i1)
declare i32 @llvm.ctlz.i32(i32, i1)
declare <2 x i8> @llvm.smax.misspelt(<2 x i8>, <2 x i8>)
declare { i8, i1 } @llvm.uadd.with.overflow.i8(i8, i8)
declare float @llvm.ctpop.never.called()
declare void @llvm.genx.anything(i32)

define void @valid(ptr addrspace(1) %q, <2 x i8> %v) {
  %p = alloca i32
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @llvm.memcpy.p0.p1.i32(ptr %p, ptr addrspace(1) %q, i32 4, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i32 4, i1 false)
  %1 = call <2 x i8> @llvm.smax.misspelt(<2 x i8> %v, <2 x i8> %v)
  %2 = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 1, i8 2)
  call void @llvm.lifetime.end.p0(i64 4, ptr %p)
  ret void
}

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64)
define void @memmove() {
  call void @llvm.memmove.p0.p0.i64(ptr poison, ptr poison, i64 poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare void @llvm.memset.p0.i32(ptr, i32, i32, i1)
define void @memset() {
  call void @llvm.memset.p0.i32(ptr poison, i32 poison, i32 poison, i1 false) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare void @llvm.lifetime.end.p1(i64)
define void @lifetime() {
  call void @llvm.lifetime.end.p1(i64 poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare void @llvm.assume(i32)
define void @assume() {
  call void @llvm.assume(i32 poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare i32 @llvm.umin.i32(i32, i64)
define void @umin() {
  call i32 @llvm.umin.i32(i32 poison, i64 poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare i32 @llvm.abs.i32(i32)
define void @abs() {
  call i32 @llvm.abs.i32(i32 poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare float @llvm.fshl.f32(float, float, float)
define void @fshl() {
  call float @llvm.fshl.f32(float poison, float poison, float poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare i32 @llvm.ctpop.i64(i64)
define void @ctpop() {
  call i32 @llvm.ctpop.i64(i64 poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare i32 @llvm.cttz.i32(i32, i32)
define void @cttz() {
  call i32 @llvm.cttz.i32(i32 poison, i32 poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare i32 @llvm.fabs.i32(i32)
define void @fabs() {
  call i32 @llvm.fabs.i32(i32 poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare float @llvm.fma.f32(float, float)
define void @fma() {
  call float @llvm.fma.f32(float poison, float poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare float @llvm.fmuladd.f32(float, float, double)
define void @fmuladd() {
  call float @llvm.fmuladd.f32(float poison, float poison, double poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare { i8, i8 } @llvm.sadd.with.overflow.i8(i8, i8)
define void @overflow() {
  call { i8, i8 } @llvm.sadd.with.overflow.i8(i8 poison, i8 poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

declare i8 @llvm.bswap.i8(i8)
define void @bswap() {
  call i8 @llvm.bswap.i8(i8 poison) ; error: invalid-intrinsic: even number of bytes
  ret void
}

define void @variable_flag(i1 %c) {
  %r = call i32 @llvm.ctlz.i32(i32 1, i1 %c) ; error: invalid-intrinsic: argument 2 of `@llvm.ctlz.i32` must be a constant
  ret void
}

define void @lifetime_of_parameter(ptr %p) {
  call void @llvm.lifetime.start.p0(ptr %p) ; error: invalid-intrinsic: must be an `alloca`
  ret void
}

define void @address_taken(ptr %p) {
  store ptr @llvm.ctlz.i32, ptr %p ; error: invalid-intrinsic: can only be called
  ret void
}

define void @not_as_declared() {
  call void @llvm.genx.anything(i64 1) ; error: invalid-intrinsic: is called as `void (i64)`
  ret void
}
