#include "agent/unwind/aarch64_rules.h"

#include "core/disasm/aarch64.h"

#define MOV_X8_RT_SIGRETURN 0xd2801168U

enum {
	REGISTER_BYTES = sizeof(uint64_t),
	/* In the kernel's rt_sigframe: siginfo, ucontext up to uc_mcontext, and fault_address. */
	SIGNAL_REGISTERS_OFFSET = 128 + 176 + 8,
	/* What Go's runtime pushes to make a goroutine seem to call: the link register, aligned. */
	GO_PREEMPTION_BYTES = 16,
	LOOK_BACK_WORDS = 12,
};

static bool starts_signal_return(const struct code_view *code, uint64_t address)
{
	return aarch64_word_at(code, address) == MOV_X8_RT_SIGRETURN &&
	       aarch64_word_at(code, address + AARCH64_WORD_BYTES) == AARCH64_SVC_0;
}

bool aarch64_signal_rule(const struct code_view *code, uint64_t address, struct unwind_rule *out)
{
	if (!starts_signal_return(code, address) &&
	    !starts_signal_return(code, address - AARCH64_WORD_BYTES))
		return false;
	*out = (struct unwind_rule){
		.cfa_register = AARCH64_SP, .return_address = AARCH64_PC, .is_signal = true};
	for (int number = 0; number <= AARCH64_PC; number++)
		unwind_rule_add_saved(out, (uint16_t)number,
				      SIGNAL_REGISTERS_OFFSET + number * REGISTER_BYTES);
	return true;
}

/* Go saves the link register at the bottom of a frame, if it has one. */
struct unwind_rule aarch64_go_rule(int32_t frame_bytes, bool is_preemption)
{
	int32_t cfa_offset = frame_bytes + (is_preemption ? GO_PREEMPTION_BYTES : 0);
	struct unwind_rule rule = unwind_rule_plain(&arch_aarch64, AARCH64_SP, cfa_offset);

	rule.is_signal = is_preemption;
	if (frame_bytes && is_preemption)
		rule.return_address = AARCH64_PC;
	if (frame_bytes)
		unwind_rule_add_saved(&rule, rule.return_address, -cfa_offset);
	if (frame_bytes && is_preemption)
		unwind_rule_add_saved(&rule, AARCH64_LR, -GO_PREEMPTION_BYTES);
	return rule;
}

static bool takes_frame_down(struct stack_effect effect)
{
	return effect.move > 0 ||
	       (effect.action == STACK_LOAD &&
		(effect.numbers[0] == AARCH64_FP || effect.numbers[1] == AARCH64_LR));
}

bool aarch64_rule_is_stale(const struct unwind_rule *rule, const struct code_view *code,
			   uint64_t address)
{
	bool states_frame = rule->cfa_register != AARCH64_SP || rule->cfa_offset != 0;
	struct instruction instruction;

	for (int i = 0; i < LOOK_BACK_WORDS; i++) {
		address -= AARCH64_WORD_BYTES;
		if (!architecture_aarch64.decode(code, address, &instruction) ||
		    instruction.flow != FLOW_NEXT)
			return false;

		struct stack_effect effect = aarch64_stack_effect(code, address);

		if (takes_frame_down(effect))
			return states_frame;
		if (effect.move < 0)
			return !states_frame;
	}
	return false;
}
