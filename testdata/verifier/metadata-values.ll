; The numbers in metadata that passes may read.
; ARGS: --passes none

define void @apart() {
  load i8, ptr null, !range !0
  ret void
}
!0 = !{i8 -9, i8 -5, i8 0, i8 2, i8 5, i8 -100}

define void @wraps() {
  load i8, ptr null, !range !1
  ret void
}
!1 = !{i8 9, i8 -3}

define void @constant() {
  load i8, ptr null, !tbaa !2
  ret void
}
!2 = !{!3, !3, i64 0, i1 true}
!3 = !{!"char", !4}
!4 = !{!"root"}

define void @falling() {
  load i8, ptr null, !range !5 ; error: invalid-metadata: in order and apart
  ret void
}
!5 = !{i8 5, i8 9, i8 0, i8 2}

define void @touching() {
  load i8, ptr null, !range !6 ; error: invalid-metadata: in order and apart
  ret void
}
!6 = !{i8 0, i8 2, i8 2, i8 4}

define void @touching_round() {
  load i8, ptr null, !range !7 ; error: invalid-metadata: in order and apart
  ret void
}
!7 = !{i8 0, i8 2, i8 5, i8 0}

define void @exact() {
  fdiv float 1.0, 3.0, !fpmath !8 ; error: invalid-metadata: above 0
  ret void
}
!8 = !{float 0.0}

define void @huge() {
  load ptr, ptr null, !align !9 ; error: invalid-metadata: up to 2^32
  ret void
}
!9 = !{i64 8589934592}

define void @group() {
  add i8 1, 1, !invariant.group !10 ; error: invalid-metadata: does not apply
  ret void
}
!10 = !{}

!llvm.commandline = !{!11}
!11 = !{i32 1} ; error: invalid-metadata: is one string

!llvm.module.flags = !{!12}
!12 = !{i32 8, !"least", i32 -1} ; error: invalid-metadata: not negative
