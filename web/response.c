#include "web/response.h"

#include <microhttpd.h>
#include <string.h>

#include "core/base/embedded.h"
#include "tasks/log.h"
#include "web/secret.h"

extern const struct embedded_file web_assets[];

static const char *const security_headers[][2] = {
	{"Content-Security-Policy",
	 "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
	 "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; "
	 "frame-ancestors 'none'"},
	{"X-Content-Type-Options", "nosniff"},
	{"X-Frame-Options", "DENY"},
	{"Referrer-Policy", "same-origin"},
	{"Cross-Origin-Opener-Policy", "same-origin"},
	{"Cross-Origin-Resource-Policy", "same-origin"},
};

static const char *const content_types[][2] = {
	{".html", "text/html; charset=utf-8"},
	{".js", "text/javascript; charset=utf-8"},
	{".css", "text/css; charset=utf-8"},
	{".svg", "image/svg+xml"},
};

static const unsigned error_statuses[ERROR_KIND_COUNT] = {
	[ERROR_FAILED] = 500,	       [ERROR_INVALID] = 400,	[ERROR_NOT_FOUND] = 404,
	[ERROR_UNAUTHENTICATED] = 401, [ERROR_FORBIDDEN] = 403, [ERROR_CONFLICT] = 409,
	[ERROR_TOO_LARGE] = 413,       [ERROR_BUSY] = 429,	[ERROR_UNSUPPORTED] = 409,
	[ERROR_CORRUPT] = 500,
};

/* Consumes the response. */
static bool send_response(const struct request *request, unsigned status,
			  struct MHD_Response *response)
{
	for (size_t i = 0; i < ARRAY_LENGTH(security_headers); i++)
		MHD_add_response_header(response, security_headers[i][0], security_headers[i][1]);

	enum MHD_Result result = MHD_queue_response(request->connection, status, response);

	MHD_destroy_response(response);
	return result == MHD_YES;
}

static bool send_json(const struct request *request, unsigned status, const json_t *json)
{
	char *text = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(15));
	struct MHD_Response *response =
		text ? MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE)
		     : NULL;

	if (!response) {
		free(text);
		return false;
	}
	MHD_add_response_header(response, "Content-Type", "application/json");
	MHD_add_response_header(response, "Cache-Control", "no-store");
	if (request->cookie_to_set)
		MHD_add_response_header(response, "Set-Cookie", request->cookie_to_set);
	if (status == MHD_HTTP_UNAUTHORIZED)
		MHD_add_response_header(response, "WWW-Authenticate", "Bearer realm=\"Perfboard\"");
	return send_response(request, status, response);
}

bool respond_with_json(const struct request *request, const json_t *json)
{
	return send_json(request, MHD_HTTP_OK, json);
}

bool respond_with_download(struct request *request)
{
	struct MHD_Response *response = download_to_response(&request->download);

	return response && send_response(request, MHD_HTTP_OK, response);
}

bool respond_with_error(const struct request *request, const struct error *error)
{
	AUTO_JSON json_t *json = error_to_json(error);
	unsigned status = error_statuses[error->kind];

	if (status == MHD_HTTP_INTERNAL_SERVER_ERROR)
		log_error(error);
	return send_json(request, status, json);
}

static const char *content_type(const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(content_types); i++) {
		if (text_ends_with(name, content_types[i][0]))
			return content_types[i][1];
	}
	return "application/octet-stream";
}

static bool send_asset(const struct request *request, const struct embedded_file *asset)
{
	AUTO_FREE char *digest = digest_bytes("etag", asset->start, embedded_file_size(asset));
	AUTO_FREE char *etag = text_format("\"%.32s\"", digest);
	const char *cached = request_header(request, "If-None-Match");
	/* The library leaves the body out of a 304. */
	struct MHD_Response *response = MHD_create_response_from_buffer(
		embedded_file_size(asset), (void *)asset->start, MHD_RESPMEM_PERSISTENT);

	if (!response)
		return false;
	MHD_add_response_header(response, "Content-Type", content_type(asset->name));
	MHD_add_response_header(response, "ETag", etag);
	/* The browser asks each time, so an upgrade shows at once. */
	MHD_add_response_header(response, "Cache-Control", "no-cache");
	return send_response(request,
			     cached && strstr(cached, etag) ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK,
			     response);
}

bool respond_with_asset(const struct request *request)
{
	const char *name = request->path + (request->path[0] == '/');

	for (const struct embedded_file *asset = web_assets; asset->name; asset++) {
		if (text_equals(request->method, "GET") &&
		    text_equals(asset->name, name[0] ? name : "index.html"))
			return send_asset(request, asset);
	}

	AUTO(error) struct error *error =
		error_create(ERROR_NOT_FOUND, "The dashboard is at /, and the API under /api/v1.",
			     "There is nothing at %.200s", request->path);

	return respond_with_error(request, error);
}
