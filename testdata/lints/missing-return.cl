// A function may end without `return` as long as nobody uses its result.

static float clear(global float *p) { p[0] = 0; }

static float4 clear_four(global float *p) {
  for (int i = 0; i < 4; i++)
    p[i] = 0;
}

static float clear_next(global float *p) { return clear(p + 1); }

static int sign_of(int x) {
  if (x > 0)
    return 1;
  if (x < 0)
    return -1;
}

static int unset(void) {
  int x;
  return x; // expect: uninitialized-read
}

kernel void unused(global float *p) {
  clear(p);
  (void)clear_four(p);
  clear_next(p);
  unset();
}

kernel void used(global float *p, int n) {
  p[1] = clear(p);        // expect: uninitialized-read
  p[2] = clear_four(p).x; // expect: uninitialized-read
  if (clear_next(p) > 0)  // expect: uninitialized-read
    p[3] = sign_of(n);
}
