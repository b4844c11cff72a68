// The functions for one shape of texture and surface. headers.rs repeats this for each shape.

template <class Texel, cudaTextureReadMode Mode>
FERROGPU_INLINE FERROGPU_FETCHED tex$SHAPE(texture<Texel, cudaTextureType$SHAPE, Mode> t, $POINT) {
  return tex$SHAPE<FERROGPU_FETCHED>(t.handle(), $POINT_NAMES);
}

template <class Texel, cudaTextureReadMode Mode>
FERROGPU_INLINE FERROGPU_FETCHED tex$SHAPELod(texture<Texel, cudaTextureType$SHAPE, Mode> t, $POINT, float level) {
  return tex$SHAPELod<FERROGPU_FETCHED>(t.handle(), $POINT_NAMES, level);
}

template <class Texel, cudaTextureReadMode Mode>
FERROGPU_INLINE FERROGPU_FETCHED tex$SHAPEGrad(texture<Texel, cudaTextureType$SHAPE, Mode> t, $POINT,
                                               $GRADIENT dx, $GRADIENT dy) {
  return tex$SHAPEGrad<FERROGPU_FETCHED>(t.handle(), $POINT_NAMES, dx, dy);
}

template <class T>
FERROGPU_INLINE void surf$SHAPEread(T *out, surface<void, cudaSurfaceType$SHAPE> s, $CELL,
                                    cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  typename ferrogpu::bits<sizeof(T)>::type raw;
  surf$SHAPEread(&raw, s.handle(), $CELL_NAMES, mode);
  memcpy(out, &raw, sizeof raw);
}

template <class T>
FERROGPU_INLINE T surf$SHAPEread(surface<void, cudaSurfaceType$SHAPE> s, $CELL,
                                 cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  T out;
  surf$SHAPEread(&out, s, $CELL_NAMES, mode);
  return out;
}

template <class T>
FERROGPU_INLINE void surf$SHAPEwrite(T value, surface<void, cudaSurfaceType$SHAPE> s, $CELL,
                                     cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  typename ferrogpu::bits<sizeof(T)>::type raw;
  memcpy(&raw, &value, sizeof raw);
  surf$SHAPEwrite(raw, s.handle(), $CELL_NAMES, mode);
}
