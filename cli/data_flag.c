#include "cli/data_flag.h"

#include "store/data_folder.h"
#include "web/secret.h"

struct flag data_flag(const char **value)
{
	return (struct flag){
		.name = "data",
		.placeholder = "DIR",
		.help = "The server's data folder. Default: $XDG_DATA_HOME/perfboard, or "
			"~/.local/share/perfboard.",
		.value = value,
	};
}

struct error *data_flag_folder(const char *value, char **out)
{
	if (!value)
		return data_folder_default(out);
	if (!value[0])
		return error_create(ERROR_INVALID, "Give a folder, or leave the option out.",
				    "--data is empty");
	*out = flag_path(value);
	return NULL;
}

struct error *data_flag_open_catalog(const char *value, enum catalog_mode mode,
				     struct catalog **out)
{
	AUTO_FREE char *folder = NULL;

	TRY(secrets_init());
	TRY(data_flag_folder(value, &folder));
	return catalog_open(folder, mode, out);
}
