/* Invitations and reset links: making them, and what their bearers can do. */
#include "web/api_links.h"

#include "web/accounts.h"
#include "web/api_session.h"
#include "web/arrival.h"
#include "web/attempts.h"
#include "web/credentials.h"
#include "web/handlers.h"
#include "web/user_json.h"

struct error *link_issue(struct request *request, const struct user *holder,
			 struct credential *link, json_t **out)
{
	AUTO_FREE char *server_url = server_public_url(request);
	AUTO_FREE char *secret = NULL;

	link->creator_id = request->user.id;
	link->creator_name = text_copy(request->user.name);
	TRY(credential_issue(request->server->catalog, holder, link, &secret));

	AUTO_FREE char *url = credential_link_url(server_url, link->kind, secret);

	*out = credential_to_json(link);
	json_set_text(*out, "url", url);
	return NULL;
}

struct error *api_create_invitation(struct request *request, json_t **out)
{
	struct catalog *catalog = request->server->catalog;
	AUTO_JSON json_t *body = NULL;
	AUTO(user_change) struct user_change terms = {0};
	AUTO(credential) struct credential link = {.kind = CREDENTIAL_INVITATION};

	TRY(request_json(request, &body));
	TRY(fields_check(body,
			 FIELDS("name", USER_CHANGE_FIELDS, "expires_in_s", "current_password")));

	const json_t *name = json_object_get(body, "name");

	/* Or else a mistake would make the invitation one for anybody. */
	if (name && !json_is_string(name) && !json_is_null(name))
		return error_with_field(error_create(ERROR_INVALID, "Give a string, or null.",
						     "The name is not text"),
					"name");
	TRY(user_name_offer(catalog, json_string_value(name), &link.name));
	TRY(user_change_set_role(&terms, json_get_text(body, "role")));
	TRY(user_change_from_json(request->server, body, &terms));
	TRY(lifetime_from_json(body, &link));
	if (terms.role == ROLE_ADMIN)
		TRY(attempt_confirm_token(request, body));
	link.terms = terms_from_change(&terms);
	TRY(link_issue(request, NULL, &link, out));

	AUTO_FREE char *which = credential_describe(&link);

	text_replace(&request->subject, user_change_describe(which, &terms));
	return NULL;
}

struct error *api_create_reset_link(struct request *request, json_t **out)
{
	AUTO_JSON json_t *body = NULL;
	AUTO(user) struct user user = {0};
	AUTO(credential) struct credential link = {.kind = CREDENTIAL_RESET};

	TRY(catalog_get_user(request->server->catalog, request->id, &user));
	request_set_subject(request, "%s", user.name);
	/* Or else a session that was left open would do to change the password. */
	if (user.id == request->user.id)
		return error_create(ERROR_CONFLICT,
				    "Change your password on your account's page. If you forgot "
				    "it, ask another admin, or run `perfboard user recover NAME`.",
				    "You cannot make a reset link for yourself");
	if (request->body.size)
		TRY(request_json(request, &body));
	TRY(fields_check(body, FIELDS("expires_in_s", "current_password")));
	TRY(lifetime_from_json(body, &link));
	TRY(attempt_confirm_token(request, body));
	TRY(link_issue(request, &user, &link, out));
	text_replace(&request->subject, credential_describe(&link));
	return NULL;
}

struct error *api_get_link(struct request *request, json_t **out)
{
	*out = credential_to_json(&request->credential);
	return NULL;
}

static struct error *check_kind(const struct request *request, enum credential_kind kind)
{
	if (request->credential.kind == kind)
		return NULL;
	return error_create(ERROR_FORBIDDEN, "Open the link as it was given to you.",
			    "This link is for something else");
}

struct error *api_accept_invitation(struct request *request, json_t **out)
{
	const struct credential *link = &request->credential;
	AUTO_JSON json_t *body = NULL;
	AUTO_FREE char *name = NULL;
	AUTO(user_change) struct user_change start = {0};

	TRY(check_kind(request, CREDENTIAL_INVITATION));
	TRY(request_json(request, &body));
	TRY(user_name_read(link->name ? link->name : json_get_text(body, "name"), &name));
	TRY(terms_to_change(link->terms, &start));
	text_replace(&request->subject, user_change_describe(name, &start));
	TRY(attempt_hash_password(request, body, &start.password_hash));
	TRY(catalog_redeem_link(request->server->catalog, link, name, &start, &request->user));
	return session_log_in(request, out);
}

struct error *api_reset_password(struct request *request, json_t **out)
{
	const struct credential *link = &request->credential;
	AUTO_JSON json_t *body = NULL;
	AUTO(user_change) struct user_change change = {0};

	TRY(check_kind(request, CREDENTIAL_RESET));
	request_set_subject(request, "%s", link->user_name);
	TRY(request_json(request, &body));
	TRY(attempt_hash_password(request, body, &change.password_hash));
	TRY(catalog_redeem_link(request->server->catalog, link, NULL, &change, &request->user));
	return session_log_in(request, out);
}
