project('hello', 'c', 'cpp', 'fortran')
executable('hello-c', 'hello.c', dependencies: dependency('mpi', language: 'c'))
executable('hello-cpp', 'hello.cpp', dependencies: dependency('mpi', language: 'cpp'))
executable('hello-f90', 'hello.f90', dependencies: dependency('mpi', language: 'fortran'))
