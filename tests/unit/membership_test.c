/* Containers and units from cgroup paths, and containers' names from their runtimes' files. */
#include <fcntl.h>
#include <pwd.h>
#include <string.h>

#include "agent/process/container_name.h"
#include "core/base/file.h"
#include "core/base/path.h"
#include "tests/unit/data_fixture.h"
#include "tests/unit/unit.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define USER_MANAGER "0::/user.slice/user-1000.slice/user@1000.service"

static const struct {
	const char *text;
	const char *container;
	const char *unit;
} shapes[] = {
	{"", NULL, NULL},
	{"0::/", NULL, NULL},
	{"0::/init.scope", NULL, "init.scope"},
	{"0::/system.slice/nginx.service", NULL, "nginx.service"},
	{"0::/../../system.slice/nginx.service", NULL, "nginx.service"},
	{"0::/system.slice/_cpu.service", NULL, "cpu.service"},
	{"0::/system.slice/systemd-udevd.service/udev", NULL, "systemd-udevd.service"},
	{"0::/system.slice/system-getty.slice/getty@tty1.service", NULL, "getty@tty1.service"},
	{"0::/user.slice/user-1000.slice/session-3.scope", NULL, "session-3.scope"},
	{USER_MANAGER "/app.slice/shop.service", NULL, "shop.service"},
	{USER_MANAGER, NULL, "user@1000.service"},
	{USER_MANAGER "/user.slice/libpod-" ID ".scope/container", ID, "libpod-" ID ".scope"},
	{"0::/machine.slice/libpod-conmon-" ID ".scope", NULL, "libpod-conmon-" ID ".scope"},
	{"0::/libpod_parent/libpod-" ID, ID, NULL},
	{"0::/system.slice/docker-" ID ".scope", ID, "docker-" ID ".scope"},
	{"0::/docker/" ID "/system.slice/inner.service", ID, NULL},
	{"0::/docker/" ID "0", NULL, NULL},
	{"0::/kubepods/burstable/pod5d2c7e1a-0b1f/" ID, ID, NULL},
	{"0::/kubepods.slice/kubepods-pod5d2c.slice/crio-" ID ".scope", ID, "crio-" ID ".scope"},
	{"0::/kubepods.slice/cri-containerd-" ID ".scope", ID, "cri-containerd-" ID ".scope"},
	{"0::/system.slice/containerd.service/kubepods-pod5d2c.slice:cri-containerd:" ID, ID,
	 "containerd.service"},
	{"0::/lxc.payload.web/system.slice/nginx.service", "web", NULL},
	{"0::/lxc.monitor.web", NULL, NULL},
	{"3:cpu,cpuacct:/lxc/web", "web", NULL},
	{"3:cpu,cpuacct:/lxc", NULL, NULL},
	{"0::/machine.slice/systemd-nspawn@db.service/payload", "db", "systemd-nspawn@db.service"},
	{"0::/machine.slice/systemd-nspawn@db.service/supervisor", NULL,
	 "systemd-nspawn@db.service"},
	{"0::/machine.slice/machine-my\\x2ddb.scope/payload", "my-db", "machine-my\\x2ddb.scope"},
	{"0::/machine.slice/machine-qemu\\x2d1.scope/libvirt", NULL, "machine-qemu\\x2d1.scope"},
	{"4:memory:/docker/" ID "\n1:name=systemd:/docker/" ID
	 "\n0::/system.slice/containerd.service",
	 ID, "containerd.service"},
	{"4:memory:/system.slice\n1:name=systemd:/system.slice/cron.service\n0::/", NULL,
	 "cron.service"},
};

static const char *or_none(const char *text)
{
	return text ? text : "(none)";
}

static void paths_tell_the_container_and_the_unit(void **state UNUSED)
{
	for (size_t i = 0; i < ARRAY_LENGTH(shapes); i++) {
		AUTO(membership) struct membership membership = {0};

		membership_parse(shapes[i].text, &membership);
		assert_string_equal(or_none(membership.container_id), or_none(shapes[i].container));
		assert_string_equal(or_none(membership_unit(&membership)), or_none(shapes[i].unit));
	}
}

/* Each file is a path and its text. They are made under a root of their own. */
static void assert_named(const char *expected, long manager_uid, const char *const *files)
{
	AUTO(data_fixture) struct data_fixture scratch = data_fixture_create();
	const struct membership membership = {.container_id = ID, .manager_uid = manager_uid};

	for (; *files; files += 2) {
		AUTO_FREE char *path = text_format("%s%s", scratch.folder, files[0]);
		AUTO_FREE char *folder = path_directory(path);

		assert_succeeds(file_make_directories(folder, 0700));

		AUTO_FD int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

		assert_true(file_write_all(fd, files[1], strlen(files[1])));
	}

	AUTO_FREE char *name = container_name_find(scratch.folder, &membership);

	assert_string_equal(or_none(name), or_none(expected));
}

#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define DOCKER_CONFIG "/containers/" ID "/config.v2.json"
#define STORE "/containers/storage/overlay-containers/containers.json"
#define STORE_TEXT                                                                                 \
	"[{\"id\": \"other\", \"names\": [\"no\"]}, {\"id\": \"" ID "\", \"names\": [\"db\"]}]"

static void names_come_from_each_runtimes_files(void **state UNUSED)
{
	assert_named("web", -1, FILES("/var/lib/docker" DOCKER_CONFIG, "{\"Name\": \"/web\"}"));
	assert_named(NULL, -1, FILES("/var/lib/docker" DOCKER_CONFIG, "{\"Name\": "));
	assert_named("web", -1,
		     FILES("/etc/docker/daemon.json", "{\"data-root\": \"/big\"}",
			   ("/big" DOCKER_CONFIG), "{\"Name\": \"/web\"}"));
	assert_named("db", -1, FILES("/var/lib" STORE, STORE_TEXT));
	assert_named("shop-7d9/my-api", -1,
		     FILES("/var/log/containers/shop-7d9_default_my-api-" ID ".log", ""));
	assert_named("cache", -1,
		     FILES("/run/containerd/io.containerd.runtime.v2.task/default/" ID
			   "/config.json",
			   "{\"annotations\": {\"nerdctl/name\": \"cache\"}}"));
}

static void a_rootless_container_is_named_from_its_users_home(void **state UNUSED)
{
	const struct passwd *own = getpwuid(geteuid());

	if (!own) {
		skip();
		return;
	}

	AUTO_FREE char *path = text_format("%s/.local/share" STORE, own->pw_dir);

	assert_named("db", geteuid(), FILES(path, STORE_TEXT));
	assert_named(NULL, -1, FILES(path, STORE_TEXT));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_tell_the_container_and_the_unit),
		cmocka_unit_test(names_come_from_each_runtimes_files),
		cmocka_unit_test(a_rootless_container_is_named_from_its_users_home),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
