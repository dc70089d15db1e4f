/* Additions to jansson. Every string that comes from outside enters JSON through json_text(). */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/base/text.h"

static inline void json_cleanup(json_t **value)
{
	json_decref(*value);
}
#define AUTO_JSON __attribute__((cleanup(json_cleanup)))

/* A string from any bytes, made valid UTF-8; null for NULL. */
json_t *json_text(const char *text);
json_t *json_text_bytes(const void *bytes, size_t size);
json_t *json_text_list(const struct text_list *list);

/* An integer if `value` is whole, null if it is not finite, else a real. */
json_t *json_quantity(double value);

void json_set_text(json_t *object, const char *key, const char *text);
void json_set_integer(json_t *object, const char *key, int64_t value);
void json_set_quantity(json_t *object, const char *key, double value);
void json_set_bool(json_t *object, const char *key, bool value);

/* A member that is absent or of another type reads as NULL, zero or false. */
const char *json_get_text(const json_t *object, const char *key);
int64_t json_get_integer(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);
bool json_get_bool(const json_t *object, const char *key);

/* {"kind", "message", "remedy", "field"}, and back. Neither consumes its argument. */
json_t *error_to_json(const struct error *error);
struct error *error_from_json(const json_t *json);
