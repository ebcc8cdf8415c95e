; What some intrinsics ask beyond the shape of their types.
; ARGS: --passes none

define void @valid(ptr %p) {
  call float @llvm.experimental.constrained.fadd.f32(float 1.0, float 1.0, metadata !"round.upward", metadata !"fpexcept.ignore")
  call i1 @llvm.experimental.constrained.fcmp.f32(float 1.0, float 1.0, metadata !"ult", metadata !"fpexcept.strict")
  call half @llvm.fptrunc.round.f16.f32(float 1.0, metadata !"round.towardzero")
  call void @llvm.prefetch.p0(ptr %p, i32 1, i32 3, i32 1)
  call i32 @llvm.umul.fix.i32(i32 1, i32 1, i32 32)
  call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret void
}

define void @rounding(ptr %p) {
  call float @llvm.experimental.constrained.fadd.f32(float 1.0, float 1.0, metadata !"up", metadata !"fpexcept.ignore") ; error: invalid-intrinsic: round.upward
  ret void
}

define void @exceptions(ptr %p) {
  call float @llvm.experimental.constrained.fadd.f32(float 1.0, float 1.0, metadata !"round.upward", metadata !"ignore") ; error: invalid-intrinsic: fpexcept.ignore
  ret void
}

define void @predicate(ptr %p) {
  call i1 @llvm.experimental.constrained.fcmp.f32(float 1.0, float 1.0, metadata !"true", metadata !"fpexcept.strict") ; error: invalid-intrinsic: oeq
  ret void
}

define void @dynamic(ptr %p) {
  call half @llvm.fptrunc.round.f16.f32(float 1.0, metadata !"round.dynamic") ; error: invalid-intrinsic: one of: round.tonearest
  ret void
}

define void @locality(ptr %p) {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 4, i32 0) ; error: invalid-intrinsic: from 0 to 3
  ret void
}

define void @class(ptr %p) {
  call i1 @llvm.is.fpclass.f32(float 1.0, i32 1024) ; error: invalid-intrinsic: from 0 to 1023
  ret void
}

define void @scale(ptr %p) {
  call i32 @llvm.smul.fix.i32(i32 1, i32 1, i32 32) ; error: invalid-intrinsic: from 0 to 31
  ret void
}

define void @mask(ptr %p) {
  call i32 @llvm.ptrmask.i32.i32(i32 1, i32 1) ; error: invalid-intrinsic: needs a pointer
  ret void
}

define void @order(ptr %p) {
  call i1 @llvm.scmp.i1.i32(i32 1, i32 1) ; error: invalid-intrinsic: 2 bits or more
  ret void
}

define void @lanes(ptr %p) {
  call <2 x i32> @llvm.lround.v2i32.f32(float 1.0) ; error: invalid-intrinsic: for each lane
  ret void
}

define void @sum(ptr %p) {
  call float @llvm.vector.reduce.add.v2f32(<2 x float> poison) ; error: invalid-intrinsic: needs integers
  ret void
}

define void @most(ptr %p) {
  call i32 @llvm.vector.reduce.fmax.v2i32(<2 x i32> poison) ; error: invalid-intrinsic: needs floats
  ret void
}

define void @index(ptr %p) {
  call i64 @llvm.amdgcn.workitem.id.x() ; error: invalid-intrinsic: cannot have type
  ret void
}
