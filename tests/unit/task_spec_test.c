#include "core/profile/task_spec.h"

#include <string.h>

#include "core/base/words.h"
#include "core/profile/environment.h"
#include "core/profile/task_options.h"
#include "tests/unit/sketch.h"

static struct error *parse(const char *text, struct task_spec *spec)
{
	AUTO_JSON json_t *json = json_loads(text, 0, NULL);

	assert_non_null(json);
	return task_spec_from_json(json, spec);
}

static void assert_typed(const char *field, const char *typed, const char *expected)
{
	const struct task_option *option = task_option_by_field(field);
	AUTO(task_spec) struct task_spec spec = {0};

	task_spec_init(&spec);
	assert_succeeds(task_option_set_text(option, typed, &spec));

	AUTO_JSON json_t *value = task_option_get_json(option, &spec);

	assert_json(value, "", expected);
}

static void assert_refused(const char *field, const char *value, const char *message_part)
{
	AUTO_FREE char *text = text_format("{\"%s\": %s}", field, value);
	AUTO(task_spec) struct task_spec spec = {0};
	struct error *error = parse(text, &spec);

	assert_non_null(error);
	assert_string_equal(error->field, field);
	assert_non_null(error->remedy);
	assert_fails(error, ERROR_INVALID, message_part);
}

static void only_the_command_is_required(void **state UNUSED)
{
	AUTO(task_spec) struct task_spec spec = {0};

	assert_succeeds(
		parse("{\"command\": [\"/opt/app\"], \"range\": null, \"name\": \" \"}", &spec));
	assert_true(spec.frequency_hz == 999 && spec.duration_s == 0);
	assert_int_equal(spec.call_stack, CALL_STACK_DWARF);
	assert_int_equal(spec.range, RANGE_ALL);
	assert_owned_text(task_spec_title(&spec), "app");
}

static void options_are_read_as_people_type_them(void **state UNUSED)
{
	assert_typed("duration_s", " 2 min ", "120");
	assert_typed("duration_s", "500ms", "0.5");
	assert_typed("duration_s", "３０", "30");
	assert_typed("frequency_hz", "1.1 kHz", "1100");
	assert_typed("frequency_hz", "", "999");
	assert_typed("call_stack", " FP\r\n", "'fp'");
	assert_typed("source_dir", "\"~/my src/\" ", "'~/my src'");
	assert_typed("command", " '/opt/my app' ", "['/opt/my app']");
}

static void names_are_divided_outside_slashes(void **state UNUSED)
{
	assert_typed("event", " cycles, 'page-faults'\r\ncycles,,", "['cycles', 'page-faults']");
	assert_typed("event", "cpu/event=0x24,umask=1/u,r11",
		     "['cpu/event=0x24,umask=1/u', 'r11']");
	assert_typed("event", "a/b,c", "['a/b', 'c']");
	assert_refused("event", "[\"cycles\", 3]", "item 2 is not a string");
}

static void bad_options_name_their_field(void **state UNUSED)
{
	assert_refused("command", "[]", "No application");
	assert_refused("command", "[\"a\", 1]", "Word 2");
	assert_refused("duration_s", "-1", "cannot be -1");
	assert_refused("duration_s", "\"1,5\"", "cannot be \"1,5\"");
	assert_refused("duration_s", "true", "wrong JSON type");
	assert_refused("frequency_hz", "99.5", "cannot be 99.5");
	assert_refused("frequency_hz", "100001", "cannot be 100001");
	assert_refused("range", "\"both\"", "cannot be \"both\"");
	assert_refused("arguments", "\"it's\"", "never closed");
	assert_refused("environment", "{\"A\": 1}", "not a string");
	assert_refused("environment", "\"\\n\\nA=1\\nsecret\"", "Line 4 of");
	assert_refused("durations", "1", "no field");

	AUTO_FREE char *long_name = text_format("\"x%400sx\"", "");

	assert_refused("name", long_name, "longer than 400 bytes");
}

static void the_environment_reads_like_a_dotenv_file(void **state UNUSED)
{
	AUTO(text_list) struct text_list environment = {0};

	assert_succeeds(environment_add_lines(
		&environment,
		"\ufeff# note\r\nexport A = \"x y\"\r\n\r\nAB=1\nAB=a=b\nC=\nD='p' 'q'"));
	assert_int_equal(environment.count, 4);
	assert_string_equal(environment_get(&environment, "A"), "x y");
	assert_string_equal(environment_get(&environment, "AB"), "a=b");
	assert_string_equal(environment_get(&environment, "C"), "");
	assert_string_equal(environment_get(&environment, "D"), "'p' 'q'");
	assert_null(environment_get(&environment, "B"));
}

static void a_spec_survives_json_and_can_hide_its_secrets(void **state UNUSED)
{
	AUTO(task_spec) struct task_spec spec = {0};
	AUTO(task_spec) struct task_spec copy = {0};
	AUTO(text_list) struct text_list argv = {0};

	assert_succeeds(parse("{\"command\": [\"app\", \" \"], \"arguments\": \"~/in 'a b'\","
			      " \"environment\": {\"KEY\": \" hunter2\\n\"}, \"delay_s\": 0.25}",
			      &spec));

	AUTO_JSON json_t *whole = task_spec_to_json(&spec, SPEC_WHOLE);
	AUTO_JSON json_t *shared = task_spec_to_json(&spec, SPEC_WITHOUT_SECRETS);
	AUTO_FREE char *shared_text = json_dumps(shared, 0);

	assert_succeeds(task_spec_from_json(whole, &copy));
	task_spec_argv(&copy, "/home/u", &argv);
	assert_owned_text(words_join(&argv), "app ' ' /home/u/in 'a b'");
	assert_string_equal(environment_get(&copy.environment, "KEY"), " hunter2\n");
	assert_true(copy.delay_s == 0.25);
	assert_json(shared, "environment_names", "['KEY']");
	assert_null(strstr(shared_text, "hunter2"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_command_is_required),
		cmocka_unit_test(options_are_read_as_people_type_them),
		cmocka_unit_test(names_are_divided_outside_slashes),
		cmocka_unit_test(bad_options_name_their_field),
		cmocka_unit_test(the_environment_reads_like_a_dotenv_file),
		cmocka_unit_test(a_spec_survives_json_and_can_hide_its_secrets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
