; A list of features may end in a comma.
; ARGS: --passes none
; LLVM: 19

; CHECK: "target-features"="+a,-b,"
declare void @f() "target-features"="+a,-b,"
