#pragma once
#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

int abs(int value);
long labs(long value);
long long llabs(long long value);
_Noreturn void abort(void);
#define abort() __npemu_fault(0)

/* These are only declared. To use one is an error, at its line. */
void *malloc(size_t size);
void *calloc(size_t count, size_t size);
void *realloc(void *old, size_t size);
void free(void *data);
_Noreturn void exit(int status);
int atoi(const char *text);
int rand(void);
void srand(unsigned seed);
