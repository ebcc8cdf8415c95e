; ARGS: --passes loop-unroll-tiles

; CHECK-LABEL: @clipped(
; CHECK: load i32
; CHECK: load i32
; CHECK: load i32
; CHECK: load i32
; CHECK-NOT: load i32
define spir_kernel void @clipped(ptr %in, ptr %out, i32 %n) {
entry:
  %end = call i32 @llvm.smin.i32(i32 %n, i32 3)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %in, i32 %i
  %x = load i32, ptr %at
  store volatile i32 %x, ptr %out
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %end
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @masked(
; CHECK: load i32
; CHECK-NOT: load i32
define spir_kernel void @masked(ptr %in, ptr %out, i32 %n) {
entry:
  %end = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %in, i32 %i
  %x = load i32, ptr %at
  store volatile i32 %x, ptr %out
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %end
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @long(
; CHECK: load i32
; CHECK-NOT: load i32
define spir_kernel void @long(ptr %in, ptr %out, i32 %n) {
entry:
  %end = call i32 @llvm.smin.i32(i32 %n, i32 40)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %in, i32 %i
  %x = load i32, ptr %at
  store volatile i32 %x, ptr %out
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %end
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @barrier(
; CHECK: load i32
; CHECK-NOT: load i32
define spir_kernel void @barrier(ptr %in, ptr %out, i32 %n) {
entry:
  %end = call i32 @llvm.smin.i32(i32 %n, i32 3)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %in, i32 %i
  %x = load i32, ptr %at
  store volatile i32 %x, ptr %out
  call void @_Z7barrierj(i32 2)
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %end
  br i1 %go, label %loop, label %done
done:
  ret void
}

declare i32 @llvm.smin.i32(i32, i32)
declare void @_Z7barrierj(i32) convergent
