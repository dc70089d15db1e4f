/* An operand that names a run on a server: 12, run:12, its link, or latest:SERIES,KEY=VALUE. */
#pragma once

#include "cli/remote.h"
#include "core/profile/profile.h"

enum operand_kind {
	OPERAND_FILE,
	OPERAND_ID,
	OPERAND_LINK,
	OPERAND_LATEST
};

/* A file that exists always wins, and a bare number is an id only where a server is named. */
enum operand_kind server_run_kind(const char *operand, const struct remote_flags *flags);

struct server_run {
	json_t *run; /* as the API gives it */
	struct profile *profile;
	bool is_missing; /* with an error: the server answered, and has no such run */
};

void server_run_deinit(struct server_run *found);
DEFINE_AUTO_DEINIT(server_run)

/*
 * Finds, downloads and loads the run. "latest" passes over runs that did not finish, and over
 * `other`, which may be NULL, so that a run is not compared with its own upload.
 */
struct error *server_run_load(const char *operand, const struct remote_flags *flags,
			      const struct profile *other, struct server_run *out);

/* "run 12 (nightly, branch=main)". The caller frees it. */
char *server_run_title(const json_t *run);
