; ARGS: --passes igc-crossphaseconstprop
define void @both() { ; error: phase-overlap: both the coarse phase and the pixel phase
  ret void
}

!igc.functions = !{!100}
!100 = !{ptr @both, !{!{!"function_type", i32 0}}}
!coarse_phase = !{!0}
!pixel_phase = !{!0}
!0 = !{ptr @both}
