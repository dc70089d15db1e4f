#include "core/profile/problem.h"

void problem_add(json_t *problems, const char *kind, const char *remedy, const char *format, ...)
{
	json_t *problem = json_object();
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *message = text_vformat(format, arguments);
	va_end(arguments);
	json_set_text(problem, "kind", kind);
	json_set_text(problem, "message", message);
	json_set_text(problem, "remedy", remedy);
	json_array_append_new(problems, problem);
}
