; ARGS: --passes intel-bridge
define void @f() {
  call float @_Z13get_global_idj(i32 0) ; error: builtin-signature: Unexpected function signature
  call i64 @_Z12get_work_dimv() ; error: builtin-signature: Unexpected function signature
  call i32 @_Z17get_default_queuev() ; error: builtin-signature: Unexpected function signature
  ret void
}

declare float @_Z13get_global_idj(i32)
declare i64 @_Z12get_work_dimv()
declare i32 @_Z17get_default_queuev()
