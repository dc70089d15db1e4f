/* Templates: the settings of a task, saved under a name. Names match in any case. */
#pragma once

#include "core/profile/task_spec.h"
#include "store/catalog.h"

#define TEMPLATE_LIMIT 1000

struct task_template {
	int64_t id;
	char *name;
	int64_t owner_id;
	char *owner_name;
	int64_t changed_at;
	char *changed_by;   /* a user's name */
	char *project_name; /* or NULL */
	struct task_spec spec;
	struct id_list nodes;	     /* none leaves the choice to whoever uses it */
	struct text_list node_names; /* in the same order; a node that is gone has its id */
};

void task_template_deinit(struct task_template *saved);
DEFINE_AUTO_DEINIT(task_template)

struct template_list {
	VECTOR(struct task_template) templates; /* by name */
};

void template_list_deinit(struct template_list *list);
DEFINE_AUTO_DEINIT(template_list)

struct error *catalog_list_templates(struct catalog *catalog, struct template_list *out);

/* These fail with ERROR_NOT_FOUND. */
struct error *catalog_get_template(struct catalog *catalog, int64_t id, struct task_template *out);
struct error *catalog_find_template(struct catalog *catalog, const char *name,
				    struct task_template *out);

/*
 * Adds a template and sets its id if that is zero; else stores all but its owner. Its project is
 * made if need be. Fails with ERROR_CONFLICT if another template has the name.
 */
struct error *catalog_save_template(struct catalog *catalog, struct task_template *saved);

struct error *catalog_remove_template(struct catalog *catalog, int64_t id);
