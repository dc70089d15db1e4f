#include "web/user_json.h"

#include "store/catalog_nodes.h"
#include "web/accounts.h"
#include "web/credentials.h"

static json_t *date_to_json(int64_t at)
{
	return at ? json_integer(at) : json_null();
}

static json_t *account_to_json(int64_t node_id, const char *node_name, const char *os_account,
			       const struct text_list *service_accounts)
{
	json_t *node = node_id == JOINED_NODES_ID
			       ? json_null()
			       : json_pack("{s:I, s:o}", "id", (json_int_t)node_id, "name",
					   json_text(node_name));

	return json_pack("{s:o, s:o, s:o}", "node", node, "os_account", json_text(os_account),
			 "service_accounts", json_text_list(service_accounts));
}

json_t *user_accounts_to_json(const struct server *server, const struct user *user)
{
	json_t *accounts = json_array();

	VECTOR_EACH(account, &user->accounts) {
		const char *name = account->uses_server_account && user->role == ROLE_ADMIN
					   ? server->policy.server_account
					   : account->os_account;

		if (account->node_id == LOCAL_NODE_ID &&
		    !scheduler_has_local_node(server->scheduler))
			continue;
		json_array_append_new(accounts,
				      account_to_json(account->node_id, account->node_name, name,
						      &account->service_accounts));
	}
	return accounts;
}

json_t *user_to_json(const struct server *server, const struct user *user)
{
	json_t *json = json_object();

	json_set_integer(json, "id", user->id);
	json_set_text(json, "name", user->name);
	json_set_text(json, "role", role_names[user->role]);
	json_set_bool(json, "is_disabled", user->is_disabled);
	json_set_bool(json, "has_password", user->password_hash[0]);
	json_set_integer(json, "created_at", user->created_at);
	json_object_set_new(json, "last_login_at", date_to_json(user->last_login_at));
	json_object_set_new(json, "accounts", user_accounts_to_json(server, user));
	return json;
}

json_t *credential_to_json(const struct credential *credential)
{
	AUTO_JSON json_t *terms = credential->terms ? json_loads(credential->terms, 0, NULL) : NULL;
	json_t *json = json_object();

	json_set_integer(json, "id", credential->id);
	json_set_text(json, "kind", credential_kind_names[credential->kind]);
	json_set_text(json, "name", credential->name);
	json_set_text(json, "user", credential->user_name);
	json_set_integer(json, "created_at", credential->created_at);
	json_set_integer(json, "expires_at", credential->expires_at);
	if (credential->kind == CREDENTIAL_INVITATION || credential->kind == CREDENTIAL_RESET) {
		json_set_text(json, "created_by", credential->creator_name);
		json_object_update(json, terms);
		return json;
	}
	json_set_bool(json, "has_expired", credential_has_expired(credential));
	json_object_set_new(json, "last_used_at", date_to_json(credential->last_used_at));
	json_set_text(json, "last_address", credential->last_address);
	return json;
}

static bool is_among(const char *name, const char *const *known)
{
	while (*known && !text_equals(*known, name))
		known++;
	return *known;
}

struct error *fields_check(const json_t *body, const char *const *known)
{
	AUTO(buffer) struct buffer list = {0};
	const char *name = NULL;
	json_t *value = NULL;

	for (const char *const *next = known; *next; next++)
		buffer_format(&list, "%s%s", list.size ? ", " : "", *next);
	json_object_foreach((json_t *)body, name, value) {
		if (!is_among(name, known))
			return error_with_field(
				error_with_remedy(error_create(ERROR_INVALID, NULL,
							       "There is no field \"%.80s\"", name),
						  "The fields are: %s.", list.bytes),
				name);
	}
	return NULL;
}

static struct error *wrong_type(const char *field, const char *expected)
{
	return error_with_field(
		error_with_remedy(error_create(ERROR_INVALID, NULL, "%s has the wrong type", field),
				  "Give %s.", expected),
		field);
}

static struct error *read_service_accounts(const json_t *value, struct account_change *change)
{
	size_t index = 0;
	json_t *name = NULL;

	if (!json_is_array(value) && !json_is_string(value) && !json_is_null(value))
		return wrong_type("service_accounts", "an array of names");
	TRY(account_change_add_service_accounts(change, json_string_value(value)));
	json_array_foreach(value, index, name) {
		if (!json_is_string(name))
			return wrong_type("service_accounts", "an array of names");
		TRY(account_change_add_service_accounts(change, json_string_value(name)));
	}
	return NULL;
}

static struct error *read_account(const json_t *json, struct account_change *change)
{
	const json_t *os_account = json_object_get(json, "os_account");
	const json_t *granted = json_object_get(json, "service_accounts");

	if (os_account && !json_is_string(os_account) && !json_is_null(os_account))
		return wrong_type("os_account", "a name, or null");
	if (os_account)
		TRY(error_with_field(
			account_change_set_os_account(change, json_string_value(os_account)),
			"os_account"));
	if (granted)
		TRY(error_with_field(read_service_accounts(granted, change), "service_accounts"));
	return NULL;
}

/* A node as the API shows it is taken too, so that what was read can be sent back. */
static struct error *read_node(struct catalog *catalog, const json_t *node,
			       struct account_change *change)
{
	const json_t *id = json_is_object(node) ? json_object_get(node, "id") : node;
	AUTO_FREE char *typed = json_is_integer(id) ? text_format("%lld", json_integer_value(id))
						    : text_copy(json_string_value(id));

	if (json_is_null(node))
		return NULL;
	if (!typed)
		return error_create(ERROR_INVALID,
				    "Give a node's name or id, or null for all joined nodes.",
				    "An entry of accounts needs a node");
	return account_change_set_node(change, catalog, typed);
}

static struct error *read_entry(struct catalog *catalog, const json_t *entry,
				struct account_change *change)
{
	TRY(fields_check(entry, FIELDS("node", "os_account", "service_accounts", "remove")));
	TRY(error_with_field(read_node(catalog, json_object_get(entry, "node"), change), "node"));
	change->is_removal = json_get_bool(entry, "remove");
	if (!change->is_removal)
		TRY(read_account(entry, change));
	if (!change->is_removal && !change->sets_os_account && !change->sets_service_accounts)
		return error_with_field(
			error_create(ERROR_INVALID,
				     "Give os_account, service_accounts or \"remove\": true.",
				     "An entry of accounts says nothing of its node"),
			"accounts");
	return NULL;
}

struct error *user_change_from_json(const struct server *server, const json_t *body,
				    struct user_change *change)
{
	const json_t *disabled = json_object_get(body, "is_disabled");
	const json_t *accounts = json_object_get(body, "accounts");
	size_t index = 0;
	json_t *entry = NULL;

	if (json_object_get(body, "role"))
		TRY(user_change_set_role(change, json_get_text(body, "role")));
	if (disabled && !json_is_boolean(disabled))
		return wrong_type("is_disabled", "true or false");
	change->sets_disabled = disabled != NULL;
	change->is_disabled = json_is_true(disabled);
	if (json_object_get(body, "os_account") || json_object_get(body, "service_accounts")) {
		struct account_change *account = user_change_add_account(change);

		if (scheduler_has_local_node(server->scheduler))
			TRY(account_change_set_local_node(account, server->catalog));
		TRY(read_account(body, account));
	}
	if (accounts && (!json_is_array(accounts) || json_array_size(accounts) > NODE_LIMIT + 1))
		return wrong_type("accounts", "an array with an entry for each node to change");
	json_array_foreach(accounts, index, entry)
		TRY(read_entry(server->catalog, entry, user_change_add_account(change)));
	return NULL;
}

struct error *lifetime_from_json(const json_t *body, struct credential *credential)
{
	const json_t *value = json_object_get(body, "expires_in_s");
	AUTO_FREE char *typed = json_is_string(value) ? text_copy(json_string_value(value)) : NULL;

	if (!typed && value && !json_is_null(value))
		typed = json_dumps(value, JSON_ENCODE_ANY);
	return error_with_field(credential_set_lifetime(credential, typed), "expires_in_s");
}

char *terms_from_change(const struct user_change *change)
{
	json_t *accounts = json_array();
	AUTO_JSON json_t *terms =
		json_pack("{s:s, s:o}", "role", role_names[change->role], "accounts", accounts);

	VECTOR_EACH(account, &change->accounts) {
		if (!account->is_removal)
			json_array_append_new(accounts,
					      account_to_json(account->node_id, account->node_name,
							      account->os_account,
							      &account->service_accounts));
	}
	return json_dumps(terms, JSON_COMPACT);
}

struct error *terms_to_change(const char *terms, struct user_change *change)
{
	AUTO_JSON json_t *json = terms ? json_loads(terms, 0, NULL) : NULL;
	size_t index = 0;
	json_t *entry = NULL;

	json_array_foreach(json_object_get(json, "accounts"), index, entry) {
		struct account_change *account = user_change_add_account(change);
		const json_t *node = json_object_get(entry, "node");
		const json_t *granted = json_object_get(entry, "service_accounts");

		account->node_id = json_get_integer(node, "id");
		account->node_name = text_copy(json_get_text(node, "name"));
		account->os_account = text_copy(json_get_text(entry, "os_account"));
		account->sets_os_account = true;
		account->sets_service_accounts = true;
		for (size_t i = 0; i < json_array_size(granted); i++)
			text_list_add(&account->service_accounts,
				      json_string_value(json_array_get(granted, i)));
	}
	return user_change_set_role(change, json_get_text(json, "role"));
}
