; ARGS: --passes select-lanes

; CHECK-LABEL: @read(
; CHECK-NOT: extractelement <3 x i32> %v, i8
; CHECK: ret
define i32 @read(<3 x i32> %v, i8 %i) {
  %x = extractelement <3 x i32> %v, i8 %i
  ret i32 %x
}

; An index that is in range needs no test for the first lane.
; CHECK-LABEL: @write_and_read(
; CHECK: select
; CHECK: select
; CHECK: select
; CHECK-NOT: select
define i32 @write_and_read(<2 x i32> %v, i32 %i, i32 %any) {
  %w = insertelement <2 x i32> %v, i32 7, i32 %i
  %j = and i32 %any, 1
  %x = extractelement <2 x i32> %w, i32 %j
  ret i32 %x
}
