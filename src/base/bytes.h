/* Numbers in machine code and in tables, which are little-endian and need not be aligned.  */
#ifndef MLFILT_BASE_BYTES_H
#define MLFILT_BASE_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline int32_t int32_at(const char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return (int32_t)le32toh(word);
}

#endif
