// ARGS: --no-fp64 --local-memory-limit 1024

kernel void just_fits(global int *out) {
  local int tile[256];
  tile[get_local_id(0)] = 1;
}

kernel void two_that_do_not(global int *out) { // expect: local-memory-limit
  local int tile[256];
  local char more;
  tile[get_local_id(0)] = more = 1;
}

float halved(float x) {
  float y = x * 0.3; // expect: unsupported-fp64
  return y * 0.7;
}

double never_called(double x) { return x * x; }

kernel void a_double(global float *out, double scale) {
  out[0] = 0.5;
  out[1] = halved(out[2]) * scale; // expect: unsupported-fp64
}
