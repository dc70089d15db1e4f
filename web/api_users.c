/* An admin's work on users. */
#include "web/accounts.h"
#include "web/api_links.h"
#include "web/attempts.h"
#include "web/handlers.h"
#include "web/user_json.h"

struct error *api_list_users(struct request *request, json_t **out)
{
	AUTO(user_list) struct user_list list = {0};

	TRY(catalog_list_users(request->server->catalog, &list));

	json_t *users = json_array();

	VECTOR_EACH(user, &list.users)
		json_array_append_new(users, user_to_json(request->server, user));
	*out = json_pack("{s:o}", "users", users);
	return NULL;
}

struct error *api_get_user(struct request *request, json_t **out)
{
	AUTO(user) struct user user = {0};

	TRY(catalog_get_user(request->server->catalog, request->id, &user));
	*out = user_to_json(request->server, &user);
	return NULL;
}

struct error *api_create_user(struct request *request, json_t **out)
{
	AUTO_JSON json_t *body = NULL;
	AUTO_JSON json_t *link = NULL;
	AUTO_FREE char *name = NULL;
	AUTO(user_change) struct user_change start = {0};
	AUTO(user) struct user user = {0};

	TRY(request_json(request, &body));
	TRY(fields_check(body, FIELDS("name", "password", USER_CHANGE_FIELDS, "current_password")));
	TRY(user_name_read(json_get_text(body, "name"), &name));
	TRY(user_change_set_role(&start, json_get_text(body, "role")));
	TRY(user_change_from_json(request->server, body, &start));
	text_replace(&request->subject, user_change_describe(name, &start));
	if (start.role == ROLE_ADMIN)
		TRY(attempt_confirm_token(request, body));

	const json_t *password = json_object_get(body, "password");

	if (password && !json_is_null(password))
		TRY(attempt_hash_password(request, body, &start.password_hash));
	TRY(catalog_add_user(request->server->catalog, name, &start, USER_ALWAYS, &user));
	if (!start.password_hash) {
		AUTO(credential) struct credential reset = {.kind = CREDENTIAL_RESET};

		TRY(link_issue(request, &user, &reset, &link));
	}
	*out = user_to_json(request->server, &user);
	json_object_set(*out, "link", link ? link : json_null());
	return NULL;
}

struct error *api_change_user(struct request *request, json_t **out)
{
	struct catalog *catalog = request->server->catalog;
	AUTO_JSON json_t *body = NULL;
	AUTO(user_change) struct user_change change = {0};
	AUTO(user) struct user before = {0};
	AUTO(user) struct user after = {0};

	TRY(catalog_get_user(catalog, request->id, &before));
	request_set_subject(request, "%s", before.name);
	TRY(request_json(request, &body));
	TRY(fields_check(body, FIELDS(USER_CHANGE_FIELDS, "is_disabled", "current_password")));
	TRY(user_change_from_json(request->server, body, &change));
	text_replace(&request->subject, user_change_describe(before.name, &change));
	if (change.sets_role && change.role == ROLE_ADMIN && before.role != ROLE_ADMIN)
		TRY(attempt_confirm_token(request, body));
	TRY(catalog_change_user(catalog, before.id, &change, &after));
	*out = user_to_json(request->server, &after);
	return NULL;
}

struct error *api_delete_user(struct request *request, json_t **out)
{
	AUTO(user) struct user user = {0};

	(void)out;
	TRY(catalog_get_user(request->server->catalog, request->id, &user));
	request_set_subject(request, "%s", user.name);
	return catalog_delete_user(request->server->catalog, user.id);
}
