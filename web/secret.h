/* Random secrets and their digests, as hexadecimal text that the caller frees. */
#pragma once

#include <stdbool.h>

#include "core/base/error.h"

/* Must succeed before anything here, or any password, is used. */
struct error *secrets_init(void);

/* 256 random bits. */
char *secret_create(void);

/* A one-way digest. Those of one text for different purposes are unrelated. */
char *secret_digest(const char *purpose, const char *text);
char *digest_bytes(const char *purpose, const void *input, size_t size);

/* Takes a time that does not depend on where they differ. NULL equals nothing. */
bool secret_equals(const char *left, const char *right);
