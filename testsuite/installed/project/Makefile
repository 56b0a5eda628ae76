# Stands for a user's project in the manual's recipe for continuous integration.
sum: sum.c

check: sum
	./sum
