; Odd widths in control flow, signatures and indices. tests/suite/legalize.rs has the arithmetic.
; ARGS: --passes legalize
; NOT-RUN @callee: its type changes, and @caller runs it
; CHECK-NOT: {{i(2|3|5|24|33|65|128)\b}}
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

define spir_func i32 @narrow_switch(i32 %x) {
entry:
  %low = trunc i32 %x to i2
  switch i2 %low, label %other [
    i2 -1, label %three
    i2 1, label %other
  ]
three:
  br label %other
other:
  %r = phi i3 [ 1, %entry ], [ 1, %entry ], [ -2, %three ]
  %wide = sext i3 %r to i32
  ret i32 %wide
}

define spir_func i32 @wide_switch(i64 %x) {
entry:
  %wide = sext i64 %x to i128
  switch i128 %wide, label %other [
    i128 -1, label %first
    i128 18446744073709551615, label %other
    i128 2, label %second
  ]
first:
  ret i32 1
second:
  ret i32 2
other:
  ret i32 0
}

; The sum of 0 to n, as LLVM's scalar evolution writes it.
define spir_func i64 @closed_form(i64 %n) {
  %a = zext i64 %n to i65
  %m = add i64 %n, 1
  %b = zext i64 %m to i65
  %product = mul i65 %a, %b
  %half = lshr i65 %product, 1
  %r = trunc i65 %half to i64
  ret i64 %r
}

define spir_func i64 @in_a_loop(i64 %x) {
entry:
  %start = sext i64 %x to i128
  br label %loop
loop:
  %i = phi i5 [ 0, %entry ], [ %next, %loop ]
  %state = phi i128 [ %start, %entry ], [ %mixed, %loop ]
  %mixed = mul i128 %state, 47026247687942121848144207491837523525
  %next = add i5 %i, 8
  %more = icmp ne i5 %next, 0
  br i1 %more, label %loop, label %end
end:
  %high = lshr i128 %mixed, 64
  %r = trunc i128 %high to i64
  ret i64 %r
}

define internal spir_func { i24, i1 } @callee(i24 signext %a, i33 range(i33 0, 256) %b) {
  %small = trunc i33 %b to i24
  %less = icmp slt i24 %a, %small
  %first = insertvalue { i24, i1 } { i24 7, i1 poison }, i1 %less, 1
  ret { i24, i1 } %first
}

define spir_func i32 @caller(i32 %x, i8 %y) {
  %a = trunc i32 %x to i24
  %b = zext i8 %y to i33
  %pair = call spir_func { i24, i1 } @callee(i24 signext %a, i33 %b)
  %seven = extractvalue { i24, i1 } %pair, 0
  %less = extractvalue { i24, i1 } %pair, 1
  %chosen = select i1 %less, i24 %seven, i24 %a
  %r = zext i24 %chosen to i32
  ret i32 %r
}

define spir_func i32 @indices(ptr %p, i32 %x, <4 x i32> %v) {
  %small = trunc i32 %x to i2
  %middle = getelementptr i32, ptr %p, i64 4
  %at = getelementptr i32, ptr %middle, i2 %small
  %loaded = load i32, ptr %at
  %lane = extractelement <4 x i32> %v, i2 %small
  %r = add i32 %loaded, %lane
  ret i32 %r
}

; Code that nothing reaches may use its own result.
define spir_func i32 @dead(i32 %x) {
entry:
  br label %end
never:
  %self = add i24 %self, 1
  %wide = zext i24 %self to i32
  br label %end
end:
  %r = phi i32 [ %x, %entry ], [ %wide, %never ]
  ret i32 %r
}
