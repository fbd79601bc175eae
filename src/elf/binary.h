/* An ELF executable or shared library, and its separate debug file if it has one.  Maps and
   recordings both read their symbols here.  libbfd judges the format and finds the debug file.
   libelf reads the tables, since libbfd gives neither a symbol's size nor the relocations of
   another machine.  Spans last until binary_close.  */
#ifndef MLFILT_ELF_BINARY_H
#define MLFILT_ELF_BINARY_H

#include "base/arena.h"
#include "base/array.h"
#include "elf/build.h"
#include "elf/sections.h"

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
    bool is_plt; /* set by plt_add_symbols */
    Elf_Scn *section;
    const char *bytes; /* NULL until they are needed; then the file's, or COPY */
    char *copy;        /* made when a pointer in it is first set */
};

struct binary {
    const char *path;
    const char *debug_dir; /* where separate debug files are; USUAL_DEBUG_DIR unless it is set */
    char *debug_path;      /* of its debug file, or NULL */
    int fd, debug_fd;
    Elf *elf, *debug_elf;
    Elf *mini_elf; /* the symbols that Fedora and its kin keep in .gnu_debugdata, or NULL */
    struct buf mini_bytes;
    struct arena made_names; /* of symbols that no table has */
    Elf *lines_elf;          /* whichever of those has the line table, or NULL */
    bool is_adopted;
    bool is_object;      /* it has yet to be linked */
    struct buf build_id; /* in hexadecimal; empty if there is none */
    bool is_64_bit, is_big_endian;
    unsigned machine;                      /* EM_X86_64 and so on */
    bool is_stripped;                      /* the symbols are only those of .dynsym and MINI_ELF */
    ARRAY(struct binary_symbol) symbols;   /* the defined ones, by address and then name */
    ARRAY(struct binary_section) sections; /* by address */
    ARRAY(struct span) source_files;       /* the names of the FILE symbols */
    struct binary_section *last_section;   /* that was found, which is mostly the next too */
    bool is_relocated;
};

/* Open PATH and read its build id and section headers.  Reports a failure.  Call binary_close
   either way.  */
bool binary_open(struct binary *binary, const char *path);
/* Likewise for a file that may be cut short at any time, as a running program's may.  Its bytes
   are copied and not mapped, and no failure is reported, now or later.  FD is given away.  */
bool binary_adopt(struct binary *binary, const char *path, int fd);
/* Open the debug file, if there is one and it is needed.  Reports a failure.  */
bool binary_find_debug_file(struct binary *binary);
/* Do that, and read the symbols.  Reports a failure.  */
bool binary_read_symbols(struct binary *binary);
/* Close its descriptors.  What has been read stays, and nothing more can be.  */
void binary_detach(struct binary *binary);
void binary_close(struct binary *binary);

/* By a linear search.  NULL if there is none.  */
const struct binary_symbol *binary_find_symbol(const struct binary *binary, const char *name);
/* Likewise, but NULL too if the file does not hold all of its bytes.  */
const struct binary_symbol *binary_find_data(struct binary *binary, const char *name);
/* The section that holds ADDRESS, or NULL.  */
struct binary_section *binary_section_at(struct binary *binary, uint64_t address);
/* The bytes from ADDRESS to the end of its section; none if the file does not hold them.  */
struct span binary_bytes_at(struct binary *binary, uint64_t address);
/* The pointer at ADDRESS, as the loader would set it at a base of 0; or else 0.  Some linkers
   leave a position-independent program's pointers zero in the file.  The first such pointer that is
   asked for sets them all, in the bytes that binary_bytes_at gives from then on.  */
uint64_t binary_pointer_at(struct binary *binary, uint64_t address);

static inline size_t binary_pointer_size(const struct binary *binary)
{
    return binary->is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t);
}

#endif
