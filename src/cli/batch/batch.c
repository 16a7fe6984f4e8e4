#include "cli/batch/batch.h"

#include "base/limits.h"
#include "cli/batch/clashes.h"
#include "cli/engine.h"
#include "cli/files/output.h"
#include "cli/need.h"
#include "cli/print/message.h"
#include "cli/print/progress.h"
#include "cli/print/text.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MAPPED_BYTES = 128 << 10 };

/* What a job has to say, kept until those before it have spoken. */
typedef struct {
    job_result result;
    char *messages, *report;
    size_t input_bytes, output_bytes;
} job_outcome;

typedef struct {
    const batch_command *command;
    const cli_options *options;
    batch_plan plan;
    FILE *reports;
    int threads, workers;
    pthread_rwlock_t memory; /* shared by jobs that keep to their part of it */
    atomic_size_t next_task;
    atomic_bool stopped;

    pthread_mutex_t lock; /* guards the rest */
    job_outcome *outcomes;
    size_t next_outcome, counts[JOB_RESULTS];
    double input_bytes, output_bytes;
} batch_state;

static bool has_many(const batch_state *batch)
{
    return batch->plan.walked || batch->options->operand_count > 1;
}

static void outcome_free(job_outcome *outcome)
{
    free(outcome->messages);
    free(outcome->report);
    outcome->messages = outcome->report = NULL;
}

static bool run_job(const batch_command *command, file_job *job)
{
    need_forget_stack();
    if (command->only_reads)
        return command->run(job);
    return job_read(job, command->kinds) && (command->names_output || job_check_output(job)) &&
           command->run(job);
}

/* Returns false if the job failed for want of memory, or at another limit. */
static bool attempt(const batch_state *batch, batch_task *task, svdimg_settings settings,
                    job_outcome *outcome)
{
    const batch_command *command = batch->command;
    size_t message_bytes, report_bytes;
    FILE *messages = open_memstream(&outcome->messages, &message_bytes);
    file_job job = {.options = batch->options,
                    .choices = command->choices,
                    .task = task,
                    .context = engine_context(&settings),
                    .report = open_memstream(&outcome->report, &report_bytes),
                    .brief = has_many(batch)};
    messages_divert(messages);
    bool done = messages && job.report && job.context
                    ? run_job(command, &job)
                    : succeeded(NULL, task->input, SVDIMG_OUT_OF_MEMORY);
    bool within_limits = done || !messages_met_limit();
    messages_divert(NULL);

    outcome->result = job.result ? job.result : done ? JOB_DONE : JOB_FAILED;
    outcome->input_bytes = job.input.size;
    outcome->output_bytes = job.output_bytes;
    input_free(&job.input);
    svdimg_context_free(job.context);
    if (messages)
        fclose(messages);
    if (job.report)
        fclose(job.report);
    return within_limits;
}

/* The last job takes the cores that the others are about to leave. Under an address-space limit,
 * though, OpenBLAS has buffers for just so many callers. */
static int threads_for(const batch_state *batch, size_t index)
{
    if (address_space_limit() != UINT64_MAX)
        return 1;
    return index + 1 == batch->plan.count ? batch->threads : batch->threads / batch->workers;
}

/* A picture's needs are unknown until it is read. So a job first tries within an equal part of the
 * memory, and if that is too little waits to have it all. */
static job_outcome run_task(batch_state *batch, size_t index)
{
    batch_task *task = &batch->plan.tasks[index];
    svdimg_settings settings = batch->options->settings;
    job_outcome outcome = {0};
    if (batch->workers > 1) {
        svdimg_settings part = settings;
        part.threads = threads_for(batch, index);
        part.max_memory = part.max_memory / (uint64_t)batch->workers + 1; /* 0 is no limit */
        pthread_rwlock_rdlock(&batch->memory);
        bool settled = attempt(batch, task, part, &outcome);
        pthread_rwlock_unlock(&batch->memory);
        if (settled)
            return outcome;
        outcome_free(&outcome);
        /* malloc() keeps freed blocks for the thread that had them, and so each worker in turn
         * could come to hold the whole limit. Mapped blocks go back to the system. */
        mallopt(M_MMAP_THRESHOLD, MAPPED_BYTES);
    }
    settings.threads = batch->threads;
    pthread_rwlock_wrlock(&batch->memory);
    attempt(batch, task, settings, &outcome);
    pthread_rwlock_unlock(&batch->memory);
    return outcome;
}

static void announce(batch_state *batch, job_outcome *outcome)
{
    flockfile(stderr);
    progress_erase();
    if (outcome->messages)
        fputs(outcome->messages, stderr);
    if (outcome->report)
        fputs(outcome->report, batch->reports);
    /* Once nobody can read the reports, failures would pass unseen among them. */
    if (!reports_flush())
        batch->stopped = true;
    funlockfile(stderr);
    batch->counts[outcome->result]++;
    if (outcome->result == JOB_DONE) {
        batch->input_bytes += (double)outcome->input_bytes;
        batch->output_bytes += (double)outcome->output_bytes;
    }
    outcome_free(outcome);
}

static void *work(void *argument)
{
    batch_state *batch = argument;
    for (size_t index; !batch->stopped && (index = batch->next_task++) < batch->plan.count;) {
        job_outcome outcome = run_task(batch, index);
        progress_step();
        pthread_mutex_lock(&batch->lock);
        batch->outcomes[index] = outcome;
        while (batch->next_outcome < batch->plan.count &&
               batch->outcomes[batch->next_outcome].result != JOB_PENDING)
            announce(batch, &batch->outcomes[batch->next_outcome++]);
        pthread_mutex_unlock(&batch->lock);
    }
    return NULL;
}

/* The calling thread is one of them. Where threads can't be had, fewer do the work. */
static void run_workers(batch_state *batch)
{
    pthread_t helpers[MAX_THREADS];
    int count = 0;
    while (count + 1 < batch->workers && pthread_create(&helpers[count], NULL, work, batch) == 0)
        count++;
    work(batch);
    while (count > 0)
        pthread_join(helpers[--count], NULL);
}

static void print_total(const batch_state *batch)
{
    FILE *out = text_stream(batch->reports);
    const size_t *counts = batch->counts;
    fprintf(out, "Total: %s", count_phrase(counts[JOB_DONE], "file").text);
    if (counts[JOB_DONE])
        fprintf(out, ", %s", bytes_phrase(batch->input_bytes).text);
    if (counts[JOB_DONE] && batch->command->ending)
        fprintf(out, " -> %s (%s%s)", bytes_phrase(batch->output_bytes).text,
                batch->output_bytes > batch->input_bytes ? "larger: " : "",
                percent_phrase(batch->output_bytes / batch->input_bytes).text);
    if (counts[JOB_COPIED])
        fprintf(out, "; %zu copied", counts[JOB_COPIED]);
    if (counts[JOB_SKIPPED])
        fprintf(out, "; %zu skipped", counts[JOB_SKIPPED]);
    if (counts[JOB_FAILED])
        fprintf(out, "; %zu failed", counts[JOB_FAILED]);
    if (counts[JOB_PASSED_OVER])
        fprintf(out, "; %s passed over", count_phrase(counts[JOB_PASSED_OVER], "other file").text);
    fputc('\n', out);
}

static int run_plan(batch_state *batch)
{
    size_t count = batch->plan.count;
    batch->threads = engine_threads(batch->options, batch->command->solves);
    if (!batch->threads)
        return EXIT_FAILED;
    batch->outcomes = or_exit(calloc(count + 1, sizeof *batch->outcomes));
    size_t inputs = count - batch->plan.others;
    batch->workers = inputs < (size_t)batch->threads ? (int)inputs : batch->threads;
    /* A pipe can't be read a second time, and its writer may feed several in turn. */
    if (batch->plan.has_streams || !inputs)
        batch->workers = 1;
    const char *output = count == 1 ? batch->plan.tasks[0].output : NULL;
    batch->reports = output && output_is_standard(output) ? stderr : stdout;
    batch->counts[JOB_FAILED] = batch->plan.failed;

    progress_begin(batch->options, batch->command->label, count);
    run_workers(batch);
    progress_end();
    if (has_many(batch))
        print_total(batch);
    return batch->counts[JOB_FAILED] || batch->stopped ? EXIT_FAILED : EXIT_DONE;
}

int batch_run(const batch_command *command, const cli_options *options)
{
    batch_state batch = {
        .command = command,
        .options = options,
        .plan = {.options = options, .kinds = command->kinds, .ending = command->ending},
        .memory = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (options->given[OPTION_RECURSIVE])
        progress_begin(options, "looking through folders", 1);
    int status = plan_make(&batch.plan);
    if (status == EXIT_DONE && command->ending && !command->only_reads && batch.plan.count > 1)
        status = refuse_clashes(&batch.plan);
    if (status == EXIT_DONE)
        status = run_plan(&batch);
    free(batch.outcomes);
    plan_free(&batch.plan);
    return status;
}
