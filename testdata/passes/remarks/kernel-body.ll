; clang 22 puts a kernel's code in a function of its own, which is gone in the end.
; ARGS: -O2 --remarks=unroll
; NOT-RUN @__clang_ocl_kern_imp_k: it is gone
; CHECK-NOT: __clang_ocl_kern_imp_k
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
  call spir_func void @__clang_ocl_kern_imp_k(ptr addrspace(1) %p, i32 %n)
  ret void
}

define spir_func void @__clang_ocl_kern_imp_k(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0 ; note: not-unrolled: its trip count is not a constant
end:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.enable"}}
