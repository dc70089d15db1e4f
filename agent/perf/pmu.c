#include "agent/perf/pmu.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/path.h"

enum {
	CONFIG_BITS = 64,
	LAST_EARLY_ARM_EVENT = 0x30,
	LAST_COMMON_ARM_EVENT = 0x3f
};

/* The configs of the probes and of breakpoints are addresses, which no task may choose. */
static const char *const software_pmus[] = {"software", "tracepoint", "breakpoint", "kprobe",
					    "uprobe"};

static const char *const config_names[] = {"config", "config1", "config2"};

static char *read_member(const struct pmu *pmu, const char *folder, const char *name,
			 const char *suffix)
{
	AUTO_FREE char *path = text_format("%s/%s/%s%s", pmu->path, folder, name, suffix);

	return file_read_setting(path);
}

static int compare_texts(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

static void list_sorted(const char *directory, struct text_list *names)
{
	error_destroy(file_list_directory(directory, names));
	VECTOR_SORT(names, compare_texts);
}

static void add_pmu(const char *directory, const char *name, struct pmu_list *pmus)
{
	struct pmu pmu = {text_copy(name), path_join(directory, name), .kind = PMU_OTHER};
	AUTO_FREE char *type_path = path_join(pmu.path, "type");
	AUTO_FREE char *cpus = read_member(&pmu, ".", "cpus", "");
	AUTO_FREE char *mask = read_member(&pmu, ".", "cpumask", "");

	pmu.type = (uint32_t)file_read_number(type_path, UINT32_MAX);
	if (cpus || text_equals(name, "cpu"))
		pmu.kind = PMU_CORE;
	else if (mask)
		pmu.kind = PMU_MACHINE;
	if (cpus || mask)
		number_list_parse(cpus ? cpus : mask, &pmu.cpus);
	/* All cores of its type are offline. */
	if (cpus && pmu.cpus.count == 0) {
		free(pmu.name);
		free(pmu.path);
		return;
	}
	pmus->core_count += pmu.kind == PMU_CORE;
	VECTOR_PUSH(pmus, pmu);
}

void pmu_list_read(const char *directory, struct pmu_list *pmus)
{
	AUTO(text_list) struct text_list names = {0};

	list_sorted(directory, &names);
	VECTOR_EACH(name, &names) {
		if (text_index(*name, software_pmus, ARRAY_LENGTH(software_pmus)) < 0)
			add_pmu(directory, *name, pmus);
	}
}

void pmu_list_deinit(struct pmu_list *pmus)
{
	VECTOR_EACH(pmu, pmus) {
		free(pmu->name);
		free(pmu->path);
		vector_deinit(&pmu->cpus);
	}
	vector_deinit(pmus);
}

bool pmu_answers_to(const struct pmu *pmu, const char *name)
{
	size_t length = strlen(name);

	if (pmu->kind == PMU_CORE && strcasecmp(name, "cpu") == 0)
		return true;
	if (strncasecmp(pmu->name, name, length) != 0)
		return false;

	const char *rest = pmu->name + length;

	return !rest[0] || (rest[0] == '_' && !rest[1 + strspn(rest + 1, "0123456789")]);
}

void pmu_list_events(const struct pmu *pmu, struct text_list *names)
{
	AUTO_FREE char *directory = path_join(pmu->path, "events");
	AUTO(text_list) struct text_list files = {0};

	list_sorted(directory, &files);
	/* The others are an event's ".scale", ".unit" and the like. */
	VECTOR_EACH(file, &files) {
		if (!strchr(*file, '.'))
			text_list_add(names, *file);
	}
}

char *pmu_find_event(const struct pmu *pmu, const char *name)
{
	AUTO(text_list) struct text_list names = {0};

	pmu_list_events(pmu, &names);
	VECTOR_EACH(known, &names) {
		if (strcasecmp(*known, name) == 0)
			return text_copy(*known);
	}
	return NULL;
}

static __u64 *config_named(struct perf_event_attr *attr, const char *name)
{
	__u64 *configs[] = {&attr->config, &attr->config1, &attr->config2};
	int index = text_index(name, config_names, ARRAY_LENGTH(config_names));

	return index < 0 ? NULL : configs[index];
}

/* A format such as "config:0-7,32-35" says which bits take a value, from its lowest bit on. */
static struct error *place_bits(char *format, const char *term, uint64_t value,
				struct perf_event_attr *attr)
{
	AUTO_VECTOR struct number_list bits = {0};
	__u64 *config = config_named(attr, strsep(&format, ":"));

	if (!config || !format || !number_list_parse(format, &bits))
		return error_create(ERROR_UNSUPPORTED, NULL, "Perfboard cannot set the term %s",
				    term);
	VECTOR_EACH(bit, &bits) {
		uint64_t mask = UINT64_C(1) << (*bit % CONFIG_BITS);

		*config = value & 1 ? *config | mask : *config & ~mask;
		value >>= 1;
	}
	if (value)
		return error_create(ERROR_INVALID, "Check the number in the CPU's manual.",
				    "The value of %s does not fit its %zu bits", term, bits.count);
	return NULL;
}

static struct error *parse_value(const char *term, const char *text, uint64_t *value)
{
	char *end = NULL;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
	if (!isdigit((unsigned char)text[0]) || *end || errno)
		return error_create(ERROR_INVALID, "Give a number, such as 36 or 0x24.",
				    "The term %s has the value \"%s\"", term, text);
	return NULL;
}

static struct error *unknown_term(const struct pmu *pmu, const char *term)
{
	struct error *error = error_create(
		ERROR_NOT_FOUND, NULL, "The PMU %s has no event or term \"%s\"", pmu->name, term);

	return error_with_remedy(error, "Its terms are in %s/format.", pmu->path);
}

/* A term without a value is a switch, which it turns on. */
static struct error *apply_term(const struct pmu *pmu, const char *term, const char *text,
				struct perf_event_attr *attr)
{
	AUTO_FREE char *format = read_member(pmu, "format", term, "");
	__u64 *config = config_named(attr, term);
	uint64_t value = 1;

	if (!format && !config)
		return unknown_term(pmu, term);
	if (text)
		TRY(parse_value(term, text, &value));
	if (format)
		return place_bits(format, term, value, attr);
	*config = value;
	return NULL;
}

/* Cuts the next term off a list, and returns its name; or NULL. It has no value if *value is. */
static char *next_term(char **list, const char **value)
{
	char *term = strsep(list, ",");

	if (!term)
		return NULL;

	char *name = text_trim(strsep(&term, "="));

	*value = term ? term + strspn(term, " ") : NULL;
	return name;
}

static struct error *apply_event(const struct pmu *pmu, const char *event,
				 struct perf_event_attr *attr, struct pmu_unit *unit)
{
	AUTO_FREE char *terms = read_member(pmu, "events", event, "");
	AUTO_FREE char *scale = read_member(pmu, "events", event, ".scale");
	const char *value = NULL;

	text_replace(&unit->name, read_member(pmu, "events", event, ".unit"));
	unit->scale = scale ? strtod(scale, NULL) : 1;
	for (char *rest = terms; rest;) {
		AUTO_FREE char *term = next_term(&rest, &value);

		/* The user is to give it. */
		if (!text_equals(value, "?"))
			TRY(apply_term(pmu, term, value, attr));
	}
	return NULL;
}

struct error *pmu_encode(const struct pmu *pmu, const char *terms, struct perf_event_attr *attr,
			 struct pmu_unit *unit)
{
	AUTO_FREE char *copy = text_copy(terms);
	const char *value = NULL;

	for (char *rest = copy; rest;) {
		AUTO_FREE char *term = next_term(&rest, &value);
		AUTO_FREE char *event = value ? NULL : pmu_find_event(pmu, term);

		TRY(event ? apply_event(pmu, event, attr, unit)
			  : apply_term(pmu, term, value, attr));
	}
	return NULL;
}

bool pmu_may_have(const struct pmu *pmu, const struct perf_event_attr *attr)
{
	AUTO(text_list) struct text_list names = {0};
	/* Linux 5.10 has this file, and names for all of the common events. */
	AUTO_FREE char *slots = read_member(pmu, "caps", "slots", "");
	uint64_t last = slots ? LAST_COMMON_ARM_EVENT : LAST_EARLY_ARM_EVENT;

	if (!text_starts_with(pmu->name, "armv") || attr->type != pmu->type || attr->config > last)
		return true;
	pmu_list_events(pmu, &names);
	VECTOR_EACH(name, &names) {
		AUTO_FREE char *terms = read_member(pmu, "events", *name, "");

		if (terms && text_starts_with(terms, "event=") &&
		    strtoull(terms + strlen("event="), NULL, 0) == attr->config)
			return true;
	}
	return names.count == 0;
}
