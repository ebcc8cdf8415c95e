; Types and constants that targets do not allow.
; ARGS: --passes none

@zero = global target("dx.Texture") zeroinitializer ; error: type-mismatch: not a value of type

declare void @lanes(<2 x target("spirv.Event")>) ; error: syntax: a vector cannot hold

declare void @tiles([2 x x86_amx]) ; error: syntax: an array cannot hold
