; Line breaks mean nothing.
; ARGS: --passes none

define void @a() { ret void } define void @b() { ret void } @c = global i32 0 %t = type { i8,
i8 } declare void @d(%t)
   #0 /* a comment
}
*/
@e = constant [3 x i8] c"a
}"
  , align 4
define
i32 @f(i32, i32 %5) {
  add i32 %0, %5
  %9 = extractvalue { i32 } { i32 1
}, 0
  br label %12
12: ret i32 %7 } attributes #0 = {
  nounwind }

; CHECK: @e = constant [3 x i8] c"a\0A}", align 4
; CHECK: declare void @d(%t) #0
; CHECK: define i32 @f(i32 %0, i32 %1) {
; CHECK-NEXT: %3 = add i32 %0, %1
; CHECK: br label %5
; CHECK: ret i32 %3
