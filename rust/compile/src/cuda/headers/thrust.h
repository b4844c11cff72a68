#pragma once
// Thrust's CUDA back end launches kernels from the host. Without it, its types and functors remain.
#ifndef THRUST_DEVICE_SYSTEM
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#endif

// Thrust's headers define their stream operators as templates, which need only these names.
namespace std {
template <class Char> struct char_traits;
template <class Char, class Traits = char_traits<Char>> struct basic_ostream;
template <class Char, class Traits = char_traits<Char>> struct basic_istream;
typedef basic_ostream<char> ostream;
typedef basic_istream<char> istream;
}
