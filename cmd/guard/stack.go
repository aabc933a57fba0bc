package main

// growStack gives the goroutine, in one step, the stack that judging needs. Otherwise the runtime doubles it
// several times in the middle of deep calls, and pages in the binary's tables for every function on the way.
// Call it with 0: the frame's size alone grows the stack, and filling it would cost a fault for each page.
//
//go:noinline
func growStack(index int) byte {
	if index == 0 {
		return 0
	}
	var frame [100 << 10]byte
	frame[index] = 1
	return frame[len(frame)-index]
}
