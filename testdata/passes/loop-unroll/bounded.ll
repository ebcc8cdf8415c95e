; ARGS: --passes loop-unroll

target triple = "spir64"

; CHECK-LABEL: @window(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK: call void @use(
; CHECK: call void @use(
; CHECK-NOT: call void @use(
define void @window(i32 %c) {
entry:
  %first = add nsw i32 %c, -1
  %end = add nsw i32 %c, 2
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %end
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @unsigned_window(
; CHECK: call void @use(
; CHECK: call void @use(
; CHECK: call void @use(
; CHECK-NOT: call void @use(
define void @unsigned_window(i32 %c) {
entry:
  %end = add i32 %c, 3
  br label %loop
loop:
  %i = phi i32 [ %c, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %end
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @least(
; CHECK: call void @use(
; CHECK: call void @use(
; CHECK: call void @use(
; CHECK: call void @use(
; CHECK-NOT: call void @use(
define void @least(i32 %n) {
entry:
  %end = call spir_func i32 @_Z3minii(i32 4, i32 %n)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %end
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @masked_start(
; CHECK: call void @use(
; CHECK: call void @use(
; CHECK: call void @use(
; CHECK: call void @use(
; CHECK-NOT: call void @use(
define void @masked_start(i32 %id) {
entry:
  %first = and i32 %id, 63
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 64
  %go = icmp ult i32 %next, 256
  br i1 %go, label %loop, label %done
done:
  ret void
}

declare void @use(i32)
declare spir_func i32 @_Z3minii(i32, i32)
