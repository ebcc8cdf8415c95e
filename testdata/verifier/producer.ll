; Each entry of `!llvm.ident` is one string.
; ARGS: --passes none

!llvm.ident = !{!0}
!0 = !{i32 1} ; error: invalid-metadata: one string
