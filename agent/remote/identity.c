#include "agent/remote/identity.h"

#include <limits.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>

#include "agent/remote/http_client.h"
#include "agent/remote/journal.h"
#include "agent/remote/retry.h"
#include "agent/remote/state_folder.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/path.h"

#define JOIN_REMEDY "An admin gets the command that joins it on the dashboard's Nodes page."
#define PATIENCE_NS (NS_PER_S / 2)

enum {
	SECRET_BYTES = 32,
	FILE_LIMIT_BYTES = 64 * 1024,
	SILENCE_LIMIT_S = 20
};

void identity_deinit(struct identity *identity)
{
	free(TAKE(identity->path));
	endpoint_deinit(&identity->server);
	free(TAKE(identity->secret));
	free(TAKE(identity->name));
	free(TAKE(identity->token));
}

char *identity_draw_secret(void)
{
	unsigned char bytes[SECRET_BYTES];
	char digits[2 * SECRET_BYTES + 1];

	randombytes_buf(bytes, sizeof(bytes));
	return text_copy(sodium_bin2hex(digits, sizeof(digits), bytes, sizeof(bytes)));
}

/* Without a file, it leaves the secret NULL. */
static struct error *load(const char *folder, const char *name, struct identity *identity)
{
	AUTO(buffer) struct buffer content = {0};

	identity->path = path_join(folder, name);
	if (access(identity->path, F_OK) != 0)
		return NULL;
	/* It may have been put there by hand. */
	chmod(identity->path, 0600);
	TRY(file_read(identity->path, FILE_LIMIT_BYTES, &content));

	AUTO_FREE char *text = text_trim(buffer_text(&content));
	AUTO_JSON json_t *json = json_loads(text, 0, NULL);
	const char *server = json_get_text(json, "server");
	AUTO(error) struct error *error =
		endpoint_parse(server ? server : "", json_get_text(json, "pin"),
			       json_get_text(json, "ca_file"), &identity->server);

	if (error || !json_get_text(json, "secret"))
		return error_create(ERROR_CORRUPT, "Join this machine again. " JOIN_REMEDY,
				    "%s lacks a secret or a usable server", identity->path);
	identity->secret = text_copy(json_get_text(json, "secret"));
	identity->name =
		text_copy(json_get_text(json, "name") ? json_get_text(json, "name") : "a node");
	identity->token = text_copy(json_get_text(json, "token"));
	return NULL;
}

static struct error *save(const struct identity *identity, const char *path)
{
	AUTO_JSON json_t *json = json_object();
	AUTO(buffer) struct buffer content = {0};

	json_set_text(json, "server", identity->server.url);
	json_set_text(json, "pin", identity->server.pin);
	json_set_text(json, "ca_file", identity->server.ca_file);
	json_set_text(json, "secret", identity->secret);
	json_set_text(json, "name", identity->name);
	json_set_text(json, "token", identity->token);

	AUTO_FREE char *text = json_dumps(json, JSON_INDENT(2));

	buffer_format(&content, "%s\n", text);
	return state_file_write(path, &content, true);
}

struct error *identity_confirm(struct identity *identity)
{
	if (!identity->is_unproven)
		return NULL;
	identity->is_unproven = false;
	return save(identity, identity->path);
}

struct error *identity_rename(struct identity *identity, const char *name)
{
	text_replace(&identity->name, text_copy(name));
	return identity->is_unproven ? NULL : save(identity, identity->path);
}

/* Someone is waiting for this, so a server that is away is only tried for a moment. */
static struct error *ask(const struct endpoint *server, struct http_request request,
			 struct http_response *response)
{
	AUTO(http_client) struct http_client *client = NULL;
	int64_t deadline_ns = clock_monotonic_ns() + PATIENCE_NS;
	struct retry retry = {0};

	TRY(http_client_create(server, &client));
	request.silence_limit_s = SILENCE_LIMIT_S;
	for (;;) {
		struct error *error = http_client_send(client, &request, response);

		if (!error || error->kind != ERROR_BUSY || clock_monotonic_ns() > deadline_ns)
			return error;
		retry_note_failure(&retry, error);
		error_destroy(error);
		http_response_deinit(response);
		poll(NULL, 0, clock_timeout_ms(retry.due_ns));
	}
}

static char *wished_name(const char *given)
{
	char host[HOST_NAME_MAX + 1] = "";

	if (given)
		return text_trim(given);
	gethostname(host, sizeof(host) - 1);
	return text_format("%.*s", (int)strcspn(host, "."), host);
}

static struct error *ask_to_join(struct identity *identity)
{
	AUTO_JSON json_t *body = json_object();
	AUTO(http_response) struct http_response response = {0};

	json_set_text(body, "secret", identity->secret);
	json_set_text(body, "name", identity->name);
	TRY(ask(&identity->server,
		(struct http_request){
			.path = "agent/join", .bearer = identity->token, .json = body},
		&response));
	if (!json_get_text(response.json, "name"))
		return error_create(ERROR_FAILED, JOIN_REMEDY,
				    "%s does not answer as a Perfboard server",
				    identity->server.url);
	text_replace(&identity->name, text_copy(json_get_text(response.json, "name")));
	return NULL;
}

/* The server may take a secret and its answer be lost, so the same token gets the same secret. */
static struct error *join(const char *folder, const char *name, struct identity *identity)
{
	AUTO(identity) struct identity earlier = {0};

	error_destroy(load(folder, STATE_JOINING, &earlier));
	text_replace(&identity->secret, text_equals(earlier.token, identity->token)
						? TAKE(earlier.secret)
						: identity_draw_secret());
	text_replace(&identity->name, wished_name(name));
	TRY(save(identity, earlier.path));
	TRY(ask_to_join(identity));
	TRY(save(identity, identity->path));
	unlink(earlier.path);
	journal_say("Joined %s as %s.", identity->server.url, identity->name);
	return NULL;
}

/* A mistyped address or pin must not replace one that works. */
static struct error *try_new_server(struct identity *identity, bool may_wait)
{
	AUTO(http_response) struct http_response response = {0};

	identity->is_unproven = true;

	AUTO(error) struct error *error =
		ask(&identity->server, (struct http_request){.path = "health"}, &response);

	if (error)
		return may_wait && error->kind == ERROR_BUSY ? NULL : TAKE(error);
	return may_wait ? NULL : identity_confirm(identity);
}

/* What the request leaves out stays as it is, unless it joins a server that it names. */
static struct error *update_server(const struct identity_request *request, bool is_joining,
				   struct endpoint *server, bool *has_changed)
{
	const struct endpoint kept = is_joining && request->server ? (struct endpoint){0} : *server;
	struct endpoint updated = {0};

	if (!request->server && !kept.url)
		return error_create(ERROR_INVALID, JOIN_REMEDY, "--token needs --server");
	TRY(endpoint_parse(request->server ? request->server : kept.url,
			   request->pin ? request->pin : kept.pin,
			   request->ca_file ? request->ca_file : kept.ca_file, &updated));
	*has_changed = !text_equals(updated.url, server->url) ||
		       !text_equals(updated.pin, server->pin) ||
		       !text_equals(updated.ca_file, server->ca_file);
	endpoint_deinit(server);
	*server = updated;
	return NULL;
}

struct error *identity_establish(const char *folder, const struct identity_request *request,
				 struct identity *out)
{
	AUTO_FREE char *token = path_from_input(request->token ? request->token : "");
	AUTO(error) struct error *damage = load(folder, STATE_IDENTITY, out);
	bool is_joining = token[0] && !text_equals(token, out->token);
	bool has_changed = false;

	if (sodium_init() < 0)
		return error_create(ERROR_FAILED, NULL, "The system gives no random numbers");
	if (damage && !is_joining)
		return TAKE(damage);
	if (!out->secret && !is_joining)
		return error_create(
			ERROR_INVALID, JOIN_REMEDY,
			"This machine has not joined a server: there is no --token, and no %s",
			out->path);
	TRY(update_server(request, is_joining, &out->server, &has_changed));
	if (!is_joining)
		return has_changed ? try_new_server(out, request->may_wait) : NULL;
	text_replace(&out->token, TAKE(token));
	return join(folder, request->name, out);
}
