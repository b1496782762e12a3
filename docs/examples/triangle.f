C     Rank 0 sends the lower triangle of a matrix to rank 1, as one
C     element of an indexed datatype.
      PROGRAM TRIANG
      IMPLICIT NONE
      INCLUDE 'mpif.h'
      INTEGER N
      PARAMETER (N = 4)
      DOUBLE PRECISION A(N, N)
      INTEGER LENGTH(N), OFFSET(N), STATUS(MPI_STATUS_SIZE)
      INTEGER LOWER, RANK, NRANKS, I, J, IERR

      CALL MPI_INIT(IERR)
      CALL MPI_COMM_RANK(MPI_COMM_WORLD, RANK, IERR)
      CALL MPI_COMM_SIZE(MPI_COMM_WORLD, NRANKS, IERR)
      IF (NRANKS .LT. 2) THEN
         WRITE (*, '(A)') 'Run this with mpiexec -n 2.'
         CALL MPI_ABORT(MPI_COMM_WORLD, 1, IERR)
      END IF

C     Fortran stores columns. Block J runs from the diagonal down.
      DO 20 J = 1, N
         LENGTH(J) = N - J + 1
         OFFSET(J) = (J - 1) * N + (J - 1)
         DO 10 I = 1, N
            A(I, J) = 0
            IF (RANK .EQ. 0) A(I, J) = 10 * I + J
   10    CONTINUE
   20 CONTINUE
      CALL MPI_TYPE_INDEXED(N, LENGTH, OFFSET, MPI_DOUBLE_PRECISION,
     &                      LOWER, IERR)
      CALL MPI_TYPE_COMMIT(LOWER, IERR)

      IF (RANK .EQ. 0) THEN
         CALL MPI_SEND(A, 1, LOWER, 1, 0, MPI_COMM_WORLD, IERR)
      ELSE IF (RANK .EQ. 1) THEN
         CALL MPI_RECV(A, 1, LOWER, 0, 0, MPI_COMM_WORLD, STATUS, IERR)
         WRITE (*, '(4F6.1)') ((A(I, J), J = 1, N), I = 1, N)
      END IF

      CALL MPI_TYPE_FREE(LOWER, IERR)
      CALL MPI_FINALIZE(IERR)
      END
