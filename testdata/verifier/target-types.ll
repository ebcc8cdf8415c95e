; Where the types of targets may stand.
; ARGS: --passes none

@event = global target("spirv.Event") zeroinitializer
declare target("other") @passed(target("other"))

@unknown = external global target("other") ; error: invalid-global: cannot have type

@tile = external global x86_amx ; error: invalid-global: cannot have type

declare void @takes_tile(x86_amx) ; error: invalid-global: only an intrinsic

declare x86_amx @gives_tile() ; error: invalid-global: cannot return

define void @loaded(ptr %p) {
  load target("other"), ptr %p ; error: type-mismatch: has no size
  ret void
}

define void @allocated(ptr %p) {
  alloca x86_amx ; error: type-mismatch: cannot `alloca`
  ret void
}
