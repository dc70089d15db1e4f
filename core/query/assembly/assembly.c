#include "core/query/assembly/assembly.h"

#include <ctype.h>
#include <errno.h>

#include "core/base/memory.h"
#include "core/profile/problem.h"
#include "core/query/assembly/assembly_json.h"
#include "core/query/columns/column_choice.h"
#include "core/query/describe.h"
#include "core/query/groupings.h"
#include "core/query/report.h"
#include "core/query/rows.h"
#include "core/query/source.h"

#define MORE_SAMPLES_REMEDY "Record for longer, or at a higher frequency."

enum {
	HOST_LIMIT = 100
};

/* A function whose machine code holds a copy of the one asked for, and that copy's cost. */
struct host {
	uint32_t function;
	struct cost cost;
};

struct inquiry {
	const struct assembly_request *request;
	struct weighing weighing;
	uint32_t *host_of_frame;
	bool *is_within;
	VECTOR(struct host) hosts; /* by falling total; never empty */
	const struct host *host;
	struct code_listing listing;
	struct code_costs costs;
	struct sheet sheet; /* by instruction */
};

static void inquiry_deinit(struct inquiry *inquiry)
{
	sheet_deinit(&inquiry->sheet);
	code_costs_deinit(&inquiry->costs);
	code_listing_deinit(&inquiry->listing);
	vector_deinit(&inquiry->hosts);
	free(inquiry->is_within);
	free(inquiry->host_of_frame);
	weighing_deinit(&inquiry->weighing);
}
DEFINE_AUTO_DEINIT(inquiry)

static int compare_hosts(const void *left_host, const void *right_host)
{
	const struct host *left = left_host;
	const struct host *right = right_host;

	if (left->cost.total.value != right->cost.total.value)
		return COMPARE(right->cost.total.value, left->cost.total.value);
	return COMPARE(left->function, right->function);
}

static void list_hosts(struct inquiry *inquiry)
{
	const struct profile *profile = inquiry->weighing.profile;
	AUTO_FREE uint32_t *groups = NEW_ARRAY(uint32_t, profile->frames.count);
	AUTO(map) struct map numbers = {0};

	for (size_t i = 0; i < profile->frames.count; i++) {
		uint32_t host = inquiry->host_of_frame[i];

		groups[i] = inquiry->is_within[i] ? group_number(&numbers, host) : NO_INDEX;
		if (numbers.count > inquiry->hosts.count)
			VECTOR_PUSH(&inquiry->hosts, (struct host){host});
	}

	AUTO_FREE struct cost *costs = tally_frames(&inquiry->weighing, groups, numbers.count);

	for (size_t i = 0; i < inquiry->hosts.count; i++)
		inquiry->hosts.items[i].cost = costs[i];
	if (inquiry->hosts.count == 0)
		VECTOR_PUSH(&inquiry->hosts, (struct host){inquiry->request->function});
	VECTOR_SORT(&inquiry->hosts, compare_hosts);
}

static struct error *choose_host(struct inquiry *inquiry)
{
	const struct assembly_request *request = inquiry->request;

	VECTOR_EACH(host, &inquiry->hosts) {
		if (!request->has_host || host->function == request->host) {
			inquiry->host = host;
			return NULL;
		}
	}
	return error_with_field(error_create(ERROR_NOT_FOUND,
					     "Leave the host out, or take one from `hosts`.",
					     "Function %u holds no copy of function %u",
					     request->host, request->function),
				"host");
}

static json_t *hosts_to_json(const struct inquiry *inquiry)
{
	json_t *hosts = json_array();

	VECTOR_EACH(host, &inquiry->hosts) {
		bool is_notable = host->cost.total.samples && json_array_size(hosts) < HOST_LIMIT;

		if (!is_notable && host != inquiry->host)
			continue;

		json_t *json = json_object();

		describe_function(json, inquiry->weighing.profile, host->function);
		cost_to_json(json, &host->cost);
		json_array_append_new(hosts, json);
	}
	return hosts;
}

/* The cost in the host that no listed instruction bears. */
static double self_without_code(const struct inquiry *inquiry)
{
	const struct profile *profile = inquiry->weighing.profile;
	double sum = 0;

	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t location = profile->stacks.items[i].location;
		uint32_t frame = profile->locations.items[location].frame;

		if (inquiry->is_within[frame] &&
		    inquiry->host_of_frame[frame] == inquiry->host->function &&
		    inquiry->listing.instruction_of_location[location] == NO_INDEX)
			sum += inquiry->weighing.stacks[i].value;
	}
	return sum;
}

static bool is_still_recording(const struct profile *profile)
{
	return profile->executions.count && VECTOR_LAST(&profile->executions).ending == ENDING_NONE;
}

static const char *remedy_for_few_samples(const struct profile *profile)
{
	return is_still_recording(profile) ? "More is kept when a recording comes to its end."
					   : MORE_SAMPLES_REMEDY;
}

static void explain_no_code(json_t *problems, const struct code_listing *listing, const char *name)
{
	const struct profile *profile = listing->profile;
	const struct module *module = &profile->modules.items[listing->module];
	const char *module_name = profile_string(profile, module->name);

	if (module->kind == MODULE_KERNEL)
		problem_add(problems, "kernel-code",
			    "Look at its callers, to see what the program asks of the kernel.",
			    "%s is kernel code, which is not recorded", name);
	else if (module->kind == MODULE_JIT)
		problem_add(problems, "generated-code", "Look at its callers and callees.",
			    "%s was generated at run time, and a perf map has no code", name);
	else if (module->kind == MODULE_SYNTHETIC)
		problem_add(problems, "not-code", "Choose another function.",
			    "%s stands for frames that are not known, so it has no code", name);
	else if (!listing->architecture && listing->ranges.count)
		problem_add(problems, "unknown-architecture", "Upgrade Perfboard.",
			    "%s is for a CPU other than x86-64 and AArch64", module_name);
	else if (!json_object_get(profile->facts, "recording"))
		problem_add(problems, "imported-code", "Record the program with Perfboard.",
			    "This run was imported, and came without the code of %s", name);
	else if (!module->arch)
		problem_add(problems, "unreadable-code",
			    "Record a 64-bit program whose file the task's account can read.",
			    "The machine code of %s could not be read", module_name);
	else
		problem_add(problems, "code-not-kept", remedy_for_few_samples(profile),
			    "The machine code of %s was not kept: it has too few samples for its "
			    "size, or no symbol or unwind entry tells its bounds",
			    name);
}

static json_t *problems_to_json(const struct inquiry *inquiry)
{
	const struct code_listing *listing = &inquiry->listing;
	const struct profile *profile = listing->profile;
	const char *name =
		profile_string(profile, profile->functions.items[inquiry->host->function].name);
	bool has_lines = profile->modules.items[listing->module].names == NAMES_DEBUG;
	bool has_notes = true;
	json_t *problems = json_array();

	VECTOR_EACH(part, &listing->parts)
		has_notes &= listing->ranges.items[*part].has_notes;
	if (listing->parts.count == 0)
		explain_no_code(problems, listing, name);
	else if (!has_notes)
		problem_add(problems, "code-notes-not-kept", remedy_for_few_samples(profile),
			    "The run has %s only where samples fell, as it keeps the rest only "
			    "for the hottest functions",
			    has_lines ? "lines and the names of calls" : "the names of calls");
	return problems;
}

static struct error *parse_syntax(const char *text, enum syntax *out)
{
	int index = text && *text ? text_index(text, syntax_names, SYNTAX_COUNT) : SYNTAX_INTEL;

	if (index < 0)
		return error_with_field(error_create(ERROR_INVALID, "Choose one of: intel, att.",
						     "There is no syntax \"%s\"", text),
					"syntax");
	*out = (enum syntax)index;
	return NULL;
}

/* An address outside the listing is as good as none, so that a link outlives a change of host. */
static struct error *parse_middle(const struct code_listing *listing, const char *text,
				  uint32_t *out)
{
	char *end = NULL;

	*out = NO_INDEX;
	if (!text || !*text)
		return NULL;
	errno = 0;

	uint64_t address = strtoull(text, &end, 16);

	if (errno || *end || !isxdigit((unsigned char)*text))
		return error_with_field(error_create(ERROR_INVALID, "Write it like 0x11a0.",
						     "\"%s\" is not an address", text),
					"address");
	*out = code_listing_instruction_at(listing, address);
	return NULL;
}

static uint64_t instruction_of_sample(const void *context, const struct sample *sample)
{
	const struct code_listing *listing = context;

	return listing
		->instruction_of_location[listing->profile->stacks.items[sample->stack].location];
}

static struct error *fill_sheet(struct inquiry *inquiry)
{
	sheet_init(&inquiry->sheet, &inquiry->weighing);
	inquiry->sheet.minds_skid = true;
	sheet_fill(&inquiry->sheet, instruction_of_sample, &inquiry->listing);
	return sheet_choose_columns(&inquiry->sheet, inquiry->request->columns,
				    ASSEMBLY_COLUMN_ROOM);
}

static json_t *answer(const struct inquiry *inquiry, const struct assembly_view *view)
{
	const struct weighing *weighing = &inquiry->weighing;
	const struct architecture *architecture = inquiry->listing.architecture;
	bool has_syntaxes = architecture && architecture->has_syntaxes;
	json_t *json = json_object();

	json_object_set_new(json, "function",
			    function_row_to_json(weighing, inquiry->request->function));
	weighing_set_metric(json, weighing);
	json_set_quantity(json, "total", weighing->total.value);
	json_set_text(json, "arch", architecture ? architecture->name : NULL);
	json_set_text(json, "syntax", has_syntaxes ? syntax_names[view->syntax] : NULL);
	placement_set_json(json, weighing);
	json_object_set_new(json, "columns", sheet_columns_to_json(&inquiry->sheet));
	json_set_integer(json, "host", inquiry->host->function);
	json_object_set_new(json, "hosts", hosts_to_json(inquiry));
	json_set_quantity(json, "self_without_code", self_without_code(inquiry));
	json_object_set_new(json, "problems", problems_to_json(inquiry));
	assembly_view_to_json(view, json);
	return json;
}

struct error *query_assembly(const struct profile *profile, const struct assembly_request *request,
			     json_t **out)
{
	AUTO(inquiry) struct inquiry inquiry = {request};
	struct selection selection = request->selection;
	struct assembly_view view = {&inquiry.listing, &inquiry.costs, &inquiry.sheet};

	selection.keeps_stacks = true;
	TRY(function_check(profile, request->function));
	TRY(parse_syntax(request->syntax, &view.syntax));
	TRY(weighing_init(&inquiry.weighing, profile, &selection));
	inquiry.host_of_frame = frame_hosts(profile);
	inquiry.is_within = frames_within(&inquiry.weighing, request->function, NULL);
	list_hosts(&inquiry);
	TRY(choose_host(&inquiry));
	code_listing_init(&inquiry.listing, profile, inquiry.host_of_frame, inquiry.host->function);
	TRY(parse_middle(&inquiry.listing, request->address, &view.middle));
	code_costs_init(&inquiry.costs, &inquiry.weighing, &inquiry.listing, inquiry.host_of_frame);
	TRY(fill_sheet(&inquiry));
	view.is_within = inquiry.is_within;
	view.is_host = inquiry.host->function == request->function;
	view.limit = request->limit ? request->limit : ASSEMBLY_DEFAULT_LIMIT;
	*out = answer(&inquiry, &view);
	return NULL;
}
