/* A stable sort by radix.  With qsort in its place, mlmap takes a fifth longer on the OCaml
 * compiler.  */
#ifndef MLFILT_BASE_SORT_H
#define MLFILT_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Items are in the order of their keys.  COMPARE, if any, is asked only about those of one key.  */
void sort_by_key(void *items, size_t count, size_t item_size, uint64_t (*key_of)(const void *),
                 int (*compare)(const void *, const void *));

#define ARRAY_SORT_BY_KEY(array, key_of, compare)                                                  \
    sort_by_key((array).items, (array).count, sizeof(__typeof__(*(array).items)), key_of, compare)

#endif
