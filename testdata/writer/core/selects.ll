; ARGS: --emit spv -O0
; Before SPIR-V 1.4, OpSelect takes no aggregate, and a vector needs a condition for each lane.
target triple = "spir64"

; CHECK: Version 1.0
; CHECK-LABEL: @vectors = OpFunction
; CHECK: [[LANES:%.+]] = OpVectorShuffle <3 x bool> {{.+}} 0 0 0
; CHECK: OpSelect <3 x i32> [[LANES]] %a %b
define spir_func <3 x i32> @vectors(i32 %x, <3 x i32> %a, <3 x i32> %b) {
  %c = icmp slt i32 %x, 2
  %r = select i1 %c, <3 x i32> %a, <3 x i32> %b
  ret <3 x i32> %r
}

; CHECK-LABEL: @structs = OpFunction
; CHECK: OpSelect i32 %c
; CHECK: OpSelect f32 %c
define spir_func i32 @structs(i32 %x, i32 %y) {
entry:
  %c = icmp slt i32 %x, %y
  %a = insertvalue { i32, float } zeroinitializer, i32 %x, 0
  %r = select i1 %c, { i32, float } %a, { i32, float } { i32 9, float 1.0 }
  %first = extractvalue { i32, float } %r, 0
  %odd = trunc i32 %y to i1
  br i1 %odd, label %more, label %end
more:
  br label %end
end:
  %result = phi i32 [ %first, %entry ], [ 0, %more ]
  ret i32 %result
}

; A large one takes a branch. The phi names the block in which its predecessor now ends.
; CHECK-LABEL: @arrays = OpFunction
; CHECK-NOT: OpSelect
; CHECK: OpPhi [300 x i32]
define spir_func i32 @arrays(i32 noundef %x, i32 noundef %y) {
entry:
  %c = icmp slt i32 %x, %y
  %a = insertvalue [300 x i32] zeroinitializer, i32 %x, 7
  %r = select i1 %c, [300 x i32] %a, [300 x i32] zeroinitializer
  %element = extractvalue [300 x i32] %r, 7
  %is_zero = icmp eq i32 %y, 0
  br i1 %is_zero, label %more, label %end
more:
  br label %end
end:
  %result = phi i32 [ %element, %entry ], [ 0, %more ]
  ret i32 %result
}

; CHECK-LABEL: @pointers = OpFunction
; CHECK: OpConvertPtrToU i64 %p
; CHECK: OpIEqual
define spir_func i32 @pointers(i32 addrspace(1)* %p) {
  %c = icmp eq i32 addrspace(1)* %p, null
  %r = zext i1 %c to i32
  ret i32 %r
}
