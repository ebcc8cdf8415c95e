int counter, passed, kept;
atomic_int tickets;
extern int outside;

void clear(int *p) {
  *p = 0; // error: program-scope global variable
}

kernel void k(global int *out, global int *global *slot) {
  counter = 1; // error: program-scope global variable `counter`
  static int calls;
  calls++; // error: program-scope global variable `k.calls`
  clear(&passed);
  *slot = &kept; // error: program-scope global variable `kept`
  atomic_fetch_add_explicit(&tickets, 1, memory_order_relaxed); // error: program-scope global variable `tickets`
}

kernel void other(global int *out) {
  out[0] = outside; // error: program-scope global variable `outside`
}

int table[4];

kernel void as_number(global ulong *out) {
  out[0] = (ulong)&table[out[1]] & ~15ul; // error: program-scope global variable `table`
}
