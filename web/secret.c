#include "web/secret.h"

#include <sodium.h>
#include <string.h>

#include "core/base/memory.h"

enum {
	SECRET_BYTES = 32
};

struct error *secrets_init(void)
{
	if (sodium_init() < 0)
		return error_create(ERROR_FAILED, "Check that /dev/urandom can be read.",
				    "Cannot start the cryptography library");
	return NULL;
}

static char *to_hex(const unsigned char bytes[SECRET_BYTES])
{
	size_t size = 2 * SECRET_BYTES + 1;

	return sodium_bin2hex(NEW_ARRAY(char, size), size, bytes, SECRET_BYTES);
}

char *secret_create(void)
{
	unsigned char bytes[SECRET_BYTES];

	randombytes_buf(bytes, sizeof(bytes));
	return to_hex(bytes);
}

char *digest_bytes(const char *purpose, const void *input, size_t size)
{
	unsigned char bytes[SECRET_BYTES];
	crypto_generichash_state state;

	crypto_generichash_init(&state, NULL, 0, sizeof(bytes));
	crypto_generichash_update(&state, (const unsigned char *)purpose, strlen(purpose) + 1);
	crypto_generichash_update(&state, input, size);
	crypto_generichash_final(&state, bytes, sizeof(bytes));
	return to_hex(bytes);
}

char *secret_digest(const char *purpose, const char *text)
{
	return digest_bytes(purpose, text, strlen(text));
}

bool secret_equals(const char *left, const char *right)
{
	return left && right && strlen(left) == strlen(right) &&
	       sodium_memcmp(left, right, strlen(left)) == 0;
}
