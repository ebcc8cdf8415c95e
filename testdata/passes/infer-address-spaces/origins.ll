; ARGS: --passes infer-address-spaces
target triple = "spir64"
@shared = internal addrspace(3) global [4 x i32] undef

; CHECK-LABEL: @loop(
; CHECK-NOT: addrspace(4)
; CHECK: store i32 0, ptr addrspace(1)
; CHECK: icmp ne ptr addrspace(1)
define void @loop(ptr addrspace(1) %g) {
entry:
  %start = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
  %end = getelementptr i32, ptr addrspace(4) %start, i64 9
  br label %body
body:
  %p = phi ptr addrspace(4) [ %start, %entry ], [ %next, %body ]
  store i32 0, ptr addrspace(4) %p
  %next = getelementptr inbounds i32, ptr addrspace(4) %p, i64 1
  %more = icmp ne ptr addrspace(4) %next, %end
  br i1 %more, label %body, label %done
done:
  ret void
}

; CHECK-LABEL: @mixed(
; CHECK: store i32 1, ptr addrspace(1) %g
; CHECK: store i32 2, ptr addrspace(4) %either
; CHECK: store i32 3, ptr addrspace(4) %unknown
; CHECK: store i32 4, ptr addrspace(3) getelementptr
; CHECK: @llvm.memcpy.p1.p4.i64(ptr addrspace(1) %g, ptr addrspace(4) %param,
define void @mixed(ptr addrspace(1) %g, ptr addrspace(4) %param, i1 %c) {
  %p = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
  %either = select i1 %c, ptr addrspace(4) %p, ptr addrspace(4) addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4))
  %unknown = select i1 %c, ptr addrspace(4) %p, ptr addrspace(4) %param
  store i32 1, ptr addrspace(4) %p
  store i32 2, ptr addrspace(4) %either
  store i32 3, ptr addrspace(4) %unknown
  store i32 4, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4)), i64 1)
  call void @llvm.memcpy.p4.p4.i64(ptr addrspace(4) %p, ptr addrspace(4) %param, i64 4, i1 false)
  ret void
}

; Local memory may start at 0, so the test for null stays generic.
; CHECK-LABEL: @nullable(
; CHECK: store i32 0, ptr addrspace(3)
; CHECK: icmp eq ptr addrspace(4) %maybe, null
define i1 @nullable(ptr addrspace(3) %l, i1 %c) {
  %p = addrspacecast ptr addrspace(3) %l to ptr addrspace(4)
  %maybe = select i1 %c, ptr addrspace(4) %p, ptr addrspace(4) null
  store i32 0, ptr addrspace(4) %maybe
  %absent = icmp eq ptr addrspace(4) %maybe, null
  ret i1 %absent
}

declare void @llvm.memcpy.p4.p4.i64(ptr addrspace(4), ptr addrspace(4), i64, i1)
