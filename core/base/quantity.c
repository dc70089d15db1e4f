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

/* Input methods for East Asian scripts type U+FF01 to U+FF5E in place of ASCII. */
static void fold_full_width(char *text)
{
	const unsigned char *from = (const unsigned char *)text;

	while (*from) {
		bool is_block = from[0] == 0xef && (from[1] == 0xbc || from[1] == 0xbd) && from[2];
		int ascii = is_block ? (from[1] - 0xbc) * 64 + (from[2] & 0x3f) + ' ' : 0;

		if (ascii > ' ' && ascii <= '~') {
			*text++ = (char)ascii;
			from += 3;
		} else {
			*text++ = (char)*from++;
		}
	}
	*text = '\0';
}

bool quantity_parse(const char *text, const struct quantity_unit *units, double *out)
{
	AUTO_FREE char *plain = text_trim(text);
	char *end = NULL;

	fold_full_width(plain);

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
