#include "formats/number.h"

struct numeral {
    struct span open, sign, whole, point, fraction, exponent, close;
};

int64_t power_of_ten(unsigned exponent)
{
    static const int64_t powers[] = {1,      10,      100,      1000,        10000,
                                     100000, 1000000, 10000000, ONE_PERCENT, 1000000000};
    return powers[exponent];
}

int digits_of(uint64_t number)
{
    int digits = 1;
    for (; number >= 10; number /= 10)
        digits++;
    return digits;
}

int64_t share_of(int64_t part, int64_t whole)
{
    long double share = whole > 0 ? 100.0L * ONE_PERCENT * part / whole : 0;
    return share >= 0 && share < INT64_MAX / 2 ? (int64_t)(share + 0.5L) : 0;
}

static inline struct span take_byte(struct span *text, char one, char other)
{
    struct span taken = span_head(*text, text->len && (*text->ptr == one || *text->ptr == other));
    *text = span_from(*text, taken.len);
    return taken;
}

static bool is_grouped_digit(int c)
{
    return is_digit(c) || c == ',';
}

static inline bool split(struct span text, struct numeral *out)
{
    out->open = take_byte(&text, '(', '(');
    out->sign = take_byte(&text, '+', '-');
    /* Only mlprof groups digits: bytes or ticks, in brackets.  */
    bool grouped = out->open.len && !span_ends(text, "s)");
    out->whole =
        grouped ? span_take_while(&text, is_grouped_digit) : span_take_while(&text, is_digit);
    out->point = take_byte(&text, '.', ',');
    out->fraction = span_take_while(&text, is_digit);
    out->exponent = span_take(&text, "e-") ? span_take_while(&text, is_digit) : NO_TEXT;
    out->close = text;
    take_byte(&text, '%', 's');
    return is_digit(span_at(out->whole, 0)) && (out->point.len > 0) == (out->fraction.len > 0) &&
           take_byte(&text, ')', ')').len == out->open.len && text.len == 0;
}

static inline bool append_digit(int64_t *value, int digit)
{
    return !__builtin_mul_overflow(*value, 10, value) &&
           !__builtin_add_overflow(*value, digit - '0', value);
}

bool number_read(struct span text, unsigned decimals, int64_t *out)
{
    struct numeral numeral;
    if (!split(text, &numeral) || (numeral.fraction.len && !decimals))
        return false;
    int64_t value = 0;
    for (size_t i = 0; i < numeral.whole.len; i++)
        if (numeral.whole.ptr[i] != ',' && !append_digit(&value, numeral.whole.ptr[i]))
            return false;
    size_t given = numeral.fraction.len < decimals ? numeral.fraction.len : decimals;
    for (size_t i = 0; i < given; i++)
        if (!append_digit(&value, numeral.fraction.ptr[i]))
            return false;
    if (__builtin_mul_overflow(value, power_of_ten(decimals - (unsigned)given), &value))
        return false;
    uint32_t exponent = 0;
    if (numeral.exponent.len && !span_to_u32(numeral.exponent, &exponent))
        return false;
    for (; exponent && value; exponent--)
        value /= 10;
    *out = span_is(numeral.sign, "-") ? -value : value;
    return true;
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static void add_digits(struct buf *out, uint64_t value, unsigned count)
{
    while (count-- > 0)
        buf_add_char(out, '0' + (int)(value / (uint64_t)power_of_ten(count) % 10));
}

void number_write_grouped(struct buf *out, uint64_t value)
{
    uint64_t unit = 1;
    while (value / unit >= 1000)
        unit *= 1000;
    buf_add_number(out, value / unit, 10);
    while ((unit /= 1000)) {
        buf_add_char(out, ',');
        add_digits(out, value / unit % 1000, 3);
    }
}

void number_write_like(struct buf *out, int64_t value, unsigned decimals, struct span model)
{
    struct numeral like;
    if (!split(model, &like)) {
        number_write_plain(out, value, decimals);
        return;
    }
    unsigned shown = like.fraction.len < decimals ? (unsigned)like.fraction.len : decimals;
    uint64_t step = (uint64_t)power_of_ten(decimals - shown), one = (uint64_t)power_of_ten(shown);
    uint64_t rounded = (magnitude(value) + step / 2) / step;
    buf_add(out, like.open);
    if (value < 0 || like.sign.len)
        buf_add_char(out, value < 0 ? '-' : '+');
    if (like.open.len && !shown)
        number_write_grouped(out, rounded);
    else
        buf_add_number(out, rounded / one, 10);
    if (shown)
        buf_add(out, like.point);
    add_digits(out, rounded % one, shown);
    buf_add(out, like.close);
}

void number_write_plain(struct buf *out, int64_t value, unsigned decimals)
{
    uint64_t one = (uint64_t)power_of_ten(decimals), fraction = magnitude(value) % one;
    if (value < 0)
        buf_add_char(out, '-');
    buf_add_number(out, magnitude(value) / one, 10);
    if (!fraction)
        return;
    for (; fraction % 10 == 0; fraction /= 10)
        decimals--;
    buf_add_char(out, '.');
    add_digits(out, fraction, decimals);
}
