; ARGS: --passes dce
target triple = "spir64"

; CHECK-LABEL: define {{.*}}@values(
; CHECK-NEXT: ret void
define void @values(ptr %p, i32 %x) {
  %a = alloca i32
  %v = load i32, ptr %p
  %d = udiv i32 %v, %x
  %s = call float @_Z3sinf(float 1.0)
  %r = call i32 @reads(ptr %p)
  ret void
}

; CHECK-LABEL: define {{.*}}@phi_cycle(
; CHECK: loop:
; CHECK-NEXT: br i1
define void @phi_cycle(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %done
done:
  ret void
}

define i32 @reads(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

declare float @_Z3sinf(float)
