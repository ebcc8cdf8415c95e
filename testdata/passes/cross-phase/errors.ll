; ARGS: --passes igc-crossphaseconstprop
define void @coarse(i32 %slot) {
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f16(half 1.0, i32 0)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 %slot) ; error: phase-slot: must be a 32-bit constant
  call void @llvm.genx.GenISA.PHASE.OUTPUT(float 1.0) ; error: builtin-signature: Unexpected function signature
  ret void
}

define void @pixel(i32 %slot) {
  %a = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 0) ; error: phase-type: written as `half` but read as `float`
  %b = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 %slot) ; error: phase-slot: must be a 32-bit constant
  %c = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 9) ; warning: phase-unwritten: slot 9
  ret void
}

declare void @llvm.genx.GenISA.PHASE.OUTPUT.f16(half, i32)
declare void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float, i32)
declare void @llvm.genx.GenISA.PHASE.OUTPUT(float)
declare float @llvm.genx.GenISA.PHASE.INPUT.f32(i32)

!igc.functions = !{!100, !101}
!100 = !{ptr @coarse, !{!{!"function_type", i32 0}}}
!101 = !{ptr @pixel, !{!{!"function_type", i32 0}}}
!coarse_phase = !{!0}
!pixel_phase = !{!1}
!0 = !{ptr @coarse}
!1 = !{ptr @pixel}
