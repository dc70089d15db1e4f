#include "web/response.h"

#include <microhttpd.h>
#include <string.h>

#include "core/base/json_writer.h"
#include "tasks/log.h"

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
	{"Permissions-Policy", "camera=(), microphone=(), geolocation=(), payment=(), usb=()"},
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
	struct buffer text = {0};

	json_write(json, &text);

	struct MHD_Response *response =
		MHD_create_response_from_buffer(text.size, text.bytes, MHD_RESPMEM_MUST_FREE);

	if (!response) {
		buffer_deinit(&text);
		return false;
	}
	MHD_add_response_header(response, "Content-Type", "application/json");
	MHD_add_response_header(response, "Cache-Control", "no-store");
	if (request->cookie_to_set)
		MHD_add_response_header(response, "Set-Cookie", request->cookie_to_set);
	if (request->retry_after_s) {
		AUTO_FREE char *seconds = text_format("%lld", (long long)request->retry_after_s);

		MHD_add_response_header(response, "Retry-After", seconds);
	}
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

static struct MHD_Response *asset_content(const struct request *request, const struct asset *asset)
{
	const char *encodings = request_header(request, "Accept-Encoding");
	const struct buffer *packed = &asset->gzipped;

	if (!packed->size || !encodings || !strstr(encodings, "gzip"))
		return MHD_create_response_from_buffer(embedded_file_size(asset->file),
						       (void *)asset->file->start,
						       MHD_RESPMEM_PERSISTENT);

	struct MHD_Response *response = MHD_create_response_from_buffer(packed->size, packed->bytes,
									MHD_RESPMEM_PERSISTENT);

	if (response)
		MHD_add_response_header(response, "Content-Encoding", "gzip");
	return response;
}

/* Consumes the response. Unless it is kept for good, a browser asks each time, so upgrades show. */
static bool send_cacheable(const struct request *request, struct MHD_Response *response,
			   const char *content_type, const char *version)
{
	AUTO_FREE char *etag = text_format("W/\"%s\"", version);
	const char *cached = request_header(request, "If-None-Match");
	bool is_for_good = text_equals(request_parameter(request, "v"), version);

	if (!response)
		return false;
	MHD_add_response_header(response, "Content-Type", content_type);
	MHD_add_response_header(response, "ETag", etag);
	MHD_add_response_header(response, "Vary", "Accept-Encoding");
	MHD_add_response_header(response, "Cache-Control",
				is_for_good ? "max-age=31536000, immutable" : "no-cache");
	/* The library leaves the body out of a 304. */
	return send_response(
		request, cached && strstr(cached, version) ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK,
		response);
}

static bool send_page(const struct request *request, const struct asset *asset)
{
	AUTO_FREE char *page =
		assets_link_page(&request->server->assets, asset, request->arrival.url.path);
	AUTO_FREE char *version = asset_version(page, strlen(page));

	return send_cacheable(
		request, MHD_create_response_from_buffer(strlen(page), page, MHD_RESPMEM_MUST_COPY),
		asset->content_type, version);
}

static bool send_not_found(const struct request *request)
{
	const char *home = request->arrival.url.path;
	AUTO(error) struct error *error =
		error_create(ERROR_NOT_FOUND, NULL, "There is nothing at %.200s", request->path);

	error_with_remedy(error, "The dashboard is at %s, and the API under %sapi/v1.%s", home,
			  home,
			  request->server->site.is_behind_proxy && !home[1]
				  ? " Under a sub-path, the server needs --public-url."
				  : "");
	return respond_with_error(request, error);
}

bool respond_with_asset(const struct request *request)
{
	const char *name = request->path + (request->path[0] == '/');
	const struct asset *asset =
		assets_find(&request->server->assets, name[0] ? name : "index.html");

	if (!asset || !text_equals(request->method, "GET"))
		return send_not_found(request);
	if (text_ends_with(asset->file->name, ".html"))
		return send_page(request, asset);
	return send_cacheable(request, asset_content(request, asset), asset->content_type,
			      asset->version);
}
