#include "cli/limit_flags.h"

#include <stdio.h>
#include <string.h>

#include "agent/process/account_list.h"
#include "core/base/path.h"

/* A way to write a list. */
struct list_syntax {
	const char *separators;

	/* Text that names something as a whole is not split, as "@domain users" is not. */
	bool (*exists)(const char *entry);
};

void limit_flags_deinit(struct limit_flags *given)
{
	text_list_deinit(&given->accounts);
	text_list_deinit(&given->program_dirs);
}

struct flag limit_flag_accounts(struct limit_flags *given)
{
	return (struct flag){
		.name = "accounts",
		.placeholder = "LIST",
		.help = "The OS accounts that tasks may act as, as names and @groups with commas "
			"between. Root counts only if it is named. Default: none for an agent that "
			"is root; any other acts only as itself.",
		.values = &given->accounts,
	};
}

struct flag limit_flag_allow_system(struct limit_flags *given)
{
	return (struct flag){
		.name = "allow-system",
		.help = "Let admins attach to any process, and sample the whole system, CPUs and "
			"cgroups.",
		.value = &given->allow_system,
	};
}

struct flag limit_flag_program_dirs(struct limit_flags *given)
{
	return (struct flag){
		.name = "program-dirs",
		.placeholder = "LIST",
		.help = "Start only programs under these folders, with commas between. Default: "
			"any program.",
		.values = &given->program_dirs,
	};
}

static bool folder_exists(const char *entry)
{
	AUTO_FREE char *path = flag_path(entry);

	return access(path, F_OK) == 0;
}

/* Splits by each separator in turn. */
static void split(const struct list_syntax *syntax, const struct text_list *given,
		  struct text_list *entries)
{
	VECTOR_EACH(text, given)
		text_list_adopt(entries, path_from_input(*text));
	for (const char *separator = syntax->separators; *separator; separator++) {
		AUTO(text_list) struct text_list whole = *entries;

		*entries = (struct text_list){0};
		VECTOR_EACH(entry, &whole) {
			const char letter[] = {*separator, '\0'};
			const char *at = syntax->exists(*entry) ? "" : letter;
			char *rest = *entry;

			for (const char *part; (part = strsep(&rest, at));) {
				AUTO_FREE char *clean = path_from_input(part);

				if (clean[0])
					text_list_add(entries, clean);
			}
		}
	}
}

static struct error *read_accounts(const struct text_list *given, struct text_list *accounts)
{
	split(&(struct list_syntax){", \t", account_entry_exists}, given, accounts);
	VECTOR_EACH(entry, accounts) {
		if (text_equals(*entry, "@") || strpbrk(*entry, "*%:/;"))
			return error_create(ERROR_INVALID,
					    "Give names and groups, as in `alice,bob,@developers`.",
					    "\"%s\" in accounts is neither a name nor a @group",
					    *entry);
	}
	return NULL;
}

static struct error *read_folders(const struct text_list *given, struct text_list *folders)
{
	split(&(struct list_syntax){",: ", folder_exists}, given, folders);
	/* An unset variable in a script must not lift the limit. */
	if (given->count && !folders->count)
		return error_create(ERROR_INVALID,
				    "Name a folder, or leave the setting out to allow any program.",
				    "program-dirs is empty");
	VECTOR_EACH(folder, folders) {
		text_replace(folder, flag_path(*folder));
		if ((*folder)[0] != '/' || strchr(*folder, '*'))
			return error_create(
				ERROR_INVALID,
				"Give whole folders, as in `/opt/apps,/srv/builds`. "
				"Each includes the folders under it.",
				"\"%s\" in program-dirs is not the full path of a folder", *folder);
	}
	return NULL;
}

struct error *limit_flags_read(const struct limit_flags *given, const char *config_path,
			       struct node_limits *limits)
{
	AUTO_FREE char *expanded = config_path ? flag_path(config_path) : NULL;
	AUTO_FREE char *here = getcwd(NULL, 0);

	limits->allows_system = given->allow_system != NULL;
	limits->config_path = expanded ? path_join(here, expanded) : NULL;
	TRY(read_accounts(&given->accounts, &limits->accounts));
	return read_folders(&given->program_dirs, &limits->program_dirs);
}

void limit_flags_warn(const struct node_limits *limits)
{
	AUTO(text_list) struct text_list warnings = {0};

	node_limits_list_warnings(limits, &warnings);
	VECTOR_EACH(warning, &warnings) {
		AUTO_FREE char *printable = text_printable(*warning);

		fprintf(stderr, "Warning: %s\n", printable);
	}
}

struct error *limit_flags_for_local_node(const struct limit_flags *given, const char *config_path,
					 struct text_list *arguments)
{
	AUTO(node_limits) struct node_limits limits = {.is_built_in = true};

	TRY(limit_flags_read(given, config_path, &limits));
	limit_flags_warn(&limits);
	VECTOR_EACH(folder, &limits.program_dirs)
		text_list_adopt(arguments, text_format("--program-dirs=%s", *folder));
	if (limits.config_path)
		text_list_adopt(arguments, text_format("--set-in=%s", limits.config_path));
	return NULL;
}
