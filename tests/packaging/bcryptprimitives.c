// Rust's standard library takes random bytes from this DLL, which Windows 10 has and Wine 8 lacks.
#include <windows.h>

BOOLEAN WINAPI SystemFunction036(void *bytes, ULONG length);  // RtlGenRandom, in advapi32

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T length) { return SystemFunction036(bytes, length); }
