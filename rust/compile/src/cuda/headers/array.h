// A kernel's symbol spells the types of its parameters, so std::array must be a class of std, and not libcu++'s by another name.
// In C++11, a constexpr member function is const.
#if __cplusplus >= 201402L
#define FERROGPU_CONSTEXPR constexpr
#else
#define FERROGPU_CONSTEXPR
#endif

namespace std {
template <class...> struct tuple_size;
template <size_t, class...> struct tuple_element;

template <class T, size_t N> struct ferrogpu_elements { typedef T ferrogpu_type[N]; };
template <class T> struct ferrogpu_elements<T, 0> {
  struct ferrogpu_type {
    __device__ constexpr operator T *() const { return nullptr; }
  };
};

template <class T, size_t N> struct array {
  typedef T value_type, &reference, *pointer, *iterator;
  typedef const T &const_reference, *const_pointer, *const_iterator;
  typedef size_t size_type;
  typedef ptrdiff_t difference_type;
  typedef ::cuda::std::reverse_iterator<T *> reverse_iterator;
  typedef ::cuda::std::reverse_iterator<const T *> const_reverse_iterator;

  typename ferrogpu_elements<T, N>::ferrogpu_type ferrogpu_values;

  __device__ constexpr size_t size() const noexcept { return N; }
  __device__ constexpr size_t max_size() const noexcept { return N; }
  __device__ constexpr bool empty() const noexcept { return N == 0; }

  __device__ constexpr const T *data() const { return ferrogpu_values; }
  __device__ constexpr const T *begin() const { return data(); }
  __device__ constexpr const T *end() const { return data() + N; }
  __device__ constexpr const T &operator[](size_t i) const { return ferrogpu_values[i]; }
  __device__ constexpr const T &at(size_t i) const { return i < N ? data()[i] : (__trap(), *data()); }
  __device__ constexpr const T &front() const { return data()[0]; }
  __device__ constexpr const T &back() const { return data()[N - 1]; }
  __device__ constexpr const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }
  __device__ constexpr const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }
  __device__ constexpr const_reverse_iterator crbegin() const { return rbegin(); }
  __device__ constexpr const_reverse_iterator crend() const { return rend(); }
  __device__ constexpr const T *cbegin() const { return begin(); }
  __device__ constexpr const T *cend() const { return end(); }

  __device__ FERROGPU_CONSTEXPR T *data() { return ferrogpu_values; }
  __device__ FERROGPU_CONSTEXPR T *begin() { return data(); }
  __device__ FERROGPU_CONSTEXPR T *end() { return data() + N; }
  __device__ FERROGPU_CONSTEXPR T &operator[](size_t i) { return ferrogpu_values[i]; }
  __device__ FERROGPU_CONSTEXPR T &at(size_t i) { return i < N ? data()[i] : (__trap(), *data()); }
  __device__ FERROGPU_CONSTEXPR T &front() { return data()[0]; }
  __device__ FERROGPU_CONSTEXPR T &back() { return data()[N - 1]; }
  __device__ FERROGPU_CONSTEXPR reverse_iterator rbegin() { return reverse_iterator(end()); }
  __device__ FERROGPU_CONSTEXPR reverse_iterator rend() { return reverse_iterator(begin()); }
  __device__ void fill(const T &value) { for (T &element : *this) element = value; }
  __device__ void swap(array &other) { for (size_t i = 0; i != N; i++) ::cuda::std::swap((*this)[i], other[i]); }
};

template <class T, size_t N> __device__ FERROGPU_CONSTEXPR bool operator==(const array<T, N> &a, const array<T, N> &b) {
  for (size_t i = 0; i != N; i++) if (!(a[i] == b[i])) return false;
  return true;
}
template <class T, size_t N> __device__ FERROGPU_CONSTEXPR bool operator<(const array<T, N> &a, const array<T, N> &b) {
  for (size_t i = 0; i != N; i++) if (a[i] < b[i] || b[i] < a[i]) return a[i] < b[i];
  return false;
}
template <class T, size_t N> __device__ constexpr bool operator!=(const array<T, N> &a, const array<T, N> &b) { return !(a == b); }
template <class T, size_t N> __device__ constexpr bool operator>(const array<T, N> &a, const array<T, N> &b) { return b < a; }
template <class T, size_t N> __device__ constexpr bool operator<=(const array<T, N> &a, const array<T, N> &b) { return !(b < a); }
template <class T, size_t N> __device__ constexpr bool operator>=(const array<T, N> &a, const array<T, N> &b) { return !(a < b); }

template <class T, size_t N> struct tuple_size<array<T, N>> : ::cuda::std::integral_constant<size_t, N> {};
template <class T, size_t N> struct tuple_size<const array<T, N>> : tuple_size<array<T, N>> {};
template <size_t I, class T, size_t N> struct tuple_element<I, array<T, N>> : ::cuda::std::enable_if<(I < N), T> {};
template <size_t I, class T, size_t N> struct tuple_element<I, const array<T, N>> : ::cuda::std::enable_if<(I < N), const T> {};

template <size_t I, class T, size_t N> __device__ constexpr const T &get(const array<T, N> &a) {
  static_assert(I < N, "the index is outside the array");
  return a.ferrogpu_values[I];
}
template <size_t I, class T, size_t N> __device__ constexpr T &get(array<T, N> &a) {
  return const_cast<T &>(std::get<I>(static_cast<const array<T, N> &>(a)));
}
template <size_t I, class T, size_t N> __device__ constexpr T &&get(array<T, N> &&a) { return static_cast<T &&>(std::get<I>(a)); }

#if __cplusplus >= 201703L
template <class T, class... Rest> array(T, Rest...) -> array<T, 1 + sizeof...(Rest)>;
#endif
}
