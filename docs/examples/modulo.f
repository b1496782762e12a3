C     Each rank fills 1,000 integers with I + RANK, and a user operation
C     adds them up modulo 5.
      PROGRAM MODSUM
      INCLUDE 'mpif.h'
      PARAMETER (N = 1000)
      INTEGER A(N), B(N), RANK, OP
      EXTERNAL ADDMOD

      CALL MPI_INIT(IERR)
      CALL MPI_COMM_RANK(MPI_COMM_WORLD, RANK, IERR)
      DO 10 I = 1, N
         A(I) = I + RANK
   10 CONTINUE

      CALL MPI_OP_CREATE(ADDMOD, .TRUE., OP, IERR)
      CALL MPI_REDUCE(A, B, N, MPI_INTEGER, OP, 0, MPI_COMM_WORLD, IERR)
      CALL MPI_OP_FREE(OP, IERR)

      IF (RANK .EQ. 0) THEN
         WRITE (*, 20) 'First:', (B(I), I = 1, 5)
         WRITE (*, 20) 'Last: ', (B(I), I = N - 4, N)
      END IF
   20 FORMAT (A, 5I2)
      CALL MPI_FINALIZE(IERR)
      END

C     The standard asks for a subroutine here. A function works too, and
C     its result is ignored.
      INTEGER FUNCTION ADDMOD(IN, INOUT, LEN, ITYPE)
      INTEGER IN(LEN), INOUT(LEN)
      DO 10 I = 1, LEN
         INOUT(I) = MOD(IN(I) + INOUT(I), 5)
   10 CONTINUE
      ADDMOD = 0
      END
