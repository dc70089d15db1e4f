/* What this machine's CPU is called, and who provides it. The caller frees the results. */
#pragma once

/* The name that a hypervisor gives itself, such as "KVM"; or NULL. */
char *identity_hypervisor(void);

/*
 * An AArch64 CPU has numbers in place of a name. These are the distinct models in the text of
 * /proc/cpuinfo, as in "Arm Cortex-A55 + Arm Cortex-A76"; NULL if it has no such numbers.
 */
char *identity_arm_models(const char *cpuinfo);
