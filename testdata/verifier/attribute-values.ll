; Attributes whose values are limited, or depend on others.
; ARGS: --passes none

declare void @written(ptr writable) memory(read, argmem: write)
declare void @largest(ptr byval([4294967295 x i8]))
declare void @signed() "sign-return-address"="all" "sign-return-address-key"="b_key" "branch-target-enforcement"
declare void @states(i32 "frame-pointer"="any") "aarch64_in_za" "aarch64_in_zt0"
define void @variadic(ptr %p) {
  call ptr (...) %p(ptr returned %p)
  %a = alloca inalloca i8
  call void (i32, ...) %p(i32 1, ptr inalloca(i8) %a)
  ret void
}

declare void @read(ptr writable) memory(write, argmem: read) ; error: invalid-attribute: `writable` needs

declare void @elsewhere(ptr writable) memory(inaccessiblemem: write) ; error: invalid-attribute: `writable` needs

declare void @old(ptr writable) readonly ; error: invalid-attribute: `writable` needs

declare void @huge(ptr byval([4294967296 x i8])) ; error: invalid-attribute: less than 4 GiB

declare void @scope() "sign-return-address"="some" ; error: invalid-attribute: cannot be "some"

declare void @key() "sign-return-address"="all" "sign-return-address-key"="c_key" ; error: invalid-attribute: cannot be "c_key"

declare void @guarded() "guarded-control-stack"="yes" ; error: invalid-attribute: cannot be "yes"

declare void @variant() "alloc-variant-zeroed" ; error: invalid-attribute: cannot be ""

declare void @plus() "warn-stack-size"="+1" ; error: invalid-attribute: cannot be "+1"

declare void @param(i32 "no-jump-tables"="yes") ; error: invalid-attribute: cannot be "yes"

declare void @both() "aarch64_new_za" "aarch64_in_za" ; error: invalid-attribute: exclude each other

define void @returned(ptr %p) {
  call i32 (...) %p(ptr returned %p) ; error: invalid-attribute: cannot be `returned`
  ret void
}

define void @early(ptr %p) {
  call void (i32, ...) %p(i32 1, ptr inalloca(i8) %p, i32 1) ; error: invalid-attribute: on the last argument
  ret void
}

define void @plain(ptr %p) {
  %a = alloca i8
  call void %p(ptr inalloca(i8) %a) ; error: invalid-attribute: must be `inalloca`
  ret void
}

define void @alone(ptr %p) {
  ; FATAL
  call void (...) %p(ptr inalloca(i8) %p) ; error: invalid-attribute: after a parameter
  ret void
}
