/* Any bytes, as a DWARF line program.  */
#include "elf/line_program.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct line_program program = {0};
    if (line_program_open(&program, line_program_bytes((struct span){(const char *)data, size})))
        for (size_t rows = 1; line_program_next(&program); rows++)
            if (rows > size)
                abort();
    ARRAY_FREE(program.files);
    return 0;
}
