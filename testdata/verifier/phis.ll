; A phi has one entry for each incoming edge.
; ARGS: --passes none

define void @valid(i32 %x) {
entry:
  switch i32 %x, label %loop [ i32 0, label %loop ]
loop:
  %a = phi i32 [ %a, %loop ], [ 0, %entry ], [ %b, %dead ], [ 0, %entry ]
  %b = phi i32 [ 1, %entry ], [ 1, %entry ], [ %a, %loop ], [ %none, %dead ]
  br label %loop
dead:
  %none = phi i32
  br label %loop
}

define void @not_at_the_top(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %x = add i32 1, 2
  %r = phi i32 [ 0, %entry ], [ 1, %a ] ; error: invalid-phi: at the top
  ret void
}

define void @missing_entry(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %r = phi i32 [ 0, %entry ] ; error: invalid-phi: lacks an entry for `%a`
  %fine = phi i32 [ 0, %entry ], [ 1, %a ]
  ret void
}

define void @no_such_edge(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %r = phi i32 [ 0, %entry ], [ 1, %b ] ; error: invalid-phi: `%b` does not branch here
  ret void
}

define void @entry_twice(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %r = phi i32 [ 0, %a ], [ 0, %a ] ; error: invalid-phi: more entries for `%a`
  ret void
}

define void @two_edges_one_entry(i1 %0) {
  br i1 %0, label %2, label %2
2:
  %3 = phi i32 [ 0, %1 ] ; error: invalid-phi: lacks an entry for `%1`
  ret void
}

define void @two_edges_two_values(i1 %c) {
entry:
  br i1 %c, label %a, label %a
a:
  %r = phi i32 [ 0, %entry ], [ 1, %entry ] ; error: invalid-phi: different values for `%entry`
  ret void
}

define void @dead_edge() {
entry:
  br label %a
dead:
  br label %a
a:
  %r = phi i32 [ 0, %entry ] ; error: invalid-phi: lacks an entry for `%dead`
  ret void
}

define void @of_tokens() {
entry:
  br label %a
a:
  %r = phi token [ none, %entry ] ; error: type-mismatch: cannot work on `token`
  ret void
}
