// Differences that reach a branch through private memory.
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

void gather(int *to, global int *from) {
  for (int i = 0; i < 4; i++)
    to[i] = from[i];
}
void gather_again(int *to, global int *from) { gather(to, from); }

kernel void at_a_variable_index(global int *data) {
  int shared[4], own[4];
  gather_again(shared, data);
  if (shared[0])
    SYNC;
  gather_again(own, data + get_local_id(0));
  if (own[0])
    SYNC; // expect: divergent-barrier
}

typedef struct { int count, values[4]; } Batch;
void fill(Batch *batch, global int *from) {
  for (int i = 0; i < 4; i++)
    batch->values[i] = from[get_local_id(0) + i];
}

kernel void beside_an_array(global int *data, int n) {
  Batch batch = {n};
  fill(&batch, data);
  gather(batch.values, data + get_local_id(0));
  if (batch.count)
    SYNC;
}

kernel void second_results(global float *data) {
  float mine = data[get_local_id(0)], part;
  int exponent;
  fract(mine, &part);
  if (part > 0)
    SYNC; // expect: divergent-barrier
  sincos(data[0], &part);
  if (part > 0)
    SYNC;
  frexp(mine, &exponent);
  if (exponent)
    SYNC; // expect: divergent-barrier
}

kernel void vectors(global int *data, int n) {
  int copy[4], pair[4] = {n, n, get_local_id(0), n};
  vstore4(vload4(get_local_id(0), data), 0, copy);
  if (copy[1])
    SYNC; // expect: divergent-barrier
  if (vload2(0, pair).x)
    SYNC;
  if (vload2(1, pair).x)
    SYNC; // expect: divergent-barrier
  int2 corner = min((int2)(get_local_id(0), get_group_id(1)), n);
  if (corner.y)
    SYNC;
  if (corner.x)
    SYNC; // expect: divergent-barrier
}
