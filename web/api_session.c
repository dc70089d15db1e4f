/* Health, logging in and out, passwords, and the first admin. */
#include "web/api_session.h"

#include "web/accounts.h"
#include "web/arrival.h"
#include "web/attempts.h"
#include "web/credentials.h"
#include "web/guard.h"
#include "web/handlers.h"
#include "web/identity.h"
#include "web/user_json.h"

#define BROWSER_LIMIT_BYTES 200

struct error *api_health(struct request *request, json_t **out)
{
	bool has_admin = false;

	TRY(catalog_has_admin(request->server->catalog, &has_admin));
	*out = json_pack("{s:s, s:s, s:b}", "status", "ok", "version", PERFBOARD_VERSION,
			 "needs_setup", !has_admin && !request->server->viewed_count);
	if (request->server->viewed_count)
		json_set_bool(*out, "view", true);
	return NULL;
}

/* As when it is set, a plain "os_account" is for the built-in node, or else for joined ones. */
static void add_accounts(json_t *json, const struct server *server, const struct user *user)
{
	bool is_local = !server->scheduler || scheduler_has_local_node(server->scheduler);

	json_set_text(json, "os_account",
		      launch_policy_account(&server->policy, user,
					    is_local ? LOCAL_NODE_ID : JOINED_NODES_ID));
	json_object_set_new(json, "accounts", user_accounts_to_json(server, user));
}

static json_t *session_to_json(const struct request *request, const char *session_secret)
{
	AUTO_FREE char *csrf_token = session_secret ? session_csrf_token(session_secret) : NULL;
	const struct user *user = &request->user;
	AUTO_FREE char *device_key = session_secret ? user_device_key(user) : NULL;
	json_t *json = json_object();

	json_set_integer(json, "id", user->id);
	json_set_text(json, "name", user->name);
	json_set_text(json, "role", role_names[user->role]);
	add_accounts(json, request->server, user);

	json_t *session =
		json_pack("{s:o, s:o}", "user", json, "csrf_token", json_text(csrf_token));

	if (device_key)
		json_set_text(session, "device_key", device_key);
	if (request->server->viewed_count)
		json_set_integer(session, "viewed_runs", (int64_t)request->server->viewed_count);
	return session;
}

/* The browser is about to forget its cookie, so it could not log that session out any more. */
static struct error *end_replaced_session(const struct request *request)
{
	const char *cookie = request_cookie(request, request->server->cookie_name);
	AUTO(credential) struct credential old = {0};

	if (cookie)
		TRY(credential_find(request->server->catalog, cookie, &old));
	if (!old.id || old.kind != CREDENTIAL_SESSION)
		return NULL;
	return catalog_remove_credential(request->server->catalog, old.id);
}

struct error *session_log_in(struct request *request, json_t **out)
{
	const char *browser = request_header(request, "User-Agent");
	int64_t now = clock_unix_ms();
	AUTO_FREE char *secret = NULL;
	AUTO(credential) struct credential session = {
		.kind = CREDENTIAL_SESSION,
		.name = browser ? text_format("%.*s", BROWSER_LIMIT_BYTES, browser) : NULL,
		.created_at = now,
		.last_used_at = now,
		.last_address = text_copy(request_client_address(request)),
	};

	session.expires_at = session_expiry(request->server, &session);
	TRY(end_replaced_session(request));
	TRY(credential_issue(request->server->catalog, &request->user, &session, &secret));
	request_set_session_cookie(request, secret, SESSION_LIFETIME_MS / 1000);
	*out = session_to_json(request, secret);
	/* So the log tells which login a later entry's session came from. */
	if (!request->credential.id)
		request->credential = (struct credential){session.id, session.kind};
	return NULL;
}

struct error *api_login(struct request *request, json_t **out)
{
	AUTO_JSON json_t *body = NULL;

	TRY(request_json(request, &body));

	const char *name = json_get_text(body, "name");
	const char *password = json_get_text(body, "password");

	if (!name || !password)
		return error_with_field(error_create(ERROR_INVALID,
						     "Send {\"name\", \"password\"} as strings.",
						     "A login needs a name and a password"),
					name ? "password" : "name");
	TRY(attempt_login(request, name, password, json_get_text(body, "device_key")));
	return session_log_in(request, out);
}

struct error *api_setup(struct request *request, json_t **out)
{
	AUTO(user_change) struct user_change start = {.sets_role = true, .role = ROLE_ADMIN};
	AUTO_JSON json_t *body = NULL;
	AUTO_FREE char *name = NULL;

	if (request->server->admin_os_account)
		VECTOR_PUSH(&start.accounts,
			    (struct account_change){
				    .node_id = JOINED_NODES_ID,
				    .sets_os_account = true,
				    .os_account = text_copy(request->server->admin_os_account),
			    });
	TRY(request_json(request, &body));
	TRY(user_name_read(json_get_text(body, "name"), &name));
	text_replace(&request->subject, user_change_describe(name, &start));
	TRY(attempt_hash_password(request, body, &start.password_hash));
	TRY(catalog_add_user(request->server->catalog, name, &start, USER_IF_NO_ADMIN,
			     &request->user));
	return session_log_in(request, out);
}

struct error *api_change_password(struct request *request, json_t **out)
{
	AUTO_JSON json_t *body = NULL;
	AUTO(user) struct user changed = {0};
	AUTO(user_change) struct user_change change = {
		.replaced_hash = request->user.password_hash,
		.kept_session_id = request->credential.id,
	};

	request_set_subject(request, "%s", request->user.name);
	TRY(request_json(request, &body));
	TRY(attempt_confirm_password(request, body));
	TRY(attempt_hash_password(request, body, &change.password_hash));
	TRY(catalog_change_user(request->server->catalog, request->user.id, &change, &changed));
	text_replace(&request->user.password_hash, TAKE(changed.password_hash));
	return api_session(request, out);
}

struct error *api_open_view(struct request *request, json_t **out)
{
	AUTO(credential) struct credential token = {.kind = CREDENTIAL_TOKEN};
	AUTO_FREE char *secret = NULL;

	TRY(credential_issue(request->server->catalog, &request->user, &token, &secret));
	*out = session_to_json(request, NULL);
	json_set_text(*out, "token", secret);
	return NULL;
}

struct error *api_session(struct request *request, json_t **out)
{
	*out = session_to_json(request, request->session_secret);
	return NULL;
}

struct error *api_logout(struct request *request, json_t **out)
{
	(void)out;
	if (!request->session_secret)
		return NULL;
	TRY(catalog_remove_credential(request->server->catalog, request->credential.id));
	request_set_session_cookie(request, "", 0);
	return NULL;
}
