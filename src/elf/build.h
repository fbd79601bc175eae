/* Which build a file is, from its ELF section headers alone.  That takes a few small reads, where
   running mlmap takes milliseconds and libelf would slow the filter's start.  */
#ifndef MLFILT_ELF_BUILD_H
#define MLFILT_ELF_BUILD_H

#include "base/buf.h"

#include <limits.h>

/* In lower-case hexadecimal, and empty if there is none.  */
struct build_id {
    char digits[41];
};

/* perf keeps the first 20 bytes of an id, and once padded shorter ones with zeros; so ids are cut
   to that length, and compared without their final zeros.  */
struct build_id build_id_of(struct span text);
struct span build_id_key(const struct build_id *id);
/* False if either is empty.  */
bool build_ids_agree(const struct build_id *a, const struct build_id *b);
bool build_ids_differ(const struct build_id *a, const struct build_id *b);

struct build {
    bool is_binary, has_symbols, carries_map;
    struct build_id id;
    char debug_link[NAME_MAX + 1];
};

#define EMBEDDED_MAP_SECTION ".mlfilt.map"

/* All zeros if PATH is NULL, or no ELF file.  A binary is noted as an input.  */
struct build build_at(const char *path);

#define USUAL_DEBUG_DIR "/usr/lib/debug"

/* Where DEBUG_DIR would have the debug file of the build ID; to be freed.  */
char *debug_path_of_build(const char *debug_dir, const char *id);
/* Note as inputs the places where debug_file_find may find that of the binary at PATH.  */
void note_debug_files(const char *path);

/* In nanoseconds since 1970, or INT64_MAX if PATH is NULL or missing.  */
int64_t modified_at(const char *path);

#endif
