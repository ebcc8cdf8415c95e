; Every instruction that does not handle exceptions.
; ARGS: --passes none
; VERBATIM

declare float @callee(float, ...)

define void @values(i32 %a, <2 x float> %v, ptr %p, <vscale x 2 x i8> %s) {
  %1 = add nuw nsw i32 %a, -1
  %2 = ashr exact i32 %1, %a
  %3 = frem nnan contract <2 x float> %v, <float 1.000000e+00, float poison>
  %4 = fneg fast <2 x float> %3
  %5 = fcmp nsz ueq <2 x float> %4, zeroinitializer
  %6 = select <2 x i1> %5, <2 x float> %v, <2 x float> undef
  %7 = shufflevector <2 x float> %6, <2 x float> poison, <3 x i32> <i32 3, i32 poison, i32 0>
  %8 = extractelement <3 x float> %7, i64 2
  %9 = insertelement <vscale x 2 x i8> %s, i8 0, i32 %2
  %10 = insertvalue { i8, [2 x float] } poison, float %8, 1, 0
  %11 = extractvalue { i8, [2 x float] } %10, 1
  %12 = freeze [2 x float] %11
  %13 = addrspacecast ptr %p to ptr addrspace(4)
  %14 = va_arg ptr %p, double
  %15 = notail call afn float (float, ...) @callee(float noundef %8, ptr null) [ "tag"(i32 %a, metadata !"m"), "empty"() ]
  %16 = call i32 asm sideeffect inteldialect "mov $0, 1", "=r"()
  ret void
}

define void @memory(ptr %p, i64 %n) {
  %a = alloca i32, i64 %n, align 16, addrspace(5)
  %b = getelementptr inbounds nuw [4 x i32], ptr %p, i64 0, i64 %n
  %c = load atomic volatile i32, ptr %b syncscope("work group") acquire, align 4
  store volatile i32 %c, ptr addrspace(5) %a
  %d = atomicrmw volatile uinc_wrap ptr %p, i32 1 monotonic, align 8
  %e = cmpxchg weak volatile ptr %p, i32 0, i32 %d syncscope("singlethread") acq_rel acquire, align 4
  fence seq_cst
  unreachable
}

define i32 @flow(i32 %x) {
  switch i32 %x, label %1 [
    i32 -1, label %"a b"
  ]
1:
  %2 = phi i32 [ 0, %0 ], [ %2, %1 ]
  indirectbr ptr blockaddress(@flow, %1), [label %1, label %"a b"]
"a b":
  callbr void asm "", "!i"()
          to label %-1 [label %last]
-1:
  br i1 true, label %last, label %-1
last:
  ret i32 %x
}

define void @forward(ptr %f, ...) {
  musttail call void (ptr, ...) %f(ptr %f, ...)
  ret void
}
