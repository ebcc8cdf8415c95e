; NOT-RUN: the interpreter has no scalable vectors
; A scalable constant that a pass makes is spelled so that the input's LLVM can read it.
; LLVM: 14

define <vscale x 4 x i1> @f(<vscale x 4 x i32> %x) {
  %r = icmp sle <vscale x 4 x i32> %x, zeroinitializer
  ret <vscale x 4 x i1> %r
}

; CHECK: icmp slt <vscale x 4 x i32> %x, shufflevector (<vscale x 4 x i32> insertelement (<vscale x 4 x i32> poison, i32 1, i32 0),
