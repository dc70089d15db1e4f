// Costly habits, by the names of Go's runtime: habits allocates|copies
package main

import "os"

var kept []*int

func main() {
	from, to := make([]byte, 1<<16), make([]byte, 1<<16)
	for turn := 0; turn < 400; turn++ {
		if os.Args[1] == "copies" {
			for i := 0; i < 500; i++ {
				copy(to, from) // copies
			}
			continue
		}
		for i := 0; i < 10000; i++ {
			kept = make([]*int, 8+i%8) // allocates
		}
	}
}
