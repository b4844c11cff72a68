// Removes an export from this library as loaded, so that dlsym fails as it does on an older driver.
#include "double.h"

void hide_symbol(const char *name) {
  char *names = NULL;
  size_t size = 0;
  for (const ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB) names = (char *)entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
  }
  char *found = memmem(names, size, name, strlen(name) + 1);
  if (!found) return;
  uintptr_t page = sysconf(_SC_PAGESIZE);
  // Some linkers put the names on a page that also holds code.
  if (mprotect((void *)((uintptr_t)found & -page), page, PROT_READ | PROT_WRITE | PROT_EXEC)) {
    abort();
  }
  *found = '_';
}
