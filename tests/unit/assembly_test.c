#include "core/query/assembly/assembly.h"

#include "core/base/memory.h"
#include "tests/unit/sketch.h"

enum {
	BASE = 0x1000
};

static const uint8_t loop_code[] = {
	0x31, 0xc0,		      /*  0: xor eax, eax */
	0x48, 0xf7, 0xf7,	      /*  2: div rdi */
	0xe8, 0x00, 0x01, 0x00, 0x00, /*  5: call 0x110a */
	0x75, 0xf6,		      /* 10: jne 2 */
	0xe8, 0x00, 0x02, 0x00, 0x00, /* 12: call 0x1211 */
	0xeb, 0xed,		      /* 17: jmp 0 */
};

/* Gives the location of a line of work() its addresses. */
static void place(struct profile *profile, uint32_t line, uint64_t offset, bool is_return)
{
	VECTOR_EACH(location, &profile->locations) {
		if (profile->frames.items[location->frame].line != line)
			continue;
		location->address = BASE + offset;
		location->credited_address = BASE + offset - is_return;
		location->flags = is_return ? 0 : LOCATION_HAS_SKID;
	}
}

static struct profile *sketch_loop(const char *arch)
{
	struct profile *profile = sketch_create();

	sketch_add(profile, "work||10", 6);
	sketch_add(profile, "work||11", 1);
	sketch_add(profile, "work||12 > work||12 > leaf", 3);
	place(profile, 10, 5, false);
	place(profile, 11, 2, false);
	place(profile, 12, 10, true);
	profile->modules.items[0].arch = profile_intern(profile, arch);
	VECTOR_PUSH(
		&profile->code,
		(struct code_range){
			0, BASE, {memory_copy(loop_code, sizeof(loop_code)), sizeof(loop_code)}});
	sketch_set_fact(profile, "recording", "{}");
	return profile;
}

static json_t *assembly_of(const struct profile *profile, const char *name)
{
	json_t *json = NULL;

	assert_succeeds(query_assembly(
		profile, &(struct assembly_request){.function = sketch_function(profile, name)},
		&json));
	return json;
}

static void skid_is_corrected_and_calls_count_once(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_loop("x86_64");
	AUTO_JSON json_t *json = assembly_of(profile, "work");

	/* Six samples move back to the division, and the one at a jump target stays. */
	assert_json(json, "instructions.0", "{'self': 0}");
	assert_json(json, "instructions.1",
		    "{'address': '0x1002', 'text': 'div rdi', 'self': 7000000}");
	assert_json(json, "instructions.2", "{'flow': 'call', 'self': 0, 'total': 3000000}");
	assert_json(json, "instructions.3", "{'total': 0, 'target': {'index': 1}}");
	assert_json(json, "blocks.1",
		    "{'first': 1, 'count': 3, 'self': 7000000, 'total': 10000000}");
	assert_json(json, "loops.1", "{'depth': 2, 'parent': 0, 'total': 10000000}");
	assert_json(json, "problems.0.kind", "'code-notes-not-kept'");
}

static void no_loop_passes_through_a_call_that_never_returns(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_loop("x86_64");

	VECTOR_PUSH(&profile->code_labels,
		    (struct code_label){0, profile_intern(profile, "abort@plt"), 0x1211});

	AUTO_JSON json_t *json = assembly_of(profile, "work");

	assert_json(json, "instructions.4.target.name", "'abort@plt'");
	assert_int_equal(json_array_size(json_at(json, "loops")), 1);
}

static void assert_absent(const struct profile *profile, const char *name, const char *kind)
{
	AUTO_JSON json_t *json = assembly_of(profile, name);

	assert_json(json, "instruction_count", "0");
	assert_json_contains(json, "problems.0.kind", kind);
	assert_true(json_equal(json_at(json, "self_without_code"), json_at(json, "function.self")));
}

static void absent_code_is_explained(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_loop("x86_64");
	AUTO(profile) struct profile *foreign = sketch_loop("riscv64");

	sketch_add(profile, "schedule|-||[kernel]", 1);
	sketch_add(profile, "script|-||node", 1);
	sketch_add(profile, "old|-||lib32.so", 1);
	profile->modules.items[2].kind = MODULE_JIT;
	assert_absent(profile, "leaf", "code-not-kept");
	assert_absent(profile, "schedule", "kernel-code");
	assert_absent(profile, "script", "generated-code");
	assert_absent(profile, "old", "unreadable-code");
	assert_absent(foreign, "work", "unknown-architecture");
	json_object_del(profile->facts, "recording");
	assert_absent(profile, "leaf", "imported-code");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(skid_is_corrected_and_calls_count_once),
		cmocka_unit_test(no_loop_passes_through_a_call_that_never_returns),
		cmocka_unit_test(absent_code_is_explained),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
