#ifndef FERROGPU_ARITHMETIC
// Has a member for the types that the functions of <cmath> promote to double.
#define FERROGPU_ARITHMETIC(T) template <> struct arithmetic<T> { typedef T type; };
namespace ferrogpu {
template <class T> struct arithmetic {};
FERROGPU_ARITHMETIC(bool) FERROGPU_ARITHMETIC(char) FERROGPU_ARITHMETIC(float) FERROGPU_ARITHMETIC(double)
FERROGPU_ARITHMETIC(signed char) FERROGPU_ARITHMETIC(unsigned char)
FERROGPU_ARITHMETIC(short) FERROGPU_ARITHMETIC(unsigned short)
FERROGPU_ARITHMETIC(int) FERROGPU_ARITHMETIC(unsigned)
FERROGPU_ARITHMETIC(long) FERROGPU_ARITHMETIC(unsigned long)
FERROGPU_ARITHMETIC(long long) FERROGPU_ARITHMETIC(unsigned long long)
}
#endif
