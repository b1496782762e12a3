! What the Fortran test programs share. A failed expectation ends the job.
subroutine expect(condition, what)
  implicit none
  logical, intent(in) :: condition
  character(len=*), intent(in) :: what
  if (condition) return
  print '(2a)', 'failed: ', what
  error stop 1
end subroutine
