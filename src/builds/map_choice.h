/* How an image gets its maps.  For the files behind map_set.h alone.  */
#ifndef MLFILT_BUILDS_MAP_CHOICE_H
#define MLFILT_BUILDS_MAP_CHOICE_H

#include "builds/map_set.h"

/* What a set's maps can be looked up by.  */
enum map_key {
    KEY_STEM,  /* for a map that the user gave, its image's stem; empty if it is for any image */
    KEY_BUILD, /* its build id */
    KEY_FILE,  /* for a map that was found, its file; the number is NO_ID if that was unusable */
    KEY_SELF,  /* the address of its struct map */
};

/* map_set.c.  The list lasts until a map or a key is added.  */
const struct map_list *maps_under(const struct map_set *set, enum map_key key, struct span text);
void map_set_put_under(struct map_set *set, enum map_key key, struct span text, uint32_t number);
/* Takes over MAP, and gives its number.  BINARY may be NULL.  */
uint32_t map_set_keep(struct map_set *set, struct map *map, const char *binary, bool automatic);
/* Likewise for the map in a file, but NO_ID after reporting a failure.  */
uint32_t map_set_load(struct map_set *set, const char *path, bool automatic);
/* Say once that BINARY is not the map's build, and fail the run.  */
void map_set_refuse(struct map_set *set, uint32_t number, const char *binary);

/* map_choice.c: fill IMAGE->maps.  */
void choose_maps(struct map_set *set, struct known_image *image);

/* map_search.c: the files IMAGE.map whose headers are of this image.  */
struct stored_map {
    char *path;
    struct build_id id;
    bool is_from_dump; /* its language's names are not in a binary */
    int error;         /* why it cannot be read, or 0 */
};

struct stored_maps {
    ARRAY(struct stored_map) found; /* the first should win */
};

struct stored_maps stored_maps_of(struct span image);
void stored_maps_free(struct stored_maps *stored);
/* Whether STORED is of BUILD, and says more than mlmap would find in that binary.  */
bool stored_map_knows_more(const struct stored_map *stored, const struct build *build);
/* The path of PROGRAM.map, to be freed, if it knows more than PROGRAM; or NULL.  */
char *stored_map_beside(const char *program, const struct build *build);

#endif
