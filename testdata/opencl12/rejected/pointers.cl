typedef struct { int *p; } Box;
int elsewhere(int *p);
int *either(int *a, int *b, int c) { return c ? a : b; }
int open(Box *box) { return *box->p; }

kernel void mixed(global int *g, local int *l) {
  int *a = g, *b = l;
  *(g[0] ? a : b) = 1; // error: generic pointer
}

kernel void merged(global int *g, local int *l) {
  int *p = g;
  if (g[0]) p = l;
  *p = 1; // error: generic pointer
}

kernel void through_calls(global int *g, local int *l) {
  *either(g, g + 1, g[0]) = 1;
  *either(g, l, g[0]) = 1; // error: generic pointer
  elsewhere(g); // error: generic pointer
}

kernel void integer(ulong address) {
  *(int *)address = 1; // error: generic pointer
}

kernel void in_memory(global void *g, global int *out) {
  out[0] = *((global Box *)g)->p; // error: generic pointer
  out[1] = open((Box *)g); // error: generic pointer
}

kernel void as_bytes(global int *g, global char *bytes) {
  Box box;
  for (int i = 0; i < g[0]; i++) ((char *)&box)[i] = bytes[i];
  open(&box); // error: generic pointer
}

kernel void as_halves(global int *g, global uint *halves) {
  union { Box box; uint half_of[2]; } both;
  both.box.p = g; // error: generic pointer
  for (int i = 0; i < g[0]; i++) both.half_of[i] = halves[i];
  open(&both.box);
}

kernel void as_vectors(global int *g, global uchar *bytes) {
  Box box;
  box.p = g; // error: generic pointer
  vstore8(vload8(0, bytes), 0, (uchar *)&box);
  open(&box);
}

kernel void as_words(global int *g) {
  Box from = {g}, to;
  for (int i = 0; i < g[0]; i++) ((uint *)&to)[i] = ((uint *)&from)[i];
  open(&to); // error: generic pointer
}

void unpack(int **p, ulong *words) { __builtin_memcpy(p, (char *)words + 4, sizeof *p); }

kernel void unaligned(local int *scratch) {
  ulong words[2] = {scratch[0], scratch[1]};
  int *received = scratch; // error: generic pointer
  unpack(&received, words);
  *received = 1;
}
