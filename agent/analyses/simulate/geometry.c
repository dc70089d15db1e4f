#include "agent/analyses/simulate/geometry.h"

#include <inttypes.h>
#include <sys/param.h>

#include "core/base/file.h"
#include "core/profile/problem.h"

#define KIB ((int64_t)1024)
#define MIB (KIB * KIB)

/* Valgrind keeps sizes in 32 bits, and one access may touch two lines at most. */
#define LARGEST_BYTES (1024 * MIB)
#define SHORTEST_LINE_BYTES 32
#define LONGEST_LINE_BYTES 1024

enum {
	INDEX_LIMIT = 16
};

static const char *const option_names[CACHE_ROLE_COUNT] = {"I1", "D1", "LL"};

static const struct cache_shape typical[CACHE_ROLE_COUNT] = {
	[CACHE_INSTRUCTIONS] = {32 * KIB, 8, 64},
	[CACHE_DATA] = {32 * KIB, 8, 64},
	[CACHE_LAST] = {8 * MIB, 16, 64},
};

static char *read_text(const char *folder, int index, const char *name)
{
	AUTO_FREE char *path = text_format("%s/index%d/%s", folder, index, name);

	return file_read_setting(path);
}

static int64_t read_number(const char *folder, int index, const char *name)
{
	AUTO_FREE char *text = read_text(folder, index, name);
	int64_t number = text ? strtoll(text, NULL, 10) : 0;

	return number > 0 && number <= INT32_MAX ? number : 0;
}

static int64_t power_of_two_within(int64_t limit)
{
	int64_t power = 1;

	while (power <= limit / 2)
		power *= 2;
	return power;
}

/* Valgrind needs a power of two of sets, so it gets fewer sets with more ways. */
static struct cache_shape fit(struct cache_shape real, const struct cache_shape *usual)
{
	int64_t line_bytes =
		power_of_two_within(real.line_bytes ? real.line_bytes : usual->line_bytes);

	line_bytes = MIN(MAX(line_bytes, SHORTEST_LINE_BYTES), LONGEST_LINE_BYTES);

	int64_t lines = MAX(MIN(real.size_bytes, LARGEST_BYTES) / line_bytes, 2);
	int64_t sets = power_of_two_within(lines / (real.ways ? real.ways : usual->ways));
	int64_t ways = (lines + sets / 2) / sets;

	return (struct cache_shape){sets * ways * line_bytes, ways, line_bytes};
}

static void read_cache(struct geometry *geometry, const char *folder, int index)
{
	AUTO_FREE char *type = read_text(folder, index, "type");
	struct modelled_cache *caches = geometry->caches;
	const struct modelled_cache cache = {
		.level = (int)read_number(folder, index, "level"),
		.real = {read_number(folder, index, "size") * KIB,
			 read_number(folder, index, "ways_of_associativity"),
			 read_number(folder, index, "coherency_line_size")},
	};
	bool holds_data = !text_equals(type, "Instruction");

	if (!cache.real.size_bytes)
		return;
	if (cache.level == 1 && !text_equals(type, "Data"))
		caches[CACHE_INSTRUCTIONS] = cache;
	if (cache.level == 1 && holds_data)
		caches[CACHE_DATA] = cache;
	if (cache.level > MAX(1, caches[CACHE_LAST].level) && holds_data)
		caches[CACHE_LAST] = cache;
}

struct geometry geometry_read(const char *folder)
{
	struct geometry geometry = {0};

	for (int index = 0; index < INDEX_LIMIT; index++)
		read_cache(&geometry, folder, index);
	for (enum cache_role role = 0; role < CACHE_ROLE_COUNT; role++) {
		struct modelled_cache *cache = &geometry.caches[role];

		cache->model = cache->level ? fit(cache->real, &typical[role]) : typical[role];
	}
	return geometry;
}

void geometry_add_options(const struct geometry *geometry, struct text_list *options)
{
	for (enum cache_role role = 0; role < CACHE_ROLE_COUNT; role++) {
		const struct cache_shape *model = &geometry->caches[role].model;

		text_list_adopt(options, text_format("--%s=%" PRId64 ",%" PRId64 ",%" PRId64,
						     option_names[role], model->size_bytes,
						     model->ways, model->line_bytes));
	}
}

static void append_shape(struct buffer *text, const struct cache_shape *shape)
{
	bool is_large = shape->size_bytes >= MIB;

	buffer_format(text, "%.4g %s", (double)shape->size_bytes / (double)(is_large ? MIB : KIB),
		      is_large ? "MiB" : "KiB");
	if (shape->ways)
		buffer_format(text, ", %" PRId64 "-way", shape->ways);
	if (shape->line_bytes)
		buffer_format(text, ", %" PRId64 "-byte lines", shape->line_bytes);
}

char *modelled_cache_describe(const struct modelled_cache *cache)
{
	const struct cache_shape *real = &cache->real;
	const struct cache_shape *model = &cache->model;
	struct buffer text = {0};

	append_shape(&text, model);
	if (!cache->level) {
		buffer_append_text(&text, ", assumed");
	} else if (real->size_bytes == model->size_bytes && real->ways == model->ways &&
		   real->line_bytes == model->line_bytes) {
		buffer_format(&text, ", as this machine's L%d", cache->level);
	} else {
		buffer_format(&text, ", adjusted from this machine's L%d (", cache->level);
		append_shape(&text, real);
		buffer_append_byte(&text, ')');
	}
	return buffer_take(&text);
}

void geometry_warn(const struct geometry *geometry, json_t *warnings)
{
	const struct modelled_cache *caches = geometry->caches;

	if (!caches[CACHE_INSTRUCTIONS].level || !caches[CACHE_DATA].level ||
	    !caches[CACHE_LAST].level)
		problem_add(
			warnings, "caches-assumed",
			"Misses still show which code walks memory badly, but their number may "
			"be far from this machine's.",
			"This machine does not tell the size of all its caches, so typical ones "
			"were simulated");
}
