/* Where the time went, and the verdict's thresholds, on hand-made runs of one second. */
#include <math.h>
#include <signal.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/profile/waiting.h"
#include "core/query/series.h"
#include "tests/unit/sketch.h"

#define MIB (1 << 20)

static void add_reading(struct profile *profile, const char *name, const char *subject,
			enum series_kind kind, struct series_reading reading)
{
	reading.series = series_find(profile, name, subject);
	if (reading.series == NO_INDEX)
		reading.series =
			VECTOR_PUSH(&profile->series,
				    (struct series){profile_intern(profile, name),
						    profile_intern(profile, subject), 0, kind});
	VECTOR_PUSH(&profile->readings, reading);
}

static struct series_reading whole_run(const struct profile *profile, int64_t value)
{
	int64_t elapsed_ns = profile->executions.items[0].elapsed_ns;

	return (struct series_reading){0, 0, elapsed_ns, elapsed_ns, value};
}

static void amount(struct profile *profile, const char *name, int64_t value)
{
	add_reading(profile, name, NULL, SERIES_AMOUNT, whole_run(profile, value));
}

static void level(struct profile *profile, const char *name, int64_t value)
{
	add_reading(profile, name, NULL, SERIES_LEVEL, whole_run(profile, value));
}

static void spend(struct profile *profile, const char *name, const char *subject, int64_t ms)
{
	add_reading(profile, name, subject, SERIES_AMOUNT, whole_run(profile, ms * NS_PER_MS));
}

/* For a program with one thread. */
static void stall(struct profile *profile, const char *reason, int64_t ms)
{
	spend(profile, "target.blocked-time", reason, ms);
	spend(profile, "target.stalled-time", reason, ms);
}

/* Times are in milliseconds. The machine has 4 CPUs. */
struct usage {
	int64_t user, kernel, queue, others, threads, elapsed;
};

static struct profile *run_with(struct usage usage)
{
	struct profile *profile = sketch_create();

	profile->executions.items[0] =
		(struct execution){(usage.elapsed ? usage.elapsed : 1000) * NS_PER_MS,
				   usage.user * NS_PER_MS, usage.kernel * NS_PER_MS, ENDING_EXITED};
	sketch_set_fact(profile, "machine", "{'cpus': 4}");
	sketch_set_fact(profile, "task", "{'command': ['./app', 'a b']}");
	spend(profile, "target.user-time", NULL, usage.user);
	spend(profile, "target.system-time", NULL, usage.kernel);
	spend(profile, "target.run-queue-time", NULL, usage.queue);
	spend(profile, "machine.user-time", NULL, usage.user + usage.others);
	spend(profile, "machine.system-time", NULL, usage.kernel);
	level(profile, "target.threads", usage.threads ? usage.threads : 1);
	return profile;
}
#define RUN(...) run_with((struct usage){__VA_ARGS__})

/* A millisecond each, from the start of the run. */
static void add_samples(struct profile *profile, unsigned count)
{
	struct execution whole = profile->executions.items[0];

	profile->executions.items[0].elapsed_ns = 0;
	sketch_add(profile, "main", count);
	profile->executions.items[0] = whole;
}

static json_t *summarize(const struct profile *profile)
{
	json_t *summary = NULL;
	double share = 0;

	assert_succeeds(query_summary(profile, &(struct summary_request){0}, &summary));

	const json_t *parts = json_at(summary, "triage.parts");

	for (size_t i = 0; i < json_array_size(parts); i++)
		share += json_get_number(json_array_get(parts, i), "share");
	assert_true(json_array_size(parts) == 0 || fabs(share - 1) < 1e-6);
	return summary;
}

/* Both consume the profile. */
static void assert_triage(struct profile *profile, const char *expected)
{
	AUTO_JSON json_t *summary = summarize(profile);
	const json_t *first = json_array_get(json_at(summary, "findings"), 0);
	const json_t *triage = json_at(summary, "triage");

	profile_destroy(profile);
	assert_json(summary, "triage", expected);
	assert_int_equal(json_get_bool(first, "verdict"), json_get_bool(triage, "verdict"));
	if (json_get_bool(first, "verdict"))
		assert_string_equal(json_get_text(first, "kind"), json_get_text(triage, "kind"));
}

static void assert_kind(struct profile *profile, const char *kind)
{
	AUTO_FREE char *expected = text_format("{'kind': '%s'}", kind);

	assert_triage(profile, expected);
}

static struct profile *waiting(const char *reason, int64_t ms)
{
	struct profile *profile = RUN(.user = 1000 - ms);

	stall(profile, reason, ms);
	return profile;
}

static void running_and_waiting_have_a_mixed_band_between_them(void **state UNUSED)
{
	assert_kind(waiting("disk", 340), "cpu-bound");
	assert_kind(waiting("disk", 360), "mixed");
	assert_kind(waiting("disk", 540), "mixed");
	assert_triage(waiting("disk", 560),
		      "{'kind': 'wait-bound', 'reason': 'disk', 'next': {'analysis': 'wait'},"
		      " 'parts': [{'name': 'user', 'ns': 440000000, 'source': 'measured'},"
		      "           {'name': 'disk', 'ns': 560000000, 'source': 'estimated'}]}");
	assert_kind(waiting("lock", 340), "cpu-bound");
	assert_triage(waiting("lock", 360), "{'kind': 'wait-bound', 'reason': 'lock'}");
	assert_triage(waiting("a reason of tomorrow", 900), "{'reason': 'other'}");
}

static void the_kernels_share_is_of_the_cpu_time(void **state UNUSED)
{
	struct profile *syncing = RUN(.user = 20, .kernel = 600);

	stall(syncing, "disk", 380);
	assert_triage(syncing, "{'kind': 'wait-bound', 'reason': 'disk'}");
	assert_kind(RUN(.user = 510, .kernel = 490), "cpu-bound");
	assert_triage(RUN(.user = 490, .kernel = 510), "{'kind': 'kernel-heavy', 'share': 0.51}");
}

static void only_others_starve_a_program(void **state UNUSED)
{
	assert_kind(RUN(.user = 710, .queue = 290, .others = 3290), "cpu-bound");
	assert_triage(
		RUN(.user = 690, .queue = 310, .others = 3310),
		"{'kind': 'cpu-starved', 'reason': 'run-queue', 'next': {'analysis': 'system'}}");
	assert_triage(RUN(.user = 4000, .queue = 12000, .threads = 16),
		      "{'kind': 'cpu-bound', 'share': 1}");
	assert_triage(RUN(.user = 2000, .queue = 14000, .others = 2000, .threads = 16),
		      "{'kind': 'cpu-starved', 'share': 0.5}");

	struct profile *recorded = RUN(.user = 2500, .queue = 1500, .others = 1500, .threads = 4);
	struct profile *pinned = RUN(.user = 1000, .queue = 7000, .others = 3000, .threads = 8);

	sketch_set_fact(recorded, "quality", "{'recorder_cpu_ns': 1500000000}");
	assert_kind(recorded, "cpu-bound");
	level(pinned, "target.cpus", 1);
	assert_kind(pinned, "cpu-bound");
}

static void throttling_and_steal_starve_it_too(void **state UNUSED)
{
	struct profile *throttled = RUN(.user = 1000, .queue = 7000, .threads = 8);
	struct profile *robbed = RUN(.user = 500);
	struct profile *asleep = waiting("sleep", 990);

	spend(throttled, "target.throttled-time", NULL, 3000);
	assert_triage(throttled, "{'kind': 'cpu-starved', 'reason': 'throttled', 'share': 0.75}");
	spend(robbed, "machine.steal-time", NULL, 500);
	assert_triage(robbed, "{'kind': 'cpu-starved', 'reason': 'stolen', 'share': 0.5}");
	/* Another program in its cgroup was throttled. */
	spend(asleep, "target.throttled-time", NULL, 3000);
	assert_kind(asleep, "wait-bound");
}

static struct profile *beside_one_busy_thread(const char *series, const char *reason)
{
	struct profile *profile = RUN(.user = 1000, .threads = 4);

	add_samples(profile, 1000);
	spend(profile, series, reason, 3000);
	return profile;
}

static void beside_a_busy_thread_only_some_waits_count(void **state UNUSED)
{
	static const char *const harmless[] = {"sleep", "network", "pipe", "condition", "child"};
	struct profile *saturated = RUN(.user = 3900, .threads = 16);

	for (size_t i = 0; i < ARRAY_LENGTH(harmless); i++) {
		assert_kind(beside_one_busy_thread("target.blocked-time", harmless[i]),
			    "cpu-bound");
		assert_kind(beside_one_busy_thread("target.idle-time", harmless[i]), "cpu-bound");
	}
	assert_triage(beside_one_busy_thread("target.blocked-time", "lock"),
		      "{'kind': 'wait-bound', 'reason': 'lock', 'share': 0.75}");
	assert_triage(beside_one_busy_thread("target.blocked-time", "disk"), "{'reason': 'disk'}");
	spend(saturated, "target.blocked-time", "lock", 12000);
	assert_kind(saturated, "cpu-bound");
}

static struct profile *ten_workers(const char *series, const char *reason)
{
	struct profile *profile = RUN(.user = 1000, .threads = 10);

	add_samples(profile, 1000);
	VECTOR_RESIZE(&profile->threads, 10);
	for (size_t i = 0; i < profile->samples.count; i++)
		profile->samples.items[i].thread = i % 10;
	spend(profile, series, reason, 9000);
	return profile;
}

static void workers_that_all_mostly_wait_are_held_up_by_it(void **state UNUSED)
{
	assert_triage(ten_workers("target.blocked-time", "network"),
		      "{'kind': 'wait-bound', 'reason': 'network'}");
	assert_triage(ten_workers("target.idle-time", "condition"),
		      "{'kind': 'cpu-bound', 'next': {'analysis': 'wait'}}");
	assert_triage(beside_one_busy_thread("target.idle-time", "condition"),
		      "{'next': {'analysis': 'counters'}}");

	struct profile *go = ten_workers("target.idle-time", "condition");

	go->functions.items[sketch_function(go, "main")].name =
		profile_intern(go, "runtime.goexit");
	assert_triage(go, "{'kind': 'cpu-bound', 'next': {'analysis': 'counters'}}");
}

static void a_sample_each_does_not_make_workers_busy(void **state UNUSED)
{
	struct profile *profile = RUN(.user = 10, .queue = 1000, .others = 3900, .threads = 10);

	add_samples(profile, 10);
	VECTOR_RESIZE(&profile->threads, 10);
	for (uint32_t i = 0; i < 10; i++)
		profile->samples.items[i].thread = i;
	spend(profile, "target.blocked-time", "sleep", 9000);
	assert_triage(profile, "{'kind': 'wait-bound', 'reason': 'sleep'}");
}

/* Beside a busy thread, with a figure for each quarter of the run. */
static json_t *summary_with_locks(const int64_t ms[4])
{
	AUTO(profile) struct profile *profile = RUN(.user = 1000, .threads = 10);
	const int64_t quarter_ns = NS_PER_S / 4;

	add_samples(profile, 1000);
	for (int64_t i = 0; i < 4; i++)
		add_reading(profile, "target.blocked-time", "lock", SERIES_AMOUNT,
			    (struct series_reading){0, 0, (i + 1) * quarter_ns, quarter_ns,
						    ms[i] * NS_PER_MS});
	return summarize(profile);
}

static void one_reading_of_locks_may_be_chance(void **state UNUSED)
{
	AUTO_JSON json_t *steady = summary_with_locks((int64_t[]){400, 500, 600, 500});
	AUTO_JSON json_t *chance = summary_with_locks((int64_t[]){0, 1980, 0, 20});

	assert_json(steady, "findings", "[{'reason': 'lock'}, {'kind': 'lock-contention'}]");
	assert_json(chance, "triage", "{'kind': 'mixed', 'next': {'analysis': 'wait'}}");
	assert_int_equal(json_array_size(json_at(chance, "findings")), 0);
}

static size_t findings_beside_sleep(unsigned copying_ms, int64_t sleep_ms)
{
	AUTO(profile) struct profile *profile =
		RUN(.user = copying_ms, .elapsed = copying_ms + sleep_ms);
	struct execution whole = profile->executions.items[0];

	sketch_add(profile, "main > memcpy", copying_ms);
	profile->executions.items[0] = whole;
	stall(profile, "sleep", sleep_ms);

	AUTO_JSON json_t *summary = summarize(profile);

	return json_array_size(json_at(summary, "findings")) - 1;
}

static void a_little_cpu_time_beside_long_waits_is_no_finding(void **state UNUSED)
{
	assert_int_equal(findings_beside_sleep(40, 960), 0);
	assert_int_equal(findings_beside_sleep(60, 940), 1);
	assert_int_equal(findings_beside_sleep(600, 60000), 1);
}

static void a_moment_of_many_waiters_counts_as_a_moment(void **state UNUSED)
{
	struct profile *profile = RUN(.user = 10000, .threads = 100, .elapsed = 10000);

	add_reading(profile, "target.blocked-time", "lock", SERIES_AMOUNT,
		    (struct series_reading){0, 0, NS_PER_S, NS_PER_S, 99 * NS_PER_S});
	assert_kind(profile, "cpu-bound");
}

static struct profile *at_its_limit(int64_t disk_ms, int64_t refaults)
{
	struct profile *profile = waiting("disk", disk_ms);

	amount(profile, "target.memory-limit-hits", 500);
	amount(profile, "target.read-bytes", 400LL * MIB);
	amount(profile, "target.refaults", refaults);
	return profile;
}

static struct profile *on_a_swapping_machine(int64_t swapped_bytes)
{
	struct profile *profile = waiting("disk", 800);

	amount(profile, "machine.swap-in-bytes", 100LL * MIB);
	amount(profile, "target.major-faults", 5000);
	level(profile, "target.swapped-bytes", swapped_bytes);
	return profile;
}

static void memory_is_short_if_paging_costs_time(void **state UNUSED)
{
	struct profile *killed = RUN(.user = 20, .elapsed = 20);

	assert_kind(at_its_limit(800, 100000), "memory-short");
	assert_kind(at_its_limit(800, 2000), "wait-bound");
	assert_kind(at_its_limit(260, 100000), "memory-short");
	assert_kind(at_its_limit(240, 100000), "cpu-bound");
	assert_kind(on_a_swapping_machine(MIB), "memory-short");
	assert_kind(on_a_swapping_machine(0), "wait-bound");
	assert_kind(waiting("memory", 300), "memory-short");
	amount(killed, "target.oom-kills", 1);
	killed->executions.items[0].ending = ENDING_SIGNALLED;
	killed->executions.items[0].status = SIGKILL;
	assert_kind(killed, "memory-short");
}

static void a_launched_program_does_not_wait_for_its_own_children(void **state UNUSED)
{
	assert_triage(waiting("child", 600),
		      "{'kind': 'mixed', 'parts': [{'name': 'user'}, {'name': 'unknown'}]}");
}

static void it_does_not_guess(void **state UNUSED)
{
	struct profile *old = sketch_create();
	struct profile *torn = RUN(.user = 1000);

	sketch_add(old, "main", 500);
	assert_triage(old, "{'kind': 'no-data', 'verdict': false, 'parts': [], 'next': null}");
	torn->executions.items[0].elapsed_ns *= 3;
	assert_kind(torn, "no-data");
	assert_kind(RUN(.user = 99, .elapsed = 99), "too-short");
	assert_kind(RUN(.user = 100, .elapsed = 100), "cpu-bound");
	assert_triage(RUN(.user = 300),
		      "{'verdict': false, 'title': 'No verdict',"
		      " 'parts': [{'name': 'user'}, {'name': 'unknown', 'ns': 700000000}]}");
}

static struct profile *whole_system(struct usage usage, int64_t iowait_ms)
{
	struct profile *profile = run_with(usage);

	sketch_set_fact(profile, "recording", "{'target': 'system'}");
	sketch_set_fact(profile, "task", "{'system': true}");
	spend(profile, "machine.iowait-time", NULL, iowait_ms);
	return profile;
}

static void a_system_is_judged_by_its_cpus(void **state UNUSED)
{
	assert_triage(whole_system((struct usage){.user = 3000}, 0),
		      "{'kind': 'cpu-bound', 'basis': 'cpus', 'total_ns': 4000000000}");
	assert_kind(whole_system((struct usage){.user = 1000, .kernel = 2000}, 0), "kernel-heavy");
	assert_triage(whole_system((struct usage){.user = 100}, 900), "{'reason': 'disk'}");
	assert_triage(whole_system((struct usage){.user = 1000}, 100),
		      "{'kind': 'idle', 'verdict': false, 'next': {'command':"
		      " 'perfboard record -o system.perfboard --analysis system --duration 10'}}");
}

static void a_cgroup_is_judged_like_a_program(void **state UNUSED)
{
	struct profile *profile = whole_system((struct usage){.user = 1000}, 0);

	sketch_set_fact(profile, "task", "{'cgroup': '/web'}");
	assert_triage(profile, "{'kind': 'cpu-bound', 'basis': 'elapsed'}");
}

static void add_thread(struct profile *profile, int64_t from_ms, int64_t to_ms, const char *reason)
{
	uint32_t thread = VECTOR_PUSH(&profile->threads, (struct thread){0});
	struct sample wait = profile->samples.items[0];

	VECTOR_PUSH(&profile->thread_times, (struct thread_time){thread, 0, NS_PER_S});
	wait.metric = 1;
	wait.thread = thread;
	wait.time_ns = from_ms * NS_PER_MS;
	wait.weight = (to_ms - from_ms) * NS_PER_MS;
	wait.labels = VECTOR_PUSH(&profile->label_sets,
				  (struct label_set){profile_intern(profile, REASON_LABEL),
						     profile_intern(profile, reason), NO_INDEX});
	VECTOR_PUSH(&profile->samples, wait);
}

static void a_wait_run_is_judged_by_its_samples(void **state UNUSED)
{
	struct profile *profile = RUN(.user = 250, .threads = 3);

	add_samples(profile, 250);
	sketch_add_metric(profile, WAIT_TIME_METRIC, "ns", 1, 1);
	stall(profile, "sleep", 750);
	add_thread(profile, 0, 1000, "child");
	add_thread(profile, 0, 1000, "pipe");
	add_thread(profile, 250, 1000, "disk");
	assert_triage(profile,
		      "{'reason': 'disk', 'link': {'view': 'waits'},"
		      " 'parts': [{'name': 'user'},"
		      "           {'name': 'disk', 'ns': 750000000, 'source': 'measured'}]}");
}

static void the_next_command_has_the_same_settings(void **state UNUSED)
{
	struct profile *profile = waiting("sleep", 900);
	struct profile *in_user_mode = RUN(.kernel = 1000);
	struct profile *without_rights = RUN(.kernel = 1000);

	sketch_set_fact(profile, "task", "{'pids': [7, 9], 'delay_s': 0.5, 'perf_maps': false}");
	assert_triage(profile, "{'next': {'command': 'perfboard record -o wait.perfboard"
			       " --analysis wait --pid 7,9 --delay 0.5'}}");
	sketch_set_fact(in_user_mode, "task", "{'command': ['app'], 'range': 'user'}");
	assert_triage(in_user_mode, "{'next': {'changes': {'analysis': 'hotspot', 'range': 'all'},"
				    " 'command': 'perfboard record -o hotspot.perfboard -- app'}}");
	sketch_set_fact(without_rights, "recording", "{'range': 'user'}");
	assert_triage(without_rights, "{'next': null, 'link': null}");
}

static void peaks_do_not_add_up_over_executions(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = RUN(.user = 1000);
	uint32_t name = profile_intern(profile, "peak-resident-bytes");

	VECTOR_PUSH(&profile->executions, profile->executions.items[0]);
	VECTOR_PUSH(&profile->counters, (struct counter){0, name, .value = 30});
	VECTOR_PUSH(&profile->counters, (struct counter){1, name, .value = 20});

	AUTO_JSON json_t *summary = summarize(profile);

	assert_json(summary, "counters", "[{'value': 30}]");
}

static json_t *chart(const struct profile *profile, struct series_request request)
{
	json_t *json = NULL;

	assert_succeeds(query_series(profile, &request, &json));
	return json;
}

static void series_have_rates_levels_and_gaps(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();
	const struct series_reading readings[] = {
		{0, 0, NS_PER_S, NS_PER_S, 10},
		{0, 0, 3 * NS_PER_S, NS_PER_S, 30},
		{0, 0, 2 * NS_PER_S, NS_PER_S, 999}, /* out of order */
		{0, 1, NS_PER_S, NS_PER_S, 50},
	};

	profile->executions.items[0].elapsed_ns = 3 * NS_PER_S;
	VECTOR_PUSH(&profile->executions, (struct execution){NS_PER_S});
	for (size_t i = 0; i < ARRAY_LENGTH(readings); i++) {
		add_reading(profile, "disk.bytes", "vda", SERIES_AMOUNT, readings[i]);
		add_reading(profile, "load", NULL, SERIES_LEVEL, readings[i]);
	}

	AUTO_JSON json_t *all = chart(profile, (struct series_request){0});
	AUTO_JSON json_t *coarse = chart(profile, (struct series_request){"disk.", NULL, 2});
	AUTO_JSON json_t *second = chart(profile, (struct series_request){"load,disk", "2"});

	assert_json(all, "series",
		    "[{'subject': 'vda', 'total': 90, 'mean': 30, 'values': [10, null, 30, 50]},"
		    " {'kind': 'level', 'total': null, 'peak': 50, 'values': [10, null, 30, 50]}]");
	assert_json(all, "execution_starts_ns", "[0, 3000000000]");
	assert_json(coarse, "series", "[{'values': [10, 40]}]");
	assert_json(second, "series", "[{'name': 'load', 'values': [50]}]");
	assert_fails(query_series(profile, &(struct series_request){.execution = "3"}, &all),
		     ERROR_NOT_FOUND, "no execution");
	assert_fails(query_series(profile, &(struct series_request){.buckets = 4001}, &all),
		     ERROR_INVALID, "too many");
}

static int64_t wild_value(uint64_t *seed)
{
	static const int64_t values[] = {INT64_MIN, -1, 0, 1, NS_PER_MS, NS_PER_S, INT64_MAX};

	return values[random_below(seed, ARRAY_LENGTH(values))];
}

static void any_values_are_survived(void **state UNUSED)
{
	for (uint64_t round = 1; round <= 300; round++) {
		uint64_t seed = round;
		AUTO(profile) struct profile *profile = at_its_limit(500, 100000);
		AUTO_JSON json_t *summary = NULL;

		add_samples(profile, 3);
		if (round % 2) {
			sketch_add_metric(profile, WAIT_TIME_METRIC, "ns", 1, 1);
			add_thread(profile, 0, 1, "lock");
			VECTOR_LAST(&profile->samples).weight = wild_value(&seed);
			VECTOR_LAST(&profile->samples).time_ns = wild_value(&seed);
			VECTOR_LAST(&profile->thread_times).from_ns = wild_value(&seed);
			VECTOR_LAST(&profile->thread_times).runnable_ns = wild_value(&seed);
		}
		if (round % 3 == 0)
			profile->executions.items[0] = (struct execution){
				wild_value(&seed), wild_value(&seed), wild_value(&seed), round % 2};
		VECTOR_EACH(reading, &profile->readings) {
			int64_t *fields[] = {&reading->time_ns, &reading->interval_ns,
					     &reading->value};

			*fields[random_below(&seed, 3)] = wild_value(&seed);
		}
		assert_succeeds(query_summary(profile, &(struct summary_request){0}, &summary));

		AUTO_JSON json_t *series = chart(profile, (struct series_request){0});
		AUTO_FREE char *text = json_dumps(json_at(summary, "triage"), 0);

		assert_null(strstr(text, "nan"));
		assert_null(strstr(text, "inf"));
		assert_in_range(json_array_size(json_at(series, "series.0.values")), 0, 200);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(running_and_waiting_have_a_mixed_band_between_them),
		cmocka_unit_test(the_kernels_share_is_of_the_cpu_time),
		cmocka_unit_test(only_others_starve_a_program),
		cmocka_unit_test(throttling_and_steal_starve_it_too),
		cmocka_unit_test(beside_a_busy_thread_only_some_waits_count),
		cmocka_unit_test(workers_that_all_mostly_wait_are_held_up_by_it),
		cmocka_unit_test(a_sample_each_does_not_make_workers_busy),
		cmocka_unit_test(one_reading_of_locks_may_be_chance),
		cmocka_unit_test(a_little_cpu_time_beside_long_waits_is_no_finding),
		cmocka_unit_test(a_moment_of_many_waiters_counts_as_a_moment),
		cmocka_unit_test(memory_is_short_if_paging_costs_time),
		cmocka_unit_test(a_launched_program_does_not_wait_for_its_own_children),
		cmocka_unit_test(it_does_not_guess),
		cmocka_unit_test(a_system_is_judged_by_its_cpus),
		cmocka_unit_test(a_cgroup_is_judged_like_a_program),
		cmocka_unit_test(a_wait_run_is_judged_by_its_samples),
		cmocka_unit_test(the_next_command_has_the_same_settings),
		cmocka_unit_test(peaks_do_not_add_up_over_executions),
		cmocka_unit_test(series_have_rates_levels_and_gaps),
		cmocka_unit_test(any_values_are_survived),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
