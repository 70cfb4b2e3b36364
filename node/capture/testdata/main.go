package main

func first() int {
	a := 1

	return a
}
