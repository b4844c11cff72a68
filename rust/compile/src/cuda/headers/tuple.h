// The host's std::tuple stores its last element first, and libcu++'s stores it last. This one is laid out as the host's.
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

namespace std {
// libcu++ declares these two in the same words.
template <class...> struct tuple_size;
template <size_t, class...> struct tuple_element;
template <class... T> struct tuple {};

// An element of an empty class takes no room, so it is a base. `Later` tells the elements of one type apart.
template <class T, size_t Later, bool = __is_empty(T) && !__is_final(T)> struct ferrogpu_slot {
  T ferrogpu_value;
  __device__ constexpr ferrogpu_slot() : ferrogpu_value() {}
  template <class U> __device__ constexpr ferrogpu_slot(int, U &&value) : ferrogpu_value(static_cast<U &&>(value)) {}
  static __device__ constexpr T &ferrogpu_of(ferrogpu_slot &slot) { return slot.ferrogpu_value; }
  static __device__ constexpr const T &ferrogpu_of(const ferrogpu_slot &slot) { return slot.ferrogpu_value; }
};
template <class T, size_t Later> struct ferrogpu_slot<T, Later, true> : private T {
  __device__ constexpr ferrogpu_slot() : T() {}
  template <class U> __device__ constexpr ferrogpu_slot(int, U &&value) : T(static_cast<U &&>(value)) {}
  static __device__ constexpr T &ferrogpu_of(ferrogpu_slot &slot) { return slot; }
  static __device__ constexpr const T &ferrogpu_of(const ferrogpu_slot &slot) { return slot; }
};

template <class T, class... Rest> struct tuple<T, Rest...> : tuple<Rest...>, ferrogpu_slot<T, sizeof...(Rest)> {
  typedef ferrogpu_slot<T, sizeof...(Rest)> ferrogpu_head;
  __device__ constexpr const T &ferrogpu_first() const { return ferrogpu_head::ferrogpu_of(*this); }
  __device__ constexpr const tuple<Rest...> &ferrogpu_rest() const { return *this; }

  __device__ constexpr tuple() : tuple<Rest...>(), ferrogpu_head() {}
  __device__ constexpr tuple(const T &first, const Rest &...rest) : tuple<Rest...>(rest...), ferrogpu_head(0, first) {}
  template <class U, class... V, class = typename ::cuda::std::enable_if<sizeof...(V) == sizeof...(Rest) &&
                                                                         ::cuda::std::is_convertible<U, T>::value>::type>
  __device__ constexpr tuple(U &&first, V &&...rest)
      : tuple<Rest...>(static_cast<V &&>(rest)...), ferrogpu_head(0, static_cast<U &&>(first)) {}
  template <class U, class... V, class = typename ::cuda::std::enable_if<sizeof...(V) == sizeof...(Rest)>::type>
  __device__ constexpr tuple(const tuple<U, V...> &other)
      : tuple<Rest...>(other.ferrogpu_rest()), ferrogpu_head(0, other.ferrogpu_first()) {}
  template <class U, class V, class = typename ::cuda::std::enable_if<sizeof...(Rest) == 1, V>::type>
  __device__ constexpr tuple(const ::cuda::std::pair<U, V> &other) : tuple(other.first, other.second) {}
  tuple(const tuple &) = default;

  // These assign through references, which `tie` needs.
  __device__ tuple &operator=(const tuple &other) { return operator=<T, Rest...>(other); }
  template <class U, class... V> __device__ tuple &operator=(const tuple<U, V...> &other) {
    ferrogpu_head::ferrogpu_of(*this) = other.ferrogpu_first();
    tuple<Rest...>::operator=(other.ferrogpu_rest());
    return *this;
  }
  template <class U, class V> __device__ tuple &operator=(const ::cuda::std::pair<U, V> &other) {
    return *this = tuple<U, V>(other.first, other.second);
  }
};

template <class... T> struct tuple_size<tuple<T...>> : ::cuda::std::integral_constant<size_t, sizeof...(T)> {};
template <class... T> struct tuple_size<const tuple<T...>> : tuple_size<tuple<T...>> {};
template <size_t I, class T, class... Rest> struct tuple_element<I, tuple<T, Rest...>> : tuple_element<I - 1, tuple<Rest...>> {};
template <class T, class... Rest> struct tuple_element<0, tuple<T, Rest...>> {
  typedef T type;
  typedef ferrogpu_slot<T, sizeof...(Rest)> ferrogpu_holder;
};
template <size_t I, class... T> struct tuple_element<I, const tuple<T...>> {
  typedef const typename tuple_element<I, tuple<T...>>::type type;
};

template <size_t I, class... T> __device__ constexpr typename tuple_element<I, tuple<T...>>::type &get(tuple<T...> &t) {
  return tuple_element<I, tuple<T...>>::ferrogpu_holder::ferrogpu_of(t);
}
template <size_t I, class... T>
__device__ constexpr const typename tuple_element<I, tuple<T...>>::type &get(const tuple<T...> &t) {
  return tuple_element<I, tuple<T...>>::ferrogpu_holder::ferrogpu_of(t);
}
template <size_t I, class... T> __device__ constexpr typename tuple_element<I, tuple<T...>>::type &&get(tuple<T...> &&t) {
  return static_cast<typename tuple_element<I, tuple<T...>>::type &&>(std::get<I>(t));
}

// The element of a type is the one slot of that type.
template <class T, size_t Later> __device__ constexpr T &get(ferrogpu_slot<T, Later> &slot) { return slot.ferrogpu_of(slot); }
template <class T, size_t Later> __device__ constexpr const T &get(const ferrogpu_slot<T, Later> &slot) {
  return slot.ferrogpu_of(slot);
}

template <class... T> __device__ constexpr tuple<typename ::cuda::std::decay<T>::type...> make_tuple(T &&...x) {
  return tuple<typename ::cuda::std::decay<T>::type...>(static_cast<T &&>(x)...);
}
template <class... T> __device__ constexpr tuple<T &...> tie(T &...x) { return tuple<T &...>(x...); }
template <class... T> __device__ constexpr tuple<T &&...> forward_as_tuple(T &&...x) {
  return tuple<T &&...>(static_cast<T &&>(x)...);
}

__device__ constexpr bool operator==(const tuple<> &, const tuple<> &) { return true; }
__device__ constexpr bool operator<(const tuple<> &, const tuple<> &) { return false; }
template <class T, class... U, class V, class... W>
__device__ constexpr bool operator==(const tuple<T, U...> &a, const tuple<V, W...> &b) {
  static_assert(sizeof...(U) == sizeof...(W), "the tuples differ in length");
  return a.ferrogpu_first() == b.ferrogpu_first() && a.ferrogpu_rest() == b.ferrogpu_rest();
}
template <class T, class... U, class V, class... W>
__device__ constexpr bool operator<(const tuple<T, U...> &a, const tuple<V, W...> &b) {
  static_assert(sizeof...(U) == sizeof...(W), "the tuples differ in length");
  return a.ferrogpu_first() < b.ferrogpu_first() || (!(b.ferrogpu_first() < a.ferrogpu_first()) && a.ferrogpu_rest() < b.ferrogpu_rest());
}
template <class... T, class... U> __device__ constexpr bool operator!=(const tuple<T...> &a, const tuple<U...> &b) { return !(a == b); }
template <class... T, class... U> __device__ constexpr bool operator>(const tuple<T...> &a, const tuple<U...> &b) { return b < a; }
template <class... T, class... U> __device__ constexpr bool operator<=(const tuple<T...> &a, const tuple<U...> &b) { return !(b < a); }
template <class... T, class... U> __device__ constexpr bool operator>=(const tuple<T...> &a, const tuple<U...> &b) { return !(a < b); }

#if __cplusplus >= 201402L
template <class... T, class... U, size_t... I, size_t... J>
__device__ constexpr tuple<T..., U...> ferrogpu_join(const tuple<T...> &a, const tuple<U...> &b, ::cuda::std::index_sequence<I...>,
                                                     ::cuda::std::index_sequence<J...>) {
  return tuple<T..., U...>(std::get<I>(a)..., std::get<J>(b)...);
}
template <class... T> __device__ constexpr tuple<T...> tuple_cat(const tuple<T...> &t) { return t; }
template <class... T, class... U, class... Rest>
__device__ constexpr auto tuple_cat(const tuple<T...> &a, const tuple<U...> &b, const Rest &...rest) {
  return tuple_cat(ferrogpu_join(a, b, ::cuda::std::index_sequence_for<T...>(), ::cuda::std::index_sequence_for<U...>()), rest...);
}
#endif

#if __cplusplus >= 201703L
template <class... T> tuple(T...) -> tuple<T...>;
template <class F, class Tuple, size_t... I>
__device__ constexpr decltype(auto) ferrogpu_apply(F &f, Tuple &&t, ::cuda::std::index_sequence<I...>) {
  return f(get<I>(static_cast<Tuple &&>(t))...);
}
// An argument of libcu++'s brings its apply in too. These are more specialised, so that they win.
using ::cuda::std::apply;
template <class, size_t> struct array;
template <class F, template <class...> class Tuple, class... T> __device__ constexpr decltype(auto) apply(F &&f, Tuple<T...> &t) {
  return std::ferrogpu_apply(f, t, ::cuda::std::index_sequence_for<T...>());
}
template <class F, template <class...> class Tuple, class... T> __device__ constexpr decltype(auto) apply(F &&f, const Tuple<T...> &t) {
  return std::ferrogpu_apply(f, t, ::cuda::std::index_sequence_for<T...>());
}
template <class F, template <class...> class Tuple, class... T> __device__ constexpr decltype(auto) apply(F &&f, Tuple<T...> &&t) {
  return std::ferrogpu_apply(f, static_cast<Tuple<T...> &&>(t), ::cuda::std::index_sequence_for<T...>());
}
template <class F, class T, size_t N> __device__ constexpr decltype(auto) apply(F &&f, array<T, N> &t) {
  return std::ferrogpu_apply(f, t, ::cuda::std::make_index_sequence<N>());
}
template <class F, class T, size_t N> __device__ constexpr decltype(auto) apply(F &&f, const array<T, N> &t) {
  return std::ferrogpu_apply(f, t, ::cuda::std::make_index_sequence<N>());
}
template <class F, class T, size_t N> __device__ constexpr decltype(auto) apply(F &&f, array<T, N> &&t) {
  return std::ferrogpu_apply(f, static_cast<array<T, N> &&>(t), ::cuda::std::make_index_sequence<N>());
}
#endif
}
