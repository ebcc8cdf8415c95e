; As in LLVM, a later attribute or group replaces an earlier one.
; ARGS: --passes none

declare void @redefined() #0
declare void @merged() "key"="inline" cold #1 #2
declare void @memory() readonly #3

attributes #0 = { nounwind }
attributes #0 = { hot }
attributes #1 = { "key"="first" cold }
attributes #2 = { "key"="second" }
attributes #3 = { argmemonly }

; CHECK: attributes #0 = { hot }
; CHECK-NEXT: attributes #1 = { cold "key"="second" }
; CHECK-NEXT: attributes #2 = { argmemonly }
