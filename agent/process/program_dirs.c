#include "agent/process/program_dirs.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "agent/process/executable.h"
#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/path.h"

enum {
	/* The kernel follows no longer chain of scripts. */
	INTERPRETER_LIMIT = 5
};

/* Lists of places that code is taken from. A task may set them to trusted places. */
static const char *const place_variables[] = {
	"PATH",		  "LD_PRELOAD",
	"LD_AUDIT",	  "LD_LIBRARY_PATH",
	"GCONV_PATH",	  "OPENSSL_*S",
	"OPENSSL_CONF",	  "*_PLUGIN_PATH",
	"BASH_ENV",	  "ZDOTDIR",
	"PYTHONPATH",	  "PYTHONHOME",
	"PYTHONUSERBASE", "PYTHONPYCACHEPREFIX",
	"PERL*LIB",	  "RUBYLIB",
	"NODE_PATH",	  "CLASSPATH",
	"JAVA_HOME",	  "DOTNET_STARTUP_HOOKS",
};

/* These hold code, or options that load some. */
static const char *const code_variables[] = {
	"LD_ORIGIN_PATH", "LD_*_OUTPUT",      "BASH_FUNC_*", "SHELLOPTS", "PS4",
	"PYTHONWARNINGS", "PYTHONBREAKPOINT", "PERL5OPT",    "PERL5DB",	  "RUBYOPT",
	"NODE_OPTIONS",	  "*JAVA*_OPTIONS",   "JAVA_OPTS",   "LUA_INIT*", "CORECLR_*",
};

static bool is_under(const char *folder, const char *path)
{
	return text_equals(folder, "/") || (text_starts_with(path, folder) &&
					    (!path[strlen(folder)] || path[strlen(folder)] == '/'));
}

bool program_dirs_hold(const struct program_dirs *dirs, const char *real_path)
{
	VECTOR_EACH(folder, dirs->folders) {
		AUTO_FREE char *real_folder = realpath(*folder, NULL);

		if (real_folder && is_under(real_folder, real_path))
			return true;
	}
	return false;
}

static bool only_root_can_change(const char *path)
{
	AUTO_FREE char *part = text_copy(path);
	struct stat status;

	while (stat(part, &status) == 0 && status.st_uid == 0 &&
	       !(status.st_mode & (S_IWGRP | S_IWOTH))) {
		if (text_equals(part, "/"))
			return true;
		text_replace(&part, path_directory(part));
	}
	return false;
}

/*
 * For a path that others will resolve later. It must lead to the folders or to the system's own
 * files, and not by way of a link that a user could move.
 */
static bool is_trusted(const struct program_dirs *dirs, const char *path)
{
	AUTO_FREE char *real = path[0] == '/' ? realpath(path, NULL) : NULL;

	/* The dynamic linker expands $ORIGIN and the like. */
	if (!real || strstr(path, "/..") || strchr(path, '$') || text_starts_with(path, "/proc/"))
		return false;
	if (!program_dirs_hold(dirs, real))
		return only_root_can_change(path) && only_root_can_change(real);
	VECTOR_EACH(folder, dirs->folders) {
		if (is_under(*folder, path))
			return true;
	}
	return program_dirs_hold(dirs, path) || only_root_can_change(path);
}

struct error *program_dirs_refusal(const struct program_dirs *dirs, const char *what)
{
	AUTO(buffer) struct buffer list = {0};

	VECTOR_EACH(folder, dirs->folders)
		buffer_format(&list, "%s%s", list.size ? ", " : "", *folder);
	return error_with_remedy(
		error_create(ERROR_FORBIDDEN, NULL, "%s, and this node runs only code under %s",
			     what, buffer_text(&list)),
		"Use what is there, or ask an admin to add the folder to %s.", dirs->setting);
}

static struct error *check_interpreters(const struct program_dirs *dirs, const char *program)
{
	AUTO_FREE char *script = text_copy(program);

	for (int depth = 0; depth < INTERPRETER_LIMIT; depth++) {
		AUTO_FREE char *interpreter = executable_interpreter(script);

		if (!interpreter)
			break;
		if (interpreter[0] == '/' && access(interpreter, F_OK) != 0)
			return executable_error(script, errno);
		if (!is_trusted(dirs, interpreter)) {
			AUTO_FREE char *what = text_format(
				"%s is run by %s, which is not one of the system's own programs",
				script, interpreter);

			return program_dirs_refusal(dirs, what);
		}
		text_replace(&script, TAKE(interpreter));
	}
	return NULL;
}

struct error *program_dirs_check(const struct program_dirs *dirs, char **path)
{
	AUTO_FREE char *real = realpath(*path, NULL);

	if (!real)
		return executable_error(*path, errno);
	if (!program_dirs_hold(dirs, real)) {
		AUTO_FREE char *what = text_equals(real, *path)
					       ? text_format("The program is %s", real)
					       : text_format("%s leads to %s", *path, real);

		return program_dirs_refusal(dirs, what);
	}
	text_replace(path, TAKE(real));
	return check_interpreters(dirs, *path);
}

static bool matches_any(const char *name, const char *const *patterns, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (fnmatch(patterns[i], name, 0) == 0)
			return true;
	}
	return false;
}

static struct error *check_places(const struct program_dirs *dirs, const char *name,
				  const char *value)
{
	AUTO_FREE char *copy = text_copy(value);
	char *rest = copy;

	/* Some readers split at all of these, so a path that holds one could be read two ways. */
	for (const char *place; (place = strsep(&rest, ":"));) {
		if (!strpbrk(place, "; \t\n`") && is_trusted(dirs, place))
			continue;
		if (place[0] && (place[0] != '/' || access(place, F_OK) != 0))
			return error_with_remedy(error_create(ERROR_FORBIDDEN, NULL,
							      "%s has \"%s\", which is not the "
							      "full path of something that exists",
							      name, place),
						 "Give full paths with colons between, so that "
						 "they can be held against %s.",
						 dirs->setting);

		AUTO_FREE char *what = text_format("%s would have code taken from %s", name,
						   place[0] ? place : "the working directory");

		return program_dirs_refusal(dirs, what);
	}
	return NULL;
}

struct error *program_dirs_check_environment(const struct program_dirs *dirs,
					     const struct text_list *environment)
{
	VECTOR_EACH(entry, environment) {
		size_t length = strcspn(*entry, "=");
		AUTO_FREE char *name = memory_copy(*entry, length);

		if (matches_any(name, place_variables, ARRAY_LENGTH(place_variables)))
			TRY(check_places(dirs, name, *entry + length + ((*entry)[length] == '=')));
		if (!matches_any(name, code_variables, ARRAY_LENGTH(code_variables)))
			continue;

		AUTO_FREE char *what = text_format("%s can make a program load other code", name);

		return error_with_remedy(program_dirs_refusal(dirs, what),
					 "Leave it out, or set it in a script in one of those "
					 "folders. They come from %s.",
					 dirs->setting);
	}
	return NULL;
}
