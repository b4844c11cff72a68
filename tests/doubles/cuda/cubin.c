// Reads the symbols of a cubin. Like the real driver, it trusts the offsets in the image.
#include "double.h"

enum { TEXTURE_SYMBOL = 10, SURFACE_SYMBOL = 12, VARIABLE_SYMBOL = 13, ENTRY_FLAG = 0x10 };
enum { SIZED_FORMAT = 4, MAX_THREADS_INFO = 0x05, PARAMETER_INFO = 0x17 };

typedef struct __attribute__((packed)) {
  uint8_t format, attribute;
  uint16_t size;
  union __attribute__((packed)) {
    struct __attribute__((packed)) {
      uint32_t index;
      uint16_t ordinal, offset;
      uint32_t flags;
    };
    uint32_t threads[3];
  };
} Info;

static void read_info(Function *function, const char *at, const char *end) {
  while (at < end) {
    const Info *info = (const Info *)at;
    at += 4 + (info->format == SIZED_FORMAT ? info->size : 0);
    if (info->attribute == MAX_THREADS_INFO) {
      function->attributes[0] = info->threads[0] * info->threads[1] * info->threads[2];
    } else if (info->attribute == PARAMETER_INFO && info->ordinal < MAX_PARAMETERS) {
      function->parameters[info->ordinal].offset = info->offset;
      function->parameters[info->ordinal].size = info->flags >> 18;
      function->count++;
    }
  }
}

Result read_cubin(Object *module, const char *image) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
  REQUIRE(header->e_machine == EM_CUDA, INVALID_IMAGE);
  int target = (header->e_flags >> (header->e_ident[EI_ABIVERSION] >= 8 ? 8 : 0)) & 0xff;
  REQUIRE(target / 10 == settings.attributes[75] && target % 10 <= settings.attributes[76],
          NO_BINARY_FOR_GPU);
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
  const Elf64_Shdr *end = sections + header->e_shnum, *table = sections;
  while (table < end && table->sh_type != SHT_SYMTAB) table++;
  REQUIRE(table < end, INVALID_IMAGE);
  const char *section_names = image + sections[header->e_shstrndx].sh_offset;
  const Elf64_Sym *symbols = (const Elf64_Sym *)(image + table->sh_offset);
  for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
    const char *name = image + sections[table->sh_link].sh_offset + symbols[i].st_name;
    int type = ELF64_ST_TYPE(symbols[i].st_info);
    if (type == STT_OBJECT || type == VARIABLE_SYMBOL) {
      add_global(module, name, strlen(name), symbols[i].st_size);
    } else if (type == TEXTURE_SYMBOL || type == SURFACE_SYMBOL) {
      add_reference(module, type == TEXTURE_SYMBOL ? TEXREF : SURFREF, name, strlen(name));
    } else if (type == STT_FUNC && symbols[i].st_other & ENTRY_FLAG) {
      Function *function = add_function(module, name, strlen(name));
      for (const Elf64_Shdr *section = sections; section < end; section++) {
        const char *title = section_names + section->sh_name, *start = image + section->sh_offset;
        if (strncmp(title, ".nv.info.", 9) == 0 && strcmp(title + 9, name) == 0) {
          read_info(function, start, start + section->sh_size);
        }
      }
    }
  }
  return OK;
}
