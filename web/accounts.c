#include "web/accounts.h"

#include <pwd.h>
#include <sodium.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "store/catalog_nodes.h"

enum {
	NAME_LIMIT_CHARACTERS = 64,
	SERVICE_ACCOUNT_LIMIT = 64,
	PASSWD_ENTRY_BYTES = 16384
};

static bool is_plain_name(const char *name)
{
	AUTO_FREE char *printable = text_printable(name);

	return name[0] && text_count_characters(name) <= NAME_LIMIT_CHARACTERS &&
	       text_equals(name, printable) && !text_has_invisible(name);
}

static struct error *read_name(const char *typed, const char *whose, const char *remedy, char **out)
{
	AUTO_FREE char *name = text_trim(typed ? typed : "");

	if (!is_plain_name(name))
		return error_with_field(
			error_create(ERROR_INVALID, remedy,
				     "A %s's name must be 1 to %d printable characters", whose,
				     NAME_LIMIT_CHARACTERS),
			"name");
	text_replace(out, TAKE(name));
	return NULL;
}

struct error *user_name_read(const char *typed, char **out)
{
	return read_name(typed, "user", "Choose a name such as a login name.", out);
}

struct error *token_name_read(const char *typed, char **out)
{
	return read_name(typed, "token", "Name it after what will use it.", out);
}

struct error *user_name_offer(struct catalog *catalog, const char *typed, char **out)
{
	AUTO_FREE char *name = text_trim(typed ? typed : "");
	AUTO(user) struct user user = {0};

	if (!name[0])
		return NULL;
	TRY(user_name_read(name, out));

	AUTO(error) struct error *error = catalog_find_user(catalog, name, &user);

	if (!error)
		return error_with_field(error_create(ERROR_CONFLICT, "Choose another name.",
						     "There is already a user \"%s\"", user.name),
					"name");
	return error->kind == ERROR_NOT_FOUND ? NULL : TAKE(error);
}

static struct error *hash_password(const char *password, char **out)
{
	char hash[crypto_pwhash_STRBYTES];

	if (crypto_pwhash_str_alg(
		    hash, password, strlen(password), crypto_pwhash_OPSLIMIT_INTERACTIVE,
		    crypto_pwhash_MEMLIMIT_INTERACTIVE, crypto_pwhash_ALG_ARGON2ID13) != 0)
		return error_create(ERROR_FAILED, "Free some memory and try again.",
				    "There is too little memory to hash a password");
	text_replace(out, text_copy(hash));
	return NULL;
}

static struct error *check_new_password(const char *password, size_t fewest_characters)
{
	AUTO_FREE char *valid = text_to_utf8(password, strlen(password));

	if (text_count_characters(password) < fewest_characters)
		return error_create(ERROR_INVALID, "Choose a longer one.",
				    "The password must have at least %zu character%s",
				    fewest_characters, fewest_characters == 1 ? "" : "s");
	if (strlen(password) > PASSWORD_LIMIT_BYTES)
		return error_create(ERROR_INVALID, "Choose a shorter one.",
				    "The password is longer than %d bytes", PASSWORD_LIMIT_BYTES);
	if (!text_equals(password, valid))
		return error_create(ERROR_INVALID, "Type or save it as UTF-8.",
				    "The password is not UTF-8, so a browser could never send it");
	return NULL;
}

struct error *password_hash_new(const char *password, size_t fewest_characters, char **out)
{
	if (!password)
		password = "";
	TRY(error_with_field(check_new_password(password, fewest_characters), "password"));
	return hash_password(password, out);
}

bool password_matches(const char *password, const char *hash)
{
	AUTO_FREE char *unused = NULL;

	if (hash && hash[0])
		return crypto_pwhash_str_verify(hash, password, strlen(password)) == 0;
	error_destroy(hash_password(password, &unused));
	return false;
}

struct error *user_change_set_role(struct user_change *change, const char *typed)
{
	static const char remedy[] = "Choose one of: viewer, member, admin.";
	AUTO_FREE char *name = text_trim(typed ? typed : "");
	int role = text_index(name, role_names, ROLE_COUNT);

	if (!name[0])
		return error_with_field(error_create(ERROR_INVALID, remedy, "A role is needed"),
					"role");
	if (role < 0)
		return error_with_field(
			error_create(ERROR_INVALID, remedy, "There is no role \"%.80s\"", name),
			"role");
	change->sets_role = true;
	change->role = (enum role)role;
	return NULL;
}

struct error *account_change_set_node(struct account_change *change, struct catalog *catalog,
				      const char *typed)
{
	AUTO(node) struct node node = {0};

	TRY(catalog_find_node(catalog, typed, &node));
	change->node_id = node.id;
	text_replace(&change->node_name, TAKE(node.name));
	return NULL;
}

struct error *account_change_set_local_node(struct account_change *change, struct catalog *catalog)
{
	AUTO_FREE char *id = text_format("%d", LOCAL_NODE_ID);

	return account_change_set_node(change, catalog, id);
}

static struct error *check_os_account(int64_t node_id, const char *name)
{
	char strings[PASSWD_ENTRY_BYTES];
	struct passwd entry;
	struct passwd *found = NULL;

	if (node_id == LOCAL_NODE_ID) {
		getpwnam_r(name, &entry, strings, sizeof(strings), &found);
		if (!found)
			return error_create(ERROR_INVALID,
					    "Check the name, or create the account first.",
					    "The server's machine has no account \"%.80s\"", name);
	}
	if (!is_plain_name(name) || name[0] == '-' || strpbrk(name, " ,:/"))
		return error_create(ERROR_INVALID, "Give one name, as `id -un` prints it there.",
				    "\"%.80s\" cannot be the name of an OS account", name);
	return NULL;
}

struct error *account_change_set_os_account(struct account_change *change, const char *typed)
{
	AUTO_FREE char *name = text_trim(typed ? typed : "");

	if (name[0])
		TRY(check_os_account(change->node_id, name));
	change->sets_os_account = true;
	text_replace(&change->os_account, name[0] ? TAKE(name) : NULL);
	return NULL;
}

struct error *account_change_add_service_accounts(struct account_change *change, const char *list)
{
	struct text_list *granted = &change->service_accounts;
	AUTO_FREE char *copy = text_copy(list);

	change->sets_service_accounts = true;
	for (char *rest = copy; rest;) {
		AUTO_FREE char *name = text_trim(strsep(&rest, ", \n"));

		if (!name[0] ||
		    text_index(name, (const char *const *)granted->items, granted->count) >= 0)
			continue;
		if (granted->count == SERVICE_ACCOUNT_LIMIT)
			return error_create(ERROR_INVALID, "Grant fewer.",
					    "A user can have up to %d service accounts on a node",
					    SERVICE_ACCOUNT_LIMIT);
		TRY(check_os_account(change->node_id, name));
		text_list_add(granted, name);
	}
	return NULL;
}

static void describe_account(const struct account_change *change, struct buffer *text)
{
	const char *node = change->node_name ? change->node_name : "joined nodes";

	if (change->is_removal)
		buffer_format(text, "; no entry for %s", node);
	if (change->sets_os_account)
		buffer_format(text, "; OS account on %s: %s", node,
			      change->os_account ? change->os_account : "none");
	if (!change->sets_service_accounts)
		return;
	buffer_format(text, "; service accounts on %s:%s", node,
		      change->service_accounts.count ? "" : " none");
	VECTOR_EACH(name, &change->service_accounts)
		buffer_format(text, " %s", *name);
}

char *user_change_describe(const char *whom, const struct user_change *change)
{
	struct buffer text = {0};

	buffer_append_text(&text, whom);
	if (change->sets_role)
		buffer_format(&text, "; role: %s", role_names[change->role]);
	if (change->sets_disabled)
		buffer_append_text(&text, change->is_disabled ? "; disabled" : "; enabled");
	if (change->password_hash)
		buffer_append_text(&text, "; new password");
	VECTOR_EACH(account, &change->accounts)
		describe_account(account, &text);
	return buffer_take(&text);
}
