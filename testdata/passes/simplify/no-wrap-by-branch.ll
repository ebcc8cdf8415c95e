; ARGS: --passes simplify

; CHECK-LABEL: @f(
; CHECK: add nuw i8 %x, 56
; CHECK: add i8 %x, 57
define void @f(i8 %x) {
entry:
  %is.small = icmp ult i8 %x, 200
  br i1 %is.small, label %then, label %done
then:
  %fits = add i8 %x, 56
  %may.wrap = add i8 %x, 57
  call void @use(i8 %fits, i8 %may.wrap)
  br label %done
done:
  ret void
}

declare void @use(i8, i8)
