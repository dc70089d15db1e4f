/* Health, logging in and out, and the first admin. */
#include "web/accounts.h"
#include "web/arrival.h"
#include "web/guard.h"
#include "web/handlers.h"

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

static json_t *session_to_json(const struct request *request, const char *session_secret)
{
	AUTO_FREE char *csrf_token = session_secret ? session_csrf_token(session_secret) : NULL;
	const struct user *user = &request->user;
	json_t *json = json_object();

	json_set_integer(json, "id", user->id);
	json_set_text(json, "name", user->name);
	json_set_text(json, "role", role_names[user->role]);
	json_set_text(json, "os_account",
		      launch_policy_account(&request->server->policy, user, LOCAL_NODE_ID));

	json_t *session =
		json_pack("{s:o, s:o}", "user", json, "csrf_token", json_text(csrf_token));

	if (request->server->viewed_count)
		json_set_integer(session, "viewed_runs", (int64_t)request->server->viewed_count);
	return session;
}

/* These two fill in request->user from {"name", "password"}. */
typedef struct error *password_step(struct request *request, const char *name,
				    const char *password);

static struct error *check_login(struct request *request, const char *name, const char *password)
{
	if (!name || !password)
		return error_with_field(error_create(ERROR_INVALID,
						     "Send {\"name\", \"password\"} as strings.",
						     "A login needs a name and a password"),
					name ? "password" : "name");
	return account_check_password(request->server->catalog, name, password, &request->user);
}

static struct error *add_first_admin(struct request *request, const char *name,
				     const char *password)
{
	AUTO(user_change) struct user_change start = {.sets_role = true, .role = ROLE_ADMIN};
	AUTO_FREE char *trimmed = NULL;

	TRY(user_name_read(name, &trimmed));
	TRY(password_hash_new(password, PASSWORD_MIN_CHARACTERS, &start.password_hash));
	return catalog_add_user(request->server->catalog, trimmed, &start, USER_IF_NO_ADMIN,
				&request->user);
}

static struct error *start_session(struct request *request, password_step *step, json_t **out)
{
	struct server *server = request->server;
	AUTO_JSON json_t *body = NULL;
	AUTO_FREE char *secret = NULL;

	TRY(request_json(request, &body));
	/* Anyone can ask for this work, and each hash takes 64 MiB. */
	if (!gate_enter(&server->password_gate))
		return error_create(ERROR_BUSY, "Try again in a moment.",
				    "Too many logins are in progress");

	struct error *error =
		step(request, json_get_text(body, "name"), json_get_text(body, "password"));

	gate_leave(&server->password_gate);
	TRY(error);
	TRY(credential_issue(server->catalog, CREDENTIAL_SESSION, request->user.id, &secret));
	request_set_session_cookie(request, secret, SESSION_LIFETIME_S);
	*out = session_to_json(request, secret);
	return NULL;
}

struct error *api_login(struct request *request, json_t **out)
{
	return start_session(request, check_login, out);
}

struct error *api_setup(struct request *request, json_t **out)
{
	return start_session(request, add_first_admin, out);
}

struct error *api_open_view(struct request *request, json_t **out)
{
	AUTO_FREE char *token = NULL;

	TRY(credential_issue(request->server->catalog, CREDENTIAL_TOKEN, request->user.id, &token));
	*out = session_to_json(request, NULL);
	json_set_text(*out, "token", token);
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
	TRY(credential_revoke(request->server->catalog, request->session_secret));
	request_set_session_cookie(request, "", 0);
	return NULL;
}
