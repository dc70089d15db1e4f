#include "core/base/buffer.h"
#include "tests/unit/made_up_pmus.h"
#include "tests/unit/unit.h"

/* `expected` is the name, and then TYPE:CONFIG for each encoding. */
static void assert_resolves(struct event_catalog *catalog, const char *text, const char *expected)
{
	AUTO(named_event) struct named_event event;
	struct buffer actual = {0};

	assert_succeeds(named_event_resolve(catalog, text, &event));
	buffer_append_text(&actual, event.name);
	VECTOR_EACH(encoding, &event.encodings) {
		buffer_format(&actual, " %u:%llx", encoding->attr.type, encoding->attr.config);
		if (encoding->attr.config1)
			buffer_format(&actual, "+%llx", encoding->attr.config1);
		if (event_encoding_needs_slots(encoding))
			buffer_append_text(&actual, "(slots)");
	}
	assert_owned_text(buffer_take(&actual), expected);
}

static void assert_refused(struct event_catalog *catalog, const char *text, enum error_kind kind,
			   const char *part)
{
	AUTO(named_event) struct named_event event;

	assert_fails(named_event_resolve(catalog, text, &event), kind, part);
	assert_int_equal(event.encodings.count, 0);
}

static void generic_names_and_aliases_get_their_usual_spelling(void **state)
{
	struct event_catalog *catalog = made_up_catalog(state, MACHINE_AMD);

	assert_resolves(catalog, " CPU-Cycles ", "cycles 0:0");
	assert_resolves(catalog, "branch-instructions:k:u", "branches:uk 0:4");
	assert_resolves(catalog, "cs", "context-switches 1:3");
	assert_resolves(catalog, "l1d-load-miss", "L1-dcache-load-misses 3:10000");
	assert_resolves(catalog, "llc-stores:pp", "LLC-stores:pp 3:102");
	assert_resolves(catalog, "iTLB-load-misses", "iTLB-load-misses 3:10004");
	assert_resolves(catalog, "branch-misses", "branch-misses 0:5");
	assert_resolves(catalog, "r1a8:u", "r1a8:u 4:1a8");
	assert_refused(catalog, "iTLB-stores", ERROR_INVALID, "no event");
}

static void terms_go_to_the_bits_that_sysfs_names(void **state)
{
	struct event_catalog *catalog = made_up_catalog(state, MACHINE_AMD);

	assert_resolves(catalog, "cpu/event=0x1a0,umask=1/k",
			"cpu/event=0x1a0,umask=1/k 4:1000001a0");
	assert_resolves(catalog, "cpu/config=0x76/:u", "cpu/config=0x76/u 4:76");
	assert_refused(catalog, "cpu/umask=256/", ERROR_INVALID, "does not fit its 8 bits");
	assert_refused(catalog, "cpu/event=x/", ERROR_INVALID, "has the value");
	assert_refused(catalog, "cpu/evnt=1/", ERROR_INVALID, "no event or term");
	assert_refused(catalog, "cpu/event=1", ERROR_INVALID, "not of the form");
	assert_refused(catalog, "cpu_atom/event=1/", ERROR_UNSUPPORTED, "no PMU");
}

static void a_hybrid_cpu_gets_an_encoding_for_each_type_of_core(void **state)
{
	struct event_catalog *catalog = made_up_catalog(state, MACHINE_INTEL_HYBRID);
	AUTO(named_event) struct named_event event;

	assert_resolves(catalog, "instructions", "instructions 0:a00000001 0:400000001");
	assert_resolves(catalog, "cpu_atom/cycles/", "cpu_atom/cycles/ 0:a00000000");
	assert_resolves(catalog, "r3c", "r3c 10:3c 4:3c");
	assert_resolves(catalog, "Topdown-Retiring", "topdown-retiring 10:c2 4:8000(slots)");
	assert_resolves(catalog, "cpu/mem-loads,ldlat=30,edge/",
			"cpu/mem-loads,ldlat=30,edge/ 4:401cd+1e");
	assert_succeeds(named_event_resolve(catalog, "slots", &event));
	assert_int_equal(named_event_on_cpu(&event, 3)->attr.config, SLOTS_CONFIG);
	assert_null(named_event_on_cpu(&event, 4));
}

static void an_uncore_event_is_on_every_box_and_has_a_unit(void **state)
{
	struct event_catalog *catalog = made_up_catalog(state, MACHINE_INTEL_HYBRID);
	AUTO(named_event) struct named_event event;

	assert_resolves(catalog, "uncore_imc/data_read/", "uncore_imc/data_read/ 20:22 21:22");
	assert_succeeds(named_event_resolve(catalog, "data_read", &event));
	assert_string_equal(event.unit, "MiB");
	assert_true(event.encodings.items[1].scale == 64.0 / (1 << 20));
	assert_false(named_event_attr(&event, event.encodings.items, RANGE_USER).exclude_kernel);
}

static void the_pmu_cpu_stands_for_those_of_arm(void **state)
{
	struct event_catalog *catalog = made_up_catalog(state, MACHINE_BIG_LITTLE);

	assert_resolves(catalog, "cpu/event=0x4005/", "cpu/event=0x4005/ 8:4005 9:4005");
	assert_resolves(catalog, "L1D_CACHE_REFILL", "l1d_cache_refill 8:3 9:3");
	assert_resolves(catalog, "inst_spec", "inst_spec 9:1b");
}

static void what_a_machine_lacks_is_not_a_wrong_name(void **state)
{
	struct event_catalog *catalog = made_up_catalog(state, MACHINE_WITHOUT_PMU);
	AUTO(named_event) struct named_event event;
	AUTO(error) struct error *error = named_event_resolve(catalog, "cache-mises", &event);

	assert_int_equal(error->kind, ERROR_INVALID);
	assert_true(text_starts_with(error->remedy, "Did you mean cache-misses"));
	assert_refused(catalog, "cycles", ERROR_UNSUPPORTED, "no hardware counters");
	assert_refused(catalog, "cpu/event=1/", ERROR_UNSUPPORTED, "no hardware counters");
	assert_refused(catalog, "uprobe/config1=1/", ERROR_UNSUPPORTED, "no PMU");
	assert_resolves(catalog, "tsc", "tsc 9:0");
}

static void modifiers_overrule_the_range_of_the_task(void **state)
{
	struct event_catalog *catalog = made_up_catalog(state, MACHINE_WITHOUT_PMU);
	AUTO(named_event) struct named_event faults;
	AUTO(named_event) struct named_event switches;

	assert_succeeds(named_event_resolve(catalog, "faults:k", &faults));
	assert_succeeds(named_event_resolve(catalog, "cs", &switches));

	struct perf_event_attr attr = named_event_attr(&faults, faults.encodings.items, RANGE_USER);

	assert_true(attr.exclude_user && !attr.exclude_kernel);
	assert_fails(named_event_probe(&switches, RANGE_USER), ERROR_UNSUPPORTED, "in the kernel");
}

static void the_names_of_a_vendor_come_from_libpfm(void **state)
{
#ifdef __x86_64__
	struct event_catalog *catalog = made_up_catalog(state, MACHINE_AMD);

	assert_resolves(catalog, "cycles", "cycles 0:0");
	assert_null(catalog->vendor);
	assert_resolves(catalog, "mem_load_retired.l1_miss:u", "mem_load_retired.l1_miss:u 4:8d1");
	assert_refused(catalog, "mem_load_retired.l9_miss", ERROR_INVALID, "libpfm4");
#else
	made_up_catalog(state, MACHINE_AMD);
	print_message("libpfm4 has the tables of its own architecture only\n");
	skip();
#endif
}

#define TEST(name) cmocka_unit_test_teardown(name, made_up_pmus_remove)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(generic_names_and_aliases_get_their_usual_spelling),
		TEST(terms_go_to_the_bits_that_sysfs_names),
		TEST(a_hybrid_cpu_gets_an_encoding_for_each_type_of_core),
		TEST(an_uncore_event_is_on_every_box_and_has_a_unit),
		TEST(the_pmu_cpu_stands_for_those_of_arm),
		TEST(what_a_machine_lacks_is_not_a_wrong_name),
		TEST(modifiers_overrule_the_range_of_the_task),
		TEST(the_names_of_a_vendor_come_from_libpfm),
	};

	/* Skylake's tables, whatever this CPU is. */
	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
