#include "cli/packaged.h"

#include <pwd.h>
#include <sys/stat.h>

#include "cli/config_file.h"
#include "core/base/path.h"

#define SERVER_ACCOUNT "perfboard"

struct packaged_server packaged_server_find(void)
{
	AUTO_FREE char *folder = config_file_peek(PACKAGED_SERVER_CONFIG,
						  (struct flag){"data", .placeholder = "DIR"});
	const struct passwd *account = folder ? getpwnam(SERVER_ACCOUNT) : NULL;

	if (!account)
		return (struct packaged_server){0};

	AUTO_FREE char *no_local_node =
		config_file_peek(PACKAGED_SERVER_CONFIG, (struct flag){"no-local-node"});

	return (struct packaged_server){path_normalize(folder), account->pw_uid, account->pw_gid,
					no_local_node != NULL};
}

bool packaged_server_has_folder(const struct packaged_server *server, const char *path)
{
	AUTO_FREE char *plain = path_normalize(path);
	struct stat named;
	struct stat own;

	if (!server->folder)
		return false;
	if (stat(path, &named) != 0 || stat(server->folder, &own) != 0)
		return text_equals(plain, server->folder);
	return named.st_dev == own.st_dev && named.st_ino == own.st_ino;
}

bool packaged_server_is_usable(const struct packaged_server *server)
{
	return server->folder && (geteuid() == 0 || geteuid() == server->uid);
}

void packaged_server_deinit(struct packaged_server *server)
{
	text_replace(&server->folder, NULL);
}
