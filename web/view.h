/*
 * A server that only shows run files. It has no node and no data folder: its catalog is in memory,
 * and its one user, a viewer, is whoever opens a one-time link.
 */
#pragma once

#include "web/server.h"

struct viewed_file {
	const char *name;
	struct profile *profile; /* owned */
};

struct viewed_files {
	VECTOR(struct viewed_file) files;
};

void viewed_files_deinit(struct viewed_files *files);
DEFINE_AUTO_DEINIT(viewed_files)

/* Like server_start(). It takes the profiles over, as runs 1, 2, ... of tasks with the same ids. */
struct error *server_start_view(const char *address, struct viewed_files *files,
				struct server **out);

/* The secret of one more link, which the caller frees. */
struct error *view_issue_link(struct server *server, char **secret);
