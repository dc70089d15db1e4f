/* Two functions in assembly that say nothing of their frames, and use rbp for a count. */
#include "burn.h"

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
