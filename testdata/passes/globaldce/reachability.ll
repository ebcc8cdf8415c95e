; ARGS: --passes globaldce
; SNAPSHOT
; CHECK-NOT: dead
; CHECK: $group = comdat
; CHECK-NOT: dead
; CHECK: @table =
; CHECK: @member =
; CHECK: @pinned =
; CHECK: @alias =
; CHECK-NOT: dead
; CHECK: define internal void @in_table(
; CHECK: define internal void @aliased(
; CHECK: define linkonce_odr void @group(
; CHECK: define internal spir_kernel void @k(
; CHECK-NOT: dead

$dead_group = comdat any
$group = comdat any

@dead_variable = internal global ptr @dead_ping
@table = internal constant ptr @in_table
@member = linkonce_odr global i32 0, comdat($group)
@pinned = internal global i32 0
@llvm.used = appending global [1 x ptr] [ptr @pinned], section "llvm.metadata"
@alias = alias void (), ptr @aliased

define internal void @dead_ping() {
  call void @dead_pong()
  ret void
}

define internal void @dead_pong() {
  call void @dead_ping()
  call void @dead_declaration()
  ret void
}

define linkonce_odr void @dead_group() comdat {
  ret void
}

define internal void @in_table() {
  ret void
}

define internal void @aliased() {
  ret void
}

define linkonce_odr void @group() comdat {
  ret void
}

define internal spir_kernel void @k() {
  %f = load ptr, ptr @table
  call void @group()
  ret void
}

declare void @dead_declaration()
