; ARGS: --passes simplifycfg
; UNCHANGED

define i32 @division(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = udiv i32 1, %x
  br label %join
join:
  %r = phi i32 [ %v, %then ], [ 0, %entry ]
  ret i32 %r
}

define i32 @overflowing_division(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = sdiv i32 %x, -1
  br label %join
join:
  %r = phi i32 [ %v, %then ], [ 0, %entry ]
  ret i32 %r
}

define i32 @load(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = load i32, ptr %p
  br label %join
join:
  %r = phi i32 [ %v, %then ], [ 0, %entry ]
  ret i32 %r
}

define i32 @convergent(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = call i32 @vote(i32 1)
  br label %join
join:
  %r = phi i32 [ %v, %then ], [ 0, %entry ]
  ret i32 %r
}

define i32 @collective(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = call i32 @_Z20sub_group_reduce_addi(i32 1)
  br label %join
join:
  %r = phi i32 [ %v, %then ], [ 0, %entry ]
  ret i32 %r
}

define void @barrier(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %d = call i1 @more()
  br label %join
join:
  %e = phi i1 [ %d, %then ], [ false, %entry ]
  call void @_Z7barrierj(i32 1)
  br i1 %e, label %yes, label %no
yes:
  call void @use(i32 1)
  ret void
no:
  ret void
}

define void @endless() {
entry:
  br label %loop
loop:
  br label %loop
}

declare void @use(i32)
declare void @_Z7barrierj(i32)
declare i1 @more()
declare i32 @vote(i32) convergent speculatable nounwind willreturn memory(none)
declare i32 @_Z20sub_group_reduce_addi(i32) speculatable nounwind willreturn memory(none)
