#include "agent/analyses/regions/region_warnings.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "core/profile/problem.h"

#define FEWER_REMEDY "Mark larger pieces of work, such as a loop and not its body."

/* Two markers take about a microsecond, half of it inside the region. */
#define BRIEF_CALL_NS (10 * NS_PER_US)
#define NOTABLE_PAUSES_NS (10 * NS_PER_MS)

enum {
	MANY_CALLS = 1000
};

struct loss {
	uint64_t count;
	const char *kind;
	const char *one; /* what is counted */
	const char *many;
	const char *what; /* follows that */
	const char *remedy;
};

static void warn_of_losses(const struct region_writer *writer, json_t *warnings)
{
	const struct region_losses *lost = &writer->losses;
	const struct loss losses[] = {
		{lost->dropped_calls, "regions-dropped", "call of a region was",
		 "calls of regions were",
		 "not recorded, as the recorder fell behind or a signal's handler interrupted a "
		 "marker",
		 FEWER_REMEDY},
		{lost->laneless_calls, "regions-too-many-threads", "call of a region was",
		 "calls of regions were",
		 "not recorded, as 1024 other threads were marking regions",
		 "Mark regions on fewer threads at once."},
		{lost->accounts.too_deep_calls, "regions-too-deep", "call of a region was",
		 "calls of regions were",
		 "nested too deeply, and counted as the time of the regions around",
		 "Check that each begin has its end. Regions nest 256 deep, with 64 different "
		 "names."},
		{lost->accounts.unbooked_calls, "regions-too-many", "call of a region was",
		 "calls of regions were",
		 "counted as the time of the regions around, as threads had nested their regions "
		 "in 100,000 ways",
		 "Use fewer names."},
		{lost->accounts.renamed_calls, "regions-too-many-names", "call of a region is",
		 "calls of regions are",
		 "under " OTHER_REGIONS_NAME ", as an execution keeps 1000 names",
		 "Leave numbers that keep changing out of the names."},
		{lost->accounts.cut_name_calls, "region-names-cut", "call of a region had",
		 "calls of regions had", "a name of over 127 bytes, which was cut there",
		 "Shorten the names, so that they stay apart."},
		{lost->unmatched_ends, "regions-unmatched", "end of a region was",
		 "ends of regions were", "ignored, as no region was open on the thread",
		 "End each region once, on the thread that began it. A forked child starts with "
		 "none open."},
		{lost->unfinished_calls, "regions-unfinished", "call of a region was",
		 "calls of regions were",
		 "still open when the thread or the recording ended, and counted up to then",
		 "Unless the recording was cut short, check that each begin has its end."},
		{lost->damaged_threads, "regions-damaged", "thread's markers", "threads' markers",
		 "made no sense from some point on, and were ignored from there",
		 "Check that the program does not overwrite memory that is not its own, or shift "
		 "its clock."},
		{lost->foreign_threads, "regions-other-namespace", "thread", "threads",
		 "marked regions in another PID namespace: those have their calls and times, but "
		 "no thread, samples or reasons for waiting",
		 "Run Perfboard inside that namespace."},
		{writer->uncounted_rows, "region-counts-summed", "region of a thread has",
		 "regions of threads have",
		 "no counts of that thread's own, as there were too many",
		 "Use fewer names, threads or events."},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(losses); i++) {
		const struct loss *loss = &losses[i];

		if (loss->count)
			problem_add(warnings, loss->kind, loss->remedy, "%" PRIu64 " %s %s",
				    loss->count, loss->count == 1 ? loss->one : loss->many,
				    loss->what);
	}
}

static void warn_of_brief_calls(const struct profile *profile, json_t *warnings)
{
	const struct region_time *busiest = NULL;

	VECTOR_EACH(row, &profile->regions) {
		if (row->calls >= (busiest ? busiest->calls : MANY_CALLS) &&
		    row->wall_ns / row->calls < BRIEF_CALL_NS)
			busiest = row;
	}
	if (busiest)
		problem_add(warnings, "regions-brief", FEWER_REMEDY,
			    "A call of the region \"%s\" lasts only %.2g µs, so its markers are a "
			    "notable part of its time, and of that of the regions around it",
			    profile_string(profile, busiest->region),
			    (double)busiest->wall_ns / (double)busiest->calls / NS_PER_US);
}

void region_warn_unrecorded(const struct marker_channel *channel, const char *program,
			    json_t *warnings)
{
	if (channel->lack)
		problem_add(warnings, REGIONS_NOT_RECORDED,
			    "For its regions, launch it under Perfboard, without simulation.",
			    "%s has markers, which this run lacks. %s", program, channel->lack);
	else
		problem_add(warnings, REGIONS_NOT_RECORDED,
			    "Have its launcher pass " PERFBOARD_VARIABLE
			    " on, and start it as the task's "
			    "account and in the same IPC namespace.",
			    "%s has markers, but they did not find the recorder", program);
}

void region_warnings_add(const struct region_writer *writer, json_t *warnings)
{
	warn_of_losses(writer, warnings);
	warn_of_brief_calls(writer->profile, warnings);
	if (writer->losses.flood_pauses_ns > NOTABLE_PAUSES_NS)
		problem_add(
			warnings, "regions-paused", FEWER_REMEDY,
			"Threads waited %.0f ms for the recorder to read their markers. That time "
			"is in no region",
			(double)writer->losses.flood_pauses_ns / NS_PER_MS);
}
