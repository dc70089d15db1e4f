#include "cli/data_flag.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/config_file.h"
#include "store/data_folder.h"
#include "web/secret.h"

#define PACKAGED_CONFIG "/etc/perfboard/server.conf"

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

/* NULL unless the packaged server has been set up here. */
static char *packaged_folder(struct stat *status)
{
	AUTO_FREE char *folder = config_file_peek(PACKAGED_CONFIG, data_flag(NULL));

	return folder && stat(folder, status) == 0 ? TAKE(folder) : NULL;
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

static bool is_same_folder(const char *path, const struct stat *other)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_dev == other->st_dev &&
	       status.st_ino == other->st_ino;
}

struct error *data_flag_folder(const char *value, char **out)
{
	struct stat status;
	AUTO_FREE char *packaged = packaged_folder(&status);

	TRY(named_or_own_folder(value, out));
	if (packaged && status.st_uid != geteuid() && is_same_folder(*out, &status))
		return error_create(
			ERROR_FORBIDDEN,
			"Start that with `sudo systemctl start perfboard-server`, or as "
			"its account with `sudo -u perfboard`.",
			"%s belongs to the packaged server", *out);
	return NULL;
}

static bool may_use_folder(const struct stat *status)
{
	return geteuid() == 0 || geteuid() == status->st_uid;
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
	struct stat status;
	AUTO_FREE char *packaged = value ? NULL : packaged_folder(&status);
	bool may_use = packaged && may_use_folder(&status);

	if (!packaged || (!may_use && has_own_catalog()))
		return named_or_own_folder(value, out);
	if (!may_use)
		return error_create(ERROR_FORBIDDEN,
				    "Run this with sudo, or give --data the folder of a server of "
				    "your own.",
				    "This machine's server keeps its data in %s", packaged);
	if (has_own_catalog())
		fputs("Using the packaged server's data. For this account's own, give --data.\n",
		      stderr);
	*out = TAKE(packaged);
	return NULL;
}

bool data_flag_lacks_local_node(const char *value)
{
	struct stat status;
	AUTO_FREE char *packaged = packaged_folder(&status);
	AUTO_FREE char *named = value ? flag_path(value) : NULL;
	AUTO_FREE char *is_off = config_file_peek(PACKAGED_CONFIG, (struct flag){"no-local-node"});

	return packaged && is_off &&
	       (named ? is_same_folder(named, &status) : may_use_folder(&status));
}

/* A server that runs as root may have been given somebody else's folder. */
static bool is_used_by_root(const char *folder)
{
	AUTO_FREE char *path = data_folder_catalog_path(folder);
	struct stat status;

	return lstat(path, &status) == 0 && status.st_uid == 0;
}

struct error *data_flag_become_owner(const char *folder)
{
	struct stat status;

	TRY(secrets_init());
	if (geteuid() != 0 || stat(folder, &status) != 0 || status.st_uid == 0 ||
	    is_used_by_root(folder))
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
