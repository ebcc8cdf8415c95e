; The shapes of `!tbaa` and `!prof`.
; ARGS: --passes none

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!"pair", !1, i64 0, !2, i64 4}

define void @f(i1 %c, ptr %p) {
  load float, ptr %p, !tbaa !{!3, !2, i64 4}
  load i32, ptr %p, !tbaa !1
  select i1 %c, i8 1, i8 2, !prof !{!"branch_weights", !"expected", i32 1, i32 9}
  ret void
}

define void @f0(i1 %c, ptr %p) {
  load i32, ptr %p, !tbaa !{!3, !1, i64 4} ; error: invalid-metadata: `!tbaa` must hold
  ret void
}

define void @f1(i1 %c, ptr %p) {
  load i32, ptr %p, !tbaa !{!3, !3, i64 0} ; error: invalid-metadata: `!tbaa` must hold
  ret void
}

define void @f2(i1 %c, ptr %p) {
  load i32, ptr %p, !tbaa !{!1, !1, i64 0, i64 2} ; error: invalid-metadata: `!tbaa` must hold
  ret void
}

define void @f3(i1 %c, ptr %p) {
  load i32, ptr %p, !tbaa !0 ; error: invalid-metadata: `!tbaa` must hold
  ret void
}

define void @f4(i1 %c, ptr %p) {
  select i1 %c, i8 1, i8 2, !prof !{!"branch_weights", i32 1} ; error: invalid-metadata: 2 integer weights
  ret void
}

define void @f5(i1 %c, ptr %p) {
  load i32, ptr %p, !prof !{!"branch_weights", i32 1} ; error: invalid-metadata: cannot have branch weights
  ret void
}

define void @f6(i1 %c, ptr %p) {
  select i1 %c, i8 1, i8 2, !prof !{} ; error: invalid-metadata: a name and values
  ret void
}

define void @f7(i1 %c, ptr %p) {
  select i1 %c, i8 1, i8 2, !prof !{!"odd", i32 1} ; error: invalid-metadata: of the kind
  ret void
}

define void @narrow(ptr %p) {
  load i32, ptr %p, !tbaa !{!1, !1, i32 0} ; error: invalid-metadata: `!tbaa` must hold
  ret void
}
