/* A run or a comparison in a format for other tools, for the API and the command line alike. */
#pragma once

#include <stdio.h>

#include "core/query/compare/pairing.h"

struct export_request {
	const struct profile *profile;
	const struct profile *candidate; /* NULL unless `profile` is the baseline of a comparison */
	struct pairing_request pairing;	 /* of one run, only its selection counts */
	const char *names[SIDE_COUNT];
	const char *by; /* the grouping of a table; or NULL */
	bool has_source;
	json_t *output; /* the program's, for a report that is to show it; or NULL */
};

struct export_format {
	const char *name;
	const char *suffix;
	const char *content_type;
	bool is_binary;
	struct error *(*write)(const struct export_request *request, FILE *stream);
};

struct error *export_format_find(const char *name, const struct export_format **out);

/* Fails for what the format cannot hold, and for a bad selection, before anything is written. */
struct error *export_check(const struct export_format *format,
			   const struct export_request *request);
