/* A map in memory: the file's text, and an index of where each symbol's line starts.  Lines
   are parsed again when they are looked up, so a map takes little more than its file.  Spans
   last until map_free.  */
#ifndef MLFILT_MAP_MAP_H
#define MLFILT_MAP_MAP_H

#include "base/intern.h"
#include "map/entry_run.h"
#include "map/rule.h"

/* A function in a chain of inlining.  It is the same function as an entry of equal name, place and
   stamp.  */
struct map_caller {
    struct span name;
    struct place place;
    struct span stamp;
    uint32_t source;        /* the number of a "#!source" line, or 0 */
    uint32_t caller, depth; /* what it was inlined into, or 0; the length of the chain from it */
    struct call_site call;  /* in that caller */
};

struct map_source {
    struct span file, directory;
};

/* Where the image's code is, in memory and in the file.  */
struct map_code {
    uint64_t address, offset, size;
};

struct map_address {
    uint64_t address;
    uint32_t line_start;
    /* Of a line that says the same but for symbol and address.  To parse each label's own line
       would make a named copy of an MLton program take up to half as long again.  */
    uint32_t pattern_start;
};

typedef ARRAY(struct map_address) map_addresses;

struct map {
    char *path;
    struct buf text;
    struct span image, build_id, language;
    struct map_code code;
    ARRAY(struct map_caller) callers; /* number N is at N - 1 */
    ARRAY(struct map_source) sources; /* likewise */
    ARRAY(struct rule) rules;
    /* It names symbols that look like ordinary words, so no text can be skipped.  */
    bool names_plain_words;
    bool splits_blocks; /* some mixed entry has rows */

    /* Each slot is a line's start plus one, with spare high bits for part of the hash.  */
    uint32_t *slots;
    uint32_t slot_count, start_mask;

    map_addresses listed; /* only from map_parse_and_list */

    /* Built at first use.  */
    bool has_perf_forms, has_addresses;
    struct intern perf_forms;
    ARRAY(uint32_t) perf_form_lines;
    map_addresses addresses;
    struct copy_lookup *copy_lookup;
};

/* Take over TEXT and check all of it.  PATH is for messages.  Reports a failure.  */
struct map *map_parse(const char *path, struct buf text);
/* Likewise, and fill its LISTED as map_list_addresses would, which saves a pass: 7% of a named
   copy of an MLton program that carries its map.  */
struct map *map_parse_and_list(const char *path, struct buf text);
/* Reports a failure.  */
struct map *map_read(const char *path);
void map_free(struct map *map);

bool map_find(const struct map *map, struct span symbol, struct map_entry *out);
/* False too if perf gives this form to two symbols.  */
bool map_find_perf_form(struct map *map, struct span form, struct map_entry *out);
bool map_find_address(struct map *map, uint64_t address, struct map_entry *out);
const struct intern *map_perf_forms(struct map *map);
/* Add the entries that have an address, in the order of their lines.  */
void map_list_addresses(const struct map *map, map_addresses *out);

/* For the reader.  */
void map_make_index(struct map *map, size_t line_count);
uint64_t map_prepare_insert(const struct map *map, struct span symbol);
/* Index the line that starts with SYMBOL.  If another line has it, give that and do nothing.  */
const char *map_insert(struct map *map, struct span symbol, uint64_t hash);
void map_entry_at(const struct map *map, const char *line, struct map_entry *out);

static inline struct map_address map_address_of(const struct map *map, const struct entry_run *run)
{
    return (struct map_address){run->entry.address,
                                (uint32_t)(run->entry.symbol.ptr - map->text.ptr),
                                (uint32_t)(run->pattern - map->text.ptr)};
}

#endif
