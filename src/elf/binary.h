/* An ELF executable or shared library, and its separate debug file if it has one.  This is the
   one module that opens it, with libbfd and libelf.  Spans last until binary_close.  */
#ifndef MLFILT_ELF_BINARY_H
#define MLFILT_ELF_BINARY_H

#include "base/array.h"
#include "base/buf.h"

enum binding { BINDING_GLOBAL, BINDING_WEAK, BINDING_LOCAL };

struct binary_symbol {
    struct span name;       /* followed by a NUL */
    uint64_t address, size; /* the size of a mere label is 0 */
    enum binding binding;
    bool is_code;     /* it lies in a section of instructions */
    bool is_function; /* and its type says so */
    bool is_hidden;
    uint32_t order; /* in the file's table */
};

/* A part of the program's memory that the file holds.  */
struct binary_section {
    uint64_t address, offset, size;
    bool is_code, is_offset_table;
    struct bfd_section *section;
    const char *bytes; /* in the mapped file, or else COPY */
    char *copy;        /* made when a pointer in it is first set */
};

struct binary {
    const char *path;
    char *debug_path;    /* of the file with the line table: PATH or another; NULL if none */
    struct buf build_id; /* in hexadecimal; empty if there is none */
    bool is_64_bit, is_big_endian;
    unsigned machine;                      /* EM_X86_64 and so on */
    bool is_stripped;                      /* the symbols are only those of .dynsym */
    ARRAY(struct binary_symbol) symbols;   /* the defined ones, by address and then name */
    ARRAY(struct binary_section) sections; /* by address */
    ARRAY(struct span) source_files;       /* the names of the FILE symbols */
    struct bfd *file, *debug_file;
    struct Elf *elf, *debug_elf;
    const char *debug_dir;
    struct binary_section *last_section; /* that was found, which is mostly the next too */
    bool is_relocated;
};

/* Open PATH and read its build id and section headers.  Reports a failure.  Call binary_close
   either way.  */
bool binary_open(struct binary *binary, const char *path);
/* Look for a debug file, beside the program and under DEBUG_DIR, and read the symbols.  Reports
   a failure, which having none is.  */
bool binary_read_symbols(struct binary *binary, const char *debug_dir);
/* Likewise, but leave them as the file lists them.  */
bool binary_read_unsorted_symbols(struct binary *binary, const char *debug_dir);
/* Report that the symbols that matter are gone, and give false.  */
bool binary_fail_stripped(const struct binary *binary);
void binary_close(struct binary *binary);

/* For a loop that reads the names, which lie in no order: have a later one fetched meanwhile.  */
static inline void binary_prefetch_name(const struct binary *binary,
                                        const struct binary_symbol *current)
{
    enum { AHEAD = 12 };
    if ((size_t)(current - binary->symbols.items) + AHEAD < binary->symbols.count)
        __builtin_prefetch(current[AHEAD].name.ptr);
}

/* By a linear search.  NULL if there is none.  */
const struct binary_symbol *binary_find_symbol(const struct binary *binary, const char *name);
/* The section that holds ADDRESS, or NULL.  */
struct binary_section *binary_section_at(struct binary *binary, uint64_t address);
/* The bytes from ADDRESS to the end of its section; none if the file does not hold them.  */
struct span binary_bytes_at(struct binary *binary, uint64_t address);
/* The section called NAME, or NULL.  */
struct binary_section *binary_section_named(struct binary *binary, const char *name);
/* The 64-bit pointer at ADDRESS, as the loader would set it at a base of 0; or else 0.  */
uint64_t binary_pointer_at(struct binary *binary, uint64_t address);
/* Make binary_bytes_at give 64-bit pointers as the loader would set them at a base of 0.  Some
   linkers leave those of a position-independent program zero in the file.  Bytes that were
   got before stay as they were.  */
void binary_relocate(struct binary *binary);

#endif
