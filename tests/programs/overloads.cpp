// Spends its time in two functions that differ only in their parameters.
static volatile unsigned long sink;

__attribute__((noinline)) void put(int value)
{
	for (long i = 0; i < 100000000; i++)
		sink = sink + static_cast<unsigned long>(value);
}

__attribute__((noinline)) void put(double value)
{
	for (long i = 0; i < 100000000; i++)
		sink = sink ^ static_cast<unsigned long>(value);
}

int main()
{
	put(1);
	put(2.0);
	return 0;
}
