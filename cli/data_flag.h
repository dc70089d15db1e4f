/* The --data flag of the commands that work on a server's data folder. */
#pragma once

#include "cli/flags.h"
#include "store/catalog.h"

struct flag data_flag(const char **value);

/* For a server: the folder that the value names, or this account's own. The caller frees *out. */
struct error *data_flag_folder(const char *value, char **out);

/* For work on a server's data: the same, but a packaged server's folder comes first. */
struct error *data_flag_find(const char *value, char **out);

/* Whether that finds a packaged server whose built-in node is off. */
bool data_flag_lacks_local_node(const char *value);

/*
 * Readies this process for work in the folder. Root becomes the folder's owner, for good, so that
 * it leaves no file that the server cannot use, and trusts nothing that the server wrote.
 */
struct error *data_flag_become_owner(const char *folder);

/* Both of those; and then opens the catalog, ready for work on passwords and tokens. */
struct error *data_flag_open_catalog(const char *value, enum catalog_mode mode,
				     struct catalog **out);
