; ARGS: -O2
; Where OpenCL C or SPIR-V has a value, however unspecified, the output has no poison.
target triple = "spir64"

define internal i32 @bucket(i32 %i) {
  %high = icmp sgt i32 %i, 36
  %low = icmp slt i32 %i, 0
  %raised = select i1 %low, i32 0, i32 %i
  %clamped = select i1 %high, i32 36, i32 %raised
  ret i32 %clamped
}

; CHECK-LABEL: @conversion_out_of_range(
; CHECK-NEXT: ret i32 36
define i32 @conversion_out_of_range() {
  %i = fptosi float 0x421BF08EC0000000 to i32
  %r = call i32 @bucket(i32 %i)
  ret i32 %r
}

; This is how clang spells `(int)3e10f` and `5 / 0`.
; CHECK-LABEL: @folded_by_the_front_end(
; CHECK-NEXT: ret i32 0
define i32 @folded_by_the_front_end() {
  %slot = alloca i32
  store i32 poison, ptr %slot
  %i = load i32, ptr %slot
  %r = call i32 @bucket(i32 %i)
  ret i32 %r
}

; Each use sees the same value.
; CHECK-LABEL: @one_value_for_all_uses(
; CHECK-NEXT: store i32 0, ptr %p
; CHECK-NEXT: select i1 %c, i32 0, i32 %x
define i32 @one_value_for_all_uses(ptr %p, i1 %c, i32 %x) {
  store i32 poison, ptr %p
  %r = select i1 %c, i32 poison, i32 %x
  ret i32 %r
}

; CHECK-LABEL: @shift_round_a_loop(
; CHECK: ret i32 16
define i32 @shift_round_a_loop(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %amount = phi i32 [ 36, %entry ], [ %same, %loop ]
  %same = and i32 %amount, 63
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %shifted = shl i32 1, %same
  %r = call i32 @bucket(i32 %shifted)
  ret i32 %r
}

; `as_uint(c) & 0xffffff` for a `uchar3`.
define internal i32 @pack(<3 x i8> %c) {
  %padded = shufflevector <3 x i8> %c, <3 x i8> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  %word = bitcast <4 x i8> %padded to i32
  %low = and i32 %word, 16777215
  ret i32 %low
}

; CHECK-LABEL: @padding_of_a_constant(
; CHECK-NEXT: ret i32 197121
define i32 @padding_of_a_constant() {
  %r = call i32 @pack(<3 x i8> <i8 1, i8 2, i8 3>)
  ret i32 %r
}

; CHECK-LABEL: @padding_at_run_time(
; CHECK-NEXT: shufflevector <3 x i8> %c, <3 x i8> undef, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
define i32 @padding_at_run_time(<3 x i8> %c) {
  %r = call i32 @pack(<3 x i8> %c)
  ret i32 %r
}

; CHECK-LABEL: @padding_after_insertions(
; CHECK-NEXT: insertelement <4 x i8> <i8 poison, i8 2, i8 3, i8 undef>, i8 %a
define i32 @padding_after_insertions(i8 %a) {
  %c = insertelement <3 x i8> <i8 poison, i8 2, i8 3>, i8 %a, i32 0
  %r = call i32 @pack(<3 x i8> %c)
  ret i32 %r
}

; Whoever reads this may read it as an integer.
; CHECK-LABEL: @padding_that_is_stored(
; CHECK-NEXT: shufflevector <3 x i8> %c, <3 x i8> undef, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
define void @padding_that_is_stored(<3 x i8> %c, ptr addrspace(1) %p) {
  %padded = shufflevector <3 x i8> %c, <3 x i8> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 undef>
  store <4 x i8> %padded, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @padding_in_an_expression(
; CHECK-NOT: poison
; CHECK: ret i32
define i32 @padding_in_an_expression() {
  ret i32 bitcast (<4 x i8> <i8 1, i8 2, i8 3, i8 poison> to i32)
}

@pair = addrspace(2) constant { i32, i32 } { i32 poison, i32 7 }

; CHECK-LABEL: @field_beside_a_bad_one(
; CHECK-NEXT: ret i64 7
define i64 @field_beside_a_bad_one() {
  %both = load i64, ptr addrspace(2) @pair, align 4
  %second = lshr i64 %both, 32
  ret i64 %second
}

; clang's `(int4)((int)3e10f, x, 2, 3)`.
; CHECK-LABEL: @bad_lane_of_a_literal(
; CHECK-NEXT: insertelement <4 x i32> <i32 0, i32 poison, i32 2, i32 3>, i32 %x
define <4 x i32> @bad_lane_of_a_literal(i32 %x) {
  %a = insertelement <4 x i32> poison, i32 %x, i32 1
  %b = insertelement <4 x i32> %a, i32 2, i32 2
  %v = insertelement <4 x i32> %b, i32 3, i32 3
  %low = and <4 x i32> %v, <i32 7, i32 7, i32 7, i32 7>
  ret <4 x i32> %low
}
