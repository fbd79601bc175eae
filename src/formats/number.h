/* Counters as profilers print them: "465", "23.96%", "+1,22%", "5.2e-04", "(403,070,080)".
   A value is a whole number of units of 10^-DECIMALS, so sums are exact.  */
#ifndef MLFILT_FORMATS_NUMBER_H
#define MLFILT_FORMATS_NUMBER_H

#include "base/buf.h"

enum { SHARE_DECIMALS = 8 };
#define ONE_PERCENT 100000000

/* False if TEXT is not a number, does not fit, or has a fraction where DECIMALS is 0.  */
bool number_read(struct span text, unsigned decimals, int64_t *out);
/* Round to the digits, and use the signs, marks and brackets, of the cell MODEL.  */
void number_write_like(struct buf *out, int64_t value, unsigned decimals, struct span model);
/* "1,203" */
void number_write_grouped(struct buf *out, uint64_t value);
/* As JSON has it, with no needless zeros.  */
void number_write_plain(struct buf *out, int64_t value, unsigned decimals);
int digits_of(uint64_t number);
int64_t power_of_ten(unsigned exponent);
/* A percentage with SHARE_DECIMALS.  */
int64_t share_of(int64_t part, int64_t whole);

#endif
