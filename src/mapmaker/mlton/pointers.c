#include "mapmaker/mlton/pointers.h"

bool pointers_find(struct pointers *out, struct binary *binary, const char *name)
{
    const struct binary_symbol *symbol = binary_find_symbol(binary, name);
    if (!symbol)
        return false;
    binary_relocate(binary);
    size_t width = binary->is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t);
    *out = (struct pointers){binary, binary_bytes_at(binary, symbol->address), width,
                             (size_t)(symbol->size / width)};
    return symbol->size <= out->bytes.len;
}

uint64_t pointers_at(const struct pointers *pointers, size_t index)
{
    const unsigned char *bytes = (const unsigned char *)pointers->bytes.ptr;
    bytes += index * pointers->width;
    uint64_t value = 0;
    for (size_t i = 0; i < pointers->width; i++)
        value = value << 8 | bytes[pointers->binary->is_big_endian ? i : pointers->width - 1 - i];
    return value;
}
