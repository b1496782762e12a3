/* What every rank lets mpiexec and mpips know. shm/job/diagnosis.h describes the records. */
#pragma once

/* Which threads sleep, for deadlock detection. */
void sleep_records_start(void);

/* Whether it only polls, which proves nothing and yet is worth a word. */
void polling_records_start(void);

/* What each thread waits for, when somebody asks. */
void activity_start(void);

/* The program's communicators. */
void roster_start(void);

/* Stacks, on a crash and at the time limit. */
void crash_handlers_install(void);
