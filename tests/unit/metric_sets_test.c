/* Every built-in formula on known counts, and the choice of a set by the CPU. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/process/cpu_identity.h"
#include "core/base/file.h"
#include "core/base/name_list.h"
#include "core/metrics/definitions.h"
#include "core/metrics/metric_set.h"
#include "tests/unit/made_up_pmus.h"
#include "tests/unit/sketch.h"

#define SECONDS 2

/* One made-up program. Vendors' events differ from the generic ones, so a mix-up shows. */
#define COUNTS                                                                                     \
	"cycles 1000 instructions 2000 task-clock 500 context-switches 30 cpu-migrations 4 "       \
	"page-faults 50 major-faults 1 branches 400 branch-misses 20 "                             \
	"L1-dcache-loads 800 L1-dcache-load-misses 80 L1-dcache-stores 200 "                       \
	"L1-dcache-store-misses 50 "                                                               \
	"L1-icache-load-misses 6 L2-cache-loads 90 L2-cache-load-misses 27 L2-cache-stores 40 "    \
	"L2-cache-store-misses 8 LLC-loads 32 LLC-load-misses 12 LLC-stores 10 LLC-store-misses "  \
	"7 "                                                                                       \
	"dTLB-load-misses 16 dTLB-store-misses 3 iTLB-load-misses 2 stalled-cycles-frontend 110 "  \
	"stalled-cycles-backend 330 stalled-cycles-memory 250 pipeline-slots 8000 frontend-slots " \
	"1200 "                                                                                    \
	"backend-slots 1600 retired-slots 2200 issued-operations 2500 retired-operations 2100 "    \
	"mem_load_retired.l1_miss 64 mem_load_retired.l2_miss 20 mem_load_retired.l3_miss 5 "      \
	"cpu_clk_unhalted.one_thread_active 30 cpu_clk_unhalted.ref_xclk 30 "                      \
	"int_misc.recovery_cycles 15 int_misc.uop_dropping 200 topdown-fe-bound 10 "               \
	"topdown-bad-spec 20 topdown-be-bound 40 topdown-retiring 30 l1d_cache_rd 600 "            \
	"l1d_cache_refill_rd 30 dtlb_walk 4 itlb_walk 1 br_retired 360 br_mis_pred_retired 9 "     \
	"stall_slot 2800 "

#define GENERIC                                                                                    \
	"cycles 1000 instructions 2000 ipc 2 clock-speed 2 memory-access-share 0.5 "               \
	"l1d-load-miss-ratio 0.1 l1d-store-miss-ratio 0.25 l1d-load-mpki 40 l1i-mpki 3 "           \
	"l2-load-miss-ratio 0.3 l2-store-miss-ratio 0.2 llc-load-miss-ratio 0.375 "                \
	"llc-store-miss-ratio 0.7 llc-load-mpki 6 dtlb-load-miss-ratio 0.02 "                      \
	"dtlb-store-miss-ratio 0.015 dtlb-mpki 8 itlb-mpki 1 branch-miss-ratio 0.05 branch-mpki "  \
	"10 "                                                                                      \
	"branch-share 0.2 frontend-stalls 0.11 backend-stalls 0.33 memory-stalls 0.25 "            \
	"wasted-share 0.16 cpus-used 2.5e-7 context-switch-rate 15 migration-rate 2 "              \
	"page-fault-rate 25 major-fault-share 0.02 " TOP_DOWN(0.15, 0.375, 0.2, 0.275)

#define TOP_DOWN(front, bad, back, retiring)                                                       \
	"frontend-bound " #front " bad-speculation " #bad " backend-bound " #back                  \
	" retiring " #retiring " "

#define INTEL                                                                                      \
	"l1d-load-miss-ratio 0.08 l1d-load-mpki 32 llc-load-miss-ratio 0.25 llc-load-mpki 2.5 "
#define ZEN "memory-access-share 0.4 "
#define ARM "memory-access-share 0.4 l1d-load-miss-ratio 0.05 l1d-load-mpki 15 "
#define NEOVERSE                                                                                   \
	ARM "dtlb-load-miss-ratio 0.005 dtlb-mpki 2 itlb-mpki 0.5 branch-miss-ratio 0.025 "        \
	    "branch-mpki 4.5 branch-share 0.18 "

static const struct machine {
	const char *ids;
	const char *label;
	const char *values; /* where they are not the generic ones */
} machines[] = {
	{"GenuineIntel-6-5C", "Generic", ""},
	{"GenuineIntel-6-4F", "Intel Broadwell", INTEL TOP_DOWN(0.3, 0.09, 0.06, 0.55)},
	{"GenuineIntel-6-55", "Intel Skylake", INTEL TOP_DOWN(0.3, 0.09, 0.06, 0.55)},
	{"GenuineIntel-6-6A", "Intel Ice Lake", INTEL TOP_DOWN(0.125, 0.4, 0.2, 0.275)},
	{"GenuineIntel-6-8F", "Intel Sapphire Rapids", INTEL TOP_DOWN(0.125, 0.4, 0.2, 0.275)},
	{"GenuineIntel-6-B7", "Intel hybrid", "wasted-share 0.4 " TOP_DOWN(0.1, 0.2, 0.4, 0.3)},
	{"AuthenticAMD-23-01", "AMD Zen", ZEN},
	{"AuthenticAMD-23-31", "AMD Zen 2", ZEN},
	{"AuthenticAMD-25-01", "AMD Zen 3", ZEN},
	{"AuthenticAMD-25-11", "AMD Zen 4", ZEN TOP_DOWN(0.2, 0.0666667, 0.2666667, 0.35)},
	{"AuthenticAMD-26-02", "AMD Zen 5", ZEN TOP_DOWN(0.15, 0.05, 0.2, 0.2625)},
	{"arm-41-D0C", "Arm Neoverse", NEOVERSE},
	{"arm-41-D40", "Neoverse V1", NEOVERSE TOP_DOWN(0.07, 0.184, 0.2, 0.546)},
	{"arm-41-D4F", "Neoverse V2", NEOVERSE TOP_DOWN(0.13, 0.184, 0.14, 0.546)},
	{"arm-41-D49 arm-41-D49-r0p3", "Neoverse N2",
	 NEOVERSE TOP_DOWN(0.22, 0.1504, 0.26, 0.3696)},
	{"arm-41-D49 arm-41-D49-r0p0", "Neoverse N2",
	 NEOVERSE TOP_DOWN(0.02, 0.1824, 0.26, 0.5376)},
	{"arm-48-D01", "Kunpeng 920", ARM TOP_DOWN(0.3, 0.125, 0.075, 0.5)},
};

/* The number after the first such name in a list of names and numbers. */
static double look_up(const char *list, const char *name)
{
	AUTO_FREE char *padded = text_format(" %s", list);
	AUTO_FREE char *wanted = text_format(" %s ", name);
	const char *place = strstr(padded, wanted);

	if (!place)
		fail_msg("The test has no value for %s", name);
	return place ? strtod(place + strlen(wanted), NULL) : NAN;
}

static void load_set(const struct machine *machine, struct metric_set *set)
{
	AUTO(text_list) struct text_list ids = {0};
	AUTO_JSON json_t *fact = NULL;

	name_list_parse(machine->ids, &ids);
	assert_succeeds(metrics_define(&(struct metric_request){&ids, .wants_all = true}, &fact));
	metric_set_of_fact(set, fact);
}

static struct outcome evaluate(const struct formula *formula, double scale)
{
	struct outcome counts[FORMULA_EVENT_LIMIT] = {0};

	for (size_t i = 0; i < formula->events.count; i++)
		counts[i].value = scale * look_up(COUNTS, formula->events.items[i]);
	return formula_evaluate(formula, counts, scale * SECONDS);
}

static void every_formula_gives_its_known_value(void **state UNUSED)
{
	for (size_t i = 0; i < ARRAY_LENGTH(machines); i++) {
		AUTO(metric_set) struct metric_set set = {0};
		AUTO_FREE char *values = text_format("%s%s", machines[i].values, GENERIC);

		load_set(&machines[i], &set);

		const json_t *labels = json_object_get(set.fact, "sets");

		assert_string_equal(
			json_string_value(json_array_get(labels, json_array_size(labels) - 1)),
			machines[i].label);
		assert_int_equal(set.metrics.count, 34);
		VECTOR_EACH(metric, &set.metrics) {
			double value = evaluate(&metric->formula, 1).value;

			if (!(fabs(value / look_up(values, metric->name) - 1) < 1e-6))
				fail_msg("%s is %g on %s", metric->name, value, machines[i].ids);
		}
	}
}

static void no_formula_makes_a_number_of_zero_divisors(void **state UNUSED)
{
	for (size_t i = 0; i < ARRAY_LENGTH(machines); i++) {
		AUTO(metric_set) struct metric_set set = {0};

		load_set(&machines[i], &set);
		VECTOR_EACH(metric, &set.metrics) {
			struct outcome outcome = evaluate(&metric->formula, 0);

			if (strchr(metric->formula_text, '/'))
				assert_true(isnan(outcome.value) && outcome.note);
			else
				assert_true(outcome.value == 0);
		}
	}
}

static uint64_t config_on_zen4(struct event_catalog *catalog, const char *name)
{
	AUTO(metric_set) struct metric_set set = {0};
	AUTO(named_event) struct named_event event;

	load_set(&(struct machine){"AuthenticAMD-25-11"}, &set);
	assert_succeeds(named_event_resolve(
		catalog, json_get_text(metric_set_entry(&set, "events", name), "encoding"),
		&event));
	return event.encodings.items[0].attr.config;
}

static void a_sets_numbers_reach_the_pmu(void **state)
{
	struct event_catalog *catalog = made_up_catalog(state, MACHINE_AMD);
	AUTO(named_event) struct named_event event;
	AUTO(error) struct error *error = named_event_resolve(catalog, NO_ENCODING, &event);

	assert_int_equal(config_on_zen4(catalog, "L2-cache-load-misses"), 0x0864);
	assert_int_equal(config_on_zen4(catalog, "backend-slots"), 0x100001ea0);
	assert_int_equal(error->kind, ERROR_UNSUPPORTED);
}

static void assert_identity(const char *info, const char *expected)
{
	char path[] = "/tmp/perfboard-cpuinfo-XXXXXX";
	AUTO_FD int fd = mkstemp(path);
	AUTO(text_list) struct text_list ids = {0};

	assert_true(file_write_all(fd, info, strlen(info)));
	cpu_identity_read(path, &ids);
	unlink(path);
	assert_string_equal(ids.count ? VECTOR_LAST(&ids) : "none", expected);
}

static void a_cpu_is_known_unless_its_cores_differ(void **state UNUSED)
{
	assert_identity(
		"vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 143\nmodel name\t: X\n",
		"GenuineIntel-6-8F");
	assert_identity("CPU implementer\t: 0x41\nCPU variant\t: 0x0\nCPU part\t: 0xd49\nCPU "
			"revision\t: 2\n",
			"arm-41-D49-r0p2");
	assert_identity("CPU implementer\t: 0x41\nCPU part\t: 0xd05\n\nCPU part\t: 0xd0b\n",
			"none");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_formula_gives_its_known_value),
		cmocka_unit_test(no_formula_makes_a_number_of_zero_divisors),
		cmocka_unit_test_teardown(a_sets_numbers_reach_the_pmu, made_up_pmus_remove),
		cmocka_unit_test(a_cpu_is_known_unless_its_cores_differ),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
