// The part of <thrust/extrema.h> that kernels use. The rest runs algorithms from the host.
namespace thrust {
template <class T> __device__ constexpr T min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> __device__ constexpr T max(const T &a, const T &b) { return a < b ? b : a; }
}
