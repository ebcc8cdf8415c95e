; Flags must suit the operation and its type.
; ARGS: --passes none

declare { float, float } @pair()
declare i32 @integer()

define void @valid(i32 %a, float %f, [2 x float] %fs, ptr %p) {
  %1 = shl nuw nsw i32 %a, 1
  %2 = or disjoint i32 %a, 1
  %3 = trunc nuw i32 %a to i8
  %4 = uitofp nneg i32 %a to float
  %5 = icmp samesign ult i32 %a, 1
  %6 = fpext nnan float %f to double
  %7 = select fast i1 true, [2 x float] %fs, [2 x float] %fs
  %8 = tail call nsz { float, float } @pair()
  %9 = getelementptr nusw nuw i8, ptr %p, i32 1
  ret void
}

define void @exact_add(i32 %a) {
  %r = add exact i32 %a, 1 ; error: invalid-flag: `exact` does not apply to `add`
  ret void
}

define void @nsw_division(i32 %a) {
  %r = sdiv nsw i32 %a, 1 ; error: invalid-flag: `nsw`
  ret void
}

define void @disjoint_xor(i32 %a) {
  %r = xor disjoint i32 %a, 1 ; error: invalid-flag: `disjoint`
  ret void
}

define void @nneg_sext(i32 %a) {
  %r = sext nneg i32 %a to i64 ; error: invalid-flag: `nneg`
  ret void
}

define void @fast_integer_select(i1 %c) {
  %r = select fast i1 %c, i32 0, i32 1 ; error: invalid-flag: `fast`
  ret void
}

define void @nnan_integer_call() {
  %r = call nnan i32 @integer() ; error: invalid-flag: `nnan`
  ret void
}
