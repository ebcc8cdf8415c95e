; ARGS: --emit spv -O0
; OpenCL.std takes only whole vectors. They are made without OpCompositeConstruct, on which older
; versions of the Khronos translator crash.
target triple = "spir64"

; CHECK: [[FIRST:%.+]] = OpCompositeInsert <3 x i32> %n undef:<3 x i32> 0
; CHECK-NEXT: [[ALL:%.+]] = OpVectorShuffle <3 x i32> [[FIRST]] [[FIRST]] 0 0 0
; CHECK-NEXT: OpExtInst <3 x f32> ldexp %x [[ALL]]
define spir_func <3 x float> @scale(<3 x float> %x, i32 %n) {
  %r = call spir_func <3 x float> @_Z5ldexpDv3_fi(<3 x float> %x, i32 %n)
  ret <3 x float> %r
}

declare spir_func <3 x float> @_Z5ldexpDv3_fi(<3 x float>, i32)
