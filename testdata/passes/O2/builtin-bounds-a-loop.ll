target triple = "spir64"

declare i32 @_Z3minii(i32, i32)

; The bound depends on the iteration, so the unroller has to fold it too: 0 + 1 + 2 + 3.
; CHECK-LABEL: @sum(
; CHECK-NOT: {{call|phi}}
; CHECK: ret i32 6
define i32 @sum() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %i
  %next = add i32 %i, 1
  %double = mul i32 %next, 2
  %bound = call i32 @_Z3minii(i32 %double, i32 4)
  %again = icmp slt i32 %next, %bound
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %more
}
