#include "agent/runtime/map_warnings.h"

#include "core/profile/problem.h"

enum {
	NOTABLE_ONE_IN = 100
};

static void count(struct map_warnings *tally, const struct map_watch *watch, enum map_fault fault,
		  uint64_t samples)
{
	struct map_fault_tally *entry = &tally->faults[watch->runtime][fault];

	if (!entry->example)
		entry->example = watch;
	entry->samples += samples;
}

void map_warnings_count(struct map_warnings *tally, const struct map_watch *watch, uint64_t samples,
			bool has_names)
{
	enum perf_map_state state = watch->file.state;
	bool is_refused = state != PERF_MAP_ABSENT && state != PERF_MAP_READ;

	if (is_refused)
		count(tally, watch, MAP_FAULT_REFUSED, samples);
	if (watch->policy == MAPS_ON_REQUEST && watch->request.failure)
		count(tally, watch, MAP_FAULT_NO_ANSWER, samples);
	else if (!has_names && watch->runtime != RUNTIME_OTHER &&
		 (state == PERF_MAP_ABSENT || state == PERF_MAP_STALE))
		count(tally, watch, MAP_FAULT_OFF, samples);
	if (has_names && watch->options.are_known && !watch->options.keeps_frame_pointers)
		count(tally, watch, MAP_FAULT_NO_FRAME_POINTERS, samples);
}

/* A kind that starts with "perf-maps" promises that the task's switch would help. */
static void add_with_flags(json_t *warnings, const struct map_watch *watch, const char *kind,
			   const char *flags, const char *message)
{
	bool switch_helps = watch->policy == MAPS_AS_LAUNCHED;
	AUTO_FREE char *full_kind =
		text_format("%s-%s", switch_helps ? "perf-maps" : "runtime", kind);
	AUTO_FREE char *remedy = text_format(
		"%s with: %s",
		switch_helps ? "Record again with \"Perf maps\" on (--perf-maps), or start it"
			     : "Start it",
		flags);

	problem_add(warnings, full_kind, remedy, "%s", message);
}

static void warn_of_refusal(json_t *warnings, const struct map_watch *watch)
{
	static const char *const reasons[PERF_MAP_STATE_COUNT] = {
		[PERF_MAP_STALE] = "it is older than the process",
		[PERF_MAP_FOREIGN] = "it belongs to another user",
		[PERF_MAP_UNREADABLE] = "it is no plain file that this account may read",
		[PERF_MAP_TOO_LARGE] = "it is too large",
	};

	problem_add(warnings, "jit-map-refused",
		    "Remove that file, have the program write its own, and record again.",
		    "/tmp/perf-%u.map was not used for process %u, as %s", watch->process->own_pid,
		    watch->process->pid, reasons[watch->file.state]);
}

static void warn(json_t *warnings, const struct map_watch *watch, enum map_fault fault)
{
	const struct runtime_description *runtime = &runtime_descriptions[watch->runtime];
	uint32_t pid = watch->process->pid;
	AUTO_FREE char *message = NULL;

	if (fault == MAP_FAULT_REFUSED) {
		warn_of_refusal(warnings, watch);
	} else if (fault == MAP_FAULT_NO_ANSWER) {
		problem_add(
			warnings, "jvm-no-answer",
			"Use Java 17 or later, without -XX:+DisableAttachMechanism, and record "
			"as its owner or as root.",
			"The JVM of process %u gave no current list of its code, so Java methods "
			"may lack their names: %s",
			pid, watch->request.failure);
	} else if (fault == MAP_FAULT_OFF) {
		message = text_format(
			"Process %u wrote no perf map, so its %s functions have no names", pid,
			runtime->name);
		add_with_flags(warnings, watch, "off", runtime->flags, message);
	} else {
		message =
			text_format("The JVM of process %u keeps no frame pointers, so the callers "
				    "of Java methods are missing or wrong",
				    pid);
		add_with_flags(warnings, watch, "frame-pointers", JVM_FRAME_POINTER_FLAG, message);
	}
}

void map_warnings_write(const struct map_warnings *tally, uint64_t all_samples, json_t *warnings)
{
	for (int runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
		for (int fault = 0; fault < MAP_FAULT_COUNT; fault++) {
			const struct map_fault_tally *entry = &tally->faults[runtime][fault];

			if (entry->samples * NOTABLE_ONE_IN > all_samples)
				warn(warnings, entry->example, fault);
		}
	}
}
