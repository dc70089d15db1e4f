// Spends its time in known functions, on the main goroutine and on another.
package main

type counter struct{ sum int }

//go:noinline
func (c *counter) leaf(rounds int) {
	for i := 0; i < rounds; i++ { c.sum = c.sum*31 + i } // the hot line
}

//go:noinline
func middle() {
	var c counter
	for i := 0; i < 2000; i++ {
		c.leaf(50) // calls the leaf
	}
}

//go:noinline
func outer() {
	for i := 0; i < 2000; i++ {
		middle()
	}
}

//go:noinline
func worker(done chan bool) {
	outer()
	done <- true
}

func main() {
	done := make(chan bool)
	go worker(done)
	outer()
	<-done
}
