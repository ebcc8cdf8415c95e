; Each intrinsic that belongs to no target has the type that some LLVM from 14 to 22 gives it.
; ARGS: --passes none

declare <2 x float> @llvm.masked.load.v2f32.p0(ptr, i32, <2 x i1>, <2 x float>)
declare i64 @llvm.objectsize.i64.p0(ptr, i1)
define void @valid(ptr %p) {
  %1 = call <2 x float> @llvm.masked.load.v2f32.p0(ptr %p, i32 4, <2 x i1> poison, <2 x float> poison)
  %2 = call <2 x i8> @llvm.masked.gather.v2i8.v2p1(<2 x ptr addrspace(1)> poison, <2 x i1> poison, <2 x i8> poison)
  %3 = call float @llvm.vector.reduce.fadd.v2f32(float 0.0, <2 x float> %1)
  %4 = call { float, i32 } @llvm.frexp.f32.i32(float %3)
  %5 = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false)
  %6 = call i32 @llvm.amdgcn.workitem.id.x()
  call void (...) @llvm.fake.use(i64 %5)
  ret void
}

define void @no_arguments() {
  call void @llvm.masked.gather.v4i32.v4p4() ; error: invalid-intrinsic: cannot have type
  ret void
}

define void @short_mask() {
  call void @llvm.masked.store.v4i8.p0(<4 x i8> poison, ptr poison, <2 x i1> poison) ; error: invalid-intrinsic: V.mask has an `i1` for each lane of V
  ret void
}

define void @no_pointers() {
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> poison, <2 x i64> poison, <2 x i1> poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

define void @other_lane() {
  call i64 @llvm.vector.reduce.add.v2i32(<2 x i32> poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

define void @one_result() {
  call float @llvm.frexp.f32.i32(float poison) ; error: invalid-intrinsic: cannot have type
  ret void
}

define void @not_variadic() {
  call void @llvm.localescape() ; error: invalid-intrinsic: cannot have type
  ret void
}

define void @variable_mask(i32 %mask) {
  call i1 @llvm.is.fpclass.f32(float poison, i32 %mask) ; error: invalid-intrinsic: argument 2
  ret void
}

declare void @llvm.vendor.thing()
@address = global ptr @llvm.vendor.thing ; error: invalid-intrinsic: can only be called

define void @invoked() personality ptr null {
  invoke void @llvm.sideeffect() to label %done unwind label %pad ; error: invalid-call: needs a plain `call`
pad:
  landingpad i32 cleanup
  ret void
done:
  ret void
}

declare void @llvm.amdgcn.s.sleep(i32 immarg)
define void @declared_constant(i32 %time) {
  call void @llvm.amdgcn.s.sleep(i32 %time) ; error: invalid-intrinsic: argument 1
  ret void
}
