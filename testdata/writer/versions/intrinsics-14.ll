; ARGS: --passes none --no-lints --llvm-version 14
; LLVM: 14
; NOT-RUN @hints: the interpreter lacks these intrinsics

@note = constant [2 x i8] c"a\00"
@own = thread_local global i32 0

; CHECK-LABEL: @lifetimes(
; CHECK: call void @llvm.lifetime.start.p0i8(i64 12, i8* [[BYTES:%[0-9]+]])
; CHECK: call void @llvm.memset.p0i8.i64(i8* align 4 [[BYTES]], i8 1, i64 12, i1 false)
; CHECK: call void @llvm.lifetime.end.p0i8(i64 12, i8* [[BYTES]])
define i32 @lifetimes() {
  %v = alloca [3 x i32]
  call void @llvm.lifetime.start.p0(ptr %v)
  call void @llvm.memset.inline.p0.i64(ptr align 4 %v, i8 1, i64 12, i1 false)
  %x = load i32, ptr %v
  call void @llvm.lifetime.end.p0(ptr %v)
  ret i32 %x
}

; CHECK-LABEL: @masked(
; CHECK: @llvm.masked.load.v2f32.p1v2f32(<2 x float> addrspace(1)* {{%[0-9]+}}, i32 8, <2 x i1> %mask,
; CHECK: @llvm.masked.scatter.v2f32.v2p0f32(<2 x float> %x, <2 x float*> {{%[0-9]+}}, i32 1, <2 x i1> %mask)
define void @masked(ptr addrspace(1) %p, <2 x ptr> %each, <2 x i1> %mask) {
  %x = call <2 x float> @llvm.masked.load.v2f32.p1(ptr addrspace(1) align 8 %p, <2 x i1> %mask, <2 x float> poison)
  call void @llvm.masked.scatter.v2f32.v2p0(<2 x float> %x, <2 x ptr> %each, <2 x i1> %mask)
  ret void
}

; CHECK-LABEL: @hints(
; CHECK-NEXT: %stack = call i8* @llvm.stacksave()
; CHECK-NEXT: %x = load i32, i32* @own
; CHECK-NEXT: call void @llvm.stackrestore(i8* %stack)
; CHECK-NEXT: ret i32 %x
; CHECK-NOT: annotation
define i32 @hints(ptr %p) {
  %stack = call ptr @llvm.stacksave.p0()
  call void @llvm.var.annotation.p0.p0(ptr %p, ptr @note, ptr @note, i32 1, ptr null)
  %address = call ptr @llvm.threadlocal.address.p0(ptr @own)
  %field = call ptr @llvm.ptr.annotation.p0.p0(ptr %address, ptr @note, ptr @note, i32 1, ptr null)
  %x = load i32, ptr %field
  call void (...) @llvm.fake.use(i32 %x)
  call void @llvm.stackrestore.p0(ptr %stack)
  ret i32 %x
}

declare void @llvm.lifetime.start.p0(ptr captures(none))
declare void @llvm.lifetime.end.p0(ptr captures(none))
declare void @llvm.memset.inline.p0.i64(ptr, i8, i64, i1 immarg)
declare <2 x float> @llvm.masked.load.v2f32.p1(ptr addrspace(1), <2 x i1>, <2 x float>)
declare void @llvm.masked.scatter.v2f32.v2p0(<2 x float>, <2 x ptr>, <2 x i1>)
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
declare ptr @llvm.threadlocal.address.p0(ptr)
declare void @llvm.fake.use(...)
declare void @llvm.var.annotation.p0.p0(ptr, ptr, ptr, i32, ptr)
declare ptr @llvm.ptr.annotation.p0.p0(ptr, ptr, ptr, i32, ptr)
