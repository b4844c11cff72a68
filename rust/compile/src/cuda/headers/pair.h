// A kernel's symbol spells the types of its parameters, so std::pair must be a class of std, and not libcu++'s by another name.
namespace std {
template <class...> struct tuple_size;
template <size_t, class...> struct tuple_element;

template <class A, class B> struct pair : ::cuda::std::pair<A, B> {
  typedef ::cuda::std::pair<A, B> ferrogpu_base;
  using ferrogpu_base::ferrogpu_base;
  __device__ constexpr pair() : ferrogpu_base() {}
  __device__ constexpr pair(const ferrogpu_base &other) : ferrogpu_base(other) {}
  pair(const pair &) = default;
  pair(pair &&) = default;

  // As in the host's library, these are written out, so a pair is not trivially copyable.
  __device__ pair &operator=(const pair &other) { return ferrogpu_base::operator=(other), *this; }
  __device__ pair &operator=(pair &&other) { return ferrogpu_base::operator=(static_cast<ferrogpu_base &&>(other)), *this; }
  template <class U, class V> __device__ pair &operator=(const pair<U, V> &other) {
    return this->first = other.first, this->second = other.second, *this;
  }
};

template <class A, class B>
__device__ constexpr pair<typename ::cuda::std::decay<A>::type, typename ::cuda::std::decay<B>::type> make_pair(A &&a, B &&b) {
  return {static_cast<A &&>(a), static_cast<B &&>(b)};
}

// A pair as an argument brings libcu++'s make_pair in too. These are more specialised, so that they win.
template <class U, class V, class B> __device__ constexpr pair<pair<U, V>, typename ::cuda::std::decay<B>::type> make_pair(pair<U, V> a, B &&b) {
  return {static_cast<pair<U, V> &&>(a), static_cast<B &&>(b)};
}
template <class A, class U, class V> __device__ constexpr pair<typename ::cuda::std::decay<A>::type, pair<U, V>> make_pair(A &&a, pair<U, V> b) {
  return {static_cast<A &&>(a), static_cast<pair<U, V> &&>(b)};
}
template <class S, class T, class U, class V> __device__ constexpr pair<pair<S, T>, pair<U, V>> make_pair(pair<S, T> a, pair<U, V> b) {
  return {static_cast<pair<S, T> &&>(a), static_cast<pair<U, V> &&>(b)};
}

template <class A, class B> struct tuple_size<pair<A, B>> : ::cuda::std::integral_constant<size_t, 2> {};
template <class A, class B> struct tuple_size<const pair<A, B>> : tuple_size<pair<A, B>> {};
template <size_t I, class A, class B> struct tuple_element<I, pair<A, B>> : ::cuda::std::conditional<I == 0, A, B> {};
template <size_t I, class A, class B> struct tuple_element<I, const pair<A, B>> : ::cuda::std::conditional<I == 0, const A, const B> {};

#if __cplusplus >= 201703L
template <class A, class B> pair(A, B) -> pair<A, B>;
#endif
}
