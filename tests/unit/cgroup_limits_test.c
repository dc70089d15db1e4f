/* Finding a process's cgroups, and reading their limits, from files as the kernel writes them. */
#include <fcntl.h>
#include <string.h>

#include "agent/analyses/triage/cgroup_limits.h"
#include "agent/analyses/triage/cgroup_place.h"
#include "core/base/file.h"
#include "core/base/path.h"
#include "tests/unit/data_fixture.h"
#include "tests/unit/unit.h"

#define UNIFIED "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define HYBRID                                                                                     \
	"31 25 0:27 / /cg/unified rw - cgroup2 cgroup2 rw\n"                                       \
	"32 25 0:28 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"                                   \
	"33 25 0:29 / /cg/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
#define CONTAINER "40 39 0:29 /docker/ab /sys/fs/cgroup/cpu ro master:9 - cgroup cgroup rw,cpu\n"

static void a_cgroup_is_found_under_its_mount(void **state UNUSED)
{
	static const struct {
		const char *cgroups;
		const char *mounts;
		const char *folder;
		int ancestors;
	} cases[] = {
		{"0::/a.slice/b:c.service", UNIFIED, "/sys/fs/cgroup/a.slice/b:c.service", 2},
		{"0::/", UNIFIED, "/sys/fs/cgroup", 0},
		{"3:cpuset:/x\n2:cpu,cpuacct:/y\n0::/z", HYBRID, "/cg/cpu,cpuacct/y", 1},
		{"3:cpuset:/x\n0::/z", HYBRID, "/cg/unified/z", 1},
		{"2:cpu:/docker/ab/app", CONTAINER, "/sys/fs/cgroup/cpu/app", 1},
		{"0::/a", "1 1 0:1 / /my\\040groups rw - cgroup2 none rw", "/my groups/a", 1},
		{"2:cpu:/docker/abc", CONTAINER},
		{"0::/../other", UNIFIED},
		{"0::/a", "1 1 - cgroup2\n\n - cgroup2 a b"},
		{"", UNIFIED},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		AUTO(cgroup_place) struct cgroup_place place = {0};
		bool is_found = cgroup_place_find(cases[i].cgroups, cases[i].mounts, "cpu", &place);
		int ancestors = 0;

		assert_int_equal(is_found, cases[i].folder != NULL);
		if (!is_found)
			continue;
		assert_string_equal(place.folder, cases[i].folder);
		while (cgroup_place_go_up(&place))
			ancestors++;
		assert_int_equal(ancestors, cases[i].ancestors);
	}
}

static void put(const struct data_fixture *fixture, const char *name, const char *text)
{
	AUTO_FREE char *path = path_join(fixture->folder, name);
	AUTO_FREE char *folder = path_directory(path);

	assert_succeeds(file_make_directories(folder, 0755));

	AUTO_FD int fd = creat(path, 0644);

	assert_true(file_write_all(fd, text, strlen(text)));
}

static void find_in_version_2(struct cgroup_limits *limits, const struct data_fixture *fixture)
{
	AUTO_FREE char *mounts = text_format("1 1 0:1 / %s rw - cgroup2 none rw", fixture->folder);

	cgroup_limits_find(limits, "0::/pod/app/task", mounts);
}

static void the_quota_that_throttles_is_the_one_reported(void **state UNUSED)
{
	AUTO(data_fixture) struct data_fixture fixture = data_fixture_create();
	struct cgroup_limits limits = {0};
	struct limit_figures figures;

	put(&fixture, "pod/app/task/cpu.max", "max 100000\n");
	find_in_version_2(&limits, &fixture);
	assert_false(cgroup_limits_read(&limits, LIMITED_CPU, &figures));

	put(&fixture, "pod/app/cpu.max", "50000 100000\n");
	put(&fixture, "pod/app/cpu.stat", "usage_usec 9\nnr_throttled 4\nthrottled_usec 7000\n");
	put(&fixture, "pod/cpu.max", "150000 100000\n");
	put(&fixture, "pod/cpu.stat", "nr_throttled 1\nthrottled_usec 100\n");
	find_in_version_2(&limits, &fixture);
	assert_true(cgroup_limits_read(&limits, LIMITED_CPU, &figures));
	assert_int_equal(figures.of[FIGURE_LIMIT], 500);
	assert_int_equal(figures.of[FIGURE_STRAIN], 0);

	/* Siblings use up the higher quota. A search in between loses nothing. */
	put(&fixture, "pod/cpu.stat", "nr_throttled 2\nthrottled_usec 350\n");
	find_in_version_2(&limits, &fixture);
	assert_true(cgroup_limits_read(&limits, LIMITED_CPU, &figures));
	assert_int_equal(figures.of[FIGURE_LIMIT], 1500);
	assert_int_equal(figures.of[FIGURE_STRAIN], 250000);
	cgroup_limits_deinit(&limits);
}

static void memory_figures_are_what_was_added(void **state UNUSED)
{
	AUTO(data_fixture) struct data_fixture fixture = data_fixture_create();
	struct cgroup_limits limits = {0};
	struct limit_figures figures;

	put(&fixture, "pod/app/memory.max", "8000\n");
	put(&fixture, "pod/app/memory.high", "6000\n");
	put(&fixture, "pod/memory.max", "max\n");
	put(&fixture, "pod/app/memory.events", "low 0\nhigh 10\nmax 1\noom 3\noom_kill 2\n");
	put(&fixture, "pod/app/memory.stat",
	    "workingset_refault_anon 1\nworkingset_refault_file 5\n");
	put(&fixture, "pod/app/memory.pressure",
	    "some avg10=0.00 total=40\nfull avg10=0.00 total=1\n");
	find_in_version_2(&limits, &fixture);

	put(&fixture, "pod/app/memory.current", "5900\n");
	put(&fixture, "pod/app/memory.events", "low 0\nhigh 30\nmax 2\noom 9\noom_kill 3\n");
	put(&fixture, "pod/app/memory.stat",
	    "workingset_refault_anon 3\nworkingset_refault_file 55\n");
	put(&fixture, "pod/app/memory.pressure",
	    "some avg10=1.00 total=90\nfull avg10=0.00 total=2\n");
	assert_true(cgroup_limits_read(&limits, LIMITED_MEMORY, &figures));
	assert_memory_equal(figures.of, ((int64_t[]){6000, 5900, 21, 52, 50000}), sizeof(figures));
	assert_int_equal(cgroup_limits_read_kills(&limits), 1);
	assert_int_equal(cgroup_limits_read_kills(&limits), 0);
	cgroup_limits_deinit(&limits);
}

static void what_an_old_kernel_lacks_is_not_zero(void **state UNUSED)
{
	AUTO(data_fixture) struct data_fixture fixture = data_fixture_create();
	struct cgroup_limits limits = {0};
	struct limit_figures figures;

	put(&fixture, "pod/memory.max", "8000\n");
	put(&fixture, "pod/memory.events", "high 0\nmax 0\n");
	put(&fixture, "pod/memory.stat", "workingset_refault 5\n");
	find_in_version_2(&limits, &fixture);
	put(&fixture, "pod/memory.events", "high 0\nmax 4\n");
	put(&fixture, "pod/memory.stat", "workingset_refault 12\n");
	assert_true(cgroup_limits_read(&limits, LIMITED_MEMORY, &figures));
	assert_memory_equal(figures.of, ((int64_t[]){8000, -1, 4, 7, -1}), sizeof(figures));
	assert_int_equal(cgroup_limits_read_kills(&limits), -1);
	cgroup_limits_deinit(&limits);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cgroup_is_found_under_its_mount),
		cmocka_unit_test(the_quota_that_throttles_is_the_one_reported),
		cmocka_unit_test(memory_figures_are_what_was_added),
		cmocka_unit_test(what_an_old_kernel_lacks_is_not_zero),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
