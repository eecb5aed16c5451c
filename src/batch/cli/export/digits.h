/* Numbers as text, several times faster than printf. Each returns the end of what it wrote, and adds no NUL. */
#pragma once

#include "core/base/real.h"

PT_BEGIN_C

enum { PT_MOST_INTEGER_BYTES = 20, PT_MOST_REAL_BYTES = 32 };

char *pt_put_integer(char *to, uint64_t value);

/* In the form of %.9g for a float32 and of %.17g for a float64, from which the same value reads back. */
char *pt_put_real(char *to, double value, pt_type precision);

/* With the fewest digits from which it reads back, and an exponent only if it is very large or very small. */
char *pt_put_shortest(char *to, double value, pt_type precision);

PT_END_C
