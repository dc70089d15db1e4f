// Marks regions from C++, and from a library that it loads, whose symbols stay its own.
#include <dlfcn.h>
#include <perfboard.h>

static struct Early {
	Early() noexcept
	{
		PERFBOARD_SCOPE("before main");
	}
} early;

static void fail()
{
	PERFBOARD_SCOPE("throws");
	throw 1;
}

int main(int, char **argv)
{
	PERFBOARD_SCOPE("main");

	try {
		fail();
	} catch (int) {
		PERFBOARD_SCOPE("catches");
	}
	reinterpret_cast<void (*)()>(dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "mark"))();
}
