; ARGS: --emit spv -O0
; Forms that are valid, but that the Khronos translator, and so Intel's compiler, read wrongly.
target triple = "spir64"

@changing = addrspace(1) global [16 x i32] zeroinitializer

; A phi needs one edge for each entry.
; CHECK-LABEL: @shared_target = OpFunction
; CHECK: OpSwitch %x %other 1 [[DETOUR:%[0-9]+]] 5 [[DETOUR]]
; CHECK-NEXT: [[DETOUR]] = OpLabel
; CHECK-NEXT: OpBranch %join
; CHECK: OpPhi i32 7:i32 [[DETOUR]] %x %other
define spir_func i32 @shared_target(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 1, label %join
                                i32 5, label %join ]
other:
  br label %join
join:
  %r = phi i32 [ 7, %entry ], [ 7, %entry ], [ %x, %other ]
  ret i32 %r
}

; Straight from the variable, the copy would be taken for a fill with zeros.
; CHECK-LABEL: @copy = OpFunction
; CHECK: [[SOURCE:%[0-9]+]] = OpInBoundsPtrAccessChain
; CHECK: OpCopyMemorySized {{.+}} [[SOURCE]]
define spir_func void @copy(ptr addrspace(1) noalias %to) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %to, ptr addrspace(1) @changing, i64 64, i1 false)
  ret void
}

; The translator makes poison of what is undefined.
; CHECK-LABEL: @frozen = OpFunction
; CHECK-NOT: undef
; CHECK: OpReturnValue
define spir_func <2 x i32> @frozen(i32 noundef %x) {
  %half = insertelement <2 x i32> poison, i32 %x, i32 0
  %whole = freeze <2 x i32> %half
  ret <2 x i32> %whole
}

declare void @llvm.memcpy.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)
