; ARGS: --passes simplify
; The byte may be 7. The loads with `!range` then give poison, but the last one gives 7.
; CHECK-LABEL: @poison(
; CHECK: [[LAST:%.*]] = load i8, ptr %p{{$}}
; CHECK-NEXT: ret i8 [[LAST]]
define i8 @poison(i1 %c, ptr %p, ptr noalias %q) {
entry:
  br i1 %c, label %reads, label %writes
reads:
  %x = load i8, ptr %p, !range !0
  store volatile i8 %x, ptr %q
  br label %join
writes:
  store i8 1, ptr %p
  br label %join
join:
  %y = load i8, ptr %p, !range !0
  store volatile i8 %y, ptr %q
  %z = load i8, ptr %p
  ret i8 %z
}

; With `!noundef` it cannot be 7.
; CHECK-LABEL: @defined(
; CHECK: ret i8 %x
define i8 @defined(ptr %p) {
  %x = load i8, ptr %p, !range !0, !noundef !{}
  %y = load i8, ptr %p
  ret i8 %y
}

!0 = !{i8 0, i8 2}
