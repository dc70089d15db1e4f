#include "agent/node/examples.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "core/base/embedded.h"
#include "core/base/file.h"
#include "core/base/path.h"

/* The sources come before the programs, so that none looks newer than its program. */
extern const struct embedded_file example_files[];

static const struct {
	const char *pair;
	const char *program;
	const char *title;
	const char *analysis;
	const char *range;
} examples[] = {
	{"cache", "column_sum", "Example: sum by columns", "hotspot", "user"},
	{"cache", "row_sum", "Example: sum by rows", "hotspot", "user"},
	{"lock", "lock_wide", "Example: lock around a lookup", "wait", "all"},
	{"lock", "lock_narrow", "Example: lock around an addition", "wait", "all"},
	{"sync", "sync_each", "Example: sync each record", "wait", "all"},
	{"sync", "sync_batch", "Example: sync in batches", "wait", "all"},
	{"transpose", "transpose_naive", "Example: transpose by rows", "hotspot", "user"},
	{"transpose", "transpose_tiled", "Example: transpose in tiles", "hotspot", "user"},
	{"branch", "filter_branchy", "Example: filter with a branch", "hotspot", "user"},
	{"branch", "filter_branchless", "Example: filter without a branch", "hotspot", "user"},
	{"sharing", "counters_adjacent", "Example: counters in one cache line", "memory", "user"},
	{"sharing", "counters_padded", "Example: counters in lines of their own", "memory", "user"},
};

/* In a shared folder such as /tmp, somebody else could have made ours first. */
static bool is_usable(const char *folder)
{
	AUTO(error) struct error *error = file_make_directories(folder, 0755);
	struct statvfs mount;
	struct stat status;

	return !error && lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
	       status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)) &&
	       statvfs(folder, &mount) == 0 && !(mount.f_flag & (ST_NOEXEC | ST_RDONLY));
}

static char *choose_folder(const struct account *account)
{
	AUTO(text_list) struct text_list folders = {0};

	if (access(account->home, W_OK) == 0)
		text_list_adopt(&folders, path_join(account->home, ".cache/perfboard/examples"));
	text_list_adopt(&folders, text_format("/tmp/perfboard-examples-%u", account->uid));
	text_list_adopt(&folders, text_format("/var/tmp/perfboard-examples-%u", account->uid));
	VECTOR_EACH(folder, &folders) {
		if (is_usable(*folder))
			return text_copy(*folder);
	}
	return NULL;
}

/* By renaming, since an earlier copy may be running. */
static struct error *unpack_file(const char *folder, const struct embedded_file *file)
{
	AUTO_FREE char *path = path_join(folder, file->name);
	AUTO_FREE char *draft = text_format("%s.XXXXXX", path);
	AUTO_FD int fd = mkstemp(draft);

	if (fd >= 0 && file_write_all(fd, file->start, embedded_file_size(file)) &&
	    fchmod(fd, strchr(file->name, '.') ? 0644 : 0755) == 0 && rename(draft, path) == 0)
		return NULL;

	struct error *error =
		error_from_errno(errno, "Check that the disk has room.", "Cannot write %s", path);

	unlink(draft);
	return error;
}

static json_t *describe_task(const char *folder, size_t index)
{
	AUTO_FREE char *program = path_join(folder, examples[index].program);

	return json_pack("{s:s, s:s, s:s, s:[o], s:o, s:i, s:s}", "pair", examples[index].pair,
			 "analysis", examples[index].analysis, "name", examples[index].title,
			 "command", json_text(program), "source_dir", json_text(folder),
			 "duration_s", 60, "range", examples[index].range);
}

/* No exception is made for them: the account could put any program in their place. */
static struct error *check_allowed(const char *folder, const struct program_dirs *allowed)
{
	AUTO_FREE char *real = realpath(folder, NULL);

	if (!allowed || (real && program_dirs_hold(allowed, real)))
		return NULL;

	AUTO_FREE char *what = text_format("The examples would be started from %s", folder);

	return error_with_remedy(program_dirs_refusal(allowed, what),
				 "Profile a program there instead. The folders come from %s.",
				 allowed->setting);
}

struct error *examples_unpack(const struct account *account, const struct program_dirs *allowed,
			      json_t *result)
{
	AUTO_FREE char *folder = choose_folder(account);

	if (!folder)
		return error_create(
			ERROR_FAILED, "Give the account a home folder that it can write to.",
			"The account %s has no folder to run the examples from", account->name);
	TRY(check_allowed(folder, allowed));
	for (const struct embedded_file *file = example_files; file->name; file++)
		TRY(unpack_file(folder, file));

	json_t *tasks = json_array();

	for (size_t i = 0; i < ARRAY_LENGTH(examples); i++)
		json_array_append_new(tasks, describe_task(folder, i));
	json_object_set_new(result, "tasks", tasks);
	return NULL;
}
