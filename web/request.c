#include "web/request.h"

#include <errno.h>
#include <inttypes.h>
#include <microhttpd.h>
#include <string.h>
#include <strings.h>

#define BODY_REMEDY "Send a JSON object, in UTF-8."

void request_deinit(struct request *request)
{
	free(request->arrival.client_address);
	base_url_deinit(&request->arrival.url);
	buffer_deinit(&request->body);
	if (request->reserved_bytes)
		request->server->large_body_bytes -= request->reserved_bytes;
	user_deinit(&request->user);
	credential_deinit(&request->credential);
	task_deinit(&request->task);
	project_deinit(&request->project);
	task_template_deinit(&request->saved_template);
	text_replace(&request->cookie_to_set, NULL);
	text_replace(&request->subject, NULL);
	download_deinit(&request->download);
	if (!request->upload_path)
		return;
	fd_close(&request->upload_fd);
	unlink(request->upload_path);
	text_replace(&request->upload_path, NULL);
}

void request_set_subject(struct request *request, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_replace(&request->subject, text_vformat(format, arguments));
	va_end(arguments);
}

void request_reply_with_file(struct request *request, int fd, const char *content_type,
			     const char *file_name)
{
	request->download = (struct download){content_type, text_copy(file_name), fd};
}

const char *request_header(const struct request *request, const char *name)
{
	return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *request_cookie(const struct request *request, const char *name)
{
	return MHD_lookup_connection_value(request->connection, MHD_COOKIE_KIND, name);
}

const char *request_bearer_token(const struct request *request)
{
	static const char scheme[] = "Bearer ";
	const char *header = request_header(request, "Authorization");

	if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
		return NULL;
	return header + strlen(scheme);
}

const char *request_parameter(const struct request *request, const char *name)
{
	const char *value =
		MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);

	return value && value[strspn(value, " ")] ? value : NULL;
}

struct parameter_search {
	const char *name;
	struct text_list *values;
};

static enum MHD_Result collect_parameter(void *context, enum MHD_ValueKind kind, const char *name,
					 const char *value)
{
	const struct parameter_search *search = context;

	(void)kind;
	if (value && text_equals(name, search->name))
		text_list_add(search->values, value);
	return MHD_YES;
}

void request_parameters(const struct request *request, const char *name, struct text_list *out)
{
	MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, collect_parameter,
				  &(struct parameter_search){name, out});
}

bool parse_whole_number(const char *text, int64_t *out)
{
	if (!text[0] || text[strspn(text, "0123456789")])
		return false;
	errno = 0;
	*out = strtoll(text, NULL, 10);
	return errno == 0;
}

static struct error *about_number(const char *name, int64_t maximum, struct error *error)
{
	if (maximum == INT64_MAX)
		error_with_remedy(error, "Give a whole number.");
	else
		error_with_remedy(error, "Give a whole number of up to %" PRId64 ".", maximum);
	return error_with_field(error, name);
}

struct error *request_number(const struct request *request, const char *name, int64_t maximum,
			     int64_t *value)
{
	const char *text = request_parameter(request, name);

	if (!text || (parse_whole_number(text, value) && *value <= maximum))
		return NULL;
	return about_number(name, maximum,
			    error_create(ERROR_INVALID, NULL,
					 "The parameter %s cannot be \"%.80s\"", name, text));
}

struct error *request_required_number(const struct request *request, const char *name,
				      int64_t maximum, int64_t *value)
{
	if (request_parameter(request, name))
		return request_number(request, name, maximum, value);
	return about_number(name, maximum,
			    error_create(ERROR_INVALID, NULL, "The parameter %s is missing", name));
}

struct error *request_json(const struct request *request, json_t **out)
{
	const char *text = buffer_text(&request->body);
	size_t skipped = text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	json_error_t failure;

	if (request->body.size == skipped)
		return error_create(ERROR_INVALID, BODY_REMEDY, "The request has no body");

	AUTO_JSON json_t *json =
		json_loadb(text + skipped, request->body.size - skipped, JSON_DECODE_ANY, &failure);

	if (!json && json_error_code(&failure) == json_error_null_character)
		return error_create(ERROR_INVALID, "Remove it.", "The body holds a NUL character");
	if (!json)
		return error_create(ERROR_INVALID, BODY_REMEDY,
				    "The body is not JSON: %s, at line %d, column %d", failure.text,
				    failure.line, failure.column);
	if (!json_is_object(json))
		return error_create(ERROR_INVALID, BODY_REMEDY, "The body is not a JSON object");
	*out = TAKE(json);
	return NULL;
}
