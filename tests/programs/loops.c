/* Shapes of machine code. It needs no library, so that it also builds for other CPUs. */
#define KEEP __attribute__((noinline))

volatile unsigned long divisor = 7;
volatile unsigned long sink;

static inline unsigned long scramble(unsigned long value)
{
	return value * 2654435761U / divisor; /* the slow line */
}

KEEP __attribute__((cold)) void complain(unsigned long value)
{
	sink = value;
}

KEEP unsigned long nested(unsigned long rows, unsigned long columns)
{
	unsigned long sum = 1;

	for (unsigned long row = 0; row < rows; row++) {
		for (unsigned long column = 0; column < columns; column++)
			sum = scramble(sum + column); /* the inner loop */
		if (sum == 12345) {
			complain(sum);
			complain(row);
		}
		sink = row; /* the outer loop */
	}
	return sum;
}

KEEP unsigned long flat(unsigned long count)
{
	unsigned long sum = 1;

	while (count--)
		sum = scramble(sum ^ count);
	return sum;
}

KEEP unsigned long interpret(unsigned long steps)
{
	unsigned long value = 1;

	while (steps--) {
		switch (steps % 8) {
		case 0:
			value += sink;
			break;
		case 1:
			value ^= divisor;
			break;
		case 2:
			value /= divisor;
			break;
		case 3:
			sink = value;
			break;
		case 4:
			value *= sink;
			break;
		default:
			value -= divisor;
		}
	}
	return value;
}

KEEP unsigned long recurse(unsigned depth)
{
	unsigned long below = depth ? recurse(depth - 1) : flat(4000000);

	sink = below;
	return below + depth;
}

unsigned long (*volatile chosen)(unsigned long) = interpret;

int main(void)
{
	sink = nested(3000 * divisor, 300 * divisor); /* calls nested */
	sink = chosen(40000000);
	sink = recurse(20);
	return 0;
}
