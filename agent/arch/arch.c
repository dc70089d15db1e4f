#include "agent/arch/arch.h"

#include "core/base/scope.h"

const struct arch *arch_native(void)
{
#if defined(__x86_64__)
	return &arch_x86_64;
#elif defined(__AARCH64EL__)
	return &arch_aarch64;
#else
#error "Perfboard records on x86-64 and AArch64 only."
#endif
}

const struct arch *arch_find(unsigned elf_machine)
{
	if (elf_machine == arch_x86_64.elf_machine)
		return &arch_x86_64;
	return elf_machine == arch_aarch64.elf_machine ? &arch_aarch64 : NULL;
}

bool arch_relocation_fills_call_slot(const struct arch *arch, uint32_t type)
{
	for (size_t i = 0; i < ARRAY_LENGTH(arch->call_slot_relocations); i++) {
		if (type == arch->call_slot_relocations[i])
			return true;
	}
	return false;
}

struct system_call arch_read_system_call(const struct arch *arch, const struct registers *registers,
					 struct call_site site)
{
	struct system_call call = {site.number};

	if (site.in_register >= 0)
		call.number = (int32_t)(registers->values[site.in_register] & INT32_MAX);
	for (size_t i = 0; i < SYSCALL_ARGUMENT_COUNT; i++)
		call.arguments[i] = registers->values[arch->call_arguments[i]];
	return call;
}

void arch_write_system_call(const struct arch *arch, const struct system_call *call,
			    struct registers *registers)
{
	for (size_t i = 0; i < SYSCALL_ARGUMENT_COUNT; i++)
		registers->values[arch->call_arguments[i]] = call->arguments[i];
}
