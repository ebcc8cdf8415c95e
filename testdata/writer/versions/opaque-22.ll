; ARGS: --passes none --no-lints --llvm-version 22
; LLVM: 22
; NOT-RUN @handles @no_event: the null event has other bits as a target type
target triple = "spir64"

; CHECK: %struct.list = type { i32, ptr }
%struct.list = type { i32, %struct.list* }
%opencl.image2d_wo_t = type opaque
%opencl.clk_event_t = type opaque

; CHECK: @bytes = alias i8, ptr @word
@word = global i32 1
@bytes = alias i8, bitcast (i32* @word to i8*)

; CHECK-LABEL: @whole(
; CHECK-NEXT: %v = alloca
; CHECK-NEXT: call void @llvm.lifetime.start.p0(ptr %v)
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr %v, ptr @word, i64 4, i1 false)
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr %v, ptr @word, i64 4, i1 false)
define i32 @whole() {
  %v = alloca i32
  %raw = bitcast i32* %v to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %raw)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %raw, i8* bitcast (i32* @word to i8*), i64 4, i1 false)
  call void @llvm.memcpy.p0i32.p0i32.i64(i32* %v, i32* @word, i64 4, i1 false)
  %x = load i32, i32* %v
  call void @llvm.lifetime.end.p0i8(i64 -1, i8* %raw)
  ret i32 %x
}

; LLVM 22 has no marker for a part of a variable, and the other is wrong without it.
; CHECK-LABEL: @part(
; CHECK-NOT: lifetime
; CHECK: ret void
define void @part() {
  %v = alloca i32
  %raw = bitcast i32* %v to i8*
  call void @llvm.lifetime.start.p0i8(i64 2, i8* %raw)
  call void @llvm.lifetime.end.p0i8(i64 4, i8* %raw)
  ret void
}

; CHECK: define target("spirv.DeviceEvent") @handles(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 1) noundef %image)
; CHECK-NEXT: ret target("spirv.DeviceEvent") zeroinitializer
define %opencl.clk_event_t* @handles(%opencl.image2d_wo_t addrspace(1)* noundef nocapture readnone %image) {
  ret %opencl.clk_event_t* inttoptr (i64 -1 to %opencl.clk_event_t*)
}

; CHECK-LABEL: @no_event(
; CHECK-NEXT: ret target("spirv.DeviceEvent") zeroinitializer
define %opencl.clk_event_t* @no_event() {
  %none = inttoptr i64 -1 to %opencl.clk_event_t*
  ret %opencl.clk_event_t* %none
}

; CHECK: declare void @llvm.memcpy.p0.p0.i64(
; CHECK-NOT: @llvm.memcpy
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)
declare void @llvm.memcpy.p0i32.p0i32.i64(i32*, i32*, i64, i1)
declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare void @llvm.lifetime.end.p0i8(i64, i8*)
