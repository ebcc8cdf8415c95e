; Needs a phi of pointers for the one call, and `memcpy` for the other.
; ARGS: --passes inline
define ptr @choose(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %first, label %second
first:
  ret ptr %p
second:
  ret ptr %q
}

define i32 @peek(ptr byval(i32) align 4 %copy) {
  %value = load i32, ptr %copy
  ret i32 %value
}

; CHECK-LABEL: @f(
; CHECK: phi ptr
; CHECK: call void @llvm.memcpy
define i32 @f(i1 %c, ptr %p, ptr %q) {
  %chosen = call ptr @choose(i1 %c, ptr %p, ptr %q)
  %value = call i32 @peek(ptr byval(i32) align 4 %chosen)
  ret i32 %value
}
