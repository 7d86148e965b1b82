/* A mutex that needs no clean-up on failure. */
#ifndef KILN_LOCK_H
#define KILN_LOCK_H

#ifdef _WIN32
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>
typedef SRWLOCK kiln_lock;
#define kiln_lock_init(lock) InitializeSRWLock(lock)
#define kiln_lock_take(lock) AcquireSRWLockExclusive(lock)
#define kiln_lock_give(lock) ReleaseSRWLockExclusive(lock)
#define kiln_lock_destroy(lock) ((void)(lock))
#else
#include <pthread.h>
typedef pthread_mutex_t kiln_lock;
#define kiln_lock_init(lock) ((void)pthread_mutex_init(lock, NULL))
#define kiln_lock_take(lock) ((void)pthread_mutex_lock(lock))
#define kiln_lock_give(lock) ((void)pthread_mutex_unlock(lock))
#define kiln_lock_destroy(lock) ((void)pthread_mutex_destroy(lock))
#endif

#endif
