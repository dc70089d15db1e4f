#include "agent/runtime/jit_name.h"

#include <ctype.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/path.h"

#define PYTHON_PREFIX "py::"
#define FILE_URL_PREFIX "file://"

/* "py::Shape.area:/srv/shapes.py" */
static bool parse_python(const char *text, struct jit_name *out)
{
	if (!text_starts_with(text, PYTHON_PREFIX))
		return false;
	text += strlen(PYTHON_PREFIX);

	const char *colon = strchrnul(text, ':');

	out->function.name = memory_copy(text, (size_t)(colon - text));
	/* "<string>" and "<frozen os>" are no files. */
	if (colon[0] && colon[1] && colon[1] != '<')
		out->path = text_copy(colon + 1);
	return true;
}

/* Cuts ":NUMBER" off the end. */
static unsigned cut_number(char *text)
{
	char *colon = strrchr(text, ':');

	if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
		return 0;
	*colon = '\0';
	return (unsigned)strtoul(colon + 1, NULL, 10);
}

static char *path_of_script(const char *script)
{
	struct buffer path = {0};

	if (!text_starts_with(script, FILE_URL_PREFIX))
		return script[0] == '/' ? text_copy(script) : NULL;
	for (const char *next = script + strlen(FILE_URL_PREFIX); *next; next++) {
		char byte = *next;

		if (byte == '%' && isxdigit((unsigned char)next[1]) &&
		    isxdigit((unsigned char)next[2])) {
			byte = (char)strtoul((char[]){next[1], next[2], '\0'}, NULL, 16);
			next += 2;
		}
		buffer_append_byte(&path, byte);
	}
	return buffer_take(&path);
}

static const char *skip_v8_tag(const char *text)
{
	static const char *const tags[] = {
		"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};

	for (size_t i = 0; i < ARRAY_LENGTH(tags); i++) {
		if (text_starts_with(text, tags[i]))
			return text + strlen(tags[i]);
	}
	return NULL;
}

/* "JS:*get area /srv/my shapes.js:12:9", where the sign is the tier. */
static bool parse_v8(const char *text, struct jit_name *out)
{
	const char *rest = skip_v8_tag(text);

	if (!rest)
		return false;

	AUTO_FREE char *name = text_copy(rest + strspn(rest, "~^+*'"));
	char *space = strstr(name, " /");
	unsigned last_number = cut_number(name);
	unsigned line = cut_number(name);

	if (!space)
		space = strrchr(name, ' ');
	if (space)
		*space = '\0';

	const char *script = space ? space + 1 : "";

	out->line = line ? line : last_number;
	out->path = path_of_script(script);
	out->function.name =
		name[0] ? text_copy(name)
			: text_format("(anonymous %s:%u)",
				      path_base(out->path ? out->path : script), out->line);
	/* Without a file, only this tells the functions of Node's own modules apart. */
	if (!out->path && name[0] && script[0])
		out->function.signature = text_format("%s %s:%u", name, script, out->line);
	return true;
}

/* "long shapes.Grid.sum(int, int)" */
static bool parse_java(const char *text, struct jit_name *out)
{
	const char *space = strchr(text, ' ');
	const char *bracket = strchr(text, '(');

	if (!space || !bracket || bracket <= space + 1 || !text_ends_with(text, ")"))
		return false;
	out->function.name = memory_copy(space + 1, (size_t)(bracket - space - 1));
	out->function.signature = text_copy(text);
	return true;
}

struct jit_name jit_name_parse(const char *text, enum runtime runtime)
{
	struct jit_name name = {0};

	if (parse_python(text, &name) || parse_v8(text, &name) ||
	    (runtime == RUNTIME_JVM && parse_java(text, &name)))
		return name;
	if (text[0] == '_')
		name.function = function_name_from_symbol(text);
	else
		name.function.name = text_copy(text);
	return name;
}

void jit_name_deinit(struct jit_name *name)
{
	function_name_deinit(&name->function);
	free(name->path);
}
