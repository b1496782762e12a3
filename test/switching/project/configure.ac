AC_INIT([hello], [1])
AC_PROG_CC
AC_PROG_CXX
AC_PROG_FC
AC_CHECK_HEADER([mpi.h], [], [AC_MSG_ERROR([no mpi.h])])
AC_CHECK_FUNC([MPI_Init], [], [AC_MSG_ERROR([no MPI_Init])])
AC_LANG([C++])
AC_CHECK_FUNC([MPI_Finalize], [], [AC_MSG_ERROR([no MPI_Finalize])])
AC_LANG([Fortran])
AC_FC_SRCEXT([f90])
AC_LINK_IFELSE([AC_LANG_PROGRAM([], [      use mpi])], [], [AC_MSG_ERROR([no mpi module])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
