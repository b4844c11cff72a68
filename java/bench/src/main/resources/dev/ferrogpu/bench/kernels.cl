__kernel void args4(int n, float a, __global const float *x, __global float *y) { *y = n + a; }

__kernel void add(int n, float a, __global const float *x, __global float *y) {
  int i = get_global_id(0);
  if (i < n) y[i] = x[i] + a;
}

// Only NVIDIA's devices have a clock. Others count, so there the time is a rough one.
__kernel void spin(int micros) {
#ifdef __NV_CL_C_VERSION
  ulong now, end = 0;
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    if (end == 0) end = now + 1000ul * micros;
  } while (now < end);
#else
  for (volatile long i = 0; i < 1000l * micros; i++) {}
#endif
}
