/* Two functions in assembly that say nothing of their frames, and count in the frame pointer. */
#include "burn.h"

#ifdef __aarch64__
__asm__(".text\n"
	".type bare_loop, @function\n"
	"bare_loop:\n"
	"	str x29, [sp, #-16]!\n"
	"	sub sp, sp, #32\n"
	"	ldr x29, 3f\n"
	"1:	subs x29, x29, #1\n"
	"	b.eq 2f\n"
	"	b 1b\n"
	"2:	add sp, sp, #32\n"
	"	ldr x29, [sp], #16\n"
	"	ret\n"
	"3:	.quad 100000000\n"
	".size bare_loop, . - bare_loop\n"
	".type bare_outer, @function\n"
	"bare_outer:\n"
	"	stp x30, x19, [sp, #-16]!\n"
	"	bl bare_loop\n"
	"	ldp x30, x19, [sp], #16\n"
	"	ret\n"
	".size bare_outer, . - bare_outer\n");
#else
__asm__(".text\n"
	".type bare_loop, @function\n"
	"bare_loop:\n"
	"	push %rbp\n"
	"	sub $40, %rsp\n"
	"	mov $400000000, %rbp\n"
	"1:	dec %rbp\n"
	"	jz 2f\n"
	"	jmp 1b\n"
	"2:	add $40, %rsp\n"
	"	pop %rbp\n"
	"	ret\n"
	".size bare_loop, . - bare_loop\n"
	".type bare_outer, @function\n"
	"bare_outer:\n"
	"	push %rbx\n"
	"	call bare_loop\n"
	"	pop %rbx\n"
	"	ret\n"
	".size bare_outer, . - bare_outer\n");
#endif

void bare_outer(void);

static NOINLINE void caller(void)
{
	bare_outer();
	KEEP_FRAME();
}

int main(void)
{
	caller();
	return 0;
}
