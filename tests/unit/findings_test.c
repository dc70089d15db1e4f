#include "core/base/memory.h"
#include "tests/unit/sketch.h"

#define IN_LIBC "|-|0|libc.so.6"

static json_t *findings_of(const struct profile *profile)
{
	AUTO_JSON json_t *report = NULL;
	json_t *findings = json_array();
	json_t *finding = NULL;
	size_t index = 0;

	assert_succeeds(query_report(profile, &(struct report_request){0}, &report));
	json_array_foreach(json_object_get(report, "findings"), index, finding) {
		if (!json_get_bool(finding, "verdict"))
			json_array_append(findings, finding);
	}
	return findings;
}

static void routines_are_known_by_their_names(void **state UNUSED)
{
	static const struct {
		const char *frame;
		const char *kind;
	} cases[] = {
		{"__GI___libc_malloc" IN_LIBC, "allocator-heavy"},
		{"free@plt", "allocator-heavy"},
		{"operator delete[]", "allocator-heavy"},
		{"je_arena_malloc_hard", "allocator-heavy"},
		{"libmimalloc.so.2+0x40|-|0|libmimalloc.so.2", "allocator-heavy"},
		{"tcmalloc::CentralFreeList::Populate", "allocator-heavy"},
		{"__rustc::__rdl_alloc", "allocator-heavy"},
		{"runtime.mallocgcSmallNoscan", "allocator-heavy"},
		{"__memmove_evex_unaligned_erms" IN_LIBC, "copy-heavy"},
		{"runtime.memmove", "copy-heavy"},
		{"__lll_lock_wait_private" IN_LIBC, "lock-contention"},
		{"std::sys::sync::mutex::futex::Mutex::lock_contended", "lock-contention"},
		{"getppid" IN_LIBC, "tiny-syscalls"},
		{"free_list_scan", NULL},
		{"mallocator", NULL},
		{"mi_write", NULL},
		{"memcpy_benchmark", NULL},
		{"__memset_avx2_unaligned_erms" IN_LIBC, NULL},
		{"pthread_mutex_lock" IN_LIBC, NULL},
		{"select", NULL},
		{"___", NULL},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		AUTO(profile) struct profile *profile = sketch_create();
		AUTO_FREE char *stack = text_format("main > work||7 > %s", cases[i].frame);

		sketch_add(profile, stack, 100);

		AUTO_JSON json_t *findings = findings_of(profile);
		const json_t *first = json_array_get(findings, 0);

		if (!text_equals(json_get_text(first, "kind"), cases[i].kind))
			fail_msg("%s gives %s", cases[i].frame, json_get_text(first, "kind"));
		if (first)
			assert_json(first, "", "{'function': 'work', 'line': 7, 'share': 1}");
	}
}

static void inlined_copies_of_a_line_are_one_site(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main||1 + add||5 + grow|/usr/include/c++/12/vector|9 > malloc", 30);
	sketch_add(profile, "main||2 + add||5 > malloc", 30);
	sketch_add(profile, "main||3 > malloc", 40);

	AUTO_JSON json_t *findings = findings_of(profile);

	assert_json(findings, "0", "{'function': 'add', 'line': 5}");
	assert_json_contains(findings, "0.evidence.1", "60% of it comes from add (app.c:5), 40%");
}

static void generated_code_without_names_is_no_place(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "[java]|-|0|[jit] > memcpy" IN_LIBC, 100);

	struct function *code = &profile->functions.items[sketch_function(profile, "[java]")];

	code->flags |= FUNCTION_UNNAMED;
	profile->modules.items[code->module].kind = MODULE_JIT;

	AUTO_JSON json_t *findings = findings_of(profile);

	assert_json(findings, "0", "{'kind': 'copy-heavy', 'function': null}");
	assert_json_contains(findings, "0.evidence.1", "--perf-maps");
}

static size_t count_for(unsigned copying, unsigned other, int64_t unsampled_ms)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_set_fact(profile, "recording", "{'range': 'user'}");
	profile->executions.items[0].system_ns = unsampled_ms * SKETCH_PERIOD_NS;
	sketch_add(profile, "main > memcpy", copying);
	sketch_add(profile, "main", other);

	AUTO_JSON json_t *findings = findings_of(profile);

	return json_array_size(findings);
}

static void a_share_must_be_large_and_sure(void **state UNUSED)
{
	assert_int_equal(count_for(260, 740, 0), 1);
	assert_int_equal(count_for(240, 760, 0), 0);
	assert_int_equal(count_for(26, 74, 0), 0);
	assert_int_equal(count_for(24, 0, 0), 0);
	assert_int_equal(count_for(100, 0, 900), 0);
}

static void findings_come_by_falling_share(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main > realloc > memcpy", 350);
	sketch_add(profile, "main > memcpy", 650);

	AUTO_JSON json_t *findings = findings_of(profile);

	assert_json(findings, "",
		    "[{'kind': 'copy-heavy', 'share': 0.65}, "
		    "{'kind': 'allocator-heavy', 'share': 0.35}]");
}

static void rules_survive_any_values(void **state UNUSED)
{
	static const int64_t odd[] = {INT64_MIN, -1, 0, 1, 1000000, INT64_MAX};
	size_t found = 0;

	for (uint64_t round = 0; round < 200; round++) {
		uint64_t seed = round;
		AUTO(profile) struct profile *profile = sketch_random(&seed);

		sketch_add(profile, "main > malloc > __lll_lock_wait", 200);
		sketch_add(profile, "main > read" IN_LIBC " > libc.so.6+0x10" IN_LIBC, 200);
		VECTOR_EACH(location, &profile->locations)
			location->flags = (uint32_t)random_below(&seed, 4);
		VECTOR_EACH(sample, &profile->samples) {
			sample->thread = (uint32_t)random_below(&seed, profile->threads.count);
			sample->time_ns = odd[random_below(&seed, ARRAY_LENGTH(odd))];
			if (random_below(&seed, 200) < round % 4)
				sample->weight = odd[random_below(&seed, ARRAY_LENGTH(odd))];
		}

		AUTO_JSON json_t *findings = findings_of(profile);

		for (size_t i = 0; i < json_array_size(findings); i++, found++) {
			const json_t *finding = json_array_get(findings, i);

			assert_non_null(json_get_text(finding, "text"));
			assert_in_range(100 * json_get_number(finding, "share"), 0, 100);
		}
	}
	assert_true(found > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(routines_are_known_by_their_names),
		cmocka_unit_test(inlined_copies_of_a_line_are_one_site),
		cmocka_unit_test(generated_code_without_names_is_no_place),
		cmocka_unit_test(a_share_must_be_large_and_sure),
		cmocka_unit_test(findings_come_by_falling_share),
		cmocka_unit_test(rules_survive_any_values),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
