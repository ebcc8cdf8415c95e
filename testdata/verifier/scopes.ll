; Alias scopes, access groups, annotations and entry counts.
; ARGS: --passes none

declare void @llvm.experimental.noalias.scope.decl(metadata)
!0 = distinct !{!0, !"domain"}
!1 = distinct !{!1, !0, !"scope"}
!2 = !{!"scope", !3}
!3 = !{!"domain"}
!4 = distinct !{}

define void @valid(ptr %p) !prof !{!"function_entry_count", i64 1} {
  call void @llvm.experimental.noalias.scope.decl(metadata !{!1})
  call void @llvm.experimental.noalias.scope.decl(metadata !{!2})
  load i32, ptr %p, !alias.scope !{!1, !2}, !noalias !{!2}, !llvm.access.group !4
  load i32, ptr %p, !noalias !{}, !llvm.access.group !{!4}, !annotation !{!"a", !{!"b"}}
  ret void
}

define void @number(ptr %p) {
  load i32, ptr %p, !alias.scope !{i32 1} ; error: invalid-metadata: must hold scopes
  ret void
}

define void @scope_for_list(ptr %p) {
  load i32, ptr %p, !noalias !1 ; error: invalid-metadata: must hold scopes
  ret void
}

define void @domain_for_scope(ptr %p) {
  load i32, ptr %p, !noalias !{!0} ; error: invalid-metadata: must hold scopes
  ret void
}

define void @scope_for_domain(ptr %p) {
  load i32, ptr %p, !noalias !{!10} ; error: invalid-metadata: must hold scopes
  ret void
}
!10 = distinct !{!10, !1}

define void @no_identity(ptr %p) {
  load i32, ptr %p, !noalias !{!11} ; error: invalid-metadata: must hold scopes
  ret void
}
!11 = distinct !{!1, !0}

define void @two_declared(ptr %p) {
  call void @llvm.experimental.noalias.scope.decl(metadata !{!1, !2}) ; error: invalid-metadata: one alias scope
  ret void
}

define void @none_declared(ptr %p) {
  call void @llvm.experimental.noalias.scope.decl(metadata !{}) ; error: invalid-metadata: one alias scope
  ret void
}

define void @shared_group(ptr %p) {
  load i32, ptr %p, !llvm.access.group !{!{}} ; error: invalid-metadata: access groups
  ret void
}

define void @no_annotation(ptr %p) {
  load i32, ptr %p, !annotation !{} ; error: invalid-metadata: strings
  ret void
}

declare !prof !{!"function_entry_count", i64 1} void @declared() ; error: invalid-metadata: a declaration

define void @no_count() !prof !{} { ; error: invalid-metadata: entry count
  ret void
}
