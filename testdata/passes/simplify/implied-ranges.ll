; ARGS: --passes simplify
; A branch on a comparison with a constant decides each later one that its interval settles.
declare void @use(i1)

; CHECK-LABEL: @across_signedness(
; CHECK: call void @use(i1 false)
; CHECK-NEXT: call void @use(i1 true)
; CHECK-NEXT: call void @use(i1 false)
; CHECK-NEXT: %open = icmp slt i32 %x, 9
define void @across_signedness(i32 %x) {
  %small = icmp ult i32 %x, 10
  br i1 %small, label %then, label %end
then:
  %negative = icmp slt i32 %x, 0
  call void @use(i1 %negative)
  %below = icmp slt i32 %x, 10
  call void @use(i1 %below)
  %ten = icmp eq i32 %x, 10
  call void @use(i1 %ten)
  %open = icmp slt i32 %x, 9
  call void @use(i1 %open)
  br label %end
end:
  ret void
}

; A negative number is large when it is read without sign.
; CHECK-LABEL: @wraps(
; CHECK: %open = icmp ult i32 %x, 10
define void @wraps(i32 %x) {
  %small = icmp slt i32 %x, 10
  br i1 %small, label %then, label %end
then:
  %open = icmp ult i32 %x, 10
  call void @use(i1 %open)
  br label %end
end:
  ret void
}
