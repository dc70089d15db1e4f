/* Who may start programs on a node, and as which OS account. A node has limits of its own too. */
#pragma once

#include "core/profile/task_spec.h"
#include "store/catalog_nodes.h"
#include "store/catalog_users.h"

struct launch_policy {
	char *server_account;
	char *boot_id; /* tells an agent on this machine from others; may be NULL */
	bool is_root;
};

/* Describes the account that this process runs as. */
void launch_policy_init(struct launch_policy *policy);
void launch_policy_deinit(struct launch_policy *policy);
DEFINE_AUTO_DEINIT(launch_policy)

/* The account that a user maps to, or NULL. It is borrowed from one of the arguments. */
const char *launch_policy_account(const struct launch_policy *policy, const struct user *user,
				  int64_t node_id);

/* Fails with ERROR_FORBIDDEN for a viewer, and for a user who is disabled. */
struct error *launch_policy_check_role(const struct user *user);

/* Fails with ERROR_FORBIDDEN unless the user may launch as their account on the node. */
struct error *launch_policy_check(const struct launch_policy *policy, const struct user *user,
				  const struct node *node);

/*
 * A message of node_protocol.h that acts as `user`, about `spec` unless that is NULL. Fails with
 * ERROR_FORBIDDEN unless they may launch, and their role allows the task's kind of target.
 */
struct error *launch_policy_compose(const struct launch_policy *policy, const struct user *user,
				    const struct node *node, const char *type,
				    const struct task_spec *spec, json_t **out);
