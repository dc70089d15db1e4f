#include "cli/flags.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "cli/config_file.h"
#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/path.h"

#define CONFIG_HELP                                                                                \
	"A file of `name = value` lines, named as these options are. The command line wins."

enum {
	HELP_COLUMN = 26,
	HELP_WIDTH = 80,
	FIRST_LONG_CODE = 256
};

static void print_wrapped(const char *text, int column)
{
	for (size_t length; (length = strcspn(text, " "));) {
		if (column > HELP_COLUMN && column + 1 + (int)length > HELP_WIDTH)
			column = printf("\n%*s", HELP_COLUMN, "") - 1;
		column += printf("%s%.*s", column > HELP_COLUMN ? " " : "", (int)length, text);
		text += length + strspn(text + length, " ");
	}
	putchar('\n');
}

static void print_flag(const struct flag *flag)
{
	int column = flag->letter ? printf("  -%c, ", flag->letter) : printf("  ");

	column += printf("--%s %s", flag->name, flag->placeholder ? flag->placeholder : "");
	if (column >= HELP_COLUMN)
		column = printf("\n") - 1;
	printf("%*s", HELP_COLUMN - column, "");
	print_wrapped(flag->help, HELP_COLUMN);
}

static void print_help(const struct usage *usage)
{
	printf("Usage: perfboard %s\n\n%s\n\nOptions:\n", usage->synopsis, usage->description);
	for (const struct flag *flag = usage->flags; flag->name; flag++)
		print_flag(flag);
	print_flag(&(struct flag){.name = "help", .letter = 'h', .help = "Show this help."});
	if (usage->examples)
		printf("\nExamples:\n%s\n", usage->examples);
}

struct error *usage_error(const struct usage *usage, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *message = text_vformat(format, arguments);
	va_end(arguments);
	return error_with_remedy(error_create(ERROR_INVALID, NULL, "%s", message),
				 "Usage: perfboard %s\nSee `perfboard %.*s --help`.",
				 usage->synopsis, (int)strcspn(usage->synopsis, " "),
				 usage->synopsis);
}

static int flag_code(const struct usage *usage, const struct flag *flag)
{
	return flag->letter ? flag->letter : FIRST_LONG_CODE + (int)(flag - usage->flags);
}

void flag_store(const struct flag *flag, const char *value)
{
	if (flag->values)
		text_list_add(flag->values, value);
	else
		*flag->value = value;
}

static struct error *store_flag(const struct usage *usage, int code, const char *word,
				bool *is_given)
{
	if (code == 'h') {
		print_help(usage);
		exit(EXIT_SUCCESS);
	}
	if (code == ':')
		return usage_error(usage, "%s needs a value", word);
	for (const struct flag *flag = usage->flags; flag->name; flag++) {
		if (flag_code(usage, flag) != code)
			continue;
		flag_store(flag, flag->placeholder ? optarg : "");
		is_given[flag - usage->flags] = true;
		return NULL;
	}
	if (optopt > 0 && optopt < FIRST_LONG_CODE)
		return usage_error(usage, "There is no option -%c", optopt);
	return usage_error(usage, "There is no option %s", word);
}

static struct error *parse_arguments(const struct usage *usage, int argc, char **argv,
				     bool *is_given, struct text_list *operands)
{
	AUTO_VECTOR VECTOR(struct option) options = {0};
	AUTO(buffer) struct buffer letters = {0};

	buffer_append_text(&letters, usage->operands_end_flags ? "+:h" : ":h");
	for (const struct flag *flag = usage->flags; flag->name; flag++) {
		int has_value = flag->placeholder ? required_argument : no_argument;

		VECTOR_PUSH(&options,
			    (struct option){flag->name, has_value, NULL, flag_code(usage, flag)});
		if (flag->letter)
			buffer_format(&letters, "%c%s", flag->letter, flag->placeholder ? ":" : "");
	}
	VECTOR_PUSH(&options, (struct option){"help", no_argument, NULL, 'h'});
	VECTOR_PUSH(&options, (struct option){0});

	optind = 0;
	for (int code;
	     (code = getopt_long(argc, argv, letters.bytes, options.items, NULL)) != -1;) {
		TRY(store_flag(usage, code, argv[optind - 1], is_given));
		/* In `--while -- ls -l`, the dashes end the flags although they were read as a
		 * value. */
		if (usage->operands_end_flags && text_equals(optarg, "--"))
			break;
	}
	for (int i = optind; i < argc; i++)
		text_list_add(operands, argv[i]);
	return NULL;
}

struct error *flags_parse(const struct usage *usage, int argc, char **argv,
			  struct text_list *operands)
{
	AUTO_VECTOR VECTOR(struct flag) flags = {0};
	struct usage joined = *usage;
	const char *config = NULL;
	char *last = argv[argc - 1];

	/* A script saved with CRLF ends its last word so. Another program's arguments stay as
	 * given. */
	if (!usage->operands_end_flags && text_ends_with(last, "\r"))
		last[strlen(last) - 1] = '\0';
	for (const struct flag *flag = usage->flags; flag->name; flag++)
		VECTOR_PUSH(&flags, *flag);
	for (const struct flag *flag = usage->more_flags; flag && flag->name; flag++)
		VECTOR_PUSH(&flags, *flag);
	if (usage->config_texts)
		VECTOR_PUSH(&flags, (struct flag){"config", 0, "FILE", CONFIG_HELP, &config});
	VECTOR_PUSH(&flags, (struct flag){0});
	joined.flags = flags.items;

	AUTO_FREE bool *is_given = NEW_ARRAY(bool, flags.count);

	TRY(parse_arguments(&joined, argc, argv, is_given, operands));
	if (usage->config_path)
		*usage->config_path = config;
	if (!config)
		return NULL;

	AUTO_FREE char *path = flag_path(config);

	/* One file cannot name another. */
	flags.items[flags.count - 2].name = NULL;
	return config_file_apply(path, flags.items, is_given, usage->config_texts);
}

char *flag_path(const char *value)
{
	return path_expand_home(value, getenv("HOME"));
}
