#include "base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum { STACK_BYTES = 2 << 20 };

struct worker_pool {
    pid_t owner; /* a forked child has a copy of the pool, but none of its threads */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    void (*work)(void *); /* what a worker may join, or NULL */
    void *argument;
    bool stopping;
    unsigned posted; /* counts the runs, so that a worker joins each once */
    int busy;        /* workers inside `work` */
    int count;
    cpu_set_t allowed;
    pthread_t threads[];
};

static void *serve(void *argument)
{
    worker_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    sched_setaffinity(0, sizeof pool->allowed, &pool->allowed);
    for (unsigned seen = 0; !pool->stopping;) {
        if (!pool->work || pool->posted == seen) {
            pthread_cond_wait(&pool->changed, &pool->lock);
            continue;
        }
        seen = pool->posted;
        pool->busy++;
        void (*work)(void *) = pool->work;
        pthread_mutex_unlock(&pool->lock);
        work(pool->argument);
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy == 0)
            pthread_cond_broadcast(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static worker_pool *start(int workers)
{
    worker_pool *pool = calloc(1, sizeof *pool + (size_t)workers * sizeof(pthread_t));
    if (!pool)
        return NULL;
    pool->owner = getpid();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* Linux may leave a new thread on its parent's core for longer than a small job takes. Starting
     * it elsewhere saves 18% of a 3 MP decode, and 24% of a rank-50 compress at 0.4 MP. */
    sched_getaffinity(0, sizeof pool->allowed, &pool->allowed);
    cpu_set_t elsewhere = pool->allowed;
    CPU_CLR((size_t)sched_getcpu(), &elsewhere);
    /* Signals belong to the program's own threads, but for a fault in a file that it mapped. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_mutex_lock(&pool->lock); /* so that a worker frees itself only after it is placed */
    while (pool->count < workers &&
           pthread_create(&pool->threads[pool->count], &attributes, serve, pool) == 0)
        pthread_setaffinity_np(pool->threads[pool->count++], sizeof elsewhere, &elsewhere);
    pthread_mutex_unlock(&pool->lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return pool;
}

/* No work means that the workers end. */
static void post(worker_pool *pool, void (*work)(void *), void *argument)
{
    pthread_mutex_lock(&pool->lock);
    pool->work = work;
    pool->argument = argument;
    pool->stopping = !work;
    pool->posted++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
}

void workers_run(worker_pool **pool, int workers, void (*work)(void *), void *argument)
{
    if (!*pool || (*pool)->owner != getpid()) {
        workers_stop(*pool);
        *pool = start(workers);
    }
    if (*pool)
        post(*pool, work, argument);
    work(argument);
    if (*pool) {
        pthread_mutex_lock(&(*pool)->lock);
        (*pool)->work = NULL;
        while ((*pool)->busy > 0)
            pthread_cond_wait(&(*pool)->changed, &(*pool)->lock);
        pthread_mutex_unlock(&(*pool)->lock);
    }
}

void workers_stop(worker_pool *pool)
{
    if (pool && pool->owner == getpid()) {
        post(pool, NULL, NULL);
        for (int i = 0; i < pool->count; i++)
            pthread_join(pool->threads[i], NULL);
        pthread_mutex_destroy(&pool->lock);
        pthread_cond_destroy(&pool->changed);
    }
    free(pool);
}
