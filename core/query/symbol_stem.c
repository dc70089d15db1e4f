#include "core/query/symbol_stem.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"

/* Rust's older symbols end in "::h" and sixteen hexadecimal digits, which other tools keep. */
static size_t length_without_hash(const char *name, size_t length)
{
	const size_t digits = 16;
	const size_t size = strlen("::h") + digits;

	if (length > size && text_starts_with(name + length - size, "::h") &&
	    strspn(name + length - digits, "0123456789abcdef") == digits)
		return length - size;
	return length;
}

static size_t length_without_clones(const char *name)
{
	static const char *const numbered[] = {".isra.",   ".part.",	   ".constprop.",
					       ".cold.",   ".lto_priv.",   ".llvm.",
					       ".__uniq.", ".specialized."};
	const char *clone = strstr(name, " [clone .");
	size_t length = clone ? (size_t)(clone - name) : strlen(name);

	for (size_t at = 1; at < length; at++) {
		if (name[at] != '.')
			continue;
		if (text_equals(name + at, ".cold") || text_equals(name + at, ".localalias"))
			return at;
		for (size_t i = 0; i < ARRAY_LENGTH(numbered); i++) {
			if (text_starts_with(name + at, numbered[i]) &&
			    isdigit((unsigned char)name[at + strlen(numbered[i])]))
				return at;
		}
	}
	return length;
}

size_t symbol_stem_length(const char *name)
{
	return length_without_hash(name, length_without_clones(name));
}

bool symbol_is_clone(const char *name)
{
	return name[length_without_clones(name)] != '\0';
}

const char *symbol_static_number(const char *name)
{
	static const char *const markers[] = {".lto_priv.", ".llvm.", ".__uniq."};

	for (size_t i = 0; i < ARRAY_LENGTH(markers); i++) {
		const char *marker = strstr(name, markers[i]);

		if (marker)
			return marker + strlen(markers[i]);
	}
	return NULL;
}
