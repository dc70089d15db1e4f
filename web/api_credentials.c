/* Listing and revoking sessions, API tokens and links, and making tokens. */
#include <inttypes.h>

#include "web/accounts.h"
#include "web/arrival.h"
#include "web/attempts.h"
#include "web/credentials.h"
#include "web/guard.h"
#include "web/handlers.h"
#include "web/user_json.h"

static json_t *list_to_json(const struct request *request, const struct credential_list *list,
			    const char *key)
{
	json_t *items = json_array();

	VECTOR_EACH(credential, &list->credentials) {
		json_t *json = credential_to_json(credential);

		json_set_bool(json, "is_current", credential->id == request->credential.id);
		json_array_append_new(items, json);
	}
	return json_pack("{s:o}", key, items);
}

static struct error *list_of(struct request *request, int64_t user_id, enum credential_kind kind,
			     json_t **out)
{
	AUTO(user) struct user user = {0};
	AUTO(credential_list) struct credential_list list = {0};

	TRY(catalog_get_user(request->server->catalog, user_id, &user));
	TRY(catalog_list_credentials(request->server->catalog, kind, user.id, &list));
	*out = list_to_json(request, &list, kind == CREDENTIAL_TOKEN ? "tokens" : "sessions");
	return NULL;
}

struct error *api_list_sessions(struct request *request, json_t **out)
{
	return list_of(request, request->user.id, CREDENTIAL_SESSION, out);
}

struct error *api_list_tokens(struct request *request, json_t **out)
{
	return list_of(request, request->user.id, CREDENTIAL_TOKEN, out);
}

struct error *api_list_user_sessions(struct request *request, json_t **out)
{
	return list_of(request, request->id, CREDENTIAL_SESSION, out);
}

struct error *api_list_user_tokens(struct request *request, json_t **out)
{
	return list_of(request, request->id, CREDENTIAL_TOKEN, out);
}

struct error *api_list_links(struct request *request, json_t **out)
{
	AUTO(credential_list) struct credential_list list = {0};

	TRY(catalog_list_credentials(request->server->catalog, CREDENTIAL_INVITATION, 0, &list));
	TRY(catalog_list_credentials(request->server->catalog, CREDENTIAL_RESET, 0, &list));
	*out = list_to_json(request, &list, "links");
	return NULL;
}

struct error *api_create_token(struct request *request, json_t **out)
{
	AUTO_JSON json_t *body = NULL;
	AUTO_FREE char *secret = NULL;
	AUTO(credential) struct credential token = {.kind = CREDENTIAL_TOKEN};

	TRY(request_json(request, &body));
	TRY(fields_check(body, FIELDS("name", "expires_in_s", "current_password")));
	TRY(token_name_read(json_get_text(body, "name"), &token.name));
	TRY(lifetime_from_json(body, &token));
	TRY(attempt_confirm_token(request, body));
	TRY(credential_issue(request->server->catalog, &request->user, &token, &secret));
	text_replace(&request->subject, credential_describe(&token));
	*out = credential_to_json(&token);

	AUTO_FREE char *url = server_public_url(request);

	json_set_text(*out, "token", secret);
	json_set_text(*out, "server", url);
	json_set_text(*out, "pin", request->server->certificate_pin);
	return NULL;
}

/* Someone else's looks like one that does not exist. */
static struct error *revoke_one(struct request *request, unsigned kind_mask, const char *noun)
{
	AUTO(credential) struct credential found = {0};

	TRY(catalog_get_credential(request->server->catalog, request->id, &found));
	if (!found.id || !(kind_mask & 1U << found.kind) ||
	    !user_can_revoke(&request->user, &found))
		return error_create(ERROR_NOT_FOUND, "It may have ended already.",
				    "There is no %s %" PRId64, noun, request->id);
	text_replace(&request->subject, credential_describe(&found));
	return catalog_remove_credential(request->server->catalog, found.id);
}

struct error *api_end_session(struct request *request, json_t **out)
{
	(void)out;
	return revoke_one(request, 1U << CREDENTIAL_SESSION, "session");
}

struct error *api_revoke_token(struct request *request, json_t **out)
{
	(void)out;
	return revoke_one(request, 1U << CREDENTIAL_TOKEN, "token");
}

struct error *api_revoke_link(struct request *request, json_t **out)
{
	(void)out;
	return revoke_one(request, 1U << CREDENTIAL_INVITATION | 1U << CREDENTIAL_RESET, "link");
}
