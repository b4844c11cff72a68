// The device functions that CUDA 11 had and later ones lack. supplements.rs takes the lines of one name.
// Each is a template, so that a function of the same name and type in the source is preferred.
template <class = void> __device__ inline float saturate(float x) { return __saturatef(x); }
template <class = void> __device__ inline int float_as_int(float x) { return __float_as_int(x); }
template <class = void> __device__ inline unsigned float_as_uint(float x) { return __float_as_uint(x); }
template <class = void> __device__ inline float int_as_float(int x) { return __int_as_float(x); }
template <class = void> __device__ inline float uint_as_float(unsigned x) { return __uint_as_float(x); }
template <class = void> __device__ inline int mul24(int a, int b) { return __mul24(a, b); }
template <class = void> __device__ inline unsigned umul24(unsigned a, unsigned b) { return __umul24(a, b); }
template <class = void> __device__ inline int mulhi(int a, int b) { return __mulhi(a, b); }
template <class = void> __device__ inline unsigned mulhi(unsigned a, unsigned b) { return __umulhi(a, b); }
template <class = void> __device__ inline unsigned mulhi(int a, unsigned b) { return __umulhi(a, b); }
template <class = void> __device__ inline unsigned mulhi(unsigned a, int b) { return __umulhi(a, b); }
template <class = void> __device__ inline long long mul64hi(long long a, long long b) { return __mul64hi(a, b); }
template <class = void> __device__ inline unsigned long long mul64hi(unsigned long long a, unsigned long long b) { return __umul64hi(a, b); }
template <class = void> __device__ inline unsigned long long mul64hi(long long a, unsigned long long b) { return __umul64hi(a, b); }
template <class = void> __device__ inline unsigned long long mul64hi(unsigned long long a, long long b) { return __umul64hi(a, b); }
template <class = void> __device__ inline int float2int(float x, cudaRoundMode m = cudaRoundZero) { return m == cudaRoundZero ? __float2int_rz(x) : m == cudaRoundNearest ? __float2int_rn(x) : m == cudaRoundPosInf ? __float2int_ru(x) : __float2int_rd(x); }
template <class = void> __device__ inline unsigned float2uint(float x, cudaRoundMode m = cudaRoundZero) { return m == cudaRoundZero ? __float2uint_rz(x) : m == cudaRoundNearest ? __float2uint_rn(x) : m == cudaRoundPosInf ? __float2uint_ru(x) : __float2uint_rd(x); }
template <class = void> __device__ inline float int2float(int x, cudaRoundMode m = cudaRoundNearest) { return m == cudaRoundZero ? __int2float_rz(x) : m == cudaRoundNearest ? __int2float_rn(x) : m == cudaRoundPosInf ? __int2float_ru(x) : __int2float_rd(x); }
template <class = void> __device__ inline float uint2float(unsigned x, cudaRoundMode m = cudaRoundNearest) { return m == cudaRoundZero ? __uint2float_rz(x) : m == cudaRoundNearest ? __uint2float_rn(x) : m == cudaRoundPosInf ? __uint2float_ru(x) : __uint2float_rd(x); }
// From compute capability 7.0 on, a shuffle must name its threads. These take the ones that are active.
template <class T> __device__ inline auto __shfl(T x, int lane, int width = 32) -> decltype(__shfl_sync(0, x, 0)) { return __shfl_sync(__activemask(), x, lane, width); }
template <class T> __device__ inline auto __shfl_up(T x, unsigned lane, int width = 32) -> decltype(__shfl_up_sync(0, x, 0)) { return __shfl_up_sync(__activemask(), x, lane, width); }
template <class T> __device__ inline auto __shfl_down(T x, unsigned lane, int width = 32) -> decltype(__shfl_down_sync(0, x, 0)) { return __shfl_down_sync(__activemask(), x, lane, width); }
template <class T> __device__ inline auto __shfl_xor(T x, int lane, int width = 32) -> decltype(__shfl_xor_sync(0, x, 0)) { return __shfl_xor_sync(__activemask(), x, lane, width); }
