; ARGS: --passes igc-crossphaseconstprop
; 0 differs by branch, 1 is also written a variable, 2 a vector, 3 is conditional, 4 is changed by
; a callee, 5 by a function that may be called through a pointer, and 6 differs in a zero's sign.
; UNCHANGED
@table = constant ptr @indirect

define void @coarse(i1 %c, float %v) {
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 1)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float %v, i32 1)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 2)
  call void @llvm.genx.GenISA.PHASE.OUTPUTVEC.v2f32(<2 x float> zeroinitializer, i32 2)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 4)
  call void @callee()
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 5)
  %f = load ptr, ptr @table
  call void %f()
  br i1 %c, label %left, label %right
left:
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 0)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 3)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 0.0, i32 6)
  ret void
right:
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 2.0, i32 0)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float -0.0, i32 6)
  ret void
}

define void @callee() {
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 2.0, i32 4)
  ret void
}

define void @indirect() {
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 2.0, i32 5)
  ret void
}

define void @pixel() {
  %s0 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 0)
  %s1 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 1)
  %s2 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 2)
  %s3 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 3)
  %s4 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 4)
  %s5 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 5)
  %s6 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 6)
  call void @sink(float %s0, float %s1, float %s2, float %s3, float %s4, float %s5, float %s6)
  ret void
}

declare void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float, i32)
declare void @llvm.genx.GenISA.PHASE.OUTPUTVEC.v2f32(<2 x float>, i32)
declare float @llvm.genx.GenISA.PHASE.INPUT.f32(i32)
declare void @sink(float, float, float, float, float, float, float)

!igc.functions = !{!100, !101}
!100 = !{ptr @coarse, !{!{!"function_type", i32 0}}}
!101 = !{ptr @pixel, !{!{!"function_type", i32 0}}}
!coarse_phase = !{!0}
!pixel_phase = !{!1}
!0 = !{ptr @coarse}
!1 = !{ptr @pixel}
