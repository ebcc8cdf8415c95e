; ARGS: --emit spv -O0
target triple = "spir64"

%node = type { ptr addrspace(2), i32 }

; A variable follows those that its initialiser mentions. What nothing uses or exports is left out.
; CHECK-NOT: unused
; CHECK: OpDecorate @first Constant
; CHECK: OpDecorate @first LinkageAttributes "first" Export
; CHECK: @numbers = OpVariable ptr<UniformConstant, [3 x i32]> UniformConstant (1:i32, 0:i32, 3:i32)
; CHECK: @second = OpVariable
; CHECK: @first = OpVariable
; CHECK: @shared = OpVariable ptr<Workgroup, [4 x f32]> Workgroup{{$}}
@first = addrspace(2) constant %node { ptr addrspace(2) @second, i32 5 }
@second = internal addrspace(2) constant %node { ptr addrspace(2) @numbers, i32 6 }
@numbers = internal addrspace(2) constant [3 x i32] [i32 1, i32 undef, i32 3]
@unused = internal addrspace(2) constant i32 1
@shared = internal addrspace(3) global [4 x float] undef, align 16

define spir_func i32 @walk() {
  %second = load ptr addrspace(2), ptr addrspace(2) @first
  %last = load ptr addrspace(2), ptr addrspace(2) %second
  %r = load i32, ptr addrspace(2) %last
  ret i32 %r
}

; A use of another type casts the variable, and does not change it.
; CHECK-LABEL: @punned = OpFunction
; CHECK: OpBitcast ptr<Workgroup, i64> @shared
define spir_func i64 @punned(i64 %x) {
  store i64 %x, ptr addrspace(3) @shared, align 8
  %r = load i64, ptr addrspace(3) @shared, align 8
  ret i64 %r
}
