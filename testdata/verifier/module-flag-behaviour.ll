; A module flag has three parts and its own name.
; ARGS: --passes none

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 9, !"a", i32 0} ; error: invalid-metadata: from 1 to 8
