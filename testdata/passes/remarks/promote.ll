; ARGS: --remarks=promote
; CHECK-LABEL: @promoted(
; CHECK-NEXT: ret i32 %x

declare void @fill(ptr)

define i32 @promoted(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @indexed(i32 %i, i32 %j) {
  %table = alloca [16 x i32]
  %p = getelementptr [16 x i32], ptr %table, i32 0, i32 %i
  store i32 1, ptr %p ; note: not-promoted: `table` stays in 64 bytes of private memory: it is indexed by a value
  %q = getelementptr [16 x i32], ptr %table, i32 0, i32 %j
  %v = load i32, ptr %q
  ret i32 %v
}

define void @passed() {
  %1 = alloca i32
  call void @fill(ptr %1) ; note: not-promoted: a variable of type `i32` stays in 4 bytes of private memory: its address is passed to `fill`
  ret void
}

define void @volatile() {
  %a = alloca i32
  store volatile i32 0, ptr %a ; note: not-promoted: it is accessed as volatile
  ret void
}

; Once this is inlined the index is a constant, so nothing is said of it.
define internal i32 @helper(i32 %i) {
  %table = alloca [2 x i32]
  store i32 4, ptr %table
  %second = getelementptr [2 x i32], ptr %table, i32 0, i32 1
  store i32 %i, ptr %second
  %p = getelementptr [2 x i32], ptr %table, i32 0, i32 %i
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @caller() {
  %v = call i32 @helper(i32 0)
  ret i32 %v
}
