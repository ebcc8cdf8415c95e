; ARGS: --emit spv -O0
target triple = "spir64"

; CHECK-NOT: OpExtension
; CHECK-LABEL: @whole = OpFunction
; CHECK: OpLifetimeStart %v 0
; CHECK: OpLifetimeStop %v 0
; BACK: call void @llvm.lifetime.start.p0i8(i64 4,
define spir_func i32 @whole(i32 %x) {
  %v = alloca i32
  %bytes = bitcast i32* %v to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  store i32 %x, i32* %v
  %r = load i32, i32* %v
  call void @llvm.lifetime.end.p0i8(i64 -1, i8* %bytes)
  ret i32 %r
}

; With only the end left, the store would be to a dead variable.
; CHECK-LABEL: @unclear = OpFunction
; CHECK-NOT: OpLifetime
; CHECK: OpFunctionEnd
define spir_func i8 @unclear(i8 %x, i1 %c) {
  %v = alloca i8
  call void @llvm.lifetime.end.p0i8(i64 1, i8* %v)
  %same = select i1 %c, i8* %v, i8* %v
  call void @llvm.lifetime.start.p0i8(i64 1, i8* %same)
  store i8 %x, i8* %v
  %r = load i8, i8* %v
  ret i8 %r
}

; The portable device has no instructions for these.
; CHECK-LABEL: @dropped = OpFunction
; CHECK: OpLabel
; CHECK-NEXT: OpReturnValue %x
define spir_func i32 @dropped(i32 %x, i1 %c) {
  call void @llvm.assume(i1 %c)
  call void @llvm.donothing()
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %r = call i32 @llvm.expect.i32(i32 %x, i32 1)
  ret i32 %r
}

declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare void @llvm.lifetime.end.p0i8(i64, i8*)
declare void @llvm.assume(i1)
declare void @llvm.donothing()
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare i32 @llvm.expect.i32(i32, i32)

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
