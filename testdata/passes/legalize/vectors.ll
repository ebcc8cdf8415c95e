; ARGS: --passes legalize
; CHECK-NOT: {{<(1|5|6|32) x|x ptr>}}
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

define spir_func <4 x i32> @shuffles(<4 x i32> %a, <2 x i32> %b) {
  %long = shufflevector <2 x i32> %b, <2 x i32> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
  %six = shufflevector <4 x i32> %a, <4 x i32> %long, <6 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5>
  %sum = add nsw <6 x i32> %six, <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6>
  %r = shufflevector <6 x i32> %sum, <6 x i32> zeroinitializer, <4 x i32> <i32 5, i32 poison, i32 7, i32 0>
  ret <4 x i32> %r
}

define spir_func i32 @variable_lanes(ptr %p, i32 %i, i8 %j) {
entry:
  %start = load <5 x i32>, ptr %p, align 4
  br label %loop
loop:
  %v = phi <5 x i32> [ %start, %entry ], [ %changed, %loop ]
  %is_first = phi i1 [ true, %entry ], [ false, %loop ]
  %doubled = shl <5 x i32> %v, splat (i32 1)
  %changed = insertelement <5 x i32> %doubled, i32 9, i32 %i
  br i1 %is_first, label %loop, label %end
end:
  store <5 x i32> %changed, ptr %p, align 4
  %r = extractelement <5 x i32> %changed, i8 %j
  ret i32 %r
}

define spir_func i32 @pointers(ptr %p, i1 %c) {
  %both = getelementptr { i32, i32 }, ptr %p, <2 x i64> <i64 1, i64 3>, <2 x i32> splat (i32 1)
  %slot = alloca <2 x ptr>
  store <2 x ptr> %both, ptr %slot
  %again = load <2 x ptr>, ptr %slot
  %index = zext i1 %c to i32
  %one = extractelement <2 x ptr> %again, i32 %index
  %r = load i32, ptr %one
  ret i32 %r
}

define spir_func i32 @mask(ptr %p) {
  %bytes = load <32 x i8>, ptr %p, align 1
  %is_zero = icmp eq <32 x i8> %bytes, zeroinitializer
  %r = bitcast <32 x i1> %is_zero to i32
  ret i32 %r
}

define spir_func <4 x i32> @moves(<4 x i32> %a, <2 x i32> %b, i32 noundef %n) {
  %reversed = call <4 x i32> @llvm.vector.reverse.v4i32(<4 x i32> %a)
  %low = call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> %reversed, i64 2)
  %sum = add <2 x i32> %low, %b
  %joined = call <4 x i32> @llvm.vector.insert.v4i32.v2i32(<4 x i32> %reversed, <2 x i32> %sum, i64 0)
  %active = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 1, i32 %n)
  %r = select <4 x i1> %active, <4 x i32> %joined, <4 x i32> %a
  ret <4 x i32> %r
}

define spir_func <4 x i32> @masked(ptr %p, <4 x i1> %m, <4 x i32> %v) {
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> %m, <4 x i32> %v)
  %far = getelementptr i32, ptr %p, <4 x i64> <i64 9, i64 7, i64 12, i64 9>
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %loaded, <4 x ptr> align 4 %far, <4 x i1> %m)
  %packed = call <4 x i32> @llvm.masked.expandload.v4i32(ptr %p, <4 x i1> %m, <4 x i32> %v)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %packed, ptr align 4 %p, <4 x i1> <i1 true, i1 false, i1 false, i1 true>)
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 4 %far, <4 x i1> %m, <4 x i32> %v)
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %v, ptr %p, <4 x i1> %m)
  ret <4 x i32> %gathered
}

declare <4 x i32> @llvm.vector.reverse.v4i32(<4 x i32>)
declare <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32>, i64)
declare <4 x i32> @llvm.vector.insert.v4i32.v2i32(<4 x i32>, <2 x i32>, i64)
declare <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32, i32)
declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, <4 x i1>, <4 x i32>)
declare void @llvm.masked.store.v4i32.p0(<4 x i32>, ptr, <4 x i1>)
declare <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr>, <4 x i1>, <4 x i32>)
declare void @llvm.masked.scatter.v4i32.v4p0(<4 x i32>, <4 x ptr>, <4 x i1>)
declare <4 x i32> @llvm.masked.expandload.v4i32(ptr, <4 x i1>, <4 x i32>)
declare void @llvm.masked.compressstore.v4i32(<4 x i32>, ptr, <4 x i1>)
