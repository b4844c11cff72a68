__kernel void args4(int n, float a, __global const float *x, __global float *y) { *y = n + a; }
