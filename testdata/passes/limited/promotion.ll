; Needs a phi of aggregates.
; ARGS: --passes licm
; CHECK: phi [2 x i32]
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load [2 x i32], ptr %p
  %new = insertvalue [2 x i32] %old, i32 %i, 1
  store [2 x i32] %new, ptr %p
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, 3
  br i1 %again, label %loop, label %done
done:
  ret void
}
