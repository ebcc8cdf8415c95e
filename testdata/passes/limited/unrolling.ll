; Needs a phi of pointers, as each copy can leave the loop with another element.
; ARGS: --passes loop-unroll
; CHECK: phi ptr
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %element = getelementptr inbounds [3 x i32], ptr %p, i32 0, i32 %i
  %value = load i32, ptr %element
  %is_free = icmp eq i32 %value, 0
  br i1 %is_free, label %found, label %latch
latch:
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, 3
  br i1 %again, label %loop, label %done
found:
  store i32 1, ptr %element
  ret void
done:
  ret void
}
