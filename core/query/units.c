#include "core/query/units.h"

#include <math.h>

#include "core/base/text.h"

struct unit_ladder {
	const char *unit;
	double step;
	const char *suffixes[6]; /* ends in NULL */
};

static const struct unit_ladder ladders[] = {
	{"ns", 1000, {" ns", " us", " ms", " s"}},
	{"bytes", 1024, {" B", " KiB", " MiB", " GiB", " TiB"}},
	{"count", 1000, {"", " k", " M", " G", " T"}},
};

static int decimals_for(double value)
{
	/* Costs for each unit of work can be tiny, and must not read as zero. */
	if (fabs(value) < 0.0995)
		return (int)fmin(12, 1 - floor(log10(fabs(value))));
	if (fabs(value) >= 99.95)
		return 0;
	return fabs(value) >= 9.995 ? 1 : 2;
}

static char *format_on_ladder(double value, const struct unit_ladder *ladder)
{
	size_t rung = 0;

	for (; fabs(value) >= 999.5 && ladder->suffixes[rung + 1]; rung++)
		value /= ladder->step;

	bool is_exact = rung == 0 && value == trunc(value);

	return text_format("%.*f%s", is_exact ? 0 : decimals_for(value), value,
			   ladder->suffixes[rung]);
}

char *units_format(double value, const char *unit)
{
	if (value == 0)
		return text_copy("0");
	if (text_equals(unit, "share"))
		return units_format_share(value);
	if (text_equals(unit, "number"))
		return text_format("%.*f", decimals_for(value), value);
	if (text_equals(unit, "bytes/s") || text_equals(unit, "count/s")) {
		AUTO_FREE char *amount = units_format(value, unit[0] == 'b' ? "bytes" : "count");

		return text_format("%s/s", amount);
	}
	for (size_t i = 0; i < ARRAY_LENGTH(ladders); i++) {
		if (text_equals(unit, ladders[i].unit))
			return format_on_ladder(value, &ladders[i]);
	}

	AUTO_FREE char *number = format_on_ladder(value, &ladders[ARRAY_LENGTH(ladders) - 1]);

	return unit && *unit ? text_format("%s %s", number, unit) : TAKE(number);
}

char *units_format_share(double share)
{
	return text_format("%.*f%%", fabs(share) < 0.0995 ? 1 : 0, share * 100);
}
