; Some attributes of a call depend on what it calls.
; ARGS: --passes none

declare void @plain(ptr)
declare void @safe() speculatable
define void @valid() {
  call void @safe() speculatable
  call float @llvm.fabs.f32(float 1.0) speculatable
  ret void
}

define void @direct() {
  call void @plain(ptr null) speculatable ; error: invalid-attribute: `@plain` is not
  ret void
}

define void @indirect(ptr %f) {
  call void %f() speculatable ; error: invalid-attribute: only a call of a `speculatable` function
  ret void
}

define void @element() {
  call void @plain(ptr elementtype(i32) null) ; error: invalid-attribute: only to intrinsics and inline assembly
  ret void
}

attributes #0 = { align=4 }
define void @aligned() {
  call void @safe() #0 ; error: invalid-attribute: does not apply to a call
  ret void
}

define void @copied(ptr byval(i32) %p) {
  musttail call void @plain(ptr %p) ; error: invalid-call: as its caller got them
  ret void
}

define void @assembly() {
  musttail call void asm "", ""() ; error: invalid-call: cannot be `musttail`
  ret void
}

define void @tied() {
  call i32 asm "", "=r,0,0"(i32 1, i32 1) ; error: invalid-call: not a valid constraint
  ret void
}
