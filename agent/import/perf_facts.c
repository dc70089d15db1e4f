#include "agent/import/perf_facts.h"

#include <inttypes.h>
#include <sys/param.h>

#include "agent/perf/generic_events.h"
#include "core/profile/problem.h"

#define NO_BINARIES_REMEDY                                                                         \
	"Run `perfboard import` where it was recorded, or give it the binaries with --symbol-dir."

/* For a file that does not name its events. The caller frees it. */
static char *name_by_number(const struct perf_event_attr *attr)
{
	AUTO(text_list) struct text_list names = {0};
	const char *mode = attr->exclude_kernel ? ":u" : attr->exclude_user ? ":k" : "";

	generic_events_list(&names);
	VECTOR_EACH(name, &names) {
		struct generic_event known;

		free(generic_event_find(*name, &known));
		if (known.type == attr->type && known.config == attr->config)
			return text_format("%s%s", *name, mode);
	}
	return text_format("type %u, config 0x%" PRIx64 "%s", attr->type, (uint64_t)attr->config,
			   mode);
}

uint32_t perf_facts_add_metric(const struct file_event *event, struct imported_run *run)
{
	const struct perf_event_attr *attr = &event->attr;
	bool is_software = attr->type == PERF_TYPE_SOFTWARE;
	bool is_time = is_software && attr->config <= PERF_COUNT_SW_TASK_CLOCK &&
		       (!attr->freq || (attr->sample_type & PERF_SAMPLE_PERIOD));
	AUTO_FREE char *name = text_copy(event->name) ?: name_by_number(attr);

	if (is_software && attr->config == PERF_COUNT_SW_DUMMY)
		return NO_INDEX;
	return imported_run_add_metric(run, name, is_time ? "ns" : "count");
}

static void describe_sampling(const struct perf_file *file, const struct replay_tally *tally,
			      struct imported_run *run)
{
	struct profile *profile = run->profile;
	const struct perf_event_attr *first = &file->events.items[0].attr;
	uint64_t fields = 0;

	VECTOR_EACH(event, &file->events)
		fields |= event->attr.sample_type;
	json_set_text(run->recording, "call_stack",
		      fields & PERF_SAMPLE_STACK_USER  ? "dwarf"
		      : fields & PERF_SAMPLE_CALLCHAIN ? "fp"
						       : "none");
	json_set_text(run->recording, "range",
		      first->exclude_kernel ? "user"
		      : first->exclude_user ? "kernel"
					    : "all");
	if (profile->metrics.count == 1 && first->freq) {
		json_set_text(run->recording, "event",
			      profile_string(profile, profile->metrics.items[0].name));
		json_set_quantity(run->recording, "frequency_hz", (double)first->sample_freq);
	}
	for (size_t i = profile->metrics.count; i-- > 0;) {
		if (tally->samples[i])
			json_set_text(run->recording, "default_metric",
				      profile_string(profile, profile->metrics.items[i].name));
		else if (file->has_hardware_trace)
			profile->metrics.items[i].source = SOURCE_UNAVAILABLE;
	}
}

static void warn_of_names(const struct recorded_code *code, const struct replay_tally *tally,
			  struct imported_run *run)
{
	const char *missing = NULL;

	VECTOR_EACH(module, &run->profile->modules) {
		if (module->kind == MODULE_KERNEL &&
		    !recorded_code_is_named(code, profile_string(run->profile, module->path)))
			module->names = NAMES_NONE;
		if (module->kind == MODULE_FILE && module->names == NAMES_NONE && !missing)
			missing = profile_string(run->profile, module->name);
	}
	if (missing && tally->unwinds)
		problem_add(
			run->warnings, "no-binaries", NO_BINARIES_REMEDY,
			"Call stacks cannot be unwound without their binaries, such as %.200s, so "
			"callers are missing. Self costs are not affected",
			missing);
	if (code->unproven.count)
		problem_add(run->warnings, "no-build-id",
			    "Check that it is the build that ran, or record with --buildid-mmap.",
			    "The file has no build id for %.200s, so the one in the symbol "
			    "directory was taken on trust",
			    code->unproven.items[0]);
}

static void warn_of_losses(const struct perf_stream *stream, const struct replay_tally *tally,
			   struct imported_run *run)
{
	uint64_t lost = MAX(stream->lost_samples, tally->lost_samples);

	json_object_set_new(run->profile->facts, "quality",
			    json_pack("{so so}", "lost_samples", json_quantity((double)lost),
				      "throttles", json_quantity((double)tally->throttles)));
	if (lost)
		problem_add(run->warnings, "lost-samples",
			    "Record again at a lower rate, or with a larger --mmap-pages.",
			    "perf lost %" PRIu64 " records, so totals are too low", lost);
	if (stream->damaged_samples)
		problem_add(run->warnings, "bad-samples", "Check whether `perf report` reads them.",
			    "%" PRIu64 " samples could not be read, and were skipped",
			    stream->damaged_samples);
	if (stream->file->has_hardware_trace)
		problem_add(run->warnings, "hardware-trace",
			    "Turn it into samples with `perf inject --itrace=i100us --strip`.",
			    "The file's hardware trace, such as Intel PT, was skipped");
}

void perf_facts_write(const struct perf_stream *stream, const struct recorded_code *code,
		      const struct replay_tally *tally, struct imported_run *run)
{
	json_t *facts = run->profile->facts;

	json_set_text(run->recording, "imported", "perf.data");
	json_set_bool(run->recording, "skid_corrected", true);
	json_set_quantity(run->recording, "skipped_records", (double)stream->skipped_records);
	json_set_text(json_object_get(facts, "run"), "target", stream->file->command);
	json_object_set(facts, "machine", stream->file->machine);
	if (tally->has_accesses)
		json_object_set_new(facts, "task", json_pack("{ss}", "analysis", "memory"));
	describe_sampling(stream->file, tally, run);
	warn_of_losses(stream, tally, run);
	warn_of_names(code, tally, run);
}
