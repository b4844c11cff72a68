// Writing images. A texel outside the image is dropped, and values beyond a normalized format's range are clamped.
#define WRITE_IMAGE1D(name, x, value) ferrogpu_write(name, INT4(x, 0, 0, 0), value)
#define WRITE_IMAGE2D(name, x, y, value) ferrogpu_write(name, INT4(x, y, 0, 0), value)
#define WRITE_IMAGE3D(name, x, y, z, value) ferrogpu_write(name, INT4(x, y, z, 0), value)

#ifdef FERROGPU_CUDA
// CUDA's surfaces take a normalized format for plain integers. So the launch also passes the integer that stands for 1,
// which is 0 for a format of floats.
template <int Dimensions> struct ferrogpu_output_image { cudaSurfaceObject_t object; uint one; };
#define OUTPUT_IMAGE1D(name) ferrogpu_output_image<1> name
#define OUTPUT_IMAGE2D(name) ferrogpu_output_image<2> name
#define OUTPUT_IMAGE3D(name) ferrogpu_output_image<3> name

FUNCTION int ferrogpu_channel(float value, uint one) {
  float least = one == UCHAR_MAX || one == USHRT_MAX ? 0 : -1.0f - 1.0f / one;
  return one == 0 ? __float_as_int(value) : value != value ? 0 : __float2int_rn(fminf(fmaxf(value, least), 1) * one);
}

#define FERROGPU_STORE(shape, place)                                                                     \
  asm volatile("sust.p." shape ".v4.b32.zero [%0, {" place "}], {%4, %5, %6, %7};" ::"l"(image.object), \
               "r"(at.x), "r"(at.y), "r"(at.z), "r"(ferrogpu_channel(value.x, image.one)),               \
               "r"(ferrogpu_channel(value.y, image.one)), "r"(ferrogpu_channel(value.z, image.one)),     \
               "r"(ferrogpu_channel(value.w, image.one)))
FUNCTION void ferrogpu_write(OUTPUT_IMAGE1D(image), int4 at, float4 value) { FERROGPU_STORE("1d", "%1"); }
FUNCTION void ferrogpu_write(OUTPUT_IMAGE2D(image), int4 at, float4 value) { FERROGPU_STORE("2d", "%1, %2"); }
FUNCTION void ferrogpu_write(OUTPUT_IMAGE3D(image), int4 at, float4 value) { FERROGPU_STORE("3d", "%1, %2, %3, %3"); }

#elif defined(FERROGPU_IMAGES)
#define OUTPUT_IMAGE1D(name) __write_only image1d_t name
#define OUTPUT_IMAGE2D(name) __write_only image2d_t name
FERROGPU_OVERLOAD void ferrogpu_write(OUTPUT_IMAGE1D(image), int4 at, float4 value) {
  if (at.x >= 0 && at.x < get_image_width(image)) write_imagef(image, at.x, value);
}
FERROGPU_OVERLOAD void ferrogpu_write(OUTPUT_IMAGE2D(image), int4 at, float4 value) {
  if (all(at.xy >= 0 && at.xy < get_image_dim(image))) write_imagef(image, at.xy, value);
}
#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#define OUTPUT_IMAGE3D(name) __write_only image3d_t name
FERROGPU_OVERLOAD void ferrogpu_write(OUTPUT_IMAGE3D(image), int4 at, float4 value) {
  if (all(at.xyz >= 0 && at.xyz < get_image_dim(image).xyz)) write_imagef(image, at, value);
}
#else
#define OUTPUT_IMAGE3D(name) FERROGPU_LACKS("this device can't write 3D images") int name
#endif

#else
#define OUTPUT_IMAGE1D(name) FERROGPU_LACKS("this device has no images") int name
#define OUTPUT_IMAGE2D(name) OUTPUT_IMAGE1D(name)
#define OUTPUT_IMAGE3D(name) OUTPUT_IMAGE1D(name)
#endif
