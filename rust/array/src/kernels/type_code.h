// The size of what `type_tag` gives tells the type of its argument. It is one more than that type's place in `DType`.
#define TYPE_TAG(T, Tag, bytes)                   \
  typedef struct { uchar room[bytes]; } Tag;      \
  FERROGPU_OVERLOAD Tag type_tag(T value) {       \
    Tag tag = {{0}};                              \
    return tag;                                   \
  }
TYPE_TAG(bool, BoolTag, 1)
TYPE_TAG(char, CharTag, 2)
TYPE_TAG(uchar, UcharTag, 3)
TYPE_TAG(short, ShortTag, 4)
TYPE_TAG(ushort, UshortTag, 5)
TYPE_TAG(int, IntTag, 6)
TYPE_TAG(uint, UintTag, 7)
TYPE_TAG(long, LongTag, 8)
TYPE_TAG(ulong, UlongTag, 9)
TYPE_TAG(float, FloatTag, 11)
#ifdef FERROGPU_DOUBLE
TYPE_TAG(double, DoubleTag, 12)
#endif
#ifdef FERROGPU_CUDA
// C++ has further types with the bits of those above, as `sizeof`, `lrint` and long literals give.
template <typename T> struct OtherTag {
  uchar room[T(1) / 2 > 0 ? 12 : (sizeof(T) < 4 ? 2 * sizeof(T) : 4 + sizeof(T) / 2) + (T(0) < T(-1))];
};
template <typename T> __device__ OtherTag<T> type_tag(T value);
#endif
