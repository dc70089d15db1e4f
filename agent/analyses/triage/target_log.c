#include "agent/analyses/triage/target_log.h"

#include <string.h>

static const struct {
	struct series_type type;
	const char *counter;
} amounts[AMOUNT_COUNT] = {
	[USAGE_USER] = {{"target.user-time", "ns"}},
	[USAGE_SYSTEM] = {{"target.system-time", "ns"}},
	[USAGE_MINOR_FAULTS] = {{"target.minor-faults", "count"}, "minor-faults"},
	[USAGE_MAJOR_FAULTS] = {{"target.major-faults", "count"}, "major-faults"},
	[USAGE_READ_BYTES] = {{"target.read-bytes", "bytes"}, "read-bytes"},
	[USAGE_WRITE_BYTES] = {{"target.write-bytes", "bytes"}, "write-bytes"},
	[USAGE_READ_CALLS] = {{"target.read-calls", "count"}, "read-calls"},
	[USAGE_WRITE_CALLS] = {{"target.write-calls", "count"}, "write-calls"},
	[USAGE_READ_CALL_BYTES] = {{"target.read-call-bytes", "bytes"}},
	[USAGE_WRITE_CALL_BYTES] = {{"target.write-call-bytes", "bytes"}},
	[AMOUNT_QUEUED] = {{"target.run-queue-time", "ns"}, "run-queue-time"},
	[AMOUNT_VOLUNTARY_SWITCHES] = {{"target.voluntary-switches", "count"},
				       "voluntary-switches"},
	[AMOUNT_INVOLUNTARY_SWITCHES] = {{"target.involuntary-switches", "count"},
					 "involuntary-switches"},
};

void target_log_restart(struct target_log *target_log)
{
	target_log->time_ns = 0;
	memset(target_log->written, 0, sizeof(target_log->written));
}

/* A series spans executions, so a doubt stays. It is unavailable only if it was never read. */
static uint32_t qualified_series(struct meter_log *log, const struct series_type *type,
				 const char *subject, struct qualified figure)
{
	uint32_t series = meter_log_series(log, type, subject);
	struct logged_series *logged = &log->series.items[series];

	if (figure.source == SOURCE_UNAVAILABLE && logged->was_read)
		figure.source = SOURCE_ESTIMATED;
	if (figure.note || logged->source == SOURCE_UNAVAILABLE)
		meter_log_mark(log, series, figure.source, figure.note);
	logged->was_read |= figure.source != SOURCE_UNAVAILABLE;
	return series;
}

/* A total that has dipped will rise again, and until then adds nothing. */
static void write_amount(struct target_log *target_log, struct meter_log *log, int amount,
			 struct qualified total)
{
	uint32_t series = qualified_series(log, &amounts[amount].type, NULL, total);
	int64_t *written = &target_log->written[amount];
	int64_t growth = total.value > *written ? total.value - *written : 0;

	if (total.source == SOURCE_UNAVAILABLE)
		return;
	meter_log_add_since(log, series, target_log->time_ns, growth);
	*written += growth;
}

/* The kernel splits CPU time more coarsely than it sums it, so the split must give way. */
static void write_cpu_times(struct target_log *target_log, struct meter_log *log,
			    const struct target_reading *reading)
{
	struct qualified user = reading->amounts[USAGE_USER];
	struct qualified system = reading->amounts[USAGE_SYSTEM];
	int64_t both_ns = user.value + system.value;

	if (user.value < target_log->written[USAGE_USER])
		system.value = both_ns - target_log->written[USAGE_USER];
	else if (system.value < target_log->written[USAGE_SYSTEM])
		user.value = both_ns - target_log->written[USAGE_SYSTEM];
	write_amount(target_log, log, USAGE_USER, user);
	write_amount(target_log, log, USAGE_SYSTEM, system);
}

static void write_times(struct target_log *target_log, struct meter_log *log,
			const struct target_reading *reading)
{
	static const struct series_type types[] = {{"target.blocked-time", "ns"},
						   {"target.idle-time", "ns"},
						   {"target.stalled-time", "ns"}};
	const int64_t *times_ns[] = {reading->times.blocked_ns, reading->times.idle_ns,
				     reading->times.stalled_ns};

	for (size_t kind = 0; kind < ARRAY_LENGTH(types); kind++) {
		if (reading->times_quality.source == SOURCE_UNAVAILABLE) {
			qualified_series(log, &types[kind], NULL, reading->times_quality);
			continue;
		}
		for (int reason = 0; reason < REASON_COUNT; reason++) {
			target_log->has_times[kind][reason] |= times_ns[kind][reason] > 0;
			if (!target_log->has_times[kind][reason])
				continue;

			uint32_t series =
				qualified_series(log, &types[kind], wait_reason_names[reason],
						 reading->times_quality);

			meter_log_add_since(log, series, target_log->time_ns,
					    times_ns[kind][reason]);
		}
	}
}

static void write_levels(struct meter_log *log, const struct target_reading *reading)
{
	static const struct series_type types[] = {
		{"target.resident-bytes", "bytes", SERIES_LEVEL},
		{"target.swapped-bytes", "bytes", SERIES_LEVEL},
		{"target.threads", "count", SERIES_LEVEL},
		{"target.cpus", "count", SERIES_LEVEL},
	};
	const int64_t values[] = {reading->levels.resident_bytes, reading->levels.swapped_bytes,
				  reading->levels.threads, reading->cpus};
	const struct qualified unseen = {0, SOURCE_UNAVAILABLE, UNSEEN_NOTE};

	for (size_t i = 0; i < ARRAY_LENGTH(types); i++) {
		uint32_t series = meter_log_series(log, &types[i], NULL);

		if (reading->levels.threads || values[i])
			meter_log_add(log,
				      qualified_series(log, &types[i], NULL, (struct qualified){0}),
				      values[i]);
		else if (!log->series.items[series].was_read)
			qualified_series(log, &types[i], NULL, unseen);
	}
}

void target_log_write(struct target_log *target_log, struct meter_log *log,
		      const struct target_reading *reading)
{
	write_cpu_times(target_log, log, reading);
	for (int amount = USAGE_MINOR_FAULTS; amount < AMOUNT_COUNT; amount++)
		write_amount(target_log, log, amount, reading->amounts[amount]);
	write_times(target_log, log, reading);
	write_levels(log, reading);
	target_log->time_ns = log->time_ns;
}

static void set_counter(struct meter_log *log, const char *name, const char *unit,
			struct qualified total)
{
	meter_log_set_counter(log, name, unit, total.source,
			      total.source == SOURCE_UNAVAILABLE ? 0 : total.value, total.note);
}

static void set_sum(struct meter_log *log, const char *name, struct qualified left,
		    struct qualified right)
{
	left.value += right.value;
	set_counter(log, name, "count", left);
}

void target_log_write_counters(const struct target_log *target_log, struct meter_log *log,
			       const struct qualified totals[AMOUNT_COUNT], struct qualified peak)
{
	struct qualified known[AMOUNT_COUNT];

	for (int amount = 0; amount < AMOUNT_COUNT; amount++) {
		known[amount] = totals[amount];
		if (known[amount].value < target_log->written[amount])
			known[amount].value = target_log->written[amount];
	}
	set_sum(log, "context-switches", known[AMOUNT_VOLUNTARY_SWITCHES],
		known[AMOUNT_INVOLUNTARY_SWITCHES]);
	set_sum(log, "page-faults", known[USAGE_MINOR_FAULTS], known[USAGE_MAJOR_FAULTS]);
	for (int amount = 0; amount < AMOUNT_COUNT; amount++) {
		if (amounts[amount].counter)
			set_counter(log, amounts[amount].counter, amounts[amount].type.unit,
				    known[amount]);
	}
	set_counter(log, "peak-resident-bytes", "bytes", peak);
}
