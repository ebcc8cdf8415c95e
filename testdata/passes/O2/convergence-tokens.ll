; Inlining `helper` would take the loop's token out of its header, and `bare` has a call without one.
; ARGS: -O2
; CHECK-LABEL: define i32 @f(
; CHECK: call i32 @bare(
; CHECK: head:
; CHECK-NEXT: phi
; CHECK-NEXT: call i32 @helper(
; CHECK-NEXT: convergence.loop()

declare i32 @op(i32) convergent
declare void @effect()

define i32 @f(i32 %x) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  %first = call i32 @bare(i32 %x)
  br label %head
head:
  %i = phi i32 [ %first, %entry ], [ %next, %head ]
  %next = call i32 @helper(i32 %i)
  %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  %result = call i32 @op(i32 %next) [ "convergencectrl"(token %inner) ]
  %again = icmp slt i32 %result, %x
  br i1 %again, label %head, label %exit
exit:
  ret i32 %next
}

define internal i32 @helper(i32 %x) {
  %is = icmp eq i32 %x, 3
  br i1 %is, label %then, label %end
then:
  call void @effect()
  br label %end
end:
  ret i32 %x
}

define internal i32 @bare(i32 %x) {
  %y = call i32 @op(i32 %x)
  ret i32 %y
}
