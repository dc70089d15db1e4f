/* Loads, runs and unloads each library in turn. One after "--delete" is deleted once it is loaded.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		int must_delete = strcmp(argv[i], "--delete") == 0;

		i += must_delete;

		void *library = dlopen(argv[i], RTLD_NOW);
		void (*run)(void) = (void (*)(void))dlsym(library, "plugin_run");

		if (must_delete)
			unlink(argv[i]);
		printf("%p\n", (void *)run);
		run();
		dlclose(library);
	}
	return 0;
}
