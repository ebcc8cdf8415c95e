; ARGS: --passes simplifycfg
target triple = "spir64"

declare i64 @_Z12get_local_idj(i32)

; The range may hold only behind the branch, and with `noundef` it is undefined behaviour elsewhere.
; CHECK-LABEL: @bound(
; CHECK: br i1 %small
; CHECK: call noundef range
define i64 @bound(i1 %small) {
entry:
  br i1 %small, label %ask, label %join
ask:
  %id = call noundef range(i64 0, 4) i64 @_Z12get_local_idj(i32 noundef 0)
  br label %join
join:
  %r = phi i64 [ 0, %entry ], [ %id, %ask ]
  ret i64 %r
}

; CHECK-LABEL: @only_defined(
; CHECK: select i1 %small
define i64 @only_defined(i1 %small) {
entry:
  br i1 %small, label %ask, label %join
ask:
  %id = call noundef i64 @_Z12get_local_idj(i32 noundef 0)
  br label %join
join:
  %r = phi i64 [ 0, %entry ], [ %id, %ask ]
  ret i64 %r
}

; CHECK-LABEL: @only_poison(
; CHECK: select i1 %small
define i64 @only_poison(i1 %small) {
entry:
  br i1 %small, label %ask, label %join
ask:
  %id = call range(i64 0, 4) i64 @_Z12get_local_idj(i32 noundef 0)
  br label %join
join:
  %r = phi i64 [ 0, %entry ], [ %id, %ask ]
  ret i64 %r
}

; So is the range of an argument, which inlining may have made a constant that never gets there.
; CHECK-LABEL: @bound_argument(
; CHECK: br i1 %small
; CHECK: call i64 @_Z12get_local_idj
define i64 @bound_argument(i1 %small) {
entry:
  br i1 %small, label %ask, label %join
ask:
  %id = call i64 @_Z12get_local_idj(i32 noundef range(i32 0, 3) 7)
  br label %join
join:
  %r = phi i64 [ 0, %entry ], [ %id, %ask ]
  ret i64 %r
}
