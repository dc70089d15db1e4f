#include "tests/unit/made_up_pmus.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/path.h"
#include "tests/unit/unit.h"

/* A line has a file's path and its text. */
static const char *const trees[] = {
	[MACHINE_WITHOUT_PMU] = "software/type 1\n"
				"uprobe/type 7\n"
				"msr/type 9\n"
				"msr/format/event config:0-63\n"
				"msr/events/tsc event=0x00",
	[MACHINE_INTEL_HYBRID] = "cpu_core/type 4\n"
				 "cpu_core/cpus 0-3\n"
				 "cpu_core/format/event config:0-7\n"
				 "cpu_core/format/umask config:8-15\n"
				 "cpu_core/format/edge config:18\n"
				 "cpu_core/format/ldlat config1:0-15\n"
				 "cpu_core/events/slots event=0x00,umask=0x4\n"
				 "cpu_core/events/topdown-retiring event=0x00,umask=0x80\n"
				 "cpu_core/events/topdown-be-bound event=0x00,umask=0x83\n"
				 "cpu_core/events/mem-loads event=0xcd,umask=0x1,ldlat=3\n"
				 "cpu_atom/type 10\n"
				 "cpu_atom/cpus 4-7\n"
				 "cpu_atom/format/event config:0-7\n"
				 "cpu_atom/format/umask config:8-15\n"
				 "cpu_atom/events/topdown-retiring event=0xc2,umask=0x0\n"
				 "uncore_imc_0/type 20\n"
				 "uncore_imc_0/cpumask 0\n"
				 "uncore_imc_0/format/event config:0-7\n"
				 "uncore_imc_0/events/data_read event=0x22\n"
				 "uncore_imc_0/events/data_read.scale 6.103515625e-5\n"
				 "uncore_imc_0/events/data_read.unit MiB\n"
				 "uncore_imc_1/type 21\n"
				 "uncore_imc_1/cpumask 0\n"
				 "uncore_imc_1/format/event config:0-7\n"
				 "uncore_imc_1/events/data_read event=0x22\n"
				 "uncore_imc_1/events/data_read.scale 6.103515625e-5\n"
				 "uncore_imc_1/events/data_read.unit MiB",
	[MACHINE_AMD] = "cpu/type 4\n"
			"cpu/format/event config:0-7,32-35\n"
			"cpu/format/umask config:8-15\n"
			"ibs_op/type 11\n"
			"ibs_op/format/cnt_ctl config:19",
	[MACHINE_BIG_LITTLE] = "armv8_cortex_a53/type 8\n"
			       "armv8_cortex_a53/cpus 0-3\n"
			       "armv8_cortex_a53/format/event config:0-15\n"
			       "armv8_cortex_a53/events/l1d_cache_refill event=0x0003\n"
			       "armv8_cortex_a72/type 9\n"
			       "armv8_cortex_a72/cpus 4-5\n"
			       "armv8_cortex_a72/format/event config:0-15\n"
			       "armv8_cortex_a72/events/l1d_cache_refill event=0x0003\n"
			       "armv8_cortex_a72/events/inst_spec event=0x001b",
};

struct made_up {
	char *directory;
	struct event_catalog catalog;
};

static void write_file(const char *directory, char *line)
{
	AUTO_FREE char *path = path_join(directory, strsep(&line, " "));
	AUTO_FREE char *folder = path_directory(path);

	assert_succeeds(file_make_directories(folder, 0700));

	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fprintf(file, "%s\n", line);
	fclose(file);
}

struct event_catalog *made_up_catalog(void **state, enum made_up_machine machine)
{
	struct made_up *made = NEW(struct made_up);
	AUTO_FREE char *lines = text_copy(trees[machine]);

	*state = made;
	made->directory = text_copy("/tmp/perfboard-pmus-XXXXXX");
	assert_non_null(mkdtemp(made->directory));
	for (char *rest = lines; rest;)
		write_file(made->directory, strsep(&rest, "\n"));
	event_catalog_init(&made->catalog, made->directory);
	return &made->catalog;
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
			struct FTW *walk UNUSED)
{
	return remove(path);
}

int made_up_pmus_remove(void **state)
{
	AUTO_FREE struct made_up *made = *state;
	AUTO_FREE char *directory = made->directory;

	event_catalog_deinit(&made->catalog);
	return nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
