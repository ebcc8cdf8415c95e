; The orderings and types of atomic accesses.
; ARGS: --passes none

define void @valid(ptr %p) {
  %1 = load atomic <2 x half>, ptr %p syncscope("agent") acquire, align 4
  store atomic ptr null, ptr %p unordered, align 8
  %2 = atomicrmw volatile xchg ptr %p, double 1.0 acq_rel
  %3 = atomicrmw fadd ptr %p, <2 x half> %1 monotonic
  %4 = cmpxchg weak ptr %p, ptr null, ptr %p monotonic seq_cst
  fence acq_rel
  ret void
}

define void @release_load(ptr %p) {
  %r = load atomic i32, ptr %p release, align 4 ; error: invalid-atomic: `load` cannot be `release`
  ret void
}

define void @acq_rel_store(ptr %p) {
  store atomic i32 0, ptr %p acq_rel, align 4 ; error: invalid-atomic: cannot be `acq_rel`
  ret void
}

define void @acquire_store(ptr %p) {
  store atomic i32 0, ptr %p acquire, align 4 ; error: invalid-atomic: cannot be `acquire`
  ret void
}

define void @unaligned(ptr %p) {
  %r = load atomic i32, ptr %p acquire ; error: invalid-atomic: needs `align`
  ret void
}

define void @one_bit(ptr %p) {
  %r = load atomic i1, ptr %p acquire, align 1 ; error: invalid-atomic: which `i1` is not
  ret void
}

define void @three_bytes(ptr %p) {
  %r = atomicrmw add ptr %p, i24 1 seq_cst ; error: invalid-atomic: which `i24` is not
  ret void
}

define void @aggregate(ptr %p) {
  %r = load atomic { i32 }, ptr %p acquire, align 4 ; error: invalid-atomic: cannot be accessed atomically
  ret void
}

define void @unordered_rmw(ptr %p) {
  %r = atomicrmw add ptr %p, i32 1 unordered ; error: invalid-atomic: cannot be `unordered`
  ret void
}

define void @add_float(ptr %p) {
  %r = atomicrmw add ptr %p, float 1.0 seq_cst ; error: invalid-atomic: cannot work on `float`
  ret void
}

define void @fadd_integer(ptr %p) {
  %r = atomicrmw fadd ptr %p, i32 1 seq_cst ; error: invalid-atomic: cannot work on `i32`
  ret void
}

define void @exchange_vector(ptr %p) {
  %r = atomicrmw xchg ptr %p, <2 x i16> zeroinitializer seq_cst ; error: invalid-atomic: cannot work on
  ret void
}

define void @compare_floats(ptr %p) {
  %r = cmpxchg ptr %p, float 0.0, float 1.0 seq_cst seq_cst ; error: invalid-atomic: cannot work on `float`
  ret void
}

define void @release_on_failure(ptr %p) {
  %r = cmpxchg ptr %p, i32 0, i32 1 seq_cst release ; error: invalid-atomic: `release` on failure
  ret void
}

define void @unordered_compare(ptr %p) {
  %r = cmpxchg ptr %p, i32 0, i32 1 unordered monotonic ; error: invalid-atomic: cannot be `unordered`
  ret void
}

define void @weak_fence(ptr %p) {
  fence monotonic ; error: invalid-atomic: `fence` cannot be `monotonic`
  ret void
}

define void @compare_mixed(ptr %p) {
  %r = cmpxchg ptr %p, i32 0, i64 1 seq_cst seq_cst ; error: type-mismatch: mixes
  ret void
}
