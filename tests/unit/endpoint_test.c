#include "agent/remote/endpoint.h"

#include "agent/remote/http_client.h"
#include "tests/unit/unit.h"

#define DIGITS "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU"
#define PIN "sha256//" DIGITS "="

static void an_address_is_taken_as_people_paste_it(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{"https://perf.example:7373", "https://perf.example:7373/"},
		{"perf.example:7373", "https://perf.example:7373/"},
		{"  \"HTTPS://perf.example//\"\r", "https://perf.example/"},
		{"https://perf.example/#/nodes", "https://perf.example/"},
		{"perf.example#/run/1?from=http://other", "https://perf.example/"},
		{"https://perf.example/tools/perf/index.html?a=b",
		 "https://perf.example/tools/perf/"},
		{"https://perf.example/perf/api/v1/", "https://perf.example/perf/"},
		{"[fd00::1]:7373", "https://[fd00::1]:7373/"},
		{"localhost:7373/", "http://localhost:7373/"},
		{"127.0.0.2:7373", "http://127.0.0.2:7373/"},
		{"http://[::1]:7373", "http://[::1]:7373/"},
		{"unix:///run/perfboard/agents.sock", "unix:/run/perfboard/agents.sock"},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		AUTO(endpoint) struct endpoint endpoint = {0};
		AUTO(endpoint) struct endpoint again = {0};

		assert_succeeds(endpoint_parse(cases[i][0], NULL, "", &endpoint));
		assert_string_equal(endpoint.url, cases[i][1]);
		assert_succeeds(endpoint_parse(endpoint.url, NULL, NULL, &again));
		assert_string_equal(again.url, endpoint.url);
	}
}

static void an_address_that_is_unsafe_or_none_is_refused(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{"http://perf.example", "unencrypted"},
		{"http://localhost.example", "unencrypted"},
		{"http://127.0.0.1.example", "unencrypted"},
		{"http://127.0.0.1:80@perf.example", "user name"},
		{"http://[::1].example", "unencrypted"},
		{"ftp://perf.example", "not a server's address"},
		{"perf.example:port", "not a server's address"},
		{"perf.example:70000", "not a server's address"},
		{"perf example", "not a server's address"},
		{"https://", "not a server's address"},
		{"", "not a server's address"},
		{"unix:", "socket's path"},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		AUTO(endpoint) struct endpoint endpoint = {0};

		assert_fails(endpoint_parse(cases[i][0], NULL, NULL, &endpoint), ERROR_INVALID,
			     cases[i][1]);
	}
}

static void a_pin_is_made_whole_and_means_tls(void **state UNUSED)
{
	static const char *const pins[] = {PIN, (" '" PIN "'\n"), (DIGITS "="),
					   ("sha256//" DIGITS)};
	/* libcurl would take the first for a file, and the last for a choice of keys. */
	static const char *const others[] = {"/etc/key.pem", "sha256//47DEQ", PIN ";" PIN};

	for (size_t i = 0; i < ARRAY_LENGTH(pins); i++) {
		AUTO(endpoint) struct endpoint endpoint = {0};

		assert_succeeds(endpoint_parse("localhost:1", pins[i], NULL, &endpoint));
		assert_string_equal(endpoint.pin, PIN);
		assert_string_equal(endpoint.url, "https://localhost:1/");
	}
	for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
		assert_fails(endpoint_parse("localhost:1", others[i], NULL, &(struct endpoint){0}),
			     ERROR_INVALID, "not a certificate pin");
}

static void escaped_text_stays_one_value(void **state UNUSED)
{
	assert_owned_text(http_escape("a-b &/?#%\n\u00e9"), "a-b%20%26%2F%3F%23%25%0A%C3%A9");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_address_is_taken_as_people_paste_it),
		cmocka_unit_test(an_address_that_is_unsafe_or_none_is_refused),
		cmocka_unit_test(a_pin_is_made_whole_and_means_tls),
		cmocka_unit_test(escaped_text_stays_one_value),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
