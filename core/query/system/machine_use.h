/* A system run's series, turned into figures for the machine and for each of its devices. */
#pragma once

#include "core/query/series.h"
#include "core/query/system/figure_types.h"

enum {
	/* The kernel counts in ticks, of which a shorter run has too few. */
	USE_SHORTEST_RUN_NS = 250000000,
	USE_BUCKET_LIMIT = 200,
	USE_DEVICE_LIMIT = 4096 /* for each resource */
};

/* A CPU, a disk or a network interface. */
struct device {
	const char *name;
	uint32_t subject;  /* the string of that name */
	bool is_in_total;  /* false where the same traffic also passes another device */
	double speed_bits; /* of a link; 0 if it is not known */
};

struct machine_use {
	const struct profile *profile;
	json_t *configuration; /* as configuration_to_json() gives it */
	struct series_buckets buckets;
	VECTOR(struct device) devices[RESOURCE_COUNT];
	struct string_pool names; /* of series */
	struct map series;	  /* by their place in `names`, and their subject */
};

/* Borrows the profile, which may be of any analysis. */
void machine_use_init(struct machine_use *use, const struct profile *profile);
void machine_use_deinit(struct machine_use *use);
DEFINE_AUTO_DEINIT(machine_use)

/* What is not known is NAN. */
struct machine_figure {
	double mean;
	double peak;  /* the highest bucket */
	double total; /* of a rate, over the whole run */
	enum value_source source;
	const char *note;	     /* or NULL */
	const struct device *device; /* whose it is; NULL if it is of no single one */
	/* In each bucket the figure is `sums` over `weights`, and not known if that is zero. */
	double sums[USE_BUCKET_LIMIT];
	double weights[USE_BUCKET_LIMIT];
};

/* Of one device, or of the machine if `device` is NULL or has no such figure. */
struct machine_figure machine_use_figure(const struct machine_use *use, enum resource resource,
					 const struct figure_type *type,
					 const struct device *device);

/* The same, by the figure's name. */
struct machine_figure machine_use_named(const struct machine_use *use, enum resource resource,
					const char *name, const struct device *device);

/* Whether a run is of the system analysis, and so has series in place of samples. */
bool profile_is_system(const struct profile *profile);
