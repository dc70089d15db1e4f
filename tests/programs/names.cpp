// C++ functions whose names have brackets, operators and no linkage.
#include <map>
#include <string>

#include "burn.h"

namespace shapes
{
template <typename Key, typename Value> struct Grid {
	NOINLINE void operator()(const Key &)
	{
		BURN_MS(40);
	}

	NOINLINE bool operator<(const Grid &) const
	{
		BURN_MS(40);
		return false;
	}
};

NOINLINE void overloaded(int)
{
	BURN_MS(40);
}

NOINLINE void overloaded(double)
{
	BURN_MS(40);
}

namespace
{
NOINLINE void hidden()
{
	BURN_MS(40);
}
} // namespace
} // namespace shapes

int main()
{
	shapes::Grid<int, std::map<std::string, long>> grid;
	shapes::Grid<int, char> small;
	auto lambda = []() NOINLINE { BURN_MS(40); };

	grid(1);
	shapes::overloaded(1);
	shapes::overloaded(1.0);
	shapes::hidden();
	lambda();
	return small < shapes::Grid<int, char>();
}
