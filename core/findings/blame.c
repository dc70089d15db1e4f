#include "core/findings/blame.h"

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/path.h"
#include "core/query/ownership.h"
#include "core/query/units.h"

enum {
	NAME_LIMIT_BYTES = 120
};

/* A site with less of the cost is not worth a mention. */
#define LEAST_SITE_SHARE 0.05

typedef VECTOR(struct blamed_site) site_vector;

struct stack_site {
	uint32_t frame;
	uint8_t ownership;
};

/* For each stack. The caller frees it. */
static struct stack_site *find_sites(const struct survey *survey)
{
	const struct profile *profile = survey->profile;
	const uint32_t *starts = survey->calls->starts.items;
	struct stack_site *sites = NEW_ARRAY(struct stack_site, profile->stacks.count);
	AUTO_FREE uint8_t *ownerships = NEW_ARRAY(uint8_t, profile->functions.count);

	for (uint32_t i = 0; i < profile->functions.count; i++)
		ownerships[i] = (uint8_t)function_ownership(profile, i);
	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = profile->stacks.items[i].parent;

		if (parent != NO_INDEX)
			sites[i] = sites[parent];
		if (parent != NO_INDEX && survey->stack_activities[parent])
			continue;
		for (uint32_t at = starts[i]; at < starts[i + 1]; at++) {
			struct call call = survey->calls->calls.items[at];

			if (survey->function_activities[call.function])
				break;
			if (ownerships[call.function] >= sites[i].ownership)
				sites[i] =
					(struct stack_site){call.frame, ownerships[call.function]};
		}
	}
	return sites;
}

/* Inlined copies of one line are one site. */
static void add_to_site(site_vector *sites, struct map *by_line, const struct frame *frame,
			struct amount cost)
{
	uint64_t key = map_pair_key(frame->function, frame->line);
	uint32_t index = map_get(by_line, key);

	if (index == NO_INDEX) {
		index = (uint32_t)VECTOR_PUSH(
			sites, (struct blamed_site){{frame->function, frame->file, frame->line}});
		map_put(by_line, key, index);
	}
	amount_add(&sites->items[index].cost, cost);
}

static int compare_sites(const void *left, const void *right, void *context)
{
	const struct blamed_site *first = left;
	const struct blamed_site *second = right;
	int order = COMPARE(second->cost.value, first->cost.value);

	(void)context;
	return order ? order
		     : COMPARE(map_pair_key(first->place.function, first->place.line),
			       map_pair_key(second->place.function, second->place.line));
}

void blame_add_site(struct blame *blame, struct blamed_site site)
{
	if (blame->site_count < BLAME_SITE_LIMIT && site.cost.value > 0 && blame->total.value > 0 &&
	    site.cost.value >= LEAST_SITE_SHARE * blame->total.value)
		blame->sites[blame->site_count++] = site;
}

struct blame blame_stacks(const struct survey *survey, const struct amount *weights,
			  struct activity_choice choice)
{
	const struct profile *profile = survey->profile;
	AUTO_FREE struct stack_site *of_stack = find_sites(survey);
	AUTO_VECTOR site_vector sites = {0};
	AUTO(map) struct map by_line = {0};
	struct blame blame = {0};

	for (size_t i = 0; i < profile->stacks.count; i++) {
		if (!weights[i].samples ||
		    !activity_choice_takes(choice, survey->stack_activities[i]))
			continue;
		amount_add(&blame.total, weights[i]);
		if (of_stack[i].ownership >= OWNED_BY_OTHERS)
			add_to_site(&sites, &by_line, &profile->frames.items[of_stack[i].frame],
				    weights[i]);
	}
	VECTOR_KEEP_FIRST(&sites, BLAME_SITE_LIMIT, compare_sites, NULL);
	VECTOR_EACH(site, &sites)
		blame_add_site(&blame, *site);
	return blame;
}

char *place_text(const struct profile *profile, struct place place)
{
	const char *whole = profile_string(profile, profile->functions.items[place.function].name);
	const char *path = file_path(profile, place.file);
	AUTO_FREE char *name = text_copy(whole);

	text_cut(name, NAME_LIMIT_BYTES);

	const char *cut = text_equals(name, whole) ? "" : "…";

	if (!path || place.line == 0)
		return text_format("%s%s", name, cut);
	return text_format("%s%s (%s:%u)", name, cut, path_base(path), place.line);
}

static void explain_no_site(const struct survey *survey, struct finding *finding)
{
	const json_t *recording = json_object_get(survey->profile->facts, "recording");

	finding->view = "flame";
	if (text_equals(json_get_text(recording, "call_stack"), "none")) {
		finding->view = "functions";
		finding_add_evidence(finding,
				     "The run has no call stacks, so the caller is not known.");
	} else {
		finding_add_evidence(finding,
				     "No one line of the program stands out as its cause.");
	}
}

/* All of a runtime's generated code is one function then, which is no place to look. */
static bool leads_to_unnamed_code(const struct blame *blame, const struct profile *profile)
{
	const struct function *function = &profile->functions.items[blame->sites[0].place.function];

	return (function->flags & FUNCTION_UNNAMED) &&
	       function_module(profile, function)->kind == MODULE_JIT;
}

void blame_suggest(const struct blame *blame, const struct survey *survey, const char *why,
		   struct finding *finding)
{
	if (blame->site_count == 0 || leads_to_unnamed_code(blame, survey->profile))
		return;

	AUTO_FREE char *place = place_text(survey->profile, blame->sites[0].place);

	finding_add_evidence(finding, "The likely cause is %s, %s.", place, why);
	finding_set_place(finding, survey->profile, blame->sites[0].place);
}

void blame_conclude(const struct blame *blame, const struct survey *survey, const char *claim,
		    struct finding *finding)
{
	AUTO(buffer) struct buffer list = {0};

	if (blame->site_count == 0) {
		finding->text = text_format("%s.", claim);
		explain_no_site(survey, finding);
		return;
	}
	if (leads_to_unnamed_code(blame, survey->profile)) {
		finding->text = text_format("%s.", claim);
		finding_add_evidence(finding, "It comes from generated code that has no names. "
					      "Record with perf maps (--perf-maps) to see where.");
		return;
	}
	for (size_t i = 0; i < blame->site_count; i++) {
		AUTO_FREE char *place = place_text(survey->profile, blame->sites[i].place);
		AUTO_FREE char *share = units_format_share(
			fmin(blame->sites[i].cost.value / blame->total.value, 1));

		buffer_format(&list, i ? ", %s from %s" : "%s of it comes from %s", share, place);
		if (i == 0)
			finding->text = text_format("%s, most of all in %s.", claim, place);
	}
	finding_add_evidence(finding, "%s.", buffer_text(&list));
	finding_set_place(finding, survey->profile, blame->sites[0].place);
}

void finding_add_cost(struct finding *finding, const struct survey *survey, struct amount cost,
		      const char *where)
{
	AUTO_FREE char *part = units_format(cost.value, "ns");
	AUTO_FREE char *whole = units_format(survey->cpu_ns, "ns");

	finding_add_evidence(finding, "%s of the %s of CPU time is %s (%zu samples).", part, whole,
			     where, cost.samples);
}
