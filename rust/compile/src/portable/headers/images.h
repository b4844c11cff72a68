// Sampling images.
#ifdef FERROGPU_CUDA
template <int Dimensions> struct ferrogpu_image { cudaTextureObject_t object; };
#define IMAGE1D(name) ferrogpu_image<1> name
#define IMAGE2D(name) ferrogpu_image<2> name
#define IMAGE3D(name) ferrogpu_image<3> name
#define PASS_IMAGE(name) name
#define READ_IMAGE1D(name, x) tex1D<float4>(ferrogpu_image<1>(name).object, x)
#define READ_IMAGE2D(name, x, y) tex2D<float4>(ferrogpu_image<2>(name).object, x, y)
#define READ_IMAGE3D(name, x, y, z) tex3D<float4>(ferrogpu_image<3>(name).object, x, y, z)
#elif !defined(__IMAGE_SUPPORT__)
#define IMAGE1D(name) FERROGPU_LACKS("this device has no images") int name
#define IMAGE2D(name) IMAGE1D(name)
#define IMAGE3D(name) IMAGE1D(name)
#else
#define IMAGE1D(name) __read_only image1d_t name, sampler_t name##_sampler
#define IMAGE2D(name) __read_only image2d_t name, sampler_t name##_sampler
#define IMAGE3D(name) __read_only image3d_t name, sampler_t name##_sampler
#define PASS_IMAGE(name) name, name##_sampler
// A missing fourth channel is 0 on CUDA, and would be 1 here. Mesa 22 adds the first order's number to each
// order twice, which leaves the low bits right.
#define FERROGPU_READ(name, sampler, at) \
  (read_imagef(name, sampler, at) * FLOAT4(1, 1, 1, get_image_channel_order(name) % 16 == CLK_RGBA % 16))
#define READ_IMAGE1D(name, x) FERROGPU_READ(name, name##_sampler, (float)(x))
#define READ_IMAGE2D(name, x, y) FERROGPU_READ(name, name##_sampler, FLOAT2(x, y))
#define READ_IMAGE3D(name, x, y, z) FERROGPU_READ(name, name##_sampler, FLOAT4(x, y, z, 0))
#endif
