#include "agent/perf/event_names.h"

#include <string.h>

#include "agent/perf/cpus.h"
#include "agent/perf/generic_events.h"
#include "agent/perf/tracefs.h"
#include "agent/perf/vendor_events.h"
#include "core/base/file.h"
#include "core/base/near_names.h"

#define LIST_REMEDY "`perfboard events` lists this machine's events."
#define HEXADECIMAL_DIGITS "0123456789abcdefABCDEF"
#define TRACEPOINT_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum {
	LONGEST_RAW_DIGITS = 16,
	HIGHEST_PRECISION = 3,
	ID_LIMIT_BYTES = 32
};

struct modifiers {
	bool user;
	bool kernel;
	unsigned precision;
};

void event_catalog_init(struct event_catalog *catalog, const char *directory)
{
	*catalog = (struct event_catalog){0};
	pmu_list_read(directory, &catalog->pmus);
}

void event_catalog_deinit(struct event_catalog *catalog)
{
	pmu_list_deinit(&catalog->pmus);
	vendor_events_destroy(catalog->vendor);
}

static const struct vendor_events *vendor_of(struct event_catalog *catalog)
{
	if (!catalog->vendor)
		catalog->vendor = vendor_events_create();
	return catalog->vendor;
}

static void list_sysfs_events(const struct pmu *pmu, json_t *meanings)
{
	AUTO(text_list) struct text_list names = {0};
	struct generic_event generic;

	pmu_list_events(pmu, &names);
	VECTOR_EACH(name, &names) {
		AUTO_FREE char *usual = generic_event_find(*name, &generic);
		AUTO_FREE char *full = text_format("%s/%s/", pmu->name, *name);

		if (pmu->kind != PMU_CORE || !usual)
			json_set_text(meanings, pmu->kind == PMU_CORE ? *name : full, NULL);
	}
}

json_t *event_catalog_list(struct event_catalog *catalog)
{
	AUTO(text_list) struct text_list names = {0};
	json_t *meanings = json_object();

	generic_events_list(&names);
	VECTOR_EACH(name, &names)
		json_set_text(meanings, *name, NULL);
	VECTOR_EACH(pmu, &catalog->pmus)
		list_sysfs_events(pmu, meanings);
	if (vendor_of(catalog))
		json_object_update_new(meanings, vendor_events_list(catalog->vendor));
	return meanings;
}

static struct error *no_pmu(void)
{
	return error_create(ERROR_UNSUPPORTED,
			    "Use a machine that has them, or simulate the program with --simulate.",
			    NO_PMU_REASON);
}

static struct error *unknown_name(struct event_catalog *catalog, const char *name)
{
	AUTO_JSON json_t *meanings = event_catalog_list(catalog);
	AUTO(text_list) struct text_list known = {0};
	struct error *error =
		error_create(ERROR_INVALID, LIST_REMEDY, "There is no event \"%s\"", name);

	for (void *at = json_object_iter(meanings); at; at = json_object_iter_next(meanings, at))
		text_list_add(&known, json_object_iter_key(at));

	AUTO_FREE char *near = near_names_suggest(name, &known);

	if (near)
		return error_with_remedy(error, "Did you mean %s? " LIST_REMEDY, near);
	if (!catalog->vendor)
		return error_with_remedy(error, LIST_REMEDY " For the names in the CPU's manual, "
							    "install libpfm4.");
	return error;
}

static void add_encoding(struct named_event *event, const struct pmu *pmu, uint32_t type,
			 uint64_t config)
{
	VECTOR_PUSH(&event->encodings,
		    (struct event_encoding){pmu, perf_attr_create(type, config), .scale = 1});
}

/* On the core PMUs that answer to `pmu_name`. PERF_TYPE_RAW stands for each one's own type. */
static struct error *add_on_cores(const struct pmu_list *pmus, const char *pmu_name,
				  struct generic_event generic, struct named_event *event)
{
	VECTOR_EACH(pmu, pmus) {
		uint32_t chosen_type = pmus->core_count > 1 ? pmu->type : 0;

		if (pmu->kind != PMU_CORE || !pmu_answers_to(pmu, pmu_name))
			continue;
		if (generic.type == PERF_TYPE_RAW)
			add_encoding(event, pmu, pmu->type, generic.config);
		else
			add_encoding(event, pmu, generic.type,
				     cpu_hardware_config(chosen_type, generic.config));
	}
	return event->encodings.count ? NULL : no_pmu();
}

static struct error *add_generic(const struct pmu_list *pmus, struct generic_event generic,
				 struct named_event *event)
{
	if (generic.type != PERF_TYPE_SOFTWARE && generic.type != PERF_TYPE_TRACEPOINT)
		return add_on_cores(pmus, "cpu", generic, event);
	if (generic.type == PERF_TYPE_SOFTWARE && generic.config <= PERF_COUNT_SW_TASK_CLOCK)
		text_replace(&event->unit, text_copy("ns"));
	add_encoding(event, NULL, generic.type, generic.config);
	return NULL;
}

static bool parse_raw(const char *name, struct generic_event *out)
{
	if (name[0] != 'r')
		return false;

	const char *digits = name + (text_starts_with(name, "r0x") ? 3 : 1);
	size_t length = strspn(digits, HEXADECIMAL_DIGITS);

	*out = (struct generic_event){PERF_TYPE_RAW, strtoull(digits, NULL, 16)};
	return length > 0 && length <= LONGEST_RAW_DIGITS && !digits[length];
}

static struct error *add_terms(const struct pmu *pmu, const char *terms, struct named_event *event)
{
	struct perf_event_attr attr = perf_attr_create(pmu->type, 0);
	struct pmu_unit unit = {.scale = 1};
	struct error *error = pmu_encode(pmu, terms, &attr, &unit);
	AUTO_FREE char *unit_name = unit.name;

	if (error)
		return error;
	VECTOR_PUSH(&event->encodings, (struct event_encoding){pmu, attr, .scale = unit.scale});
	if (unit_name)
		text_replace(&event->unit, TAKE(unit_name));
	return NULL;
}

/* One type of core may lack what another has. */
static struct error *resolve_on_pmu(const struct pmu_list *pmus, const char *pmu_name,
				    const char *terms, struct named_event *event)
{
	AUTO(error) struct error *lack = NULL;
	struct generic_event generic;
	AUTO_FREE char *usual = generic_event_find(terms, &generic);
	bool is_generic = usual ? generic.type != PERF_TYPE_SOFTWARE : parse_raw(terms, &generic);

	VECTOR_EACH(pmu, pmus) {
		if (!pmu_answers_to(pmu, pmu_name))
			continue;
		if (is_generic && pmu->kind == PMU_CORE)
			return add_on_cores(pmus, pmu_name, generic, event);

		struct error *error = add_terms(pmu, terms, event);

		if (error && error->kind != ERROR_NOT_FOUND)
			return error;
		if (error) {
			error_destroy(lack);
			lack = error;
		}
	}
	if (event->encodings.count)
		return NULL;
	if (lack) {
		lack->kind = ERROR_INVALID;
		return TAKE(lack);
	}
	if (!pmus->core_count && text_starts_with(pmu_name, "cpu"))
		return no_pmu();
	return error_create(ERROR_UNSUPPORTED, LIST_REMEDY, "This machine has no PMU \"%s\"",
			    pmu_name);
}

static struct error *resolve_slashes(const struct pmu_list *pmus, const char *name,
				     struct named_event *event)
{
	AUTO_FREE char *copy = text_copy(name);
	char *rest = copy;
	const char *pmu_name = strsep(&rest, "/");
	const char *terms = strsep(&rest, "/");

	if (!pmu_name[0] || !terms || !terms[0] || !rest || rest[0])
		return error_create(
			ERROR_INVALID,
			"Write it as cpu/event=0x24,umask=0x1/, with u or k after it for "
			"one mode.",
			"The event \"%s\" is not of the form PMU/TERMS/", name);
	return resolve_on_pmu(pmus, pmu_name, terms, event);
}

static struct error *resolve_in_sysfs(const struct pmu_list *pmus, enum pmu_kind kind,
				      struct named_event *event)
{
	VECTOR_EACH(pmu, pmus) {
		char *spelling = pmu->kind == kind ? pmu_find_event(pmu, event->name) : NULL;

		if (!spelling)
			continue;
		text_replace(&event->name, spelling);
		TRY(add_terms(pmu, spelling, event));
	}
	return NULL;
}

/* Returns false if the name cannot be a tracepoint's. *id stays 0 if there is none. */
static bool find_tracepoint(const char *name, uint64_t *id)
{
	int length = (int)strspn(name, TRACEPOINT_LETTERS);

	if (!length || name[length] != ':')
		return false;

	const char *point = name + length + 1;

	if (!point[0] || point[strspn(point, TRACEPOINT_LETTERS)])
		return false;

	AUTO_FREE char *path = text_format("events/%.*s/%s/id", length, name, point);
	AUTO_FD int fd = tracefs_open(path);
	AUTO(buffer) struct buffer text = {0};

	error_destroy(file_read_fd(fd, path, ID_LIMIT_BYTES, &text));
	*id = strtoull(buffer_text(&text), NULL, 10);
	return true;
}

static struct error *add_vendor_event(const struct pmu_list *pmus, const struct vendor_event *found,
				      struct named_event *event)
{
	VECTOR_EACH(pmu, pmus) {
		if (pmu->type == found->type)
			add_encoding(event, pmu, found->type, found->configs[0]);
	}
	/* Its number may mean something else on the other type. */
	if (!event->encodings.count && found->type == PERF_TYPE_RAW && pmus->core_count > 1)
		return error_create(ERROR_UNSUPPORTED, "Write it as PMU/event=NUMBER/.",
				    "libpfm4 does not say which type of core has %s", event->name);
	if (!event->encodings.count)
		TRY(add_generic(pmus, (struct generic_event){found->type, found->configs[0]},
				event));
	VECTOR_EACH(encoding, &event->encodings) {
		encoding->attr.config1 = found->configs[1];
		encoding->attr.config2 = found->configs[2];
	}
	event->has_range = found->excludes_user != found->excludes_kernel;
	event->range = found->excludes_user ? RANGE_KERNEL : RANGE_USER;
	return NULL;
}

static struct error *resolve_rare_name(struct event_catalog *catalog, struct named_event *event)
{
	struct generic_event tracepoint = {PERF_TYPE_TRACEPOINT};
	bool may_be_tracepoint = find_tracepoint(event->name, &tracepoint.config);
	struct vendor_event found;

	if (tracepoint.config)
		return add_generic(&catalog->pmus, tracepoint, event);
	if (vendor_of(catalog)) {
		AUTO(error) struct error *error =
			vendor_events_encode(catalog->vendor, event->name, &found);

		if (!error)
			return add_vendor_event(&catalog->pmus, &found, event);
		if (error->kind == ERROR_INVALID && !may_be_tracepoint)
			return error_with_remedy(TAKE(error), LIST_REMEDY);
	}

	AUTO_FD int events = may_be_tracepoint ? tracefs_open("events") : -1;

	if (may_be_tracepoint && events < 0)
		return error_create(ERROR_UNSUPPORTED, "Check its name, and record as root.",
				    "This account cannot look up tracepoints such as %s",
				    event->name);
	return unknown_name(catalog, event->name);
}

static struct error *unknown_for_cpu(const struct pmu_list *pmus)
{
	if (!pmus->core_count)
		return no_pmu();
	return error_create(ERROR_UNSUPPORTED, "If it has one, give its encoding in a metric file.",
			    "No such event is known for this CPU");
}

static struct error *resolve_bare(struct event_catalog *catalog, struct named_event *event)
{
	static const enum pmu_kind kinds[] = {PMU_CORE, PMU_OTHER, PMU_MACHINE};
	struct generic_event generic;
	char *usual = generic_event_find(event->name, &generic);

	if (usual)
		text_replace(&event->name, usual);
	if (text_equals(event->name, NO_ENCODING))
		return unknown_for_cpu(&catalog->pmus);
	if (usual || parse_raw(event->name, &generic))
		return add_generic(&catalog->pmus, generic, event);
	if (strchr(event->name, '/'))
		return resolve_slashes(&catalog->pmus, event->name, event);
	for (size_t i = 0; i < ARRAY_LENGTH(kinds) && !event->encodings.count; i++)
		TRY(resolve_in_sysfs(&catalog->pmus, kinds[i], event));
	return event->encodings.count ? NULL : resolve_rare_name(catalog, event);
}

/* They follow a colon or the closing slash. */
static struct modifiers cut_modifiers(char *name)
{
	struct modifiers modifiers = {0};

	for (;;) {
		char *colon = strrchr(name, ':');
		char *slash = strrchr(name, '/');
		char *mark = slash && slash != strchr(name, '/') && !(colon && colon > slash)
				     ? slash
				     : colon;

		if (!mark || !mark[1] || mark[1 + strspn(mark + 1, "ukp")])
			return modifiers;
		for (const char *letter = mark + 1; *letter; letter++) {
			modifiers.user |= *letter == 'u';
			modifiers.kernel |= *letter == 'k';
			modifiers.precision +=
				*letter == 'p' && modifiers.precision < HIGHEST_PRECISION;
		}
		mark[mark == slash] = '\0';
	}
}

static void apply_modifiers(struct modifiers modifiers, struct named_event *event)
{
	if (!modifiers.user && !modifiers.kernel && !modifiers.precision)
		return;
	text_replace(&event->name,
		     text_format("%s%s%s%s%.*s", event->name,
				 text_ends_with(event->name, "/") ? "" : ":",
				 modifiers.user ? "u" : "", modifiers.kernel ? "k" : "",
				 (int)modifiers.precision, "ppp"));
	VECTOR_EACH(encoding, &event->encodings)
		encoding->attr.precise_ip = modifiers.precision;
	if (!modifiers.user && !modifiers.kernel)
		return;
	event->has_range = true;
	event->range = modifiers.user ? RANGE_USER : RANGE_KERNEL;
	if (modifiers.user && modifiers.kernel)
		event->range = RANGE_ALL;
}

struct error *named_event_resolve(struct event_catalog *catalog, const char *text,
				  struct named_event *out)
{
	*out = (struct named_event){text_trim(text), text_copy("count")};

	struct modifiers modifiers = cut_modifiers(out->name);
	struct error *error = resolve_bare(catalog, out);

	apply_modifiers(modifiers, out);
	if (error)
		out->encodings.count = 0;
	return error;
}
