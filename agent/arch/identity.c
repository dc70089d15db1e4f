#include "agent/arch/identity.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/file.h"
#include "core/base/map.h"
#include "core/base/text.h"

#ifdef __x86_64__
char *identity_hypervisor(void)
{
	const unsigned hypervisor_bit = 1U << 31;
	const unsigned hypervisor_leaf = 0x40000000;
	unsigned highest_leaf = 0;
	unsigned words[4] = {0};

	__cpuid(1, highest_leaf, words[0], words[1], words[2]);
	if (!(words[1] & hypervisor_bit))
		return NULL;
	__cpuid(hypervisor_leaf, highest_leaf, words[0], words[1], words[2]);

	const char *signature = (const char *)words;

	return text_copy(text_equals(signature, "KVMKVMKVM") ? "KVM" : signature);
}
#else
/* No instruction tells a program, but the firmware's description of the machine may. */
char *identity_hypervisor(void)
{
	static const struct {
		const char *path;
		const char *start;
		const char *name;
	} signs[] = {
		{"/sys/hypervisor/type", "xen", "Xen"},
		{"/sys/class/dmi/id/product_name", "KVM", "KVM"},
		{"/sys/class/dmi/id/product_name", "VMware", "VMware"},
		{"/sys/class/dmi/id/product_name", "Virtual Machine", "Microsoft Hv"},
		{"/sys/class/dmi/id/sys_vendor", "QEMU", "QEMU"},
		{"/sys/firmware/devicetree/base/compatible", "linux,dummy-virt", "QEMU or KVM"},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(signs); i++) {
		AUTO_FREE char *text = file_read_setting(signs[i].path);

		if (text && text_starts_with(text, signs[i].start))
			return text_copy(signs[i].name);
	}
	return NULL;
}
#endif

/* The fields of MIDR_EL1, as in the kernel's asm/cputype.h. */
static const struct {
	uint8_t implementer;
	uint16_t part;
	const char *name;
} arm_models[] = {
	{0x41, 0xd03, "Arm Cortex-A53"},
	{0x41, 0xd05, "Arm Cortex-A55"},
	{0x41, 0xd07, "Arm Cortex-A57"},
	{0x41, 0xd08, "Arm Cortex-A72"},
	{0x41, 0xd09, "Arm Cortex-A73"},
	{0x41, 0xd0b, "Arm Cortex-A76"},
	{0x41, 0xd41, "Arm Cortex-A78"},
	{0x41, 0xd42, "Arm Cortex-A78AE"},
	{0x41, 0xd85, "Arm Cortex-X925"},
	{0x41, 0xd87, "Arm Cortex-A725"},
	{0x41, 0xd0c, "Arm Neoverse N1"},
	{0x41, 0xd49, "Arm Neoverse N2"},
	{0x41, 0xd8e, "Arm Neoverse N3"},
	{0x41, 0xd40, "Arm Neoverse V1"},
	{0x41, 0xd4f, "Arm Neoverse V2"},
	{0x41, 0xd84, "Arm Neoverse V3"},
	{0x43, 0x0af, "Marvell ThunderX2"},
	{0x46, 0x001, "Fujitsu A64FX"},
	{0x48, 0xd01, "HiSilicon Kunpeng 920"},
	{0x6d, 0xd49, "Microsoft Azure Cobalt 100"},
	{0xc0, 0xac3, "AmpereOne"},
};

static void append_model(struct buffer *out, uint32_t implementer, uint32_t part)
{
	for (size_t i = 0; i < ARRAY_LENGTH(arm_models); i++) {
		if (arm_models[i].implementer == implementer && arm_models[i].part == part) {
			buffer_append_text(out, arm_models[i].name);
			return;
		}
	}
	buffer_format(out, "AArch64 (implementer 0x%02x, part 0x%03x)", implementer, part);
}

/* Moves past the next line with that key. `*text` becomes NULL if there is none. */
static uint32_t next_number(const char **text, const char *key)
{
	*text = *text ? strstr(*text, key) : NULL;
	*text = *text ? strchr(*text, ':') : NULL;
	return *text ? (uint32_t)strtoul(*text + 1, NULL, 16) : 0;
}

char *identity_arm_models(const char *cpuinfo)
{
	AUTO(map) struct map seen = {0};
	struct buffer names = {0};

	while (cpuinfo) {
		uint32_t implementer = next_number(&cpuinfo, "CPU implementer");
		uint32_t part = next_number(&cpuinfo, "CPU part");

		if (!cpuinfo || map_get(&seen, map_pair_key(implementer, part)) != NO_INDEX)
			continue;
		map_put(&seen, map_pair_key(implementer, part), 0);
		buffer_append_text(&names, names.size ? " + " : "");
		append_model(&names, implementer, part);
	}
	return names.bytes;
}
