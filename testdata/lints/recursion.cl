int odd(int n);
int even(int n) { return n ? odd(n - 1) : 1; }
int odd(int n) { return n ? even(n - 1) : 0; } // expect: recursion

int never_called(int n) { return n ? never_called(n - 1) : 0; }

int leaf(int n) { return n; }
int left(int n) { return leaf(n); }
int right(int n) { return leaf(n) + left(n); }

kernel void one(global int *out) { out[0] = even(out[0]) + right(1); }
kernel void another(global int *out) { out[0] = odd(out[0]); }
