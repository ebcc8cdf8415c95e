; ARGS: --passes simplify
target triple = "spir64"

; CHECK-LABEL: define {{.*}}@drops_flags(
; CHECK-NEXT: %a = add i32
; CHECK: ret i32 %a
define i32 @drops_flags(i32 %x, i32 %y) {
  %a = add nsw i32 %x, %y
  call void @use(i32 %a)
  %b = add i32 %y, %x
  ret i32 %b
}

; CHECK-LABEL: define {{.*}}@one_query(
; CHECK-NEXT: ret i64 0
define i64 @one_query() {
  %a = call i64 @_Z13get_global_idj(i32 0)
  %b = call i64 @_Z13get_global_idj(i32 0)
  %r = sub i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: define {{.*}}@two_collectives(
; CHECK: %r = sub i32 %a, %b
define i32 @two_collectives(i32 %x) {
  %a = call i32 @_Z20sub_group_reduce_addi(i32 %x)
  %b = call i32 @_Z20sub_group_reduce_addi(i32 %x)
  %r = sub i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@two_convergent_calls(
; CHECK: %r = sub i32 %a, %b
define i32 @two_convergent_calls(i32 %x) {
  %a = call i32 @vote(i32 %x)
  %b = call i32 @vote(i32 %x)
  %r = sub i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@implied(
; CHECK: ret i1 true
; CHECK: icmp slt i32 %x, 4
define i1 @implied(i32 %x) {
  %c = icmp ult i32 %x, 4
  br i1 %c, label %then, label %else
then:
  call void @use(i32 0)
  %d = icmp ult i32 %x, 9
  ret i1 %d
else:
  call void @use(i32 1)
  %e = icmp slt i32 %x, 4
  ret i1 %e
}

declare void @use(i32)
declare i64 @_Z13get_global_idj(i32) convergent
declare i32 @_Z20sub_group_reduce_addi(i32) nounwind willreturn memory(none)
declare i32 @vote(i32) convergent nounwind willreturn memory(none)
