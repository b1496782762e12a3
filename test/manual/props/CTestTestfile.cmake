add_test(program mpiexec -n 2 ./program)
