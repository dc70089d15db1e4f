/* Debug info and source from debuginfod servers. A fetch may take long, and one thread does all. */
#pragma once

#include "agent/binary/debug_search.h"
#include "agent/process/file_owner.h"
#include "core/base/json.h"

struct debuginfod;

/* The library takes its settings from the environment, so call this before starting threads. */
void debuginfod_prepare_environment(const char *home);

/* Borrows both. Whoever's `rights` are in use, the cache is read and written with our own. */
struct debuginfod *debuginfod_create(struct file_rights *rights, json_t *warnings);
void debuginfod_destroy(struct debuginfod *servers);

/* After the last fetch: warns if none of them gave a file. `servers` may be NULL. */
void debuginfod_finish(const struct debuginfod *servers);

/* A file with that very build id, or none. `servers` and `build_id` may be NULL. */
struct debug_match debuginfod_fetch_debug_file(struct debuginfod *servers, const char *build_id);

/* A descriptor to read from, or -1. The caller frees *cached_path. `build_id` may be NULL. */
int debuginfod_fetch_source(struct debuginfod *servers, const char *build_id, const char *path,
			    char **cached_path);
