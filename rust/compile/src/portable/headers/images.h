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
#elif !defined(FERROGPU_IMAGES)
#define IMAGE1D(name) FERROGPU_LACKS("this device has no images") int name
#define IMAGE2D(name) IMAGE1D(name)
#define IMAGE3D(name) IMAGE1D(name)
#else
// A missing fourth channel is 0 on CUDA, and would be 1 here. Mesa 22 gives wrong channel orders, so there the launch
// passes the count of channels.
#ifdef FERROGPU_MESA
#define FERROGPU_IMAGE(type, name) __read_only type name, sampler_t name##_sampler, int name##_ferrogpu_channels
#define FERROGPU_PASS(name) name, name##_sampler, name##_ferrogpu_channels
#define FERROGPU_HAS_ALPHA(name) (name##_ferrogpu_channels == 4)
#else
#define FERROGPU_IMAGE(type, name) __read_only type name, sampler_t name##_sampler
#define FERROGPU_PASS(name) name, name##_sampler
#define FERROGPU_HAS_ALPHA(name) (get_image_channel_order(name) == CLK_RGBA)
#endif
#define IMAGE1D(name) FERROGPU_IMAGE(image1d_t, name)
#define IMAGE2D(name) FERROGPU_IMAGE(image2d_t, name)
#define IMAGE3D(name) FERROGPU_IMAGE(image3d_t, name)
#define PASS_IMAGE(name) FERROGPU_PASS(name)
#define FERROGPU_READ(name, at) (read_imagef(name, name##_sampler, at) * FLOAT4(1, 1, 1, FERROGPU_HAS_ALPHA(name)))
#define READ_IMAGE1D(name, x) FERROGPU_READ(name, (float)(x))
#define READ_IMAGE2D(name, x, y) FERROGPU_READ(name, FLOAT2(x, y))
#define READ_IMAGE3D(name, x, y, z) FERROGPU_READ(name, FLOAT4(x, y, z, 0))
#endif
