/* The least that uses all of the header. It is C and C++ alike, and includes nothing else. */
#include <perfboard.h>

__attribute__((visibility("default"))) void mark(void);

void mark(void)
{
	PERFBOARD_SCOPE("library");

	perfboard_begin("in library");
	perfboard_end();
}
