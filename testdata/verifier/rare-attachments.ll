; The rarer attachments of instructions.
; ARGS: --passes none

define void @valid(ptr %p) {
  fence acquire, !mmra !{!"amdgpu-synchronize-as", !"local"}
  store ptr %p, ptr %p, !mmra !{!{!"a", !"b"}}, !captures !{!"address"}
  atomicrmw add ptr %p, i32 1 monotonic, !noalias.addrspace !{i32 5, i32 6}
  inttoptr i64 1 to ptr, !nofree !{}
  call void %p(), !memprof !{!{!{i64 1}, !"cold"}}, !callsite !{i64 1}
  call void %p(), !callee_type !{!{i64 0, !"f.generalized"}}, !alloc_token !{!"int", i1 false}
  ret void
}

define void @tagged(ptr %p) {
  add i8 1, 1, !mmra !{!"a", !"b"} ; error: invalid-metadata: does not apply
  ret void
}

define void @half_tag(ptr %p) {
  fence acquire, !mmra !0 ; error: invalid-metadata: two strings
  ret void
}
!0 = distinct !{!{!"a"}}

define void @fenced(ptr %p) {
  fence acquire, !noalias.addrspace !{i32 5, i32 6} ; error: invalid-metadata: does not apply
  ret void
}

define void @spaces(ptr %p) {
  load i8, ptr %p, !noalias.addrspace !{i64 5, i64 6} ; error: invalid-metadata: pairs of different `i32`s
  ret void
}

define void @loaded(ptr %p) {
  load ptr, ptr %p, !nofree !{} ; error: invalid-metadata: does not apply
  ret void
}

define void @filled(ptr %p) {
  inttoptr i64 1 to ptr, !nofree !{i32 1} ; error: invalid-metadata: nothing
  ret void
}

define void @number(ptr %p) {
  store i8 1, ptr %p, !captures !{!"address"} ; error: invalid-metadata: does not apply
  ret void
}

define void @none(ptr %p) {
  store ptr %p, ptr %p, !captures !{!"none"} ; error: invalid-metadata: what is captured
  ret void
}

define void @no_call(ptr %p) {
  load i8, ptr %p, !callsite !{i64 1} ; error: invalid-metadata: does not apply
  ret void
}

define void @no_ids(ptr %p) {
  call void %p(), !callsite !{} ; error: invalid-metadata: integers
  ret void
}

define void @no_kind(ptr %p) {
  call void %p(), !memprof !{!{!{i64 1}}} ; error: invalid-metadata: a call stack and its kind
  ret void
}

define void @exact(ptr %p) {
  call void %p(), !callee_type !{!{i64 0, !"f"}} ; error: invalid-metadata: .generalized
  ret void
}

define void @no_flag(ptr %p) {
  call void %p(), !alloc_token !{!"int"} ; error: invalid-metadata: a name and an integer
  ret void
}
