/* The figures of a system run, as formulas over its series. See docs/system.md. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum resource {
	RESOURCE_CPU,
	RESOURCE_MEMORY,
	RESOURCE_DISK,
	RESOURCE_NETWORK,
	RESOURCE_COUNT
};

enum aspect {
	ASPECT_USE,
	ASPECT_SATURATION,
	ASPECT_ERRORS,
	ASPECT_COUNT
};

/* What a figure is of, and how the machine's comes from its devices'. */
enum figure_scope {
	SCOPE_MACHINE, /* devices have none */
	SCOPE_SUM,     /* the formula over the sums of their series */
	SCOPE_HIGHEST, /* that of the device with the highest mean */
	SCOPE_LINK,    /* the same, and it is the largest term over the speed of the link */
};

enum {
	TERM_LIMIT = 6
};

/*
 * The sum of `terms` over the sum of `divisors`, or over time. Each names a series; a "-" before
 * it subtracts, and a ":" after it gives its subject.
 */
struct figure_type {
	const char *name;
	const char *label;
	enum aspect aspect;
	enum figure_scope scope;
	const char *unit; /* "share", "number", "ns", "bytes", "bytes/s" or "count/s" */
	double slight;	  /* a difference below this is of no interest */
	const char *like; /* the column of a familiar tool, or NULL */
	const char *terms[TERM_LIMIT];
	const char *divisors[TERM_LIMIT];
};

struct resource_type {
	const char *name;
	const char *label;
	const char *device_prefix;	   /* of the series whose subjects are its devices */
	const struct figure_type *figures; /* ends in a NULL name */
};

extern const struct resource_type resource_types[RESOURCE_COUNT];
extern const char *const aspect_names[ASPECT_COUNT];

/* Its label, where that is not under its resource's: "CPU, busy". The caller frees it. */
char *figure_type_title(enum resource resource, const struct figure_type *type);

/* The figure must exist. */
const struct figure_type *figure_type_find(enum resource resource, const char *name);
