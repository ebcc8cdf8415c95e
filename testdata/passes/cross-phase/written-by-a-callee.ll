; ARGS: --passes igc-crossphaseconstprop
; NOT-RUN: the pass changes what one phase hands to the next, and the interpreter runs one function
; The callee may have other callers, so its write stays.
; CHECK: OUTPUT.f32(float 2.000000e+00, i32 0)
; CHECK: call void @sink(float 2.000000e+00)
define void @coarse() {
  call void @callee()
  ret void
}

define void @callee() {
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 2.0, i32 0)
  ret void
}

define void @pixel() {
  %s0 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 0)
  call void @sink(float %s0)
  ret void
}

declare void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float, i32)
declare float @llvm.genx.GenISA.PHASE.INPUT.f32(i32)
declare void @sink(float)

!igc.functions = !{!100, !101}
!100 = !{ptr @coarse, !{!{!"function_type", i32 0}}}
!101 = !{ptr @pixel, !{!{!"function_type", i32 0}}}
!coarse_phase = !{!0}
!pixel_phase = !{!1}
!0 = !{ptr @coarse}
!1 = !{ptr @pixel}
