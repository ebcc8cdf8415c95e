/*!
[test]
kernel_name: calls
arg_in: 0 buffer int[3] 1 2 3
arg_out: 1 buffer int[9] 6 60 600 20 200 30 321 6 -1
[test]
kernel_name: memory
arg_in: 0 buffer int[3] 1 2 3
arg_out: 1 buffer int[8] 11 11 12 30 6 7 21 3
[test]
kernel_name: comparisons
arg_out: 0 buffer int[7] 1 0 0 1 1 2 1
[test]
kernel_name: overloads
arg_in: 0 buffer float[4] 2.25 8 3 4
arg_out: 1 buffer float[12] 0.25 2 0.5 4 0.25 2 0 1 2.25 8 3 4
[test]
kernel_name: variables
arg_in: 0 buffer int[1] 1
arg_out: 1 buffer int[6] 20 100 7 40 3 30
!*/
#define KEEP __attribute__((noinline))

KEEP int sum(const int *p, int n) {
  int total = 0;
  for (const int *end = p + n; p != end; p++) total += *p;
  return total;
}
KEEP int *next(int *p) { return p + 1; }
KEEP int *last(int *p, int n) { return n == 1 ? p : last(next(p), n - 1); }
KEEP int weave(int *a, int *b, int *c, int n) { return n ? *a + weave(b + 1, c + 1, a + 1, n - 1) : 0; }
KEEP int maybe(int *p) { return p ? *p : -1; }

kernel void calls(global int *in, global int *out) {
  local int shared[3];
  int own[3];
  for (int i = 0; i < 3; i++) shared[i] = in[i] * 10, own[i] = in[i] * 100;
  // One variable, in three spaces one after the other.
  int *p = in;
  out[0] = sum(p, 3);
  p = shared;
  out[1] = sum(p, 3);
  p = own;
  out[2] = sum(p, 3);
  out[3] = *next(shared);
  out[4] = *next(own);
  out[5] = *last(shared, 3);
  out[6] = weave(in, shared, own, 3);
  out[7] = maybe(out);
  out[8] = maybe(NULL);
}

typedef struct { int *from; char tag[4]; int *to; long count; } Pair;
typedef struct Node { struct Node *next; int *value; } Node;

KEEP void fill(Pair *pair, int *from, int *to) { pair->from = from, pair->to = to, pair->count = 1; }
KEEP int add(const Pair *pair) { return *pair->from + *pair->to; }
KEEP int by_value(Pair pair) { return add(&pair); }
KEEP Pair advanced(Pair pair) { pair.from++; return pair; }
KEEP void point(int **p, int *at) { *p = at; }
KEEP int total(Node *node) {
  int result = 0;
  for (; node; node = node->next) result += *node->value;
  return result;
}

kernel void memory(global int *in, global int *out) {
  local int shared[3];
  for (int i = 0; i < 3; i++) shared[i] = in[i] * 10;
  Pair pair = {0, {1, 2, 3, 4}, 0, 0};
  fill(&pair, in, shared);
  pair.tag[in[0]] = 7;
  out[0] = add(&pair);
  out[1] = by_value(pair);
  out[2] = by_value(advanced(pair));
  int *rows[3] = {shared, shared + 1, shared + 2};
  out[3] = *rows[in[1]];
  Node c = {0, in + 2}, b = {&c, in + 1}, a = {&b, in};
  out[4] = total(&a);
  out[5] = pair.tag[1];
  Pair swapped;
  fill(&swapped, shared + 1, in);
  out[6] = add(&swapped);
  int *p;
  point(&p, in + 2);
  out[7] = *p;
}

KEEP int same(int *a, int *b) { return a == b; }
KEEP int apart(int *a, int *b) { return a + 1 <= b || b + 1 <= a; }
KEEP long between(int *a, int *b) { return b - a; }

kernel void comparisons(global int *out) {
  local int shared[4];
  out[0] = same(out, out);
  out[1] = same(out, shared);
  out[2] = same(shared, NULL);
  out[3] = same(NULL, NULL);
  out[4] = apart(out, shared);
  out[5] = between(shared + 1, shared + 3);
  out[6] = ((uintptr_t)next(out) & 7) == 4;
}

kernel void overloads(global float *in, global float *out) {
  local float shared[4];
  int exponent;
  out[0] = fract(in[0], out + 1);
  out[2] = frexp(in[1], &exponent);
  out[3] = exponent;
  out[4] = modf(in[0], shared);
  out[5] = shared[0];
  float2 cosine;
  out[6] = sincos((float2)0, &cosine).x;
  out[7] = cosine.y;
  vstore4(vload4(0, in), 0, shared);
  vstore4(vload4(0, shared), 2, out);
}

int table[4] = {10, 20, 30, 40};
const global int seven = 7;
int unused;
void never_called(void) { unused++; }

kernel void variables(global int *in, global int *out) {
  static int three = 3;
  out[0] = table[in[0]];
  out[1] = sum(table, 4);
  out[2] = seven;
  out[3] = vload4(0, table).w;
  out[4] = three;
  global int *p = in[0] ? table + 2 : table;
  out[5] = *p;
}
