/* Managing a server's nodes from its machine's shell. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/data_flag.h"
#include "core/base/json_writer.h"
#include "store/catalog_audit.h"
#include "web/node_access.h"
#include "web/secret.h"

struct node_flags {
	const char *data;
	const char *joined;
	const char *server;
	const char *pin;
};

/* Naming a node that exists joins it again, as after its machine was replaced. */
static struct error *find_or_add(struct catalog *catalog, const char *typed, struct node *node)
{
	AUTO_FREE char *name = NULL;
	int64_t id = 0;

	TRY(node_name_read(typed, &name));
	if (name) {
		AUTO(error) struct error *error = catalog_find_node(catalog, name, node);

		if (!error || error->kind != ERROR_NOT_FOUND)
			return TAKE(error);
	}
	TRY(catalog_add_node(catalog, name, &id));
	return catalog_get_node(catalog, id, node);
}

static struct error *print_identity(struct catalog *catalog, const struct node *node,
				    const struct node_flags *flags)
{
	AUTO_FREE char *secret = secret_create();

	TRY(node_join(catalog, node->id, secret, NULL));

	AUTO_JSON json_t *identity =
		json_pack("{s:o, s:o, s:s, s:o}", "server", json_text(flags->server), "pin",
			  json_text(flags->pin), "secret", secret, "name", json_text(node->name));

	json_print(identity, stdout);
	putchar('\n');
	return NULL;
}

static struct error *print_token(struct catalog *catalog, const struct node *node,
				 const char *token)
{
	AUTO_FREE char *url = NULL;
	AUTO_FREE char *pin = NULL;

	TRY(catalog_get_server_address(catalog, &url, &pin));

	AUTO_FREE char *command = node_join_command(url ? url : "URL", token, pin);

	puts(token);
	fprintf(stderr,
		"Within a day, run this on the machine%s:\n  %s\n"
		"With the package, add `--join-only && sudo systemctl restart perfboard-agent`.\n"
		"Without it, add --accounts with the names and @groups that tasks may act as.\n",
		node->has_joined ? ", which shuts the node's present agent out" : "", command);
	return NULL;
}

static struct error *add_node(struct catalog *catalog, const char *name,
			      const struct node_flags *flags)
{
	AUTO(node) struct node node = {0};
	AUTO_FREE char *token = NULL;
	int64_t expires_at = 0;

	TRY(find_or_add(catalog, name, &node));
	TRY(node_issue_token(catalog, node.id, &token, &expires_at));
	TRY(catalog_audit_shell(catalog, "node.add", "node %s", node.name));
	if (flags->joined)
		return print_identity(catalog, &node, flags);
	return print_token(catalog, &node, token);
}

static struct error *list_nodes(struct catalog *catalog, bool has_local_node)
{
	AUTO(node_list) struct node_list list = {0};

	TRY(catalog_list_nodes(catalog, &list));
	printf("%4s  %-8s  %s\n", "ID", "STATE", "NAME");
	VECTOR_EACH(node, &list.nodes) {
		AUTO_FREE char *name = text_printable(node->name);
		const char *state = node->has_joined ? "joined" : "waiting";

		if (node->id == LOCAL_NODE_ID && !has_local_node)
			continue;
		if (node->id == LOCAL_NODE_ID)
			state = "built-in";
		else if (node->is_revoked)
			state = "revoked";
		printf("%4" PRId64 "  %-8s  %s\n", node->id, state, name);
	}
	return NULL;
}

static struct error *revoke_node(struct catalog *catalog, const char *name)
{
	AUTO(node) struct node node = {0};

	TRY(catalog_find_node(catalog, name, &node));
	TRY(node_check_is_joinable(node.id));
	TRY(catalog_revoke_node(catalog, node.id));
	fprintf(stderr, "Revoked %s.\n", node.name);
	return catalog_audit_shell(catalog, "node.revoke", "node %s", node.name);
}

enum action {
	ACTION_ADD,
	ACTION_LIST,
	ACTION_REVOKE
};

static struct error *read_action(const struct usage *usage, const struct text_list *operands,
				 const struct node_flags *flags, enum action *out)
{
	static const char *const names[] = {"add", "list", "revoke"};
	int action =
		text_index(operands->count ? operands->items[0] : NULL, names, ARRAY_LENGTH(names));

	if (action < 0)
		return usage_error(usage, "Say what to do: add, list or revoke");
	if (operands->count > (action == ACTION_LIST ? 1 : 2))
		return usage_error(usage, "node %s does not take \"%s\"", names[action],
				   VECTOR_LAST(operands));
	if (action == ACTION_REVOKE && operands->count < 2)
		return usage_error(usage, "node revoke takes a node's name");
	if ((flags->joined || flags->server || flags->pin) &&
	    (action != ACTION_ADD || !flags->joined || !flags->server))
		return usage_error(usage, "--joined and --server go together, with node add");
	*out = (enum action)action;
	return NULL;
}

static struct error *run_node(int argc, char **argv, int *status)
{
	struct node_flags given = {0};
	const struct flag flags[] = {
		data_flag(&given.data),
		{"joined", 0, NULL,
		 "Join the node at once, and print its agent's identity.json in place of a token.",
		 &given.joined},
		{"server", 0, "URL", "With --joined: where the agent finds the server.",
		 &given.server},
		{"pin", 0, "PIN", "With --joined: the pin of the server's certificate.",
		 &given.pin},
		{0},
	};
	const struct usage usage = {
		.synopsis = "node (add [NAME] | list | revoke NAME) [--data DIR]",
		.description =
			"Manages a server's nodes, whether or not it is running. add prints a\n"
			"one-time token for `perfboard agent`; for a node that exists, a new one.\n"
			"revoke shuts a node's agent out, and fails its unfinished runs.",
		.flags = flags,
	};
	AUTO(text_list) struct text_list operands = {0};
	AUTO(catalog) struct catalog *catalog = NULL;
	enum action action = ACTION_LIST;

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &operands));
	TRY(read_action(&usage, &operands, &given, &action));
	TRY(data_flag_open_catalog(
		given.data, action == ACTION_ADD ? CATALOG_CREATE : CATALOG_EXISTING, &catalog));
	if (action == ACTION_ADD)
		return add_node(catalog, operands.items[1], &given);
	return action == ACTION_LIST ? list_nodes(catalog, !data_flag_lacks_local_node(given.data))
				     : revoke_node(catalog, operands.items[1]);
}

const struct command node_command = {"node", "Add, list or revoke a server's nodes", run_node};
