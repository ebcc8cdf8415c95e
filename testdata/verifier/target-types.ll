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

@barrier = external global target("amdgcn.named.barrier", 0)
@images = global [2 x target("spirv.Image")] zeroinitializer
define void @locals(ptr %p) {
  alloca target("dx.RawBuffer", i8, 0, 0)
  alloca target("aarch64.svcount")
  alloca { <vscale x 1 x i32>, <vscale x 1 x i32> }
  getelementptr [2 x <vscale x 1 x i32>], ptr %p, i32 1
  ret void
}

@count = external global target("aarch64.svcount") ; error: invalid-global: cannot have type

@late = external global { i32, <vscale x 1 x i32> } ; error: invalid-global: cannot have type

@literal = external global target("spirv.Literal", 1) ; error: invalid-global: cannot have type

define void @barriers(ptr %p) {
  alloca [2 x target("amdgcn.named.barrier", 0)] ; error: type-mismatch: cannot `alloca`
  ret void
}

define void @padding(ptr %p) {
  alloca target("dx.Padding", 4) ; error: type-mismatch: cannot `alloca`
  ret void
}

define void @unknown_kind(ptr %p) {
  load target("amdgcn.other"), ptr %p ; error: type-mismatch: has no size
  ret void
}

define void @mixed(ptr %p) {
  load { i32, <vscale x 1 x i32> }, ptr %p ; error: type-mismatch: has no size
  ret void
}

define void @indexed(ptr %p) {
  getelementptr { <vscale x 1 x i32>, <vscale x 1 x i32> }, ptr %p, i32 0, i32 1 ; error: type-mismatch: has no fixed size
  ret void
}

declare void @copied(ptr byval(target("amdgcn.named.barrier", 0))) ; error: invalid-attribute: cannot copy
