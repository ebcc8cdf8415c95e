/*!
[test]
kernel_name: tables
arg_in: 0 buffer int[1] 3
arg_out: 1 buffer int[7] 3 2 1 0 0 30 49
[test]
kernel_name: neighbours
arg_in: 0 buffer int[3] 1 2 3
arg_out: 1 buffer int[5] 3 22 1 -1 -1
[test]
kernel_name: blocks
arg_in: 0 buffer int[3] 1 2 3
arg_out: 1 buffer int[4] 8 32 6 42
[test]
kernel_name: outer
global_size: 4
local_size: 4
arg_out: 0 buffer int[4] 5 6 7 8
[test]
kernel_name: inner
global_size: 4
local_size: 4
arg_out: 0 buffer int[4] 4 4 4 4
!*/
// Only unoptimised IR shows which member an address is in.
#define KEEP __attribute__((noinline))

int table[4] __attribute__((aligned(16))) = {10, 20, 30, 40};
KEEP int length(const int *begin, const int *end) { return end - begin; }

typedef struct { char bias; int *cell; float weights[2]; int *none; } Row;
KEEP int weigh(Row *row) { return row->bias + *row->cell + row->weights[1] + (row->none != NULL); }

kernel void tables(global int *in, global int *out) {
  global int *p = table + in[0];
  out[0] = length(table, p);
  out[1] = p - &table[1];
  out[2] = (size_t)table < (size_t)p;
  out[3] = p == table;
  out[4] = (uintptr_t)table & 15;
  const int *rows[2] = {table, table + 2};
  out[5] = *rows[in[0] & 1];
  Row row = {2, table + 3, {5, 7}};
  out[6] = weigh(&row);
}

typedef struct { char tag[8]; int *p; ulong counts[2]; } Tagged;
typedef struct { int *p; union { long whole; int halves[2]; } u[2]; int *q; } Variant;
typedef struct { int *p, *unset; } Box;

KEEP void label(char *tag, int n) { while (n--) *tag++ = n; }
KEEP void count(ulong *counts, int n) { for (int i = 0; i < n; i++) counts[i] = i; }
KEEP int tagged(Tagged *t) { return *t->p + t->tag[0] + t->counts[0]; }
KEEP int variant(Variant *v) { return *v->p + *v->q + v->u[1].halves[1]; }
KEEP void assign(Box *to, Box *from) { to->p = from->p, to->unset = from->unset; }
KEEP int open(Box *box) { return box->p ? *box->p : -1; }

kernel void neighbours(global int *in, global int *out) {
  local int shared[1];
  shared[0] = 20;
  Tagged t;
  t.p = in;
  label(t.tag, in[2]);
  count(t.counts, in[1]);
  out[0] = tagged(&t);
  Variant v;
  v.p = in, v.q = shared;
  v.u[1].whole = 0;
  v.u[1].halves[in[0]] = 1;
  out[1] = variant(&v);
  Box some, copy, cleared = {0}, null;
  some.p = in;
  assign(&copy, &some);
  out[2] = open(&copy);
  out[3] = open(&cleared);
  null.p = NULL;
  out[4] = open(&null);
}

int (^successor)(int) = ^(int x) { return x + 1; };
int my_block_invoke = 41;

kernel void blocks(global int *in, global int *out) {
  local int shared[1];
  shared[0] = 30;
  int n = in[1], *p = shared;
  int (^twice)(int) = ^(int x) { return 2 * x; };
  int (^offset)(void) = ^{ return *p + n; };
  int (^scaled)(int *) = ^(int *q) { return *q * n; };
  out[0] = twice(4);
  out[1] = offset();
  out[2] = scaled(in + 2);
  p = &my_block_invoke;
  out[3] = successor(*p);
}

kernel void inner(global int *out) { out[get_global_id(0)] = work_group_reduce_add(1); }

kernel void outer(global int *out) {
  inner(out);
  out[get_global_id(0)] += work_group_scan_inclusive_add(1);
}
