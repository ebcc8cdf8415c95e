; A call against the function type that it states, and against its callee.
; ARGS: --passes none

declare void @one(i32)
declare void @many(i32, ...)
declare i32 @number(i32)

define i32 @valid(i32 %x) {
  call void (i32, ...) @many(i32 1, double 2.0, ptr nonnull null) [ "any"(i32 %x), "any"() ]
  call void @one(i64 1) ; warning: callee-type-mismatch: has type `void (i32)`, but is called as `void (i64)`
  %r = musttail call i32 @number(i32 %x)
  ret i32 %r
}

define void @too_few() {
  call void (i32) @one() ; error: invalid-call: cannot take 0 arguments
  ret void
}

define void @too_many() {
  call void (i32) @one(i32 1, i32 2) ; error: invalid-call: cannot take 2 arguments
  ret void
}

define void @too_few_before_dots() {
  call void (i32, ...) @many() ; error: invalid-call: cannot take 0 arguments
  ret void
}

define void @argument_type() {
  call void (i32) @one(i64 1) ; error: invalid-call: argument 1 has type `i64`, not `i32`
  ret void
}

define void @token_argument(ptr %f) {
  call void %f(token none) ; error: invalid-call: only an intrinsic can take `token`
  ret void
}

define void @two_bundles() {
  call void @one(i32 1) [ "deopt"(), "deopt"() ] ; error: invalid-call: one "deopt" bundle
  ret void
}

define void @branching_function(ptr %f) {
  callbr void %f(i32 1) to label %a [] ; error: invalid-call: only call inline assembly
a:
  ret void
}

define i32 @result_dropped(i32 %x) {
  %r = musttail call i32 @number(i32 %x) ; error: invalid-call: followed by a `ret`
  ret i32 %x
}

define void @other_parameters() {
  musttail call void @one(i32 1) ; error: invalid-call: its caller's type
  ret void
}
