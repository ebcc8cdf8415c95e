; ARGS: --passes merge-branches
target triple = "spir64"

declare spir_func void @_Z7barrierj(i32) convergent

; The second test is poison where the first fails.
; CHECK-LABEL: @both(
; CHECK: [[C:%[0-9]+]] = select i1 %a, i1 %b, i1 false
; CHECK-NEXT: br i1 [[C]], label %load, label %end
; CHECK: phi i32 [ 0, %entry ], [ %v, %load ]
define i32 @both(ptr %p, i32 noundef %x) {
entry:
  %a = icmp ult i32 %x, 32
  br i1 %a, label %second, label %end
second:
  %bit = shl i32 1, %x
  %b = icmp ult i32 %bit, 9
  br i1 %b, label %load, label %end
load:
  %v = load i32, ptr %p
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ 0, %second ], [ %v, %load ]
  ret i32 %r
}

; `(a || b) && !c`
; CHECK-LABEL: @mixed(
; CHECK: select i1 %a, i1 true, i1 %b
; CHECK: br i1
; CHECK-NOT: br i1
; CHECK: ret i32
define i32 @mixed(ptr %p, i1 %a, i1 %b, i1 %c) {
entry:
  br i1 %a, label %third, label %second
second:
  br i1 %b, label %third, label %end
third:
  br i1 %c, label %end, label %store
store:
  %old = phi i32 [ 7, %third ]
  store i32 %old, ptr %p
  br label %end
end:
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @repeated(
; CHECK: br i1 %c
; CHECK-NOT: br i1
; CHECK: store i32 1
; CHECK-NEXT: store i32 2
; CHECK: call spir_func void @_Z7barrierj
define i32 @repeated(ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %first, label %again
first:
  store i32 1, ptr %p
  br label %again
again:
  br i1 %c, label %second, label %end
second:
  store i32 2, ptr %q
  br label %end
end:
  %r = phi i32 [ 3, %again ], [ 4, %second ]
  call spir_func void @_Z7barrierj(i32 1)
  ret i32 %r
}
