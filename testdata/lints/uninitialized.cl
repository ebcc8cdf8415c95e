kernel void scalars(global int *out, int n) {
  int never, sum, sometimes, previous;
  out[0] = never;                // expect: uninitialized-read
  for (int i = 0; i < n; i++)
    sum += out[i];               // expect: uninitialized-read
  if (n)
    sometimes = 1;
  out[1] = sometimes;
  for (int i = 0; i < n; i++) {
    if (i > 0)
      out[i] = previous;
    previous = i;
  }
}

kernel void a_window_warms_up(global int *out, int n) {
  int older, newer;
  for (int i = 0; i < n; i++) {
    older = newer;
    newer = out[i];
    if (i > 0)
      out[i] = older;
  }
}

kernel void arrays(global int *out, int n) {
  int bins[8], some[4], late[2], other[2];
  for (int i = 0; i < n; i++)
    bins[out[i]]++;              // expect: uninitialized-read
  some[n] = 1;
  out[0] = some[2];
  out[1] = late[0];              // expect: uninitialized-read
  late[0] = 1;
  if (n)
    other[0] = 1;
  else
    out[2] = other[0];           // expect: uninitialized-read
}

kernel void vectors(global float4 *out, float x) {
  float4 built, half_built;
  float3 three;
  built.x = x;
  built.yzw = x;
  three.x = three.y = three.z = x;
  out[0] = built + three.xyzz;
  half_built.x = x;
  out[1].x = half_built.x;
  out[1].y = half_built.y;       // expect: uninitialized-read
}

typedef struct { int set, unset; } Pair;
void fill(Pair *pair) { pair->set = 1; }
int first(const Pair *pair) { return pair->set; }
int second(const Pair *pair) { return pair->unset; }
int second_if(const Pair *pair, int wanted) { return wanted ? pair->unset : 0; }
void write_then_read(int *to, const int *from) { to[0] = 1; to[1] = from[0]; }
void unknown(int *);

kernel void calls(global int *out, float x) {
  Pair pair, copy;
  fill(&pair);
  copy = pair;
  out[0] = first(&pair) + copy.set + second_if(&pair, 0);
  out[1] = pair.unset;           // expect: uninitialized-read
  out[2] = second(&pair);        // expect: uninitialized-read
  out[3] = second_if(&pair, 1);  // expect: uninitialized-read
  int both[2], given, exponent;
  write_then_read(both, both);
  unknown(&given);
  frexp(x, &exponent);
  out[4] = given + exponent;
}

kernel void through_pointers(global int *out, int n) {
  int a, b, walked[4], listed;
  *(n ? &a : &b) = 1;
  out[0] = a + b;
  for (int *p = walked; p < walked + 4; p++)
    *p = n;
  int *list[1] = {&listed};
  *list[0] = 1;
  out[1] = walked[3] + listed;
}

void put(local int *tile) { tile[get_local_id(0)] = 1; }

kernel void local_memory(global int *out, local int *given, local int *forgotten) {
  local int count, tile[16], copied[16], led;
  atomic_inc(&count);            // expect: uninitialized-read
  put(tile);
  put(given);
  event_t done = async_work_group_copy(copied, out, 16, 0);
  wait_group_events(1, &done);
  if (get_local_id(0) != 0)
    out[0] = led;
  else
    led = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[1] = tile[0] + given[0] + copied[0];
  out[2] = forgotten[0];         // expect: uninitialized-read
}

kernel void also_a_helper(global int *out, local int *tile) { out[0] = tile[0]; }
kernel void its_caller(global int *out, local int *tile) {
  put(tile);
  also_a_helper(out, tile);
}

kernel void a_choice_that_drops_it(global int *out, int n) {
  int previous, best;
  for (int i = 0; i < n; i++) {
    out[i] = select(0, previous, i);
    previous = i;
    best = max(best, out[i]);    // expect: uninitialized-read
  }
}
