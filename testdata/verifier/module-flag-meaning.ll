; Flags that require others, and those that LLVM knows by name.
; ARGS: --passes none

!llvm.module.flags = !{!0, !1}
!0 = !{i32 3, !"needs", !{!"level", i32 1}}
!1 = !{i32 1, !"level", i32 1}

!llvm.module.flags = !{!2}
!2 = !{i32 3, !"needs", !{!"absent", i32 1}} ; error: invalid-metadata: is not set to the value

!llvm.module.flags = !{!3}
!3 = !{i32 3, !"needs", !{!"level", i32 2}} ; error: invalid-metadata: is not set to the value

!llvm.module.flags = !{!4}
!4 = !{i32 1, !"SemanticInterposition", !"yes"} ; error: invalid-metadata: an integer

!llvm.module.flags = !{!5}
!5 = !{i32 1, !"Linker Options", !{}} ; error: invalid-metadata: llvm.linker.options

!llvm.module.flags = !{!6}
!6 = !{i32 5, !"CG Profile", !{!{i32 1}}} ; error: invalid-metadata: two functions and a count
