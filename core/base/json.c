#include "core/base/json.h"

#include <math.h>
#include <string.h>

static const char *const error_kind_names[ERROR_KIND_COUNT] = {
	[ERROR_FAILED] = "failed",	     [ERROR_INVALID] = "invalid",
	[ERROR_NOT_FOUND] = "not-found",     [ERROR_UNAUTHENTICATED] = "unauthenticated",
	[ERROR_FORBIDDEN] = "forbidden",     [ERROR_CONFLICT] = "conflict",
	[ERROR_TOO_LARGE] = "too-large",     [ERROR_BUSY] = "busy",
	[ERROR_UNSUPPORTED] = "unsupported", [ERROR_CORRUPT] = "corrupt",
};

json_t *json_text_bytes(const void *bytes, size_t size)
{
	AUTO_FREE char *valid = text_to_utf8(bytes, size);

	return json_string_nocheck(valid);
}

json_t *json_text(const char *text)
{
	return text ? json_text_bytes(text, strlen(text)) : json_null();
}

json_t *json_text_list(const struct text_list *list)
{
	json_t *array = json_array();

	VECTOR_EACH(item, list)
		json_array_append_new(array, json_text(*item));
	return array;
}

json_t *json_quantity(double value)
{
	if (!isfinite(value))
		return json_null();
	if (value == trunc(value) && fabs(value) < 0x1p63)
		return json_integer((json_int_t)value);
	return json_real(value);
}

void json_set_text(json_t *object, const char *key, const char *text)
{
	json_object_set_new(object, key, json_text(text));
}

void json_set_integer(json_t *object, const char *key, int64_t value)
{
	json_object_set_new(object, key, json_integer(value));
}

void json_set_quantity(json_t *object, const char *key, double value)
{
	json_object_set_new(object, key, json_quantity(value));
}

void json_set_bool(json_t *object, const char *key, bool value)
{
	json_object_set_new(object, key, json_boolean(value));
}

const char *json_get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

int64_t json_get_integer(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

double json_get_number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

bool json_get_bool(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return json_is_true(value);
}

json_t *error_to_json(const struct error *error)
{
	json_t *json = json_object();

	json_set_text(json, "kind", error_kind_names[error->kind]);
	json_set_text(json, "message", error->message);
	json_set_text(json, "remedy", error->remedy);
	json_set_text(json, "field", error->field);
	return json;
}

struct error *error_from_json(const json_t *json)
{
	int kind = text_index(json_get_text(json, "kind"), error_kind_names, ERROR_KIND_COUNT);
	const char *message = json_get_text(json, "message");
	struct error *error = error_create(kind < 0 ? ERROR_FAILED : (enum error_kind)kind,
					   json_get_text(json, "remedy"), "%s",
					   message ? message : "An error without a message");

	return error_with_field(error, json_get_text(json, "field"));
}
