; ARGS: --emit spv -O0
; An i1 is a boolean, which has no arithmetic, no order and no conversions in SPIR-V.
target triple = "spir64"

; CHECK-LABEL: @logic = OpFunction
; CHECK: OpLogicalAnd bool
; CHECK: OpLogicalOr bool
; CHECK: OpLogicalNotEqual bool
; CHECK: OpLogicalEqual bool
define spir_func i32 @logic(i32 %x, i32 %y) {
  %a = trunc i32 %x to i1
  %b = trunc i32 %y to i1
  %and = and i1 %a, %b
  %or = or i1 %a, %b
  %sum = add i1 %and, %or
  %same = icmp eq i1 %sum, %a
  %product = mul i1 %same, %b
  %difference = sub i1 %product, %a
  %result = sext i1 %difference to i32
  ret i32 %result
}

define spir_func i32 @order(i32 %x, i32 %y) {
  %a = trunc i32 %x to i1
  %b = trunc i32 %y to i1
  %signed = icmp slt i1 %a, %b
  %unsigned = icmp ult i1 %a, %b
  %low = zext i1 %signed to i32
  %result = select i1 %unsigned, i32 7, i32 %low
  ret i32 %result
}

define spir_func float @to_float(i32 %x) {
  %a = trunc i32 %x to i1
  %minus_one = sitofp i1 %a to float
  %one = uitofp i1 %a to float
  %result = fsub float %one, %minus_one
  ret float %result
}

define spir_func <4 x i16> @lanes(<4 x i32> %x, <4 x i32> %y) {
  %a = trunc <4 x i32> %x to <4 x i1>
  %b = icmp sgt <4 x i32> %x, %y
  %either = xor <4 x i1> %a, %b
  %result = sext <4 x i1> %either to <4 x i16>
  ret <4 x i16> %result
}

define spir_func i32 @chooses(i32 %x, <2 x i32> %v) {
  %a = trunc i32 %x to i1
  %lane = extractelement <2 x i32> %v, i1 %a
  switch i1 %a, label %no [ i1 true, label %yes ]
yes:
  ret i32 %lane
no:
  ret i32 3
}
