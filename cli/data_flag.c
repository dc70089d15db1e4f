#include "cli/data_flag.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/packaged.h"
#include "store/data_folder.h"
#include "web/secret.h"

struct flag data_flag(const char **value)
{
	return (struct flag){
		.name = "data",
		.placeholder = "DIR",
		.help = "The server's data folder. Default: $XDG_DATA_HOME/perfboard, or "
			"~/.local/share/perfboard. Commands other than serve prefer that of a "
			"packaged server.",
		.value = value,
	};
}

static struct error *named_or_own_folder(const char *value, char **out)
{
	if (!value)
		return data_folder_default(out);
	if (!value[0])
		return error_create(ERROR_INVALID, "Give a folder, or leave the option out.",
				    "--data is empty");
	*out = flag_path(value);
	return NULL;
}

struct error *data_flag_folder(const char *value, char **out)
{
	AUTO(packaged_server) struct packaged_server packaged = packaged_server_find();

	TRY(named_or_own_folder(value, out));
	if (geteuid() == 0 && packaged_server_has_folder(&packaged, *out))
		return error_create(
			ERROR_FORBIDDEN,
			"Start that with `sudo systemctl start perfboard-server`, or as "
			"its account with `sudo -u perfboard`.",
			"%s belongs to the packaged server", *out);
	return NULL;
}

static bool has_own_catalog(void)
{
	AUTO_FREE char *folder = NULL;
	AUTO(error) struct error *error = data_folder_default(&folder);
	AUTO_FREE char *path = error ? NULL : data_folder_catalog_path(folder);

	return path && access(path, F_OK) == 0;
}

struct error *data_flag_find(const char *value, char **out)
{
	AUTO(packaged_server) struct packaged_server packaged = packaged_server_find();
	bool may_use = packaged_server_is_usable(&packaged);

	if (value || !packaged.folder || (!may_use && has_own_catalog()))
		return named_or_own_folder(value, out);
	if (!may_use)
		return error_create(ERROR_FORBIDDEN,
				    "Run this with sudo, or give --data the folder of a server of "
				    "your own.",
				    "This machine's server keeps its data in %s", packaged.folder);
	if (has_own_catalog())
		fputs("Using the packaged server's data. For this account's own, give --data.\n",
		      stderr);
	*out = TAKE(packaged.folder);
	return NULL;
}

bool data_flag_lacks_local_node(const char *value)
{
	AUTO(packaged_server) struct packaged_server packaged = packaged_server_find();
	AUTO_FREE char *named = value ? flag_path(value) : NULL;

	return packaged.lacks_local_node && (named ? packaged_server_has_folder(&packaged, named)
						   : packaged_server_is_usable(&packaged));
}

/* A server that runs as root may have been given somebody else's folder. */
static bool is_used_by_root(const char *folder)
{
	AUTO_FREE char *path = data_folder_catalog_path(folder);
	struct stat status;

	return lstat(path, &status) == 0 && status.st_uid == 0;
}

/* After its loss, the packaged server's folder may be missing, or root's and empty. */
static struct error *provide_packaged_folder(const char *folder)
{
	AUTO(packaged_server) struct packaged_server packaged = packaged_server_find();
	struct stat status;

	if (!packaged_server_has_folder(&packaged, folder) ||
	    (stat(folder, &status) == 0 && status.st_uid != 0))
		return NULL;
	if ((mkdir(folder, 0700) != 0 && errno != EEXIST) ||
	    chown(folder, packaged.uid, packaged.gid) != 0)
		return error_from_errno(errno, "Create it for the server's account.",
					"Cannot create %s", folder);
	return NULL;
}

struct error *data_flag_become_owner(const char *folder)
{
	struct stat status;

	TRY(secrets_init());
	if (geteuid() != 0 || is_used_by_root(folder))
		return NULL;
	TRY(provide_packaged_folder(folder));
	if (stat(folder, &status) != 0 || status.st_uid == 0)
		return NULL;

	const struct passwd *owner = getpwuid(status.st_uid);
	gid_t gid = owner ? owner->pw_gid : status.st_gid;

	if ((owner ? initgroups(owner->pw_name, gid) : setgroups(0, NULL)) != 0 ||
	    setresgid(gid, gid, gid) != 0 ||
	    setresuid(status.st_uid, status.st_uid, status.st_uid) != 0)
		return error_from_errno(errno, "Run this as that account.",
					"Cannot act as the owner of %s", folder);
	return NULL;
}

struct error *data_flag_open_catalog(const char *value, enum catalog_mode mode,
				     struct catalog **out)
{
	AUTO_FREE char *folder = NULL;

	TRY(data_flag_find(value, &folder));
	TRY(data_flag_become_owner(folder));
	return catalog_open(folder, mode, out);
}
