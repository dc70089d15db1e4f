#include "agent/process/executable.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/words.h"

enum {
	/* As much as the kernel reads of a script's first line. */
	FIRST_LINE_BYTES = 256
};

static bool starts_with_a_file(const char *path)
{
	AUTO_FREE char *first_word = memory_copy(path, strcspn(path, " "));
	struct stat status;

	return strchr(path, ' ') && stat(first_word, &status) == 0 && S_ISREG(status.st_mode);
}

static struct error *unreachable(const char *path, const char *account_name)
{
	if (errno == EACCES)
		return error_create(
			ERROR_INVALID,
			"Move the program, or let that account enter the folders above it.",
			"The account %s may not reach %s", account_name, path);
	return error_create(ERROR_INVALID,
			    starts_with_a_file(path)
				    ? "Give the program's path alone, and its arguments apart."
				    : "Check the path, and that the program is built.",
			    "%s does not exist", path);
}

static struct error *not_executable(const char *path, const char *account_name)
{
	AUTO_FREE char *quoted = words_quote(path);
	struct error *error = error_create(
		ERROR_INVALID, NULL, "%s is not executable for the account %s", path, account_name);
	struct statvfs mount;

	if (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOEXEC))
		return error_with_remedy(error,
					 "Its file system is mounted noexec: copy it elsewhere.");
	return error_with_remedy(error, "Choose the built program, or run `chmod +x %s`.", quoted);
}

struct error *executable_check(const char *path, const char *account_name)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return unreachable(path, account_name);
	if (!S_ISREG(status.st_mode))
		return error_create(ERROR_INVALID, "Give the path of the program itself.",
				    "%s is %s", path,
				    S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
	return access(path, X_OK) == 0 ? NULL : not_executable(path, account_name);
}

static char *first_line(const char *path)
{
	AUTO_FD int fd = file_open_regular(path);
	char start[FIRST_LINE_BYTES + 1] = {0};

	if (read(fd, start, FIRST_LINE_BYTES) < 0)
		start[0] = '\0';
	return memory_copy(start, strcspn(start, "\n"));
}

char *executable_interpreter(const char *path)
{
	AUTO_FREE char *line = first_line(path);

	if (!text_starts_with(line, "#!"))
		return NULL;

	const char *name = line + 2 + strspn(line + 2, " \t");

	return memory_copy(name, strcspn(name, " \t"));
}

static const char *exec_remedy(const char *path, int code)
{
	AUTO_FREE char *line = first_line(path);
	bool is_script = text_starts_with(line, "#!");

	if (text_starts_with(line, "\ufeff#!"))
		return "It starts with a byte order mark: save it as UTF-8 without one.";
	if (is_script && text_ends_with(line, "\r"))
		return "It has Windows line endings: save it with LF alone.";
	if (code == ENOENT)
		return is_script ? "The interpreter on its #! line is missing: install it."
				 : "Its dynamic linker is missing: build it for this system.";
	if (code == ENOEXEC)
		return "A script needs a first line such as #!/bin/sh, and a binary must be built "
		       "for "
		       "this CPU.";
	if (code == ETXTBSY)
		return "It is being written: wait for the build to finish.";
	return "Check that it starts from a shell.";
}

struct error *executable_error(const char *path, int code)
{
	return error_create(ERROR_INVALID, exec_remedy(path, code), "Cannot start %s: %s", path,
			    strerror(code));
}

bool executable_changes_identity(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return false;
	return ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
	       ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
	       (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0) ||
	       access(path, R_OK) != 0;
}
