/* The --data flag of the commands that work on a server's data folder. */
#pragma once

#include "cli/flags.h"
#include "store/catalog.h"

struct flag data_flag(const char **value);

/* The folder that the flag's value names; the default for NULL. The caller frees *out. */
struct error *data_flag_folder(const char *value, char **out);

/* Opens that folder's catalog, ready for work on passwords and tokens. */
struct error *data_flag_open_catalog(const char *value, enum catalog_mode mode,
				     struct catalog **out);
