#include "agent/analyses/memory/memory_writer.h"

#include <string.h>

#include "agent/waiting/lock_names.h"
#include "core/profile/problem.h"

enum {
	/* Each element of a large array would have a name of its own. */
	FIELD_LIMIT = 20000,
	REMEMBERED_LIMIT = 1 << 18,
};

struct static_name {
	uint32_t object;
	uint32_t field;
};

static bool is_whole_type(const char *name)
{
	return type_is_lock(name) || text_starts_with(name, "atomic") ||
	       text_starts_with(name, "Atomic");
}

static void forget_names(struct memory_writer *writer)
{
	vector_deinit(&writer->names);
	map_deinit(&writer->name_by_address);
}

/* "counts" of "counts[3].hits". Data without a symbol goes by its module, whose name has dots. */
static uint32_t intern_variable(struct profile *profile, const char *field)
{
	size_t length = strcspn(field, strstr(field, ".so") ? "[+" : "[+.");
	AUTO_FREE char *variable = text_format("%.*s", (int)length, field);

	return profile_intern(profile, variable);
}

static struct static_name name_static(struct memory_writer *writer, struct data_origin origin)
{
	uint64_t key = (uint64_t)origin.owner << 44 ^ origin.elf_addr;
	uint32_t index = map_get(&writer->name_by_address, key);

	if (index != NO_INDEX &&
	    (writer->names.items[index].field || writer->field_count == FIELD_LIMIT))
		return writer->names.items[index];

	AUTO_FREE char *field =
		namer_name_data(writer->namer, origin.owner, origin.elf_addr, is_whole_type);

	if (index != NO_INDEX) {
		writer->field_count++;
		writer->names.items[index].field = profile_intern(writer->profile, field);
		return writer->names.items[index];
	}
	if (writer->names.count == REMEMBERED_LIMIT)
		forget_names(writer);
	index = (uint32_t)VECTOR_PUSH(
		&writer->names, (struct static_name){intern_variable(writer->profile, field)});
	map_put(&writer->name_by_address, key, index);
	return writer->names.items[index];
}

static struct static_name name_data(struct memory_writer *writer, struct data_origin origin)
{
	if (origin.region == REGION_STATIC)
		return name_static(writer, origin);
	if (origin.region != REGION_STACK)
		return (struct static_name){profile_intern(
			writer->profile, origin.region == REGION_HEAP ? "heap" : NULL)};

	AUTO_FREE char *stack = origin.owner ? text_format("stack of thread %u", origin.owner)
					     : text_copy("stack of the main thread");

	return (struct static_name){profile_intern(writer->profile, stack)};
}

void memory_writer_add(struct memory_writer *writer, const struct memory_harvest *harvest)
{
	VECTOR_EACH(news, &harvest->accesses) {
		struct static_name name = name_data(writer, news->origin);
		struct sample labelled = {.labels = NO_INDEX};
		struct data_access row = news->row;

		region_writer_label(writer->regions, row.labels, false, &labelled);
		row.labels = labelled.labels;
		row.object = name.object;
		row.field = name.field;
		VECTOR_PUSH(&writer->profile->accesses, row);
	}
	VECTOR_EACH(news, &harvest->patterns) {
		struct access_pattern row = news->row;

		row.object = name_data(writer, news->origin).object;
		VECTOR_PUSH(&writer->profile->patterns, row);
	}
	writer->burst_refusal = harvest->burst_refusal;
	writer->is_unjudged = harvest->is_unjudged;
}

void memory_writer_warn(const struct memory_writer *writer, json_t *warnings)
{
	if (writer->burst_refusal)
		problem_add(warnings, "no-breakpoints",
			    "End any debugger of the program. In a virtual machine, its host must "
			    "pass on the debug registers.",
			    "No hardware breakpoint could be set (%s), so there are no access "
			    "patterns, and sharing "
			    "may be missed in unoptimised code",
			    strerror(writer->burst_refusal));
	else if (writer->is_unjudged)
		problem_add(warnings, "strides-unmeasured",
			    "Give the program more work, so that its hot loops run for a second or "
			    "more.",
			    "Some hot code stopped running before its strides were measured, so a "
			    "wasteful access may be missed");
}

void memory_writer_deinit(struct memory_writer *writer)
{
	forget_names(writer);
}
