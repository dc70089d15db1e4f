#include "web/identity.h"

#include "core/base/clock.h"
#include "tasks/log.h"
#include "web/arrival.h"
#include "web/credentials.h"

#define LOGIN_REMEDY                                                                               \
	"Log in, or send `Authorization: Bearer TOKEN` with a token from your account's page or "  \
	"from `perfboard token create USER`."

/* Use is written down no more often than this, since each write holds up all readers. */
#define USE_NOTED_EVERY_MS (60 * 1000LL)

/* Leaves request->user empty unless the secret is one of that kind, and has not expired. */
static struct error *find_holder(struct request *request, enum credential_kind kind,
				 const char *secret)
{
	struct catalog *catalog = request->server->catalog;
	struct credential *credential = &request->credential;

	credential_deinit(credential);
	user_deinit(&request->user);
	if (secret)
		TRY(credential_find(catalog, secret, credential));
	if (credential->kind != kind)
		credential_deinit(credential);
	if (!credential->id || credential_has_expired(credential))
		return NULL;
	return catalog_get_user(catalog, credential->user_id, &request->user);
}

int64_t session_expiry(const struct server *server, const struct credential *session)
{
	int64_t when_idle = session->last_used_at + server->idle_timeout_ms;
	int64_t at_the_latest = session->created_at + SESSION_LIFETIME_MS;

	return when_idle < at_the_latest ? when_idle : at_the_latest;
}

/* A page says how long its user has been away, so that its polling does not count as use. */
static int64_t time_of_use(const struct request *request)
{
	const char *header = request_header(request, "X-Idle-Ms");
	int64_t idle_ms = 0;

	if (!request->session_secret || !header || !parse_whole_number(header, &idle_ms))
		idle_ms = 0;
	return idle_ms < clock_unix_ms() ? clock_unix_ms() - idle_ms : 0;
}

static void note_use(struct request *request)
{
	const struct server *server = request->server;
	struct credential *credential = &request->credential;
	bool is_session = credential->kind == CREDENTIAL_SESSION;
	int64_t used_at = time_of_use(request);
	int64_t step_ms = USE_NOTED_EVERY_MS;

	if (is_session && server->idle_timeout_ms / 10 < step_ms)
		step_ms = server->idle_timeout_ms / 10;
	if (used_at - credential->last_used_at < step_ms)
		return;
	credential->last_used_at = used_at;
	text_replace(&credential->last_address, text_copy(request_client_address(request)));
	if (is_session)
		credential->expires_at = session_expiry(server, credential);
	/* With a full disk people can still read, and delete. */
	log_and_destroy(catalog_note_credential_use(server->catalog, credential));
}

struct error *identify_user(struct request *request)
{
	const char *token = request_bearer_token(request);
	const char *cookie = request_cookie(request, request->server->cookie_name);

	if (!token && !cookie)
		return error_create(ERROR_UNAUTHENTICATED, LOGIN_REMEDY, "You are not logged in");
	TRY(find_holder(request, token ? CREDENTIAL_TOKEN : CREDENTIAL_SESSION,
			token ? token : cookie));
	if (!request->user.id && !token)
		return error_create(ERROR_UNAUTHENTICATED, LOGIN_REMEDY, "Your session has ended");
	if (!request->user.id)
		return error_create(ERROR_UNAUTHENTICATED, LOGIN_REMEDY, "The token %s",
				    request->credential.id ? "has expired" : "is not valid");
	request->session_secret = token ? NULL : cookie;
	note_use(request);
	return NULL;
}

struct error *identify_link(struct request *request)
{
	const char *secret = request_bearer_token(request);
	struct credential *link = &request->credential;

	credential_deinit(link);
	if (secret)
		TRY(credential_find(request->server->catalog, secret, link));
	if (link->kind == CREDENTIAL_INVITATION || link->kind == CREDENTIAL_RESET)
		return NULL;
	credential_deinit(link);
	return error_create(ERROR_UNAUTHENTICATED,
			    "Check that it was copied whole, or ask an admin for a new one.",
			    "This link has been used, has expired or was revoked");
}

/* A view has no cookie: a browser would send it to every other user's server on this machine. */
struct error *identify_in_view(struct request *request, enum credential_kind kind)
{
	TRY(find_holder(request, kind, request_bearer_token(request)));
	if (request->user.id && kind == CREDENTIAL_VIEW_LINK) {
		user_deinit(&request->user);
		/* Of several who come with it at once, this gives the user to one. */
		error_destroy(catalog_redeem_link(request->server->catalog, &request->credential,
						  NULL, &(struct user_change){0}, &request->user));
	}
	if (request->user.id)
		return NULL;
	return error_create(ERROR_UNAUTHENTICATED,
			    "Press Enter where `perfboard view` runs, and open the new link.", "%s",
			    kind == CREDENTIAL_VIEW_LINK
				    ? "This link has been used, or is not whole"
				    : "This needs a link from `perfboard view`");
}
