// Every CUDA entrant runs these. The peers get them as PTX.
texture<float, 2> image;

// A filtered transpose of a 4096 x 4096 image.
extern "C" __global__ void resample(float *out) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  out[y * 4096 + x] = tex2D(image, y + 0.25f, x + 0.25f);
}

extern "C" __global__ void args4(int n, float a, const float *x, float *y) { *y = n + a; }

extern "C" __global__ void args16(int n0, float a0, const float *x0, float *y0, int n1, float a1, const float *x1,
                                  float *y1, int n2, float a2, const float *x2, float *y2, int n3, float a3,
                                  const float *x3, float *y3) {
  *y3 = n0 + a0 + n1 + a1 + n2 + a2 + n3 + a3;
}

extern "C" __global__ void add(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] + a;
}

extern "C" __global__ void spin(int micros) {
  unsigned long long now, end = 0;
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    if (end == 0) end = now + 1000ull * micros;
  } while (now < end);
}
