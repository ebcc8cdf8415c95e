; Attachments whose nodes are distinct or cyclic, so that only the module can check them.
; ARGS: --passes none

!0 = distinct !{!0}
!1 = !{!"int", !0, i64 0}
!2 = distinct !{!"pair", !1, i64 0, !1, i64 4}
!3 = !{!0, i64 4, !"int"}
!4 = !{!0, i64 8, !"pair", !3, i64 0, i64 4, !3, i64 4, i64 4}
!5 = !{!"int", !0, i64 0}

define void @valid(ptr %p) {
  load i32, ptr %p, !tbaa !6
  load i32, ptr %p, !tbaa !7
  load i32, ptr %p, !range !8
  ret void
}
!6 = !{!2, !5, i64 4}
!7 = !{!4, !3, i64 4, i64 4}
!8 = distinct !{i32 0, i32 2}

define void @own_parent(ptr %p) {
  load i32, ptr %p, !tbaa !10 ; error: invalid-metadata: `!tbaa` must hold
  ret void
}
!10 = !{!11, !11, i64 0}
!11 = !{!"int", !11, i64 0}

define void @own_field(ptr %p) {
  load i32, ptr %p, !tbaa !12 ; error: invalid-metadata: `!tbaa` must hold
  ret void
}
!12 = !{!13, !1, i64 0}
!13 = !{!"s", !13, i64 0, !1, i64 4}

define void @own_base(ptr %p) {
  load i32, ptr %p, !tbaa !14 ; error: invalid-metadata: `!tbaa` must hold
  ret void
}
!14 = !{!14, !1, i64 0}

define void @between_fields(ptr %p) {
  load i32, ptr %p, !tbaa !15 ; error: invalid-metadata: `!tbaa` must hold
  ret void
}
!15 = !{!2, !1, i64 2}

define void @narrow_parent(ptr %p) {
  load i32, ptr %p, !tbaa !16 ; error: invalid-metadata: `!tbaa` must hold
  ret void
}
!16 = !{!17, !17, i64 0}
!17 = !{!"int", !18, i64 0}
!18 = !{!"char", !0, i16 0}

define void @no_size(ptr %p) {
  load i32, ptr %p, !tbaa !19 ; error: invalid-metadata: `!tbaa` must hold
  ret void
}
!19 = !{!4, !3, i64 4}

define void @between_sized_fields(ptr %p) {
  load i32, ptr %p, !tbaa !20 ; error: invalid-metadata: `!tbaa` must hold
  ret void
}
!20 = !{!4, !3, i64 2, i64 4}

define void @no_tuple(ptr %p) {
  load i32, ptr %p, !tbaa !21 ; error: invalid-metadata: must be a tuple
  ret void
}
!21 = !DIFile(filename: "a", directory: "b")

define void @other_type(ptr %p) {
  load i8, ptr %p, !range !8 ; error: invalid-metadata: `!range` must hold
  ret void
}

define void @no_weights(ptr %p) {
  select i1 true, i8 1, i8 2, !prof !22 ; error: invalid-metadata: 2 integer weights
  ret void
}
!22 = distinct !{!"branch_weights", i32 1}

!constant = !{!23}
!23 = !{i32 bitcast (i64 1 to i32)} ; error: invalid-cast:

!llvm.errno.tbaa = !{!24}
!24 = !{!1, !0, i64 0} ; error: invalid-metadata: is a `!tbaa` tag
