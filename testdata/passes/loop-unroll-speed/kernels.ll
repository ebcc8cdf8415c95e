; ARGS: --passes loop-unroll-speed

; CHECK-LABEL: @run_time_count(
; CHECK: store volatile
; CHECK: store volatile
; CHECK: store volatile
; CHECK: store volatile
; CHECK: store volatile
; CHECK: store volatile
; CHECK: store volatile
; CHECK: store volatile
; CHECK: store volatile
; CHECK-NOT: store volatile
define spir_kernel void @run_time_count(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @barrier(
; CHECK: store volatile
; CHECK-NOT: store volatile
define spir_kernel void @barrier(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  call void @_Z7barrierj(i32 1)
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @helper(
; CHECK: store volatile
; CHECK-NOT: store volatile
define void @helper(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

declare void @_Z7barrierj(i32)
