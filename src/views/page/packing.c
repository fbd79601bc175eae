/* Long lists of numbers, as script/unpack.js reads them.  */
#include "base/gzip.h"
#include "base/json.h"
#include "views/page/page.h"

void page_pack_number(struct buf *numbers, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buf_add_char(numbers, (int)(value & 0x7f) | 0x80);
    buf_add_char(numbers, (int)value);
}

static void add_base64(struct buf *out, struct span bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t bits = 0;
    int count = 0;
    for (size_t i = 0; i < bytes.len; i++) {
        bits = bits << 8 | (uint32_t)span_at(bytes, i);
        for (count += 8; count >= 6; count -= 6)
            buf_add_char(out, digits[bits >> (count - 6) & 63]);
    }
    if (count)
        buf_add_char(out, digits[bits << (6 - count) & 63]);
}

void page_add_packed(struct json *json, struct buf *numbers)
{
    struct buf packed = {0};
    gzip_pack(buf_span(numbers), &packed);
    buf_add_char(json_value(json, "packed"), '"');
    add_base64(json->out, buf_span(&packed));
    buf_add_char(json->out, '"');
    buf_free(numbers);
    buf_free(&packed);
}
