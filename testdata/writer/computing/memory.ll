; ARGS: --emit spv -O0
; NOT-RUN @halves @hints @spaces: the interpreter lacks these functions
target triple = "spir64"

; CHECK-LABEL: @vectors = OpFunction
; CHECK: %v = OpExtInst <3 x i16> vloadn 1:i64 %p 3
; CHECK-NEXT: OpExtInst void vstoren %v 2:i64 %p
define spir_func void @vectors(i16 addrspace(1)* %p) {
  %v = call spir_func <3 x i16> @_Z6vload3mPU3AS1Ks(i64 1, i16 addrspace(1)* %p)
  call spir_func void @_Z7vstore3Dv3_smPU3AS1s(<3 x i16> %v, i64 2, i16 addrspace(1)* %p)
  ret void
}

; A single aligned half is a plain one.
; CHECK-LABEL: @halves = OpFunction
; CHECK: %packed = OpExtInst <3 x f32> vload_halfn 1:i64 %p 3
; CHECK-NEXT: %aligned = OpExtInst <3 x f32> vloada_halfn 1:i64 %p 3
; CHECK-NEXT: %one = OpExtInst f32 vload_half 1:i64 %p
; CHECK-NEXT: OpExtInst void vstorea_halfn_r %packed 2:i64 %p 3
; CHECK-NEXT: OpExtInst void vstore_halfn %aligned 3:i64 %p
; CHECK-NEXT: OpExtInst void vstore_half_r %one 4:i64 %p 1
; BACK: @_Z12vloada_half3mPU3AS1KDh(i64 1,
; BACK: @_Z17vstorea_half3_rtnDv3_fmPU3AS1Dh(
define spir_func void @halves(half addrspace(1)* %p) {
  %packed = call spir_func <3 x float> @_Z11vload_half3mPU3AS1KDh(i64 1, half addrspace(1)* %p)
  %aligned = call spir_func <3 x float> @_Z12vloada_half3mPU3AS1KDh(i64 1, half addrspace(1)* %p)
  %one = call spir_func float @_Z11vloada_halfmPU3AS1KDh(i64 1, half addrspace(1)* %p)
  call spir_func void @_Z17vstorea_half3_rtnDv3_fmPU3AS1Dh(<3 x float> %packed, i64 2, half addrspace(1)* %p)
  call spir_func void @_Z12vstore_half3Dv3_fmPU3AS1Dh(<3 x float> %aligned, i64 3, half addrspace(1)* %p)
  call spir_func void @_Z16vstorea_half_rtzfmPU3AS1Dh(float %one, i64 4, half addrspace(1)* %p)
  ret void
}

; CHECK-LABEL: @second_result = OpFunction
; CHECK: [[INTS:%.+]] = OpBitcast ptr<Function, <2 x i32>> %p
; CHECK: OpExtInst <2 x f32> frexp %x [[INTS]]
define spir_func <2 x float> @second_result(<2 x float> %x, i8* %p) {
  %r = call spir_func <2 x float> @_Z5frexpDv2_fPDv2_i(<2 x float> %x, i8* %p)
  ret <2 x float> %r
}

; The name tells what the count is of.
; CHECK-LABEL: @hints = OpFunction
; CHECK: [[VECTORS:%.+]] = OpBitcast ptr<CrossWorkgroup, <4 x f32>> %p
; CHECK-NEXT: OpExtInst void prefetch [[VECTORS]] 8:i64
; CHECK-NEXT: OpReturn
define spir_func void @hints(i8 addrspace(1)* %p) {
  call spir_func void @_Z8prefetchPU3AS1KDv4_fm(i8 addrspace(1)* %p, i64 8)
  call void @llvm.prefetch.p1i8(i8 addrspace(1)* %p, i32 0, i32 3, i32 1)
  ret void
}

; CHECK-LABEL: @spaces = OpFunction
; CHECK: OpGenericCastToPtrExplicit ptr<Workgroup, i8> %p Workgroup
; CHECK-NEXT: [[SEMANTICS:%.+]] = OpGenericPtrMemSemantics i32 %p
; CHECK-NEXT: OpShiftRightLogical i32 [[SEMANTICS]] 8:i32
; BACK: @__to_local(
; BACK: @_Z9get_fencePU3AS4Kv(
define spir_func i32 @spaces(i8 addrspace(4)* %p) {
  %local = call spir_func i8 addrspace(3)* @__to_local(i8 addrspace(4)* %p)
  %flags = call spir_func i32 @_Z9get_fencePU3AS4v(i8 addrspace(4)* %p)
  ret i32 %flags
}

declare spir_func <3 x i16> @_Z6vload3mPU3AS1Ks(i64, i16 addrspace(1)*)
declare spir_func void @_Z7vstore3Dv3_smPU3AS1s(<3 x i16>, i64, i16 addrspace(1)*)
declare spir_func <3 x float> @_Z11vload_half3mPU3AS1KDh(i64, half addrspace(1)*)
declare spir_func <3 x float> @_Z12vloada_half3mPU3AS1KDh(i64, half addrspace(1)*)
declare spir_func float @_Z11vloada_halfmPU3AS1KDh(i64, half addrspace(1)*)
declare spir_func void @_Z17vstorea_half3_rtnDv3_fmPU3AS1Dh(<3 x float>, i64, half addrspace(1)*)
declare spir_func void @_Z12vstore_half3Dv3_fmPU3AS1Dh(<3 x float>, i64, half addrspace(1)*)
declare spir_func void @_Z16vstorea_half_rtzfmPU3AS1Dh(float, i64, half addrspace(1)*)
declare spir_func <2 x float> @_Z5frexpDv2_fPDv2_i(<2 x float>, i8*)
declare spir_func void @_Z8prefetchPU3AS1KDv4_fm(i8 addrspace(1)*, i64)
declare void @llvm.prefetch.p1i8(i8 addrspace(1)*, i32, i32, i32)
declare spir_func i8 addrspace(3)* @__to_local(i8 addrspace(4)*)
declare spir_func i32 @_Z9get_fencePU3AS4v(i8 addrspace(4)*)
