#include "tests/unit/unit.h"

#include <string.h>

void assert_succeeds(struct error *error)
{
	if (error)
		fail_msg("Unexpected error: %s", error->message);
}

void assert_fails(struct error *error, enum error_kind kind, const char *message_part)
{
	if (!error) {
		fail_msg("Expected an error with \"%s\"", message_part);
		return;
	}
	if (!strstr(error->message, message_part))
		fail_msg("Expected \"%s\" in \"%s\"", message_part, error->message);
	assert_int_equal(error->kind, kind);
	error_destroy(error);
}

void assert_owned_text(char *actual, const char *expected)
{
	assert_string_equal(actual, expected);
	free(actual);
}

/* SplitMix64. */
uint64_t random_below(uint64_t *seed, uint64_t bound)
{
	uint64_t mixed = *seed += 0x9e3779b97f4a7c15U;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
	return (mixed ^ mixed >> 31) % bound;
}
