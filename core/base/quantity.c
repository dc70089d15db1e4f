#include "core/base/quantity.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "core/base/text.h"

const struct quantity_unit quantity_amount_units[] = {
	{"", 1}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {NULL, 0},
};

const struct quantity_unit quantity_megabyte_units[] = {
	{"", 1},	{"k", 1.0 / 1024}, {"kB", 1.0 / 1024}, {"KiB", 1.0 / 1024}, {"M", 1},
	{"MB", 1},	{"MiB", 1},	   {"G", 1024},	       {"GB", 1024},	    {"GiB", 1024},
	{"T", 1 << 20}, {"TB", 1 << 20},   {"TiB", 1 << 20},   {NULL, 0},
};

bool quantity_parse(const char *text, const struct quantity_unit *units, double *out)
{
	AUTO_FREE char *plain = text_plain_digits(text);
	char *end = NULL;
	double number = strtod(plain, &end);
	size_t length = (size_t)(end - plain);

	/* strtod also reads hexadecimal, "inf" and "nan". */
	if (length == 0 || strspn(plain, "0123456789.eE+-") < length || number < 0)
		return false;

	AUTO_FREE char *suffix = text_trim(end);

	for (; units->suffix; units++) {
		if (strcasecmp(suffix, units->suffix) == 0) {
			*out = number * units->factor;
			return isfinite(*out);
		}
	}
	return false;
}
