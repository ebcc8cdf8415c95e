; The attachments of functions and variables.
; ARGS: --passes none

@a = global i32 0
@b = global i32 0, !associated !{ptr @a}
@c = external global i32, !absolute_symbol !{i64 -1, i64 -1}
@d = external global i32, !absolute_symbol !0
declare !kcfi_type !{i32 1} void @typed()
!0 = distinct !{i64 0, i64 8}

@number = global i32 0, !associated !{i32 1} ; error: invalid-metadata: another global

@own = global i32 0, !associated !1 ; error: invalid-metadata: another global
!1 = !{ptr @own}

@kept = global i32 0, !implicit.ref !{} ; error: invalid-metadata: another global

@empty = external global i32, !absolute_symbol !{i64 0, i64 0} ; error: invalid-metadata: ranges

declare !kcfi_type !{i64 1} void @wide() ; error: invalid-metadata: one `i32`

define void @twice() !kcfi_type !{i32 1} !kcfi_type !{i32 1} { ; error: invalid-metadata: at most
  ret void
}
