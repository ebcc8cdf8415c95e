; Like LLVM 22, read typed pointers that do not fit as opaque ones.
; ARGS: --passes none

declare void @callee(i8*)

define void @f(i32* %p) { ; CHECK: @f(ptr %p)
  call void @callee(i32* %p) ; CHECK-NEXT: ptr %p
  ret void
}
