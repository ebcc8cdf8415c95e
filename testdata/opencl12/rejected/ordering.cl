#define RELAXED memory_order_relaxed

int bump(atomic_int *p) {
  return atomic_fetch_add(p, 1); // error: builtin atomic_fetch_add
}
int twice(atomic_int *p) { return bump(p) + bump(p); }

kernel void first(global atomic_int *p, int order, int scope) {
  local atomic_int shared;
  twice(p);
  twice(&shared);
  atomic_load_explicit(&shared, order, scope);
  atomic_load_explicit(p, order, memory_scope_work_group);
  atomic_load_explicit(p, order); // error: builtin atomic_load_explicit
  atomic_load_explicit(p, RELAXED, scope); // error: builtin atomic_load_explicit
  atomic_store_explicit(p, 1, RELAXED, memory_scope_all_svm_devices); // error: builtin atomic_store_explicit
  int guess = 0;
  atomic_compare_exchange_weak_explicit(p, &guess, 1, RELAXED, memory_order_acquire); // error: builtin atomic_compare_exchange_weak_explicit
  atomic_exchange((atomic_int *)&guess, 1); // error: builtin atomic_exchange
}

kernel void second(global atomic_int *p) {
  bump(p);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device); // error: builtin atomic_work_item_fence
  atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acquire, memory_scope_work_item); // error: builtin atomic_work_item_fence
  work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device); // error: builtin work_group_barrier
  work_group_barrier(CLK_IMAGE_MEM_FENCE); // error: builtin work_group_barrier
  barrier(CLK_IMAGE_MEM_FENCE); // error: image fence
}

void unreached(global atomic_int *p) { atomic_store(p, 1); }
