; ARGS: --passes inline
@pair = global { i32, i32 } zeroinitializer

; The callee writes to a copy.
; CHECK-LABEL: @writes(
; CHECK-NEXT: [[COPY:%.*]] = alloca { i32, i32 }, align 8
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr align 8 [[COPY]], ptr align 8 %p, i64 8, i1 false)
; CHECK-NEXT: store i32 1, ptr [[COPY]]
define void @writes(ptr %p) {
  call void @scribble(ptr byval({ i32, i32 }) align 8 %p)
  ret void
}

; The copy has another address than the constant argument.
; CHECK-LABEL: @compares(
; CHECK: call void @other()
; CHECK-LABEL: @scribble(
define void @compares() {
  call void @is_original(ptr byval({ i32, i32 }) @pair)
  ret void
}

define void @scribble(ptr byval({ i32, i32 }) align 8 %p) alwaysinline {
  store i32 1, ptr %p
  ret void
}

define void @is_original(ptr byval({ i32, i32 }) %p) alwaysinline {
  %same = icmp eq ptr %p, @pair
  br i1 %same, label %yes, label %no
yes:
  ret void
no:
  call void @other()
  ret void
}

declare void @other()
