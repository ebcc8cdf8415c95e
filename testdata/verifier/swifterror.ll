; What may be done with a `swifterror` address.
; ARGS: --passes none

define void @valid(ptr swifterror %p) {
  %slot = alloca swifterror ptr
  call void @valid(ptr swifterror %slot)
  %error = load ptr, ptr %slot
  store ptr %error, ptr %p
  call void @valid(ptr swifterror %p)
  ret void
}

define void @integer(ptr %p) {
  alloca swifterror i32 ; error: invalid-attribute: one pointer
  ret void
}

define void @array(ptr %p) {
  alloca swifterror ptr, i32 2 ; error: invalid-attribute: one pointer
  ret void
}

define void @plain(ptr %p) {
  call void @valid(ptr swifterror %p) ; error: invalid-attribute: argument 1 must be
  ret void
}

define void @stored(ptr %p) {
  %slot = alloca swifterror ptr
  store ptr %slot, ptr %p ; error: invalid-attribute: can only be
  ret void
}

define void @offset(ptr swifterror %p) {
  getelementptr i8, ptr %p, i32 1 ; error: invalid-attribute: can only be
  ret void
}
