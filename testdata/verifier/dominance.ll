; A definition dominates its uses, except in unreachable code.
; ARGS: --passes none

declare i32 @may_throw()
declare i32 @personality(...)

define i32 @valid() personality ptr @personality {
entry:
  %x = invoke i32 @may_throw() to label %first unwind label %pad
second:
  ret i32 %y
first:
  %same = phi i32 [ %x, %entry ], [ %x, %first ]
  %y = add i32 %x, 1
  br i1 poison, label %first, label %second
pad:
  %e = landingpad i32 cleanup
  ret i32 0
dead:
  %self = add i32 %self, %later
  %later = add i32 %y, %x
  br label %dead
}

define void @later() {
  %a = add i32 %b, 1 ; error: undominated-use: `%b` is not defined on every path
  %b = add i32 1, 1
  ret void
}

define void @itself() {
  %a = add i32 %a, 1 ; error: undominated-use: only a phi may use its own value
  ret void
}

define i32 @one_arm(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %x = add i32 1, 2
  br label %b
b:
  ret i32 %x ; error: undominated-use: `%x`
}

define void @wrong_edge(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %x = add i32 1, 2
  br label %b
b:
  %r = phi i32 [ %x, %entry ], [ %x, %a ] ; error: undominated-use: the edge from `%entry`
  ret void
}

define i32 @from_dead_code() {
  br label %a
dead:
  %x = add i32 1, 2
  br label %a
a:
  ret i32 %x ; error: undominated-use: `%x`
}

define i32 @after_unwinding() personality ptr @personality {
entry:
  %x = invoke i32 @may_throw() to label %done unwind label %pad
pad:
  %e = landingpad i32 cleanup
  ret i32 %x ; error: undominated-use: `%x`
done:
  ret i32 %x
}

define void @phi_after_unwinding() personality ptr @personality {
entry:
  %x = invoke i32 @may_throw() to label %done unwind label %pad
pad:
  %r = phi i32 [ %x, %entry ] ; error: undominated-use: `%x`
  %e = landingpad i32 cleanup
  ret void
done:
  ret void
}

define i32 @after_joining() personality ptr @personality {
entry:
  %x = invoke i32 @may_throw() to label %done unwind label %pad
pad:
  %e = landingpad i32 cleanup
  br label %done
done:
  ret i32 %x ; error: undominated-use: `%x`
}
