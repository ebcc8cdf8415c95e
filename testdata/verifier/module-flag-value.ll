; A flag that is appended to must be a list.
; ARGS: --passes none

!llvm.module.flags = !{!0}
!0 = !{i32 5, !"list", i32 4} ; error: invalid-metadata: must be a node
