constant int primes[3] = {2, 3, 5};

kernel void constants(global int *out, int n) {
  int taps[4] = {n, n, n, n}, before = -1;
  taps[before] = 1;              // expect: out-of-bounds
  out[0] = primes[before + 4];   // expect: out-of-bounds
  out[1] = taps[primes[before + 3]]; // expect: out-of-bounds
  int *last = taps + 3;
  last[1] += 1;                  // expect: out-of-bounds
  out[2] = last[0] + last[-3];
  struct { int width, height; } size = {3, 4};
  out[3] = taps[size.width];
  out[4] = taps[size.height];    // expect: out-of-bounds
}

kernel void vectors(global float4 *out, int n) {
  float taps[6] = {n};
  out[0] = vload4(0, taps);
  out[1] = vload4(1, taps);      // expect: out-of-bounds
  vstore3(out[2].xyz, 1, taps);
  vstore2(out[2].xy, 3, taps);   // expect: out-of-bounds
}

kernel void loops(global int *out, int n) {
  int taps[4], grid[2][3];
  for (int i = 0; i < 4; i++)
    taps[i] = n;
  for (int i = 0; i <= 4; i++)
    taps[i] = n;                 // expect: out-of-bounds
  for (int i = 3; i >= 0; i--)
    out[i] = taps[i - 1];        // expect: out-of-bounds
  for (int i = 0; i < 5; i += 3)
    out[i] = taps[i];
  for (int y = 0; y < 2; y++)
    for (int x = 0; x < 3; x++)
      grid[y][x] = n;
  for (int y = 0; y < 3; y++)
    for (int x = 0; x < 2; x++)
      out[x] = grid[y][x];       // expect: out-of-bounds
}

kernel void guarded_loops(global int *out, int n) {
  int taps[4] = {n};
  for (int i = 0; i < 4; i++) {
    if (i > 0)
      out[i] = taps[i - 1];
    out[i] += i < 3 ? taps[i + 1] : 0;
  }
  for (int i = 0; i < 8; i++) {
    if (i < n)
      out[i] = taps[i];
  }
  for (int i = 0; i < 8; i++) {
    if (out[i] == 0)
      break;
    taps[i] = 1;
  }
  for (int i = -1;; i++) {
    if (i < 0)
      continue;
    if (taps[i] == 0)
      break;
  }
  for (int i = 9; i < 6; i++)
    taps[i] = 0;
  for (int i = 0; i < 8; i++)
    out[i] = taps[i & 3] + taps[i / 2];
}

int at(const int *array, int index) { return array[index]; }
int checked_at(const int *array, int index, int count) { return index < count ? array[index] : 0; }
int fifth(const int *array) { return at(array, 4); }
int twice(int x) { return 2 * x; }
int prime(int index) { return primes[index]; }
void clear(int *array, int count) {
  for (int i = 0; i < count; i++)
    array[i] = 0;
}

kernel void calls(global int *out, int n) {
  int taps[4];
  clear(taps, 4);
  clear(taps + 4, 0);
  clear(taps, n);
  clear(taps, 5);                // expect: out-of-bounds
  out[0] = at(taps, 3) + checked_at(taps, 4, 4) + prime(2);
  out[1] = at(taps, 4);          // expect: out-of-bounds
  out[2] = fifth(taps);          // expect: out-of-bounds
  out[3] = taps[twice(2)];       // expect: out-of-bounds
  out[4] = prime(3);             // expect: out-of-bounds
}

kernel void either_object(global int *out, int n) {
  int small[2] = {n}, large[8] = {n};
  int *chosen = n ? large : small;
  if (n)
    out[0] = chosen[5];
}

kernel void other_loops(global int *out, int n) {
  int taps[4] = {n}, i;
  for (i = 0; i != 4; i++)
    out[i] = taps[i];
  out[0] = taps[i - 1];
  out[1] = taps[i];              // expect: out-of-bounds
  for (i = 0; i != 5; i++)
    out[i] = taps[i];            // expect: out-of-bounds
  i = 0;
  do
    out[i] = taps[i];
  while (++i < 4);
  i = 0;
  do
    out[i] = taps[i];            // expect: out-of-bounds
  while (++i <= 4);
  for (i = 0; i + 1 < 4; i++)
    out[i] = taps[i + 1];
  i = 0;
  while (i++ < 3)
    out[i] = taps[i];
  for (uint down = 3; down < 4; down--)
    out[down] = taps[down];
  for (int row = 0; row < 4; row++)
    for (int column = 0; column < row; column++)
      out[row] = taps[row - column - 1] + taps[column + 1];
}

int left_of(local int *tile) { return tile[get_local_id(0) - 1]; }

__attribute__((reqd_work_group_size(16, 1, 1))) kernel void neighbours(global int *out) {
  local int tile[16];
  int id = get_local_id(0);
  tile[id] = out[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id > 0)
    out[id] = tile[id - 1] + left_of(tile);
  if (id < 15)
    out[id] = tile[id + 1];
  out[id] += tile[15 - id] + tile[(id + 1) % 16];
  out[id] += tile[id - 1];       // expect: out-of-bounds
  out[id] += tile[id + 1];       // expect: out-of-bounds
  out[id] += left_of(tile);      // expect: out-of-bounds
}
