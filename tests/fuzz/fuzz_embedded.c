/* Reads the section of an embedded map.  The input is tried as the section, and also as the text
   in it, since few mutations would pass the checksum.  */
#include "mapmaker/embedded_map.h"

#include <fcntl.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_section(struct span section)
{
    struct binary binary = {.path = "program"};
    struct writer out = {.fd = open("/dev/null", O_WRONLY | O_CLOEXEC), .name = "map"};
    struct map_writer writer = {.out = &out, .binary = &binary, .image = SPAN("program")};
    buf_add_string(&binary.build_id, "abcd");
    if (!embedded_map_write(section, &writer) && out.buf.len)
        abort();
    writer_close(&out);
    buf_free(&binary.build_id);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_section((struct span){(const char *)data, size});

    struct buf packed = {0};
    size_t room = 2 * size + 64;
    z_stream stream = {.next_in = data,
                       .avail_in = (uInt)size,
                       .next_out = (Bytef *)buf_reserve(&packed, room),
                       .avail_out = (uInt)room};
    if (deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) != Z_OK ||
        deflate(&stream, Z_FINISH) != Z_STREAM_END)
        abort();
    packed.len = stream.total_out;
    deflateEnd(&stream);
    read_section(buf_span(&packed));
    buf_free(&packed);
    return 0;
}
