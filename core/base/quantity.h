/* Numbers with units, as people type them. */
#pragma once

#include <stdbool.h>

struct quantity_unit {
	const char *suffix; /* matched in any case; "" for a bare number */
	double factor;
};

/*
 * Reads a decimal number that is not negative, then one of `units`, whose last suffix is NULL.
 * Spaces around either and full-width digits are accepted. A comma is not: it could mean two
 * things.
 */
bool quantity_parse(const char *text, const struct quantity_unit *units, double *out);

/* For counts of things: none, k, M or G. */
extern const struct quantity_unit quantity_amount_units[];

/* For sizes, which come out in megabytes of 2^20 bytes. */
extern const struct quantity_unit quantity_megabyte_units[];
