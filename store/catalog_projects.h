/* Projects, which group tasks. Names match in any case. */
#pragma once

#include "core/base/vector.h"
#include "store/catalog.h"

#define PROJECT_LIMIT 1000

/* In a filter, this stands for the tasks that are in no project. No project has the name. */
#define NO_PROJECT "-"

struct project {
	int64_t id;
	char *name;
	int64_t owner_id; /* who made it; 0 if they are gone */
	char *owner_name;
	int64_t created_at;
	int64_t task_count;
};

void project_deinit(struct project *project);
DEFINE_AUTO_DEINIT(project)

struct project_list {
	VECTOR(struct project) projects; /* by name */
};

void project_list_deinit(struct project_list *list);
DEFINE_AUTO_DEINIT(project_list)

struct error *catalog_list_projects(struct catalog *catalog, struct project_list *out);

/* Fails with ERROR_NOT_FOUND. */
struct error *catalog_get_project(struct catalog *catalog, int64_t id, struct project *out);

/* These fail with ERROR_CONFLICT if another project has the name. */
struct error *catalog_add_project(struct catalog *catalog, const char *name, int64_t user_id,
				  int64_t *id);
struct error *catalog_rename_project(struct catalog *catalog, int64_t id, const char *name);

/* Its tasks and templates stay, in no project. */
struct error *catalog_remove_project(struct catalog *catalog, int64_t id);

/* Fails with ERROR_CONFLICT if `name` would be one project too many. NULL is no project. */
struct error *catalog_check_project_room(struct catalog *catalog, const char *name);

/* Moves a task to the project `name`, which is made for `user_id` if need be. NULL is none. */
struct error *catalog_set_task_project(struct catalog *catalog, int64_t task_id, const char *name,
				       int64_t user_id);
